"""Whether frames take whole numbers of one period, and whether a display has that period."""

import numpy as np

from loopscope.tapes.columns import Floats, Mask

DISPLAY_RATES: tuple[int, ...]
DISPLAY_RATES = (48, 50, 60, 72, 75, 85, 90, 100, 120, 144, 160, 165, 170, 175, 180, 200, 240)
DISPLAY_RATES += (280, 360, 480, 500)
COMMON_DISPLAYS = (60, 120, 144, 165, 240)
SAME_RATE = 0.008  # 59.94 Hz is sold as 60, and a timer's 17 ms is neither
SHORTEST_PERIOD = 1.9  # ms; no display is faster than 500 Hz
GRID_TOLERANCE = 0.15  # of a period, either side of a refresh
CLOCK_TICK = 1.0  # ms; many clocks count no finer
ON_GRID = 0.85  # of the frames
MOST_REFRESHES = 3  # that a usual frame may take: 20 fps on 60 Hz
LONGEST_WAIT = 8  # refreshes; a longer frame is a stall, which may end anywhere
FEWEST_SHORTER, SHORTER_SHARE = 3, 0.02  # frames that show the usual one to take several refreshes
OTHER_SHARE = 0.1  # or longer frames, of which a few would fit a fine grid by chance


def display_rate(period: float) -> float | None:
    """The common refresh rate that has this period."""
    near = (hz for hz in DISPLAY_RATES if abs(period * hz / 1000 - 1) <= SAME_RATE)
    return next(near, None)


def on_grid(deltas: Floats, period: Floats | float) -> Mask:
    """The frames that took a whole number of periods, and at least one."""
    count = np.rint(deltas / period)
    fits: Mask = (count > 0) & (np.abs(deltas - count * period) <= GRID_TOLERANCE * period)
    return fits


def grid_period(deltas: Floats, usual: float) -> float:
    """The period that frames wait for, of which the usual frame takes one or more; or 0."""
    for refreshes in range(MOST_REFRESHES, 0, -1):
        if (period := usual / refreshes) < SHORTEST_PERIOD:
            continue
        counts = np.rint(deltas / period)
        judged = (counts > 0) & (counts <= LONGEST_WAIT * refreshes)
        fits = on_grid(deltas, period) & judged
        if refreshes > 1:
            if not _takes_several(counts, fits, refreshes, usual):
                continue
        else:  # the usual frames may be timed coarsely, and a few others may end anywhere
            fits |= (counts == 1) & (np.abs(deltas - period) <= CLOCK_TICK)
        if fits.any() and np.count_nonzero(fits) >= ON_GRID * np.count_nonzero(judged):
            return float(deltas[fits].sum() / counts[fits].sum())
    return 0.0


def _takes_several(counts: Floats, fits: Mask, refreshes: int, usual: float) -> bool:
    """Whether the frames that lie between whole usual ones are on the finer grid."""
    between = (counts > 0) & (counts <= LONGEST_WAIT * refreshes) & (counts % refreshes != 0)
    found = between & fits
    if np.count_nonzero(found) < ON_GRID * np.count_nonzero(between):
        return False
    # A short frame that makes up for a long one is a late timestamp, and shows no faster display.
    paired = counts[:-1] + counts[1:] == 2 * refreshes
    found &= ~(np.append(paired, False) | np.append(False, paired))
    shorter = np.count_nonzero(found & (counts < refreshes))
    is_a_display_itself = display_rate(usual) in COMMON_DISPLAYS
    if shorter >= max(FEWEST_SHORTER, SHORTER_SHARE * len(counts)) and not is_a_display_itself:
        return True
    return bool(found.mean() >= OTHER_SHARE)
