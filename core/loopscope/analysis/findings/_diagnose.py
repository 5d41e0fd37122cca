"""Runs the detectors that a trace has the data for, and turns their symptoms into findings."""

import pkgutil
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import frames, loops
from loopscope.analysis.findings._advice import advise
from loopscope.analysis.findings._causes import causes_of, culprit
from loopscope.analysis.findings._finding import SEVERITIES, Detector, Finding, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._proof import Fix, prove_together
from loopscope.analysis.findings.frames import busy_machine
from loopscope.analysis.metrics import duration, visible
from loopscope.replay.long_trace import LongTrace
from loopscope.replay.playing import examine
from loopscope.replay.trace import Trace
from loopscope.tapes.events import OUTSIDE_CAUSES
from loopscope.tapes.tape import INSTANT, Tape

SAME_FRAMES = 0.7  # of an effect's time


class _Found(NamedTuple):
    id: str
    detector: Detector
    symptom: Symptom


def _detectors(package: ModuleType) -> dict[str, Detector]:
    names = (module.name for module in pkgutil.iter_modules(package.__path__))
    return {n.replace("_", "-"): import_module(f"{package.__name__}.{n}").DETECTOR for n in names}


_OF_FRAMES, _OF_LOOPS = _detectors(frames), _detectors(loops)
IDS = tuple(sorted([*_OF_FRAMES, *_OF_LOOPS]))


def diagnose(
    trace: Trace, *, target_fps: float | None = None, only: Collection[str] | None = None
) -> list[Finding]:
    """The faults in a trace, with those that a player would notice most first.

    Their fixes are one plan, which changes `only` some settings if those are named.
    An empty list is no all-clear while `cannot_tell` gives a reason.
    """
    if len(trace) < 2 or trace.tape.duration < INSTANT:
        return []
    search = _symptoms_in_parts if isinstance(trace, LongTrace) else _symptoms
    found = search(trace, target_fps)
    found = _one_for_each_cause(trace, found)
    found.sort(key=lambda each: each.symptom.rank, reverse=True)
    fixes = prove_together(trace, [each.symptom for each in found], only)
    findings = [_finding(trace, *each, fix) for each, fix in zip(found, fixes, strict=True)]
    return sorted(findings, key=lambda finding: -SEVERITIES.index(finding.severity))


def _symptoms(trace: Trace, target_fps: float | None) -> list[_Found]:
    evidence, too_short = LoopEvidence(trace, target_fps), bool(cannot_tell(trace))
    found = [
        _Found(id, detector, symptom)
        for id, detector in _applicable(trace).items()
        if detector.on_short_runs or not too_short
        for symptom in detector.detect(evidence)
    ]
    if quiet := busy_machine.replayed_without(evidence):
        # What goes away on a quiet computer is no fault of the loop.
        real = {each.id for each in _symptoms(quiet, None)}
        return [each for each in found if each.id in real or each.id not in _OF_LOOPS]
    return found


def _symptoms_in_parts(trace: Trace, target_fps: float | None) -> list[_Found]:
    """Those of the frames from the whole run, and each of the loop's from its worst part."""

    def needs_the_loop(each: _Found) -> bool:
        return not each.symptom.measured or each.id in ("timestamp-noise", "timer-rounding")

    bare = examine(replace(trace.tape, changes=(), results=None))
    found = [each for each in _symptoms(bare, target_fps) if not needs_the_loop(each)]
    del bare  # and all that was worked out from it
    worst: dict[str, tuple[_Found, int]] = {}
    ends: dict[str, list[int]] = defaultdict(list)
    for part in trace.parts():
        start = part.tape.first_frame - trace.tape.first_frame
        for each in filter(needs_the_loop, _symptoms(part, target_fps)):
            ends[each.id] += (each.symptom.frames[[0, -1]] + start).tolist()
            if each.id not in worst or each.symptom.rank > worst[each.id][0].symptom.rank:
                worst[each.id] = each, start
    for each, start in worst.values():
        symptom, frames = each.symptom, each.symptom.frames + start
        first, last = trace.tape.first_frame + frames[[0, -1]]
        note = f" That is in frames {first:,}–{last:,}, and other parts of the run have it too."
        symptom = symptom._replace(
            frames=np.union1d(frames, ends[each.id]),
            worst=int(frames[0]) if symptom.worst is None else symptom.worst + start,
            message=symptom.message + note * (len(ends[each.id]) > 2),
        )
        found.append(each._replace(symptom=symptom))
    return found


