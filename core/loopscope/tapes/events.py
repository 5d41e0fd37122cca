"""Things that happened at a frame. The events of one kind are a track; docs/tapes.md lists them."""

import math
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, structs

MARKER = "marker"
OUTSIDE_CAUSES = ("machine", "device")  # kinds of `cause` that are not the game's doing
PLACELESS_CAUSES = ("gc", *OUTSIDE_CAUSES)  # they strike whichever line happens to be running


class TapeEvent(Struct, frozen=True, omit_defaults=True):
    frame: int
    kind: str
    text: str = ""
    data: dict[str, Any] = {}

    def at(self, frame: int) -> "TapeEvent":
        return structs.replace(self, frame=frame)

    def number(self, key: str) -> float:
        """A figure from `data`, which a file may fill with anything; 0 if it is not one."""
        value = self.data.get(key)
        return float(value) if isinstance(value, int | float) and 1e-9 < value < 1e15 else 0.0

    def word(self, key: str) -> str:
        value = self.data.get(key)
        return value if isinstance(value, str) else ""


class Marker(Struct, frozen=True):
    """A user's note on a frame."""

    frame: int
    text: str

    @property
    def event(self) -> TapeEvent:
        return TapeEvent(self.frame, MARKER, self.text)


LASTING = ("rate", "site", "setting")
"""Kinds that stay in force after their frame, so that a slice begins with the latest of each."""


def between(events: Iterable[TapeEvent], start: int, stop: float = math.inf) -> list[TapeEvent]:
    """The events of frames `start` up to `stop`, counted from `start`."""
    in_force: dict[object, TapeEvent] = {}
    inside = []
    for event in events:
        if start <= event.frame < stop:
            inside.append(event.at(event.frame - start) if start else event)
        elif event.frame < start and event.kind in LASTING:
            subject = event.kind, event.word("what"), "device" in event.data
            in_force.pop(subject, None)  # so that they stay in the order that they happened
            in_force[subject] = event.at(0)
    return [*in_force.values(), *inside]
