"""What the window and the loop process say to each other, one JSON line at a time.

The process also sends the lines of its tape. Its own messages start with PREFIX.
"""

from typing import Any, Literal

from msgspec import Struct

from loopscope.analysis.breakpoints import Breakpoints
from loopscope.devices import Device
from loopscope_app.scenes import SceneSettings, Shapes, Sound

PREFIX = b"!"

Action = Literal["pause", "resume", "step", "hitch", "switch_tab"]


class Configure(Struct, tag=True):
    policy: str
    settings: dict[str, Any]
    device: Device
    scene_settings: SceneSettings
    breakpoints: Breakpoints


class Act(Struct, tag=True):
    action: Action


Command = Configure | Act


class ShapesChanged(Struct, tag=True):
    shapes: Shapes


class Drawn(Struct, tag=True):
    frame: int | None
    """None for a preview."""
    poses: bytes
    caption: str


class Sounded(Struct, tag=True):
    sound: Sound
    on: bool


class Halted(Struct, tag=True):
    """The latest frame hit a breakpoint."""

    reason: str


class Unwritten(Struct, tag=True):
    """A recording cannot go on. The loop does."""

    cause: str


class Failed(Struct, tag=True):
    cause: str


Report = ShapesChanged | Drawn | Sounded | Halted | Unwritten | Failed
