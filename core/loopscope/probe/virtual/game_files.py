"""Which source files are the game's own, and what they say."""

from __future__ import annotations

import linecache
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from ..places import SCRIPT_ARGUMENTS

ENGINES = {"pygame", "pgzero", "pgzrun", "pyglet", "arcade", "pymunk", "numpy"}
ENGINES |= {"loopscope", "loopscope_app"}
INSTALLED = {"site-packages", "dist-packages"}
STANDARD_LIBRARY = Path(os.__file__).parent
PROBE = Path(__file__).parents[1]
# Loopscope itself may be installed from a checkout.
OURS = (PROBE.parent, PROBE.parents[2] / "app" / "loopscope_app")


class GameFiles:
    """The game is whatever is not installed, and any installed package that runs the loop."""

    def __init__(self) -> None:
        self._owned: dict[str, bool] = {}
        self.adopted: set[str] = set()
        """The installed packages and modules that belong to the game."""
        self._started_in = Path.cwd()

    def owns(self, filename: str) -> bool:
        owned = self._owned.get(filename)
        if owned is None:
            owned = self._owned[filename] = self._decide(filename)
        return owned

    def adopt_callers(self) -> bool:
        """The code that ends a frame belongs to the game. Returns whether any of it is new."""
        known = len(self.adopted)
        for frame in stack(sys._getframe()):
            path = Path(frame.f_code.co_filename)
            inside = _inside_installed(path)
            if inside and (inside[0] not in ENGINES or "examples" in inside):
                depth = inside.index("examples") if inside[0] in ENGINES else 0
                self.adopted.add(
                    str(Path(*path.parts[: len(path.parts) - len(inside) + depth + 1]))
                )
                if len(inside) == 1:  # a game that is installed as loose modules
                    self.adopted.update(map(str, path.parent.glob("*.py")))
        if len(self.adopted) > known:
            self._owned.clear()
        return len(self.adopted) > known

    def frames(self, frame: FrameType | None) -> list[FrameType]:
        """The game's own part of a stack, innermost first."""
        return [each for each in stack(frame) if self.owns(each.f_code.co_filename)]

    def place(self, filename: str, line: int) -> dict[str, Any]:
        # pgzrun compiles a game under its bare name, whichever folder it is in.
        scripts = (script for script in SCRIPT_ARGUMENTS if script.name == filename)
        path = next(scripts, self._started_in / filename)
        inside = _inside_installed(path)
        if inside:
            shown = Path(*inside)
        elif path.is_relative_to(self._started_in):
            shown = path.relative_to(self._started_in)
        else:
            shown = path
        text = linecache.getline(str(path), line).strip()
        return {"file": shown.as_posix(), "line": line, "source": text, "path": str(path)}

    def caller(self, frame: FrameType | None) -> dict[str, Any] | None:
        """The innermost line of the game's in a stack."""
        for each in self.frames(frame):
            return self.place(each.f_code.co_filename, each.f_lineno)
        return None

    def _decide(self, filename: str) -> bool:
        if filename.startswith("<"):
            return filename == "<string>" and sys.argv[:1] == ["-c"]
        path = self._started_in / filename
        if _inside_installed(path):
            return any(map(path.is_relative_to, self.adopted))
        return not any(map(path.is_relative_to, (STANDARD_LIBRARY, *OURS)))


def stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _inside_installed(path: Path) -> tuple[str, ...]:
    for depth, part in enumerate(path.parts):
        if part in INSTALLED:
            return path.parts[depth + 1 :]
    return ()
