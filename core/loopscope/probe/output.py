"""The file that the probe writes to, and what it does when it fails."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from io import FileIO
from itertools import count
from pathlib import Path

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, allow_nan=False).encode


def line(fields: dict[str, object]) -> bytes:
    return (_encode(fields) + "\n").encode()


def say(message: str) -> None:
    with suppress(Exception):  # a game may have closed stderr, or have none
        sys.stderr.write(f"loopscope: {message}\n")


class Output:
    """A tape that is created by its first write, so a process with no frames leaves none."""

    def __init__(self, path: Path, **header: object) -> None:
        self.header = {"format": "loopscope-tape", "version": 1, **header}
        self._path = path
        self._file: FileIO | None = None
        self._owner = 0
        self._failed = False

    @property
    def created(self) -> bool:
        return self._file is not None

    def write(self, data: bytes) -> None:
        """Append whole lines. If that fails, say so once and let the game go on."""
        if self._failed:
            return
        try:
            # A forked child inherits the file, and must not write to its parent's tape.
            if self._file is None or self._owner != os.getpid():
                self._file, self._owner = self._create(), os.getpid()
                data = line(self.header) + data
            while data:
                data = data[self._file.write(data) :]
        except (OSError, ValueError) as error:
            self._failed = True
            say(f"the recording stopped: {self._path}: {getattr(error, 'strerror', error)}")

    def close(self) -> None:
        self._failed = True
        if self._file:
            self._file.close()

    def _create(self) -> FileIO:
        """Open the first free name of game.tape, game-2.tape and so on."""
        path, numbers = self._path, count(2)
        while True:
            with suppress(FileExistsError):
                file = FileIO(path, "x")
                if path != self._path:
                    say(f"{self._path.name} is taken, so this loop is recorded to {path}")
                return file
            path = self._path.with_name(f"{self._path.stem}-{next(numbers)}{self._path.suffix}")
