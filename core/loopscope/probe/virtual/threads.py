"""Lets all of a game's threads wait on the virtual clock.

Time moves only while every thread waits, and then straight to the first that is due. So threads
take their turns in the same order on any machine, under any load.
"""

from __future__ import annotations

import heapq
import os
from _thread import RLock, allocate_lock
from collections import Counter
from collections.abc import Callable
from itertools import count
from time import monotonic, process_time
from typing import Any

POLL_SECONDS = 0.02
# A thread is no longer waited for once it has been blocked on something real, such as a pipe, or
# has computed without a pause, for this long.
BLOCKED_SECONDS, BLOCKED_CPU_SHARE = 0.15, 0.01
COMPUTING_SECONDS = 3.0
MOST_STALLS = 3  # after these, it is left to run in real time


class Threads:
    def __init__(
        self,
        exact: Callable[[], int],
        advance: Callable[[int], None],
        granted: Callable[[float], float],
    ) -> None:
        self.any_started = False
        self.loop: Any = None
        """The thread that gives the frames. It is always waited for."""
        self.unpaced: set[Any] = set()
        """Those that worked on while time moved."""
        self._exact, self._advance, self._granted = exact, advance, granted
        self._threading: Any = None
        self._stalls: Counter[Any] = Counter()
        self._order = count()
        self._forget()

    def current(self) -> Any:
        return self._threading and self._threading.current_thread()

    def sleep(self, nanoseconds: int) -> None:
        self._wait(_Waiter(self), self._exact() + nanoseconds)

    def patch_threading(self, threading: Any) -> None:
        """Events, queues, semaphores, timers and futures all wait on a Condition."""
        self._threading, thread_class = threading, threading.Thread
        real_start, real_run = thread_class.start, thread_class._bootstrap_inner
        real_join, real_wait = thread_class.join, threading.Condition.wait

        def wait(condition: Any, timeout: float | None = None) -> bool:
            if not condition._is_owned() or (timeout is not None and timeout <= 0):
                return bool(real_wait(condition, timeout))
            due = None if timeout is None else self._exact() + int(self._granted(timeout * 1e9)) + 1
            waiter = _Waiter(self)
            condition._waiters.append(waiter)
            state = condition._release_save()
            try:
                self._wait(waiter, due)
            finally:
                condition._acquire_restore(state)
                if waiter in condition._waiters:
                    condition._waiters.remove(waiter)
            return waiter.is_notified

        def start(thread: Any) -> None:
            if not thread._started.is_set():
                thread._loopscope_ended = threading.Event()
                with self._lock:
                    self.any_started = True
                    self._busy.update((thread, self.current()))
            real_start(thread)

        def run(thread: Any) -> None:
            try:
                real_run(thread)
            finally:
                thread._loopscope_ended.set()
                with self._lock:
                    self._busy.discard(thread)
                    self._move_on()

        def join(thread: Any, timeout: float | None = None) -> None:
            ended = getattr(thread, "_loopscope_ended", None)
            if ended is None or thread is self.current():
                real_join(thread, timeout)
            elif ended.wait(timeout):
                real_join(thread)

        thread_class.start, thread_class._bootstrap_inner, thread_class.join = start, run, join
        threading.Condition.wait = wait
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def wake(self, waiter: _Waiter) -> None:
        with self._lock:
            if not waiter.is_awake:
                waiter.is_awake = True
                if self._stalls[waiter.thread] < MOST_STALLS or waiter.thread is self.loop:
                    self._busy.add(waiter.thread)
                waiter.lock.release()

    def _forget(self) -> None:
        self._lock = RLock()
        self._busy: set[Any] = set()
        self._sleepers: list[tuple[int, int, _Waiter]] = []
        self._since = (0.0, 0.0)

    def _wait(self, waiter: _Waiter, due: int | None) -> None:
        with self._lock:
            if not waiter.is_awake:
                self._busy.discard(waiter.thread)
                if due is not None:
                    heapq.heappush(self._sleepers, (due, next(self._order), waiter))
                self._move_on()
        while not waiter.lock.acquire(timeout=-1 if due is None else POLL_SECONDS):
            with self._lock:
                self._give_up_on_stalled()

    def _move_on(self) -> None:
        self._since = monotonic(), process_time()
        while self._sleepers and not self._busy:
            due, _, waiter = heapq.heappop(self._sleepers)
            if not waiter.is_awake:
                self._advance(due)
                self.wake(waiter)

    def _give_up_on_stalled(self) -> None:
        if self.loop in self._busy and self.loop.is_alive():
            return
        seconds, computed = monotonic() - self._since[0], process_time() - self._since[1]
        is_blocked = seconds > BLOCKED_SECONDS and computed < BLOCKED_CPU_SHARE * seconds
        is_computing = computed > COMPUTING_SECONDS and self.loop is not None
        if is_blocked or is_computing:
            self._stalls.update(self._busy)
            stalled_often = (each for each in self._busy if self._stalls[each] >= MOST_STALLS)
            self.unpaced.update(self._busy if is_computing else stalled_often)
            self._busy.clear()
            self._move_on()


class _Waiter:
    """Takes the place of the lock that a Condition releases to notify a thread."""

    def __init__(self, threads: Threads) -> None:
        self.thread, self._threads = threads.current(), threads
        self.is_awake = self.is_notified = False
        self.lock = allocate_lock()
        self.lock.acquire()

    def release(self) -> None:
        self.is_notified = True
        self._threads.wake(self)
