"""raylib, under its C names and as pyray: a frame begins when EndDrawing returns."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from ..engine import NO_KEYS, Engine
from ..observer import Observer
from ..signs import PRESENTED
from ..stopwatch import LIMITER, PRESENT
from .wrappers import keep_rate, timed

VSYNC_HINT = 0x40
REPLACED = (
    "EndDrawing",
    "SetTargetFPS",
    "GetFrameTime",
    "GetTime",
    "GetFPS",
    "GetMonitorRefreshRate",
)
USED = (*REPLACED, "IsWindowState")


class Raylib(Engine):
    def __init__(self, observer: Observer, library: Any) -> None:
        super().__init__(
            "raylib",
            present="With a target rate raylib presents and sleeps in one call, counted as sleep.",
            keys=NO_KEYS,
        )
        self._observer, self._library = observer, library
        self._cap: int | None = None
        self._own_cap = 0

    def settings(self) -> dict[str, Any]:
        return {"frame_cap": self._observer.rate or None}

    def change(self, settings: dict[str, Any], policy: str | None) -> None:
        if "frame_cap" in settings:
            self._cap = round(settings["frame_cap"] or 0)
            self._set_rate(self._cap)

    def restore(self, settings: dict[str, Any], policy: str | None) -> None:
        self._cap = None
        self._set_rate(self._own_cap)

    def set_target_fps(self, fps: int) -> None:
        self._own_cap = fps
        self._observer.note_site("cap")
        self._set_rate(fps if self._cap is None else self._cap)

    def end_drawing(self) -> None:
        observer = self._observer
        observer.waits_for_display = self._library.IsWindowState(VSYNC_HINT)
        observer.pace()
        timed(observer, LIMITER if observer.rate else PRESENT, self._library.EndDrawing)
        keep_rate(observer)
        observer.note_drawn()
        observer.beat(PRESENTED, None, self)

    def get_frame_time(self) -> float:
        observer = self._observer
        return observer.delta / 1e9 if observer.clock.is_ours else self._library.GetFrameTime()

    def get_time(self) -> float:
        return self._observer.clock.from_engine(self._library.GetTime() * 1e9) / 1e9

    def get_fps(self) -> int:
        delta = self._observer.delta
        return (
            round(1e9 / delta) if delta and self._observer.clock.is_ours else self._library.GetFPS()
        )

    def get_monitor_refresh_rate(self, monitor: int) -> int:
        return round(self._observer.refresh_rate(self._library.GetMonitorRefreshRate(monitor)))

    def _set_rate(self, fps: int) -> None:
        self._library.SetTargetFPS(fps)
        self._observer.rate = max(fps, 0)


def patch(observer: Observer, raylib: Any) -> None:
    engine = Raylib(observer, SimpleNamespace(**{name: getattr(raylib, name) for name in USED}))
    replace(raylib, engine, REPLACED)


def replace(raylib: Any, methods: object, names: Iterable[str]) -> None:
    """Put an object's methods, which have pyray's names, in place of raylib's functions."""
    vars(raylib).update({name: getattr(methods, _python_name(name)) for name in names})


def patch_pyray(observer: Observer, pyray: Any) -> None:
    """It wraps the C functions themselves, and not those that were replaced."""
    for name, function in vars(sys.modules["raylib"]).items():
        if isinstance(function, (MethodType, FunctionType)) and hasattr(pyray.rl, name):
            setattr(pyray, _python_name(name), function)


def _python_name(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z]|[23]D$)", "_", name).lower()
