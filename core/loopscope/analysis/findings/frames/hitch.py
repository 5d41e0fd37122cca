"""Long frames: by their cause where that was recorded, and above all one that is a huge step."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import _causes as causes
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._evidence import plural
from loopscope.analysis.findings._finding import Detector, Severity, Symptom
from loopscope.analysis.findings._long_frames import severity_of, where_to_look
from loopscope.analysis.findings._measures import LONGEST_STEP
from loopscope.analysis.findings._remedies import clamps
from loopscope.analysis.metrics import duration
from loopscope.tapes.columns import Ints
from loopscope.tapes.events import OUTSIDE_CAUSES

LONG_STEP, LONG_STEP_FACTOR = 55.0, 3.2  # ms, and usual steps: over three frames at 60 Hz
MOST_CULPRITS = 6  # any more are told together


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    delivery = evidence.delivery
    yield from _by_cause(evidence, delivery.explained)
    stepped = list(_one_step(evidence))
    yield from stepped
    hitches = delivery.long[evidence.hitches[delivery.long]]
    measured_apart = not stepped or not evidence.is_the_games
    if len(hitches) and measured_apart and len(delivery.late) < thresholds.FEWEST_REPEATS:
        yield _unexplained(evidence, hitches)


def _by_cause(evidence: FrameEvidence, frames: Ints) -> Iterator[Symptom]:
    deltas, main = evidence.trace.raw_delta, evidence.delivery.causes
    groups = defaultdict(list)
    for frame, is_loading in zip(frames.tolist(), evidence.is_loading(frames), strict=True):
        groups[causes.culprit(main[frame]), is_loading].append(frame)
    ranked = sorted(map(np.array, groups.values()), key=lambda group: -deltas[group].sum())
    for group in ranked[:MOST_CULPRITS]:
        (cause,) = causes.added_up(main[frame] for frame in group.tolist())
        # A frame or two that are barely late are the machine's noise, whatever was running.
        seen = evidence.hitches[group].any() or len(group) >= thresholds.FEWEST_REPEATS
        is_own = cause.kind not in OUTSIDE_CAUSES
        if seen or (is_own and evidence.long[group].any()):
            yield _caused(
                evidence, group, causes.name(cause), causes.cure(cause, evidence.tape, group)
            )._replace(severity=severity_of(evidence, group) if is_own else "info")
    if rest := ranked[MOST_CULPRITS:]:
        yield _caused(evidence, np.sort(np.concatenate(rest)), plural(len(rest), "other cause"), "")


def _caused(evidence: FrameEvidence, frames: Ints, culprit: str, cure: str) -> Symptom:
    total = float(evidence.trace.raw_delta[frames].sum())
    return Symptom(
        severity_of(evidence, frames),
        frames,
        f"{plural(len(frames), 'hitch', 'hitches')}, {duration(total)}: {culprit}",
        _worst_frame(evidence, frames),
        impact=min(total / 2000, 0.9),
        otherwise=cure,
        measured=True,
    )


def _unexplained(evidence: FrameEvidence, frames: Ints) -> Symptom:
    trace = evidence.trace
    length, message = float(trace.raw_delta[frames].max()), _worst_frame(evidence, frames)
    if evidence.is_the_games and (lost := float(trace.lost[frames].sum())) >= 1:
        message += f" The loop dropped {duration(lost)} of game time."
    after_loading = trace.raw_delta[frames[~evidence.is_loading(frames)]]
    noticed = after_loading.max(initial=0) >= thresholds.NOTICED_HITCH
    return Symptom(
        "warning" if noticed else "info",
        frames,
        f"A hitch of {duration(length)}",
        message,
        impact=min(length / 2000, 0.4),
        otherwise=where_to_look(evidence, frames),
        measured=True,
    )


def _one_step(evidence: FrameEvidence) -> Iterator[Symptom]:
    trace, steps = evidence.trace, evidence.results.step
    frames = np.flatnonzero(evidence.hitches & ~evidence.by_frame(evidence.overloaded))
    if not trace.has_updates or not len(frames):
        return
    # Seen from outside, the game may take the long frame's time one frame later.
    worst = int(
        max(near := np.union1d(frames, np.minimum(frames + 1, len(trace) - 1)), key=steps.item)
    )
    step, usual = float(steps[worst]), max(float(np.median(steps)), 1e-3)
    if step <= max(LONG_STEP_FACTOR * usual, LONG_STEP):
        return
    severity: Severity = "error" if step > thresholds.HUGE_STEP else "warning"
    yield Symptom(
        "info" if evidence.is_loading(near[steps[near] > LONG_STEP]).all() else severity,
        frames,
        f"One step of {duration(step)}",
        f"A frame of {duration(trace.raw_delta[frames].max())} became a single step "
        f"{step / usual:.0f}× the usual, in which things can pass through walls."
        + _repeats(frames),
        impact=min(step / 1000, 1),
        remedies=clamps(),
        measure=LONGEST_STEP,
        otherwise="Clamp the delta, or use fixed steps.",
        worst=worst,
        lesson="multiplying-by-dt",
    )


def _worst_frame(evidence: FrameEvidence, frames: Ints) -> str:
    worst = int(frames[evidence.trace.raw_delta[frames].argmax()])
    length, usual = float(evidence.trace.raw_delta[worst]), float(evidence.usual[worst])
    times = f"{length / max(usual, 1e-3):.{0 if length > 3 * usual else 1}f}× the usual"
    return f"Frame {evidence.number(worst)} took {duration(length)}, {times}.{_repeats(frames)}"


def _repeats(frames: Ints) -> str:
    return f" There are {len(frames):,} such frames." if len(frames) > 1 else ""


DETECTOR = Detector(detect, "long frames", on_short_runs=True)
