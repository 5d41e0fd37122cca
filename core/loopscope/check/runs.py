"""What one run of a game on a virtual clock is asked, and what it gives back.

Times are seconds since the game's first frame, except in input events and schedules, which keep
the milliseconds of a tape. Nothing here depends on the game's language.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol, Self

import numpy as np
from msgspec import Struct

from loopscope.devices.schedule import Schedule
from loopscope.tapes.columns import Floats, Ints

Key = tuple[str, int]
"""A variable, such as `Enemy.rect.x`, and which of its owners, counted in order of birth."""

Kind = Literal[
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


class Input(Struct, frozen=True):
    at: float
    """Milliseconds since the first frame."""
    type: Literal["key", "button", "move"]
    name: str = ""
    down: bool = False
    x: float | None = None
    """Window pixels from the top left. With none, the pointer stays put, at first in the middle."""
    y: float | None = None


class Watch(Struct, frozen=True):
    """A variable whose writing lines are wanted, between two times."""

    variable: str
    instance: int
    start: float
    stop: float


class Request(NamedTuple):
    schedule: Schedule
    """It lasts a little longer than `seconds`."""
    seconds: float
    input: Sequence[Input] = ()
    seed: int = 0
    """For random numbers drawn after the first frame. Loading always draws the same ones."""
    watch: Sequence[Watch] = ()
    pictures: float = 0.0
    """How many to take each second."""


class Series(NamedTuple):
    """One number over time, stored only where it changes."""

    frames: Ints
    """Ascending. The first is the frame on which its owner was first seen."""
    values: Floats
    end: int
    """The frame after the last on which it was seen."""

    @classmethod
    def sampled(cls, first: int, values: Floats) -> Self:
        """From a value for every frame, starting at frame `first`."""
        changes = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
        return cls(changes + first, values[changes], first + len(values))

    def at(self, frames: Ints) -> Floats:
        """Its value on each of some frames. Before it was seen, that is its first."""
        return self.values[np.maximum(np.searchsorted(self.frames, frames, "right") - 1, 0)]


class Place(Struct, frozen=True):
    file: str
    """As it is shown: relative to the game, where it can be."""
    line: int
    text: str = ""
    """The source of the line, unindented."""
    path: str = ""
    """Where the file is on disk, if it is."""


class Write(Struct, frozen=True):
    """A line that changed a watched variable."""

    variable: str
    place: Place
    count: int
    delta_name: str = ""
    """An expression in reach of the line that gives the frame's time in seconds, if any does."""
    drops_fractions: bool = False
    """The variable can hold only whole numbers, as in pygame's `Rect`."""


class Roll(Struct, frozen=True):
    """A condition that draws a random number, such as `if random() < 0.05`."""

    place: Place
    count: int
    frames: int
    """On how many frames it was tried."""
    terms: dict[str, float]
    """The mean of each number that the condition reads."""
    delta_name: str = ""


class Stepping(Struct, frozen=True):
    """How the game steps its physics engine."""

    place: Place
    step: float | None
    """Seconds in each step, or None if that varies."""
    simulated: float
    frames: int
    """On how many frames it was stepped."""


class Cap(Struct, frozen=True):
    place: Place
    fps: float


class Crash(Struct, frozen=True):
    message: str
    place: Place | None = None
    hung: bool = False
    took_run: bool = False
    """The process was killed, and whatever it had played went with it."""


class Picture(Struct, frozen=True):
    time: float
    image: bytes
    """A PNG or a JPEG, about 240 pixels wide."""


class Run(Struct, frozen=True):
    times: Floats
    """For each frame, the time that the game's state has reached. Empty if no frame came."""
    series: dict[Key, Series]
    births: dict[str, Ints] = {}
    """For each kind of thing, the frame on which each one appeared."""
    first_random: float | None = None
    """When the first random number after the first frame was drawn."""
    rolls: Sequence[Roll] = ()
    stepping: Stepping | None = None
    cap: Cap | None = None
    uncontrolled: Sequence[str] = ()
    """Clocks that drive the game and stayed real, as noun phrases: "a Web Worker"."""
    crash: Crash | None = None
    has_quit: bool = False
    """The game ended itself before its time was up."""
    writes: Sequence[Write] = ()
    pictures: Sequence[Picture] = ()
    engine: str = ""
    unseen: Sequence[str] = ()
    """Kinds of moving thing that the game defines, and that never appeared."""
    notes: Sequence[str] = ()
    """Sentences for the report, such as what was too large to follow."""

    @property
    def seconds(self) -> float:
        return float(self.times[-1]) if len(self.times) else 0.0

    @property
    def fps(self) -> float:
        return (len(self.times) - 1) / self.seconds if self.seconds else 0.0


class Fault(NamedTuple):
    """What the judge found in the numbers, for a game to explain from its source."""

    kind: Kind
    variable: str
    writes: Sequence[Write]
    """The lines that wrote the variable while it went wrong, busiest first. There may be none."""
    fps: float
    """The reference run's rate: a fix should keep the game as it plays there."""
    whole: bool = False
    """The variable held only whole numbers."""
    step: float | None = None
    """For `step-mismatch`, the seconds that each frame simulates."""


class Advice(NamedTuple):
    place: Place | None = None
    code: str | None = None
    """What to write in place of that line, in the game's language."""
    role: Literal["cause", "consequence", "bookkeeping", "unsure"] = "unsure"
    """A consequence copies or integrates another variable. Bookkeeping drives nothing but text."""
    kind: Kind | None = None
    """The kind of fault, if the source tells it better than the numbers did."""


class Game(Protocol):
    """A kind of game that can be checked."""

    @property
    def name(self) -> str: ...

    @property
    def language(self) -> str: ...

    def run(self, request: Request, pulse: Callable[[float], object]) -> Run:
        """Run the game from a clean start. Several threads may call this at once.

        Call `pulse` with the fraction done, a few times a second. It raises to cancel the run.
        Raise LoopscopeError if the game cannot be started at all.
        """

    def advise(self, fault: Fault) -> Advice: ...

    def close(self) -> None: ...
