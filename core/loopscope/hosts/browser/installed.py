"""Finds a browser of the Chromium family on this machine."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from loopscope.errors import LoopscopeError

SETTING = "LOOPSCOPE_BROWSER"
COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
)
MAC_APPLICATIONS = ("Google Chrome", "Microsoft Edge", "Chromium")
WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


def find_browser() -> str:
    """The path of the program that LOOPSCOPE_BROWSER names, or else of the first one installed."""
    if named := os.environ.get(SETTING):
        if found := shutil.which(named):
            return found
        raise LoopscopeError(f"{SETTING} is {named!r:.200}, and there is no such program")
    for candidate in _usual_places():
        if found := shutil.which(candidate):
            return found
    raise LoopscopeError(
        f"no browser was found: install Chrome, Edge or Chromium, or set {SETTING} to its path"
    )


def _usual_places() -> Iterator[str]:
    if sys.platform == "win32":
        roots = [Path(os.environ[name]) for name in WINDOWS_ROOTS if name in os.environ]
        yield from (str(root / program) for program in WINDOWS_PROGRAMS for root in roots)
    elif sys.platform == "darwin":
        for name in MAC_APPLICATIONS:
            for root in (Path("/Applications"), Path.home() / "Applications"):
                yield str(root / f"{name}.app" / "Contents" / "MacOS" / name)
    yield from COMMANDS
