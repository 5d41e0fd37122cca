"""What the system knows of where the game's time went, and how long its collections took."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress
from time import perf_counter_ns, process_time_ns, thread_time_ns

from .clocks import MS
from .places import Stack, here
from .sampler import Sampler

NOTABLE_COLLECTION = MS


class Meters:
    """Make it, and read it, on the game's thread."""

    def __init__(self, sampler: Sampler) -> None:
        self.collected = 0
        self.longest_collection: tuple[int, Stack] = (0, ())
        self._sampler = sampler
        self._collection_began = 0
        self._scheduler: int | None = None
        if sys.platform == "linux":
            with suppress(OSError):
                self._scheduler = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
        self._totals = self._read_totals()
        gc.callbacks.append(self._on_collection)

    def close(self) -> None:
        with suppress(ValueError):
            gc.callbacks.remove(self._on_collection)

    def read(self) -> tuple[int, int, int]:
        """Since the last reading: this thread's CPU time, the others', and its wait for a core."""
        before, now = self._totals, self._read_totals()
        self._totals, self.collected, self.longest_collection = now, 0, (0, ())
        return now[0] - before[0], max(now[1] - before[1], 0), max(now[2] - before[2], 0)

    def _read_totals(self) -> tuple[int, int, int]:
        own, queued = thread_time_ns(), 0
        others = process_time_ns() - own
        if sys.platform == "linux" and self._scheduler is not None:
            try:
                queued = int(os.pread(self._scheduler, 64, 0).split()[1])
            except (OSError, ValueError, IndexError):
                self._scheduler = None
        return own, others, queued

    def _on_collection(self, phase: str, info: object) -> None:
        if phase == "start":
            self._collection_began, self._sampler.collecting = perf_counter_ns(), True
        elif self._sampler.collecting:
            took = perf_counter_ns() - self._collection_began
            self.collected += took
            if took > NOTABLE_COLLECTION and took > self.longest_collection[0]:
                self.longest_collection = took, here()
            self._sampler.collecting = False
