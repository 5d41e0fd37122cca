"""Marks the lab: the game must be the same everywhere, and still be the game that it was."""

import ast
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from loopscope.check.runs import Request, Run

from loopscope import Device, LoopscopeError
from loopscope.check.checking import check
from loopscope.check.result import CheckFinding, CheckResult
from loopscope.devices.schedule import schedule_device
from loopscope.files import blame, data_folder, write_atomically
from loopscope.hosts.python.virtual import PythonGame
from loopscope.progress import Progress
from loopscope_app.lessons.lab import ORIGINAL, command_for

SECONDS = 6.0  # seven stars, and three moves of the boat
MOVERS = {"Star.y": "The stars", "Boat.x": "The boat"}
STRIDE = 0.1  # seconds over which a speed is taken, so that fixed steps do not ripple it
LEEWAY = 0.25  # a cure need not be exact, and one star more or less is a seventh
CHECKS_SHARE = 0.85  # of the time that marking takes


class Marks(NamedTuple):
    result: CheckResult
    spoilt: list[str]
    """How the game at 60 Hz is no longer the original. Standing still is the same everywhere."""

    @property
    def passed(self) -> bool:
        return self.result.verdict == "same" and not self.spoilt


def mark(script: Path, progress: Progress = lambda fraction: None) -> Marks:
    _proofread(script)
    result = check(
        command_for(script), seconds=SECONDS, progress=lambda done: progress(done * CHECKS_SHARE)
    )
    original, own = (_at_60_hz(each, progress) for each in (ORIGINAL, script))
    return Marks(result, list(_spoilt(original, own)))


def note_mended(marks: Marks) -> list[str]:
    """What was wrong at the last marking and is no longer. It remembers across sessions."""
    findings = marks.result.findings
    # A fault that was not seen, because nothing moved or the game fell over, is not mended.
    if marks.spoilt or marks.result.verdict == "unknown" or any(f.id == "crash" for f in findings):
        return []
    faults = [_in_brief(finding) for finding in findings]
    with blame(path := data_folder() / "lab-faults.txt"):
        earlier = path.read_text("utf-8", "replace").splitlines() if path.exists() else []
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, ["\n".join(faults).encode()], overwrite=True)
    # A variable that is now wrong in another way is not mended either.
    left = {fault.partition(" ")[0] for fault in faults}
    return [fault for fault in earlier if fault.partition(" ")[0] not in left]


def _proofread(script: Path) -> None:
    """A slip in typing is the likeliest fault, and need not wait for any run."""
    try:
        with blame(script):
            ast.parse(script.read_bytes())
    except (SyntaxError, ValueError) as error:
        place = f"{script.name}:{getattr(error, 'lineno', None) or 1}"
        raise LoopscopeError(f"{place}: {getattr(error, 'msg', error)}") from None


def _in_brief(finding: CheckFinding) -> str:
    return f"{finding.variable} ({finding.id})"


def _at_60_hz(script: Path, progress: Progress) -> Run:
    request = Request(schedule_device(Device(), SECONDS + 1), SECONDS)
    with closing(PythonGame(command_for(script))) as game:
        return game.run(request, lambda _: progress(CHECKS_SHARE))


def _spoilt(original: Run, own: Run) -> Iterator[str]:
    if crash := own.crash:
        place = f" at line {crash.place.line}" if crash.place else ""
        yield f"The game {'hangs' if crash.hung else 'crashes'}{place}: {crash.message}"
        return
    if own.seconds < SECONDS - 1:
        yield f"The game stops after {own.seconds:.1f} s."
        return
    for variable, thing in MOVERS.items():
        wanted, found = _top_speeds(original, variable), _top_speeds(own, variable)
        if not any(found):
            yield f"{thing} must still move, but {variable} never changed. Keep that name."
        elif abs((ratio := max(found) / max(wanted)) - 1) > LEEWAY:
            yield f"{thing} must keep the original pace at 60 Hz, and not {ratio:.2f}× that."
        elif abs(len(found) / len(wanted) - 1) > LEEWAY:
            counts = f"{len(wanted)} in {SECONDS:g} s, and not {len(found)}"
            yield f"{thing} must come as often as in the original at 60 Hz: {counts}."


def _top_speeds(run: Run, variable: str) -> list[float]:
    """For each thing that has this variable."""
    speeds = []
    for series in (each for (name, _), each in run.series.items() if name == variable):
        times = run.times[series.frames]
        values = np.interp(times + STRIDE, times, series.values)
        speeds.append(float(np.abs(values - series.values).max()) / STRIDE)
    return speeds
