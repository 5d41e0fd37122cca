"""One lesson, a step at a time: predict, watch, write, change, and read why."""

from collections.abc import Callable
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QTabWidget, QWidget

from loopscope_app.lessons import course
from loopscope_app.lessons.lesson import Lesson, LessonStep
from loopscope_app.model.analysis import Analysis
from loopscope_app.model.session import Session
from loopscope_app.model.transport import Transport
from loopscope_app.sources.source import Source
from loopscope_app.timers import timer
from loopscope_app.ui import theme
from loopscope_app.ui.lessons.change import ChangePanel
from loopscope_app.ui.lessons.display import LessonDisplay
from loopscope_app.ui.lessons.heading import LessonHeading
from loopscope_app.ui.lessons.notebook import Notebook
from loopscope_app.ui.lessons.predict import Answer, AnswerPanel, PredictPanel
from loopscope_app.ui.lessons.step import Desk, GoTo, StepPanel
from loopscope_app.ui.lessons.write import WritePanel
from loopscope_app.ui.panels.findings import FindingsPanel
from loopscope_app.ui.panels.frame import FramePanel
from loopscope_app.ui.widgets.parts import boxed, button, column, label, row, scrolling

NAMES = {
    "predict": "Predict",
    "answer": "Predict",
    "run": "Watch",
    "write": "Write",
    "change": "Change",
    "why": "Why",
}
RESULTS = {"solved": "✓ Solved", "shown": "Shown, not solved", "": "Show me counts as “shown”."}
WORDS_SHARE, WRITING_SHARE = 0.42, 0.48  # of the width
WORDS = "QLabel, QPushButton, QCheckBox, QSlider, QComboBox"
TYPE_SIZES = (1.4, 1.3, 1.2, 1.1, 1.0, 0.9)  # a step gets the largest that it fits in


