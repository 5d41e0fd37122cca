"""What the user has typed about a run.

It is one value, which the source owns. Whatever writes the run's frames takes its name and its
markers from here at that moment, so no copy can go stale.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from msgspec import Struct, structs

from loopscope import Tape
from loopscope.tapes.events import Marker


class Annotations(Struct, frozen=True):
    name: str = ""
    description: str = ""
    markers: tuple[Marker, ...] = ()
    """Numbered from the first frame that there ever was."""

    @classmethod
    def of(cls, tape: Tape) -> Self:
        markers = (Marker(each.frame + tape.first_frame, each.text) for each in tape.markers)
        return cls(tape.name, tape.description, tuple(markers))

    def marker_on(self, frame: int) -> str:
        return next((marker.text for marker in self.markers if marker.frame == frame), "")

    def marked(self, frame: int, text: str) -> Self:
        """With the first marker on a frame given this text, or with no text removed."""
        if old := self.marker_on(frame):
            return self.reworded(Marker(frame, old), text)
        return self.plus([Marker(frame, text)] if text else [])

    def reworded(self, marker: Marker, text: str) -> Self:
        """With one marker given this text, or with no text removed."""
        markers = list(self.markers)
        at = markers.index(marker)
        markers[at : at + 1] = [Marker(marker.frame, text)] if text else []
        return structs.replace(self, markers=tuple(markers))

    def described(self, name: str, description: str) -> Self:
        return structs.replace(self, name=name, description=description)

    def plus(self, markers: Iterable[Marker]) -> Self:
        ordered = sorted((*self.markers, *markers), key=lambda marker: marker.frame)
        return structs.replace(self, markers=tuple(ordered))

    def applied(self, tape: Tape, *, to_the_end: bool = True) -> Tape:
        """The tape with these in place of its own. It keeps its name if there is none here.

        A marker past the last frame goes with a tape that runs to the end of the run.
        """
        rows = (Marker(each.frame - tape.first_frame, each.text) for each in self.markers)
        inside = [row for row in rows if row.frame >= 0 and (to_the_end or row.frame < len(tape))]
        about = self if self.name else tape
        description = self.description or about.description
        return replace(tape.with_markers(inside), name=about.name, description=description)
