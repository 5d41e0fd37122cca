"""Runs a Python game on a virtual clock, from inside its own process, for `loopscope check`.

It is handed a request and a folder, and leaves what it saw there. It judges nothing.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .. import engines
from ..imports import ImportWatcher
from .clock import replace_clocks
from .ending import Ending
from .offscreen import PATCHES
from .virtual_run import VirtualRun


def start(folder: Path, settings: dict[str, Any]) -> None:
    run = VirtualRun(settings)
    Ending(run, folder).install()
    run.random.install()
    # The stand-ins for screen and speakers go in first, so that the engines' adapters wrap them.
    ImportWatcher.bound(PATCHES, run).install()
    engines.install(run, is_steered=True)
    replace_clocks(run.clock, run.files)
    run.watcher.install()
