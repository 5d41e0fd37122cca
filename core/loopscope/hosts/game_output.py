"""Collects what a game prints, however fast it does, without ever holding it up."""

import codecs
import io
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, TextIO

from loopscope.hosts.protocol import Output
from loopscope.hosts.running import GameOptions

BLOCK = 2**16
MOST_TEXT = 2**16  # between two polls; of a flood, only the end is worth reading
DRAIN_SECONDS = 1.0  # a daemon that the game started may keep the pipes open for ever


class GameOutput:
    def __init__(self, process: subprocess.Popen[bytes], options: GameOptions) -> None:
        self._text, self._lock = "", threading.Lock()
        self._readers = [
            threading.Thread(
                target=self._read,
                args=(os.dup(pipe.fileno()), echo if options.output == "both" else None),
                daemon=True,
            )
            for pipe, echo in ((process.stdout, sys.stdout), (process.stderr, sys.stderr))
            if pipe
        ]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def pipes(options: GameOptions) -> dict[str, Any]:
        """Popen's options. One pipe keeps the two streams in order, if they need not be echoed."""
        if options.output == "terminal":
            return {}
        errors = subprocess.PIPE if options.output == "both" else subprocess.STDOUT
        return {"stdout": subprocess.PIPE, "stderr": errors}

    @staticmethod
    def environment(options: GameOptions) -> dict[str, str]:
        """Into a pipe Python prints late and, on Windows, in a code page that may stop the game."""
        if options.output == "terminal":
            return {}
        return {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}

    def take(self) -> list[Output]:
        with self._lock:
            text, self._text = self._text, ""
        return [Output(text)] if text else []

    def finish(self) -> None:
        for reader in self._readers:
            reader.join(DRAIN_SECONDS)

    def _read(self, descriptor: int, echo: TextIO | None) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with io.FileIO(descriptor) as pipe:
            while block := pipe.read(BLOCK):
                text = decoder.decode(block).replace("\r\n", "\n")  # or an echo would double \r
                with self._lock:
                    self._text = (self._text + text)[-MOST_TEXT:]
                if echo:
                    with suppress(OSError, ValueError):
                        echo.write(text)
                        echo.flush()
