"""Phrases that a check's sentences share."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from loopscope.source.model import Place

MOST_NAMED = 3
MOST_DEVICES = 4  # in one sentence


class Machines(NamedTuple):
    """How devices are spoken of. For a game that does not wait for one, a display is no matter."""

    follows_display: bool
    home_fps: float

    def on(self, device: str) -> str:
        if not (rate := _rate(device)):
            return f"on {device}"
        if self.follows_display:
            return f"at {rate:g} Hz"
        return f"at {rate:g} fps"

    def figures(self, effect: str, figures: Mapping[str, str]) -> str:
        """Such as "changes 2.40× as fast at 144 Hz and 0.50× at 30 Hz"."""
        # Faster displays come first, as the user is likelier to have players on them.
        first, *others = sorted(figures, key=lambda name: _rate(name) <= self.home_fps)
        where = self.on(first)
        if not self.follows_display and (rate := _rate(first)):
            where = f"on a machine that reaches {'only ' * (rate < self.home_fps)}{rate:g} fps"
        rest = (f"{figures[name]} {self.on(name)}" for name in others[: MOST_DEVICES - 1])
        return listed([f"{effect.format(figures[first])} {where}", *rest])


def times(ratio: float) -> str:
    return "many times" if math.isinf(ratio) else f"{ratio:.2f}×"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def some(items: Sequence[str]) -> str:
    rest = len(items) - MOST_NAMED
    return listed([*items[:MOST_NAMED], f"{rest} more"] if rest > 0 else items)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def where(place: Place) -> str:
    return f"{place.file}:{place.line}"


def _rate(device: str) -> float:
    found = re.fullmatch(r"([\d.]+) (Hz|fps)( reference)?", device)
    return float(found[1]) if found else 0.0
