"""Plays a run's keys and mouse. Each engine passes them on in its own way."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

KEY, BUTTON, MOVE = "key", "button", "move"
# What engines call a key, where that is not its name on a tape.
OTHER_NAMES = {
    "return": ("enter",),
    "enter": ("return",),
    "kp_enter": ("num_enter",),
    **{name: (f"l{name}", f"left_{name}") for name in ("shift", "alt")},
    **{f"l{name}": (f"left_{name}",) for name in ("shift", "alt")},
    **{f"r{name}": (f"right_{name}",) for name in ("shift", "alt")},
    "ctrl": ("lctrl", "left_control", "lcontrol"),
    "lctrl": ("left_control", "lcontrol"),
    "rctrl": ("right_control", "rcontrol"),
    **{name: (f"arrow_{name}",) for name in ("left", "right", "up", "down")},
}
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Action(NamedTuple):
    kind: str
    name: str
    down: bool
    step: tuple[int, int] = (0, 0)
    """How far the pointer moved."""


class Player:
    def __init__(self, script: Iterable[dict[str, Any]], notes: set[str]) -> None:
        self.held: set[tuple[str, str]] = set()
        """Each by its kind and its name."""
        self.fresh: list[Action] = []
        """What has happened in this frame."""
        self.position: tuple[int, int] | None = None
        """From the window's top left, once the pointer has left the middle."""
        self._script, self._notes = deque(script), notes

    def pointer(self, size: tuple[int, int]) -> tuple[int, int]:
        return self.position or (size[0] // 2, size[1] // 2)

    def due(self, milliseconds: float, size: tuple[int, int]) -> Iterator[Action]:
        """Take the actions up to a time, in a window of this size."""
        while self._script and self._script[0]["at"] <= milliseconds:
            event = self._script.popleft()
            if event["x"] is not None and event["y"] is not None:
                before, self.position = self.pointer(size), (round(event["x"]), round(event["y"]))
                step = (self.position[0] - before[0], self.position[1] - before[1])
                self.fresh.append(Action(MOVE, "", False, step))
                yield self.fresh[-1]
            if event["type"] != MOVE:
                (self.held.add if event["down"] else self.held.discard)(
                    (event["type"], event["name"])
                )
                self.fresh.append(Action(event["type"], event["name"], event["down"]))
                yield self.fresh[-1]

    def holding(self, kind: str) -> list[str]:
        return [name for its_kind, name in self.held if its_kind == kind]

    def just(self, kind: str, down: bool) -> list[str]:
        return [each.name for each in self.fresh if each.kind == kind and each.down == down]

    def key_code(self, constants: object, prefix: str, name: str) -> Any:
        """An engine's constant for a key, or None."""
        for spelling in spellings(name):
            for each in (spelling.upper(), spelling):
                if (code := getattr(constants, prefix + each, None)) is not None:
                    return code
        if len(name) == 1:
            return ord(name)
        self._notes.add(f"The game's engine has no key called {name}, so it was not pressed.")
        return None


def spellings(name: str) -> tuple[str, ...]:
    name = name.replace("left ", "l").replace("right ", "r")
    digit = (DIGITS[int(name)], f"_{name}") if name.isdecimal() and len(name) == 1 else ()
    return (name, *OTHER_NAMES.get(name, ()), *digit, name.replace("kp_", "num_"))
