"""A frame limiter that drops its remainder falls to a whole fraction of the display's rate."""

import math
from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import rate
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._measures import frame_rate
from loopscope.analysis.findings._remedies import ROUNDING
from loopscope.analysis.thresholds import (
    MISSED_RATE,
)

_LIMITS = ("max_fps", "limit")
ALWAYS_SHORT = 0.945  # of the frames wanted over the run: a little more than timers miss by
LASTING, MOSTLY = 0.1, 0.7  # of the run
HEADROOM = 1.04


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    trace, rendered = evidence.trace, evidence.results.rendered
    if rendered.all() or not (loop := trace.loop_at(int(np.flatnonzero(~rendered)[-1]))):
        return
    name = next((name for name in _LIMITS if loop.values.get(name)), None)
    if name is None:
        return
    limit = float(loop.values[name] or 0)
    seconds = np.maximum(evidence.total(trace.raw_delta * evidence.playing), 1) / 1000
    offered, drawn = evidence.total(evidence.playing), evidence.total(rendered & evidence.playing)
    wanted = np.minimum(offered, limit * seconds)
    # Any one block may be a frame short, so a small shortfall is judged on the whole run.
    always = drawn.sum() < ALWAYS_SHORT * wanted.sum() - 1
    short = drawn < (wanted if always else (1 - MISSED_RATE) * wanted - 1)
    if not len(frames := evidence.frames(short)) or evidence.share(frames) < LASTING:
        return
    judged = short | (always and evidence.share(frames) > MOSTLY)
    hz, fps = (float(count[judged].sum() / seconds[judged].sum()) for count in (offered, drawn))
    # A little over a whole fraction of the display's rate, so that noise cannot tip it.
    fitting = round(HEADROOM * hz / max(math.floor(hz / limit + ROUNDING), 1), 1)
    cause = "the limiter waits for the next frame and drops the remainder"
    if loop.values.get("carry_remainder"):
        cause = "a frame that comes a hair early is skipped"
    yield Symptom(
        "warning",
        frames,
        f"The cap gives {rate(fps)} fps, not {limit:g}",
        f"With {evidence.describe(loop, name)} on {hz:.3g} Hz the game draws {rate(fps)} fps: "
        f"{cause}.",
        impact=1.5 - fps / min(limit, hz),  # above the beat that it causes
        remedies=[{"carry_remainder": True}, {name: fitting}, {name: None}],
        measure=frame_rate(min(limit, hz)),
        otherwise="Carry the remainder, or remove the cap.",
    )


DETECTOR = Detector(detect, "frame limiters", "cap-the-drawing")
