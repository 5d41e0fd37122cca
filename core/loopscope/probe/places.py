"""Places in the user's own code, named so that a tape gives away nothing about their machine."""

from __future__ import annotations

import os
import re
import sys
from functools import cache
from pathlib import Path
from types import FrameType

Place = tuple[str, str, int]
"""A function, its file and a line."""
Stack = tuple[Place, ...]
"""The innermost place comes first."""

DEEPEST = 16  # places in a stack; runaway recursion must not fill the tape
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
INSIDE_INSTALLED = re.compile(r"[/\\](?:site|dist)-packages[/\\](.+)")
LAUNCHER_FOLDERS = ("bin", "Scripts")
PROBE = Path(__file__).resolve().parent
STANDARD_LIBRARY = Path(os.__file__).resolve().parent
# Resolved now, because games change folder.
SCRIPT_ARGUMENTS = [Path(word).resolve() for word in sys.argv[1:] if word.endswith(".py")]


@cache
def game_folder() -> Path:
    """The folder of the script that was run, by Python or by a launcher such as pgzrun."""
    file = getattr(sys.modules.get("__main__"), "__file__", None)
    if not file:
        return Path.cwd()
    script = Path(file).resolve()
    if is_installed(script) or script.parent.name in LAUNCHER_FOLDERS:
        script = next(filter(Path.is_file, SCRIPT_ARGUMENTS), script)
    return script.parent


@cache
def own_file(filename: str) -> str:
    """A file's path relative to the game, or "" if it is a library's."""
    if filename.startswith("<"):
        return filename if filename == "<string>" else ""
    path, game = Path(filename).resolve(), game_folder()
    if any(map(path.is_relative_to, _our_folders())):
        return ""
    # A game may itself be installed, as an engine's examples are, or hold its own environment.
    if path.is_relative_to(game) and (is_installed(game) or not is_installed(path)):
        return path.relative_to(game).as_posix()
    if is_installed(path) or path.parent.name in LAUNCHER_FOLDERS:
        return ""
    folders = (Path(folder).resolve() for folder in sys.path)
    imported = [path.relative_to(folder) for folder in folders if path.is_relative_to(folder)]
    return min(imported, key=lambda p: len(p.parts), default=Path(path.name)).as_posix()


def inside_installed(path: Path | str) -> tuple[str, ...]:
    """The parts of a path below its folder of installed packages, if it has one."""
    found = INSIDE_INSTALLED.search(str(path))
    return Path(found[1]).parts if found else ()


def is_installed(path: Path) -> bool:
    return path.is_relative_to(STANDARD_LIBRARY) or not PACKAGE_FOLDERS.isdisjoint(path.parts)


def _our_folders() -> list[Path]:
    """Loopscope may be installed from a checkout, and a game may hold a copy of the probe alone."""
    if PROBE.parent.name != "loopscope":
        return [PROBE]
    return [PROBE.parent, PROBE.parents[2] / "app" / "loopscope_app"]


def own_stack(frame: FrameType | None) -> Stack:
    places: list[Place] = []
    while frame is not None and len(places) < DEEPEST:
        code = frame.f_code
        if (file := own_file(code.co_filename)) and code.co_name not in COMPREHENSIONS:
            places.append((code.co_name, file, frame.f_lineno or code.co_firstlineno))
        frame = frame.f_back
    return tuple(places)


def here() -> Stack:
    return own_stack(sys._getframe())


def definition(function: object) -> Stack:
    code = getattr(function, "__code__", None)
    file = code and own_file(code.co_filename)
    return ((code.co_name, file, code.co_firstlineno),) if code and file else ()


def place_data(stack: Stack) -> dict[str, object]:
    """The innermost place, as an event gives it."""
    return dict(zip(("function", "file", "line"), stack[0])) if stack else {}


def stack_data(stack: Stack) -> dict[str, object]:
    return {**place_data(stack), "stack": [place_data((place,)) for place in stack]}
