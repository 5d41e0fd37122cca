"""Carries what a page does from the pipe's thread to the one that records it."""

import queue
from typing import NamedTuple

from loopscope.hosts.browser.devtools import DevTools, Params
from loopscope.hosts.browser.interception import Interception
from loopscope.hosts.browser.page import Document, Listener
from loopscope.hosts.browser.recording.causes import Causes, start_profiler
from loopscope.hosts.browser.recording.console import Console
from loopscope.hosts.browser.recording.controls import Order
from loopscope.tapes.events import TapeEvent

MOST_WAITING = 64 * 2**20  # characters; honest pages send a few kB a second


class Said(NamedTuple):
    document: Document
    text: str


class Gone(NamedTuple):
    document: Document


class Inbox(Listener):
    def __init__(self, console: Console) -> None:
        self.overflowed = False
        self.in_dialog = False
        self._console = console
        self._queue: queue.SimpleQueue[Said | Gone | TapeEvent | Order] = queue.SimpleQueue()
        # Each is written by one thread only.
        self._characters_in = self._characters_out = 0
        self._devtools: DevTools | None = None
        self._causes: Causes | None = None
        self._interception: Interception | None = None

    def connect(self, devtools: DevTools, causes: Causes, interception: Interception) -> None:
        self._devtools, self._causes, self._interception = devtools, causes, interception

    def put(self, item: TapeEvent | Order) -> None:
        self._queue.put(item)

    def get(self, timeout: float) -> Said | Gone | TapeEvent | Order | None:
        try:
            item = self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, Said):
            self._characters_out += len(item.text)
        return item

    def on_session(self, session: str) -> None:
        if self._devtools and self._interception:
            self._interception.start(session)
            start_profiler(self._devtools, session)
            self._devtools.send("Log.enable", session)

    def on_message(self, document: Document, text: str) -> None:
        self.overflowed |= self._characters_in - self._characters_out > MOST_WAITING
        if not self.overflowed:
            self._characters_in += len(text)
            self._queue.put(Said(document, text))

    def on_gone(self, document: Document) -> None:
        self._queue.put(Gone(document))

    def on_output(self, text: str, error: bool) -> None:
        if error:
            self._console.complain(text, thrown=True)
        else:
            self._console.print(text)

    def on_event(self, session: str, method: str, params: Params) -> None:
        if method == "Fetch.requestPaused" and self._interception:
            self._interception.on_event(session, method, params)
        elif method == "Profiler.consoleProfileFinished" and self._causes:
            self._causes.take_piece(params)
        elif method in ("Page.javascriptDialogOpening", "Page.javascriptDialogClosed"):
            self.in_dialog = method.endswith("Opening")
        elif method == "Log.entryAdded" and (entry := params["entry"])["level"] == "error":
            url = entry.get("url", "")
            if not url.endswith("/favicon.ico"):  # the browser asks for one unbidden
                self._console.complain(f"{entry['text']:.500} {url:.300}".strip(), thrown=False)
