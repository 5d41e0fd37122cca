"""Tells a variable that measures the frames, and so rightly differs, from one only named so."""

from collections.abc import Sequence

import numpy as np

from loopscope.check import names
from loopscope.check.runs import Key, Run, Series

TRAVELLING_STEPS = 6  # in a row and one way; frame times, and what steps leave over, go to and fro
LARGEST_REMAINDER = 0.05  # seconds; where a step is nearly a frame, what is left over drifts
PROPORTION_FIT = 1.25


def is_meter(key: Key, runs: Sequence[Run]) -> bool:
    if not names.is_meter(key[0]):
        return False
    found = [(run, run.series[key]) for run in runs if key in run.series and run.fps]
    # The sums and counts behind a frame rate travel, as anything else does.
    if names.is_about_fps(key[0]) or not found or not all(_travels(each) for _, each in found):
        return True
    # A smoothed frame time travels too, but settles in proportion to the frames' length.
    settled = [
        abs(np.median(each.at(np.arange(each.frames[0], each.end)))) * run.fps
        for run, each in found
    ]
    return bool(max(settled) < PROPORTION_FIT * min(settled))


def _travels(series: Series) -> bool:
    ways = np.sign(np.diff(series.values))
    if len(ways) < TRAVELLING_STEPS or np.ptp(series.values) < LARGEST_REMAINDER:
        return False
    return bool(abs(np.convolve(ways, np.ones(TRAVELLING_STEPS))).max() == TRAVELLING_STEPS)
