"""Turns frames, updates and events into tape lines."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from .output import Output, line
from .stopwatch import DEVICE_WAIT, IDLE, LIMITER, NAP, PRESENT, SPIN

FEWEST_FRAMES = 3  # the header waits for these, as a loading screen does not tell the rate
LONGEST = 86_400_000.0  # ms; a tape with a longer time in it would be refused

_Item = TypeVar("_Item")
Seen = tuple[object, float, float]
"""An update: what it advanced, such as one of several spaces; its length; and its cost."""
Timing = tuple[int, list[int]]
"""A frame's delta, and the part of it spent in each phase, in nanoseconds."""
Row = tuple[Timing, list[Seen], bool, dict[str, float]]
"""With whether it was drawn, and any columns that the game's own loop gives."""


class LastFrame(NamedTuple):
    """What a breakpoint tests."""

    delta: float
    updates: int
    deferred: int = 0
    lost: float = 0


class TapeWriter:
    """A row opens when its frame begins, with the time since the one before. Then come its updates.

    Work that can wait is left to `flush`: in one go it costs less than a little each frame.
    """

    testable: tuple[str, ...] = ("longer_than",)
    """The breakpoints that can be tested on its frames."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self.frame = 0
        """The number of the open row, which is how many have been closed."""
        self.has_updates = False
        self.columns: dict[str, float] = {}
        """More of them, for the open row."""
        self.lock = RLock()
        """The sampler flushes for a game that hangs."""
        self._open: Timing | None = None
        self._rows: list[Row] = []
        self._last: Row | None = None
        self._lines: list[bytes] = []
        self._world: object = None
        self._step = 0.0
        self._draws = False

    @property
    def begun(self) -> bool:
        return self.output.created or self.frame >= FEWEST_FRAMES

    def next_row(self, timing: Timing | None, updates: list[Seen], drawn: bool) -> None:
        """Close the open row with what its frame did, and open the next."""
        if self._open:
            self._last = self._open, updates, drawn, self.columns
            self._rows.append(self._last)
            self.frame += 1
        self._open, self.columns = timing, {}

    def last_frame(self) -> LastFrame | None:
        if not self._last:
            return None
        (delta, _), updates, _, _ = self._last
        return LastFrame(delta / 1e6, len(self._of_one_world(updates)))

    def event(self, kind: str, data: dict[str, object], text: str = "", offset: int = 0) -> None:
        frame = max(self.frame + offset, 0)
        self.add({"type": "event", "frame": frame, "kind": kind, "text": text, "data": data})

    def add(self, fields: dict[str, object]) -> None:
        self._lines.append(line(fields))

    def flush_rows_before(self, fields: dict[str, object]) -> None:
        """Add a line that applies to the frames after it."""
        if self.output.created:
            self.flush()
        self.add(fields)

    def flush(self) -> None:
        with self.lock:
            rows = take(self._rows)
            if rows or self.output.created:
                frames = self._frames_line(rows) if rows else b""
                self.output.write(b"".join(take(self._lines)) + frames)

    def _frames_line(self, rows: list[Row]) -> bytes:
        timings, updates, drawn, more = zip(*rows)
        deltas = [min(delta / 1e6, LONGEST) for delta, _ in timings]
        frames: dict[str, object] = {"type": "frames", "raw_delta": deltas}
        frames.update(split_columns(timings))
        if self.has_updates or any(updates):
            self.has_updates = True
            self.testable = ("longer_than", "updates_at_least", "no_update")
            frames.update(self._update_columns(updates))
        for name in {name for columns in more for name in columns}:
            usual = deltas if name == "accepted" else [0] * len(deltas)
            frames[name] = [columns.get(name, value) for columns, value in zip(more, usual)]
        # If none was ever seen to be drawn, the game draws in a way that is not watched.
        self._draws = self._draws or any(drawn)
        if self._draws and not all(drawn):
            frames["rendered"] = drawn
        return line(frames)

    def _of_one_world(self, updates: list[Seen]) -> list[Seen]:
        """Two worlds that each keep up with the clock do not make a game twice as fast."""
        if updates and all(world != self._world for world, _, _ in updates):
            self._world = updates[0][0]
        return [update for update in updates if update[0] == self._world]

    def _update_columns(self, frames: Sequence[list[Seen]]) -> dict[str, object]:
        counts, steps = [], []
        all_costs: list[float] = []
        for updates in frames:
            if len(updates) == 1:  # as in most frames
                self._world, self._step, cost = updates[0]
                all_costs.append(cost)
            elif updates:
                updates = self._of_one_world(updates)
                _, deltas, costs = zip(*updates)
                self._step = deltas[0] if len(set(deltas)) == 1 else sum(deltas) / len(deltas)
                all_costs += costs
            counts.append(len(updates))
            steps.append(self._step)
        return {"updates": counts, "step": steps, "update_costs": all_costs}


def split_columns(timings: Sequence[Timing]) -> dict[str, object]:
    """Each delta as work, presenting and sleeping, in whole microseconds."""
    work, present, sleep = [], [], []
    for delta, spent in timings:
        delta = min(delta // 1000, int(LONGEST * 1000))
        slept = min((spent[NAP] + spent[LIMITER] + spent[SPIN] + spent[IDLE]) // 1000, delta)
        presented = min((spent[PRESENT] + spent[DEVICE_WAIT]) // 1000, delta - slept)
        work.append((delta - slept - presented) / 1000)
        present.append(presented / 1000)
        sleep.append(slept / 1000)
    return {"cpu_time": work, "present_time": present, "sleep_time": sleep}


def take(items: list[_Item]) -> list[_Item]:
    """Empty a list that another thread may be appending to."""
    taken = items[:]
    del items[: len(taken)]
    return taken
