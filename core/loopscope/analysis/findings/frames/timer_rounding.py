"""A frame timer that counts whole milliseconds runs faster than it was asked to."""

import math
from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import rate
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._remedies import another_loop
from loopscope.analysis.thresholds import LONG_FACTOR, NOTICED_SPEED

USUAL_RATES = (30, 60, 75, 90, 120, 144, 240)
SMALLEST_CUT = 0.1  # ms; less than this changes the rate by too little to tell
OVERSLEEP = 0.75  # of the cut, that a timer may sleep too long and still run fast
UNDERSLEEP = 0.03  # ms


def rounded_rate(evidence: LoopEvidence) -> float | None:
    """The rate that was asked for, if the frames come at its period cut to a whole number."""
    period = evidence.account.steady_period
    if period is None:
        return None
    if asked := _asked_rate(evidence):
        cut = 1000 / asked % 1
        over = period - math.floor(1000 / asked)
        return asked if cut > SMALLEST_CUT and -UNDERSLEEP < over < OVERSLEEP * cut else None
    # With no rate known, it must be much nearer a whole millisecond than any display's period.
    whole = max(round(period), 1)
    display = min(abs(1000 / hz - whole) for hz in (1000 // whole or 1, 1000 // whole + 1))
    if abs(period - whole) >= display / 4:
        return None
    return next((rate for rate in USUAL_RATES if 1000 // rate == whole), None)


def _asked_rate(evidence: LoopEvidence) -> float:
    """The game's cap or, for a loop that runs one step a frame, the rate of that step."""
    if asked := float(np.median(evidence.asked)):
        return asked
    loop = evidence.trace.loop
    if loop and loop.name == "per-frame" and not evidence.tape.engine:
        rate = round(1000 / loop.settings.delta, 6)
        return rate if rate in USUAL_RATES else 0.0
    return 0.0


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    if not (asked := rounded_rate(evidence)):
        return
    paced = evidence.tape.deltas < LONG_FACTOR * 1000 / asked  # not by a lower cap
    frames = np.flatnonzero(evidence.calm & ~evidence.long & paced)
    fps = evidence.fps(frames)
    speed = float(np.median(evidence.speed)) if evidence.trace.has_updates else None
    follows = speed is not None and abs(speed * asked / fps - 1) < 0.01
    timer = "the timer" if evidence.asked.any() else "it looks as if a timer"
    message = (
        f"Frames come at {fps:.1f} fps: {timer}, such as pygame's Clock.tick({asked:g}), cuts the "
        f"period of {1000 / asked:.2f} ms to {math.floor(1000 / asked)} ms."
    )
    if follows:
        message += f" The game runs at {speed:.2f}×."
    elif speed is None:
        message += f" Whatever moves by the frame runs at {fps / asked:.2f}×."
    noticed = follows and fps / asked > 1 + NOTICED_SPEED
    yield Symptom(
        "warning" if noticed else "info",
        frames,
        f"The timer gives {rate(fps)} fps, not {asked:g}",
        message,
        impact=0.1 + (fps / asked - 1) * follows,
        remedies=[another_loop(evidence, frames)] if follows else [],
        otherwise="For the exact rate, pace by vsync or aim at absolute deadlines.",
        measured=not follows,
    )


DETECTOR = Detector(detect, "", "sleeping-is-not-pacing")
