"""Python runs this before the game, because `loopscope check` puts its folder on PYTHONPATH."""

import importlib
import importlib.util
import os
import sys
import traceback
import types
from pathlib import Path

HERE = Path(__file__).parent


def start_virtual_run() -> None:
    # Only the folders are wanted: their __init__ files would import the core, and start recording.
    folders = {"loopscope_check": HERE.parents[2], "loopscope_check.probe": HERE.parents[1]}
    for name, folder in folders.items():
        package = sys.modules[name] = types.ModuleType(name)
        package.__path__ = [str(folder)]
    importlib.import_module("loopscope_check.probe.virtual").start(
        Path(os.environ["LOOPSCOPE_CHECK"])
    )


def run_the_hidden_one() -> None:
    """The game's environment may have a sitecustomize of its own."""
    sys.path[:] = [folder for folder in sys.path if Path(folder) != HERE]
    this = sys.modules.pop(__name__)
    try:
        if importlib.util.find_spec(__name__):
            importlib.import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, this)


try:
    start_virtual_run()
except Exception:
    # Python would go on to the game, which would then write to the user's real files.
    traceback.print_exc()
    os._exit(1)
run_the_hidden_one()
