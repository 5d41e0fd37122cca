"""Reads what the watcher in a Python game reports: its tracks, and the model of its source."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from loopscope.hosts.runs import Track
from loopscope.source.model import Code
from loopscope.source.python.flows import calls_to_the_engine
from loopscope.tapes.columns import Floats


class KnownCode:
    """The files that runs of one version of a game have described."""

    def __init__(self) -> None:
        self._files: dict[str, Code] = {}
        self._uncertain: set[str] = set()
        self._ran: set[str] = set()
        self._lock = threading.Lock()

    @property
    def described(self) -> list[str]:
        with self._lock:
            return list(self._files)

    def learn(self, report: Mapping[str, Any]) -> None:
        with self._lock:
            self._files.update(msgspec.convert(report["code"], dict[str, Code]))
            self._uncertain.update(report["uncertain"])
            self._ran.update(report["first_ran"])

    def code(self) -> list[Code]:
        """A call such as `thing.update()` counts only if an engine moved something in it."""
        with self._lock:
            files, unseen = sorted(self._files.items()), self._uncertain - self._ran
        known = [
            code._replace(statements=[each for each in code.statements if each.id not in unseen])
            for _, code in files
        ]
        return [*known, Code([], calls_to_the_engine(f for code in known for f in code.flows), [])]


def tracks(followers: Sequence[Any], rows: Floats, frames: int) -> Iterator[Track]:
    """Rows from the frame that the run ended in are left out."""
    start = 0
    for statement, owner, parts, role, size in followers:
        table = rows[start : start + size].reshape(-1, 1 + 2 * len(parts))
        table, start = table[table[:, 0] < frames], start + size
        numbered = table[:, 0].astype(np.int64)
        for index, part in enumerate(parts, 1):
            before, change = table[:, index], table[:, index + len(parts)]
            if len(table) and np.isfinite(before).all() and np.isfinite(change).all():
                own_role: Any = role if role != "odds" else "term" if part else "state"
                yield Track(statement, owner, part, numbered, before, change, own_role)
