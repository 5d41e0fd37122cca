"""Where each engine shows its frames and updates. To support another, add a function to PATCHES."""

from __future__ import annotations

import time

from ..imports import ImportWatcher
from ..observer import Observer
from . import arcade, panda3d, pygame, pyglet, pymunk, pyxel, raylib
from .wrappers import napping

PATCHES = {
    "pygame": pygame.patch,
    "pygame._sdl2.video": pygame.patch_renderer,
    "pyglet.app.base": pyglet.patch_loop,
    "pyglet.clock": pyglet.patch_clock,
    "pyglet.window": pyglet.patch_window,
    "pyglet.graphics.api.base": pyglet.patch_context,
    "arcade.application": arcade.patch,
    "pymunk.space": pymunk.patch,
    "pyxel": pyxel.patch,
    "raylib": raylib.patch,
    "pyray": raylib.patch_pyray,
    "direct.showbase.ShowBase": panda3d.patch,
}


def install(observer: Observer, is_steered: bool) -> None:
    """`is_steered`: the clock may become ours, so the engines' timers must be able to follow it."""
    time.sleep = napping(observer, time.sleep)
    ImportWatcher.bound(PATCHES, observer).install()
    if is_steered:
        ImportWatcher.bound({"pygame": pygame.patch_timers}, observer).install()
