"""Names the statements that differ between devices in ways that a stopped clock cannot show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from loopscope.check import measures
from loopscope.check.measures import Samples
from loopscope.check.observations import (
    HEIGHT_TOLERANCE,
    SPEED_TOLERANCE,
    TIMER_TOLERANCE,
    Observations,
    typical_step,
)
from loopscope.check.played import Played
from loopscope.check.presses import lost_presses
from loopscope.check.suspect import Measure, Suspect
from loopscope.source.model import Statement

CHANCE = 0.6  # of a device's difference shows in a control too, so it is chaos or chance
SLOWEST_SLIP, FASTEST_SLIP = 0.4, 2.5  # of real time; beyond these it is slow or fast on purpose
CLOCK_IS_STUCK = 0.02
LONG_ENOUGH = 1.0  # seconds for which a clock has to be seen


class Differences:
    def __init__(self, seen: Observations) -> None:
        self._seen = seen
        self.too_random: list[Statement] = []

    def differing(self, causes: Sequence[Statement], controls: Sequence[Played]) -> list[Suspect]:
        """What differs between devices, beyond the controls' spread and the effects of `causes`."""
        reached = self._seen.program.downstream(causes)
        runs = [self._seen.home, *self._seen.devices.values()]

        def is_free(statement: Statement) -> bool:
            # What happens now and then may be set off by one of the causes, in ways not seen here.
            if causes and (
                statement in causes or not self._seen.home.runs_every_frame(statement.id)
            ):
                return False
            is_downstream = not reached.isdisjoint((*statement.reads, *statement.guards))
            return not is_downstream or self._seen.is_truncated(statement)

        lasting = (
            each for each in self._seen.moving if any(run.carries_over(each) for run in runs)
        )
        free = list(filter(is_free, lasting))
        self.too_random = []
        found = [suspect for each in free if (suspect := self._differs(each, controls))]
        found = [each for each in found if not self._follows(each, found)]
        lost = lost_presses(
            self._seen.program, self._seen.home, self._seen.devices, self._seen.input
        )
        # Other faults change what a press meets, so then only a flag that forgets it is proof.
        found += [each for each, is_flag in lost if (is_flag and self._seen.by_time) or not causes]
        return list({each.statement: each for each in found}.values())

    def wrong_clocks(self) -> Iterator[Suspect]:
        """Physics that takes steps of one length in frames of another, or a clock that is stuck."""
        for statement in self._seen.moving:
            for track in self._seen.home.tracks(statement.id, "clock")[:1]:
                real = float(np.ptp(self._seen.home.times[track.frames]))
                ratio = float(track.change[1:].sum()) / max(real, LONG_ENOUGH)
                is_fixed = np.ptp(track.change) < 1e-9 and self._seen.home.runs_every_frame(
                    statement.id
                )
                cap = self._seen.home.run.cap
                # `tick(144)` gives 167 fps, which is pygame's rounding and not the game's slip.
                errors = (
                    (abs(each - 1) for each in (ratio, track.change[0] * cap.fps)) if cap else [0]
                )
                is_slip = (
                    is_fixed
                    and min(errors) > SPEED_TOLERANCE
                    and SLOWEST_SLIP < ratio < FASTEST_SLIP
                )
                if real > LONG_ENOUGH and (is_slip or ratio < CLOCK_IS_STUCK):
                    yield Suspect(statement, "step", {"": ratio}, list(self._seen.devices))

    def _differs(self, statement: Statement, controls: Sequence[Played]) -> Suspect | None:
        is_timed = statement in self._seen.by_time
        is_truncated = self._seen.is_truncated(statement)
        tolerance = (
            SPEED_TOLERANCE if self._seen.home.runs_every_frame(statement.id) else TIMER_TOLERANCE
        )
        speed = partial(measures.speeds, self._seen.home, statement=statement)
        height = partial(
            measures.heights, self._seen.home, statement=statement.id, input=self._seen.input
        )
        tests: list[tuple[Measure, Callable[[Played], Samples | None], float]]
        tests = [("height", height, HEIGHT_TOLERANCE)]
        # An easing's steps shrink to nothing, so their ratio says little.
        if not (is_timed and statement.form in ("scale", "odds")):
            tests.append(("speed", speed, tolerance))
        for name, measure, tolerance in () if self._seen.clock.has_timed_odds(statement) else tests:
            samples = (
                self._seen.speeds(statement) if name == "speed" else self._seen.on_devices(measure)
            )
            devices = [each for each in samples if samples[each].differ(tolerance, is_truncated)]
            if not self._follows_the_rate(devices, samples):
                continue
            spread = max((found.error for run in controls if (found := measure(run))), default=0)
            if spread >= CHANCE * max(samples[each].error for each in devices):
                self.too_random.append(statement)
                continue
            ratios = {device: each.typical for device, each in samples.items()}
            return self._traced(self._seen.suspect(statement, name, ratios, devices))
        return None

    def _follows_the_rate(self, devices: list[str], samples: Mapping[str, Samples]) -> bool:
        """What a slow device's frame rate causes shows on the slowest too."""
        by_rate = sorted(samples, key=lambda name: self._seen.devices[name].run.fps)
        at_home = self._seen.home.run.fps
        slowest = [name for name in by_rate[:1] if self._seen.devices[name].run.fps < at_home]
        faster = [name for name in by_rate if self._seen.devices[name].run.fps >= at_home]
        return any(name in devices for name in (*slowest, *faster))

    def _traced(self, suspect: Suspect) -> Suspect:
        """Moves the blame to a statement that runs now and then, and sets this one going."""
        statement, home = suspect.statement, self._seen.home
        is_timer = suspect.measure == "speed" and not self._seen.home.runs_every_frame(statement.id)
        for other in self._seen.program.statements.values():
            if (
                other == statement
                or other.id not in home.moved
                or self._seen.home.runs_every_frame(other.id)
            ):
                continue
            resets_timer = is_timer and other.form == "set" and _shares(other, statement.guards)
            # A push that is scaled by the frame's time, or is given again on the next frame.
            is_repeated = np.any(np.diff(np.flatnonzero(home.changes(other.id))) == 1)
            is_kick = suspect.measure == "height" and (
                is_repeated or self._seen.program.reads_time(other)
            )
            if resets_timer or (is_kick and _shares(other, statement.reads)):
                return Suspect(other, *suspect[1:4], subject=statement.name)
        other_run = self._seen.devices[suspect.devices[0]]
        steps = [typical_step(each, statement) for each in (home, other_run)]
        is_same = (
            statement not in self._seen.by_time
            and abs(steps[1] - steps[0]) <= SPEED_TOLERANCE * steps[0]
        )
        return suspect._replace(is_same_each_frame=is_same, eases=statement.form == "scale")

    def _follows(self, suspect: Suspect, found: Sequence[Suspect]) -> bool:
        """A position whose speed is wrong is not at fault itself."""
        return any(
            _shares(other.statement, suspect.statement.reads)
            and not _shares(suspect.statement, other.statement.reads)
            for other in found
        )


def _shares(writer: Statement, symbols: Sequence[str]) -> bool:
    return not set(writer.writes).isdisjoint(symbols)
