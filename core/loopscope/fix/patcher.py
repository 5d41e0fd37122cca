"""What a patcher is given, and what it offers. Nothing here depends on the game's language.

A patcher only proposes. `proof.py` plays each candidate, and decides.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from loopscope.check.result import CheckFinding, CheckResult
from loopscope.hosts.runs import Run
from loopscope.source.model import Statement

Sources = Mapping[str, bytes]
"""The contents of files, by `Place.path`."""


class Problem(NamedTuple):
    result: CheckResult
    findings: Sequence[CheckFinding]
    """Those of the result that are to be fixed."""
    sources: Sources
    """The game's own files that may be patched."""
    statements: Mapping[str, Statement]
    """Every statement of those files, by its id."""
    home: Run
    """The game as its author sees it. The tracks show what each statement wrote."""
    is_patched: bool = False
    """The sources already hold an earlier candidate."""


class Candidate(NamedTuple):
    files: Sources
    """Only the files that change. With none, `summary` is a clause on why a cure does not fit."""
    summary: str
    """What the patch does, in a sentence."""
    limits: str = ""
    """What it leaves that a check cannot see, such as a catch-up that repeats the drawing."""


class Tuning(NamedTuple):
    """Settings for the game's own loop, in milliseconds."""

    step: float
    clamp: float | None
    """The longest time that a frame counts for. With none, the game gets no clamp."""
    cap: int | None
    """The most updates in a frame. With none, the game gets no cap."""
    path: str
    line: int
    """Of the hand-written accumulator, or of the once-a-frame call that is to get one."""

    def in_words(self) -> str:
        clamp = f"a clamp of {self.clamp:.4g} ms" if self.clamp else "no clamp"
        cap = f"at most {self.cap} updates a frame" if self.cap else "no cap"
        return f"a step of {self.step:.4g} ms, {clamp} and {cap}"


Patcher = Callable[[Problem], Iterable[Candidate]]
"""Yields its best candidate first. The next is asked for only if that one is not proven.

A candidate that leaves the home run alone and fixes a part comes back as a new problem, with
its own files as the sources.
"""

Tuner = Callable[[Sources, Tuning], Candidate]
"""Raises LoopscopeError, with the reason, if the loop cannot be edited."""
