"""Panda3D: a frame begins when ShowBase has rendered the one before."""

from __future__ import annotations

import sys
from functools import wraps
from typing import Any

from ..engine import NO_KEYS, Engine
from ..observer import Observer
from ..signs import PRESENTED
from .wrappers import present

RENDER_TASK = "_ShowBase__igLoop"


class Panda3D(Engine):
    def __init__(self, clocks: Any) -> None:
        super().__init__(
            "panda3d",
            settings="Panda3D does not tell its frame cap, so none is offered.",
            sleep="Panda3D renders, presents and sleeps in one call, counted as presenting.",
            keys=NO_KEYS,
        )
        self._clocks = clocks

    def after_hold(self, nanoseconds: int) -> None:
        clock = self._clocks.getGlobalClock()
        clock.setRealTime(clock.getRealTime() - nanoseconds / 1e9)


def patch(observer: Observer, module: Any) -> None:
    engine = Panda3D(module.ClockObject)
    real = getattr(module.ShowBase, RENDER_TASK)
    sync_video = sys.modules["panda3d.core"].ConfigVariableBool("sync-video")

    @wraps(real)
    def render(base: Any, task: Any) -> Any:
        observer.waits_for_display = bool(sync_video)
        result = present(observer, real, base, task)
        observer.note_drawn()
        observer.beat(PRESENTED, id(base), engine)
        return result

    setattr(module.ShowBase, RENDER_TASK, render)
