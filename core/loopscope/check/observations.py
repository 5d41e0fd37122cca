"""What the runs of a check show of each statement, before any is blamed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from loopscope.check import measures
from loopscope.check.measures import Samples
from loopscope.check.played import Played
from loopscope.check.stopped_clock import Drift, StoppedClock
from loopscope.check.suspect import Measure, Suspect
from loopscope.check.trials import Trials
from loopscope.source.model import CONDITION, ENGINE, Statement

# pygame's `tick(60)` sleeps whole milliseconds, and so gives anything from 58 to 62.5 fps.
SPEED_TOLERANCE = 0.07
# A timer can only fire on a frame, so its period is rounded up by a little on any slow machine.
TIMER_TOLERANCE = 0.2
HEIGHT_TOLERANCE = 0.02


class Observations:
    def __init__(self, trials: Trials) -> None:
        self.program = program = trials.program
        self.home = home = trials.home
        self._stopped, self.input = trials.stopped, trials.input
        self.devices = {name: run for name, run in trials.runs.items() if run.has_frames}
        self.clock = StoppedClock(trials.stopped, program)
        self._speeds: dict[str, dict[str, Samples]] = {}
        moved = home.moved.union(*(each.moved for each in self.devices.values()))
        self.moving = [each for each in program.steps if each.id in moved]
        self.drifts = self.clock.drifts()
        drifting = {each.statement for each in self.drifts}
        # The source does not always show where a frame's time comes from.
        self.by_time = [
            each
            for each in self.moving
            if program.reads_time(each) or (each not in drifting and self.clock.slows(each))
        ]
        self.drifts += [Drift(each, 0, False) for each in self.moving if self._is_brief_count(each)]

    def on_timers(self) -> list[Statement]:
        """Those that read no time, and yet keep their speed at other frame rates."""
        fps = self.home.run.fps
        far = [n for n, e in self.devices.items() if abs(np.log(e.run.fps / fps)) > TIMER_TOLERANCE]

        def keeps_time(statement: Statement) -> bool:
            samples = [each for name, each in self.speeds(statement).items() if name in far]
            return bool(samples) and all(each.error < SPEED_TOLERANCE for each in samples)

        return [each for each in self.moving if each not in self.by_time and keeps_time(each)]

    def typical_speeds(self, left_out: Sequence[Statement]) -> dict[str, float]:
        by_device = defaultdict(list)
        for statement in (each for each in self.moving if each not in left_out):
            for name, samples in self.speeds(statement).items():
                by_device[name].append(samples.ratios)
        return {name: Samples(np.concatenate(found)).typical for name, found in by_device.items()}

    def speeds(self, statement: Statement) -> dict[str, Samples]:
        """On each device where it could be measured."""
        if statement.id not in self._speeds:
            measure = partial(measures.speeds, self.home, statement=statement)
            self._speeds[statement.id] = self.on_devices(measure)
        return self._speeds[statement.id]

    def on_devices(self, measure: Callable[[Played], Samples | None]) -> dict[str, Samples]:
        return {name: found for name, run in self.devices.items() if (found := measure(run))}

    def suspect(
        self, statement: Statement, measure: Measure, ratios: dict[str, float], devices: list[str]
    ) -> Suspect:
        sinks = self.program.sinks(statement)
        return Suspect(
            statement,
            measure,
            ratios,
            devices,
            reads_time=self.program.reads_time(statement),
            is_truncated=self.is_truncated(statement),
            only_decides=CONDITION in sinks and ENGINE not in sinks,
        )

    def is_truncated(self, statement: Statement) -> bool:
        runs = (self.home, self._stopped)
        return self.program.reads_time(statement) and all(e.is_whole(statement.id) for e in runs)

    def _is_brief_count(self, statement: Statement) -> bool:
        """A movement that no stop fell in, with the same step on every frame at any frame rate."""
        if statement.form != "add" or statement in self.by_time or self.clock.has_tried(statement):
            return False
        home, step = self.home, typical_step(self.home, statement)
        far = [
            run
            for run in self.devices.values()
            if abs(np.log(run.run.fps / home.run.fps)) > TIMER_TOLERANCE
        ]
        return bool(far) and all(
            run.carries_over(statement)
            and run.changes_every_frame(statement.id)
            and np.isclose(typical_step(run, statement), step)
            for run in (home, *far)
        )


def typical_step(played: Played, statement: Statement) -> float:
    changes = played.changes(statement.id)
    return float(np.median(changes[changes > 0])) if changes.any() else 0.0
