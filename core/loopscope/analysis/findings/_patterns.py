"""Finds patterns in frame times: cycles, missed refreshes, scatter, and timestamp noise.

Most are judged in rows of consecutive frames, so that a run may change as it goes.
"""

from typing import NamedTuple

import numpy as np

from loopscope.estimates.refresh import on_grid
from loopscope.tapes.columns import Floats, Ints, Mask

ROW = 60  # frames; five turns of the longest cycle
VISIBLE_SWING = 3.0  # ms between a row's frames; less is a clock's noise or its rounding
SWING_SHARE = 0.25  # of the usual frame, for the same reason at low rates

LONGEST_CYCLE = 12
FEWEST_TURNS = 4
LASTING_ROWS = 3
CYCLE_LIKENESS = 0.3  # frames a cycle apart differ by this share of what neighbours do, at most

ON_GRID = 0.9  # of the frames, and of the long ones among them

VISIBLE_SCATTER = 2.5  # ms from one frame to the next, as a rule; a jitter of ±1 ms gives 0.9
SCATTER_SHARE = 0.15

NOISE_SPAN = 8  # frames within which a late timestamp is made up for
MADE_UP = 0.35  # of the variance that independent frames would add up to; a noisy clock gives 1/8

PAIR_BALANCE = 0.2  # of a long frame's excess may be left after the short one


class Rows(NamedTuple):
    """The rows whose frames differ enough to hold a pattern."""

    deltas: Floats
    frames: Ints

    def where(self, chosen: Mask) -> "Rows":
        return Rows(self.deltas[chosen], self.frames[chosen])


def union(*frames: Ints) -> Ints:
    """Frame numbers in order, each once. On a long run `np.unique` is twenty times slower."""
    seen = np.zeros(max(int(each.max(initial=-1)) for each in frames) + 1, bool)
    for each in frames:
        seen[each] = True
    return np.flatnonzero(seen)


def uneven_rows(deltas: Floats) -> Rows:
    size = min(ROW, len(deltas))
    starts = np.arange(0, len(deltas), size)
    swing = np.maximum.reduceat(deltas, starts) - np.minimum.reduceat(deltas, starts)
    # The last row overlaps the one before, so that it is whole.
    starts = np.minimum(starts[swing > VISIBLE_SWING], len(deltas) - size)
    frames = starts[:, None] + np.arange(size)
    return Rows(deltas[frames], frames)


def cycle_lengths(rows: Rows) -> Ints:
    """For each row, after how many frames its times repeat; 0 if they do not."""
    deltas, lengths = rows.deltas, np.zeros(len(rows.deltas), np.int64)
    neighbours = np.abs(np.diff(deltas, axis=1)).mean(axis=1)
    swings = np.ptp(deltas, axis=1) > SWING_SHARE * deltas.mean(axis=1)
    for length in range(min(LONGEST_CYCLE, deltas.shape[1] // FEWEST_TURNS), 1, -1):
        apart = np.abs(deltas[:, length:] - deltas[:, :-length]).mean(axis=1)
        lengths[swings & (apart < CYCLE_LIKENESS * neighbours)] = length
    # Among many uneven rows, one or two repeat by chance.
    repeats = lengths > 0
    lasting = (
        np.convolve(repeats, np.ones(LASTING_ROWS), "full").max(initial=0) if repeats.any() else 0
    )
    return lengths * (repeats.sum() > swings.sum() / 2 or lasting >= LASTING_ROWS)


def missed_refreshes(rows: Rows, periods: Floats) -> Mask:
    """The frames that took more refreshes than their row's shortest, given each row's period."""
    period = np.where(periods > 0, periods, np.inf)[:, None]
    refreshes = np.rint(rows.deltas / period)
    fits = on_grid(rows.deltas, np.where(periods > 0, periods, 1)[:, None]) & (refreshes > 0)
    late = refreshes > np.where(fits, refreshes, np.inf).min(axis=1, keepdims=True)
    late[:, :-1] &= (refreshes[:, :-1] != 2) | (refreshes[:, 1:] > 0)  # else it is a late timestamp
    waits = fits.sum(axis=1) >= ON_GRID * (refreshes > 0).sum(axis=1) - 1
    # Frames that turn long once and stay so have a new rate, and missed nothing.
    turns = np.count_nonzero(np.diff(late, axis=1), axis=1)
    waits &= (turns > 1) | (late.sum(axis=1) <= 2)
    missed: Mask = late & fits & waits[:, None]
    return missed


def scattered(rows: Rows) -> Mask:
    """The rows in which most frames differ visibly from the one before."""
    change = np.median(np.abs(np.diff(rows.deltas, axis=1)), axis=1)
    least = np.maximum(VISIBLE_SCATTER, SCATTER_SHARE * np.median(rows.deltas, axis=1))
    found: Mask = change >= least
    return found


def self_correction(rows: Rows) -> float:
    """How much of a frame's excess the next one gives back: 0.5 if only timestamps are off."""
    usual = np.median(rows.deltas, axis=1, keepdims=True)
    excess = np.clip(rows.deltas - usual, -usual, usual)
    excess -= excess.mean(axis=1, keepdims=True)
    return -float((excess[:, 1:] * excess[:, :-1]).sum()) / (float((excess**2).sum()) or 1)


def make_up_for_each_other(excess: Floats) -> bool:
    """Whether frames that are off add up to the right time, as when only timestamps are."""
    excess = excess[: len(excess) // NOISE_SPAN * NOISE_SPAN]
    if len(excess) < ROW // 2:
        return False
    sums = excess.reshape(-1, NOISE_SPAN).sum(axis=1)
    return bool(sums.var() < MADE_UP * NOISE_SPAN * excess.var())


def pair_starts(deltas: Floats, usual: Floats, long: Ints) -> Ints:
    """Of some long frames, those that a short neighbour makes up for. Gives each pair's first."""
    excess = deltas[long] - usual[long]
    starts = []
    for side in (1, -1):
        other = np.clip(long + side, 0, len(deltas) - 1)
        balanced = np.abs(excess + deltas[other] - usual[long]) <= PAIR_BALANCE * excess
        starts.append(np.minimum(long, other)[balanced])
        long, excess = long[~balanced], excess[~balanced]
    return union(*starts)
