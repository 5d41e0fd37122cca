"""pygame, pygame-ce and Pygame Zero on SDL's dummy driver."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ...clocks import MS
from ...stand_in import stand_in, subclass
from ..pictures import WIDTH
from ..virtual_run import VirtualRun
from .pygame_input import ScriptedInput
from .pygame_sound import Mixer

# What a real window can do and the dummy driver cannot. These seem to succeed.
LACKING = {
    "display": ("toggle_fullscreen", "iconify", "set_gamma", "set_gamma_ramp", "message_box"),
    "mouse": ("set_cursor", "_set_cursor", "set_system_cursor", "set_relative_mode"),
    "event": ("set_grab", "set_keyboard_grab"),
    "scrap": ("init", "put", "put_text", "set_mode"),
}
LARGE = 150 * 150  # pixels; smaller surfaces are sprites, whose pixels may decide collisions


def _pygame(run: VirtualRun, pygame: Any) -> None:
    run.engine_name = run.engine_name or "pygame" + "-ce" * hasattr(pygame, "IS_CE")

    def wait(milliseconds: int) -> int:
        run.clock.wait(milliseconds * MS)
        return int(milliseconds)

    pygame.time.wait = pygame.time.delay = wait
    _display(run, pygame)
    ScriptedInput(run, pygame, Mixer(run, pygame).post_due).install()
    for module, names in LACKING.items():
        for name in names:
            with suppress(AttributeError, NotImplementedError):  # this pygame lacks it too
                real = getattr(getattr(pygame, module), name)
                setattr(getattr(pygame, module), name, stand_in(real, lambda *_, **__: 1))
    pygame.joystick.get_count = lambda: 0  # a real controller must not reach the game
    if hasattr(pygame, "system"):
        pygame.system.get_pref_path = _preferences_folder
    if run.skips_drawing:
        _skip_drawing(pygame)


def _display(run: VirtualRun, pygame: Any) -> None:
    display, real_set_mode, real_save = pygame.display, pygame.display.set_mode, pygame.image.save
    real_get_surface = display.get_surface

    def set_mode(size: Any = (0, 0), flags: int = 0, depth: int = 0, *_: Any, **__: Any) -> Any:
        if flags & pygame.OPENGL and display.get_driver() != "offscreen":
            display.quit()
            os.environ["SDL_VIDEODRIVER"] = "offscreen"
            display.init()
        screen = real_set_mode(size, flags & ~(pygame.SCALED | pygame.FULLSCREEN), depth)
        if not run.skips_drawing or flags & pygame.OPENGL:
            return screen
        # The real screen's clip is the game's to reset, which would turn drawing on again.
        blank = _without_drawing(pygame.Surface(screen.get_size(), 0, screen))
        blank.set_clip = lambda *_: None
        display.get_surface = lambda: real_get_surface() and blank
        return blank

    def present(surface: Callable[[], Any]) -> None:
        if run.wants_picture and (whole := surface()) and not whole.get_flags() & pygame.OPENGL:
            size = (WIDTH, max(WIDTH * whole.get_height() // whole.get_width(), 1))
            scale = "smoothscale" if whole.get_bitsize() >= 24 else "scale"
            image = io.BytesIO()
            real_save(getattr(pygame.transform, scale)(whole, size), image, "picture.jpg")
            run.pictures.append((run.time, image.getvalue()))

    display.set_mode = set_mode
    display.flip = display.update = lambda *_, **__: present(display.get_surface)
    if hasattr(display, "is_vsync"):
        display.is_vsync = lambda: bool(run.waits_for_display)
    if hasattr(pygame, "Window"):
        nothing = dict.fromkeys(("set_fullscreen", "set_windowed"), lambda *_, **__: None)
        window = subclass(pygame.Window, flip=lambda own: present(own.get_surface), **nothing)
        pygame.Window = pygame.window.Window = window


def _without_drawing(surface: Any) -> Any:
    surface.set_clip((0, 0, 0, 0))
    return surface


def _skip_drawing(pygame: Any) -> None:
    """Nothing is drawn on a large surface, and a large scaled picture is left blank."""
    real_class = pygame.Surface

    def create(surface: Any, *arguments: Any, **options: Any) -> None:
        real_class.__init__(surface, *arguments, **options)
        if surface.get_width() * surface.get_height() >= LARGE:
            _without_drawing(surface)

    def scale(real: Any, surface: Any, size: Any, *rest: Any, **options: Any) -> Any:
        width, height = map(int, size)
        if width * height < LARGE or min(width, height) < 0 or not is_playing():
            return real(surface, size, *rest, **options)
        target = rest[0] if rest else options.get("dest_surface")
        return target or _without_drawing(real_class((width, height), 0, surface))

    def is_playing() -> bool:
        return bool(pygame.display.get_surface())

    pygame.Surface = pygame.surface.Surface = subclass(real_class, __init__=create)
    for name in ("scale", "smoothscale"):
        real = getattr(pygame.transform, name)
        setattr(pygame.transform, name, stand_in(real, partial(scale, real)))


def _renderer(run: VirtualRun, video: Any) -> None:
    real = video.Renderer

    def create(renderer: Any, window: Any, *_: Any, **options: Any) -> None:
        real.__init__(renderer, window, target_texture=options.get("target_texture", False))

    video.Renderer = subclass(real, __init__=create, present=lambda renderer: None)


def _preferences_folder(org: str, app: str) -> str:
    """SDL's own function would ask the system, and make the folder among the user's files."""
    home = Path.home()
    usual = home / ("Library/Application Support" if sys.platform == "darwin" else ".local/share")
    folder = Path(os.environ["APPDATA"] if os.name == "nt" else usual, org, app)
    folder.mkdir(parents=True, exist_ok=True)
    return f"{folder}{os.sep}"


def _pgzero(run: VirtualRun, game: Any) -> None:
    run.engine_name = "Pygame Zero"


PATCHES = {"pygame": _pygame, "pygame._sdl2.video": _renderer, "pgzero.game": _pgzero}
