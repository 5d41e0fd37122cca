"""Names the statements whose effect follows the frame rate, from the runs of a check."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from loopscope.check import measures
from loopscope.check.measures import Samples
from loopscope.check.played import Played
from loopscope.check.presses import lost_presses
from loopscope.check.stopped_clock import Drift, StoppedClock
from loopscope.check.suspect import Measure, Suspect
from loopscope.check.trials import Trials
from loopscope.source.model import CONDITION, ENGINE, Statement

# pygame's `tick(60)` sleeps whole milliseconds, and so gives anything from 58 to 62.5 fps.
SPEED_TOLERANCE = 0.07
# A timer can only fire on a frame, so its period is rounded up by a little on any slow machine.
TIMER_TOLERANCE = 0.2
HEIGHT_TOLERANCE = 0.02
CHANCE = 0.6  # of a device's difference shows in a control too, so it is chaos or chance
KEEPS_SPEED = 0.3  # of the change in frame rate, at most, shows in its speed
SLOWEST_SLIP, FASTEST_SLIP = 0.4, 2.5  # of real time; beyond these it is slow or fast on purpose
CLOCK_IS_STUCK = 0.02
LONG_ENOUGH = 1.0  # seconds for which a clock has to be seen


class Judge:
    def __init__(self, trials: Trials) -> None:
        self.program = program = trials.program
        self._home = home = trials.home
        self._stopped, self._input = trials.stopped, trials.input
        self._devices = {name: run for name, run in trials.runs.items() if run.has_frames}
        self._clock = StoppedClock(trials.stopped, program)
        self._speeds: dict[str, dict[str, Samples]] = {}
        moved = home.moved.union(*(each.moved for each in self._devices.values()))
        self.moving = [each for each in program.steps if each.id in moved]
        self.drifts = self._clock.drifts()
        drifting = {each.statement for each in self.drifts}
        # The source does not always show where a frame's time comes from.
        self.by_time = [
            each
            for each in self.moving
            if program.reads_time(each) or (each not in drifting and self._clock.slows(each))
        ]
        self.drifts += [Drift(each, 0, False) for each in self.moving if self._is_brief_count(each)]
        self.too_random: list[Statement] = []

    def counting_frames(self) -> list[Suspect]:
        """The statements that build on themselves, and went on while the clock was stopped."""
        drifts = [each for each in self.drifts if each.statement.form != "set"]
        # A smoothed frame time takes a while to stop, and a loop that only catches up never does.
        # Either fools the stopped clock for a whole class of statements, whose speeds then show it.
        timed = [each for each in drifts if self.program.reads_time(each.statement)]
        kept = [*self._confirmed(timed), *self._confirmed([e for e in drifts if e not in timed])]
        return [self._counting(each) for each in sorted(kept, key=self._rank)]

    def unexplained(self, causes: Sequence[Statement]) -> list[Suspect]:
        """Copies that went on, of something that is not watched."""
        # One that went on too, and kept its speed on every device, explains its copies.
        watched = (each.statement for each in self.drifts if each.statement.form != "set")
        reached = self.program.downstream([*causes, *watched])
        return [
            self._counting(each)
            for each in sorted(self.drifts, key=self._rank)
            if each.statement.form == "set"
            and reached.isdisjoint(each.statement.reads)
            and not self.program.reads_time(each.statement)
        ]

    def differing(self, causes: Sequence[Statement], controls: Sequence[Played]) -> list[Suspect]:
        """What differs between devices, beyond the controls' spread and the effects of `causes`."""
        reached = self.program.downstream(causes)
        runs = [self._home, *self._devices.values()]

        def is_free(statement: Statement) -> bool:
            # What happens now and then may be set off by one of the causes, in ways not seen here.
            if causes and (statement in causes or not self._home.runs_every_frame(statement.id)):
                return False
            is_downstream = not reached.isdisjoint((*statement.reads, *statement.guards))
            return not is_downstream or self._is_truncated(statement)

        lasting = (each for each in self.moving if any(run.carries_over(each) for run in runs))
        free = list(filter(is_free, lasting))
        self.too_random = []
        found = [suspect for each in free if (suspect := self._differs(each, controls))]
        found = [each for each in found if not self._follows(each, found)]
        lost = lost_presses(self.program, self._home, self._devices, self._input)
        # Other faults change what a press meets, so then only a flag that forgets it is proof.
        found += [each for each, is_flag in lost if (is_flag and self.by_time) or not causes]
        return list({each.statement: each for each in found}.values())

    def wrong_clocks(self) -> Iterator[Suspect]:
        """Physics that takes steps of one length in frames of another, or a clock that is stuck."""
        for statement in self.moving:
            for track in self._home.tracks(statement.id, "clock")[:1]:
                real = float(np.ptp(self._home.times[track.frames]))
                ratio = float(track.change[1:].sum()) / max(real, LONG_ENOUGH)
                is_fixed = np.ptp(track.change) < 1e-9 and self._home.runs_every_frame(statement.id)
                cap = self._home.run.cap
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
                    yield Suspect(statement, "step", {"": ratio}, list(self._devices))

    def consequences(self, causes: Sequence[Statement]) -> list[str]:
        """The variables that went on with their causes while the clock was stopped."""
        reached, own = self.program.downstream(causes), {each.name for each in causes}
        copies = (each.statement for each in self.drifts if each.statement.form == "set")
        return sorted({each.name for each in copies if not reached.isdisjoint(each.reads)} - own)

    def on_timers(self) -> list[Statement]:
        """Those that read no time, and yet keep their speed at other frame rates."""
        fps = self._home.run.fps
        far = [
            n for n, e in self._devices.items() if abs(np.log(e.run.fps / fps)) > TIMER_TOLERANCE
        ]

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
            measure = partial(measures.speeds, self._home, statement=statement)
            self._speeds[statement.id] = self._on_devices(measure)
        return self._speeds[statement.id]

    def _on_devices(self, measure: Callable[[Played], Samples | None]) -> dict[str, Samples]:
        return {name: found for name, run in self._devices.items() if (found := measure(run))}

    def _rank(self, drift: Drift) -> tuple[bool, bool, int]:
        is_drawn = ENGINE in self.program.sinks(drift.statement)
        return not is_drawn, drift.statement.form not in ("add", "call"), -drift.stops

    def _counting(self, drift: Drift) -> Suspect:
        statement = drift.statement
        ratios = {name: self._rate_on(name, statement) for name in self._devices}
        is_same = True
        # Only a part of its step may go by frames.
        if self.program.reads_time(statement) and statement.form != "scale":
            # Dropping fractions hardly matters to fast objects, so the slow ones speak for it.
            is_truncated = self._is_truncated(statement)
            measured = {
                name: each.of_the_worst if is_truncated else each.typical
                for name, each in self.speeds(statement).items()
            }
            is_same = all(
                abs(each / ratios[name] - 1) < SPEED_TOLERANCE for name, each in measured.items()
            )
            ratios |= measured
        devices = [name for name, ratio in ratios.items() if abs(ratio - 1) > SPEED_TOLERANCE]
        eases = statement.form == "scale" or (statement.form == "update" and drift.shrinks)
        suspect = self._suspect(statement, "frames", ratios, devices)
        return suspect._replace(eases=eases, is_same_each_frame=is_same)

    def _rate_on(self, device: str, statement: Statement) -> float:
        """How often a statement runs, against at home. If it hardly ran, the others tell."""
        run = self._devices[device]
        for group in ([statement], [each.statement for each in self.drifts]):
            pairs = ((run.fps_during(each.id), self._home.fps_during(each.id)) for each in group)
            if ratios := [there / home for there, home in pairs if there and home]:
                return float(np.median(ratios))
        return run.run.fps / self._home.run.fps

    def _suspect(
        self, statement: Statement, measure: Measure, ratios: dict[str, float], devices: list[str]
    ) -> Suspect:
        sinks = self.program.sinks(statement)
        return Suspect(
            statement,
            measure,
            ratios,
            devices,
            reads_time=self.program.reads_time(statement),
            is_truncated=self._is_truncated(statement),
            only_decides=CONDITION in sinks and ENGINE not in sinks,
        )

    def _is_brief_count(self, statement: Statement) -> bool:
        """A movement that no stop fell in, with the same step on every frame at any frame rate."""
        if statement.form != "add" or statement in self.by_time or self._clock.has_tried(statement):
            return False
        home, step = self._home, _typical_step(self._home, statement)
        far = [
            run
            for run in self._devices.values()
            if abs(np.log(run.run.fps / home.run.fps)) > TIMER_TOLERANCE
        ]
        return bool(far) and all(
            run.carries_over(statement)
            and run.changes_every_frame(statement.id)
            and np.isclose(_typical_step(run, statement), step)
            for run in (home, *far)
        )

    def _confirmed(self, drifts: list[Drift]) -> list[Drift]:
        keeps = [self._keeps_its_speed(each.statement) for each in drifts]
        is_fooled = keeps.count(True) > keeps.count(False)
        return [] if is_fooled else [e for e, kept in zip(drifts, keeps, strict=True) if not kept]

    def _keeps_its_speed(self, statement: Statement) -> bool | None:
        """On devices with quite another frame rate. None if that could not be measured."""
        errors, early_errors = [], []
        # A helper may be called by a timer, which is right, and on every frame too.
        steady = partial(measures.speeds, self._home, statement=statement, only_steady=True)
        for name, samples in self._on_devices(steady).items():
            apart = abs(np.log(self._rate_on(name, statement)))
            if apart > TIMER_TOLERANCE and len(samples.ratios) >= measures.EARLIEST:
                errors.append(samples.error / apart)
                early_errors.append(Samples(samples.ratios[: measures.EARLIEST]).error / apart)
        is_step = statement.form in ("add", "call", "count", "odds")
        if self._is_truncated(statement):
            return None
        if is_step and not errors and self._makes_up_in_steps(statement):
            return True
        # Agreement at first and not later is chaos, such as another bounce, and shows neither.
        if not (errors and is_step) or max(early_errors) < KEEPS_SPEED <= max(errors):
            return None
        return bool(max(errors) < KEEPS_SPEED)

    def _makes_up_in_steps(self, statement: Statement) -> bool:
        """For what is too brief to time: its even step doubles where it has half the frames."""
        changes, step = self._home.changes(statement.id), _typical_step(self._home, statement)
        if not step or np.isclose(changes[changes > 0], step).mean() < measures.MOST_AGREE:
            return False
        speeds = [
            rate * _typical_step(run, statement) / step
            for name, run in self._devices.items()
            if abs(np.log(rate := self._rate_on(name, statement))) > 2 * TIMER_TOLERANCE
        ]
        return bool(speeds) and all(abs(each - 1) < SPEED_TOLERANCE for each in speeds)

    def _differs(self, statement: Statement, controls: Sequence[Played]) -> Suspect | None:
        is_timed = statement in self.by_time
        is_truncated = self._is_truncated(statement)
        tolerance = (
            SPEED_TOLERANCE if self._home.runs_every_frame(statement.id) else TIMER_TOLERANCE
        )
        speed = partial(measures.speeds, self._home, statement=statement)
        height = partial(measures.heights, self._home, statement=statement.id, input=self._input)
        tests: list[tuple[Measure, Callable[[Played], Samples | None], float]]
        tests = [("height", height, HEIGHT_TOLERANCE)]
        # An easing's steps shrink to nothing, so their ratio says little.
        if not (is_timed and statement.form in ("scale", "odds")):
            tests.append(("speed", speed, tolerance))
        for name, measure, tolerance in () if self._clock.has_timed_odds(statement) else tests:
            samples = self.speeds(statement) if name == "speed" else self._on_devices(measure)
            devices = [each for each in samples if samples[each].differ(tolerance, is_truncated)]
            if not self._follows_the_rate(devices, samples):
                continue
            spread = max((found.error for run in controls if (found := measure(run))), default=0)
            if spread >= CHANCE * max(samples[each].error for each in devices):
                self.too_random.append(statement)
                continue
            ratios = {device: each.typical for device, each in samples.items()}
            return self._traced(self._suspect(statement, name, ratios, devices))
        return None

    def _follows_the_rate(self, devices: list[str], samples: Mapping[str, Samples]) -> bool:
        """What a slow device's frame rate causes shows on the slowest too."""
        by_rate = sorted(samples, key=lambda name: self._devices[name].run.fps)
        at_home = self._home.run.fps
        slowest = [name for name in by_rate[:1] if self._devices[name].run.fps < at_home]
        faster = [name for name in by_rate if self._devices[name].run.fps >= at_home]
        return any(name in devices for name in (*slowest, *faster))

    def _traced(self, suspect: Suspect) -> Suspect:
        """Moves the blame to a statement that runs now and then, and sets this one going."""
        statement, home = suspect.statement, self._home
        is_timer = suspect.measure == "speed" and not self._home.runs_every_frame(statement.id)
        for other in self.program.statements.values():
            if (
                other == statement
                or other.id not in home.moved
                or self._home.runs_every_frame(other.id)
            ):
                continue
            resets_timer = is_timer and other.form == "set" and _shares(other, statement.guards)
            # A push that is scaled by the frame's time, or is given again on the next frame.
            is_repeated = np.any(np.diff(np.flatnonzero(home.changes(other.id))) == 1)
            is_kick = suspect.measure == "height" and (
                is_repeated or self.program.reads_time(other)
            )
            if resets_timer or (is_kick and _shares(other, statement.reads)):
                return Suspect(other, *suspect[1:4], subject=statement.name)
        other_run = self._devices[suspect.devices[0]]
        steps = [_typical_step(each, statement) for each in (home, other_run)]
        is_same = (
            statement not in self.by_time and abs(steps[1] - steps[0]) <= SPEED_TOLERANCE * steps[0]
        )
        return suspect._replace(is_same_each_frame=is_same, eases=statement.form == "scale")

    def _follows(self, suspect: Suspect, found: Sequence[Suspect]) -> bool:
        """A position whose speed is wrong is not at fault itself."""
        return any(
            _shares(other.statement, suspect.statement.reads)
            and not _shares(suspect.statement, other.statement.reads)
            for other in found
        )

    def _is_truncated(self, statement: Statement) -> bool:
        runs = (self._home, self._stopped)
        return self.program.reads_time(statement) and all(e.is_whole(statement.id) for e in runs)


def _shares(writer: Statement, symbols: Sequence[str]) -> bool:
    return not set(writer.writes).isdisjoint(symbols)


def _typical_step(played: Played, statement: Statement) -> float:
    changes = played.changes(statement.id)
    return float(np.median(changes[changes > 0])) if changes.any() else 0.0
