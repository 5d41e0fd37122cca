"""Frame times alternate, or repeat in a longer cycle."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._evidence import rate
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.tapes.columns import Floats

WHOLE = 0.1  # how near a frame's time must be to a whole number of the shortest


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    delivery = evidence.delivery
    if not len(frames := delivery.cycle):
        return
    length = delivery.cycle_length
    times = _one_turn(delivery.cycle_rows.deltas, length)
    listed, fps = [f"{time:.2f}" for time in times], 1000 / float(times.mean())
    title, pattern = f"A regular cycle of {length} frames", f"repeat {', '.join(listed)} ms"
    if length == 2:
        pattern = f"alternate {listed[1]} and {listed[0]} ms"
        title = f"Frames {pattern}"
    yield Symptom(
        "warning",
        frames,
        title,
        f"Frame times {pattern}. That averages {rate(fps)} fps, but moves no more smoothly than "
        f"{rate(1000 / times.max())} fps. It is too regular to be chance.",
        impact=evidence.share(frames) * (1 - float(times.min() / times.max())),
        otherwise=_advice(times),
        measured=True,
    )


def _one_turn(rows: Floats, length: int) -> Floats:
    """The usual time of each frame of the cycle, ending with the longest."""
    turns = rows[:, : rows.shape[1] // length * length].reshape(len(rows), -1, length).mean(axis=1)
    order = (turns.argmax(axis=1)[:, None] + 1 + np.arange(length)) % length
    times: Floats = np.median(np.take_along_axis(turns, order, axis=1), axis=0)
    return times


def _advice(times: Floats) -> str:
    refreshes = times / max(float(times.min()), 1e-3)
    if np.abs(refreshes - np.rint(refreshes)).max() < WHOLE:
        return (
            "Each is a whole number of the shortest, as when a timer or cap is out of step with "
            f"the display, or some work is done once in {len(times)} frames. Use one pacer, at a "
            "rate that divides the display's."
        )
    return (
        "Look for two pacers that fight, such as a cap beside vsync, for two loops running at "
        f"once, or for work done once in {len(times)} frames. If the display is even, snap or "
        "smooth the delta."
    )


DETECTOR = Detector(detect, "cycles", "cap-the-drawing")
