"""A page, as a game that can be checked."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from loopscope.check.runs import (
    Advice,
    Crash,
    Fault,
    Picture,
    Place,
    Request,
    Roll,
    Run,
    Stepping,
    Write,
)
from loopscope.devices.device import Device
from loopscope.devices.schedule import schedule_device
from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.check import fixes
from loopscope.hosts.browser.check.advice import Adviser
from loopscope.hosts.browser.check.engines import EngineFaults
from loopscope.hosts.browser.check.keys import for_page
from loopscope.hosts.browser.check.log import Frame, Log
from loopscope.hosts.browser.check.source import Source
from loopscope.hosts.browser.check.statements import code_of
from loopscope.hosts.browser.check.tab import HungError, Tab
from loopscope.hosts.browser.check.variables import Variables
from loopscope.hosts.browser.site import Site
from loopscope.hosts.target import FileTarget, UrlTarget

Pulse = Callable[[float], object]

# WebGL must work where there is no graphics card; a 2D canvas is quicker without one.
FLAGS = ("--enable-unsafe-swiftshader", "--disable-accelerated-2d-canvas")
SURVEY = Device(jitter=3.0, miss_chance=10.0)
SURVEY_SECONDS = 5.0
PAINT_MARGIN_MS = 300.0  # past the last read of pixels, which comes later on a slow device
SLOW_AUDIO = 0.5
DEAD_MS = 500.0  # a game that shows nothing for this long after an error has been stopped by it


class _Played(NamedTuple):
    logs: list[Log]
    pictures: list[Picture]
    hang: Crash | None


class BrowserGame:
    language = "javascript"

    def __init__(self, target: UrlTarget | FileTarget) -> None:
        self.name = str(target)
        site = Site.of(self.name)
        self._source = Source(site)
        self._variables = Variables(self._source)
        self._surveying = threading.Lock()
        self._surveyed = self._follows_audio = False
        self._paint_until = -1.0
        self._engine = ""
        self._engine_faults = EngineFaults(self._source)
        self._browser = Browser(site, headless=True, flags=FLAGS)

    def close(self) -> None:
        self._browser.close()

    def run(self, request: Request, pulse: Pulse) -> Run:
        logs, pictures, hang = self._play(request, pulse)
        if not hang:
            self._survey(request, lambda _: pulse(1.0))
        crash, crashed_at = (hang, np.inf) if hang else self._crash(logs)
        seen = self._variables.read(logs, crashed_at)
        endings = [log.ending for log in logs]
        uncontrolled = {name for ending in endings for name in ending.uncontrolled}
        randoms = [log.time_of(at) for log in logs if (at := log.ending.first_random) is not None]
        shows_nothing = crash and not any(any(log.active[1:]) for log in logs)
        return Run(
            times=seen.times[:0] if shows_nothing else seen.times,
            series={} if shows_nothing else seen.series,
            births=seen.births,
            first_random=min(randoms) / 1000 if randoms and np.isfinite(min(randoms)) else None,
            rolls=self._rolls(logs),
            stepping=self._stepping(logs),
            uncontrolled=sorted(uncontrolled)
            + (["the audio clock"] if self._follows_audio else []),
            crash=crash,
            writes=self._writes(logs, request),
            pictures=pictures,
            engine=self._engine,
            notes=_notes(logs),
        )

    def advise(self, fault: Fault) -> Advice:
        if advice := self._engine_faults.advise(fault):
            return advice
        return Adviser(self._source, self._variables, self._engine, fault).advise()

    def _survey(self, request: Request, pulse: Pulse) -> None:
        """Once for all runs: find which variables are shown, and whether sound drives any."""
        with self._surveying:
            if self._surveyed:
                return
            seconds = min(request.seconds, SURVEY_SECONDS)
            survey = Request(schedule_device(SURVEY, seconds), seconds, request.input)
            logs = self._play(survey, pulse).logs
            self._variables.choose(logs)
            if any(log.ending.reads_audio for log in logs):
                usual = self._variables.read(logs).series
                slowed = self._variables.read(self._play(survey, pulse, SLOW_AUDIO).logs).series
                self._follows_audio = usual.keys() != slowed.keys() or not all(
                    np.array_equal(usual[key].values, slowed[key].values) for key in usual
                )
            self._surveyed = True

    def _play(self, request: Request, pulse: Pulse, audio_rate: float = 1.0) -> _Played:
        plan = self._plan(request) | {"audioRate": audio_rate}
        hang = None
        with Tab(self._browser, plan, pulse) as tab:
            if request.watch:
                tab.count_lines()
            try:
                tab.play(request.seconds * 1000)
            except HungError as error:
                hang = Crash(str(error), hung=True)
            else:
                self._learn(tab)
                if request.watch:
                    self._source.learn_counts(tab.line_counts())
        logs = list(tab.logs.values())
        missed_at = max((log.ending.missed_at for log in logs), default=-1)
        if plan["paintUntil"] < missed_at <= request.seconds * 1000 + PAINT_MARGIN_MS:
            self._paint_until = max(self._paint_until, missed_at + PAINT_MARGIN_MS)
            return self._play(request, pulse, audio_rate)
        return _Played(logs, sorted(tab.pictures, key=lambda picture: picture.time), hang)

    def _plan(self, request: Request) -> dict[str, Any]:
        """The `Plan` of check/player.js."""
        schedule = request.schedule
        watched = [(self._variables.known.get(each.variable), each) for each in request.watch]
        return {
            "slots": {
                "times": np.append(0, np.cumsum(schedule.gaps)).tolist(),
                "noise": np.append(0, schedule.noise).tolist(),
                "costs": np.append(0, schedule.update_cost + schedule.render_cost).tolist(),
                "locked": schedule.locked,
                "grain": schedule.grain,
            },
            "input": [for_page(event) for event in sorted(request.input, key=lambda each: each.at)],
            "seed": request.seed,
            "pictureGap": 1000 / request.pictures if request.pictures else 0,
            "paintUntil": self._paint_until,
            "followsState": not self._surveyed or self._variables.shows_state,
            "watch": [
                {"kind": found.kind.name, "field": found.field}
                | {"start": watch.start * 1000, "stop": watch.stop * 1000}
                for found, watch in watched
                if found
            ],
        }

    def _learn(self, tab: Tab) -> None:
        """Look up every place that may be needed, while the page is there to be asked."""
        for document, log in list(tab.logs.items()):
            ending = log.ending
            kinds = {thing.kind for thing in log.things().values()}
            stacks: list[Sequence[Frame]] = [kind.frames for kind in kinds]
            stacks += [each.frames for each in ending.rolls]
            stacks += [each.frames for each in ending.writes]
            stacks += [ending.error.frames if ending.error else (), ending.steps.frames]
            stacks += [ending.follow.frames, ending.phaser_game]
            stacks += [[(url, 0, 0)] for url in ending.scripts]
            self._source.learn(document, (frame for stack in stacks for frame in stack))
            self._engine = self._engine or ", ".join(ending.engines)
            self._engine_faults.learn(ending)

    def _crash(self, logs: Sequence[Log]) -> tuple[Crash | None, float]:
        """An error after which no document showed anything more, and its time."""
        shown = [at for log in logs for at, on in zip(log.times, log.active, strict=True) if on]
        for log in logs:
            if (error := log.ending.error) and log.times:
                at = log.time_of(error.tick)
                if max(shown, default=0) <= at < log.times[-1] - DEAD_MS:
                    place = next(iter(self._source.own(error.frames)), None)
                    return Crash(error.message, place), at
        return None, np.inf

    def _stepping(self, logs: Sequence[Log]) -> Stepping | None:
        for steps in (log.ending.steps for log in logs):
            for place in self._source.own(steps.frames):
                return Stepping(place, None, steps.ms / 1000, steps.ticks)
        return None

    def _rolls(self, logs: Sequence[Log]) -> list[Roll]:
        rolls = []
        for drawn in (each for log in logs for each in log.ending.rolls):
            for place in self._source.own(drawn.frames[:1]):
                if fixes.is_rare_chance(code_of(place.text)):
                    rolls.append(Roll(place, drawn.count, drawn.ticks, {}))
        return rolls

    def _writes(self, logs: Sequence[Log], request: Request) -> list[Write]:
        counts: dict[tuple[str, Place], int] = {}
        for name in {watch.variable for watch in request.watch} & self._variables.known.keys():
            variable = self._variables.known[name]
            for each in (written for log in logs for written in log.ending.writes):
                if (each.kind, each.field) == (variable.kind.name, variable.field):
                    for place in self._source.own(each.frames)[:1]:
                        counts[name, place] = counts.get((name, place), 0) + each.count
        self._variables.writers.update(place for _, place in counts)
        writes = [Write(name, place, count) for (name, place), count in counts.items()]
        return sorted(writes, key=lambda write: (-write.count, write.variable, write.place.line))


def _notes(logs: Sequence[Log]) -> list[str]:
    notes = [note for log in logs for note in log.ending.notes]
    for log in logs:
        if log.stopped and not log.ending.destination:
            notes.append("The page reloaded itself, as at the end of a game, which ended the run.")
        frames, target = log.ending.cool_down.frames, log.ending.cool_down.target_ms
        if frames > 0 and target > 0:
            notes.append(
                f"A start-up effect was left out: for its first {frames:.0f} frames, Phaser counts"
                f" no frame as over {target:.1f} ms. At 30 Hz that is {min(target * 0.03, 1):.2f}×"
                f" speed for {frames / 30:.1f} s. `fps: {{ panicMax: 0 }}` turns it off."
            )
    return list(dict.fromkeys(notes))
