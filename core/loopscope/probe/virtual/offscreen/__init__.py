"""Stand-ins for each engine's screen, speakers and player.

Its frames and its clock are the business of its adapter in `probe.engines`, as in a recording.
"""

from __future__ import annotations

from . import loops, panda3d, pygame, pyglet, pyxel, raylib

PATCHES = {
    **pygame.PATCHES,
    **pyglet.PATCHES,
    **raylib.PATCHES,
    **pyxel.PATCHES,
    **panda3d.PATCHES,
    **loops.PATCHES,
}
