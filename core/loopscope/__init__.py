"""Loopscope's core: game loops, their tapes and their analysis. It imports no Qt."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from loopscope.errors import FileError, LoopscopeError, SettingError
from loopscope.loops.frame import Frame
from loopscope.loops.loop import Loop
from loopscope.loops.runner import Event, Runner
from loopscope.loops.sources import FrameSource, ManualClock, ManualFrameSource, RequestFrameSource

if TYPE_CHECKING:
    from loopscope.analysis.findings import Finding, diagnose
    from loopscope.analysis.metrics import Summary, summarise
    from loopscope.analysis.tuner import tune
    from loopscope.check.checking import check
    from loopscope.check.result import CheckResult
    from loopscope.devices import Device
    from loopscope.estimates.identification import identify
    from loopscope.fix.fixing import fix
    from loopscope.fix.result import FixResult
    from loopscope.formats.loading import load, load_text
    from loopscope.formats.saving import save
    from loopscope.formats.tape.recorder import record
    from loopscope.replay.playing import examine, play, reproduce, simulate
    from loopscope.replay.trace import Trace
    from loopscope.tapes.tape import Tape

__all__ = [
    "CheckResult",
    "Device",
    "Event",
    "FileError",
    "Finding",
    "FixResult",
    "Frame",
    "FrameSource",
    "Loop",
    "LoopscopeError",
    "ManualClock",
    "ManualFrameSource",
    "RequestFrameSource",
    "Runner",
    "SettingError",
    "Summary",
    "Tape",
    "Trace",
    "check",
    "diagnose",
    "examine",
    "fix",
    "identify",
    "load",
    "load_text",
    "play",
    "record",
    "reproduce",
    "save",
    "simulate",
    "summarise",
    "tune",
]

# Imported on first use, so that a game that only wants a Runner does not load NumPy.
_LAZY = {
    "analysis.findings": ("Finding", "diagnose"),
    "analysis.metrics": ("Summary", "summarise"),
    "analysis.tuner": ("tune",),
    "devices": ("Device",),
    "estimates.identification": ("identify",),
    "formats.loading": ("load", "load_text"),
    "formats.saving": ("save",),
    "check.checking": ("check",),
    "check.result": ("CheckResult",),
    "fix.fixing": ("fix",),
    "fix.result": ("FixResult",),
    "replay.playing": ("examine", "play", "reproduce", "simulate"),
    "formats.tape.recorder": ("record",),
    "tapes.tape": ("Tape",),
    "replay.trace": ("Trace",),
}


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """Importing the folder `check` or `fix` must not hide the function of that name."""
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
