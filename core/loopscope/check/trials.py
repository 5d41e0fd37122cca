"""The runs of one check, side by side, and what the judge's rules make of them."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from loopscope.check import names
from loopscope.check.meters import is_meter
from loopscope.check.runs import Input, Key, Kind, Run, Series, Write
from loopscope.check.stretches import LEAP, REST, Pair, Stretch, cut, match
from loopscope.tapes.columns import Floats

MOST_INSTANCES = 64  # of one variable
LONGEST_FRAME = 0.5  # seconds
FEWEST_MOVES = 10
LEAST_SPAN = 1.0  # seconds, in which to take a frame rate
MENU_GAP = 0.15
# Of a step. A sound ends in real time, and its engine's look at the clock shifts that a little.
REPEAT_FIT = 1e-3
MOST_STRETCHES = 256  # of one variable, shared among its instances


class Suspicion(NamedTuple):
    """A difference in the numbers, before the source has been asked about it."""

    kind: Kind
    key: Key
    start: float
    stop: float
    """When it shows, in the run that is to be traced."""
    ratios: dict[str, float]
    """On each device where it could be measured, against the reference."""
    devices: list[str]
    """Those on which it differs."""
    measure: Literal["speed", "count", "height", "presses"] = "speed"
    needs_source: bool = False
    """The numbers alone could be innocent, so it stands only if its line is a cause."""
    whole: bool = False
    write: Write | None = None
    """Its line, if that is known without tracing."""
    traced_on: str = ""
    """The device to trace, if it does not show in the reference."""
    step: float | None = None


class Trials:
    def __init__(
        self, reference: Run, repeat: Run, devices: dict[str, Run], input: Sequence[Input]
    ) -> None:
        self.reference, self.devices, self.input = reference, devices, input
        self._presses = [event.at / 1000 for event in input if event.down]
        self.is_input_a_guess = False
        self.controls: list[Run] = []
        """Runs near the reference's rate, with uneven timestamps. The last has another seed."""
        runs = [reference, *devices.values()]
        unrepeatable = _unrepeatable(reference, repeat)
        self.unrepeatable = {key[0] for key in unrepeatable if not is_meter(key, runs)}
        self._stretches: dict[tuple[int, Key], list[Stretch]] = {}
        self._rates: dict[int, float] = {}
        self._pairs: dict[tuple[int, Key], dict[int, Pair]] = {}

    @cached_property
    def variables(self) -> dict[str, list[Key]]:
        """Those that change in any run and can be judged, each with its instances."""
        found: dict[str, list[Key]] = defaultdict(list)
        runs = [self.reference, *self.devices.values()]
        for key in self.reference.series:
            if any(key in run.series and len(run.series[key].frames) > 1 for run in runs):
                found[key[0]].append(key)
        return {
            variable: self._sample(keys)
            for variable, keys in found.items()
            if variable not in self.unrepeatable and not all(is_meter(key, runs) for key in keys)
        }

    def _sample(self, keys: list[Key]) -> list[Key]:
        """Of a crowd, the first, and those whose pace changes most with the frame rate."""
        if len(keys) <= MOST_INSTANCES or not self.devices:
            return keys
        furthest = max(self.devices.values(), key=lambda run: abs(math.log(self.rate(run))))

        def oddity(key: Key) -> float:
            ours, theirs = _pace(self.reference, key), _pace(furthest, key)
            return abs(ours - theirs) / (ours + theirs) if ours + theirs else 0.0

        half = MOST_INSTANCES // 2
        return keys[:half] + sorted(keys[half:], key=oddity)[-half:]

    def stretches(self, run: Run, key: Key) -> list[Stretch]:
        if (id(run), key) not in self._stretches:
            most = MOST_STRETCHES // len(self.variables[key[0]])
            series = run.series.get(key)
            self._stretches[id(run), key] = cut(series, run.times, most) if series else []
        return self._stretches[id(run), key]

    def pairs(self, run: Run, key: Key) -> dict[int, Pair]:
        if (id(run), key) not in self._pairs:
            ours = self.stretches(self.reference, key)
            self._pairs[id(run), key] = match(ours, self.stretches(run, key)) if ours else {}
        return self._pairs[id(run), key]

    def follows_press(self, time: float) -> bool:
        index = bisect_left(self._presses, time - REST / 2)
        return index < len(self._presses) and self._presses[index] <= time + REST / 3

    def rate(self, run: Run) -> float:
        """A run's frame rate against the reference's."""
        for each in (run, self.reference):
            if id(each) not in self._rates:
                self._rates[id(each)] = _rate_in_play(each)
        return self._rates[id(run)] / self._rates[id(self.reference)]


def _rate_in_play(run: Run) -> float:
    """Frames a second while things move. A menu may run at another rate, or with no cap."""
    moves = np.zeros(len(run.times), bool)
    for (variable, _), series in run.series.items():
        if len(series.frames) > 1 and names.is_position(variable):
            moves[series.frames[1:]] = True
    lengths = np.diff(run.times)[moves[1:]]
    # The frame before a wait of seconds, as at "game over", is no measure of the others.
    lengths = lengths[lengths < LONGEST_FRAME]
    in_play = len(lengths) / lengths.sum() if len(lengths) >= FEWEST_MOVES else run.fps
    # Fixed steps move more often in long frames, so a small gap says nothing of menus.
    return float(in_play) if abs(in_play / run.fps - 1) > MENU_GAP else run.fps


def rate_around(run: Run, start: float, stop: float) -> float:
    """Frames a second in part of a run, whose intro or menus may have run at other rates."""
    first, last = np.searchsorted(run.times, (start, max(stop, start + LEAST_SPAN)))
    lengths = np.diff(run.times[first : last + 1])
    lengths = lengths[lengths < LEAP * np.median(lengths)] if len(lengths) else lengths
    return float(1 / lengths.mean()) if len(lengths) >= FEWEST_MOVES else run.fps


def path_length(series: Series) -> float:
    """How far it moved, without its leaps."""
    steps = np.abs(np.diff(series.values))
    return float(steps[steps <= LEAP * np.median(steps)].sum()) if len(steps) else 0.0


def lifetime(run: Run, series: Series) -> float:
    return float(run.times[series.end - 1] - run.times[series.frames[0]])


def _pace(run: Run, key: Key) -> float:
    series = run.series.get(key)
    return path_length(series) / max(lifetime(run, series), REST) if series else 0.0


def is_still(run: Run, series: Series, start: float, stop: float) -> bool:
    """Whether a variable exists, and keeps its value, between two times."""
    is_there = run.times[series.frames[0]] <= max(start, 0) and run.times[series.end - 1] >= stop
    frames = np.searchsorted(run.times, (start, stop), "right")
    before, after = np.searchsorted(series.frames[1:], frames)
    return bool(is_there and before == after)


def _unrepeatable(first: Run, second: Run) -> set[Key]:
    """Variables that move differently in two runs that were given exactly the same."""
    found = set()
    for key in first.series.keys() | second.series.keys():
        ours, theirs = first.series.get(key), second.series.get(key)
        if any(each and len(each.frames) > 2 for each in (ours, theirs)) and not (
            ours
            and theirs
            and np.array_equal(ours.frames, theirs.frames)
            and _same_steps(np.diff(ours.values), np.diff(theirs.values))
        ):
            found.add(key)
    return found


def _same_steps(ours: Floats, theirs: Floats) -> bool:
    return np.allclose(ours, theirs, REPEAT_FIT, REPEAT_FIT * float(np.median(np.abs(ours))))
