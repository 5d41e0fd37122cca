"""Cuts a series into stretches of movement in one direction, and compares two of them.

Correct games do not agree at equal times: each bounce, key press and timer lands up to a frame
apart, and that adds up. So each stretch is measured from its own start.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from loopscope.check.runs import Series
from loopscope.tapes.columns import Floats, Ints

REST = 0.13  # seconds with no change that end a stretch
SHORTEST = 0.06  # seconds; anything briefer needs twice the steps, or it is mere flicker
FEWEST_STEPS = 3
LEAP = 6.0  # a step this many times its neighbours is a jump to another place
MEASURED_SHARE = 0.8  # of the distance that both cover: the end of a glide says little
SLACK_FRAMES = 1.6  # sampling alone puts two runs this far apart
# `tick(60)` gives 62.5 fps on a fast display. Those 4% are pygame's doing and nobody feels them.
TOLERANCE = 0.06
DECAY_STEPS = 8
NEGLIGIBLE = 1e-7  # of a stretch's length: smaller steps are rounding


class Stretch:
    def __init__(self, frames: Ints, values: Floats, times: Floats, born: float) -> None:
        """`frames` and `values` begin with the last frame before the movement."""
        self.start, self.stop = float(times[frames[0]]), float(times[frames[-1]])
        self.age = self.start - born
        self.sign = 1 if values[1] > values[0] else -1
        self.frames = frames - frames[0]
        self.times = times[frames] - self.start
        self.distances = np.abs(values - values[0])
        self.length = float(self.distances[-1])
        self.seconds = self.stop - self.start
        self.frame_time = self.seconds / int(self.frames[-1])
        self.longest_gap = float(np.diff(self.times).max())
        self.whole = not np.any(values % 1)
        self.turns_back = False
        """The next stretch goes the other way at once."""

    def reach(self, distance: float) -> tuple[float, float]:
        """The seconds and the frames that it takes to cover a distance."""
        seconds = np.interp(distance, self.distances, self.times)
        return float(seconds), float(np.interp(distance, self.distances, self.frames))

    @property
    def counts_frames(self) -> bool:
        return self.whole and self.length == self.frames[-1] == len(self.frames) - 1

    @property
    def is_clock(self) -> bool:
        """It counts seconds or milliseconds."""
        speed = self.length / self.seconds
        return any(
            abs(speed / unit - 1) < self.frame_time / self.seconds + 0.01 for unit in (1, 1000)
        )

    @cached_property
    def decay(self) -> float | None:
        """The log of the factor by which each frame's step shrinks, if it ends in such a glide."""
        steps = np.diff(self.distances)
        usable = np.flatnonzero(steps > NEGLIGIBLE * self.length)[-DECAY_STEPS - 1 : -1]
        if len(usable) < DECAY_STEPS / 2 or np.any(np.diff(self.frames)[usable] != 1):
            return None
        logs = np.diff(np.log(steps[usable]))
        mean = float(logs.mean())
        return mean if abs(mean) > 1e-3 and np.ptp(logs) < 1e-3 * abs(mean) + 1e-5 else None

    @cached_property
    def is_rise(self) -> bool:
        """It slows evenly to a stop and falls back, as a jump does."""
        halfway = self.reach(self.length / 2)[0] / self.seconds
        return self.turns_back and abs(halfway - (1 - math.sqrt(0.5))) < 0.05


def cut(series: Series, times: Floats, most: int) -> list[Stretch]:
    """The first `most` stretches of a series."""
    frames, values = series.frames, series.values
    if len(frames) <= FEWEST_STEPS:
        return []
    steps = np.diff(values)
    sizes, moments = np.abs(steps), times[frames[1:]]
    has_rested = (np.diff(moments) > REST) & (np.diff(frames[1:]) > 1)
    speeds = sizes / np.maximum(moments - times[frames[1:] - 1], 1e-6)
    leaps = _stands_out(sizes) & _stands_out(speeds)
    ends = has_rested | (steps[1:] * steps[:-1] <= 0) | leaps[1:] | leaps[:-1]
    edges = np.concatenate(([0], np.flatnonzero(ends) + 1, [len(steps)]))
    firsts, lasts = edges[:-1], edges[1:]
    lasting = moments[lasts - 1] - moments[firsts] >= SHORTEST
    found: list[Stretch] = []
    for index in np.flatnonzero(lasts - firsts >= np.where(lasting, 1, 2) * FEWEST_STEPS)[:most]:
        first, last = firsts[index], lasts[index]
        own_frames = frames[first : last + 1].copy()
        own_frames[0] = own_frames[1] - 1
        stretch = Stretch(own_frames, values[first : last + 1], times, float(times[frames[0]]))
        if found and found[-1].sign != stretch.sign:
            found[-1].turns_back = stretch.start - found[-1].stop < REST
        found.append(stretch)
    return found


def _stands_out(sizes: Floats) -> np.ndarray:
    padded = np.pad(sizes, 1)
    return np.asarray(sizes > LEAP * np.maximum(padded[:-2], padded[2:]))


class Pair(NamedTuple):
    """A stretch of the reference run, and the same movement in another."""

    reference: Stretch
    other: Stretch
    speed: float
    differs: bool
    frames_error: float
    """How far it is from taking as many frames in both, as a share of them."""
    clean: bool
    """The two runs agreed on all that this variable did before."""

    @property
    def deviation(self) -> float:
        return math.log(self.speed)


def compare(reference: Stretch, other: Stretch, clean: bool) -> Pair:
    distance = MEASURED_SHARE * min(reference.length, other.length)
    (seconds, frames), (other_seconds, other_frames) = (
        reference.reach(distance),
        other.reach(distance),
    )
    rates = reference.frame_time / other.frame_time
    if reference.decay and other.decay and abs(other.decay / reference.decay - 1) < 0.01:
        return Pair(reference, other, rates, abs(math.log(rates)) > TOLERANCE, 0.0, clean)
    share = TOLERANCE + (1 / distance if reference.whole and other.whole else 0)
    slack = SLACK_FRAMES * max(reference.longest_gap, other.longest_gap)
    differs = abs(seconds - other_seconds) > slack + share * min(seconds, other_seconds)
    frames_error = abs(frames - other_frames) / frames
    return Pair(reference, other, seconds / other_seconds, differs, frames_error, clean)


def match(reference: list[Stretch], other: list[Stretch]) -> dict[int, Pair]:
    """Pairs up two runs' stretches, by the index of the reference's."""
    pairs: dict[int, Pair] = {}
    lag, clean, begin = 0.0, True, 0
    for index, ours in enumerate(reference):
        for position in range(begin, len(other)):
            theirs = other[position]
            slack = REST / 2 + SLACK_FRAMES * max(ours.longest_gap, theirs.longest_gap)
            late = theirs.age - ours.age
            # What follows a key press starts on time, and what follows a bounce starts late.
            in_time = min(abs(late), abs(late - lag)) <= slack
            # A first movement may wait for something that is itself counted in frames.
            if theirs.sign == ours.sign and (in_time or index == position == 0):
                pairs[index] = pair = compare(ours, theirs, clean and in_time)
                lag = late + theirs.seconds - ours.seconds
                clean = pair.clean and not pair.differs and abs(lag - late) <= 2 * slack
                begin = position + 1
                break
            if late > max(lag, 0) + slack:
                break
        clean = clean and index in pairs
    return pairs
