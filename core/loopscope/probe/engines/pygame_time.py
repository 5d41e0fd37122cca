"""pygame's clock and timers run on SDL's time, which cannot be held. These take their place."""

from __future__ import annotations

from typing import Any

from ..clocks import MS, Clock
from ..stand_in import stand_in

FPS_FRAMES = 10  # pygame averages its frame rate over this many


class SteeredClock:
    """pygame.time.Clock on the game's time. Like it, it counts whole milliseconds."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last = self._counted_from = clock.now() // MS
        self._time = self._raw_time = self._counted = 0
        self._fps = 0.0
        self._real: Any = None

    def follow(self, real: Any) -> None:
        """pygame's own has just ticked. This one may have to go on from there."""
        self._last = self._counted_from = self._clock.now() // MS
        self._real = real

    def tick(self, framerate: float) -> int:
        self._raw_time = self._clock.now() // MS - self._last
        if framerate > 0:
            self._clock.wait((int(1000 / framerate) - self._raw_time) * MS)
        now = self._clock.now() // MS
        self._time, self._last = now - self._last, now
        self._counted += 1
        if self._counted >= FPS_FRAMES and now > self._counted_from:
            self._fps = 1000 * self._counted / (now - self._counted_from)
            self._counted, self._counted_from = 0, now
        return self._time

    def get_time(self) -> int:
        return self._time

    def get_rawtime(self) -> int:
        return self._raw_time

    def get_fps(self) -> float:
        return self._fps or (self._real.get_fps() if self._real else 0.0)


class _Timer:
    def __init__(self, event: Any, period: int, loops: int, now: int) -> None:
        self.event, self.period, self.due = event, period, now + period
        self.last = now + period * loops if loops > 0 else float("inf")


class Timers:
    """get_ticks and set_timer. SDL keeps the timers until the game's clock becomes ours."""

    def __init__(self, clock: Clock, pygame: Any) -> None:
        self._clock, self._pygame = clock, pygame
        self._timers: dict[int, _Timer] = {}
        self._set_real_timer = real_timer = pygame.time.set_timer
        real_ticks, latest = pygame.time.get_ticks, 0

        def get_ticks() -> int:
            nonlocal latest
            latest = max(latest, int(clock.from_engine(real_ticks() * MS) // MS))
            return latest

        def set_timer(event: Any, millis: int, loops: int = 0) -> None:
            real_timer(event, 0 if clock.is_ours else millis, loops)
            event = event if hasattr(event, "type") else pygame.event.Event(event)
            self._timers.pop(event.type, None)
            if millis > 0:
                self._timers[event.type] = _Timer(event, int(millis) * MS, loops, clock.now())

        pygame.time.get_ticks = stand_in(real_ticks, get_ticks)
        pygame.time.set_timer = stand_in(real_timer, set_timer)
        clock.on_ours.append(self._take_over)

    def post_due(self) -> None:
        now = self._clock.now()
        for timer in list(self._timers.values()):
            while timer.due <= min(now, timer.last) and self._pygame.display.get_init():
                timer.due += timer.period
                self._pygame.event.post(timer.event)

    def _take_over(self) -> None:
        now = self._clock.now()
        if not self._pygame.display.get_init():
            self._timers.clear()
        for kind, timer in self._timers.items():
            self._set_real_timer(kind, 0)
            timer.due += max((now - timer.due) // timer.period + 1, 0) * timer.period
