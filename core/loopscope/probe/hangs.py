"""Notes where a game is when its frames stop coming. All but `finish` runs on the sampler."""

from __future__ import annotations

from time import perf_counter_ns

from .clocks import MS
from .places import Stack, stack_data
from .steering import Steering
from .stopwatch import BUSY, HELD
from .taping import Taping

STALLED = 300 * MS  # the frames before this one are written out, in case the game is killed
HUNG = 2000 * MS  # no game that is running takes this long over one frame
AGAIN = 1.25  # a hang is noted anew each time that it has grown by this much


class Hangs:
    def __init__(self, observer: Taping, steering: Steering) -> None:
        self._observer, self._steering = observer, steering
        self._frame_began = 0
        self._next_note = 0.0
        self._stack: Stack | None = None

    def look(self, age: int) -> bool:
        """The sampler's callback. Returns whether there is still a game to watch."""
        observer = self._observer
        if age > STALLED and observer.stopwatch.phase != HELD:
            with observer.tape.lock:
                if observer.active:
                    self._stalled()
        return observer.active

    def finish(self, error: BaseException | None) -> None:
        """Write the last of the tape. A game that then ended by itself did not hang."""
        observer = self._observer
        self._steering.listen()
        noted = self._stack is not None and self._is_same_frame()
        if noted or observer.last_row_is_whole:
            observer.close_last_row()
        observer.tape.flush()
        interrupted = self._steering.signalled or isinstance(error, KeyboardInterrupt)
        if noted and (interrupted or observer.is_due()):
            self._note(perf_counter_ns() - self._frame_began)

    def _is_same_frame(self) -> bool:
        sampler = self._observer.sampler
        return sampler is not None and sampler.frame_began == self._frame_began

    def _stalled(self) -> None:
        observer, sampler = self._observer, self._observer.sampler
        if not sampler or not observer.tape.begun:
            return
        if not self._is_same_frame():
            self._frame_began, self._next_note, self._stack = sampler.frame_began, HUNG, None
            observer.tape.flush()
        age = perf_counter_ns() - self._frame_began
        if age < HUNG:
            return
        self._steering.listen()
        if age >= self._next_note and observer.stopwatch.phase in BUSY:
            self._next_note, self._stack = age * AGAIN, sampler.game_stack()
            self._note(age)
        if observer.is_due():
            observer.stop()  # the game will not come back to do it, and is about to be ended

    def _note(self, age: int) -> None:
        tape = self._observer.tape
        tape.event("hang", {"ms": round(age / MS), **stack_data(self._stack or ())}, offset=-1)
        tape.flush()
