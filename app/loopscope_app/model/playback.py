"""Plays the pictures of some runs side by side."""

import math
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from loopscope_app.timers import timer

if TYPE_CHECKING:
    from loopscope.check.result import DeviceRun

TICK_MILLISECONDS = 33


class Playback(QObject):
    pointed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runs: Sequence[DeviceRun] = ()
        self.length = 1.0
        self.cursor = 0.0
        """Both in seconds."""
        self._playing = timer(self, self._advance, TICK_MILLISECONDS)
        self._ticked_at = 0.0

    @property
    def playing(self) -> bool:
        return self._playing.isActive()

    def load(self, runs: "Sequence[DeviceRun]", other_ends: Sequence[float] = ()) -> None:
        """It lasts as long as there is anything to see: a game may end before its time."""
        ends = [*other_ends, *(run.pictures[-1].time for run in runs)]
        self.runs, self.length = runs, float(math.ceil(max(ends, default=0) - 1e-3) or 1)

    def point(self, seconds: float) -> None:
        self.cursor = min(max(seconds, 0.0), self.length)
        self.pointed.emit()

    def play(self, on: bool) -> None:
        self._ticked_at = time.monotonic()
        self._playing.start() if on else self._playing.stop()
        self.pointed.emit()

    def _advance(self) -> None:
        now = time.monotonic()
        self.point((self.cursor + now - self._ticked_at) % self.length)
        self._ticked_at = now
