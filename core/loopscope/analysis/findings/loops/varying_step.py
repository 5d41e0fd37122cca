"""A game steps its physics by the frame's time, so no two runs of it are alike."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._measures import STEP_SPREAD
from loopscope.analysis.findings._remedies import another_loop
from loopscope.replay.trace import Trace

VARIES_BY, VARIES_FROM = 0.25, 3.0  # a share, and ms: a clock in whole milliseconds gives less


def _steps_physics(trace: Trace) -> bool:
    """Other updates, such as arcade's on_update, are meant to take the frame's time."""
    tape = trace.tape
    if trace.mode != "observed":
        return False
    sites = [event for event in tape.track("site") if event.word("what") == "step"]
    if tape.engine.startswith(("arcade", "pyxel")):
        return any(site.data.get("physics") for site in sites)
    only_pymunk = tape.provenance.tool in ("pygame", "pyglet")  # they have no updates of their own
    return bool(sites) or only_pymunk or tape.engine.startswith("matter")


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    frames = np.flatnonzero(evidence.playing & (evidence.results.updates > 0))
    if not len(frames):
        return
    steps = evidence.results.step[frames]
    low, high = np.percentile(steps, [10, 90]).tolist()
    if high - low < max(VARIES_BY * low, VARIES_FROM):
        return
    least, most = np.percentile(steps, [1, 99]).tolist()
    yield Symptom(
        "warning",
        frames,
        f"The physics step varies from {least:.0f} to {most:.0f} ms",
        "The game steps its physics by each frame's time. Stacks, springs and collisions then "
        "behave differently from frame to frame, and from machine to machine.",
        impact=0.4,
        remedies=[another_loop(evidence, frames)],
        measure=STEP_SPREAD,
        otherwise="Take fixed steps from an accumulator.",
    )


DETECTOR = Detector(detect, "a physics step that varies", "multiplying-by-dt", _steps_physics)
