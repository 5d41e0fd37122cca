"""An isolated gap of over two seconds: a freeze, unless the tape says that the game was hidden."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import _causes as causes
from loopscope.analysis.findings._evidence import Evidence, plural
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._measures import BURST
from loopscope.analysis.findings._remedies import clamps
from loopscope.analysis.metrics import duration
from loopscope.estimates.gaps import AT_REST, hidden_frames
from loopscope.tapes.columns import Ints

HARMLESS = 400.0  # game time in one frame; engines clamp at up to a third of a second


def detect(evidence: Evidence) -> Iterator[Symptom]:
    trace = evidence.trace
    if not trace.pause_spans:
        return
    gaps = np.array([start for start, _ in trace.pause_spans])
    hidden = np.isin(gaps, hidden_frames(trace.tape))
    payback = list(_payback(evidence))
    yield from payback
    if not hidden.all():
        yield _freezes(evidence, gaps[~hidden])
    elif not payback:
        yield _hidden(evidence, gaps)


def _freezes(evidence: Evidence, frames: Ints) -> Symptom:
    lengths = evidence.trace.raw_delta[frames]
    longest, loading = duration(lengths.max()), bool(evidence.is_loading(frames).all())
    title, message = f"A freeze of {longest}", f"No frame came for {longest}."
    if len(frames) > 1:
        title = f"{len(frames):,} freezes of up to {longest}"
        message = f"No frame came for {duration(lengths.sum())} in all."
    advice = "If the game was hidden or paused, all is well; if not, profile that frame."
    if known := causes.causes_of(evidence.tape, frames):
        title = f"{title}: {causes.name(known[0])}"
        advice = causes.cure(known[0], evidence.tape, frames)
    return Symptom(
        "info" if loading else "warning",
        frames,
        title,
        f"{message} That is probably loading." if loading else message,
        impact=1.0,
        otherwise=advice,
        measured=True,
    )


def _hidden(evidence: Evidence, frames: Ints) -> Symptom:
    length = duration(evidence.trace.raw_delta[frames].sum())
    at_rest = any(event.text == AT_REST for event in evidence.tape.track("hidden"))
    what = "The app had nothing to draw" if at_rest else "The game was hidden or paused"
    return Symptom(
        "info",
        frames,
        f"A pause of {length}" if len(frames) == 1 else f"{len(frames):,} pauses",
        f"{what} for {length}, which the figures leave out.",
        impact=0,
        measured=True,
    )


def _payback(evidence: Evidence) -> Iterator[Symptom]:
    """What a loop that owes the time does after the gap."""
    trace = evidence.trace
    spans = [span for span in trace.pause_spans if trace.simulated[slice(*span)].sum() > HARMLESS]
    if not trace.has_updates or not spans:
        return
    start, stop = max(spans, key=lambda span: float(trace.raw_delta[span[0]]))
    updates, gap = trace.results.updates[start:stop], duration(trace.raw_delta[start])
    most, step = int(updates.max()), float(trace.results.step[start:stop].max())
    if most == 1 and stop - start == 1:
        then = f"takes a single step of {duration(step)}"
    else:
        full = int((updates == most).sum())
        when = "in one frame" if full == 1 else f"a frame for {full:,} frames"
        then = f"runs {plural(most, 'update')} {when}"
    yield Symptom(
        "error" if step > thresholds.HUGE_STEP else "warning",
        np.concatenate([np.arange(*span) for span in spans]),
        f"The loop pays back a pause of {gap}",
        f"No frame came for {gap}. That is one gap and not overload, but the loop then {then}.",
        impact=1.1,
        remedies=[*clamps()[::-1], {"keep_backlog": False}],
        measure=BURST,
        otherwise="Drop the owed time when the game comes back.",
        worst=start,
    )


DETECTOR = Detector(detect, "freezes", "pauses", on_short_runs=True)
