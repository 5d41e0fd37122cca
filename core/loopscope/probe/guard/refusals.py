"""The list of what was refused: a file that every process of a run adds its lines to."""

from __future__ import annotations

import errno
import json
from pathlib import Path

from ..files import REFUSAL, REFUSALS

MOST = 100_000  # from one process; a game that tries again without end must not fill the disk
WRITE, PROGRAM, REQUEST = "write", "program", "request"


class Refusals:
    def __init__(self, folder: Path) -> None:
        self._path, self._count = folder / REFUSALS, 0

    def note(self, kind: str, target: object) -> None:
        self._count += 1
        if self._count <= MOST:
            with self._path.open("ab", 0) as file:
                file.write(json.dumps([kind, target], default=str).encode() + b"\n")

    def error(self, kind: str, target: object) -> OSError:
        """What a game would meet with a read-only folder, or with no network."""
        self.note(kind, target)
        if kind == REQUEST:
            return ConnectionRefusedError(errno.ECONNREFUSED, REFUSAL)
        return PermissionError(errno.EACCES, REFUSAL, str(target))
