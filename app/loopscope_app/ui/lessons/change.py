"""The step in which the student meets a goal with the controls, beside code that follows them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from loopscope_app.jobs import Job
from loopscope_app.lessons.lesson import Check, LessonStep
from loopscope_app.lessons.listing import LANGUAGES
from loopscope_app.timers import timer
from loopscope_app.ui.lessons.editor import LessonCode
from loopscope_app.ui.lessons.step import SHOW_ME, Desk, StepPanel
from loopscope_app.ui.panels.controls import PolicyChoice, SceneChoice, SettingList
from loopscope_app.ui.widgets.parts import (
    Choice,
    boxed,
    button,
    card,
    column,
    label,
    row,
    tab_stops,
)

REST = 500  # ms; the values that a slider passes on its way are not attempts


class ChangePanel(StepPanel):
    def __init__(self, desk: Desk, step: LessonStep) -> None:
        super().__init__(desk, step)
        session, lesson = desk.session, desk.lesson
        self.job = Job(session.notices.refuse)
        self.met = self._ended = False
        self._resting = timer(self, self._count_attempt)
        choices = []
        if "policy" in lesson.controls:
            choices.append(_named("loop", PolicyChoice(session, lesson.policies)))
        if len(lesson.scenes) > 1:
            choices.append(_named("scene", SceneChoice(session, lesson.scenes)))
        settings = SettingList(session, lambda: [n for n in lesson.controls if n != "policy"])
        self._controls = boxed(column(*choices, settings))
        self.goal = label()
        hint, hints = self.hints()
        self._help = boxed(row(hint, button("Show me", SHOW_ME, self.solve), None))
        self.parts.addWidget(card("info", self._controls, self.goal, self._help))
        self.parts.addWidget(hints)
        self.code = LessonCode()
        if languages := lesson.listing.languages:
            choice = Choice("language", "The language of the code.", self._choose_language)
            offered = [(each, LANGUAGES.get(each, each), "") for each in languages]
            choice.offer(offered, desk.notebook.student.language)
            choice.setMinimumContentsLength(9)
            title = label("The code, with your settings", "muted", wrap=False)
            self.parts.addWidget(boxed(row(title, None, *[choice][: len(languages) - 1])))
            self.parts.addWidget(self.code)

    @property
    def done(self) -> bool:
        return self.desk.notebook.finished("change")

    @property
    def next_click(self) -> tuple[str, Callable[[], object]] | None:
        return None if self.met else ("show the answer", self.solve)

    def begin(self) -> None:
        super().begin()
        self.desk.session.adjusted.connect(self._adjusted)
        self._check()

    def first_control(self) -> QWidget | None:
        return next((s for s in tab_stops(self._controls) if not isinstance(s, QLineEdit)), None)

    def end(self) -> None:
        self._ended = True
        self._resting.stop()
        self.job.cancel()

    def solve(self) -> None:
        session = self.desk.session
        self.desk.notebook.show("change")
        self.met = True
        session.adjust(
            self.desk.lesson.solved.changed({"scene": session.setup.scene_settings.scene})
        )
        self.changed.emit()

    def _adjusted(self) -> None:
        self._resting.stop()
        if not self._ended:
            self._check()

    def _check(self) -> None:
        lesson, setup = self.desk.lesson, self.desk.session.setup
        self.code.setPlainText(lesson.listing.text(setup, self.desk.notebook.student.language))
        self.job.follow(partial(lesson.check, setup), partial(self._show, setup))

    def _show(self, setup: object, checks: list[Check]) -> None:
        lines = (f"{'✓' if met else '✗'} {wanted}; now {found}" for met, wanted, found in checks)
        self.goal.setText("\n".join(lines))
        if setup is self.desk.session.setup:
            self.met = all(check.met for check in checks)
            if setup != self.desk.lesson.setup_for(self.step) or self.met:
                self._resting.start(REST)
        self.changed.emit()

    def _count_attempt(self) -> None:
        self.desk.notebook.attempt("change", passed=self.met)
        self.changed.emit()

    def _choose_language(self, language: str) -> None:
        self.desk.notebook.choose_language(language)
        self._check()


def _named(name: str, choice: QWidget) -> QWidget:
    layout = row(label(name, wrap=False), choice)
    layout.setStretchFactor(choice, 1)
    return boxed(layout)
