"""A page that is being recorded, as `record` and the window see it."""

import signal
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from msgspec import structs

from loopscope.errors import LoopscopeError
from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.installed import find_browser
from loopscope.hosts.browser.interception import Interception
from loopscope.hosts.browser.page import Page
from loopscope.hosts.browser.recording.causes import Causes
from loopscope.hosts.browser.recording.console import Console
from loopscope.hosts.browser.recording.controls import Controls
from loopscope.hosts.browser.recording.following import Following
from loopscope.hosts.browser.recording.inbox import Inbox
from loopscope.hosts.browser.recording.own_loops import OwnLoops
from loopscope.hosts.browser.recording.session import PageRecording
from loopscope.hosts.browser.recording.writer import Writer
from loopscope.hosts.browser.scripts import script
from loopscope.hosts.browser.site import Site
from loopscope.hosts.destination import Destination
from loopscope.hosts.origin import origin_of
from loopscope.hosts.protocol import Abilities, Command, Ended, Report, SetDevice, TapeText
from loopscope.hosts.running import GameOptions, RunningGame
from loopscope.hosts.target import FileTarget, UrlTarget
from loopscope.tapes.origin import Origin

LOADING_SECONDS = 30.0  # allowed for a page to reach its first frame, when its time is limited
BROKEN_SECONDS = 10.0  # the same, from an error that it did not catch
FATAL_SECONDS = 2.0  # an error this near the last frame, with none for as long, stopped the game
ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
POLL_SECONDS = 0.02
BEATS_A_MESSAGE = 4  # of 50 ms, if nobody is watching


def start_page(
    target: UrlTarget | FileTarget, destination: Destination, options: GameOptions
) -> RunningGame:
    """Returns at once. A browser that does not start, or a page that does not load, ends it."""
    find_browser()
    return PageGame(Site.of(target), origin_of(target, options.device), destination, options)


class PageGame:
    def __init__(
        self, site: Site, origin: Origin, destination: Destination, options: GameOptions
    ) -> None:
        self.page: Page | None = None
        self._site, self._destination, self._options = site, destination, options
        self._reports: deque[Report] = deque()
        self._abilities = Abilities()
        self._console = Console(options.output)
        self._inbox = Inbox(self._console)
        self._following = Following(options.live)
        self._writer = Writer(destination.path, options.keys, origin, self._report_text)
        self._controls = Controls(SetDevice.of(options.device))
        self._mishap = ""
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def poll(self) -> list[Report]:
        reports = [self._reports.popleft() for _ in range(len(self._reports))]
        for report in reports:
            if isinstance(report, Abilities):
                self._abilities = report
        return [*self._console.take(), *reports]

    def send(self, command: Command) -> None:
        self._inbox.put(self._controls.order(command, self._abilities))

    def send_signal(self, number: int) -> None:
        if signal.Signals(number).name in ENDING_SIGNALS:
            self.stop()

    def stop(self) -> None:
        self._stopping.set()

    def close(self) -> None:
        self.stop()
        self._thread.join()

    def _report_text(self, text: bytes) -> None:
        if self._options.live:
            self._reports.append(TapeText(text.decode()))

    def _run(self) -> None:
        ended = Ended(1, None, "the recorder failed", failed=True)
        try:
            try:
                # The browser closes first, which ends a load that is still waiting for its server.
                with (
                    ThreadPoolExecutor(1) as loader,
                    Browser(
                        self._site, headless=self._options.headless, flags=self._placing()
                    ) as browser,
                ):
                    session = self._record(browser, loader)
            finally:
                self._writer.close()
            ended = self._outcome(session)
        except (LoopscopeError, OSError) as error:
            ended = self._destination.finish(failure=str(error))
            ended = ended if ended.tape else structs.replace(ended, problem=str(error))
        finally:
            self._reports.append(ended)

    def _placing(self) -> tuple[str, ...]:
        if self._options.headless or not self._options.place:
            return ()
        x, y, width, height = self._options.place
        return f"--window-position={x},{y}", f"--window-size={width},{height}"

    def _record(self, browser: Browser, loader: ThreadPoolExecutor) -> PageRecording:
        options, inbox = self._options, self._inbox
        own_loops = OwnLoops()
        causes = Causes(self._site, own_loops, inbox.put)
        interception = Interception(browser, own_loops.rewrite)
        try:
            inbox.connect(browser.devtools, causes, interception)
            beats = 1 if options.live else BEATS_A_MESSAGE
            setup = {"keys": options.keys, "beats": beats, "device": self._controls.first_order}
            source = script("recording/main.js", setup)
            self.page = page = Page(browser, source, inbox, always_visible=False)
            parts = (self._writer, causes, self._controls, self._following, self._reports.append)
            session = PageRecording(page, inbox, *parts)
            loading = loader.submit(page.load)
            give_up = time.monotonic() + LOADING_SECONDS
            while not (self._stopping.is_set() or page.ended.done() or self._is_late(give_up)):
                session.work(POLL_SECONDS)
                if loading.done() and not page.ended.done():
                    loading.result()
                if self._console.thrown_at is not None:
                    give_up = min(give_up, time.monotonic() + BROKEN_SECONDS)
            if not loading.done() and self._following.began is None:
                raise LoopscopeError(f"{self._site.url:.200} had not answered yet")
            session.finish()
            self._mishap = self._what_ended(page)
            return session
        finally:
            interception.close()
            causes.finish(0)

    def _is_late(self, give_up: float) -> bool:
        seconds, began = self._options.seconds, self._following.began
        if seconds is None:
            return False
        return time.monotonic() > (give_up if began is None else began + seconds)

    def _what_ended(self, page: Page) -> str:
        """What cut the game short, if anything did. A budget would pass on the frames before it."""
        if page.ended.done() and page.ended.result() == "crashed":
            return "the page crashed"
        if page.ended.done() and self._options.headless and self._options.seconds is not None:
            return f"the page or its browser closed before {self._options.seconds:g} s were over"
        thrown, heard = self._console.thrown_at, self._following.heard
        if heard and thrown and max(heard - thrown, 0) < FATAL_SECONDS < time.monotonic() - heard:
            return "the page stopped at an error that it did not catch"
        return ""

    def _outcome(self, session: PageRecording) -> Ended:
        status = 1 if self._mishap else 0
        ended = self._destination.finish(
            status, failure=session.failure, no_frames=self._why_no_frames(session)
        )
        if self._mishap and not ended.problem:
            return structs.replace(ended, problem=f"{self._mishap}; its frames until then are kept")
        return ended if ended.tape else structs.replace(ended, failed=True)

    def _why_no_frames(self, session: PageRecording) -> str:
        if self.page and self.page.ended.done() and self._mishap:
            return self._mishap.capitalize()
        if session.hang:
            return "The page hung in {function}, {file}:{line}".format_map(session.hang)
        if self._following.draws_in_worker:
            return "The page draws in a worker, where its frames cannot be seen"
        if self._console.first_problem:
            return f"The page's first error: {self._console.first_problem}"
        return "Until then the page ran no animation frames, and drew nothing on a timer"
