"""What the steps of a lesson share."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from loopscope_app.lessons.lesson import Lesson, LessonStep
from loopscope_app.model.session import Session
from loopscope_app.sources.replayed import ReplayedSource
from loopscope_app.ui.lessons.display import LessonDisplay
from loopscope_app.ui.lessons.notebook import Notebook
from loopscope_app.ui.widgets.parts import boxed, button, card, column
from loopscope_app.ui.widgets.prose import Prose

SHOW_ME = "See the answer. Your results will say “shown”, and not “solved”."
GoTo = Callable[[str | None], object]
"""Opens a lesson by name, or with None leaves the course."""


class Desk(NamedTuple):
    """What a step works with."""

    session: Session
    lesson: Lesson
    display: LessonDisplay
    notebook: Notebook
    go_to: GoTo


class StepPanel(QWidget):
    """A step that only has words. Others add to its column."""

    changed = Signal()

    def __init__(self, desk: Desk, step: LessonStep) -> None:
        super().__init__()
        self.desk, self.step = desk, step
        self.prose = Prose(step.text)
        if not step.text:
            self.prose.hide()
        self.parts = column(self.prose, spacing=8)
        self.setLayout(column(self.parts, None))

    @property
    def done(self) -> bool:
        """Whether the student may go on."""
        return True

    @property
    def next_click(self) -> tuple[str, Callable[[], object]] | None:
        """What a presenter's clicker does here before it goes on, in words and in fact."""
        return None

    def begin(self) -> None:
        lesson, display, view = self.desk.lesson, self.desk.display, self.step.view
        dots = lesson.dots if view.dots is None else view.dots
        display.arrange(lesson.plots_for(self.step), dots=dots, point=view.point)
        source = partial(ReplayedSource, lesson.tape, self.desk.session.notices, title=lesson.title)
        display.play(source, lesson.setup_for(self.step), view.zoom or lesson.zoom)

    def first_control(self) -> QWidget | None:
        return None

    def end(self) -> None:
        pass

    def hints(self) -> tuple[QPushButton, QWidget]:
        """A button that gives the step's hints one at a time, and the box that they appear in."""
        given, box = 0, boxed(shown := column())

        def give() -> None:
            nonlocal given
            shown.addWidget(card("info", Prose(self.step.hints[given])))
            given += 1
            self.desk.notebook.hint(self.step.kind, given)
            hint.setEnabled(given < len(self.step.hints))
            self.changed.emit()

        hint = button("Hint", "Get a hint. Your results say how many you used.", give)
        hint.setEnabled(bool(self.step.hints))
        return hint, box
