"""What an experiment found out about one statement, before it is explained."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from loopscope.source.model import Statement

Measure = Literal["frames", "speed", "height", "presses", "step"]
"""frames: it went on while the clock was stopped, so it follows the frame rate.
speed, height, presses: this differed between devices. step: its time is not the clock's."""


class Suspect(NamedTuple):
    statement: Statement
    measure: Measure
    ratios: Mapping[str, float]
    """The measure on each device, where that at home is 1."""
    devices: list[str]
    """Those on which it differs."""
    reads_time: bool = False
    is_truncated: bool = False
    """It goes by time, and writes only whole numbers."""
    is_same_each_frame: bool = False
    """Its step takes no notice of the frame's length."""
    eases: bool = False
    """Its step is a share of what is left."""
    only_decides: bool = False
    """Its value is tested, and never drawn."""
    subject: str = ""
    """What is seen to differ, if that is not the statement's own target."""
