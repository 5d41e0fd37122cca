"""Runs a Python game on a virtual clock, from inside its own process, for `loopscope check`.

It is handed a folder that holds `request.json`, and leaves what it saw there. It judges nothing.
"""

from __future__ import annotations

import json
import sys
from functools import partial
from pathlib import Path

from ..imports import ImportWatcher
from . import loop_hooks, pygame_hooks, pyglet_hooks
from .clock import replace_clocks
from .ending import Ending
from .programs import hold_back_programs
from .scratch import Scratch
from .session import Session

PATCHES = {**pygame_hooks.PATCHES, **pyglet_hooks.PATCHES, **loop_hooks.PATCHES}


def start(folder: Path) -> None:
    sys.dont_write_bytecode = True
    session = Session(json.loads((folder / "request.json").read_bytes()))
    Ending(session, folder).install()
    scratch = Scratch(folder)
    scratch.install()
    hold_back_programs(session)
    replace_clocks(session.clock, session.files)
    session.dice.install()
    session.watcher.install()
    patches = {name: partial(patch, session) for name, patch in PATCHES.items()}
    ImportWatcher(dict(patches)).install()
    ImportWatcher(scratch.library_patches()).install()
