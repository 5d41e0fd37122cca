"""Loopscope's core: game loops, their tapes and their analysis. It imports no Qt."""

from importlib import import_module
from typing import TYPE_CHECKING

from loopscope.errors import FileError, LoopscopeError, SettingError
from loopscope.frame import Frame
from loopscope.loop import Loop
from loopscope.runner import Event, Runner
from loopscope.sources import FrameSource, ManualClock, ManualFrameSource, RequestFrameSource

if TYPE_CHECKING:
    from loopscope.analysis.findings import Finding, diagnose
    from loopscope.analysis.metrics import Summary, summarise
    from loopscope.analysis.tuner import tune
    from loopscope.devices import Device
    from loopscope.files import load, save
    from loopscope.replay import play, reproduce, simulate
    from loopscope.tapes.recorder import record
    from loopscope.tapes.tape import Tape
    from loopscope.trace import Trace

__all__ = [
    "Device",
    "Event",
    "FileError",
    "Finding",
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
    "diagnose",
    "load",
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
    "files": ("load", "save"),
    "replay": ("play", "reproduce", "simulate"),
    "tapes.recorder": ("record",),
    "tapes.tape": ("Tape",),
    "trace": ("Trace",),
}


def __getattr__(name: str) -> object:
    for module, names in _LAZY.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
