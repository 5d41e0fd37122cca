"""The game runs faster than the wall clock."""

import math
from collections.abc import Iterator

from loopscope.analysis.findings._evidence import rate
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._remedies import Remedy, another_loop, matching_cap
from loopscope.analysis.findings.frames.timer_rounding import rounded_rate
from loopscope.analysis.thresholds import WRONG_SPEED

_REMEDIES: list[Remedy] = [
    {"frame_delta_snapping": False},
    {"before_4_3": False},
    {"min_frame_delta": 1},
    {"is_fixed": False, "min_frame_delta": 1},
]


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    fast = evidence.off_speed(1)
    if not len(frames := evidence.frames(fast)):
        return
    trace, speed = evidence.trace, evidence.speed_in(fast)
    fps = evidence.fps(frames)
    if (asked := rounded_rate(evidence)) and abs(speed * asked / fps - 1) < WRONG_SPEED / 2:
        return  # the timer is all that is wrong
    per_frame = trace.simulated[frames].mean()
    locked = (trace.results.updates[frames] == trace.results.updates[frames[0]]).all()
    cause = "its speed follows the frame rate" if locked else "the loop overestimates each delta"
    yield Symptom(
        evidence.severity_of(speed),
        frames,
        f"Fast forward: {speed:.2f}×",
        f"Each frame simulates {per_frame:.1f} ms and takes {1000 / fps:.1f} ms, so at "
        f"{rate(fps)} fps the game runs at {speed:.2f}×: {cause}.",
        impact=min(speed - 1, 1) * math.sqrt(evidence.share(frames)) * 2,
        remedies=[*_REMEDIES, another_loop(evidence, frames)],
        cap=matching_cap(evidence, fast),
        otherwise="Count elapsed time with an accumulator.",
    )


DETECTOR = Detector(detect, "speed", "frames-are-not-time")
