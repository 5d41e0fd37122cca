"""What a kind of fault is made of."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from loopscope.check.suspect import Suspect

FaultId = Literal[
    "per-frame",
    "damping",
    "integration",
    "truncation",
    "frame-timer",
    "frame-odds",
    "lost-press",
    "step-mismatch",
    "rate-dependent",
    "crash",
]


class Example(NamedTuple):
    """Parts of a pygame game, from which the tests make a broken game and a fixed one.

    `broken` and `fixed` are the body of its loop, which has `dt` in seconds, `keys`, and `pressed`
    for the frame in which Space went down. The line at fault ends in `# fault`.
    """

    setup: str
    broken: str
    fixed: str
    cap: int = 0


class Kind(NamedTuple):
    id: FaultId
    cause: str
    cure: str
    effect: str
    """Such as "changes {} as fast", with a place for the first figure."""
    lesson: str | None
    explains: Callable[[Suspect], bool]
    examples: Sequence[Example] = ()
