"""Tells a game that runs on an engine we cannot follow from one that is still loading."""

from __future__ import annotations

import linecache
import re
import sys
from types import FrameType

from .game_files import SUPPORTED, GameFiles, stack

IMPORTS_SUPPORTED = re.compile(rf"\b(from|import) .*\b({'|'.join(SUPPORTED)})\b")
OTHER_ENGINES = ["turtle", "tkinter", "kivy", "sdl2", "sdl3", "tcod", "curses", "glfw", "wx"]
OTHER_ENGINES += ["moderngl_window", "OpenGL", "PySide6", "PySide2", "PyQt6", "PyQt5", "gi"]


def other_engine() -> str:
    return next((name for name in OTHER_ENGINES if name in sys.modules), "")


def is_loaded() -> bool:
    return any(name in sys.modules for name in SUPPORTED)


def may_be_supported(files: GameFiles) -> bool:
    """Whether a supported engine is loaded, or is imported further on in the game's source."""
    if is_loaded():
        return True
    loaded = (getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values()))
    own = (file for file in loaded if isinstance(file, str) and files.owns(file))
    return any(IMPORTS_SUPPORTED.search(line) for file in own for line in linecache.getlines(file))


def is_importing(files: GameFiles, frame: FrameType | None) -> bool:
    """Whether the game's innermost line is an import, which an engine may yet come from."""
    for each in stack(frame):
        if files.owns(each.f_code.co_filename):
            return False
        if each.f_code.co_name == "_find_and_load":
            return True
    return True
