"""Groups the faulty statements by cause, and words each group."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from loopscope.check import wording
from loopscope.check.faults import KINDS, kind_of
from loopscope.check.faults.kind import FaultId, Kind
from loopscope.check.result import CheckFinding, Curve, Severity
from loopscope.check.suspect import Suspect
from loopscope.check.trials import Trials
from loopscope.hosts.runs import Crash
from loopscope.source.model import Statement

KEEPS_UP = 0.95  # of the home rate
ONLY_THE_LOOK = "Only the look changes: with this held still, the game played as before."


def findings(trials: Trials) -> list[CheckFinding]:
    groups: dict[tuple[bool, FaultId], list[Suspect]] = defaultdict(list)
    for suspect in trials.faults:
        if suspect.devices or not trials.is_complete:
            is_look = trials.effects.get(suspect.statement) == "look"
            groups[is_look, kind_of(suspect).id].append(suspect)
    in_order = sorted(groups, key=lambda group: group[0])
    found = [_finding(trials, KINDS[id], groups[is_look, id], is_look) for is_look, id in in_order]
    return [*_crashes(trials), *found]


def figures(trials: Trials, suspect: Suspect, effect: str) -> str:
    """How much a statement differs on each device, as the end of a sentence."""
    if suspect.measure == "step":
        return (
            f"{effect.format(wording.times(suspect.ratios['']))}, even on a machine that keeps up"
        )
    if not suspect.devices:
        return "goes on while the clock is stopped"
    figure = "{:.0%}".format if suspect.measure == "presses" else wording.times
    effect = KINDS["integration"].effect if suspect.measure == "height" else effect
    return trials.machines.figures(effect, {n: figure(suspect.ratios[n]) for n in suspect.devices})


def _finding(trials: Trials, kind: Kind, group: list[Suspect], is_look: bool) -> CheckFinding:
    first, *others = statements = [each.statement for each in group]
    others.sort(key=lambda each: each.place[:2])
    # Not those on which only a few of the lines differ, as they may in a menu that has no cap.
    votes = Counter(name for each in group for name in each.devices)
    devices = [n for n in trials.runs if n in group[0].devices or votes[n] >= len(group) / 2]
    known = {each.statement: each.explanation for each in trials.home.run.engine_faults}
    reasons = (known.get(each.statement.id) or f"{kind.cause} {kind.cure}" for each in group)
    explanation = " ".join(dict.fromkeys(reasons))
    subject = _subject(trials, group[0])
    moved = np.flatnonzero(trials.home.changes(first.id))
    return CheckFinding(
        kind.id,
        "note" if is_look else _severity(trials, devices),
        devices,
        group[0].subject or first.name or None,
        list(dict.fromkeys(each.place for each in (first, *others))),
        f"{subject} {figures(trials, group[0], kind.effect)}.",
        explanation=f"{explanation} {ONLY_THE_LOOK}" if is_look else explanation,
        statements=statements,
        at=float(trials.home.times[moved[0]]) if len(moved) else 0.0,
        consequences=trials.consequences if group[0] == trials.faults[0] else (),
        curves=list(_curves(trials, first)),
    )


def _subject(trials: Trials, suspect: Suspect) -> str:
    if suspect.statement.form == "odds":
        return "A random event"
    if suspect.measure == "presses":
        return "The game"
    name = suspect.subject or suspect.statement.name
    is_clock = trials.home.tracks(suspect.statement.id, "clock")
    return f"The time in {name}" if is_clock and name else name or "The physics"


def _severity(trials: Trials, devices: list[str]) -> Severity:
    fastest = max(
        (trials.runs[name].run.fps or trials.devices[name].hz for name in devices), default=0
    )
    return "error" if fastest >= KEEPS_UP * trials.home.run.fps else "warning"


def _curves(trials: Trials, statement: Statement) -> Iterator[Curve]:
    tracks = trials.home.tracks(statement.id)
    if not tracks:
        return
    shown = max(tracks, key=lambda track: np.abs(track.change).sum())
    for device, played in trials.by_device.items():
        for track in played.tracks(statement.id):
            if (track.owner, track.part) == (shown.owner, shown.part):
                is_count = statement.form == "count"
                values = track.change.cumsum() if is_count else track.before + track.change
                yield Curve(device, played.times[track.frames], values)


def _crashes(trials: Trials) -> Iterator[CheckFinding]:
    """Those that some device was spared."""
    crashed = {name: each.run.crash for name, each in trials.by_device.items() if each.run.crash}
    if len(crashed) == len(trials.by_device):
        return
    for crash, devices in _by_place(crashed).items():
        places = wording.listed(map(trials.machines.on, devices))
        message = f"The game {'hangs' if crash.hung else 'crashes'} {places}: {crash.message}"
        lines = [crash.place] if crash.place else []
        yield CheckFinding(
            "crash",
            "error",
            devices,
            None,
            lines,
            message,
            at=trials.by_device[devices[0]].run.seconds,
        )


def _by_place(crashed: Mapping[str, Crash]) -> dict[Crash, list[str]]:
    grouped: dict[Crash, list[str]] = {}
    for device, crash in crashed.items():
        same = next((each for each in grouped if each.place == crash.place), crash)
        grouped.setdefault(same, []).append(device)
    return grouped
