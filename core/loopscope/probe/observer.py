"""Turns what a game is seen to do into frames and updates, and those into tape lines."""

from __future__ import annotations

import atexit
import math
import os
from contextlib import suppress
from pathlib import Path
from time import perf_counter_ns
from typing import TYPE_CHECKING

from .output import Output, line, say

# The signs that a frame has begun, from the least sure. A game is timed by its surest.
PRESENTED, TICKED, DISPATCHED, CALLED = range(4)

FLUSH = 200_000_000  # ns; a killed game loses no more than this and one frame
SILENCE = 1_000_000_000  # ns without the surest sign, after which a lesser one will do
FEWEST_FRAMES = 3  # the header waits for these, as a loading screen does not tell the rate
LONGEST = 86_400_000.0  # ms; a tape with a longer time in it would be refused

if TYPE_CHECKING:
    Seen = tuple[object, float, float]
    """An update: what it advanced, such as one of several spaces; its length; and its cost."""


class Observer:
    """A frame lasts from one sign to the next, and holds the updates that run in between."""

    def __init__(self) -> None:
        self.path = Path()
        self.active = False
        self._drawn = False
        self._output: Output | None = None
        self._seconds: float | None = None
        self._deadline = math.inf
        self._pid = 0

        self._sign = -1
        self._site: object = None
        self._other_sites: set[object] = set()
        self._began = self._flushed = 0
        self._delta: float | None = None

        self._updating = False
        self._updates: list[Seen] = []
        self._world: object = None
        self._step: float | None = None
        self._rows: list[tuple[float, list[Seen], bool]] = []
        self._loop = self._written_loop = b""

    def start(self, path: str | os.PathLike[str], seconds: float | None) -> bool:
        if self._output:
            return False
        self.path = Path(path).absolute()  # games often change folder
        self._output, self._seconds, self.active = Output(self.path), seconds, True
        atexit.register(self.stop)
        return True

    def stop(self, *, keep_brief: bool = True) -> None:
        """Write what is left. A run so brief that it has no file yet may be dropped."""
        if not self.active or not self._output:
            return
        self.active = False
        if self._pid == os.getpid() and (keep_brief or self._output.created):
            with suppress(Exception):
                # The last frame may have ended before it came to its updates.
                if self._updates or (self._step is None and not any(r[1] for r in self._rows)):
                    self._end_frame()
                self._flush(self._output)
        self._output.close()

    def beat(self, sign: int, site: object, source: str, hz: float = 0) -> None:
        """The game gave a sign of a new frame, from one of its windows or lines of code."""
        now = perf_counter_ns()
        output = self._output
        if not self.active or not output:
            return
        try:
            if sign != self._sign or site != self._site:
                if not self._takes_over(sign, site, now):
                    self._other_sites.add(site)
                    return
                if sign > self._sign and not output.created:
                    self._restart(output, source, now)
                self._sign, self._site = sign, site
            if hz and not output.created and 0.1 <= hz <= 10_000:
                output.header["hz"] = float(hz)
            self._end_frame()
            self._delta = min((now - self._began) / 1e6, LONGEST) if self._began else None
            self._began = now
            if now - self._flushed >= FLUSH and (
                output.created or len(self._rows) >= FEWEST_FRAMES
            ):
                self._flushed = now
                self._flush(output)
        except Exception as error:
            self.fail(error)
        if self._seconds is not None:
            self.exit_when_due()

    def note_drawn(self) -> bool:
        """The game showed a picture. Returns whether that may be the sign of a new frame."""
        again, self._drawn = self._drawn, True
        return again or self._sign <= PRESENTED

    def exit_when_due(self) -> None:
        """End the game as if it had called sys.exit, once its time is up."""
        now = perf_counter_ns()
        if self._seconds is not None and self._deadline == math.inf:
            self._deadline = now + self._seconds * 1e9
        if now >= self._deadline:
            raise SystemExit

    def begin_update(self) -> int:
        """The time now, or 0 for an update inside another, which is part of that one."""
        if self._updating or not self.active:
            return 0
        self._updating = True
        return perf_counter_ns()

    def end_update(self, began: int, world: object, delta: float) -> None:
        if not began:
            return
        cost = (perf_counter_ns() - began) / 1e6
        self._updating = False
        try:
            if self._began and 0 <= delta <= LONGEST and cost <= LONGEST:
                self._updates.append((world, float(delta), cost))
        except Exception as error:
            self.fail(error)

    def name_loop(self, policy: str, **settings: object) -> None:
        """Say which of Loopscope's policies models this game, so that advice is in its terms."""
        self._loop = line({"type": "loop", "policy": policy, "settings": settings})

    def fail(self, error: Exception) -> None:
        say(f"the recording stopped: {error!r}")
        self.stop()

    def _takes_over(self, sign: int, site: object, now: int) -> bool:
        """Whether a sign from somewhere new begins a frame, or is one more within the frame."""
        repeated = site in self._other_sites
        if sign < self._sign:
            return repeated and now - self._began > SILENCE
        return sign > self._sign or repeated or (sign == TICKED and self._drawn)

    def _restart(self, output: Output, source: str, now: int) -> None:
        output.header["source"] = source
        self._rows = []
        self._began, self._flushed, self._delta, self._pid = 0, now, None, os.getpid()

    def _end_frame(self) -> None:
        if self._delta is not None:
            self._rows.append((self._delta, self._updates, self._drawn))
        self._updates, self._drawn = [], False
        if self._other_sites:
            self._other_sites.clear()

    def _flush(self, output: Output) -> None:
        """Work that can wait is done here: in one go it costs less than a little each frame."""
        rows, self._rows = self._rows, []
        if not rows:
            return
        deltas, updates, drawn = zip(*rows)
        frames: dict[str, object] = {"type": "frames", "raw_delta": deltas}
        if self._step is not None or any(updates):
            frames.update(self._update_columns(updates))
            # If none was seen to be drawn, the game draws in a way that is not watched.
            if any(drawn) and not all(drawn):
                frames["rendered"] = drawn
        loop = self._loop if self._loop != self._written_loop else b""
        self._written_loop = self._loop
        output.write(loop + line(frames))

    def _update_columns(self, frames: tuple[list[Seen], ...]) -> dict[str, object]:
        counts, steps = [], []
        all_costs: list[float] = []
        for updates in frames:
            if len(updates) == 1:  # as in most frames
                self._world, self._step, cost = updates[0]
                all_costs.append(cost)
            elif updates:
                # Two worlds that each keep up with the clock do not make a game twice as fast.
                worlds, deltas, costs = zip(*updates)
                if self._world not in worlds:
                    self._world = worlds[0]
                if worlds.count(self._world) < len(worlds):
                    updates = [update for update in updates if update[0] == self._world]
                    _, deltas, costs = zip(*updates)
                self._step = deltas[0] if len(set(deltas)) == 1 else sum(deltas) / len(deltas)
                all_costs += costs
            counts.append(len(updates))
            steps.append(self._step or 0.0)
        return {"updates": counts, "step": steps, "update_costs": all_costs}


class Update:
    """Times one update."""

    __slots__ = ("_began", "_delta", "_observer", "_world")

    def __init__(self, observer: Observer, world: object, delta: float) -> None:
        self._observer, self._world, self._delta, self._began = observer, world, delta, 0

    def __enter__(self) -> None:
        self._began = self._observer.begin_update()

    def __exit__(self, *_: object) -> None:
        self._observer.end_update(self._began, self._world, self._delta)
