"""What a check found: for the reports, the window and a game's own tests."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from loopscope.check.faults import KINDS
from loopscope.check.faults.kind import FaultId
from loopscope.hosts.runs import Cap, HeldBack, Picture
from loopscope.source.model import Place, Statement
from loopscope.tapes.columns import Floats

Verdict = Literal["same", "differs", "unknown"]
Severity = Literal["note", "warning", "error"]


class Curve(Struct, frozen=True):
    """A variable on one device. Each value holds until the next time."""

    device: str
    times: Floats
    values: Floats


class CheckFinding(Struct, frozen=True):
    """The lines that have one cause."""

    id: FaultId
    severity: Severity
    """An error shows on a machine that keeps up, a warning on a slow one. A note is only a look."""
    devices: list[str]
    variable: str | None
    lines: Sequence[Place]
    message: str
    """How the game differs, in a player's terms."""
    code: str | None = None
    """A patch that has been played, if `fix` has found one."""
    explanation: str = ""
    """Why those lines do it, and the cure in words."""
    statements: Sequence[Statement] = ()
    at: float = 0.0
    """When it first shows, in seconds."""
    consequences: Sequence[str] = ()
    """Other variables that differ with it."""
    curves: Sequence[Curve] = ()
    """The variable on each device, the reference first."""

    @property
    def file(self) -> str | None:
        return self.lines[0].file if self.lines else None

    @property
    def line(self) -> int | None:
        return self.lines[0].line if self.lines else None

    @property
    def source(self) -> str:
        return self.lines[0].source if self.lines else ""

    @property
    def path(self) -> str:
        return self.lines[0].path if self.lines else ""

    @property
    def lesson(self) -> str | None:
        """The lesson that explains this kind of fault."""
        return KINDS[self.id].lesson

    def __repr__(self) -> str:
        return f"<{self.severity} {self.id} at {self.file}:{self.line}: {self.message}>"


class DeviceRun(Struct, frozen=True):
    device: str
    hz: float
    fps: float
    speed: float | None
    """How fast the game plays, where the reference is 1."""
    verdict: Verdict
    pictures: Sequence[Picture] = ()
    """Only the reference and one other device have any."""

    def __repr__(self) -> str:
        return f"<{self.device}: {self.verdict} at {self.fps:.1f} fps>"


class CheckResult(Struct, frozen=True):
    verdict: Verdict
    runs: list[DeviceRun]
    """The reference comes first."""
    findings: list[CheckFinding]
    """What changes play comes first."""
    summary: str
    """A sentence on the game as a whole."""
    next_step: str = ""
    """What to do about `unknown`, or about unchecked lines."""
    notes: Sequence[str] = ()
    """What was left out, and why."""
    compared: Sequence[str] = ()
    """The variables that moved and were compared."""
    is_cut_short: bool = False
    """The check is not over, or the game crashed on every device, so there may be more to find."""
    unchecked: Sequence[Place] = ()
    """Statements that could move something, and never did."""
    held_back: Sequence[HeldBack] = ()
    presses: Sequence[str] = ()
    """The input that the check found for itself, as `--press` takes it."""
    home_fps: float = 0.0
    follows_display: bool = True
    cap: Cap | None = None
    counts_frames: bool = False
    """The whole game does, and no part of it goes by time."""
    game: str = ""
    language: str = ""
    engine: str = ""
    seconds: float = 0.0

    @property
    def pictured(self) -> list[DeviceRun]:
        """The runs to show side by side."""
        return [run for run in self.runs if run.pictures]

    def fixed_since(self, earlier: "CheckResult") -> list[CheckFinding]:
        """The earlier findings that are gone. An edit moves lines, so they are not compared."""
        if self.verdict == "unknown" or self.is_cut_short:
            return []
        left = {finding.id for finding in self.findings}
        return [each for each in earlier.findings if each.id not in left]

    def __repr__(self) -> str:
        return f"<{self.verdict}: {self.summary} {self.findings}>"
