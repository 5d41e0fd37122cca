"""What recording/main.js sends. A page can forge any of it, so all of it is checked."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from loopscope.errors import FileError, SettingError
from loopscope.formats.tape.lines import COLUMNS, EventLine, FrameNumber, Frames, LoopLine
from loopscope.loops.loop import Loop

LONGEST_MESSAGE = 4 * 2**20  # a fifth of a second's frames take a few kB
UNLIMITED = 1e9  # stands for Infinity, which JSON lacks

# How sure it is that a document holds the game.
CALLBACKS, ELEMENTS, CANVAS, ENGINE = range(4)

Time = Annotated[float, Meta(ge=0, le=1e13)]
Breakpoint = Literal["longer_than", "updates_at_least", "no_update", "defers", "loses_time"]


class OwnLoop(Struct, frozen=True):
    kind: Literal["accumulator", "update", "borrowed"]
    site: int
    """The number of its hook."""


class About(Struct, frozen=True):
    """What a document is like at present."""

    title: Annotated[str, Meta(max_length=200)]
    engine: Annotated[str, Meta(max_length=60)]
    rank: Annotated[int, Meta(ge=CALLBACKS, le=ENGINE)]
    area: Annotated[float, Meta(ge=0)]
    """Of its main canvas."""
    driver: Literal["animation", "timer", "other"]
    drew: bool
    handed_over: bool
    """Whether it has given a canvas away, as it would to a worker."""
    policy: str | None
    values: dict[str, Any]
    """The settings that can be changed."""
    breakpoints: Annotated[tuple[Breakpoint, ...], Meta(max_length=5)]
    own_loop: OwnLoop | None = None


class LongFrame(Struct, frozen=True):
    frame: FrameNumber
    start: Time
    stop: Time
    """On the page's real clock."""
    usual: Time
    """The delta of the frames around it."""


class Message(Struct):
    first: FrameNumber
    """How many frames the document had before these. Its events count from its own first."""
    elapsed: Time
    """The sum of their deltas."""
    lines: list[LoopLine | EventLine | Frames]
    long: list[LongFrame]
    page: About
    halted: Breakpoint | Literal[""] | None = None
    resumed: bool = False


def read_message(text: str) -> Message:
    """Raises FileError if it could not be part of a tape."""
    if len(text) > LONGEST_MESSAGE:
        raise FileError(f"a message is over {LONGEST_MESSAGE >> 20} MB")
    try:
        message = msgspec.json.decode(text, type=Message)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{error!s:.200}") from None
    for line in message.lines:
        if isinstance(line, Frames):
            _check_lengths(line)
    return message


def _check_lengths(chunk: Frames) -> None:
    frames = len(chunk.raw_delta)
    if chunk.shown or any(len(getattr(chunk, name)) not in (0, frames) for name in COLUMNS):
        raise FileError("its columns do not match")
    if len(chunk.update_costs) != sum(chunk.updates):
        raise FileError("its updates do not match their costs")


def loop_of(policy: str | None, values: Mapping[str, Any]) -> Loop | None:
    """None if the page's settings are not ones that we can model."""
    if policy is None:
        return None
    try:
        loop = Loop.of(policy)
        unlimited = {name: loop.setting(name).high for name in values if values[name] == UNLIMITED}
        return loop.replace(**{**values, **unlimited})
    except SettingError:
        return None
