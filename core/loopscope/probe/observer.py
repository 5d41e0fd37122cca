"""What the engines' adapters tell of a game, and ask of its clock.

A `Recording` follows the game on the real clock, and a check's `VirtualRun` on a virtual one.
"""

from __future__ import annotations

from time import perf_counter_ns
from typing import Any

from .clocks import Clock
from .engine import Engine
from .signs import PRESENTED, Signs
from .stopwatch import Stopwatch
from .tapes import LONGEST, Seen

MOST_UPDATES = 100_000  # in a frame; a game stuck in its stepping loop must not fill the memory


class Observer:
    """A frame lasts from one sign to the next, and holds the updates that run in between."""

    def __init__(self, clock: Clock) -> None:
        self.clock, self.stopwatch = clock, Stopwatch()
        self.active = False
        self.rate = 0.0
        """The frames a second that the game asks for, or 0."""
        self.waits_for_display: bool | None = None
        """Whether it asked its engine for vsync, if that is known."""
        self.reads_refresh_rate = False
        self._forget_frames()

    def _forget_frames(self) -> None:
        self.signs = Signs()
        self.thread = self.began = self.delta = 0
        self.updates: list[Seen] = []
        self.updating = self.has_updated = self.drawn = self.presents = self._paced = False

    def beat(self, sign: int, site: object, engine: Engine) -> None:
        """The game gave a sign of a new frame."""
        raise NotImplementedError

    def pace(self) -> None:
        """The frame is ready to be shown. A device makes it wait, once."""
        if not self._paced and self.active:
            self._paced = True
            self._wait_for_device()

    def pace_if_not_drawn(self) -> None:
        """The frame is over. A game that draws has waited for the device when it did so."""
        if not self.presents:
            self.pace()

    def note_drawn(self) -> bool:
        """The game showed a picture. Returns whether that may be the sign of a new frame."""
        again, self.drawn, self.presents = self.drawn, True, True
        return again or self.signs.sign <= PRESENTED

    def refresh_rate(self, real: float) -> float:
        """The game asks for the display's rate. A device answers for it."""
        self.reads_refresh_rate = True
        return real

    def note_site(self, what: str, function: object = None, **facts: object) -> None:
        """The game sets its `cap` or takes its `step`, or the engine calls its `function` to."""

    def name_loop(self, policy: str, settings: dict[str, Any]) -> None:
        """One of Loopscope's policies models the game's loop."""

    def stop(self, error: BaseException | None = None) -> None:
        """The engine is about to end the process. `error` is what ended the game, if any did."""

    def begin_update(self) -> int:
        """The time now, or 0 for an update inside another, which is part of that one."""
        if self.updating or not self.active:
            return 0
        self.updating = self.has_updated = True
        return perf_counter_ns()

    def end_update(self, began: int, world: object, delta: float) -> None:
        if not began:
            return
        self.updating = False
        try:
            self._charge_update()
            cost = (perf_counter_ns() - began) / 1e6
            has_room = self.began and len(self.updates) < MOST_UPDATES
            if has_room and 0 <= delta <= LONGEST and cost <= LONGEST:
                self.updates.append((world, float(delta), cost))
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        """The probe has gone wrong, or was handed nonsense. The game must go on."""

    def _wait_for_device(self) -> None:
        raise NotImplementedError

    def _charge_update(self) -> None:
        """Make the update that has just run cost what it would on the device."""


class Update:
    """Times one update."""

    __slots__ = ("_began", "_delta", "_observer", "_world")

    def __init__(self, observer: Observer, world: object, delta: float) -> None:
        self._observer, self._world, self._delta, self._began = observer, world, delta, 0

    def __enter__(self) -> None:
        self._began = self._observer.begin_update()
        if self._began:
            self._observer.note_site("step")

    def __exit__(self, *_: object) -> None:
        self._observer.end_update(self._began, self._world, self._delta)
