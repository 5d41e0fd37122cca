"""pyglet: a frame begins when a window is presented, or with no window at a timer."""

from __future__ import annotations

import sys
from functools import cache, wraps
from typing import Any

from ..engine import Engine
from ..observer import Observer
from ..signs import PRESENTED, TIMER
from ..stopwatch import IDLE, LIMITER, PRESENT, WORK
from .wrappers import present, timed


class Pyglet(Engine):
    def __init__(self, observer: Observer) -> None:
        super().__init__("pyglet", settings="This game does not let pyglet.app.run time its draws.")
        self.redraw: tuple[Any, Any] | None = None
        """The clock and the function with which pyglet.app.run draws."""
        self.calling: Any = None
        """The clock that is calling its timers."""
        self._observer = observer

    def settings(self) -> dict[str, Any]:
        has_cap = self.redraw and self._observer.signs.sign >= PRESENTED
        return {"frame_cap": self._observer.rate or None} if has_cap else {}

    def change(self, settings: dict[str, Any], policy: str | None) -> None:
        if "frame_cap" in settings and self.redraw:
            (clock, redraw), cap = self.redraw, settings["frame_cap"]
            clock.unschedule(redraw)
            if cap:
                clock.schedule_interval(redraw, 1 / cap)
            else:
                clock.schedule(redraw)

    def timer_rate(self) -> float:
        timer = self.calling and self.calling._current_interval_item
        if not timer or self._observer.signs.sign == TIMER or _redraws(timer.func):
            return 0
        is_due = timer.interval and timer.next_ts <= self.calling.last_ts
        return round(1 / timer.interval, 6) if is_due else 0

    def presented(self, window: object) -> None:
        if self._observer.note_drawn():
            self._observer.beat(PRESENTED, id(window), self)


@cache
def engine_of(observer: Observer) -> Pyglet:
    return Pyglet(observer)


def patch_window(observer: Observer, module: Any) -> None:
    engine = engine_of(observer)
    name = "present" if hasattr(module.Window, "present") else "flip"
    real_present, real_dispatch = getattr(module.Window, name), module.BaseWindow.dispatch_event

    @wraps(real_present)
    def flip(window: Any) -> None:
        observer.waits_for_display = bool(window.vsync)
        present(observer, real_present, window)
        engine.presented(window)

    @wraps(real_dispatch)
    def dispatch_event(window: Any, *args: Any) -> Any:
        # Input is handled inside the event loop's wait, but is the game's work.
        if observer.stopwatch.phase in (LIMITER, IDLE):
            return timed(observer, WORK, real_dispatch, window, *args)
        return real_dispatch(window, *args)

    setattr(module.Window, name, flip)
    module.BaseWindow.dispatch_event = dispatch_event


def patch_context(observer: Observer, module: Any) -> None:
    """pyglet 3's own loop presents through the window's context, and not through the window."""
    engine, real = engine_of(observer), module.SurfaceContext.frame_end

    @wraps(real)
    def frame_end(context: Any) -> None:
        if observer.stopwatch.phase == PRESENT or not getattr(context, "_frame_active", True):
            real(context)
        else:
            observer.waits_for_display = bool(context.window.vsync)
            present(observer, real, context)
            engine.presented(context.window)

    module.SurfaceContext.frame_end = frame_end


def patch_loop(observer: Observer, module: Any) -> None:
    """Between one call of `idle` and the next, the event loop waits."""
    real = module.EventLoop.idle

    @wraps(real)
    def idle(loop: Any) -> Any:
        observer.stopwatch.switch(WORK)
        timeout = real(loop)
        observer.stopwatch.switch(IDLE if timeout is None or loop.has_exit else LIMITER)
        return timeout

    module.EventLoop.idle = idle


def patch_clock(observer: Observer, module: Any) -> None:
    engine, real_call = engine_of(observer), module.Clock.call_scheduled_functions

    def scheduling(real: Any, rate_of: Any) -> Any:
        @wraps(real)
        def schedule(clock: Any, func: Any, *args: Any, **kwargs: Any) -> Any:
            if _redraws(func) and "arcade" not in sys.modules:
                if not engine.redraw:
                    observer.note_site("cap")
                engine.redraw, observer.rate = (clock, func), rate_of(*args, **kwargs)
            return real(clock, func, *args, **kwargs)

        return schedule

    @wraps(real_call)
    def call_scheduled_functions(clock: Any, dt: float) -> Any:
        windows = getattr(sys.modules.get("pyglet.app"), "windows", ())
        if not windows and observer.signs.sign <= TIMER and (timer := _fastest_timer(clock)):
            observer.rate = 1 / timer.interval
            if timer.next_ts <= (clock.last_ts or clock.time()):
                observer.beat(TIMER, id(clock), engine)
        engine.calling = clock
        try:
            return real_call(clock, dt)
        finally:
            engine.calling = None

    clock = module.Clock
    clock.call_scheduled_functions = call_scheduled_functions
    clock.schedule = scheduling(clock.schedule, lambda: 0)
    clock.schedule_interval = scheduling(
        clock.schedule_interval, lambda interval: 1 / interval if interval else 0
    )


def _redraws(function: object) -> bool:
    return getattr(function, "__name__", "") == "_redraw_windows"


def _fastest_timer(clock: Any) -> Any:
    timers = [t for t in clock._schedule_interval_items if t.interval and not _redraws(t.func)]
    return min(timers, key=lambda timer: (timer.interval, id(timer)), default=None)
