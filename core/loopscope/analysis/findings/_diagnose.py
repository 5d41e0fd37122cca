"""Runs the detectors that a trace has the data for, and turns their symptoms into findings."""

import pkgutil
from collections.abc import Collection
from importlib import import_module
from types import ModuleType

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import frames, loops
from loopscope.analysis.findings._advice import advise
from loopscope.analysis.findings._causes import causes_of
from loopscope.analysis.findings._finding import SEVERITIES, Detector, Finding, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._proof import Fix, prove_together
from loopscope.analysis.metrics import duration, visible
from loopscope.replay.trace import Trace
from loopscope.tapes.tape import INSTANT, Tape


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
    evidence, too_short = LoopEvidence(trace, target_fps), bool(cannot_tell(trace))
    found = [
        (id, detector, symptom)
        for id, detector in _applicable(trace).items()
        if detector.on_short_runs or not too_short
        for symptom in detector.detect(evidence)
    ]
    found.sort(key=lambda each: (SEVERITIES.index(each[2].severity), each[2].impact), reverse=True)
    fixes = prove_together(trace, [symptom for _, _, symptom in found], only)
    findings = [_finding(trace, *each, fix) for each, fix in zip(found, fixes, strict=True)]
    return sorted(findings, key=lambda finding: -SEVERITIES.index(finding.severity))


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
