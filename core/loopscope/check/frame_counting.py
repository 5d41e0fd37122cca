"""Names the statements that count frames: those that went on while the clock was stopped."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from loopscope.check import measures
from loopscope.check.measures import Samples
from loopscope.check.observations import (
    SPEED_TOLERANCE,
    TIMER_TOLERANCE,
    Observations,
    typical_step,
)
from loopscope.check.stopped_clock import Drift
from loopscope.check.suspect import Suspect
from loopscope.source.model import ENGINE, Statement

KEEPS_SPEED = 0.3  # of the change in frame rate, at most, shows in its speed


class FrameCounting:
    def __init__(self, seen: Observations) -> None:
        self._seen = seen

    def counting_frames(self) -> list[Suspect]:
        """The statements that build on themselves, and went on while the clock was stopped."""
        drifts = [each for each in self._seen.drifts if each.statement.form != "set"]
        # A smoothed frame time takes a while to stop, and a loop that only catches up never does.
        # Either fools the stopped clock for a whole class of statements, whose speeds then show it.
        timed = [each for each in drifts if self._seen.program.reads_time(each.statement)]
        kept = [*self._confirmed(timed), *self._confirmed([e for e in drifts if e not in timed])]
        return [self._counting(each) for each in sorted(kept, key=self._rank)]

    def unexplained(self, causes: Sequence[Statement]) -> list[Suspect]:
        """Copies that went on, of something that is not watched."""
        # One that went on too, and kept its speed on every device, explains its copies.
        watched = (each.statement for each in self._seen.drifts if each.statement.form != "set")
        reached = self._seen.program.downstream([*causes, *watched])
        return [
            self._counting(each)
            for each in sorted(self._seen.drifts, key=self._rank)
            if each.statement.form == "set"
            and reached.isdisjoint(each.statement.reads)
            and not self._seen.program.reads_time(each.statement)
        ]

    def consequences(self, causes: Sequence[Statement]) -> list[str]:
        """The variables that went on with their causes while the clock was stopped."""
        reached, own = self._seen.program.downstream(causes), {each.name for each in causes}
        copies = (each.statement for each in self._seen.drifts if each.statement.form == "set")
        return sorted({each.name for each in copies if not reached.isdisjoint(each.reads)} - own)

    def _rank(self, drift: Drift) -> tuple[bool, bool, int]:
        is_drawn = ENGINE in self._seen.program.sinks(drift.statement)
        return not is_drawn, drift.statement.form not in ("add", "call"), -drift.stops

    def _counting(self, drift: Drift) -> Suspect:
        statement = drift.statement
        ratios = {name: self._rate_on(name, statement) for name in self._seen.devices}
        is_same = True
        # Only a part of its step may go by frames.
        if self._seen.program.reads_time(statement) and statement.form != "scale":
            # Dropping fractions hardly matters to fast objects, so the slow ones speak for it.
            is_truncated = self._seen.is_truncated(statement)
            measured = {
                name: each.of_the_worst if is_truncated else each.typical
                for name, each in self._seen.speeds(statement).items()
            }
            is_same = all(
                abs(each / ratios[name] - 1) < SPEED_TOLERANCE for name, each in measured.items()
            )
            ratios |= measured
        devices = [name for name, ratio in ratios.items() if abs(ratio - 1) > SPEED_TOLERANCE]
        eases = statement.form == "scale" or (statement.form == "update" and drift.shrinks)
        suspect = self._seen.suspect(statement, "frames", ratios, devices)
        return suspect._replace(eases=eases, is_same_each_frame=is_same)

    def _rate_on(self, device: str, statement: Statement) -> float:
        """How often a statement runs, against at home. If it hardly ran, the others tell."""
        run = self._seen.devices[device]
        for group in ([statement], [each.statement for each in self._seen.drifts]):
            pairs = (
                (run.fps_during(each.id), self._seen.home.fps_during(each.id)) for each in group
            )
            if ratios := [there / home for there, home in pairs if there and home]:
                return float(np.median(ratios))
        return run.run.fps / self._seen.home.run.fps

    def _confirmed(self, drifts: list[Drift]) -> list[Drift]:
        keeps = [self._keeps_its_speed(each.statement) for each in drifts]
        is_fooled = keeps.count(True) > keeps.count(False)
        return [] if is_fooled else [e for e, kept in zip(drifts, keeps, strict=True) if not kept]

    def _keeps_its_speed(self, statement: Statement) -> bool | None:
        """On devices with quite another frame rate. None if that could not be measured."""
        errors, early_errors = [], []
        # A helper may be called by a timer, which is right, and on every frame too.
        steady = partial(measures.speeds, self._seen.home, statement=statement, only_steady=True)
        for name, samples in self._seen.on_devices(steady).items():
            apart = abs(np.log(self._rate_on(name, statement)))
            if apart > TIMER_TOLERANCE and len(samples.ratios) >= measures.EARLIEST:
                errors.append(samples.error / apart)
                early_errors.append(Samples(samples.ratios[: measures.EARLIEST]).error / apart)
        is_step = statement.form in ("add", "call", "count", "odds")
        if self._seen.is_truncated(statement):
            return None
        if is_step and not errors and self._makes_up_in_steps(statement):
            return True
        # Agreement at first and not later is chaos, such as another bounce, and shows neither.
        if not (errors and is_step) or max(early_errors) < KEEPS_SPEED <= max(errors):
            return None
        return bool(max(errors) < KEEPS_SPEED)

    def _makes_up_in_steps(self, statement: Statement) -> bool:
        """For what is too brief to time: its even step doubles where it has half the frames."""
        changes, step = (
            self._seen.home.changes(statement.id),
            typical_step(self._seen.home, statement),
        )
        if not step or np.isclose(changes[changes > 0], step).mean() < measures.MOST_AGREE:
            return False
        speeds = [
            rate * typical_step(run, statement) / step
            for name, run in self._seen.devices.items()
            if abs(np.log(rate := self._rate_on(name, statement))) > 2 * TIMER_TOLERANCE
        ]
        return bool(speeds) and all(abs(each - 1) < SPEED_TOLERANCE for each in speeds)
