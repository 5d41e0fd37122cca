"""Turns the judge's suspicions into findings: the causes first, each with its line and its fix."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from loopscope.check import names, wording
from loopscope.check.result import CheckFinding, Curve
from loopscope.check.runs import Advice, Fault, Game, Key, Kind, Place, Run, Write
from loopscope.check.stretches import TOLERANCE
from loopscope.check.trials import Suspicion, Trials, rate_around

REFERENCE = "60 Hz reference"
MOST_FINDINGS = 12  # the rest are listed as consequences
MOST_POINTS = 4000  # in a curve


class Explained(NamedTuple):
    suspicion: Suspicion
    advice: Advice

    @property
    def kind(self) -> Kind:
        return self.advice.kind or self.suspicion.kind


def explain(
    game: Game, trials: Trials, suspicions: Sequence[Suspicion], writes: Sequence[Write]
) -> list[Explained]:
    """The suspicions that stand once the source has been read."""
    standing = []
    for each in suspicions:
        own = [each.write] if each.write else [w for w in writes if w.variable == each.key[0]]
        own.sort(key=lambda write: -write.count)
        # What was never traced has no time of its own.
        span = (0.0, trials.reference.seconds) if each.write else (each.start, each.stop)
        fps = rate_around(trials.reference, *span)
        fault = Fault(each.kind, each.key[0], own, fps, each.whole, each.step)
        advice = game.advise(fault)
        if each.write:
            advice = advice._replace(place=advice.place or each.write.place, role="cause")
        if advice.role == "cause" or not (each.needs_source or advice.role == "bookkeeping"):
            standing.append(Explained(each, advice))
    if not any(
        each.advice.role == "cause" and not _hops(trials.reference, each) for each in standing
    ):
        return standing
    return [
        each._replace(advice=Advice(each.advice.place, role="consequence"))
        if _hops(trials.reference, each)
        else each
        for each in standing
    ]


def _hops(run: Run, explained: Explained) -> bool:
    """It changes once in so many frames, so it obeys a count. To mend both would spoil it."""
    series = run.series.get(explained.suspicion.key)
    if not series or len(series.frames) <= 2 or explained.kind not in ("per-frame", "frame-timer"):
        return False
    return bool(np.diff(series.frames[1:]).min() > 1)


def lead_with_causes(
    trials: Trials, explained: list[Explained]
) -> list[tuple[Explained, list[str]]]:
    """One for each line at fault, with the other variables that differ with it."""
    order = {"cause": 0, "unsure": 1, "consequence": 2, "bookkeeping": 3}
    ranked = sorted(
        explained, key=lambda each: (order[each.advice.role], not _is_error(trials, each))
    )
    groups: list[tuple[Explained, list[str]]] = []
    for each in ranked:
        variable, place = each.suspicion.key[0], each.advice.place
        same_line = [group for group in groups if place and group[0].advice.place == place]
        same_owner = [
            group for group in groups if _root(group[0].suspicion.key[0]) == _root(variable)
        ]
        role, is_count = each.advice.role, each.suspicion.measure == "count"
        # With no word from the source, a movement is a fault of its own if it has its own line,
        # or if no lines are known and it belongs to another thing.
        is_apart = bool(place) or not (same_owner or any(cause.advice.place for cause, _ in groups))
        stands_alone = role == "cause" or (role == "unsure" and is_apart and not is_count)
        if groups and (same_line or not stands_alone or len(groups) >= MOST_FINDINGS):
            (same_line or same_owner or groups)[0][1].append(variable)
        else:
            groups.append((each, []))
    return groups


def _root(variable: str) -> str:
    return names.owner(variable) or variable.partition(".")[0]


def _is_error(trials: Trials, explained: Explained) -> bool:
    """A capped game that only slows on a machine that cannot keep up is no more than a warning."""
    rates = (trials.rate(trials.devices[name]) for name in explained.suspicion.devices)
    return explained.kind != "step-mismatch" and any(rate > 1 - TOLERANCE for rate in rates)


def finding(trials: Trials, explained: Explained, consequences: list[str]) -> CheckFinding:
    suspicion, advice = explained
    explanation = wording.EXPLANATIONS[explained.kind]
    if explained.kind == "per-frame" and advice.code and "while " in advice.code:
        explanation = wording.STEPS_PER_FRAME
    if explained.kind == "frame-timer" and suspicion.key[1] < 0 and advice.role == "cause":
        explanation = wording.EVERY_FRAME
    if advice.role == "consequence" and explained.kind != "rate-dependent":
        explanation = wording.UNSEEN_CAUSE
    counts = [(name, -1) for name in consequences if name in trials.reference.births]
    movements = [trials.variables[name][0] for name in consequences if name in trials.variables]
    # A step of the physics is seen in what it moves, and a timer or a roll in what it spawns.
    is_step = explained.kind in ("per-frame", "step-mismatch")
    plotted = [suspicion.key, *(movements + counts if is_step else counts + movements)]
    shown = next(
        (key for key in plotted if _curve(REFERENCE, trials.reference, key)), suspicion.key
    )
    if not suspicion.key[0] and shown[1] < 0:  # a roll is best told by what it brings about
        suspicion = suspicion._replace(key=shown, write=None)
    runs = {REFERENCE: trials.reference, **trials.devices}
    return _at(
        advice.place,
        CheckFinding(
            explained.kind,
            "error" if _is_error(trials, explained) else "warning",
            [name for name in trials.devices if name in suspicion.devices],
            shown[0] or "chance",
            None,
            None,
            wording.message(explained.kind, suspicion),
            advice.code,
            explanation=explanation,
            at=max(suspicion.start, 0.0),
            consequences=[name for name in consequences if name and name != shown[0]],
            curves=[curve for name, run in runs.items() if (curve := _curve(name, run, shown))],
        ),
    )


def crashes(runs: dict[str, Run]) -> Iterator[CheckFinding]:
    """A crash is a finding unless it happens everywhere."""
    found: dict[tuple[Place | None, bool], list[str]] = {}
    for name, run in runs.items():
        if run.crash:
            found.setdefault((run.crash.place, run.crash.hung), []).append(name)
    for (place, hung), devices in found.items():
        run = runs[devices[0]]
        if run.crash and len(devices) < len(runs):
            where = wording.listed(map(wording.on, devices))
            text = f"The game {'hangs' if hung else 'crashes'} {where}: {run.crash.message}"
            yield _at(
                place,
                CheckFinding(
                    "crash", "error", devices, None, None, None, text, None, at=run.seconds
                ),
            )


def _at(place: Place | None, finding: CheckFinding) -> CheckFinding:
    if place is None:
        return finding
    return replace(finding, file=place.file, line=place.line, source=place.text, path=place.path)


def _curve(device: str, run: Run, key: Key) -> Curve | None:
    if key[1] < 0 and key[0] in run.births:
        frames = np.concatenate(([0], run.births[key[0]], [len(run.times) - 1]))
        values = np.minimum(np.arange(len(frames)), len(frames) - 2).astype(float)
    elif series := run.series.get(key):
        frames = np.append(series.frames, series.end - 1)
        values = np.append(series.values, series.values[-1])
    else:
        return None
    kept = np.unique(np.linspace(0, len(frames) - 1, min(len(frames), MOST_POINTS)).astype(int))
    return Curve(device, run.times[frames[kept]], values[kept])
