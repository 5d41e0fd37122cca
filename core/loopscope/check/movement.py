"""The judge's rules for things that move.

Chaos and chance make correct games differ too, so a difference counts only if it bears the mark
of a fault: it follows the frame rate, on every device, while the controls stay put.
"""

from collections.abc import Callable

import numpy as np

from loopscope.check import names
from loopscope.check.following import judge_following
from loopscope.check.pooled import FAR_RATE, POOLED_FIT, judge_pooled
from loopscope.check.pressed import judge_pressed
from loopscope.check.runs import Key, Kind
from loopscope.check.stretches import REST, TOLERANCE, Pair, Stretch
from loopscope.check.trials import LEAST_SPAN, Suspicion, Trials, is_still

CONTROL_SHARE = 0.5  # of a device's deviation; a control that strays further shows chaos
LEAST_HEIGHT_ERROR = 0.02
EULER_FIT = 0.35  # how near a jump's error must be to what its arithmetic predicts
PARTICLES = 8  # this many things that are born in flight are sparks, whose arcs matter to nobody
LEAST_SHARE = 0.5
LEAST_ANSWERS = 3
EXACT = 1e-4
TELLING_STEPS = 8
LEAST_STALL = 0.3  # seconds


def judge_movement(trials: Trials, variable: str) -> Suspicion | None:
    """The clearest evidence against a variable, and of that the earliest."""
    keys = trials.variables[variable]
    movements = [
        Movement(trials, key, index)
        for key in keys
        for index in range(len(trials.stretches(trials.reference, key)))
    ]
    # Two things begin alike in every run: a thing's first movement, and its answer to a press.
    # What follows a collision may not.
    firsts = [each for each in movements if each.index == 0]
    answers = [each for each in movements if each.answers_input]
    groups = [firsts]
    for way in (-1, 1):
        group = [each for each in answers if each.stretch.sign == way]
        # A bounce may fall on a press by luck, but not time after time.
        groups.append([each for each in group if each.is_from_rest or len(group) >= LEAST_ANSWERS])
    # Among hundreds of movements, a few will fit any loose rule. So that needs a majority.
    findings = (
        _any(movements, _exactly_per_frame),
        _most(groups, _roughly_per_frame),
        _any(movements, _integration),
        _most(groups, _truncation),
        _most(groups, _timed_twice),
        _most(groups, _unexplained),
    )
    for found in filter(None, findings):
        return min(found, key=lambda each: (-len(each.devices), round(each.start, 1)))
    return (
        _stalled_in_reference(trials, keys[0])
        or judge_following(trials, variable)
        or judge_pooled(trials, variable)
        or judge_pressed(trials, variable)
    )


class Movement:
    """One stretch of the reference, with its match on each device and control that has one."""

    def __init__(self, trials: Trials, key: Key, index: int) -> None:
        self.trials, self.key, self.index = trials, key, index
        self.stretch = trials.stretches(trials.reference, key)[index]
        found = {name: trials.pairs(run, key).get(index) for name, run in trials.devices.items()}
        self.pairs = {name: pair for name, pair in found.items() if pair}
        self.differing = {name: pair for name, pair in self.pairs.items() if pair.differs}

    @property
    def controls(self) -> list[Pair | None]:
        """The second has another seed, which hides real faults: rules with a clear mark skip it."""
        return [self.trials.pairs(run, self.key).get(self.index) for run in self.trials.controls]

    @property
    def answers_input(self) -> bool:
        """It begins with a press, on each device that has it."""
        starts = [self.stretch.start, *(pair.other.start for pair in self.pairs.values())]
        return all(map(self.trials.follows_press, starts))

    @property
    def is_from_rest(self) -> bool:
        earlier = self.trials.stretches(self.trials.reference, self.key)[: self.index]
        return not earlier or self.stretch.start - earlier[-1].stop > REST

    def suspicion(self, kind: Kind) -> Suspicion:
        ratios = {name: pair.speed for name, pair in self.pairs.items()}
        stretch = self.stretch
        return Suspicion(
            kind,
            self.key,
            stretch.start,
            stretch.stop,
            ratios,
            list(self.differing),
            whole=stretch.whole,
        )


