"""The throw-away copy that a run plays: the user's folders, at their full paths under one root.

What was too large to copy is a link to the real thing, and is copied when it is first written.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path


class Mirror:
    def __init__(self, root: Path) -> None:
        self.root = root

    def copy_of(self, real: Path) -> Path:
        drive = real.drive.replace(":", "").replace("\\", "+")  # C, or ++server+share
        return Path(self.root, drive, *real.parts[1:])

    def real_name(self, path: Path) -> Path:
        """A path outside the copy stays as it is."""
        if path == self.root or not path.is_relative_to(self.root):
            return path
        first, *rest = path.relative_to(self.root).parts
        if os.name != "nt":
            return Path("/", first, *rest)
        return Path((first.replace("+", "\\") if "+" in first else f"{first}:") + "\\", *rest)

    def with_real_names(self, text: str) -> str:
        if os.name == "nt":  # a message may quote a path, which doubles its backslashes
            text = text.replace("\\\\", "\\")
        for top in self.root.iterdir():
            text = text.replace(str(top), str(self.real_name(top)).rstrip("\\"))
        return text

    def link(self, real: Path) -> None:
        if sys.platform == "win32" and real.is_dir():
            import _winapi

            _winapi.CreateJunction(str(real), str(self.copy_of(real)))
        else:
            self.copy_of(real).symlink_to(real)

    def link_or_copy(self, real: Path) -> None:
        try:
            self.link(real)
        except OSError:  # Windows lets few users make a link to a file
            self._copy(real)

    def unshare(self, path: Path) -> None:
        """Replace each link on the way to `path`, so that writing it changes nothing real."""
        if not path.is_relative_to(self.root) or path.resolve() == path:
            return
        self.unshare(path.parent)
        real = self.real_name(path)
        if path.resolve() != real.resolve():
            return  # it was only a link above it, or it is one that the game has made
        path.unlink()
        if real.is_dir():
            path.mkdir()
            for each in real.iterdir():
                self.link_or_copy(each)
        elif real.is_file():
            self._copy(real)

    def _copy(self, real: Path) -> None:
        import shutil  # few runs need it, and it would add a tenth to the start of each

        shutil.copy2(real, self.copy_of(real))
