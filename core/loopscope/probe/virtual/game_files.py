"""Places in the game's own files, by the names that they have in the user's folder."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from types import FrameType

from ...source.model import Place
from ..mirror import Mirror
from ..places import SCRIPT_ARGUMENTS, inside_installed, own_file

SUPPORTED = {"pygame", "pgzero", "pgzrun", "pyglet", "arcade", "raylib", "pyray", "pyxel"}
SUPPORTED |= {"panda3d", "direct", "ursina", "loopscope", "loopscope_probe", "probe"}
LIBRARIES = ("pymunk", "pgzrun.py", "loopscope_app", "click", "typer", "pygame_menu", "cocos")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep  # noqa: PTH120  text is quicker to test


class GameFiles:
    def __init__(self, mirror: Mirror, started_in: Path, installed: Sequence[str]) -> None:
        self.mirror, self._started_in = mirror, started_in
        self.installed = set(installed)
        """The packages of a game that lies among the libraries."""
        self._folder = Path.cwd()
        self.owns = cache(self._owns)

    def place(self, filename: str, line: int = 0) -> Place:
        # pgzrun compiles a game under its bare name, whichever folder it is in.
        scripts = (script for script in SCRIPT_ARGUMENTS if script.name == filename)
        path = Path(os.path.normpath(next(scripts, self._folder / filename)))
        real = shown = self.mirror.real_name(path)
        if inside := inside_installed(real):
            shown = Path(*inside)
        elif real.is_relative_to(self._started_in):
            shown = real.relative_to(self._started_in)
        text = linecache.getline(str(path), line).strip() if line else ""
        return Place(shown.as_posix(), line, text, str(real))

    def caller(self, frame: FrameType | None) -> Place | None:
        """The innermost line of the game's in a stack."""
        for each in stack(frame):
            if self.owns(each.f_code.co_filename):
                return self.place(each.f_code.co_filename, each.f_lineno)
        return None

    def adopt_callers(self) -> bool:
        """An installed package that runs the loop is the game. Returns whether that is news."""
        paths = (inside_installed(frame.f_code.co_filename) for frame in stack(sys._getframe()))
        packages = {_package(inside) for inside in paths if inside} - {*SUPPORTED, *LIBRARIES}
        is_news = not packages <= self.installed
        self.installed |= packages
        return is_news

    def _owns(self, filename: str) -> bool:
        if filename.startswith("<"):
            return filename == "<string>" and sys.argv[:1] == ["-c"]
        if inside := inside_installed(filename):
            return _package(inside) in self.installed
        if filename.startswith(STANDARD_LIBRARY) or not own_file(filename):
            return False
        path = Path(self.place(filename).path)
        # A game may carry a copy of its engine. PySide compiles files that are on no disk.
        engines = (each for each in path.parents if each.name in SUPPORTED)
        is_engine = any((each / "__init__.py").exists() for each in engines)
        return not is_engine and (path.exists() or self.mirror.copy_of(path).exists())


def _package(inside: tuple[str, ...]) -> str:
    """An engine's examples are games, and no part of it. Loose modules all count as one."""
    if inside[0] in (*SUPPORTED, *LIBRARIES) and "examples" in inside:
        return f"{inside[0]} examples"
    return inside[0] if len(inside) > 1 or Path(inside[0]).stem in SUPPORTED else "modules"


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back
