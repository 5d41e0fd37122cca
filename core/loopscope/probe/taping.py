"""What the parts of a recording share: its options, its tape, and its link to Loopscope."""

from __future__ import annotations

import math
from pathlib import Path
from time import perf_counter_ns
from typing import Any, NamedTuple

from .clocks import RealClock
from .engine import Engine
from .link import Link
from .observer import Observer
from .output import Output
from .sampler import Sampler
from .tapes import TapeWriter


class Options(NamedTuple):
    path: str = ""
    first_path: str = ""
    """Where the first tape goes, while an older one stands at `path`."""
    seconds: float | None = None
    keys: bool = False
    live: bool = False
    steered: bool = False
    link: str | None = None
    controller: int = 0
    origin: dict[str, Any] | None = None
    """For the tape's header."""


class Taping(Observer):
    clock: RealClock

    def __init__(self) -> None:
        super().__init__(RealClock())
        self.options = Options()
        self._prepare()

    def _prepare(self) -> None:
        """All that a forked child must not share with its parent."""
        self._forget_frames()
        self.link = Link(self.options.link, self.options.controller)
        self.tape = TapeWriter(self.new_output())
        self.engines: list[Engine] = []
        self.engine_name = ""
        self.sampler: Sampler | None = None
        self.first_frame = 0
        self.deadline = math.inf
        self._named_loop: object = None

    def new_output(self) -> Output:
        path, first = Path(self.options.path), Path(self.options.first_path or self.options.path)
        output = Output(path, first, self.link.report_unwritten)
        output.header["language"] = "python"
        return output

    def is_due(self) -> bool:
        """Whether it is time for the game to end."""
        return perf_counter_ns() >= self.deadline

    def flush(self) -> None:
        self.tape.flush()

    def note_columns(self, columns: dict[str, float]) -> None:
        self.tape.columns = columns

    def name_loop(self, policy: str, settings: dict[str, Any]) -> None:
        if (self.tape, policy, settings) != self._named_loop:
            self._named_loop = self.tape, policy, settings
            self.tape.flush_rows_before({"type": "loop", "policy": policy, "settings": settings})

    def close_last_row(self) -> None:
        # Whether it would have been drawn is not known.
        self.tape.next_row(None, self.updates, self.presents)

    @property
    def last_row_is_whole(self) -> bool:
        """The game may have ended before its last frame came to the updates."""
        return bool(self.updates) or not self.has_updated