Rule = Callable[[Movement], Suspicion | None]


def _any(movements: list[Movement], rule: Rule) -> list[Suspicion]:
    return list(filter(None, map(rule, movements)))


def _most(groups: list[list[Movement]], rule: Rule) -> list[Suspicion]:
    for group in groups:
        if (found := _any(group, rule)) and len(found) >= LEAST_SHARE * len(group):
            return found
    return []


def _exactly_per_frame(movement: Movement) -> Suspicion | None:
    """Whole numbers in a brief stretch can match by luck."""
    stretch = movement.stretch
    is_telling = not stretch.whole or movement.index == 0 or len(stretch.frames) > TELLING_STEPS
    return _per_frame(movement, EXACT) if is_telling else None


def _roughly_per_frame(movement: Movement) -> Suspicion | None:
    return _per_frame(movement, TOLERANCE + 1 / int(movement.stretch.frames[-1]))


def _per_frame(movement: Movement, allowed: float) -> Suspicion | None:
    """It takes the same number of frames everywhere."""
    pairs = [*movement.pairs.values(), *movement.controls[:1]]
    if not movement.differing or not all(pair and pair.frames_error <= allowed for pair in pairs):
        return None
    trials, stretch, variable = movement.trials, movement.stretch, movement.key[0]
    # As it goes by frames, its speed is known even where the stretch is too brief to time.
    ratios = {name: _frame_ratio(trials, name, pair) for name, pair in movement.pairs.items()}
    devices = [name for name, ratio in ratios.items() if abs(ratio - 1) > TOLERANCE]
    is_timer = stretch.counts_frames and not names.is_position(variable)
    kind: Kind = "frame-timer" if is_timer else "damping" if stretch.decay else "per-frame"
    return movement.suspicion(kind)._replace(
        ratios=ratios,
        devices=devices or list(movement.differing),
        needs_source=names.is_counter(variable) and not names.is_position(variable),
    )


def _frame_ratio(trials: Trials, device: str, pair: Pair) -> float:
    """The rate of the whole run is steadier than a stretch's, unless a menu ran at another."""
    local, overall = (
        pair.reference.frame_time / pair.other.frame_time,
        trials.rate(trials.devices[device]),
    )
    is_usual_rate = abs(pair.reference.frame_time * trials.reference.fps - 1) < TOLERANCE
    return overall if is_usual_rate and abs(local / overall - 1) < 0.25 else local


def _truncation(movement: Movement) -> Suspicion | None:
    """Whole numbers that are off by less than one for each frame, or that stop altogether."""
    stretch, trials = movement.stretch, movement.trials
    if not stretch.whole:
        return None
    speed, ratios = stretch.length / stretch.seconds, {}
    for name, run in trials.devices.items():
        pair, series = movement.differing.get(name), run.series.get(movement.key)
        if pair and abs(pair.speed - 1) * speed <= 1.1 * max(run.fps, trials.reference.fps):
            ratios[name] = pair.speed
        elif series and speed < run.fps and stretch.seconds >= LEAST_STALL:
            start = run.times[series.frames[0]] + stretch.age + TOLERANCE
            if is_still(run, series, start, start + LEAST_STALL):
                ratios[name] = 0.0
    if not ratios:
        return None
    found = movement.suspicion("truncation")
    is_certain = movement.index == 0 and len(ratios) > 1 and trials.reference.first_random is None
    return found._replace(
        ratios=found.ratios | ratios, devices=list(ratios), needs_source=not is_certain
    )


