"""Runs a policy's drivers in plain Python or compiled, whichever will finish sooner."""

import threading
from collections import Counter
from copy import copy
from typing import Any

import numpy as np

from loopscope.devices.schedule import Schedule
from loopscope.frame import Frame
from loopscope.loop import Loop
from loopscope.policies import Policy, State
from loopscope.replay import drivers
from loopscope.replay.drivers import Arrivals, Work
from loopscope.tapes.columns import Floats, Results

WORTH_COMPILING = 120_000
"""Plain Python plays about this many frames in the time that Numba takes to load."""

_frames_played: Counter[Policy] = Counter()
_loading = threading.Lock()


def effort(loop: Loop, frames: int, duration: float) -> int:
    """About how many frames' worth of work a replay is."""
    step = getattr(loop.settings, "delta", None) or getattr(loop.settings, "interval", 16.0)
    return frames + int(duration * max(loop.time_scale, 1) / step / 8)


class Player:
    """Holds a policy's state from one stretch of frames to the next."""

    def __init__(self, policy: Policy, effort: int, compiled: bool | None = None) -> None:
        if compiled is None:
            # Many small jobs add up to one that is worth it.
            _frames_played[policy] += effort
            compiled = _frames_played[policy] > WORTH_COMPILING
        self._policy = policy
        self._compiled: Any = None
        self._drivers = drivers.build(policy)
        if compiled:
            with _loading:
                from loopscope.replay import compiled as module

                self._compiled, self._drivers = module, module.compile_drivers(policy)
        self._frame = self._own(Frame())
        self._fresh = self._own(policy.state(time_buffer=policy.start_buffer or 0.0))
        self.start(None)

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def start(self, state: State | None) -> None:
        """Go on from `state`, or with None from the start, priming frame first."""
        initial = self._fresh if state is None else self._own(state)
        self._state = initial.copy() if self._compiled else _duplicate(initial)

    @property
    def state(self) -> State:
        if not self._compiled:
            return _duplicate(self._state)
        state: State = self._compiled.unpack(self._state, self._policy.state)
        return state

    def hold(self, loop: Loop, deltas: Floats, work: Work, results: Results) -> None:
        self._drivers.hold(*self._arguments(loop, deltas, work, results))

    def react(self, loop: Loop, schedule: Schedule, arrivals: Arrivals, results: Results) -> int:
        return self._drivers.react(*self._arguments(loop, schedule, arrivals, results))

    def _own(self, value: Any) -> Any:
        return self._compiled.pack(value) if self._compiled else value

    def _arguments(self, loop: Loop, *columns: Any) -> Any:
        columns = columns if self._compiled else tuple(map(_as_python, columns))
        return self._state, self._own(loop.settings), self._frame, *columns


def _duplicate(state: State) -> State:
    twin = copy(state)
    for name in state.__struct_fields__:
        setattr(twin, name, copy(getattr(state, name)))
    return twin


def _as_python(value: Any) -> Any:
    """Indexing a memoryview gives Python numbers, which are several times faster than NumPy's."""
    if isinstance(value, np.ndarray):
        return value.data
    return type(value)(*map(_as_python, value)) if isinstance(value, tuple) else value
