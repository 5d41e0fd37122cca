"""One run of a page, in a tab of its own: steps each of its documents through the same times."""

import queue
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

import msgspec

from loopscope.check.runs import Picture
from loopscope.errors import LoopscopeError
from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.check.closures import await_loop, meet_loop
from loopscope.hosts.browser.check.downloads import PATIENCE_SECONDS, Downloads
from loopscope.hosts.browser.check.log import Batch, Ending, Log
from loopscope.hosts.browser.check.screenshots import screenshot
from loopscope.hosts.browser.devtools import BrowserError, Params
from loopscope.hosts.browser.page import Document, Listener, Page
from loopscope.hosts.browser.scripts import script

SLICE_MS = 500.0  # a frame that the page adds joins the run at the next multiple of this
HUNG_SECONDS = 45.0  # longer than the page's script waits for any download
PULSE_SECONDS = 0.1
MOST_DOCUMENTS = 40

Answer = TypeVar("Answer")


class HungError(LoopscopeError):
    """The page stopped answering, or its tab crashed."""


class Tab(Listener):
    """Use it in a `with` block. Its documents stay open until that ends, for their source maps."""

    def __init__(self, browser: Browser, plan: dict[str, Any], pulse: Callable[[float], object]):
        self.logs: dict[Document, Log] = {}
        self.pictures: list[Picture] = []
        self.fraction = 0.0
        self._pulse = pulse
        self._devtools = browser.devtools
        self._open: list[Document] = []
        self._downloads = Downloads()
        self._wakes: queue.SimpleQueue[tuple[str, Params] | None] = queue.SimpleQueue()
        self._page = Page(browser, script("check/main.js", plan), self, private=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._page.close()

    def on_session(self, session: str) -> None:
        # Or the browser takes a deep stack of its own wherever we take a shallow one.
        self._devtools.send("Runtime.setMaxCallStackSizeToCapture", session, size=0)
        self._devtools.send("Network.enable", session, maxTotalBufferSize=0)

    def on_message(self, document: Document, text: str) -> None:
        if document not in self.logs and len(self.logs) < MOST_DOCUMENTS:
            self.logs[document] = Log()
            self._open.append(document)
            self._wakes.put(None)

    def on_gone(self, document: Document) -> None:
        with suppress(ValueError):
            self._open.remove(document)

    def on_event(self, session: str, method: str, params: Params) -> None:
        if method == "Debugger.paused":
            self._wakes.put((session, params))
        elif method.startswith("Network."):
            self._downloads.on_event(method, params)
            self._wakes.put(None)

    def count_lines(self) -> None:
        """Call it before `play`, and `line_counts` after."""
        self._devtools.call("Profiler.enable", self._page.session)
        options = {"callCount": True, "detailed": True}
        self._devtools.call("Profiler.startPreciseCoverage", self._page.session, **options)

    def line_counts(self) -> list[Params]:
        return list(
            self._devtools.call("Profiler.takePreciseCoverage", self._page.session)["result"]
        )

    def play(self, milliseconds: float) -> None:
        self._page.load()  # which turns the network's events off
        self._devtools.send("Network.enable", self._page.session, maxTotalBufferSize=0)
        start = until = 0.0
        while True:
            self._wait(lambda: bool(self._open))
            if not self._advance_all(start, until) or until >= milliseconds:
                break
            start, until = until, min(until + SLICE_MS, milliseconds)
            self.fraction = start / milliseconds
            self._pulse(self.fraction)
        for document in list(self._open):
            self._finish(document)

    def _advance_all(self, start: float, until: float) -> bool:
        """Whether the game goes on. Documents come and go as it does."""
        done: set[Document] = set()
        while waiting := [document for document in list(self._open) if document not in done]:
            done.add(document := waiting[0])
            log = self.logs[document]
            self._advance(document, start, until)
            if log.stopped:
                self._finish(document)
                if not log.ending.destination:
                    return False
                others = set(self.logs)
                document.ask({"name": "leave"})
                self._wait(lambda others=others: set(self.logs) != others)  # type: ignore[misc]
            elif not log.times:  # it went elsewhere as it loaded
                self._wait(lambda: bool(self._open))
        return True

    def _advance(self, document: Document, start: float, until: float) -> None:
        command = {"name": "advance", "from": start, "until": until}
        while batch := self._ask(document, command, Batch):
            self.logs[document].add(batch)
            for at, image in batch.pictures:
                self.pictures.append(Picture(at / 1000, image or screenshot(self._page)))
            if batch.strangers:
                await_loop(document)
            elif batch.awaits_downloads or self._downloads.are_under_way():
                with suppress(HungError):  # a page may never stop downloading
                    self._wait(self._downloads.are_over, PATIENCE_SECONDS)
            elif batch.ticks:
                self._downloads.forget_scripts()
            if batch.arrived:
                return

    def _finish(self, document: Document) -> None:
        self.logs[document].ending = self._ask(document, {"name": "finish"}, Ending) or Ending()

    def _ask(self, document: Document, command: object, kind: type[Answer]) -> Answer | None:
        """None if the document has gone."""
        answer = document.ask(command)
        answer.add_done_callback(lambda _: self._wakes.put(None))
        self._wait(answer.done)
        try:
            return msgspec.json.decode(answer.result(), type=kind)
        except BrowserError:
            with suppress(HungError):  # the news that it has gone may come just after
                self._wait(lambda: document not in self._open, 1.0)
                return None
            raise
        except (msgspec.DecodeError, TypeError, UnicodeError) as error:
            raise LoopscopeError(f"the page sent a report that cannot be read: {error}") from None

    def _wait(self, is_over: Callable[[], bool], seconds: float | None = None) -> None:
        deadline = time.monotonic() + (seconds or HUNG_SECONDS)
        while not is_over():
            if self._page.ended.done():
                raise HungError(f"the browser's tab {self._page.ended.result()}")
            if len(self.logs) >= MOST_DOCUMENTS and not self._open:
                raise HungError(f"the page loaded itself {MOST_DOCUMENTS} times over")
            if time.monotonic() > deadline:
                raise HungError(f"the page did not answer for {HUNG_SECONDS:g} s")
            try:
                if pause := self._wakes.get(timeout=PULSE_SECONDS):
                    meet_loop(self._devtools, *pause)
            except queue.Empty:
                self._pulse(self.fraction)
