"""Frames come steadily, at a rate that no display has, or a little off the one asked for."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import rate
from loopscope.analysis.findings._finding import Detector, Severity, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings.frames.timer_rounding import rounded_rate
from loopscope.analysis.thresholds import MISSED_RATE, VERY_WRONG_SPEED
from loopscope.estimates.refresh import COMMON_DISPLAYS, display_rate
from loopscope.replay.trace import Trace

LOWEST, HIGHEST = 24, 200  # fps; below is a low rate, and above nobody sees a beat
OFF_TARGET = 0.02  # of the rate that was asked for
NEAR_DISPLAY = 0.2  # of a display's rate
ROUND = 0.003  # a rate this near to a whole number is a cap that works
SHORTEST_RUN = 3000.0  # ms; any game holds its rate for less


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    period = evidence.account.steady_period
    if (
        not period
        or rounded_rate(evidence)
        or len(evidence.delivery.missed) > len(evidence.trace) / 2
    ):
        return
    fps, asked = 1000 / period, evidence.target_fps or float(np.median(evidence.asked))
    if asked:
        # A rate that is further under its target is a low rate.
        title = f"It asks for {asked:.4g} fps and gets {rate(fps)}"
        if fps > asked * (1 + VERY_WRONG_SPEED):
            # Where updates are seen, the speed has a finding of its own.
            severity: Severity = "info" if evidence.trace.has_updates else "warning"
            advice = f"Whatever moves by the frame runs at {fps / asked:.2f}×. To hold the rate"
            yield _symptom(evidence, title, fps, advice)._replace(severity=severity)
        elif abs(fps / asked - 1) > OFF_TARGET and fps >= asked * (1 - MISSED_RATE):
            advice = "The frame cap is not exact, or something else sets the rate"
            yield _symptom(evidence, title, fps, advice)
        return
    is_round = abs(fps / round(max(fps, 1)) - 1) < ROUND
    if LOWEST < fps < HIGHEST and not (
        is_round or display_rate(period) or display_rate(period / 2)
    ):
        advice = (
            "Either a timer sets that rate, as when a sleep wakes late, or the work does. If a "
            "lighter scene has the same rate, it is the timer"
        )
        yield _symptom(evidence, f"{fps:.1f} fps is no display's rate", fps, advice)


def _symptom(evidence: LoopEvidence, title: str, fps: float, advice: str) -> Symptom:
    hz = min(COMMON_DISPLAYS, key=lambda hz: abs(hz - fps))
    message = f"Frames come steadily every {1000 / fps:.1f} ms."
    if OFF_TARGET < abs(fps / hz - 1) < NEAR_DISPLAY:
        effect = "shows a frame twice" if fps < hz else "skips a frame"
        message += (
            f" A display of {hz} Hz then {effect} about {abs(hz - fps):.2g} times a second, unless "
            "it has variable refresh."
        )
    return Symptom(
        "info",
        np.flatnonzero(evidence.calm),
        title,
        message,
        impact=0.1,
        otherwise=f"{advice}: pace by vsync, or aim at absolute deadlines.",
        measured=True,
    )


def _applies(trace: Trace) -> bool:
    """Where the display or the GPU was measured, that says more."""
    tape = trace.tape
    is_bare = tape.display is None and tape.gpu_time is None
    return is_bare and bool(tape.provenance.tool) and tape.duration > SHORTEST_RUN


DETECTOR = Detector(detect, "", "sleeping-is-not-pacing", _applies)
