"""Estimates display intervals from timestamps, for tapes that did not record them.

Judder measured against noisy raw deltas would rank loops backwards, the evenest worst. So where
timestamps scatter round a regular grid, the grid is taken for the display. Where they wander, as
with variable refresh, the deltas themselves are.
"""

from typing import NamedTuple

import numpy as np

from loopscope.estimates.per_tape import PerTape
from loopscope.estimates.refresh import MOST_REFRESHES, SHORTEST_PERIOD
from loopscope.tapes.columns import Floats, Mask
from loopscope.tapes.tape import Tape

BLOCKS = (4096, 384, 48)  # long ones find the period best; short ones fit round a monitor change
FEWEST_FRAMES = 12
BATCH_FRAMES = 2**18  # fitted at a time, which bounds the memory
SAMPLE_FRAMES = 384  # enough for a first guess at the period
SHORT_FRAME = 1.6  # times the shortest fifth of frames: any longer has missed a refresh
OFF_GRID_NOISES = 4  # a long frame that ends this far from a refresh did not wait for one
LONGEST_WAIT = 16  # refreshes; a longer frame is a stall, which may end anywhere
MOST_OFF_GRID = 0.1
MOST_SCATTER = 0.17  # of a period; timestamps with no grid at all scatter by 0.29
COARSE_SCATTER = 0.35  # ms; rounding to whole milliseconds scatters by 0.29


class Display(NamedTuple):
    intervals: Floats
    estimated: bool


@PerTape
def display_of(tape: Tape) -> Display:
    """The display intervals: as recorded, or else estimated from the timestamps."""
    if tape.display is None:
        return Display(fit_grid(tape.deltas)[0], estimated=True)
    return Display(tape.display, estimated=False)


def waits_for_display(tape: Tape) -> bool | None:
    """Whether the game asked its engine for vsync, if the tape says."""
    said = [site.data.get("waits") for site in tape.track("site") if site.word("what") == "display"]
    return bool(said[-1]) if said else None


def fit_grid(deltas: Floats) -> tuple[Floats, Floats]:
    """Each frame's interval, and its refresh period or 0 where there is no grid."""
    intervals, periods = deltas.copy(), np.zeros(len(deltas))
    if len(deltas) < FEWEST_FRAMES:
        return intervals, periods
    for size in sorted({min(size, len(deltas)) for size in BLOCKS}, reverse=True):
        starts = np.minimum(np.arange(0, len(deltas), size), len(deltas) - size)
        for batch in np.array_split(starts, len(deltas) // BATCH_FRAMES + 1):
            if not len(batch) or periods[batch[0] : batch[-1] + size].all():
                continue
            rows = batch[:, None] + np.arange(size)
            for divisor in range(1, MOST_REFRESHES + 1):
                rows = rows[(periods[rows] == 0).any(axis=1)]
                if len(rows):
                    fits, period, fitted = _fit_blocks(deltas[rows], divisor)
                    fresh = fits[:, None] & (periods[rows] == 0)
                    intervals[rows[fresh]] = fitted[fresh]
                    periods[rows[fresh]] = np.broadcast_to(period, rows.shape)[fresh]
    return intervals, periods


def _fit_blocks(deltas: Floats, divisor: int) -> tuple[Mask, Floats, Floats]:
    """Fit a grid to each row, whose short frames last `divisor` refreshes.

    Returns which rows fit, their periods and their intervals.
    """
    refreshes = _count_refreshes(deltas, _first_guess(deltas) / divisor)
    short = refreshes <= divisor + (divisor > 1)
    period = _mean(deltas, short) / np.maximum(_mean(refreshes, short), 1) + 1e-12
    error = deltas - refreshes * period
    noise = np.sqrt(_mean(error**2, short))

    # A hitch or a pause need not end on the grid: it keeps its length and moves the grid.
    ends_anywhere = (np.abs(error) > OFF_GRID_NOISES * noise + 0.02) | (refreshes > LONGEST_WAIT)
    off_grid = ~short & ends_anywhere
    error[off_grid] = 0
    slope, scatter = _fit_line(np.where(off_grid, 0, refreshes), error)

    # Scatter round a grid is smaller than the noise in the deltas; a random walk is larger.
    # A coarse clock is the exception: it scatters slowly, but only within its grain.
    coarse = (np.abs(deltas - np.rint(deltas)) < 1e-6).all(axis=1, keepdims=True)
    bounded = (scatter <= 0.95 * noise + 1e-3) | (coarse & (scatter < COARSE_SCATTER))
    fits = bounded & (scatter < MOST_SCATTER * period / divisor**2)
    fits &= period > SHORTEST_PERIOD * divisor
    fits &= off_grid.mean(axis=1, keepdims=True) < MOST_OFF_GRID
    period = period + slope
    return fits[:, 0], period, np.where(off_grid, deltas, refreshes * period)


def _first_guess(deltas: Floats) -> Floats:
    """The median of each row's short frames."""
    sample = np.sort(deltas[:, :SAMPLE_FRAMES], axis=1)
    short = sample < SHORT_FRAME * sample[:, [sample.shape[1] // 5]] + 1e-9
    middle = (short.sum(axis=1, keepdims=True) - 1) // 2
    return np.take_along_axis(sample, middle, axis=1)


def _count_refreshes(deltas: Floats, period: Floats) -> Floats:
    refreshes = np.rint(deltas / np.maximum(period, 1e-3))
    # A timestamp over half a period late reads as a missed refresh followed by none.
    refreshes[:, :-1] -= (refreshes[:, 1:] == 0) & (refreshes[:, :-1] > 1)
    counted: Floats = np.maximum(refreshes, 1)
    return counted


def _fit_line(refreshes: Floats, error: Floats) -> tuple[Floats, Floats]:
    """How fast the timestamps drift from the grid, and how far they scatter round that drift."""
    count, phase = np.cumsum(refreshes, axis=1), np.cumsum(error, axis=1)
    count -= count.mean(axis=1, keepdims=True)
    phase -= phase.mean(axis=1, keepdims=True)
    spread = (count**2).sum(axis=1, keepdims=True) + 1e-12
    slope = (count * phase).sum(axis=1, keepdims=True) / spread
    return slope, (phase - slope * count).std(axis=1, keepdims=True)


def _mean(values: Floats, where: Mask) -> Floats:
    count = np.maximum(where.sum(axis=1, keepdims=True), 1)
    mean: Floats = (values * where).sum(axis=1, keepdims=True) / count
    return mean
