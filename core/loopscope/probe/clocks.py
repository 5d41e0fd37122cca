"""The time that the game sees, in nanoseconds."""

from __future__ import annotations

import time
from collections.abc import Callable
from time import perf_counter_ns, sleep

from .stand_in import stand_in

MS = 1_000_000  # the probe counts nanoseconds
SPIN = MS // 2  # a sleep may overshoot by this much, so the end of a precise wait is spun


class Clock:
    def __init__(self) -> None:
        self.now: Callable[[], int] = perf_counter_ns
        """The time as the game sees it: with the device's error, but never going back."""
        self.is_ours = False
        """It is no longer the real time, so the engines' own clocks must not be used."""
        self.on_ours: list[Callable[[], None]] = []
        self.noise = self.grain = 0

    def exact(self) -> int:
        """The time without a device's noise."""
        raise NotImplementedError

    def wait(self, nanoseconds: float) -> None:
        raise NotImplementedError

    def from_engine(self, reading: float) -> float:
        """What an engine's own clock should read, given what it does."""
        raise NotImplementedError

    def _with_noise(self, exact: int) -> int:
        noisy = exact + self.noise
        return noisy - noisy % self.grain if self.grain else noisy


class RealClock(Clock):
    """Real time, less the periods in which we paused the game."""

    def __init__(self) -> None:
        super().__init__()
        self._held = self._held_at = self._latest = 0
        self._readers: list[_Reader] = []

    def install(self) -> None:
        """Stand in for the `time` module's clocks, before the game takes them for itself."""
        for name in ("time", "monotonic", "perf_counter"):
            seconds, nanoseconds = getattr(time, name), getattr(time, f"{name}_ns")
            reader = _Reader(self, seconds, nanoseconds)
            self._readers.append(reader)
            setattr(time, name, stand_in(seconds, reader.seconds))
            setattr(time, f"{name}_ns", stand_in(nanoseconds, reader.nanoseconds))

    def hold(self) -> None:
        if not self.is_ours:
            for reader in self._readers:
                reader.align()
            self.is_ours, self.now = True, self._our_now
            for callback in self.on_ours:
                callback()
        self._held_at = perf_counter_ns()

    def release(self) -> None:
        self._held += perf_counter_ns() - self._held_at
        self._held_at = 0

    def exact(self) -> int:
        return (self._held_at or perf_counter_ns()) - self._held

    def wait(self, nanoseconds: float) -> None:
        until = perf_counter_ns() + nanoseconds
        if nanoseconds > SPIN:
            sleep((nanoseconds - SPIN) / 1e9)
        while perf_counter_ns() < until:
            pass

    def from_engine(self, reading: float) -> float:
        return reading - (perf_counter_ns() - self.now()) if reading and self.is_ours else reading

    def _our_now(self) -> int:
        self._latest = max(self._latest, self._with_noise(self.exact()))
        return self._latest


class _Reader:
    def __init__(
        self, clock: Clock, seconds: Callable[[], float], nanoseconds: Callable[[], int]
    ) -> None:
        self._clock, self._seconds, self._nanoseconds = clock, seconds, nanoseconds
        self._origin = 0

    def align(self) -> None:
        ours = perf_counter_ns()  # read first, so that the game's clock cannot step back
        self._origin = self._nanoseconds() - ours

    def seconds(self) -> float:
        return self.nanoseconds() / 1e9 if self._clock.is_ours else self._seconds()

    def nanoseconds(self) -> int:
        return self._origin + self._clock.now() if self._clock.is_ours else self._nanoseconds()
