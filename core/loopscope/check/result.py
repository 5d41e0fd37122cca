"""What a check found: for the reports, the window and a game's own tests."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from loopscope.check.runs import Kind, Picture
from loopscope.tapes.columns import Floats

Verdict = Literal["same", "differs", "unknown"]
LESSONS: dict[Kind, str] = {
    "per-frame": "frames-are-not-time",
    "frame-timer": "frames-are-not-time",
    "frame-odds": "frames-are-not-time",
    "damping": "damping-per-frame",
    "lost-press": "lost-presses",
    "integration": "multiplying-by-dt",
    "truncation": "multiplying-by-dt",
    "step-mismatch": "the-accumulator",
    "rate-dependent": "the-accumulator",
}


class Curve(Struct, frozen=True):
    """A variable on one device. Each value holds until the next time."""

    device: str
    times: Floats
    values: Floats


class CheckFinding(Struct, frozen=True):
    id: Kind
    severity: Literal["warning", "error"]
    devices: list[str]
    variable: str | None
    file: str | None
    line: int | None
    message: str
    """How the game differs, in a player's terms."""
    code: str | None
    """What to write in place of the line."""
    source: str = ""
    """The line as it stands."""
    explanation: str = ""
    """Why that line does it, and the cure in words."""
    path: str = ""
    """Where `file` is on disk, if it is."""
    at: float = 0.0
    """When it first shows, in seconds."""
    consequences: Sequence[str] = ()
    """Other variables that differ with it."""
    curves: Sequence[Curve] = ()
    """The variable on each device, the reference first."""

    @property
    def lesson(self) -> str | None:
        """The lesson that explains this kind of fault."""
        return LESSONS.get(self.id)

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
    """The likeliest cause comes first."""
    summary: str
    """The first finding's message, what was found the same, or why that cannot be told."""
    next_step: str = ""
    """What to do about `unknown`."""
    notes: Sequence[str] = ()
    """What was pressed, and what was left out."""
    compared: Sequence[str] = ()
    """The variables that moved and were compared."""
    is_cut_short: bool = False
    """The game crashed or hung on every device, so there may be more to find."""
    game: str = ""
    language: str = ""
    engine: str = ""
    seconds: float = 0.0

    @property
    def pictured(self) -> list[DeviceRun]:
        """The runs to show side by side."""
        return [run for run in self.runs if run.pictures]

    def mended_since(self, earlier: "CheckResult") -> list[CheckFinding]:
        """The earlier findings that are gone. An edit moves lines, so they are not compared."""
        if self.verdict == "unknown" or self.is_cut_short:
            return []
        left = {(finding.id, finding.variable) for finding in self.findings}
        return [each for each in earlier.findings if (each.id, each.variable) not in left]

    def __repr__(self) -> str:
        return f"<{self.verdict}: {self.summary} {self.findings}>"
