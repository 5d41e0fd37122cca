"""Plays a game with a patch and without, and says what that shows."""

import math
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loopscope.check import wording
from loopscope.check.checking import Plan
from loopscope.check.procedure import (
    CONTROL_INPUT_DELAY,
    MOST_PICTURES,
    PICTURES_A_SECOND,
    Procedure,
)
from loopscope.check.result import CheckResult, DeviceRun
from loopscope.check.runner import Runs
from loopscope.devices import Device
from loopscope.fix import as_before, own_files
from loopscope.fix.patch import Patch
from loopscope.fix.patcher import Sources
from loopscope.hosts.runs import Game, Request, Run
from loopscope.progress import Progress
from loopscope.source.model import Place, Statement

CHECK_SHARE, RUN_SHARE = 0.45, 0.15  # of the progress that is left
VERDICTS = {"same": "plays the same", "differs": "still differs", "unknown": "cannot be judged"}
CONTROL_RATE = 0.98  # of the home rate


class Checked(NamedTuple):
    """A whole check of the game, with a patch that may be empty."""

    patch: Patch
    result: CheckResult
    procedure: Procedure
    statements: dict[str, Statement]

    def in_words(self) -> str:
        result = self.result
        parts = [
            f"{words} on {wording.listed(devices)}"
            for verdict, words in VERDICTS.items()
            if (devices := [run.device for run in result.runs[1:] if run.verdict == verdict])
        ]
        lines = wording.counted(len(result.unchecked), "line")
        unchecked = f" That input does not reach {lines} that could move something."
        return f"With the same input, it {'; it '.join(parts)}.{unchecked * bool(result.unchecked)}"


class Prover:
    def __init__(
        self,
        game: Game,
        plan: Plan,
        ignore: Collection[str],
        cwd: Path,
        folders: Sequence[Path],
        progress: Progress | None,
    ) -> None:
        """Checks the game as it is."""
        self._game, self._plan, self._ignore = game, plan, ignore
        self._cwd, self._folders, self._progress = cwd, folders, progress
        self._done, started = 0.0, time.time()
        self.original = self.check(Patch({}, {}, cwd))
        self._plan = plan._replace(input=self.original.procedure.input)
        self.sources = own_files.read_sources(game.code({}), folders, started)

    def patch(self, files: Sources) -> Patch:
        """Raises KeyError for a file that is not the game's own."""
        after = {path: content for path, content in files.items() if content != self.sources[path]}
        folder = own_files.diff_folder(after, self._cwd, self._folders)
        return Patch({path: self.sources[path] for path in after}, after, folder)

    def check(self, patch: Patch) -> Checked:
        procedure = Procedure(self._game, *self._plan, self._stage(CHECK_SHARE), patch.after)
        return Checked(patch, procedure.result(self._ignore), procedure, self.statements(patch))

    def statements(self, patch: Patch) -> dict[str, Statement]:
        return {each.id: each for code in self._game.code(patch.after) for each in code.statements}

    def compare_at_home(self, patch: Patch) -> as_before.Likeness:
        [after] = self.play([self._at_home._replace(patch=patch.after)])
        old, procedure = self.original.statements, self.original.procedure
        old_ids = as_before.counterparts(old, self.statements(patch), patch)
        return as_before.compare(
            procedure.home, after, old, old_ids, procedure.input, lambda: self._controls
        )

    def never_ran(self, checked: Checked) -> list[Place]:
        trials, patch = checked.procedure.trials, checked.patch
        ran = {id for each in (trials.home, *trials.runs.values()) for id in each.run.first_ran}
        kept = {path: set(patch.kept_lines(path).values()) for path in patch.after}
        # What only sets a variable to a constant is set-up, which runs before the watching.
        watched = (e for e in checked.statements.values() if e.reads or e.form != "set")
        places = (each.place for each in watched if each.id not in ran)
        return sorted({p for p in places if p.path in kept and p.line not in kept[p.path]})

    def films(self, checked: Checked) -> list[DeviceRun]:
        """The game before and after, on the device where it was furthest from its home speed."""
        after = {run.device: run for run in checked.result.runs}
        differing = [run for run in self.original.result.runs[1:] if run.verdict == "differs"]
        if not differing:
            return []
        worst = max(differing, key=lambda run: abs(math.log(run.speed or 1)))
        request = self.original.procedure.request(self._plan.devices[worst.device])
        rate = min(PICTURES_A_SECOND, MOST_PICTURES / self._plan.seconds)
        request = request._replace(pictures=rate, draws=True)
        runs = self.play([request, request._replace(patch=checked.patch.after)])
        rows = {"Before": worst, "After": after[worst.device]}
        return [
            replace(row, device=f"{when}, at {row.fps:.0f} fps", pictures=run.pictures)
            for (when, row), run in zip(rows.items(), runs, strict=True)
            if all(each.pictures for each in runs)
        ]

    def play(self, requests: Sequence[Request]) -> list[Run]:
        with closing(Runs(self._game, self._stage(RUN_SHARE))) as runs:
            return runs.all(requests)

    @property
    def _at_home(self) -> Request:
        """A game with no cap is at home at 60 Hz, also once a patch has given it one."""
        result, usual = self.original.result, Device()
        is_uncapped = not result.cap and round(result.home_fps) == usual.hz
        return self.original.procedure.request(usual if is_uncapped else None)

    @cached_property
    def _controls(self) -> list[Run]:
        procedure = self.original.procedure
        late = [replace(event, at=event.at + CONTROL_INPUT_DELAY) for event in procedure.input]
        slower = procedure.request(Device(hz=CONTROL_RATE * procedure.home.fps))
        return self.play([self._at_home._replace(input=late), slower._replace(seed=1)])

    def _stage(self, share: float) -> Progress | None:
        """How many stages there will be is not known, so each takes a share of what is left."""
        start, length, progress = self._done, (1 - self._done) * share, self._progress
        self._done += length
        return (lambda done: progress(start + length * done)) if progress else None
