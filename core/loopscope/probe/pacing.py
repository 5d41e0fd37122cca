"""Walks through a device's schedule, which `loopscope.hosts.protocol.Pacing` describes."""

from __future__ import annotations

from typing import Any

from .clocks import MS

COLUMNS = ("gaps", "noise", "update_cost", "render_cost")
LONG_GAP = 1.5  # times the gap before: a hitch, which no kind of display lets a frame skip


class Pacer:
    """Times are in nanoseconds."""

    def __init__(self, pacing: dict[str, Any], now: int) -> None:
        self.grain = round(pacing["grain"] * MS)
        self._pacing = pacing
        self._slots = max(len(pacing[column]) for column in COLUMNS)
        self._slot = -1
        self._due = now

    def value(self, column: str) -> int:
        values: list[float] = self._pacing[column]
        return round(values[min(max(self._slot, 0), len(values) - 1)] * MS)

    def next_slot(self, now: int) -> int:
        """Move on to the slot of a frame that is ready `now`, and return how long it waits."""
        usual_gap = self.value("gaps")
        self._advance()
        missed = self._due < now
        while self._due < now:
            self._advance()
        if missed and not self._pacing["locked"] and self.value("gaps") < LONG_GAP * usual_gap:
            self._due = now
        return self._due - now

    def _advance(self) -> None:
        self._slot += 1
        if self._slot >= self._slots:
            self._slot = min(self._pacing["repeat_from"], self._slots - 1)
        self._due += max(self.value("gaps"), 1)
