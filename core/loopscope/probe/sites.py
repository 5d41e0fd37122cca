"""Where the game sets its frame cap and where it steps, so that advice can name the line."""

from __future__ import annotations

from .places import Stack, definition, here, place_data
from .signs import PRESENTED
from .taping import Taping

KINDS = ("cap", "step")


class Sites:
    """Walking the stack is too dear for every frame, so each is looked for once between flushes."""

    def __init__(self, observer: Taping) -> None:
        self._observer = observer
        self._wanted = set(KINDS)
        self._known: dict[str, dict[str, object]] = {}

    def note(self, what: str, function: object, facts: dict[str, object]) -> None:
        """Steps that the game takes while it loads do not count."""
        if what in self._wanted and (what == "cap" or self._observer.began):
            self._note(what, definition(function) if function else here(), facts)

    def look_again(self) -> None:
        self._wanted = set(KINDS)
        self._note_display()

    def _note_display(self) -> None:
        waits = self._observer.waits_for_display
        if waits is not None and self._known.get("display") != {"waits": waits}:
            self._known["display"] = {"waits": waits}
            self._observer.tape.event("site", {"what": "display", "waits": waits})

    def write_all(self) -> None:
        for what, place in self._known.items():
            self._observer.tape.event("site", {"what": what, **place})

    def _note(self, what: str, stack: Stack, facts: dict[str, object]) -> None:
        observer, place = self._observer, place_data(stack)
        self._wanted.discard(what)
        self._note_display()
        if place and what == "step" and observer.signs.sign <= PRESENTED:
            timer = max((engine.timer_rate() for engine in observer.engines), default=0)
            if timer and place == self._known.get("cap"):
                place = {}  # the timer calls the physics itself, and this line only runs the loop
            place.update({"timer": timer} if timer else {})
        place.update(facts if place else {})
        if place and place != self._known.get(what) and observer.active:
            self._known[what] = place
            observer.tape.event("site", {"what": what, **place})
