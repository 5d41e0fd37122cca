"""Marks the lab: the game must be the same everywhere, and still be the game that it was."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from loopscope import Device, LoopscopeError
from loopscope.check.checking import check
from loopscope.check.opening import open_game
from loopscope.check.result import CheckResult
from loopscope.devices.schedule import schedule_device
from loopscope.files import blame
from loopscope.fix.fixing import fix
from loopscope.fix.result import FixResult
from loopscope.hosts.runs import Request, Run, Track
from loopscope.progress import Progress
from loopscope_app.lessons.lab import ORIGINAL, command_for

SECONDS = 6.0  # seven stars, and three moves of the boat
MOVERS = {"Star.y": "The stars", "Boat.x": "The boat"}
STARS = "Game.stars"
STRIDE = 0.1  # seconds over which a speed is taken, so that fixed steps do not ripple it
LEEWAY = 0.25  # a fix need not be exact, and one star more or less is a seventh
CHECKS_SHARE = 0.85  # of the time that marking takes


class Marks(NamedTuple):
    result: CheckResult
    changed: list[str]
    """How the game at 60 Hz is no longer the original. Standing still is the same everywhere."""
    code: str

    @property
    def passed(self) -> bool:
        return self.result.verdict == "same" and not self.changed

    def fixed_since(self, earlier: "Marks") -> list[str]:
        """The variables that were wrong and are not. One that stopped moving is not fixed."""
        if self.changed or self.result.verdict == "unknown" or self.result.is_cut_short:
            return []
        return [name for name in earlier.faulty if name not in self.faulty]

    @property
    def faulty(self) -> list[str]:
        names = (each.name for finding in self.result.findings for each in finding.statements)
        return list(dict.fromkeys(names))


class _AtSixty(NamedTuple):
    run: Run
    tracks: dict[str, list[Track]]
    """By the name of the variable."""


def mark(script: Path, progress: Progress = lambda fraction: None) -> Marks:
    code = _proofread(script)
    result = check(
        command_for(script), seconds=SECONDS, progress=lambda done: progress(done * CHECKS_SHARE)
    )
    original, own = (_at_sixty(each, progress) for each in (ORIGINAL, script))
    return Marks(result, list(_differences(original, own)), code)


def patch_for(script: Path, progress: Progress) -> FixResult:
    _proofread(script)
    return fix(command_for(script), seconds=SECONDS, progress=progress)


def _proofread(script: Path) -> str:
    """A typing mistake is the likeliest fault, and need not wait for any run."""
    with blame(script):
        data = script.read_bytes()
    try:
        ast.parse(data)
    except (SyntaxError, ValueError) as error:
        place = f"{script.name}:{getattr(error, 'lineno', None) or 1}"
        raise LoopscopeError(f"{place}: {getattr(error, 'msg', error)}") from None
    code = data.decode(errors="replace")
    if hidden := re.search(r"#\s*loopscope:\s*ignore", code, re.IGNORECASE):
        place = f"{script.name}:{code.count(chr(10), 0, hidden.start()) + 1}"
        raise LoopscopeError(f"{place}: the lab checks every line, so remove this comment")
    return code


def _at_sixty(script: Path, progress: Progress) -> _AtSixty:
    request = Request(schedule_device(Device(), SECONDS + 1), SECONDS)
    with closing(open_game(command_for(script), None)) as game:
        run = game.run(request, lambda _: progress(CHECKS_SHARE))
        names = {each.id: each.name for code in game.code({}) for each in code.statements}
    tracks = defaultdict(list)
    for track in run.tracks:
        tracks[names.get(track.statement, "")].append(track)
    return _AtSixty(run, tracks)


def _differences(original: _AtSixty, own: _AtSixty) -> Iterator[str]:
    if crash := own.run.crash:
        place = f" at line {crash.place.line}" if crash.place else ""
        yield f"The game {'hangs' if crash.hung else 'crashes'}{place}: {crash.message}"
        return
    if own.run.seconds < SECONDS - 1:
        yield f"The game stops after {own.run.seconds:.1f} s."
        return
    for variable, thing in MOVERS.items():
        if not (found := _top_speed(own, variable)):
            yield f"{thing} must still move, but {variable} never changed. Keep that name."
        elif abs((ratio := found / _top_speed(original, variable)) - 1) > LEEWAY:
            yield f"{thing} must keep the original pace at 60 Hz, and not {ratio:.2f}× that."
    wanted, made = _stars(original), _stars(own)
    if made and abs(made / wanted - 1) > LEEWAY:
        counts = f"{wanted} in {SECONDS:g} s, and not {made}"
        yield f"The stars must come as often as in the original at 60 Hz: {counts}."


def _stars(played: _AtSixty) -> int:
    return round(sum(track.change.clip(0).sum() for track in played.tracks[STARS]))


def _top_speed(played: _AtSixty, variable: str) -> float:
    top = 0.0
    for track in played.tracks[variable]:
        times, places = played.run.times[track.frames], track.before + track.change
        moved = np.abs(np.interp(times + STRIDE, times, places) - places)
        top = max(top, float(moved.max(initial=0)) / STRIDE)
    return top
