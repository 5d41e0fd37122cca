"""Python runs this before the game, because Loopscope puts its folder on PYTHONPATH."""

import importlib.util
import json
import os
import sys
import types
from pathlib import Path

HERE = Path(__file__).parent
INSIDE = "loopscope_inside"
"""Loopscope's package, without its __init__, which needs more than the game may have."""


def add_package(name: str, folder: Path) -> None:
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [str(folder)]


def start_recording(options: str) -> None:
    probe = sys.modules["loopscope_probe"] = importlib.import_module(f"{INSIDE}.probe")
    probe.start_with(probe.Options(**json.loads(options)))


def start_in_a_copy(folder: Path) -> None:
    add_package(f"{INSIDE}.probe", HERE.parent)  # its __init__ is the recorder
    try:
        settings = json.loads((folder / "settings.json").read_bytes())
        guard = importlib.import_module(f"{INSIDE}.probe.guard")
        virtual = settings["request"] and importlib.import_module(f"{INSIDE}.probe.virtual")
        guard.install(folder, settings)
        if virtual:
            virtual.start(folder, settings)
    except BaseException:
        # Python would go on to the game, with no guard.
        sys.excepthook(*sys.exc_info())
        os._exit(1)


def run_the_hidden_one() -> None:
    """The game's environment may have a sitecustomize of its own."""
    sys.path[:] = [folder for folder in sys.path if Path(folder) != HERE]
    this = sys.modules.pop(__name__)
    try:
        if importlib.util.find_spec(__name__):
            importlib.import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, this)


# If a recording cannot start, Python says so in a line or two and goes on to the game.
try:
    add_package(INSIDE, HERE.parents[1])
    if "LOOPSCOPE_CHECK" in os.environ:
        start_in_a_copy(Path(os.environ["LOOPSCOPE_CHECK"]))
    else:
        start_recording(os.environ["LOOPSCOPE_RECORD"])
finally:
    run_the_hidden_one()