def _stalled_in_reference(trials: Trials, key: Key) -> Suspicion | None:
    """Less than a pixel a frame at 60 Hz is no movement at all, until frames are longer."""
    if len(trials.reference.series[key].frames) > 1:
        return None
    for name, run in trials.devices.items():
        for stretch in trials.stretches(run, key)[:1]:
            if stretch.whole and stretch.length / stretch.seconds < trials.reference.fps:
                start, stop, ratios = stretch.start, stretch.stop, {name: np.inf}
                found = Suspicion("truncation", key, start, stop, ratios, [name], traced_on=name)
                return found._replace(needs_source=True, whole=True)
    return None


def _integration(movement: Movement) -> Suspicion | None:
    """A jump that is off by half a frame of its launch speed, as Euler's method makes it."""
    stretch, trials = movement.stretch, movement.trials
    is_spark = len(trials.variables[movement.key[0]]) >= PARTICLES and stretch.age < TOLERANCE
    rises = {name: pair.other for name, pair in movement.pairs.items() if pair.other.is_rise}
    if not rises or is_spark or not stretch.is_rise:
        return None
    pixel = 1 / stretch.length if stretch.whole else 0.0

    def error(other: Stretch) -> float:
        return other.length / stretch.length - 1

    def fits(other: Stretch, sign: int) -> bool:
        predicted = sign * (other.frame_time - stretch.frame_time) / stretch.seconds
        return abs(error(other) - predicted) <= EULER_FIT * abs(predicted) + pixel + 0.01

    devices = [
        name for name, other in rises.items() if abs(error(other)) > LEAST_HEIGHT_ERROR + pixel
    ]
    controls = movement.controls[:1]
    others = [*rises.values(), *(pair.other for pair in controls if pair)]
    if (
        not devices
        or not all(controls)
        or not any(all(fits(each, sign) for each in others) for sign in (1, -1))
    ):
        return None
    ratios = {name: 1 + error(other) for name, other in rises.items()}
    return movement.suspicion("integration")._replace(
        ratios=ratios, devices=devices, measure="height"
    )


def _unexplained(movement: Movement) -> Suspicion | None:
    """Any other difference, if it grows with the frame rate and spares the controls."""
    differing, trials = movement.differing, movement.trials
    if not differing or not (movement.index or all(pair.clean for pair in differing.values())):
        return None
    largest = max(abs(pair.deviation) for pair in differing.values())
    for control in movement.controls:
        if not control or abs(control.deviation) > CONTROL_SHARE * largest:
            return None
    by_rate = [(trials.rate(trials.devices[name]), pair) for name, pair in movement.pairs.items()]
    deviations = [
        each
        for _, each in sorted([(1.0, 0.0), *((rate, pair.deviation) for rate, pair in by_rate)])
    ]
    rises = np.diff(deviations)
    is_monotonic = min(rises.max(), -rises.min()) <= max(TOLERANCE, 0.15 * largest)
    has_other_rate = all(abs(rate - 1) > TOLERANCE for rate, pair in by_rate if pair.differs)
    if not is_monotonic or not has_other_rate:
        return None
    found = movement.suspicion("rate-dependent")
    return found._replace(needs_source=not names.is_position(movement.key[0]))


def _timed_twice(movement: Movement) -> Suspicion | None:
    """The longer the frames, the faster it goes: as when each fixed step adds the frame's time."""
    trials, pairs = movement.trials, movement.pairs
    rates = {name: trials.rate(trials.devices[name]) for name in pairs}
    is_telling = movement.stretch.seconds >= LEAST_SPAN and any(
        max(rate, 1 / rate) > FAR_RATE for rate in rates.values()
    )
    if not is_telling or any(
        abs(pairs[n].speed * rate - 1) > POOLED_FIT for n, rate in rates.items()
    ):
        return None
    devices = [name for name, rate in rates.items() if abs(rate - 1) > TOLERANCE]
    return movement.suspicion("rate-dependent")._replace(devices=devices)
