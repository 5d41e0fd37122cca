"""Setting declarations and snippet spellings that several policies share."""

from dataclasses import replace
from typing import Any

from loopscope.loops.settings import Setting
from loopscope.policies._stages import whole_rate

_STEP = Setting(
    "delta",
    "Game time in one update. Keep it at 1000/60 ms or less, and choose 1000/(n × fps) for every "
    "display that you target. Changing it changes gameplay, so avoid that while a game runs.",
    low=0.1,
    high=1000,
    unit="ms",
    usual=tuple(1000 / hz for hz in (1000, 480, 360, 240, 180, 144, 120, 90, 60, 50, 30, 20, 10)),
    gameplay=True,
)
_UPDATE_CAP = Setting(
    "max_updates",
    "The most updates in one frame. It stops a spiral of death, but a cap that is too low for a "
    "slow display means slow motion.",
    low=1,
    high=100_000,
    is_a_limit=True,
    usual=(1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 64),
)
_LONG_FRAME = Setting(
    "max_frame_delta",
    "A longer frame counts as only this long, so that a pause is not followed by a burst of "
    "updates. The rest of its time is lost.",
    low=1,
    high=1_000_000,
    is_a_limit=True,
    unit="ms",
    usual=(20, 1000 / 30, 50, 100, 150, 250, 1000 / 3, 500, 1000, 2000),
)
_FPS_CAP = Setting(
    "max_fps",
    "Draw no more often than this.",
    low=0.1,
    high=10_000,
    unit="fps",
    usual=(5, 15, 20, 24, 30, 48, 60, 72, 90, 120, 144, 240),
    unset="off",
)
_INTERPOLATION = Setting(
    "interpolate",
    "Draw between the last two states, by how full the buffer is. Motion is smooth at any rate, "
    "and what is drawn is one step older.",
)


def step(**changes: Any) -> Setting:
    return replace(_STEP, **changes)


def update_cap(**changes: Any) -> Setting:
    return replace(_UPDATE_CAP, **changes)


def long_frame(**changes: Any) -> Setting:
    return replace(_LONG_FRAME, **changes)


def fps_cap(**changes: Any) -> Setting:
    return replace(_FPS_CAP, **changes)


def interpolation(**changes: Any) -> Setting:
    return replace(_INTERPOLATION, **changes)


def number(value: float) -> str:
    """The shortest code for exactly this number."""
    return repr(float(value)).removesuffix(".0")


def period(milliseconds: float) -> str:
    """A time as code: `1000 / 60` where that is what it is."""
    rate = whole_rate(milliseconds)
    exact = rate.is_integer() and 1000 / rate == milliseconds and milliseconds % 1
    return f"1000 / {rate:.0f}" if exact else number(milliseconds)


def boolean(value: bool) -> str:
    return "true" if value else "false"
