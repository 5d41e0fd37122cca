"""pygame and pygame-ce: a frame begins at Clock.tick, or else when a picture is presented."""

from __future__ import annotations

import sys
from functools import cache, wraps
from typing import Any

from ..engine import Engine
from ..observer import Observer
from ..signs import PATCHED, PRESENTED, TICKED
from ..stand_in import stand_in, subclass
from ..stopwatch import IDLE, LIMITER, SPIN
from .pygame_time import SteeredClock, Timers
from .wrappers import caller, napping, present, timed


class Pygame(Engine):
    def __init__(self, observer: Observer) -> None:
        super().__init__("pygame")
        self.cap: float | None = None
        """Ours, in place of the game's. 0 is no cap."""
        self.timers: Timers | None = None
        self._observer = observer
        self._limiter = SteeredClock(observer.clock)

    def settings(self) -> dict[str, Any]:
        return {"frame_cap": (self._observer.rate if self.cap is None else self.cap) or None}

    def change(self, settings: dict[str, Any], policy: str | None) -> None:
        if "frame_cap" in settings:
            self.cap = settings["frame_cap"] or 0

    def restore(self, settings: dict[str, Any], policy: str | None) -> None:
        self.cap = None

    def is_closing(self) -> bool:
        pygame = sys.modules["pygame"]
        return bool(pygame.display.get_init() and pygame.event.peek(pygame.QUIT))

    def presenting(self, real: Any, is_partial: bool = False) -> Any:
        observer = self._observer

        @wraps(real)
        def presenting(*args: Any, **kwargs: Any) -> Any:
            result = present(observer, real, *args, **kwargs)
            if observer.note_drawn():
                if observer.signs.sign <= PRESENTED and observer.signs.site == caller():
                    # The game has no clock, so any cap is ours.
                    observer.rate = self.cap or 0
                    if self.cap:
                        timed(observer, LIMITER, self._limiter.tick, self.cap)
                is_patch = is_partial and bool(args) and not isinstance(args[0], list)
                observer.beat(PATCHED if is_patch else PRESENTED, caller(), self)
                self.post_timers()
            return result

        return presenting

    def post_timers(self) -> None:
        if self.timers and self._observer.clock.is_ours:
            self.timers.post_due()


@cache
def engine_of(observer: Observer) -> Pygame:
    return Pygame(observer)


def patch(observer: Observer, pygame: Any) -> None:
    engine = engine_of(observer)
    pygame.time.Clock = _clock_class(observer, engine, pygame.time.Clock)
    if hasattr(pygame, "Clock"):
        pygame.Clock = pygame.time.Clock
    pygame.display.flip = engine.presenting(pygame.display.flip)
    pygame.display.update = engine.presenting(pygame.display.update, is_partial=True)
    _patch_display(observer, pygame)
    if hasattr(getattr(pygame, "Window", None), "flip"):
        flip = engine.presenting(pygame.Window.flip)
        pygame.Window = pygame.window.Window = subclass(pygame.Window, flip=flip)
    for name in ("wait", "delay"):
        setattr(pygame.time, name, napping(observer, getattr(pygame.time, name)))
    _patch_idling(observer, pygame)


def patch_timers(observer: Observer, pygame: Any) -> None:
    engine_of(observer).timers = Timers(observer.clock, pygame)


def patch_renderer(observer: Observer, video: Any) -> None:
    real = video.Renderer

    def create(renderer: Any, *args: Any, **kwargs: Any) -> None:
        observer.waits_for_display = bool(kwargs.get("vsync", any(args[3:4])))
        real.__init__(renderer, *args, **kwargs)

    present = engine_of(observer).presenting(real.present)
    video.Renderer = subclass(real, __init__=create, present=present)
    if hasattr(package := sys.modules["pygame._sdl2"], "Renderer"):
        package.Renderer = video.Renderer  # type: ignore[attr-defined]


def _patch_display(observer: Observer, pygame: Any) -> None:
    display, real_set_mode = pygame.display, pygame.display.set_mode
    observer.waits_for_display = False

    def set_mode(*args: Any, **kwargs: Any) -> Any:
        asked = {**dict(zip(("size", "flags", "depth", "display", "vsync"), args)), **kwargs}
        # The original pygame heeds it only for a window that OpenGL or a renderer presents.
        is_heeded = hasattr(pygame, "IS_CE") or asked.get("flags", 0) & (
            pygame.OPENGL | pygame.SCALED
        )
        observer.waits_for_display = bool(asked.get("vsync") and is_heeded)
        return real_set_mode(*args, **kwargs)

    def rate() -> int:
        return round(observer.refresh_rate(real_rate()))

    def rates() -> list[int]:
        return [round(observer.refresh_rate(each)) for each in real_rates()]

    display.set_mode = stand_in(real_set_mode, set_mode)
    if hasattr(display, "get_current_refresh_rate"):
        real_rate, real_rates = display.get_current_refresh_rate, display.get_desktop_refresh_rates
        display.get_current_refresh_rate, display.get_desktop_refresh_rates = rate, rates


def _patch_idling(observer: Observer, pygame: Any) -> None:
    """A game that waits for the player, or has closed its window, has not hung."""
    real_wait, real_quit = pygame.event.wait, pygame.quit

    @wraps(real_wait)
    def wait(*args: Any, **kwargs: Any) -> Any:
        return timed(observer, IDLE, real_wait, *args, **kwargs)

    @wraps(real_quit)
    def close() -> None:
        observer.stopwatch.switch(IDLE)
        real_quit()

    pygame.event.wait, pygame.quit = wait, close


def _clock_class(observer: Observer, engine: Pygame, real_clock: Any) -> type:
    game_clock, stopwatch = observer.clock, observer.stopwatch

    def ticking(real: Any, phase: int) -> Any:
        @wraps(real)
        def tick(self: Clock, framerate: float = 0) -> Any:
            site = caller()
            # A second, uncapped clock that only measures is not the game's limiter.
            if framerate or site == observer.signs.site:
                framerate = framerate if engine.cap is None else engine.cap
                observer.rate = max(framerate, 0)
            observer.pace_if_not_drawn()
            before = stopwatch.switch(LIMITER if game_clock.is_ours else phase)
            try:
                if game_clock.is_ours:
                    self._current = self._steered
                    passed = self._steered.tick(framerate)
                else:
                    passed = real(self._current, framerate)
                    self._steered.follow(self._current)
            finally:
                stopwatch.switch(before)
            if framerate or not observer.rate:
                observer.note_site("cap")
            observer.beat(TICKED, site, engine)
            engine.post_timers()
            return passed

        return tick

    class Clock:
        """Stands in for pygame's, which can be neither patched nor subclassed."""

        tick = ticking(real_clock.tick, LIMITER)
        tick_busy_loop = ticking(real_clock.tick_busy_loop, SPIN)

        def __init__(self) -> None:
            self._current = real_clock()
            self._steered = SteeredClock(game_clock)

        def __getattr__(self, name: str) -> Any:
            return getattr(object.__getattribute__(self, "_current"), name)

        def __repr__(self) -> str:
            return f"<Clock(fps={self.get_fps():.2f})>"

    return Clock
