"""The top of a lesson: its number and title, and the ways out, which a presentation hides."""

from functools import partial

from PySide6.QtWidgets import QWidget

from loopscope_app.lessons import course
from loopscope_app.ui import theme
from loopscope_app.ui.lessons.results import ask_to_hand_in
from loopscope_app.ui.lessons.step import GoTo
from loopscope_app.ui.widgets.parts import boxed, button, column, label, row


class LessonHeading(QWidget):
    def __init__(self, name: str, title: str, go_to: GoTo) -> None:
        super().__init__()
        names = list(course.files())
        place = f"Lesson {names.index(name) + 1} of {len(names)}" if name in names else ""
        help = "Save your results and code as one file for your teacher."
        hand_in = button("Hand in…", help, lambda: ask_to_hand_in(self.window()))
        leave = button("Leave", "Go to the live dashboard.", partial(go_to, None))
        self._top = boxed(row(label(place, "muted", wrap=False), None, hand_in, leave))
        self.setLayout(column(self._top, label(title, "headline"), spacing=2))
        theme.changes().changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self._top.setHidden(theme.now.presenting)
