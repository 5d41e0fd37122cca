"""What a document says of its run, as virtual/main.js sends it. A page can forge all of it."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from loopscope.errors import LoopscopeError
from loopscope.hosts.runs import Button, Track
from loopscope.tapes.columns import Floats, Ints

ROW = 3  # numbers: a frame, a value and a change
MOST_ROWS = 40_000_000  # about a gigabyte

Count = Annotated[int, Meta(ge=0, lt=2**31)]
Text = Annotated[str, Meta(max_length=2000)]
Frame = tuple[str, Count, Count]
"""A script's URL, and a line and column that count from 0."""


class Progress(Struct, rename="camel"):
    time: float | None
    """In ms, as all times here are. None while it loads."""
    arrived: bool
    is_leaving: bool
    awaits_downloads: bool
    pictures: list[tuple[float, bytes]]


class Thrown(Struct):
    message: Text
    frames: list[Frame]
    time: float


class Booking(Struct):
    name: Text
    frames: list[Frame]
    fault: Text


class Ran(Struct, rename="camel"):
    id: Count | Booking
    first_ran: Count
    feeds_back: bool
    tracks: list[tuple[Count, str, Literal["state", "term", "clock", "body"], Count]]
    """Each one's owner, part, role and number of rows."""


class Ending(Struct, rename="camel"):
    times: list[float]
    stopped: list[Count]
    shown_at: float
    error: Thrown | None
    buttons: list[Button]
    refused: list[str]
    statements: list[Ran]
    uncontrolled: list[Text]
    missed_at: float
    engines: list[Text]
    notes: list[Text]

    @property
    def rows(self) -> int:
        rows = sum(track[-1] for each in self.statements for track in each.tracks)
        if rows > MOST_ROWS:
            raise LoopscopeError("too much moves in this page: check it for fewer --seconds")
        return rows


class Report(NamedTuple):
    ending: Ending
    rows: Floats

    def tracks(
        self, names: list[str | None], frames: Ints, owners: Counter[str]
    ) -> Iterator[Track]:
        """`names` has the id of each statement, and `frames` the run's number for each frame.
        `owners` counts those that each statement has had in earlier documents."""
        is_known = (self.rows[:, 0] >= 0) & (self.rows[:, 0] < len(frames))
        if not np.isfinite(self.rows).all() or not is_known.all():
            raise LoopscopeError("the page sent a report that does not add up")
        own_frames = self.rows[:, 0].astype(np.int64)
        start = 0
        for name, ran in zip(names, self.ending.statements, strict=True):
            first = owners[name or ""]
            for owner, part, role, count in ran.tracks:
                rows, start = slice(start, start + count), start + count
                if name and count:
                    owners[name] = first + owner + 1
                    _, before, change = self.rows[rows].T
                    at = frames[own_frames[rows]]
                    yield Track(name, first + owner, part, at, before, change, role)
