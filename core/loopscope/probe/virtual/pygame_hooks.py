"""pygame, pygame-ce and Pygame Zero on the virtual clock, with scripted input."""

from __future__ import annotations

import io
import os
import sys
from collections import deque
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from .pictures import WIDTH
from .pygame_input import ScriptedInput
from .session import PATCHED, POLLED, PRESENTED, TICKED, Session

FPS_FRAMES = 10  # pygame averages over this many
EVENT_WAIT_SECONDS = 0.001


def _site() -> object:
    """The place in the code that called a patched function."""
    frame = sys._getframe(2)
    return frame.f_code.co_filename, frame.f_lineno


def _pygame(session: Session, pygame: Any) -> None:
    name = "pygame-ce" if getattr(pygame, "IS_CE", False) else "pygame"
    session.facts.setdefault("engine", name)
    session.facts["follows_display"] = False
    _time(session, pygame)
    _display(session, pygame)
    _events(session, pygame, ScriptedInput(session, pygame), _Timers(session, pygame))
    _sound(session, pygame)
    if hasattr(pygame, "system"):
        pygame.system.get_pref_path = _preferences_folder


def _time(session: Session, pygame: Any) -> None:
    clock = session.clock

    def get_ticks() -> int:
        return int(clock.read() * 1000)

    def wait(milliseconds: int) -> int:
        clock.wait(milliseconds / 1000)
        return int(milliseconds)

    class Clock:
        """Like pygame's, it counts and sleeps in whole milliseconds: `tick(60)` gives 62.5 fps."""

        def __init__(self) -> None:
            self._ticked, self._shown = clock.now, get_ticks()
            self._deltas = deque([0], FPS_FRAMES)
            self._raw = 0

        def tick(self, framerate: float = 0) -> int:
            if framerate > 0 and session.facts.get("cap", {}).get("fps") != framerate:
                place = session.files.caller(sys._getframe(1))
                session.facts["cap"] = {"place": place, "fps": float(framerate)} if place else {}
            session.sign(TICKED, (_site(), id(self)))
            self._raw = get_ticks() - self._shown
            if framerate > 0 and not session.is_stopped:
                clock.wait(self._ticked + int(1000 / framerate) / 1000 - clock.now)
            before, self._ticked, self._shown = self._shown, clock.now, get_ticks()
            self._deltas.append(self._shown - before)
            return self._deltas[-1]

        tick_busy_loop = tick

        def get_time(self) -> int:
            return self._deltas[-1]

        def get_rawtime(self) -> int:
            return self._raw

        def get_fps(self) -> float:
            is_full = len(self._deltas) == FPS_FRAMES
            return 1000 * FPS_FRAMES / max(sum(self._deltas), 1) if is_full else 0.0

    vars(pygame.time).update(Clock=Clock, get_ticks=get_ticks, wait=wait, delay=wait)
    if hasattr(pygame, "Clock"):
        pygame.Clock = Clock


