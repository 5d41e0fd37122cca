"""Turns what a game is seen to do into frames and updates, and those into tape lines."""

from __future__ import annotations

import atexit
import math
import os
from contextlib import suppress
from pathlib import Path
from time import perf_counter_ns

from .output import Output, line, say

# The signs that a frame has begun, from the least sure. A game is timed by its surest.
PRESENTED, TICKED, DISPATCHED, CALLED = range(4)

FLUSH = 200_000_000  # ns; a killed game loses no more than this and one frame
SILENCE = 1_000_000_000  # ns without the surest sign, after which a lesser one will do
FEWEST_FRAMES = 3  # the header waits for these, as a loading screen does not tell the rate
LONGEST = 86_400_000.0  # ms; a tape with a longer time in it would be refused


class Observer:
    """A frame lasts from one sign to the next, and holds the updates that run in between."""

    def __init__(self) -> None:
        self.path = Path()
        self.active = False
        self.drawn = False
        self.updating = False
        self._output: Output | None = None
        self._seconds: float | None = None
        self._deadline = math.inf
        self._pid = 0

        self._sign = -1
        self._site: object = None
        self._other_sites: set[object] = set()
        self._began = self._flushed = 0
        self._delta: float | None = None

        # By what they advance, such as one of several spaces: their lengths and their costs.
        self._updates: dict[object, tuple[list[float], list[float]]] = {}
        self._world: object = None
        self._step: float | None = None
        self._rows: list[tuple[float, int, float, bool]] = []
        self._costs: list[float] = []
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
                if self._updates or self._step is None:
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

    def exit_when_due(self) -> None:
        """End the game as if it had called sys.exit, once its time is up."""
        now = perf_counter_ns()
        if self._seconds is not None and self._deadline == math.inf:
            self._deadline = now + self._seconds * 1e9
        if now >= self._deadline:
            raise SystemExit

    def add_update(self, world: object, delta: float, cost: float) -> None:
        try:
            if self._began and 0 <= delta <= LONGEST:
                deltas, costs = self._updates.setdefault(world, ([], []))
                deltas.append(float(delta))
                costs.append(min(cost, LONGEST))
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
        return sign > self._sign or repeated or (sign == TICKED and self.drawn)

    def _restart(self, output: Output, source: str, now: int) -> None:
        output.header["source"] = source
        self._rows, self._costs = [], []
        self._began, self._flushed, self._delta, self._pid = 0, now, None, os.getpid()

    def _end_frame(self) -> None:
        updates, self._updates = self._updates, {}
        if self._delta is not None:
            count = 0
            if updates:
                # Two worlds that each keep up with the clock do not make a game twice as fast.
                if self._world not in updates:
                    self._world = next(iter(updates))
                deltas, costs = updates[self._world]
                count = len(deltas)
                even = deltas.count(deltas[0]) == count
                self._step = deltas[0] if even else sum(deltas) / count
                self._costs += costs[:count]
            self._rows.append((self._delta, count, self._step or 0.0, self.drawn))
        self.drawn = False
        self._other_sites.clear()

    def _flush(self, output: Output) -> None:
        rows, costs, self._rows, self._costs = self._rows, self._costs, [], []
        if not rows:
            return
        deltas, updates, steps, drawn = zip(*rows)
        frames: dict[str, object] = {"type": "frames", "raw_delta": deltas}
        if self._step is not None:
            frames.update(updates=updates, step=steps, update_costs=costs)
            # If none was seen to be drawn, the game draws in a way that is not watched.
            if any(drawn) and not all(drawn):
                frames["rendered"] = drawn
        loop = self._loop if self._loop != self._written_loop else b""
        self._written_loop = self._loop
        output.write(loop + line(frames))


class Update:
    """Times one update. Those that run inside it are part of it."""

    __slots__ = ("_began", "_delta", "_observer", "_world")

    def __init__(self, observer: Observer, world: object, delta: float) -> None:
        self._observer, self._world, self._delta, self._began = observer, world, delta, 0

    def __enter__(self) -> None:
        observer = self._observer
        if observer.active and not observer.updating:
            observer.updating = True
            self._began = perf_counter_ns()

    def __exit__(self, *_: object) -> None:
        if self._began:
            cost, self._began = (perf_counter_ns() - self._began) / 1e6, 0
            self._observer.updating = False
            self._observer.add_update(self._world, self._delta, cost)