def _one_for_each_cause(trace: Trace, found: list[_Found]) -> list[_Found]:
    """A symptom that another explains is told within that one."""
    for first in [each for each in found if each.symptom.explains]:
        if not any(each is first for each in found):
            continue
        cause = first.symptom
        effects = [
            each
            for each in found
            if each.id in cause.explains and _has_the_same_cause(trace, each.symptom, cause)
        ]
        merged = first._replace(symptom=cause.with_also([each.symptom for each in effects]))
        gone = {id(each) for each in effects}
        found = [merged if each is first else each for each in found if id(each) not in gone]
    return found


def _has_the_same_cause(trace: Trace, effect: Symptom, cause: Symptom) -> bool:
    """By their culprits where the game's are known, and else by their frames."""
    if trace.tape.first_frame + effect.frames[-1] < thresholds.LOADING_FRAMES:
        return False
    culprits = (causes_of(trace.tape, each.frames)[:1] for each in (effect, cause))
    own, general = ([culprit(each) for each in found] for found in culprits)
    if own and own[0][0] not in OUTSIDE_CAUSES:
        return own == general
    deltas = trace.raw_delta[effect.frames]
    return bool(deltas[np.isin(effect.frames, cause.frames)].sum() >= SAME_FRAMES * deltas.sum())


def cannot_tell(trace: Trace) -> str:
    """Why a run cannot be given an all-clear, or nothing if it can."""
    deltas = visible(trace.tape, trace.raw_delta)
    length = float(deltas.sum())
    if not len(deltas):
        return "there are no frames"
    if length < INSTANT:
        return "every frame time is zero"
    many = len(deltas) >= thresholds.MANY_FRAMES
    shortest = thresholds.SHORTEST_FAST_RUN if many else thresholds.SHORTEST_RUN
    few = len(deltas) < thresholds.FEWEST_FRAMES
    crawling = len(deltas) > thresholds.FEWEST_REPEATS and np.median(deltas) > thresholds.HUGE_STEP
    if length < shortest or (few and not crawling):
        return f"{len(deltas):,} frames in {duration(length)} are too few to judge"
    return ""


def checked(trace: Trace) -> list[str]:
    """What `diagnose` looks for in a trace, in words."""
    detectors = _applicable(trace).values()
    return list(dict.fromkeys(detector.checks for detector in detectors if detector.checks))


def _applicable(trace: Trace) -> dict[str, Detector]:
    detectors = _OF_FRAMES | _OF_LOOPS if trace.has_updates else _OF_FRAMES
    return {id: detector for id, detector in detectors.items() if detector.applies(trace)}


def _made_up(tape: Tape) -> bool:
    return tape.provenance.kind in ("reacting", "simulated")


def _finding(
    trace: Trace, id: str, detector: Detector, symptom: Symptom, fix: Fix | None
) -> Finding:
    message, severity = symptom.message, symptom.severity
    # Frames that were worked out are a what-if too, and so is all that is found in them.
    real_frames = trace.mode in ("assumed", "held") and not _made_up(trace.tape)
    what_if = trace.what_if and not (symptom.measured and real_frames)
    if what_if and trace.loop and (trace.tape.provenance.tool or trace.mode == "assumed"):
        message = f"If the game's loop were {trace.loop}: {message[0].lower()}{message[1:]}"
    if what_if and trace.mode == "assumed":
        severity = "info"  # nobody said that the game has this loop
    causes = causes_of(trace.tape, symptom.frames) if symptom.causes is None else symptom.causes
    causes = causes if symptom.measured else []
    advice = advise(trace, symptom, fix, causes)
    return Finding(
        id=id,
        severity=severity,
        first_frame=int(symptom.frames[0]),
        last_frame=int(symptom.frames[-1]),
        title=symptom.title,
        message=f"{message} {advice.words}".strip(),
        fix=fix and fix.settings,
        proof=fix and fix.proof,
        what_if=what_if,
        cap=symptom.cap,
        file=advice.file,
        line=advice.line,
        code=advice.code,
        causes=causes,
        lesson=symptom.lesson or detector.lesson,
    )
