"""A log that holds the game's own steps or a coarse clock's ticks, and not real frame times."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._evidence import plural
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.tapes.columns import Ints

TICK_TOLERANCE = 0.03  # ms


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    frames, step = evidence.delivery.several_steps, evidence.delivery.whole_step
    if not len(frames):
        return
    if abs(step - thresholds.WINDOWS_TICK) < TICK_TOLERANCE:
        yield _coarse_clock(evidence, frames, step)
        return
    steps = np.rint(evidence.trace.raw_delta[frames] / step)
    what = plural(len(frames), "double update")
    if (steps != 2).any():
        what = f"{plural(len(frames), 'frame')} with no update or several"
    yield Symptom(
        "warning" if len(frames) > thresholds.NOTICED_SHARE * len(evidence.trace) else "info",
        frames,
        f"The values are whole steps: {what}",
        f"Every value is an exact multiple of {step:.6g} ms, which no fine clock gives. So this "
        f"log holds game time, or a delta already snapped to refreshes, and shows {what}, not "
        "measured long frames.",
        impact=0.3,
        otherwise="Log the real time between frames too. If that is even, the loop's buffer is at "
        "fault: interpolate.",
        measured=True,
    )


def _coarse_clock(evidence: FrameEvidence, frames: Ints, tick: float) -> Symptom:
    return Symptom(
        "warning",
        frames,
        f"The clock ticks only every {tick:.1f} ms",
        f"Every value is a whole number of ticks, as from Windows' coarse clocks. Frames average "
        f"{1000 * len(evidence.trace) / evidence.tape.duration:.0f} fps, but how evenly they come "
        "cannot be told, and a game that moves by these deltas jitters.",
        impact=0.3,
        otherwise="Time frames with a fine clock, such as time.perf_counter, Stopwatch or "
        "QueryPerformanceCounter.",
        measured=True,
    )


DETECTOR = Detector(detect, "", "sixty-on-sixty")
