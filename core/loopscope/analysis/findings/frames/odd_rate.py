"""Frames come steadily, at a rate that no display has and that nobody would ask for."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings.frames.timer_rounding import rounded_rate
from loopscope.estimates.refresh import COMMON_DISPLAYS, display_rate
from loopscope.replay.trace import Trace

LOWEST, HIGHEST = 24, 200  # fps; below is a low rate, and above nobody sees a beat
ROUND = 0.003  # a rate this near to a whole number is a cap that works
SHORTEST_RUN = 3000.0  # ms; any game holds its rate for less


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    period = evidence.account.steady_period
    if not period or evidence.asked.any() or evidence.target_fps or rounded_rate(evidence):
        return
    fps = 1000 / period
    is_round = abs(fps / round(max(fps, 1)) - 1) < ROUND
    if is_round or not LOWEST < fps < HIGHEST or display_rate(period) or display_rate(period / 2):
        return
    hz = min(COMMON_DISPLAYS, key=lambda hz: abs(hz - fps))
    effect = "shows a frame twice" if fps < hz else "skips a frame"
    yield Symptom(
        "info",
        np.flatnonzero(evidence.calm),
        f"{fps:.1f} fps is no display's rate",
        f"Frames come steadily every {period:.1f} ms. A display of {hz} Hz then {effect} about "
        f"{abs(hz - fps):.2g} times a second, unless it has variable refresh.",
        impact=0.1,
        otherwise="Either a timer sets that rate, as when a sleep wakes late, or the work does. "
        "If a lighter scene has the same rate it is the timer: pace by vsync, or aim at absolute "
        "deadlines.",
        measured=True,
    )


def _applies(trace: Trace) -> bool:
    """Where the display or the GPU was measured, that says more."""
    tape = trace.tape
    is_bare = tape.display is None and tape.gpu_time is None
    return is_bare and bool(tape.provenance.tool) and tape.duration > SHORTEST_RUN


DETECTOR = Detector(detect, "", "sleeping-is-not-pacing", _applies)
