"""The virtual clock, and the standard library's clocks replaced by it."""

from __future__ import annotations

import sys
import time
from _thread import get_ident
from collections.abc import Callable
from functools import partial
from typing import Any

from ..clocks import MS, Clock
from ..imports import ImportWatcher
from ..stand_in import stand_in, subclass
from .game_files import GameFiles
from .threads import Threads

SECOND = 1000 * MS
EPOCH = 1_750_000_000  # the same date on every run, as games seed from it
UPTIME = 1000  # where the monotonic clocks start
# A read takes a moment, or a frame's time could be zero and a busy-wait would never end.
READ = 100
SPIN = 20_000
SPIN_READS = 50_000  # more in one frame than even a read for each sprite explains
SPIN_READS_AGAIN = 20  # once a game is known to spin
# In a stopped frame, these waits are a limiter's. More or longer ones wait for something to happen.
MOST_SKIPPED, LONGEST_SKIPPED = 3, 500 * MS
# These time other processes, which run in real time.
REAL_TIME_MODULES = {"subprocess", "selectors", "multiprocessing.connection"}


class VirtualClock(Clock):
    """Time that passes only when the game waits."""

    def __init__(self, after_wait: Callable[[], None]) -> None:
        super().__init__()
        self.is_ours, self.now = True, self._read
        self.thread = get_ident()
        """The thread that runs the loop."""
        self.threads = Threads(self.exact, self._advance, self._granted)
        self.waited = 0
        """How long the game has asked to wait, in all."""
        self.is_read = False
        """By the game itself, which may then time its own frames."""
        self.uncontrolled: set[str] = set()
        self._after_wait = after_wait
        self._time = self._shown = self._reads = self._skips = self._stopped_until = 0
        self._spin_after = SPIN_READS

    def exact(self) -> int:
        return self._time

    def from_engine(self, reading: float) -> float:
        self.is_read = True
        return self._read()

    def wait(self, nanoseconds: float) -> None:
        self.spend(self._granted(nanoseconds))

    def spend(self, nanoseconds: float) -> None:
        """Let time pass that the game did not ask for, as a slow machine does."""
        if self.threads.any_started:
            self.threads.sleep(max(round(nanoseconds), 0))
        else:
            self._advance(self._time + round(nanoseconds))

    def begin_frame(self, stopped_for: float) -> None:
        """`stopped_for` is the length of a frame in which the clock stands still, or 0."""
        self._reads, self._skips = 0, MOST_SKIPPED if stopped_for else 0
        self._stopped_until = self._time + round(stopped_for)
        self.thread, self.threads.loop = get_ident(), self.threads.current()

    def end_stop(self) -> None:
        """Let the little time pass that a stopped frame has."""
        self.spend(self._stopped_until - self._time)

    def _granted(self, nanoseconds: float) -> float:
        """How long a wait that the game asks for will take."""
        if get_ident() != self.thread or nanoseconds <= 0:
            return nanoseconds
        self.waited += round(nanoseconds)
        if not self._skips or nanoseconds > LONGEST_SKIPPED:
            return nanoseconds
        self._skips -= 1
        return max(self._stopped_until - self._time, 0)

    def _advance(self, moment: int) -> None:
        self._time = max(self._time, moment)
        self._after_wait()

    def _read(self) -> int:
        if get_ident() != self.thread:
            return max(self._shown, self._with_noise(self._time))
        self._reads += 1
        if self._reads > self._spin_after:
            self._spin_after, self.waited = SPIN_READS_AGAIN, self.waited + SPIN
            self.spend(SPIN)
        self._time += READ
        self._shown = max(self._with_noise(self._time), self._shown + READ)
        return self._shown


def replace_clocks(clock: VirtualClock, files: GameFiles) -> None:
    def sleep(seconds: float) -> None:
        if seconds < 0 or sys._getframe(1).f_globals.get("__name__") in REAL_TIME_MODULES:
            real_sleep(seconds)
        else:
            clock.wait(seconds * SECOND)

    def replace(name: str, start: int) -> None:
        real = getattr(time, name)

        def seconds() -> float:
            caller = sys._getframe(1)
            if caller.f_globals.get("__name__") in REAL_TIME_MODULES:
                return float(real())
            clock.is_read = clock.is_read or files.owns(caller.f_code.co_filename)
            return start + clock.now() / SECOND

        def nanoseconds() -> int:
            clock.is_read = True
            return start * SECOND + clock.now()

        setattr(time, name, stand_in(real, seconds))
        setattr(time, f"{name}_ns", stand_in(getattr(time, f"{name}_ns"), nanoseconds))

    def patch_threading(threading: Any) -> None:
        threading._time = time.monotonic
        clock.threads.patch_threading(threading)

    def patch_queue(queue: Any) -> None:
        queue.time, queue.SimpleQueue = time.monotonic, queue._PySimpleQueue

    def report(name: str) -> None:
        real = getattr(time, name)

        def read(*arguments: Any) -> Any:
            if files.owns(sys._getframe(1).f_code.co_filename):
                clock.uncontrolled.add(f"time.{name}")
            return real(*arguments)

        setattr(time, name, stand_in(real, read))

    real_sleep = time.sleep
    time.sleep = stand_in(real_sleep, sleep)
    replace("time", EPOCH)
    replace("monotonic", UPTIME)
    replace("perf_counter", UPTIME)
    for name in ("process_time", "thread_time", "clock_gettime"):
        if hasattr(time, name):
            report(name)
    patches = {"threading": patch_threading, "queue": patch_queue}
    ImportWatcher({**patches, "datetime": partial(_replace_datetime, clock)}).install()


def _replace_datetime(clock: VirtualClock, datetime: Any) -> None:
    def now(cls: Any, tz: object = None) -> Any:
        clock.is_read = True
        return cls.fromtimestamp(EPOCH + clock.now() / SECOND, tz)

    def utcnow(cls: Any) -> Any:
        return cls.now(datetime.timezone.utc).replace(tzinfo=None)

    methods = {"now": classmethod(now), "utcnow": classmethod(utcnow)}
    datetime.datetime = subclass(datetime.datetime, __slots__=(), **methods)
