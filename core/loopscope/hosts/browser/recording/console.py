"""What a page prints, and the errors that it does not catch."""

import re
import sys
import threading
import time
from collections import deque

from loopscope.hosts.browser import scripts
from loopscope.hosts.protocol import Crashed, Output, Report

KEPT_LINES = 200  # between two polls: of a flood, only the end is reported
MOST_PROBLEMS = 20  # an error in a game's loop comes again on every frame
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_OUR_CALLS = re.compile(rf"\n +at (.*\()?{re.escape(scripts.NAME)}:.*")


class Console:
    """Takes text on any thread. `output` is as in GameOptions."""

    def __init__(self, output: str) -> None:
        self.first_problem = ""
        self.thrown_at: float | None = None
        """When the latest error was not caught."""
        self._output = output
        self._lock = threading.Lock()
        self._lines: deque[str] = deque(maxlen=KEPT_LINES)
        self._problems: set[str] = set()
        self._new_problems: list[str] = []
        self._crash: list[Report] = []

    def print(self, text: str) -> None:
        with self._lock:
            self._lines.append(_printable(text))

    def complain(self, text: str, *, thrown: bool) -> None:
        """An error that was not caught, or else the browser's own word, as on a missing file."""
        text = _printable(_OUR_CALLS.sub("", text))
        with self._lock:
            if thrown and self.thrown_at is None:
                self._crash = [Crashed(text)]
            if thrown:
                self.thrown_at = time.monotonic()
            if text not in self._problems and len(self._problems) < MOST_PROBLEMS:
                self._problems.add(text)
                self._new_problems.append(text)
                self.first_problem = self.first_problem or text.partition("\n")[0][:300]

    def take(self) -> list[Report]:
        """Prints the new problems, or gives them and the output as reports, or both."""
        with self._lock:
            lines, problems, crash = list(self._lines), self._new_problems, self._crash
            self._lines.clear()
            self._new_problems, self._crash = [], []
        if self._output != "reports":
            sys.stderr.writelines(f"{problem}\n" for problem in problems)
        if self._output == "terminal":
            return []
        text = "".join(f"{line}\n" for line in (*lines, *problems))
        return [Output(text), *crash] if text else crash


def _printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)
