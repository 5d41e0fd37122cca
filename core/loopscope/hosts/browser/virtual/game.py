"""A page, as a game that can be played on a virtual clock."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.site import Site
from loopscope.hosts.browser.virtual.plan import plan
from loopscope.hosts.browser.virtual.preview import Preview
from loopscope.hosts.browser.virtual.reports import Booking, Ending, Ran, Report
from loopscope.hosts.browser.virtual.sources import Sources, Version
from loopscope.hosts.browser.virtual.tab import HungError, Outcome, Tab
from loopscope.hosts.runs import Crash, EngineFault, Request, Run, Track
from loopscope.hosts.target import FileTarget, UrlTarget, safe_to_show
from loopscope.source.model import Code

# WebGL must work where there is no graphics card; a 2D canvas is quicker without one.
FLAGS = ("--enable-unsafe-swiftshader", "--disable-accelerated-2d-canvas", "--disable-audio-output")
PAINT_MARGIN_MS = 300.0  # past the last read of pixels, which comes later on a slow device
DEAD_MS = 500.0  # a game that shows nothing for this long after an error has been stopped by it


class BrowserGame:
    """`source` is the folder behind a URL. Without `network`, the page may only load itself."""

    language = "javascript"

    def __init__(
        self, target: UrlTarget | FileTarget, network: bool = False, source: Path | None = None
    ) -> None:
        self.name = safe_to_show(target)
        self._site = site = Site.of(target)
        self._network = network
        self._sources = Sources(site, source)
        self._paint_until = -1.0
        self._idle_tabs: list[Tab] = []
        self._previews: list[Preview] = []
        self._browser = Browser(site, headless=True, read_only=not network, flags=FLAGS)

    def play(self, patch: Mapping[str, bytes]) -> Preview:
        """Open the patched page in a window. `close` ends it."""
        serve = partial(self._sources.serve_unwatched, patch=patch)
        self._previews.append(Preview(self._site, self._network, serve))
        return self._previews[-1]

    def close(self) -> None:
        for preview in self._previews:
            preview.end()
        for tab in self._idle_tabs:
            tab.close()
        self._browser.close()

    def code(self, patch: Mapping[str, bytes]) -> list[Code]:
        return self._sources.version(patch).code()

    def run(self, request: Request, pulse: Callable[[float], object]) -> Run:
        """Drawing is skipped whatever the request, unless the game reads its own pixels."""
        paint_until = self._paint_until
        held = [self._sources.number(each) for each in request.held]
        more = {"held": held, "network": self._network, "paintUntil": paint_until}
        serve = partial(self._sources.serve, patch=request.patch)
        tab, is_clear = self._take_tab(), False
        try:
            tab.play(plan(request) | more, request.seconds * 1000, serve, pulse)
            outcome, is_clear = tab.outcome, tab.clear()
        except HungError as error:
            crash = Crash(str(error), hung=True, took_run=True)
            return Run(np.empty(0), crash=crash, held_back=tab.outcome.offline.held_back())
        finally:
            if is_clear:
                self._idle_tabs.append(tab)
            else:
                tab.close()
        missed_at = max((each.ending.missed_at for each in outcome.reports), default=-1)
        if paint_until < missed_at <= request.seconds * 1000 + PAINT_MARGIN_MS:
            self._paint_until = max(self._paint_until, missed_at + PAINT_MARGIN_MS)
            return self.run(request, pulse)
        return self._run_of(outcome, self._sources.version(request.patch))

    def _take_tab(self) -> Tab:
        try:
            return self._idle_tabs.pop()
        except IndexError:
            return Tab(self._browser, self._network)

    def _run_of(self, outcome: Outcome, version: Version) -> Run:
        endings = [each.ending for each in outcome.reports]
        run = self._statements(outcome.reports, version)
        crash, crashed_at = _crash(endings, version, run)
        held_back = outcome.offline.held_back()
        if crash and held_back:
            advice = f"it may need {held_back[0].target}, which only --network allows"
            crash = msgspec.structs.replace(crash, message=f"{crash.message} ({advice})")
        notes = [note for each in endings for note in each.notes]
        notes += self._sources.notes()
        if held_back and not any(track.change.any() for track in run.tracks):
            notes.append("It may need its server, which only --network allows.")
        return msgspec.structs.replace(
            _until(run, crashed_at),
            buttons=[button for each in endings for button in each.buttons],
            uncontrolled=sorted({name for each in endings for name in each.uncontrolled}),
            crash=crash,
            has_quit=outcome.has_quit,
            held_back=held_back,
            pictures=sorted(outcome.pictures, key=lambda picture: picture.time),
            engine=", ".join(dict.fromkeys(name for each in endings for name in each.engines)),
            notes=list(dict.fromkeys(notes)),
        )

    def _statements(self, reports: Sequence[Report], version: Version) -> Run:
        """What the statements of all documents did, on one count of frames."""
        times = np.unique([time for each in reports for time in each.ending.times])
        known, owners = self._sources.statements(), Counter[str]()
        tracks: list[Track] = []
        first_ran: dict[str, int] = {}
        stopped, faults = set[int](), set[EngineFault]()

        def name_of(ran: Ran) -> str | None:
            if isinstance(ran.id, Booking):
                return version.book(ran.id.name, ran.id.frames)
            return known[ran.id] if ran.id < len(known) else None

        for report in reports:
            ending = report.ending
            frames = np.searchsorted(times, ending.times)
            names = [name_of(ran) for ran in ending.statements]
            tracks += report.tracks(names, frames, owners)
            stopped.update(frames[[each for each in ending.stopped if each < len(frames)]].tolist())
            for name, ran in zip(names, ending.statements, strict=True):
                if name and ran.first_ran < len(frames):
                    first_ran.setdefault(name, int(frames[ran.first_ran]))
                    if ran.feeds_back:
                        version.feeding_back.add(name)
                    if isinstance(ran.id, Booking) and ran.id.fault:
                        faults.add(EngineFault(name, ran.id.fault))
        version.moved.update(each.statement for each in tracks if _shows_movement(each))
        uncertain = version.uncertain()
        return Run(
            times / 1000,
            [each for each in tracks if each.statement not in uncertain],
            {name: frame for name, frame in first_ran.items() if name not in uncertain},
            sorted(stopped),
            engine_faults=list(faults),
        )


def _shows_movement(track: Track) -> bool:
    """A single row is what a scratch object has."""
    return len(track.frames) > 1 and (track.role == "clock" or bool(track.change.any()))


def _crash(endings: Sequence[Ending], version: Version, run: Run) -> tuple[Crash | None, float]:
    """An error after which the game did nothing more, and its time in seconds."""
    for error in (each.error for each in endings if each.error):
        shown_at = max(each.shown_at for each in endings)
        moved_at = max((run.times[track.frames[-1]] * 1000 for track in run.tracks), default=-1)
        is_dead = max(shown_at, moved_at) <= error.time + 1e-6 < run.seconds * 1000 - DEAD_MS
        # A page that waits for a click is not dead, whatever it threw as it loaded.
        if is_dead and (error.time or not any(each.buttons for each in endings)):
            spot = version.spot(error.frames)
            return Crash(
                safe_to_show(error.message), spot.place if spot else None
            ), error.time / 1000
    return None, np.inf


def _until(run: Run, seconds: float) -> Run:
    """No track goes on past a crash, so only the times need cutting."""
    if not seconds:
        return Run(run.times[:0])
    times = run.times[run.times <= seconds]
    stopped = [each for each in run.stopped if each < len(times)]
    first_ran = {name: frame for name, frame in run.first_ran.items() if frame < len(times)}
    return msgspec.structs.replace(run, times=times, stopped=stopped, first_ran=first_ran)
