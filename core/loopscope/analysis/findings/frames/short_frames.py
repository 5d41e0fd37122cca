"""Frames that are far shorter than the rest, with no long one to make up for."""

from collections.abc import Iterator

from loopscope.analysis import thresholds
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._finding import Detector, Symptom


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    frames = evidence.delivery.short
    if len(frames) < thresholds.FEWEST_REPEATS:
        return
    short = evidence.typical(evidence.trace.raw_delta, frames)
    share = len(frames) / len(evidence.trace)
    yield Symptom(
        "warning" if share > thresholds.NOTICED_SHARE else "info",
        frames,
        f"{len(frames):,} short frames of {short:.1f} ms",
        f"{len(frames):,} frames ({share:.1%}) took about {short:.1f} ms where "
        f"{evidence.account.usual_at(frames):.1f} ms is usual. A game that moves by the "
        "delta almost stands still on them, and one that moves by the frame jumps ahead.",
        impact=min(5 * share, 0.5),
        otherwise="Look for a second call of the loop, or for a frame that does not wait for the "
        "display. Smoothing the delta hides it.",
        measured=True,
    )


DETECTOR = Detector(detect, "short frames")
