"""The figures by which a replay shows whether a remedy helps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from loopscope.analysis.metrics import counted, score
from loopscope.replay.trace import Trace


class Measure(NamedTuple):
    name: str
    format: str
    of: Callable[[Trace], float]
    fault: Callable[[float], float] = abs
    """How far a figure is from right."""
    negligible: float = 0.0
    costs_speed: bool = False
    """Remedies work by giving up time."""
    cost: Callable[[Trace], float] | None = None
    """For a trade-off, where no remedy is a cure: the one with the least cost is taken."""


def relative_speed(trace: Trace) -> float:
    return score(trace).speed / ((trace.loop and trace.loop.time_scale) or 1)


def _wobble(trace: Trace) -> float:
    scale = 1 if trace.time_scale is None else trace.time_scale
    wall = counted(trace, trace.raw_delta)
    return float((counted(trace, np.abs(trace.speed - scale)) * wall).sum() / (wall.sum() or 1))


def _fps(trace: Trace) -> float:
    return 1000 * int(trace.results.rendered.sum()) / (trace.tape.duration or 1)


def frame_rate(wanted: float) -> Measure:
    return Measure("drawn", "{:.1f} fps", _fps, lambda fps: max(1 - fps / wanted, 0), 0.03)


def jumps(step: float) -> Measure:
    """For faults so rare that a mean would drown them in the clock's noise."""

    def count(trace: Trace) -> float:
        return float((np.abs(trace.animation_error[trace.judged]) > step / 2).sum())

    return Measure("frames that jump", "{:,.0f}", count)


def _unplayable(trace: Trace) -> float:
    scored = score(trace)
    return 1 - scored.playability + scored.spirals


SPEED = Measure("speed", "{:.2f}×", relative_speed, lambda speed: abs(speed - 1), 0.01)
PLAYABLE = Measure("drawn", "{:.1f} fps", _fps, cost=_unplayable)
WOBBLE = Measure("mean speed error", "{:.1%}", _wobble, negligible=0.002)
JUDDER = Measure("animation error", "{:.2f} ms", lambda trace: score(trace).animation_error_ms)
STEP_SPREAD = Measure("spread of the steps", "{:.1f} ms", lambda t: float(np.ptp(t.results.step)))
LONGEST_STEP = Measure(
    "longest step", "{:.0f} ms", lambda trace: float(trace.results.step.max()), costs_speed=True
)
BURST = Measure(
    "most game time in a frame",
    "{:.0f} ms",
    lambda trace: float(trace.simulated.max()),
    costs_speed=True,
)
