"""Remedies that several detectors suggest."""

import math

from loopscope.analysis.findings._evidence import Evidence
from loopscope.settings import Value
from loopscope.tapes.columns import Ints

Remedy = dict[str, Value | str]


def another_loop(evidence: Evidence, frames: Ints) -> Remedy:
    """An interpolating accumulator with the game's own step, if that is fixed."""
    steps = evidence.results.step[frames]
    fixed = steps.min() == steps.max() > 0
    return {"policy": "accumulator"} | ({"delta": float(steps[0])} if fixed else {})


def shorter_steps(interval: float, step: float) -> list[Remedy]:
    """Steps of a whole Hz, no longer than `step`, that divide a display's interval."""
    hz = max(round(1000 / interval), 1)
    fewest = math.ceil(interval / step - 0.01)
    return [{"delta": 1000 / (hz * n)} for n in (fewest, 2 * fewest, 4 * fewest) if n]


def clamps() -> list[Remedy]:
    return [{"max_frame_delta": 50}, {"max_frame_delta": 100}, {"max_frame_delta": 250}]
