"""An isolated gap of over two seconds, and what the loop does after it."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import Evidence, plural
from loopscope.analysis.findings._finding import Symptom
from loopscope.analysis.findings._measures import BURST
from loopscope.analysis.findings._remedies import clamps
from loopscope.analysis.metrics import duration

HARMLESS = 400.0  # game time in one frame; engines clamp at up to a third of a second


def detect(evidence: Evidence) -> Iterator[Symptom]:
    trace = evidence.trace
    if not (spans := trace.pause_spans):
        return
    start, stop = max(spans, key=lambda span: float(trace.raw_delta[span[0]]))
    gap, most = trace.raw_delta[start], int(trace.results.updates[start:stop].max())
    owed = float(trace.simulated[start:stop].sum()) > HARMLESS and trace.mode != "assumed"
    if not owed:
        then = ""
    elif most == 1 and stop - start == 1:
        then = f" The loop then takes a single step of {duration(trace.simulated[start])}."
    else:
        full = int((trace.results.updates[start:stop] == most).sum())
        when = "in one frame" if full == 1 else f"a frame for {full:,} frames"
        then = f" The loop then runs {plural(most, 'update')} {when}."
    yield Symptom(
        "warning" if owed else "info",
        np.concatenate([np.arange(*span) for span in spans]),
        f"A pause of {duration(gap)}" if len(spans) == 1 else f"{len(spans)} pauses",
        f"No frame came for {duration(gap)}, as when a tab is hidden. That is a pause and not "
        f"overload, so the statistics leave it out.{then}",
        impact=0.2 * owed,
        remedies=[*clamps()[::-1], {"keep_backlog": False}] if owed else [],
        measure=BURST,
        otherwise="Drop the owed time when the game comes back." * owed,
        measured=not owed,
        worst=start,
    )
