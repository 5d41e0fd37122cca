"""Python runs this before the game, because Loopscope puts its folder on PYTHONPATH."""

import importlib.util
import json
import os
import sys
import types
from pathlib import Path

HERE = Path(__file__).parent
PROBE = HERE.parent


def start_recording(options: str) -> None:
    spec = importlib.util.spec_from_file_location("loopscope_probe", PROBE / "__init__.py")
    if spec and spec.loader and spec.name not in sys.modules:
        probe = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(probe)
        probe.start_with(probe.Options(**json.loads(options)))


def start_in_a_copy(folder: Path) -> None:
    # Only these packages' folders are wanted. Their __init__ needs more than the game may have.
    for name, path in (("loopscope_check", PROBE.parent), ("loopscope_check.probe", PROBE)):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [str(path)]
    try:
        settings = json.loads((folder / "settings.json").read_bytes())
        guard = importlib.import_module("loopscope_check.probe.guard")
        virtual = settings["request"] and importlib.import_module("loopscope_check.probe.virtual")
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
    if "LOOPSCOPE_CHECK" in os.environ:
        start_in_a_copy(Path(os.environ["LOOPSCOPE_CHECK"]))
    else:
        start_recording(os.environ["LOOPSCOPE_RECORD"])
finally:
    run_the_hidden_one()
