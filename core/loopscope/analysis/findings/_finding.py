"""A detector, the symptoms that it reports, and the findings that they become."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from loopscope.analysis.findings._measures import SPEED, Measure
from loopscope.loops.loop import Loop
from loopscope.loops.settings import Value
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import Ints

Severity = Literal["info", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "error")
MOST_EFFECTS = 2  # that a finding names


class Cause(Struct, frozen=True):
    """Where some long frames spent their time."""

    kind: str
    """code, gc, blocked, thread or machine."""
    function: str | None
    file: str | None
    line: int | None
    ms: float


class Symptom(NamedTuple):
    severity: Severity
    frames: Ints
    """Every frame affected, ascending."""
    title: str
    message: str
    impact: float
    """How much a player would notice, from 0 to about 1."""
    remedies: Sequence[Mapping[str, Value | str]] = ()
    """Settings to try, gentlest first. Those that the policy lacks are passed over."""
    measure: Measure = SPEED
    otherwise: str = ""
    """What to do if no remedy helps."""
    afterwards: str = ""
    """What to add if one does."""
    measured: bool = False
    """It is in the frames themselves, whatever the loop."""
    worst: int | None = None
    """The frame to try remedies at, if not the first."""
    cap: float | None = None
    """A frame cap that would cure it, which is a smaller change than any remedy."""
    causes: list[Cause] | None = None
    """If not those that the tape gives for `frames`."""
    lesson: str | None = None
    """If not the detector's."""
    explains: tuple[str, ...] = ()
    """The ids of symptoms that have the same cause, if they lie among these frames."""

    @property
    def rank(self) -> tuple[int, float]:
        return SEVERITIES.index(self.severity), self.impact

    def with_also(self, others: Sequence["Symptom"]) -> "Symptom":
        """This symptom, with others of the same cause told within it."""
        if not others:
            return self
        worst = sorted(others, key=lambda other: other.rank, reverse=True)[:MOST_EFFECTS]
        titles = "; ".join(other.title[0].lower() + other.title[1:] for other in worst)
        return self._replace(
            severity=max(self, *others, key=lambda symptom: symptom.rank).severity,
            message=f"{self.message} It also shows as: {titles}.",
        )


class Detector(NamedTuple):
    detect: Callable[[Any], Iterable[Symptom]]
    """Takes a `LoopEvidence`, or as little of one as it needs."""
    checks: str
    """What it looks for, as an all-clear names it."""
    lesson: str | None = None
    applies: Callable[[Trace], bool] = lambda trace: True
    """Whether a trace has the data for it."""
    on_short_runs: bool = False
    """What it finds is certain, however few frames there are."""


class Proof(Struct, frozen=True):
    """A replay of the frames at fault, without the fix and with it."""

    measure: str
    before: float
    after: float
    text: str
    policy: str
    settings: dict[str, Value]
    """The whole loop that was replayed with the fix."""


class Finding(Struct, frozen=True):
    id: str
    severity: Severity
    first_frame: int
    last_frame: int
    title: str
    message: str
    fix: dict[str, Value | str] | None = None
    """Settings that a replay has shown to help. The key `policy` names another loop."""
    proof: Proof | None = None
    what_if: bool = False
    """It comes from a loop, cost or machine that was chosen, and was not measured."""
    cap: float | None = None
    """A frame cap, in fps, that cures it on this machine."""
    file: str | None = None
    line: int | None = None
    code: str | None = None
    """The smallest fix, in the game's language."""
    causes: list[Cause] = []
    """Longest first."""
    lesson: str | None = None
    """The name of the lesson that explains it."""

    @property
    def fixed_loop(self) -> Loop | None:
        """The loop that the fix was proven on, with the fix applied."""
        return Loop.stored(self.proof.policy, self.proof.settings) if self.proof else None
