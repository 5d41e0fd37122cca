"""What a document saw of its game, as check/log.js sends it. A page can forge all of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from loopscope.errors import LoopscopeError
from loopscope.tapes.columns import Floats, Ints

MOST_CHANGES = 100_000_000  # about a gigabyte

Count = Annotated[int, Meta(ge=0, lt=2**31)]
Text = Annotated[str, Meta(max_length=2000)]
Frame = tuple[str, Count, Count]
"""A script's URL, and a line and column that count from 0."""


class Kind(Struct, frozen=True):
    """Things of one sort, such as all that one line draws."""

    id: Count
    name: Text
    source: Literal["drawn", "engine", "state"]
    frames: tuple[Frame, ...]


class Batch(Struct, rename="camel"):
    kinds: list[Kind]
    things: list[tuple[Count, Count, Count]]
    deaths: list[tuple[Count, Count]]
    series: list[tuple[Count, Text, Count, float]]
    ticks: list[tuple[float, bool, Count]]
    ids: bytes
    values: bytes
    pictures: list[tuple[float, bytes]]
    arrived: bool
    awaits_downloads: bool
    stopped: bool
    strangers: Count


class Thrown(Struct):
    message: Text
    frames: list[Frame]
    tick: Count


class Drawn(Struct):
    """A place that draws random numbers."""

    frames: list[Frame]
    count: Count
    ticks: Count


class Written(Struct):
    kind: Text
    field: Text
    frames: list[Frame]
    count: Count


class Steps(Struct, frozen=True):
    """Calls of Matter's `Engine.update`."""

    frames: tuple[Frame, ...] = ()
    ms: float = 0
    ticks: Count = 0


class CoolDown(Struct, frozen=True, rename="camel"):
    frames: float = 0
    target_ms: float = 0


class Follow(Struct, frozen=True):
    """Where Phaser's camera was told to close a share of its gap on each frame."""

    frames: tuple[Frame, ...] = ()
    lerp: tuple[float, float] = (1, 1)


class Ending(Struct, rename="camel"):
    uncontrolled: list[Text] = []
    reads_audio: bool = False
    missed_at: float = -1
    error: Thrown | None = None
    first_random: Count | None = None
    destination: str = ""
    notes: list[Text] = []
    rolls: list[Drawn] = []
    writes: list[Written] = []
    engines: list[Text] = []
    scripts: list[str] = []
    steps: Steps = Steps()
    per_frame_runner: bool = False
    cool_down: CoolDown = CoolDown()
    follow: Follow = Follow()
    phaser_game: tuple[Frame, ...] = ()
    """Where it was made."""


class Thing(NamedTuple):
    kind: Kind
    id: int
    born: float
    end: float
    """In ms, as all times here are. It is infinite if the thing was there to the last."""


class Trail(NamedTuple):
    """One field of a thing: its first value, and each change."""

    thing: Thing
    field: str
    times: Floats
    values: Floats


@dataclass
class Log:
    ending: Ending = field(default_factory=Ending)
    stopped: bool = False
    times: list[float] = field(default_factory=list)
    """Of each refresh of the display that the page was in time for."""
    active: list[bool] = field(default_factory=list)
    """Whether the game drew or moved anything in that refresh."""
    _batches: list[Batch] = field(default_factory=list)
    _ticks: list[Ints] = field(default_factory=list)
    _changes: int = 0

    def add(self, batch: Batch) -> None:
        ends = np.array([0, *(end for _, _, end in batch.ticks)])
        sizes = len(batch.ids) / 4, len(batch.values) / 8
        times = [*self.times[-1:], *(time for time, _, _ in batch.ticks)]
        if sizes != (ends[-1], ends[-1]) or (np.diff(ends) < 0).any() or (np.diff(times) < 0).any():
            raise LoopscopeError("the page sent a report that does not add up")
        self._changes += int(ends[-1])
        if self._changes > MOST_CHANGES:
            raise LoopscopeError("too much moves in this page: check it for fewer --seconds")
        self._ticks.append(np.repeat(np.arange(len(batch.ticks)) + len(self.times), np.diff(ends)))
        self._batches.append(batch)
        self.times += [time for time, _, _ in batch.ticks]
        self.active += [active for _, active, _ in batch.ticks]
        self.stopped = batch.stopped

    def time_of(self, tick: int) -> float:
        return self.times[tick] if tick < len(self.times) else np.inf

    def things(self) -> dict[int, Thing]:
        """In order of birth."""
        kinds = {kind.id: kind for batch in self._batches for kind in batch.kinds}
        deaths = {thing: tick for batch in self._batches for thing, tick in batch.deaths}
        never = len(self.times)
        return {
            thing: Thing(
                kinds[kind], thing, self.times[born], self.time_of(deaths.get(thing, never))
            )
            for thing, kind, born in sorted(row for batch in self._batches for row in batch.things)
            if kind in kinds and born < never
        }

    def trails(self, things: dict[int, Thing]) -> Iterator[Trail]:
        if not self.times:
            return
        ids = np.frombuffer(b"".join(batch.ids for batch in self._batches), "<u4")
        order = np.argsort(ids, kind="stable")
        values = np.frombuffer(b"".join(batch.values for batch in self._batches), "<f8")[order]
        times = np.array(self.times)[np.concatenate(self._ticks)[order]]
        if not np.isfinite(values).all():
            raise LoopscopeError("the page sent a report that does not add up")
        series = [row for batch in self._batches for row in batch.series]
        bounds = np.searchsorted(ids[order], np.arange(len(series) + 1))
        for (thing, name, tick, first), start, stop in zip(
            series, bounds, bounds[1:], strict=False
        ):
            if thing in things and self.time_of(tick) < (times[start] if start < stop else np.inf):
                yield Trail(
                    things[thing],
                    name,
                    np.append(self.times[tick], times[start:stop]),
                    np.append(first, values[start:stop]),
                )
