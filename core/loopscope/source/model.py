"""What is known of a game's source, whatever its language.

The Python reader runs inside the game, so this uses the standard library alone.

A *symbol* stands for a variable, a field, a parameter or a function's result. Fields go by their
bare name (`x`), whoever owns them. Locals carry their function (`game.py:12:dx`).
"""

from __future__ import annotations

from typing import Literal, NamedTuple

# Symbols for what lies outside the game's own code.
CLOCK = "<clock>"
"""Read: the time, or a frame's length, from the platform or from an engine's callback."""
RANDOM = "<random>"
"""Read: a random number."""
ENGINE = "<engine>"
"""Written: any value handed to the platform or an engine, such as a place to draw at."""
LOOK = "<look>"
"""Written: a colour, an opacity, or the choice of a picture from a list or a sprite sheet."""
TEXT = "<text>"
"""Written: a number that is turned into text for the player."""
LOG = "<log>"
"""Written: anything printed, logged or put in the window's title."""
CONDITION = "<condition>"
"""Written: anything that an `if` or a loop tests."""
CAP = "<cap>"
"""Written: the frame rate that the game limits itself to."""

Form = Literal["add", "scale", "update", "set", "call", "count", "odds"]
"""How a statement writes its target.

add     `x += v`, `x = (x + v) % w`, `x++`, `{...box, x: box.x + 2}`; `v` does not read `x`
scale   the change depends on `x`: `x *= k`, `x += (goal - x) * k`, `x = x * k + v`
update  any other value that reads the target, such as `x = toward(x, goal, k)`
set     a value that does not read the target
call    a library method that changes its object: `rect.move_ip(v)`, `space.step(dt)`
count   something that happens once on each pass: `trail.append(p)`, `next(frames)`
odds    a condition that compares a random number
"""


class Place(NamedTuple):
    file: str
    """As the user would name it: relative to the folder that the check was started in."""
    line: int
    source: str = ""
    """The line as it stands, unindented."""
    path: str = ""
    """Where the user's own file is on disk, if it is. Never a path in a copy."""


class Statement(NamedTuple):
    """A statement that changes lasting state."""

    id: str
    """The same in every run of the same source, such as `game.py:21:8`."""
    place: Place
    form: Form
    name: str
    """The user's own name for the target: `Rock.x` for `self.x` in the class `Rock`."""
    writes: tuple[str, ...]
    """The target's symbols: `pos` and `x` for `self.pos.x`."""
    reads: tuple[str, ...]
    """The symbols in the value, or in the amount of an `add`."""
    guards: tuple[str, ...] = ()
    """The symbols in the conditions around it, within its function."""
    ignored: bool = False
    """Its line ends in a `loopscope: ignore` comment."""


class Flow(NamedTuple):
    """Values pass from some symbols into another, by assignment, argument or return."""

    sources: tuple[str, ...]
    target: str


class Code(NamedTuple):
    """One of the game's own files."""

    statements: list[Statement]
    flows: list[Flow]
    keys: list[str]
    """The keys that it listens for, as `--press` names them."""
    file: Place | None = None
