"""One run of the game: tells where its frames end, paces them, and samples its state."""

from __future__ import annotations

import os
import sys
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from ...source.model import Place
from ..watch import Watcher
from .clock import VirtualClock
from .dice import Dice
from .display import Display
from .game_files import GameFiles

# The signs that a frame has ended, from the least sure. A game is paced by its surest.
POLLED, PATCHED, PRESENTED, TICKED, DISPATCHED, RAN, MARKED = range(7)
# How often a lesser sign must come in one frame before it counts: a loop may read its events in
# several places, or update the screen a patch at a time.
REPEATS = {POLLED: 30, PATCHED: 200}
USUAL_REPEATS = 3
LONGEST_LOADING = 120.0  # virtual seconds of waiting with no frame
STDOUT = 1
HOME_HZ = 60


def _discard_printing() -> None:
    """It is kept only to say why a game never began. A loop that prints could fill the disk."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)


class Session:
    def __init__(self, request: dict[str, Any]) -> None:
        self.request = request
        self.files = GameFiles()
        self.clock = VirtualClock(self._after_wait)
        self.dice = Dice()
        self.files.adopted.update(request["adopted"])
        self.watcher = Watcher(
            self.files.owns,
            lambda filename: Place(**self.files.place(filename, 0)),
            request["held"],
            request["described"],
        )
        self.stopped: list[int] = []
        self.times: list[float] = []
        self.pictures: list[tuple[float, bytes]] = []
        self.facts: dict[str, Any] = {}
        """What the hooks learn, by its name in the report."""
        self.notes: set[str] = set()
        self.updates: int | None = None
        """How many ran in this frame, where that can be seen."""
        self.before_idle: list[Callable[[], None]] = []
        """What an event loop does between its turns."""
        self.finish: Callable[[], None] = sys.exit

        self._display = request["schedule"] and Display(request["schedule"])
        self._input = deque(request["input"])
        self._origin = 0.0
        self._sign, self._site = -1, object()
        self._signs: Counter[tuple[int, object]] = Counter()
        self._adopted: set[object] = set()

    @property
    def time(self) -> float:
        return self.clock.now - self._origin if self.times else 0.0

    def sign(self, sign: int, site: object) -> None:
        """The game gave a sign that a frame has ended, from one of its lines or windows."""
        if sign != self._sign or site != self._site:
            self._signs[sign, site] += 1
            needed = REPEATS.get(sign, USUAL_REPEATS)
            if sign != POLLED and sign > self._sign:
                needed = 1
            elif sign == self._sign == TICKED and self._has_presented():
                needed = 1  # a picture was shown since, so this is another loop's clock
            elif sign == self._sign and sign != POLLED:
                needed = 2
            if self._signs[sign, site] < needed:
                return
            self._sign, self._site = sign, site
            self._notice_new_loop(site)
        self._signs.clear()
        self._end_frame()

    def due_input(self) -> list[dict[str, Any]]:
        due = []
        while self._input and self.times and self._input[0]["at"] <= self.time * 1000:
            due.append(self._input.popleft())
        return due

    @property
    def wants_picture(self) -> bool:
        rate = self.request["pictures"]
        return bool(rate) and (
            not self.pictures or int(self.time * rate) > int(self.pictures[-1][0] * rate)
        )

    @property
    def is_stopped(self) -> bool:
        """The frame that is about to begin takes next to no time."""
        return self.stopped[-1:] == [len(self.times)]

    def _has_presented(self) -> bool:
        return any(sign in (PATCHED, PRESENTED) for sign, _ in self._signs)

    def _notice_new_loop(self, site: object) -> None:
        if site not in self._adopted:
            self._adopted.add(site)
            if self.files.adopt_callers():
                self.finish()  # it was loaded unwatched, and is run again

    def _end_frame(self) -> None:
        clock, stops = self.clock, self.request["stops"]
        if not self.times:
            _discard_printing()
            self._origin = clock.now
            clock.grain = self.request["schedule"]["grain"] / 1000 if self._display else 0.0
            if self.request["seed"]:
                self.dice.reseed(str(self.request["seed"]))
        self.times.append(clock.now - self._origin)
        self.watcher.end_frame()
        if stops and len(self.times) % (stops["every"] + stops["frames"]) >= stops["every"]:
            self.stopped.append(len(self.times))
            begins = self.time + stops["seconds"]
        elif self._display:
            begins = self._display.deliver(self.time, 1 if self.updates is None else self.updates)
        else:
            begins = self.time + (0 if self.facts.get("cap") else 1 / HOME_HZ)
        self.updates = None if self.updates is None else 0
        clock.begin_frame(self._display.noise if self._display else 0.0)
        clock.wait(begins - self.time)

    def _after_wait(self) -> None:
        if self.time > self.request["seconds"] or (
            not self.times and self.clock.now > LONGEST_LOADING
        ):
            self.finish()
