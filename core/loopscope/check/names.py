"""What a variable's name says about it. Names only ever rank, word or excuse a difference."""

import re
from functools import cache

_POSITIONS = {"x", "y", "z", "left", "right", "top", "bottom", "centerx", "centery", "center"}
_POSITIONS |= {"pos", "position", "location", "rect", "xpos", "ypos", "posx", "posy", "px", "py"}
_POSITIONS |= {"scroll", "offset", "height"}
_ANGLES = {"angle", "rotation", "rot", "heading"}
_RATES = {"vel", "velocity", "speed", "change", "delta", "dx", "dy", "vx", "vy", "step", "move"}
_RATES |= {"acc", "accel", "acceleration", "direction", "dir", "force", "diff", "movement"}
_RATES |= {"rest", "remainder", "carry", "frac", "pixels"}
# These may measure the frames themselves, and then they rightly differ.
_METER = re.compile(
    r"\b(dts?|fps|framerate|frame (rate|times?|ms|delta|duration)|delta ?(times?|t|ms|seconds)"
    r"|accum\w*|lag)\b|^(delta|acc)$"
)
_COUNTER = re.compile(
    r"\b(frames?|ticks?|count(er)?s?|cnt|steps?|loops?|iter\w*|updates|draws|renders|index|idx)\b"
    r"|frame(no|num|count)|nframes|^[ijknfc]?$"
)


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())


def _parts(variable: str) -> list[str]:
    return [part for part in re.split(r"[.\[\]']+", variable) if part and not part.isdigit()]


def _last(variable: str) -> list[str]:
    return _words("".join(_parts(variable)[-1:]))


def is_meter(variable: str) -> bool:
    return bool(_METER.search(" ".join(_last(variable))))


def is_about_fps(variable: str) -> bool:
    return bool(re.search(r"\b(fps|frame ?rate)\b", " ".join(_last(variable))))


def is_counter(variable: str) -> bool:
    return bool(_COUNTER.search(" ".join(_last(variable))))


def is_player(name: str) -> bool:
    return "player" in _words(name)


def is_angle(variable: str) -> bool:
    return not _ANGLES.isdisjoint(_last(variable)) and _RATES.isdisjoint(_last(variable))


@cache
def is_position(variable: str) -> bool:
    """Whether it says where something is, or which way it faces."""
    nearby = _last(variable)
    if nearby in (["x"], ["y"], ["z"]) and len(parts := _parts(variable)) > 1:
        nearby += _words(parts[-2])
    is_named_so = not (_POSITIONS | _ANGLES).isdisjoint(nearby)
    return is_named_so and _RATES.isdisjoint(nearby)


def owner(variable: str) -> str:
    """The thing that a position belongs to: `Enemy` for `Enemy.rect.x`. Empty if there is none."""
    parts = re.sub(r"\[[^]]*\]$", "", variable).split(".")
    is_indexed = variable.endswith("]")
    while parts and (_POSITIONS | _ANGLES).issuperset(_words(parts[-1])):
        parts.pop()
        is_indexed = True
    name = ".".join(parts)
    return name if is_indexed else ""
