"""Takes the window into a lesson and out again. The lessons' modules load only when needed."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QFileDialog

from loopscope_app.jobs import Job
from loopscope_app.lessons import course
from loopscope_app.model.analysis import Analysis
from loopscope_app.model.layout import Layout
from loopscope_app.model.session import Session
from loopscope_app.model.transport import Transport
from loopscope_app.sources.setup import Setup
from loopscope_app.ui.widgets.parts import boxed, column, refill

if TYPE_CHECKING:
    from loopscope_app.lessons.lab import Lab
    from loopscope_app.lessons.lesson import Lesson
    from loopscope_app.lessons.marking import Marks
    from loopscope_app.ui.lessons.lab import LabPage
    from loopscope_app.ui.lessons.page import LessonPage


class LessonMode(QObject):
    changed = Signal()
    """A lesson has taken the dashboard's place, or given it back."""

    def __init__(
        self, session: Session, transport: Transport, layout: Layout, analysis: Analysis
    ) -> None:
        super().__init__(session)
        self._session, self._transport, self._analysis = session, transport, analysis
        self.current: LessonPage | LabPage | None = None
        self._column = column()
        self.page = boxed(self._column)
        self.job = Job(session.notices.refuse)
        self._opening = False
        self._marks: Marks | None = None
        """The lab's, kept for a student who follows a fault to its lesson and comes back."""
        session.opened.connect(self._on_opened)

    @property
    def active(self) -> bool:
        return self.current is not None

    def go_to(self, name: str | None) -> None:
        """Open a lesson by its name, number or file, or with None leave the course."""
        if name is None:
            self._session.go_live()
        else:
            self.job.start(lambda progress: course.find(name).filled(progress), self._begin)

    def go_on(self) -> None:
        self.job.start(lambda progress: course.find(course.next_up()).filled(progress), self._begin)

    def teach(self, lesson: "Lesson | Lab") -> None:
        self.job.start(lambda progress: lesson.filled(progress), self._begin)

    def hand_in(self) -> None:
        from loopscope_app.ui.lessons.results import ask_to_hand_in

        ask_to_hand_in(self.page.window())

    def collect(self, folder: str = "") -> None:
        from loopscope_app.lessons.hand_in import collect
        from loopscope_app.ui.lessons.results import ClassDialog

        window = self.page.window()
        if folder := folder or QFileDialog.getExistingDirectory(window, "The class's hand-ins"):
            self.job.start(
                lambda _: collect(Path(folder)), lambda found: ClassDialog(window, found).show()
            )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close and self.current:
            self.current.end()  # which saves what was typed a moment ago
        return False

    def _begin(self, lesson: "Lesson | Lab") -> None:
        from loopscope_app.lessons.lab import Lab
        from loopscope_app.ui.lessons.lab import LabPage
        from loopscope_app.ui.lessons.page import LessonPage
        from loopscope_app.ui.lessons.source import AttemptSource

        session = self._session
        # An empty source, so that whatever was running stops.
        self._opening = True
        opened = session.open(partial(AttemptSource, lesson.title, session.notices), Setup())
        self._opening = False
        if not opened:
            return
        was_active = self.active
        self._end()
        if isinstance(lesson, Lab):
            self.current = LabPage(session, lesson, self.go_to)
            if self._marks:
                self.current.marks.show_earlier(self._marks)
        else:
            self.current = LessonPage(session, self._transport, self._analysis, lesson, self.go_to)
        self.page.window().installEventFilter(self)
        refill(self._column, [self.current])
        if not was_active:
            self.changed.emit()
        self.current.begin()

    def _end(self) -> None:
        if self.current:
            self.current.end()
            if marks := getattr(self.current, "marks", None):
                self._marks = marks.latest

    def _on_opened(self) -> None:
        if self._opening or (self.current and self.current.source is self._session.source):
            return
        self.job.cancel()
        if self.current:
            self._end()
            self.current, self._transport.repeating = None, False
            self._transport.set_rate(1.0)
            refill(self._column, [])
            self.changed.emit()
