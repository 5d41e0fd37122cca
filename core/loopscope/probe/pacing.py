"""Walks through a device's schedule, which `loopscope.hosts.protocol.Pacing` describes."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from typing import Any

from .clocks import MS

COLUMNS = ("gaps", "noise", "update_cost", "render_cost")


class Pacer:
    """Times are in nanoseconds."""

    def __init__(self, pacing: dict[str, Any], now: int) -> None:
        self.hz: float = pacing["hz"]
        self.grain = round(pacing["grain"] * MS)
        self._pacing, self._origin = pacing, now
        slots = max(len(pacing[column]) for column in COLUMNS)
        gaps = pacing["gaps"] * (slots // len(pacing["gaps"]))
        self._starts = [0, *accumulate(max(round(gap * MS), 1) for gap in gaps)]
        self._repeat_from = self._starts[min(pacing["repeat_from"], slots - 1)]
        self._began = now
        self._slot, self._slot_start = 0, now

    def value(self, column: str) -> int:
        values: list[float] = self._pacing[column]
        return round(values[min(self._slot, len(values) - 1)] * MS)

    def next_frame(self, now: int, waits_for_display: bool) -> int:
        """Move on to the slot of a frame that is ready `now`, and return how long it waits.

        For a game that does not wait for the display, the slots only set the shortest frame.
        """
        gap = self._starts[self._slot + 1] - self._starts[self._slot]
        if waits_for_display and self._pacing["locked"]:
            self._move_to(max(now - 1, self._slot_start))
            ready = self._slot_start + self._starts[self._slot + 1] - self._starts[self._slot]
        else:
            ready = self._began + gap
        self._began = max(now, ready)
        self._move_to(self._began)
        return self._began - now

    def _move_to(self, moment: int) -> None:
        within, end = moment - self._origin, self._starts[-1]
        if within >= end:
            within = self._repeat_from + (within - end) % (end - self._repeat_from)
        self._slot = bisect_right(self._starts, within) - 1
        self._slot_start = moment - (within - self._starts[self._slot])
