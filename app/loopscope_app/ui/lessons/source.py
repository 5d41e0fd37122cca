"""Shows the session what a student's own loop did."""

from loopscope.tapes.events import Marker
from loopscope_app.annotations import Annotations
from loopscope_app.lessons.exercises.exercise import Attempt
from loopscope_app.lessons.exercises.pictures import pictures_of, trace_of
from loopscope_app.notices import Notices
from loopscope_app.scenes import Picture
from loopscope_app.sources.setup import Setup
from loopscope_app.sources.source import LabelledTrace, Source

MOST_SHOWN = 3


class AttemptSource(Source):
    """The machine that failed comes first. With no attempt there is nothing to show."""

    def __init__(
        self, title: str, notices: Notices, attempt: Attempt | None = None, with_key: bool = False
    ) -> None:
        super().__init__(title, notices)
        self._pictures: list[list[Picture]] = []
        if not (attempt and attempt.plays):
            return
        failed = [failure.play for failure in attempt.failures]
        seen = (play for play in attempt.plays if not play.machine.unseen)
        plays = list(dict.fromkeys([*failed[:1], *seen]))[:MOST_SHOWN]
        self.runs = tuple(
            LabelledTrace(f"{play.machine.name}: {'✗' if play in failed else '✓'}", trace_of(play))
            for play in plays
        )
        self._pictures = [pictures_of(play, attempt.home, with_key) for play in plays]
        markers = (Marker(each.frame, f"A: frame {each.frame}") for each in attempt.failures[:1])
        self.annotations = self.stored = Annotations().plus(markers)

    def apply(self, setup: Setup) -> None:
        """No setting changes it."""

    def picture(self, run: int, frame: int | None) -> Picture | None:
        return self._pictures[run][frame or 0] if self._pictures else None
