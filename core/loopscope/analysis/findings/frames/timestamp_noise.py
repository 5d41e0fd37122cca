"""Frames keep their rate, but are timed early or late: in pairs, or all the time."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._evidence import rate
from loopscope.analysis.findings._finding import Detector, Severity, Symptom
from loopscope.analysis.findings._measures import JUDDER
from loopscope.analysis.findings._patterns import union
from loopscope.analysis.findings._remedies import Remedy
from loopscope.tapes.columns import Ints

ADVICE = (
    "If the display shows them evenly, only the timestamps are off: snap the delta to the refresh "
    "period, or smooth it over a few frames."
)
_REMEDIES: list[Remedy] = [
    {"frame_delta_smoothing": True},
    {"smooth_step": True},
    {"delta_smoothing": True},
]


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    delivery, deltas = evidence.delivery, evidence.trace.raw_delta
    paired = union(starts := delivery.pairs, starts + 1)
    if len(delivery.noise):
        frames = union(delivery.noise, paired)
        low, high = np.percentile(deltas[frames], [0.5, 99.5]).tolist()
        yield from _symptom(
            evidence,
            frames,
            f"Timestamp noise: {low:.1f} to {high:.1f} ms",
            f"Frames keep to {rate(evidence.fps(frames))} fps, but their times range from "
            f"{low:.1f} to {high:.1f} ms, and make up for each other.",
        )
    elif len(starts):
        both = np.sort([deltas[starts], deltas[starts + 1]], axis=0)
        short, long = np.median(both, axis=1).tolist()
        yield from _symptom(
            evidence,
            paired,
            f"{len(starts):,} long-then-short pairs",
            f"{len(starts):,} times a frame of about {long:.1f} ms comes with one of {short:.1f} "
            "ms. Each pair adds up to two usual frames, so no time is lost.",
        )


def _symptom(evidence: FrameEvidence, frames: Ints, title: str, message: str) -> Iterator[Symptom]:
    trace = evidence.trace
    severity: Severity = "warning"
    if evidence.is_the_games:
        if np.abs(trace.animation_error[frames]).mean() < thresholds.VISIBLE_ERROR:
            return  # the loop hides it
        # A game seen from outside may smooth what it draws.
        severity = "info" if trace.mode == "observed" else "warning"
    elif evidence.tape.engine:
        severity = "info"  # these are our timestamps, and the game may not move by any
    common = len(frames) > thresholds.NOTICED_SHARE * len(trace)
    yield Symptom(
        severity if common else "info",
        frames,
        title,
        f"{message} A game that moves by these deltas jitters.",
        impact=0.2 * evidence.share(frames) + 0.05,
        remedies=_REMEDIES if evidence.is_the_games else (),
        measure=JUDDER,
        otherwise=ADVICE,
        measured=True,
    )


DETECTOR = Detector(detect, "timestamp noise", "smoothing-has-a-price")
