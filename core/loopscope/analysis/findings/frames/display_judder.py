"""Every frame reaches the screen, but stays there for another time than the game moved by."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import _screen as screen
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._evidence import rate
from loopscope.analysis.findings._finding import Detector, Symptom


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    display, delivery = evidence.trace.display.intervals, evidence.delivery
    frames = np.flatnonzero(display)
    dropping = len(frames) < (1 - thresholds.NOTICED_SHARE) * len(display)
    uneven_deltas = len(delivery.cycle) + len(delivery.scatter) > len(display) / 2
    error = screen.mean_error(evidence)
    if error < thresholds.VISIBLE_ERROR or dropping or uneven_deltas:
        return  # the last two have findings of their own
    low, high = np.percentile(display[frames], [5, 95]).tolist()
    yield Symptom(
        "warning",
        frames,
        f"Frames reach the screen unevenly, by {error:.1f} ms",
        f"The game makes {rate(evidence.fps(frames))} fps, but its frames stay on screen for "
        f"{low:.1f} to {high:.1f} ms, so what is shown is {error:.1f} ms early or late on average.",
        impact=min(error / 20, 0.5),
        otherwise="Cap the game at a rate that divides the display's, or use variable refresh.",
        measured=True,
    )


DETECTOR = Detector(detect, "judder on screen", "frames-made-and-shown", screen.has_display)
