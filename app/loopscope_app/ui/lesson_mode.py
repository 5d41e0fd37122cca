"""Takes the window into a lesson and out again."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from loopscope import Loop
from loopscope_app.jobs import Job
from loopscope_app.lessons import course
from loopscope_app.model.analysis import Analysis
from loopscope_app.model.layout import Layout
from loopscope_app.model.session import Session
from loopscope_app.model.transport import Transport
from loopscope_app.sources.replayed import ReplayedSource
from loopscope_app.sources.setup import Setup
from loopscope_app.ui.widgets.parts import boxed, column, refill, row

if TYPE_CHECKING:
    from loopscope_app.lessons.lab import Lab
    from loopscope_app.lessons.lesson import Lesson
    from loopscope_app.ui.panels.lab import LabPanel
    from loopscope_app.ui.panels.lesson import LessonPanel


class LessonMode(QObject):
    changed = Signal()
    """A lesson has taken the dashboard's place, or given it back."""

    def __init__(
        self, session: Session, transport: Transport, layout: Layout, analysis: Analysis
    ) -> None:
        super().__init__(session)
        self._session, self._transport = session, transport
        self.panel: LessonPanel | LabPanel | None = None
        self._column = column()
        self.page: QWidget = boxed(self._column)
        self.job = Job(session.notices.refuse)
        session.opened.connect(self._clear)

    @property
    def active(self) -> bool:
        return self.panel is not None

    def go_to(self, name: str | None) -> None:
        """Open a lesson by its name, number or file, or with None leave the course."""
        if name is None:
            self._session.go_live()
        else:
            self.job.start(lambda progress: course.find(name).filled(progress), self._begin)

    def go_on(self) -> None:
        self.go_to(course.next_up())

    def teach(self, lesson: "Lesson | Lab") -> None:
        self.job.start(lambda progress: lesson.filled(progress), self._begin)

    def hand_in(self) -> None:
        raise NotImplementedError

    def collect(self) -> None:
        raise NotImplementedError

    def _begin(self, lesson: "Lesson | Lab") -> None:
        from loopscope_app.lessons.lab import Lab
        from loopscope_app.ui.panels.lab import LabPanel
        from loopscope_app.ui.panels.lesson import LessonPanel
        from loopscope_app.ui.stage.view import Stage

        session, is_lab = self._session, isinstance(lesson, Lab)
        tape = None if isinstance(lesson, Lab) else lesson.tape
        setup = Setup(Loop.of(), seconds=1) if isinstance(lesson, Lab) else lesson.start
        if not session.open(
            partial(ReplayedSource, tape, session.notices, "", lesson.title), setup
        ):
            return
        if isinstance(lesson, Lab):
            self.panel = LabPanel(session.notices, lesson, self.go_to)
        else:
            self.panel = LessonPanel(session, lesson, self.go_to)
        refill(self._column, [self.panel if is_lab else boxed(row(Stage(session), self.panel))])
        self.changed.emit()

    def _clear(self) -> None:
        self.job.cancel()
        if self.panel:
            self.panel.retire()
            self.panel = None
            refill(self._column, [])
            self.changed.emit()