def _display(session: Session, pygame: Any) -> None:
    display, real_set_mode, real_save = pygame.display, pygame.display.set_mode, pygame.image.save

    def set_mode(size: Any = (0, 0), flags: int = 0, depth: int = 0, *_: Any, **__: Any) -> Any:
        if flags & pygame.OPENGL and display.get_driver() != "offscreen":
            display.quit()
            os.environ["SDL_VIDEODRIVER"] = "offscreen"
            display.init()
        return real_set_mode(size, flags & ~(pygame.SCALED | pygame.FULLSCREEN), depth)

    def present(sign: int, site: object, surface: Callable[[], Any]) -> None:
        if session.wants_picture and (whole := surface()) and not whole.get_flags() & pygame.OPENGL:
            size = (WIDTH, max(WIDTH * whole.get_height() // whole.get_width(), 1))
            scale = "smoothscale" if whole.get_bitsize() >= 24 else "scale"
            image = io.BytesIO()
            real_save(getattr(pygame.transform, scale)(whole, size), image, "picture.jpg")
            session.pictures.append((session.time, image.getvalue()))
        session.sign(sign, site)

    def flip() -> None:
        present(PRESENTED, _site(), display.get_surface)

    def update(*area: Any, **named: Any) -> None:
        is_patch = bool(area) and not isinstance(area[0], list)
        present(PATCHED if is_patch else PRESENTED, _site(), display.get_surface)

    vars(display).update(set_mode=set_mode, flip=flip, update=update)
    if hasattr(pygame, "Window"):

        class Window(pygame.Window):  # type: ignore[misc]
            def flip(self) -> None:
                present(PRESENTED, _site(), self.get_surface)

        pygame.Window = pygame.window.Window = Window


def _renderer(session: Session, video: Any) -> None:
    class Renderer(video.Renderer):  # type: ignore[misc]
        def present(self) -> None:
            session.sign(PRESENTED, _site())

    video.Renderer = Renderer


class _Timers:
    """Stands in for `pygame.time.set_timer`."""

    def __init__(self, session: Session, pygame: Any) -> None:
        self._clock, self._pygame = session.clock, pygame
        self._timers: dict[int, tuple[Any, float, float, int]] = {}
        pygame.time.set_timer = self.set

    def set(self, event: Any, millis: int, loops: int = 0) -> None:
        event = self._pygame.event.Event(event) if isinstance(event, int) else event
        self._timers.pop(event.type, None)
        if millis > 0:
            self._timers[event.type] = (
                event,
                self._clock.now + millis / 1000,
                millis / 1000,
                loops,
            )

    def post_due(self) -> None:
        for kind in list(self._timers):
            while kind in self._timers and self._timers[kind][1] <= self._clock.now:
                event, due, period, loops = self._timers.pop(kind)
                self._pygame.event.post(event)
                if loops != 1:
                    self._timers[kind] = (event, due + period, period, max(loops - 1, 0))


def _events(session: Session, pygame: Any, script: ScriptedInput, timers: _Timers) -> None:
    real_poll = pygame.event.poll

    def post_due() -> None:
        if pygame.display.get_init():
            timers.post_due()
            script.post_due()

    def polling(real: Any) -> Any:
        @wraps(real)
        def read_events(*arguments: Any, **options: Any) -> Any:
            # A loop that only waits for a key would otherwise never let the time pass.
            session.sign(POLLED, _site())
            post_due()
            return real(*arguments, **options)

        return read_events

    def wait(timeout: int = 0) -> Any:
        give_up = session.clock.now + timeout / 1000 if timeout else float("inf")
        post_due()
        while (event := real_poll()).type == pygame.NOEVENT and session.clock.now < give_up:
            if not session.times:
                session.sign(POLLED, _site())
            session.clock.wait(EVENT_WAIT_SECONDS)
            post_due()
        return event

    for name in ("get", "poll", "peek", "pump"):
        setattr(pygame.event, name, polling(getattr(pygame.event, name)))
    pygame.event.wait = wait


def _sound(session: Session, pygame: Any) -> None:
    music: Any = sys.modules.get("pygame.mixer_music")
    if music is None:
        return
    real = music.get_pos

    def get_pos() -> Any:
        session.clock.uncontrolled.add("the music's position")
        return real()

    music.get_pos = get_pos


def _preferences_folder(org: str, app: str) -> str:
    """SDL's own function would make the folder among the user's files."""
    home = Path.home()
    usual = home / ("Library/Application Support" if sys.platform == "darwin" else ".local/share")
    base = os.environ.get("APPDATA" if os.name == "nt" else "XDG_DATA_HOME") or usual
    folder = Path(base, org, app)
    folder.mkdir(parents=True, exist_ok=True)
    return f"{folder}{os.sep}"


def _pgzero(session: Session, game: Any) -> None:
    session.facts["engine"] = "Pygame Zero"


PATCHES = {"pygame": _pygame, "pygame._sdl2.video": _renderer, "pgzero.game": _pgzero}
