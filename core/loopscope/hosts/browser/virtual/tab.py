"""Runs of a page in one tab: steps each of its documents through the same times."""

import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urljoin

import msgspec
import numpy as np

from loopscope.errors import LoopscopeError
from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.devtools import BrowserError, Params
from loopscope.hosts.browser.interception import Interception, Served
from loopscope.hosts.browser.page import Document, Listener, Page
from loopscope.hosts.browser.scripts import script
from loopscope.hosts.browser.site import ORIGIN, response
from loopscope.hosts.browser.virtual.downloads import PATIENCE_SECONDS, Downloads
from loopscope.hosts.browser.virtual.offline import Offline
from loopscope.hosts.browser.virtual.reports import ROW, Ending, Progress, Report
from loopscope.hosts.browser.virtual.screenshots import screenshot
from loopscope.hosts.runs import Picture

SLICE_MS = 500.0  # a frame that the page adds joins the run at the next multiple of this
HUNG_SECONDS = 15.0  # of the processor's time, in one callback
SILENT_SECONDS = 180.0  # of real time, after which the trouble is the browser's
PULSE_SECONDS = 0.1
MOST_DOCUMENTS = 40
MOST_RELOADS = 8
VIEWPORT = {"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": False}
BLANK_PATH = "/__loopscope_blank"
BLANK = b"<link rel=icon href=data:,><script>sessionStorage.clear(); name = ''</script>"

Answer = TypeVar("Answer")


class HungError(LoopscopeError):
    """The page stopped answering, or its tab crashed."""


@dataclass
class Outcome:
    offline: Offline
    reports: list[Report] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    has_quit: bool = False


