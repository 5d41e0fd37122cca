"""Keys and mouse as `input` events, under names that no engine owns. Only for `record --keys`."""

from __future__ import annotations

from .taping import Taping


class Inputs:
    def __init__(self, observer: Taping) -> None:
        self._observer = observer
        self._held: set[tuple[str, str]] = set()
        self._position: tuple[int, int] | None = None

    def key(self, name: str, down: bool) -> None:
        self._press("key", name, down)

    def button(self, name: str, down: bool, x: float, y: float) -> None:
        self._press("button", name, down, x=round(x), y=round(y))

    def move(self, x: float, y: float) -> None:
        if (position := (round(x), round(y))) != self._position:
            self._position = position
            self._note(type="move", x=position[0], y=position[1])

    def _press(self, kind: str, name: str, down: bool, **where: int) -> None:
        """A key that repeats, or that is seen both in an event and by polling, counts once."""
        if name and down != ((kind, name) in self._held):
            self._held ^= {(kind, name)}
            self._note(type=kind, name=name, down=down, **where)

    def _note(self, **data: object) -> None:
        observer = self._observer
        if observer.active:
            at = (observer.clock.now() - observer.first_frame) / 1e6 if observer.began else 0.0
            observer.tape.event("input", {"at": round(at, 3), **data})
