"""Arcade: a frame begins with the window's updates. Its draws are pyglet's to report."""

from __future__ import annotations

from functools import wraps
from time import perf_counter_ns
from typing import Any

from ..engine import Engine
from ..observer import Observer, Update
from ..signs import DISPATCHED
from .time_use import BY_DELTA, BY_FRAME, time_use


class Arcade(Engine):
    def __init__(self, observer: Observer, module: Any) -> None:
        super().__init__("arcade")
        self.window: Any = None
        self._observer, self._module = observer, module
        self.update_rate = 0.0
        """Seconds. Arcade 2 does not keep it."""

    def handlers(self, name: str) -> list[Any]:
        """The game's own. Arcade sends every event to every game, whether it listens or not."""
        unused = [getattr(owner, name, None) for owner in (self._module.Window, self._module.View)]
        found = (getattr(owner, name, None) for owner in (self.window, self.window.current_view))
        return [each for each in found if each and getattr(each, "__func__", each) not in unused]

    def name_loop(self) -> None:
        """Say which of Loopscope's policies models this game, so that advice is in its terms."""
        settings = self._fixed_settings()
        # A tape with settings that are out of range would be refused.
        if 0.1 <= settings["delta"] <= 1000 and 0 <= (settings["fixed_frame_cap"] or 0) <= 100_000:
            self.policy = "arcade"
            self._observer.name_loop("arcade", settings)

    def settings(self) -> dict[str, Any]:
        periods = {"update_rate": self.update_rate, "draw_rate": self._draw_rate()}
        rates = {name: round(1 / period, 6) for name, period in periods.items() if period}
        return {**rates, **(self._fixed_settings() if self.policy else {})}

    def change(self, settings: dict[str, Any], policy: str | None) -> None:
        window = self.window
        update = 1 / settings["update_rate"] if "update_rate" in settings else self.update_rate
        draw = 1 / settings["draw_rate"] if "draw_rate" in settings else self._draw_rate()
        if hasattr(window, "_dispatch_frame") and draw < update:
            # One timer does both, so it cannot draw more often than it updates.
            update = draw = update if "update_rate" in settings else draw
        if update != self.update_rate:
            window.set_update_rate(update)
        if draw != self._draw_rate():
            window.set_draw_rate(draw)
        if "delta" in settings:
            step = settings["delta"] / 1000
            window._fixed_rate = self._module.GLOBAL_FIXED_CLOCK._fixed_rate = step
        if "fixed_frame_cap" in settings:
            window._fixed_frame_cap = settings["fixed_frame_cap"]

    def _draw_rate(self) -> float:
        return getattr(self.window, "_draw_rate", 0.0)

    def _fixed_settings(self) -> dict[str, Any]:
        cap = self.window._fixed_frame_cap
        return {"delta": float(self.window._fixed_rate * 1000), "fixed_frame_cap": cap and int(cap)}


def patch(observer: Observer, module: Any) -> None:
    engine, window_class = Arcade(observer, module), module.Window
    real_updates, real_event = window_class._dispatch_updates, window_class.dispatch_event
    real_set_rate = window_class.set_update_rate
    counts_on_update: bool | None = None

    @wraps(real_set_rate)
    def set_update_rate(window: Any, rate: float) -> Any:
        if not engine.window:
            observer.note_site("cap")
        engine.update_rate = rate
        return real_set_rate(window, rate)

    @wraps(real_updates)
    def dispatch_updates(window: Any, *args: Any, **kwargs: Any) -> Any:
        engine.window = window
        engine.update_rate = getattr(window, "_update_rate", engine.update_rate)
        observer.rate = round(1 / engine.update_rate, 6) if engine.update_rate else 0
        observer.waits_for_display = bool(window.vsync)
        observer.beat(DISPATCHED, id(window), engine)
        return real_updates(window, *args, **kwargs)

    def on_update(window: Any, handlers: list[Any], *args: Any) -> Any:
        """It is the game's update unless it has a surer one, or hides how far it advances."""
        nonlocal counts_on_update
        uses, began = set(map(time_use, handlers)), perf_counter_ns()
        result = real_event(window, *args)
        if observer.has_updated and not counts_on_update:
            return result
        if counts_on_update is None:
            counts_on_update = uses in ({BY_DELTA}, {BY_FRAME})
        if observer.updates:
            counts_on_update = False
        elif counts_on_update:
            step = engine.update_rate if uses == {BY_FRAME} else args[1]
            observer.has_updated = True
            observer.end_update(began, id(window), step * 1000)
            observer.note_site("step", handlers[-1])
        return result

    @wraps(real_event)
    def dispatch_event(window: Any, *args: Any) -> Any:
        if window is engine.window and args[0] in ("on_fixed_update", "on_update"):
            fixed = engine.handlers("on_fixed_update")
            if fixed and args[0] == "on_fixed_update":
                engine.name_loop()
                observer.note_site("step", fixed[-1])
                with Update(observer, id(window), args[1] * 1000):
                    return real_event(window, *args)
            if not fixed and args[0] == "on_update" and (handlers := engine.handlers("on_update")):
                return on_update(window, handlers, *args)
        return real_event(window, *args)

    window_class.set_update_rate = set_update_rate
    window_class._dispatch_updates = dispatch_updates
    window_class.dispatch_event = dispatch_event