class Tab(Listener):
    """It shares no cookies or storage with another. To open one costs more than most runs do, so it
    is cleared and used again."""

    def __init__(self, browser: Browser, network: bool) -> None:
        self._devtools, self._url = browser.devtools, browser.site.url
        self._wakes: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._worker_script = script("virtual/unwatched.js", {"network": network})
        self._start_run(lambda served: served.body, lambda _: None)
        self._interception = Interception(
            browser, self._serve, lambda paused: network or self.outcome.offline.allows(paused)
        )
        self._page = Page(browser, "", self, private=True)
        # Or the page is resized, at some moment, when its window has opened.
        self._devtools.call("Emulation.setDeviceMetricsOverride", self._page.session, **VIEWPORT)

    def close(self) -> None:
        self._page.close()
        self._interception.close()

    def clear(self) -> bool:
        """Leaves the game, and forgets all that it stored. Returns whether that could be done."""
        call, session = self._devtools.call, self._page.session
        origins = {document.origin for document in self._seen}
        self._page.use_script("")
        # A page of the same site keeps the tab's process. The game may save as it is left.
        self._has_loaded = False
        call("Page.navigate", session, url=urljoin(self._url, BLANK_PATH))
        with suppress(TimeoutError):
            self._wait(lambda: self._has_loaded, PATIENCE_SECONDS)
        if len(origins) != 1 or not self._has_loaded:
            return False
        call("Storage.clearDataForOrigin", session, origin=origins.pop(), storageTypes="all")
        call("Network.clearBrowserCookies", session)
        return True

    def on_session(self, session: str) -> None:
        # Or the browser takes a deep stack of its own wherever we take a shallow one.
        self._devtools.send("Runtime.setMaxCallStackSizeToCapture", session, size=0)
        self._devtools.send("Network.enable", session, maxTotalBufferSize=0)
        self._devtools.send("Performance.enable", session)
        self._interception.start(session)

    def on_worker_session(self, session: str) -> None:
        self._devtools.send("Runtime.evaluate", session, expression=self._worker_script)

    def on_message(self, document: Document, text: str) -> None:
        if text == '"begun"':
            self.outcome.offline.has_begun = True
        elif document not in self._seen and len(self._seen) < MOST_DOCUMENTS:
            self._seen.add(document)
            self._open.append(document)
            self._wakes.put(None)

    def on_gone(self, document: Document) -> None:
        with suppress(ValueError):
            self._open.remove(document)
        self._wakes.put(None)

    def on_event(self, session: str, method: str, params: Params) -> None:
        if method == "Fetch.requestPaused" and params["request"]["url"].endswith(BLANK_PATH):
            blank = response(200, BLANK, {"Content-Type": "text/html"})
            self._devtools.send(
                "Fetch.fulfillRequest", session, requestId=params["requestId"], **blank
            )
            return
        self._interception.on_event(session, method, params)
        if method == "Page.loadEventFired":
            self._has_loaded = True
            self._wakes.put(None)
        elif method.startswith("Network."):
            self._downloads.on_event(method, params)
            self._wakes.put(None)

    def play(
        self,
        plan: dict[str, Any],
        milliseconds: float,
        rewrite: Callable[[Served], bytes],
        pulse: Callable[[float], object],
    ) -> None:
        """What came of it is then in `outcome`, even if this raises."""
        self._start_run(rewrite, pulse)
        self._page.use_script(script("virtual/main.js", plan))
        try:
            self._page.load()  # which turns the network's events off
        finally:
            self._raise_failure()
        self._devtools.send("Network.enable", self._page.session, maxTotalBufferSize=0)
        start = until = 0.0
        while True:
            self._wait(lambda: bool(self._open))
            self._advance_all(start, until)
            if self.outcome.has_quit or until >= milliseconds:
                break
            start, until = until, min(until + SLICE_MS, milliseconds)
            self._fraction = start / milliseconds
            self._pulse(self._fraction)
        for document in list(self._open):
            self._finish(document)
        self._raise_failure()

    def _start_run(
        self, rewrite: Callable[[Served], bytes], pulse: Callable[[float], object]
    ) -> None:
        self.outcome = Outcome(Offline(self._url))
        self._rewrite, self._pulse = rewrite, pulse
        self._fraction = 0.0
        self._has_loaded = False
        self._seen: set[Document] = set()
        self._open: list[Document] = []
        self._downloads = Downloads()
        self._downloads.may_import = not self._url.startswith(
            ORIGIN
        )  # a server's libraries go unread

    def _serve(self, served: Served) -> bytes:
        self._downloads.may_import |= b"import(" in served.body
        self._downloads.is_rewriting = True
        try:
            return self._rewrite(served)
        finally:
            self._downloads.is_rewriting = False

    def _raise_failure(self) -> None:
        if self._interception.failure:
            raise self._interception.failure

    def _advance_all(self, start: float, until: float) -> None:
        """Documents come and go as the game goes on."""
        done: set[Document] = set()
        while waiting := [document for document in list(self._open) if document not in done]:
            done.add(document := waiting[0])
            progress = self._advance(document, start, until)
            if progress and progress.is_leaving:
                self._finish(document)
                self.outcome.has_quit = len(self.outcome.reports) > MOST_RELOADS
                if self.outcome.has_quit:
                    return
                self._leave(document)
                start = progress.time or start
            elif not progress:  # it went elsewhere as it loaded
                self._wait(lambda: bool(self._open))

    def _leave(self, document: Document) -> None:
        others = set(self._seen)
        self.outcome.offline.has_begun = False
        document.ask({"name": "leave"})
        with suppress(TimeoutError):  # such as a link to a file, which opens no page
            self._wait(lambda: self._seen != others, 2 * PATIENCE_SECONDS)
        self.outcome.has_quit = self._seen == others

    def _advance(self, document: Document, start: float, until: float) -> Progress | None:
        command = {"name": "advance", "from": start, "until": until}
        while progress := self._ask(document, command, Progress):
            for at, image in progress.pictures:
                self.outcome.pictures.append(Picture(at / 1000, image or screenshot(self._page)))
            if progress.awaits_downloads or self._downloads.are_under_way():
                with suppress(TimeoutError):  # a page may never stop downloading
                    patience = SILENT_SECONDS if progress.time is None else PATIENCE_SECONDS
                    self._wait(self._downloads.are_over, patience)
            elif progress.time is not None:
                self._downloads.forget_scripts()
            if progress.arrived:
                break
        return progress

    def _finish(self, document: Document) -> None:
        if ending := self._ask(document, {"name": "finish"}, Ending):
            rows, size = bytearray(), ending.rows * ROW * 8
            while len(rows) < size and (more := self._ask(document, {"name": "rows"}, bytes)):
                rows += more
            if len(rows) == size:
                self.outcome.reports.append(
                    Report(ending, np.frombuffer(rows, "<f8").reshape(-1, ROW))
                )
            for target in ending.refused:
                self.outcome.offline.refuse(target)
        self.on_gone(document)

    def _ask(self, document: Document, command: object, kind: type[Answer]) -> Answer | None:
        """None if the document has gone."""
        answer = document.ask(command)
        answer.add_done_callback(lambda _: self._wakes.put(None))
        self._wait(answer.done, meter=_Meter(document))
        try:
            return msgspec.json.decode(answer.result(), type=kind)
        except BrowserError:
            with suppress(TimeoutError):  # the news that it has gone may come just after
                self._wait(lambda: document not in self._open, PATIENCE_SECONDS)
                return None
            raise
        except (msgspec.DecodeError, TypeError, UnicodeError) as error:
            raise LoopscopeError(f"the page sent a report that cannot be read: {error}") from None

    def _wait(
        self, is_over: Callable[[], bool], seconds: float = 0, meter: "_Meter | None" = None
    ) -> None:
        """Raises TimeoutError after `seconds`, if they are given."""
        deadline = time.monotonic() + (seconds or SILENT_SECONDS)
        while not is_over():
            self._raise_failure()
            if self._page.ended.done():
                raise HungError(f"the browser's tab {self._page.ended.result()}")
            if len(self._seen) >= MOST_DOCUMENTS and not self._open:
                raise HungError(f"the page loaded itself {MOST_DOCUMENTS} times over")
            if time.monotonic() > deadline:
                silence = BrowserError(f"the browser did not answer for {SILENT_SECONDS:g} s")
                raise TimeoutError if seconds else silence
            try:
                self._wakes.get(timeout=PULSE_SECONDS)
            except queue.Empty:
                self._pulse(self._fraction)
                if meter and meter.seconds() > HUNG_SECONDS:
                    raise HungError(f"one frame took over {HUNG_SECONDS:g} s of CPU time") from None


class _Meter:
    """The processor time that a document has had since it was first asked. Other programs on the
    machine do not add to that, and the browser answers even while a script runs."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._asked: Future[Params] | None = None
        self._readings: list[float] = []

    def seconds(self) -> float:
        if not self._asked or self._asked.done():
            if self._asked and not self._asked.exception():
                metrics = self._asked.result()["metrics"]
                self._readings += [
                    each["value"] for each in metrics if each["name"] == "ThreadTime"
                ]
            self._asked = self._document.devtools.send(
                "Performance.getMetrics", self._document.session
            )
        return self._readings[-1] - self._readings[0] if self._readings else 0.0
