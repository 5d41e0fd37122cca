"""Plays code on some machines, in another process, and gives a column for each thing it did."""

import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from loopscope import Device
from loopscope.devices.schedule import Schedule, schedule_device
from loopscope.hosts.processes import ProcessTree
from loopscope.progress import Progress
from loopscope.tapes.columns import Floats, Ints

HARNESS = Path(__file__).with_name("harness.py")
STEP = 1000 / 60
SPEED = 240.0  # of the ball, in pixels a second
PAUSE = 500.0  # a longer gap between refreshes is time away from the game
PRESS_GAPS = (700, 900)  # a jump lasts 600 ms
POLL_SECONDS = 0.1
_STUCK_AT = re.compile(rb'File "<your code>", line (\d+)')


@dataclass(frozen=True)
class ExerciseMachine:
    name: str
    device: Device
    seconds: float
    unseen: bool = False
    speed: float = SPEED

    @cached_property
    def schedule(self) -> Schedule:
        return schedule_device(self.device, self.seconds)

    def for_harness(self, code: str) -> dict[str, Any]:
        schedule = self.schedule
        refreshes = np.cumsum(schedule.gaps)
        stamps = refreshes + schedule.noise
        if schedule.grain:
            stamps -= stamps % schedule.grain
        count = int((1000 * self.seconds - PRESS_GAPS[0] / 2) // PRESS_GAPS[1])
        gaps = np.random.default_rng(self.device.seed).uniform(*PRESS_GAPS, count)
        return {
            "code": code,
            "speed": self.speed,
            "refreshes": refreshes.tolist(),
            "stamps": stamps.tolist(),
            "update_costs": schedule.update_cost.tolist(),
            "render_costs": schedule.render_cost.tolist(),
            "presses": np.cumsum(gaps).tolist(),
        }


class LoggedFrame(Struct):
    """One frame."""

    slot: int
    delta: float
    pressed: bool
    steps: list[float]
    jumps: list[int]
    """Which of its updates were told to jump."""
    draws: int
    drawn: float
    x: float


class CodeError(Struct):
    kind: str
    """The name of an exception, or "endless"."""
    message: str
    line: int | None = None
    machine: int = 0
    frame: int = -1


class _Answer(Struct):
    runs: list[list[LoggedFrame]] = []
    error: CodeError | None = None
    printed: str = ""


class Play:
    """What a loop did on one machine. Times are in milliseconds."""

    def __init__(self, machine: ExerciseMachine, rows: list[LoggedFrame]) -> None:
        self.machine, self.rows = machine, rows
        self.deltas: Floats = np.array([row.delta for row in rows])
        self.updates: Ints = np.array([len(row.steps) for row in rows], np.int64)
        self.simulated: Floats = np.array([sum(row.steps) for row in rows], float)
        self.drawn: Floats = np.array([row.drawn for row in rows])
        self.x: Floats = np.array([row.x for row in rows])
        self.gaps: Floats = machine.schedule.gaps[[row.slot for row in rows]]
        """The part of each frame's time that is the machine's doing, and not the loop's."""
        self.times: Floats = np.cumsum(self.deltas)
        self.played: Floats = np.cumsum(np.where(self.gaps > PAUSE, 0, self.deltas))
        """The time at each frame, without the pauses."""

    def __len__(self) -> int:
        return len(self.rows)


class PlayOutcome(NamedTuple):
    plays: list[Play]
    error: CodeError | None
    printed: str


def play(jobs: Sequence[tuple[str, ExerciseMachine]], progress: Progress) -> PlayOutcome:
    """Each job is some code and the machine to play it on. An error in one ends them all."""
    request = msgspec.json.encode([machine.for_harness(code) for code, machine in jobs])
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (Path(folder) / "request.json").write_bytes(request)
        output, errors = _run_harness(Path(folder), progress)
    try:
        answer = msgspec.json.decode(output, type=_Answer)
    except msgspec.DecodeError:
        stuck = _STUCK_AT.search(errors)
        ended = CodeError("SystemExit", "the code ended its own process")
        answer = _Answer(error=CodeError("endless", "", int(stuck[1])) if stuck else ended)
    plays = [Play(machine, rows) for (_, machine), rows in zip(jobs, answer.runs, strict=False)]
    return PlayOutcome(plays, answer.error, answer.printed)


def _run_harness(folder: Path, progress: Progress) -> tuple[bytes, bytes]:
    command, pipe = [sys.executable, "-I", "-S", str(HARNESS)], subprocess.PIPE
    with (
        (folder / "request.json").open("rb") as request,
        ProcessTree(
            command, scratch=folder, cwd=folder, stdin=request, stdout=pipe, stderr=pipe
        ) as tree,
    ):
        while tree.status is None:
            progress(0)  # which raises if the run has been cancelled
            with suppress(subprocess.TimeoutExpired):
                tree.process.communicate(timeout=POLL_SECONDS)
        tree.end()
        return tree.process.communicate()
