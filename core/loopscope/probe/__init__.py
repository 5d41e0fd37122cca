"""Records a Python game from inside its own process.

The game's interpreter may be old and may lack Loopscope. So this package needs
only the standard library of Python 3.9, and `loopscope record` loads it as `loopscope_probe`.
"""

from __future__ import annotations

import os
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from .engine import Engine
from .engines import install, keys, runner
from .imports import ImportWatcher
from .inputs import Inputs
from .observer import Update
from .recording import Recording
from .signs import CALLED
from .taping import Options

__all__ = ["frame", "start", "update"]

# A game that is being recorded may also import this package under its usual name.
_observer: Recording = getattr(sys.modules.get("loopscope_probe"), "_observer", None) or Recording()
_own_loop = Engine("")


def start(path: str | os.PathLike[str], *, seconds: float | None = None) -> None:
    """Record this process to `path`, unless it is being recorded already.

    If `path` exists, the next free name is used. `seconds` after the first frame, the game exits.
    """
    # Absolute, because games often change folder.
    start_with(Options(str(Path(path).absolute()), seconds=seconds))


def start_with(options: Options) -> None:
    if _observer.start(options):
        install(_observer, is_steered=options.steered)
        ImportWatcher.bound(runner.PATCHES, _observer).install()
        if options.live:
            from . import own_loops  # it needs more of Loopscope than a copy of the probe has

            _observer.engines.append(own_loops.install(_observer, _observer.note_columns))
        if options.keys:
            ImportWatcher.bound(keys.PATCHES, Inputs(_observer)).install()


def frame() -> None:
    """Call this at the start of each frame. It does nothing unless a recording has started."""
    _observer.beat(CALLED, None, _own_loop)


def update(delta: float) -> AbstractContextManager[None]:
    """A `with` block round one update, which simulates `delta` milliseconds."""
    return Update(_observer, None, delta)
