"""This computer was too busy to run our own live loop on time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from loopscope.analysis.findings._evidence import Evidence, plural
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.metrics import duration
from loopscope.replay.playing import play
from loopscope.replay.trace import Trace


def applies(trace: Trace) -> bool:
    """In a user's game, such frames are hitches with a cause like any other."""
    return trace.mode == "recorded" and not trace.tape.provenance.tool


def detect(evidence: Evidence) -> Iterator[Symptom]:
    if not (late := evidence.held_up):
        return
    frames, total = np.array(sorted(late)), sum(late.values())
    if len(frames) < 3 and not evidence.long[frames].any():
        return
    yield Symptom(
        "info",
        frames,
        "This computer is too busy",
        f"Other programs delayed {plural(len(frames), 'frame')}, by {duration(total)} in all. That "
        "is no fault of the loop, so what it caused is not reported.",
        impact=min(total / evidence.tape.duration, 1),
        otherwise="Close other programs, or simulate the device in place of a live run.",
        measured=True,
        causes=[],
    )


def replayed_without(evidence: Evidence) -> Trace | None:
    """The run as a quiet computer would have given it, if this one delayed any frame."""
    trace, late = evidence.trace, evidence.held_up
    if not (applies(trace) and late and trace.loop):
        return None
    frames, deltas = np.array(list(late)), trace.raw_delta.copy()
    period = 1000 / trace.tape.hz if trace.tape.hz else evidence.account.usual_ms or 1
    # After a late frame the timer goes back to its grid, so the next is short.
    after = np.minimum(frames + 1, len(deltas) - 1)
    deltas[after] = np.maximum(np.rint(deltas[after] / period), 1) * period
    on_time = trace.raw_delta[frames] - np.array(list(late.values()))
    deltas[frames] = np.maximum(np.floor(on_time / period + 0.25), 1) * period
    return play(replace(trace.tape, deltas=deltas, display=None, events=()), trace.loop)


DETECTOR = Detector(detect, "", applies=applies, on_short_runs=True)