class LessonPage(QWidget):
    def __init__(
        self,
        session: Session,
        transport: Transport,
        analysis: Analysis,
        lesson: Lesson,
        go_to: GoTo,
    ) -> None:
        super().__init__()
        self.lesson, self.display = lesson, LessonDisplay(session, transport)
        notebook = Notebook(session.notices, lesson.name, lesson.title, lesson.tasks)
        self._desk = Desk(session, lesson, self.display, notebook, go_to)
        self._answer: Answer | None = None
        self.index = 0
        self.panel: StepPanel | None = None

        self._trail = label(role="muted")
        self._trail.setTextFormat(Qt.TextFormat.RichText)
        self._scroll = scrolling(QWidget())
        self._tabs = QTabWidget()
        self._tabs.setDocumentMode(True)
        self._tabs.addTab(self._scroll, "Lesson")
        if lesson.findings:
            self._tabs.addTab(scrolling(FindingsPanel(session, analysis, go_to)), "Findings")
            self._tabs.addTab(scrolling(FramePanel(session)), "Frame")
        self._back = button("Back", "The step before (Page Up).", self.back)
        self._next = button("Next", "The next step (Page Down).", self.forward, primary=True)
        self._cue = label(role="muted")
        foot = row(self._back, self._cue, self._next, spacing=10)
        foot.setStretchFactor(self._cue, 1)
        heading = LessonHeading(lesson.name, lesson.title, go_to)
        self._side = boxed(column(heading, self._trail, self._tabs, foot, margin=10, spacing=6))
        self.setLayout(row(self.display, self._side, spacing=0))
        self._fitting = timer(self, self._fit)
        QShortcut(QKeySequence("PgUp"), self, self.back)
        QShortcut(QKeySequence("PgDown"), self, self._click)
        theme.changes().changed.connect(self._refresh)

    @property
    def source(self) -> Source:
        return self.display.source

    def begin(self) -> None:
        self.go(0)

    def end(self) -> None:
        if self.panel:
            self.panel.end()

    def go(self, index: int) -> None:
        self.end()
        self.index, step = index, self.lesson.steps[index]
        self.panel = panel = self._panel_for(step)
        self.display.stage.totals, self.display.stage.waiting = True, ""
        self.display.slow_down(step.view.slow)
        panel.begin()
        if old := self._scroll.takeWidget():
            old.deleteLater()  # one of its buttons may have brought us here
        self._scroll.setWidget(panel)
        panel.setAutoFillBackground(False)
        panel.changed.connect(self._refresh)
        self._tabs.setCurrentIndex(0)
        self._tabs.tabBar().setVisible(self.lesson.findings and index > 1)
        self._refresh()
        self._fit()
        (panel.first_control() or self.display.stage).setFocus()

    def back(self) -> None:
        if self.index:
            self.go(self.index - 1)
        elif theme.now.presenting and (before := course.before(self.lesson.name)):
            self._desk.go_to(before)

    def forward(self) -> None:
        if self.index + 1 < len(self.lesson.steps):
            self.go(self.index + 1)
        elif (following := course.after(self.lesson.name)) or not theme.now.presenting:
            self._desk.go_to(following)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _panel_for(self, step: LessonStep) -> StepPanel:
        panels: dict[str, Callable[[Desk, LessonStep], StepPanel]] = {
            "predict": partial(PredictPanel, answered=self._answered),
            "answer": partial(AnswerPanel, answer=self._answer),
            "write": WritePanel,
            "change": ChangePanel,
        }
        return panels.get(step.kind, StepPanel)(self._desk, step)

    def _answered(self, answer: Answer | None) -> None:
        self._answer = answer
        self.forward()

    def _click(self) -> None:
        assert self.panel
        if theme.now.presenting and (click := self.panel.next_click):
            click[1]()
        elif self.panel.done:
            self.forward()

    def _refresh(self) -> None:
        if not (panel := self.panel):
            return
        steps, presenting = self.lesson.steps, theme.now.presenting
        share = WRITING_SHARE if panel.step.kind == "write" else WORDS_SHARE
        self._side.setFixedWidth(round(self.window().width() * share))
        here, ink = NAMES[panel.step.kind], theme.now.colour("text").name()
        names = dict.fromkeys(NAMES[step.kind] for step in steps)
        marked = (f'<b style="color:{ink}"><u>{n}</u></b>' if n == here else n for n in names)
        self._trail.setText(escape(" > ").join(marked))
        last = "Next lesson" if course.after(self.lesson.name) else "Finish"
        self._next.setText(name := last if self.index + 1 == len(steps) else "Next")
        self._next.setAccessibleName(name)
        self._next.setEnabled(panel.done)
        self._back.setEnabled(self.index > 0)
        for each in (self._back, self._next):
            each.setVisible(not presenting)
        self._cue.setText(self._cue_for(panel, name))
        self._fitting.start()

    def _cue_for(self, panel: StepPanel, next_name: str) -> str:
        if theme.now.presenting:
            click = panel.next_click[0] if panel.next_click else next_name.lower()
            return f"Page Down: {click}"
        record, kind = self._desk.notebook.record, panel.step.kind
        if kind in record.tasks:
            return RESULTS[record.tasks[kind].result]
        return f"This lesson: {record.status}" if kind == "why" and record.status else ""

    def _fit(self) -> None:
        assert self.panel
        _lay_out_now(self._side)
        room = self._scroll.maximumViewportSize()
        for size in TYPE_SIZES if theme.now.presenting else TYPE_SIZES[1:-1]:
            style = f"{WORDS} {{ font-size: {theme.font(size).pointSizeF()}pt }}"
            if style != self.panel.styleSheet():
                self.panel.setStyleSheet(style)
                _lay_out_now(self.panel)
            if self.panel.heightForWidth(room.width()) <= room.height():
                break


def _lay_out_now(widget: QWidget) -> None:
    """From the inside out. Qt would do one level on each turn of the event loop."""
    for child in widget.children():
        if isinstance(child, QWidget):
            _lay_out_now(child)
    widget.ensurePolished()
    if layout := widget.layout():
        layout.invalidate()
        layout.activate()
