"""What one run of a game on a virtual clock is asked, and what it gives back.

Times are seconds since the game's first frame, except in input events and schedules, which keep
the milliseconds of a tape. Nothing here depends on the game's language.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from loopscope.devices.schedule import Schedule
from loopscope.source.model import Code, Place
from loopscope.tapes.columns import Floats, Ints


class Input(Struct, frozen=True):
    at: float
    """Milliseconds since the first frame."""
    type: Literal["key", "button", "move"]
    name: str = ""
    down: bool = False
    x: float | None = None
    """Window pixels from the top left. With none, the pointer stays put, at first in the middle."""
    y: float | None = None


class Stops(Struct, frozen=True):
    """Stops the clock: after `every` ordinary frames come `frames` that last only `seconds` each.

    The game's cap, and its engine's update timer and smoothing, are set aside for those frames.
    """

    every: int = 8
    """Few enough that a stop falls within any tap of a key."""
    frames: int = 4
    seconds: float = 0.001
    """Not zero: games divide by it, and pygame counts whole milliseconds."""


class Request(NamedTuple):
    schedule: Schedule | None
    """It lasts a little longer than `seconds`. With none, the game runs at its home rate: at its
    own cap if it has one and does not wait for the display, and otherwise at 60 Hz."""
    seconds: float
    input: Sequence[Input] = ()
    seed: int = 0
    """For random numbers drawn after the first frame. Loading always draws the same ones."""
    stops: Stops | None = None
    held: Sequence[str] = ()
    """Statements to skip from the first frame on. The condition of an `odds` is reversed."""
    draws: bool = True
    """If not, the host may skip drawing. The caller checks that this changes nothing."""
    pictures: float = 0.0
    """How many to take each second."""
    patch: Mapping[str, bytes] = {}
    """New contents for some files, by `Place.path`. The user's own files stay as they are."""


class Track(NamedTuple):
    """What one statement did to one number, with a row for each frame in which it ran.

    A `count` or an `odds` adds 1 on each pass. For a list, `before` is its length, and otherwise
    the passes so far. Booleans are 0 and 1.
    """

    statement: str
    owner: int
    """Which of the objects that this statement has written, in order of first writing."""
    part: str
    """`x` or `y` of a vector, say. Empty for a plain number."""
    frames: Ints
    """Ascending. A row for frame `n` was written between `times[n - 1]` and `times[n]`."""
    before: Floats
    """The number just before the statement first ran in the frame."""
    change: Floats
    """The sum of what the statement changed it by in the frame."""
    role: Literal["state", "term", "clock", "body"] = "state"
    """term: a number that an `odds` reads, in `before`, with its text as `part`.
    clock: seconds that the game or its physics has used up, which should keep to the real ones.
    body: moved by an engine, and booked to the statement that steps or starts that engine."""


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


class Button(Struct, frozen=True):
    """A place that the game tests for clicks, or a button of the page."""

    time: float
    """When it was first seen."""
    x: int
    y: int


class HeldBack(Struct, frozen=True):
    """Something real that the game tried to change, and was refused."""

    kind: str
    """`request`, `program` or `write`."""
    target: str
    count: int


class EngineFault(Struct, frozen=True):
    """A known fault of the engine's, which explains what one statement's tracks show."""

    statement: str
    explanation: str
    """The cause, and the setting or version that avoids it."""


class Run(Struct, frozen=True):
    times: Floats
    """For each frame, the time that the game's state has reached. Empty if no frame came."""
    tracks: Sequence[Track] = ()
    """Of a crowd, each statement follows a few objects at a time."""
    first_ran: Mapping[str, int] = {}
    """For each statement that ran, the first frame in which it did. Loading is frame 0."""
    stopped: Sequence[int] = ()
    """The frames whose rows were written with the clock stopped."""
    buttons: Sequence[Button] = ()
    cap: Cap | None = None
    follows_display: bool = True
    """It waits for the display, or asks for its rate. If not, a device is only a limit on it."""
    uncontrolled: Sequence[str] = ()
    """Clocks that drive the game and stayed real, as noun phrases: "a Web Worker"."""
    crash: Crash | None = None
    has_quit: bool = False
    """The game ended itself before its time was up."""
    held_back: Sequence[HeldBack] = ()
    engine_faults: Sequence[EngineFault] = ()
    pictures: Sequence[Picture] = ()
    engine: str = ""
    notes: Sequence[str] = ()
    """Sentences for the report, such as what could not be watched."""

    @property
    def seconds(self) -> float:
        return float(self.times[-1]) if len(self.times) else 0.0

    @property
    def fps(self) -> float:
        return (len(self.times) - 1) / self.seconds if self.seconds else 0.0


class Playing(Protocol):
    """A game that the user is playing. Closing its `Game` ends it."""

    @property
    def alive(self) -> bool: ...


class Game(Protocol):
    """A game that can be played on a virtual clock."""

    @property
    def name(self) -> str:
        """Fit to show to others: it holds no secret."""

    @property
    def language(self) -> str: ...

    def run(self, request: Request, pulse: Callable[[float], object]) -> Run:
        """Run the game from a clean start. Several threads may call this at once.

        Call `pulse` with the fraction done, a few times a second. It raises to cancel the run.
        Raise LoopscopeError if the game cannot be started at all.
        """

    def code(self, patch: Mapping[str, bytes]) -> list[Code]:
        """The game's own files that runs with this patch have loaded so far.

        It includes a `call` statement for each line that an engine's tracks are booked to.
        """

    def play(self, patch: Mapping[str, bytes]) -> Playing:
        """Start a patched copy with its window, on the real clock."""

    def close(self) -> None: ...
