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
from .session import Session


def start(folder: Path, settings: dict[str, Any]) -> None:
    session = Session(settings)
    Ending(session, folder).install()
    session.random.install()
    # The stand-ins for screen and speakers go in first, so that the engines' adapters wrap them.
    ImportWatcher.bound(PATCHES, session).install()
    engines.install(session, is_steered=True)
    replace_clocks(session.clock, session.files)
    session.watcher.install()
