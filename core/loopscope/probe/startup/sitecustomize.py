"""Python runs this before the game, because Loopscope puts its folder on PYTHONPATH."""

import importlib.util
import json
import os
import sys
import types
from binascii import crc32
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
INSIDE = "loopscope_inside"
"""Loopscope's package, without its __init__, which needs more than the game may have."""


def add_package(name: str, folder: Path) -> None:
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [str(folder)]


def start_recording(options: str) -> None:
    probe = sys.modules["loopscope_probe"] = importlib.import_module(f"{INSIDE}.probe")
    probe.start_with(probe.Options(**json.loads(options)))


def cache_bytecode_in(cache: str) -> None:
    """Libraries that have none of their own, as those from uv, are then compiled only once."""
    loading = sys.modules["_frozen_importlib_external"]
    usual_path, write = loading.cache_from_source, loading.SourceFileLoader.set_data

    def cache_from_source(source: str, *rest: Any, **options: Any) -> str:
        path: str = usual_path(source, *rest, **options)
        is_there = os.path.exists(path)  # noqa: PTH110  this runs for every import
        return path if is_there else f"{cache}{os.sep}{crc32(os.fsencode(path))}.pyc"

    def set_data(loader: object, path: str, *rest: Any, **options: Any) -> None:
        if path.startswith(cache):
            write(loader, path, *rest, **options)

    vars(loading)["cache_from_source"] = cache_from_source
    loading.SourceFileLoader.set_data = set_data
    sys.dont_write_bytecode = False


def start_in_a_copy(folder: Path) -> None:
    add_package(f"{INSIDE}.probe", HERE.parent)  # its __init__ is the recorder
    try:
        settings = json.loads((folder / "settings.json").read_bytes())
        cache_bytecode_in(settings["cache"])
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
