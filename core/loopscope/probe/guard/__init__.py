"""Keeps a game that plays in a copy from changing anything real.

One audit hook sees files, programs, sockets and the registry from every thread, and refuses what
it does not know to be harmless. Each Python that the game starts installs its own.
"""

from __future__ import annotations

import os
import site
import sys
from pathlib import Path
from typing import Any

from .. import landlock
from ..mirror import Mirror
from .files import FileGuard
from .network import NetworkGuard
from .programs import ProgramGuard
from .refusals import Refusals


def install(folder: Path, settings: dict[str, Any]) -> None:
    """`folder` is the run's own."""
    mirror, refusals = Mirror(Path(settings["copy"])), Refusals(folder)
    _move_home(folder / "home")
    _import_from_the_copy(mirror)
    writable = [str(folder), settings["copy"], settings["cache"], "/dev"]
    has_remote_screen = not os.environ.get("DISPLAY", ":").startswith((":", "/"))
    has_kernel = landlock.restrict(writable, offline=not (settings["network"] or has_remote_screen))

    checks = FileGuard(mirror, writable, refusals, has_kernel).install()
    checks.update(ProgramGuard(folder, refusals).install())
    if not settings["network"]:
        checks.update(NetworkGuard(folder, refusals).checks())

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in checks:
            checks[event](*arguments)

    sys.addaudithook(audit)


def _move_home(home: Path) -> None:
    """Only now, as version managers need the real one to find Python."""
    if os.environ.get("HOME") == str(home):
        return
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())
    os.environ.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))
    places = dict.fromkeys(("HOME", "USERPROFILE", "CFFIXED_USER_HOME"), "")
    places.update(XDG_CONFIG_HOME=".config", XDG_CACHE_HOME=".cache")
    places.update(XDG_DATA_HOME=".local/share", XDG_STATE_HOME=".local/state")
    if os.name == "nt":
        places.update(APPDATA="AppData/Roaming", LOCALAPPDATA="AppData/Local")
        os.environ["HOMEDRIVE"], os.environ["HOMEPATH"] = os.path.splitdrive(home)
    usual = ["Library/Application Support"] if sys.platform == "darwin" else []
    for place in (*places.values(), *usual, "Documents", "Desktop"):
        (home / place).mkdir(parents=True, exist_ok=True)
    os.environ.update({name: str(home / place) for name, place in places.items()})


def _import_from_the_copy(mirror: Mirror) -> None:
    """A game that was installed with `pip install -e` is found by its real path."""

    def moved(entry: str) -> str:
        copy = mirror.copy_of(Path(entry).resolve())
        is_source = (copy.is_dir() and any(copy.iterdir())) and copy.resolve() == copy
        return str(copy) if is_source else entry

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__") and (packages := getattr(module, "MAPPING", None)):
            packages.update({package: moved(folder) for package, folder in packages.items()})
