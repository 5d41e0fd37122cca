"""A frame limiter that drops its remainder falls to a whole fraction of the display's rate."""

import math
from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import Evidence
from loopscope.analysis.findings._finding import Symptom
from loopscope.analysis.findings._measures import frame_rate

_LIMITS = ("max_fps", "limit")


def detect(evidence: Evidence) -> Iterator[Symptom]:
    trace, rendered = evidence.trace, evidence.results.rendered
    if rendered.all() or not (loop := trace.loop_at(int(np.flatnonzero(~rendered)[-1]))):
        return
    name = next((name for name in _LIMITS if loop.values.get(name)), None)
    if name is None:
        return
    limit = float(loop.values[name] or 0)
    seconds = np.maximum(evidence.total(trace.raw_delta * evidence.calm), 1) / 1000
    offered, drawn = evidence.total(evidence.calm), evidence.total(rendered & evidence.calm)
    wanted = np.minimum(offered, limit * seconds)
    # Any one block may be a frame short, so a small shortfall is judged on the whole run.
    always = drawn.sum() < 0.945 * wanted.sum() - 1
    short = drawn < (wanted if always else 0.95 * wanted - 1)
    if not len(frames := evidence.frames(short)) or evidence.share(frames) < 0.1:
        return
    judged = short | (always and evidence.share(frames) > 0.7)
    hz, fps = (float(count[judged].sum() / seconds[judged].sum()) for count in (offered, drawn))
    # A little over a whole fraction of the display's rate, so that noise cannot tip it.
    fitting = round(1.04 * hz / max(math.floor(hz / limit + 0.01), 1), 1)
    cause = "the limiter waits for the next frame and drops the remainder"
    if loop.values.get("carry_remainder"):
        cause = "a frame that comes a hair early is skipped"
    yield Symptom(
        "warning",
        frames,
        f"The cap gives {fps:.3g} fps, not {limit:g}",
        f"With {loop.advise({name: limit})} on {hz:.3g} Hz the game draws {fps:.3g} fps: {cause}.",
        impact=1.5 - fps / min(limit, hz),  # above the beat that it causes
        remedies=[{"carry_remainder": True}, {name: fitting}, {name: None}],
        measure=frame_rate(min(limit, hz)),
        otherwise="Carry the remainder, or remove the cap.",
    )
