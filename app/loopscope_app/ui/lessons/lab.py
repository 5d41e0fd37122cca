"""The lab: play a broken game, fix it in your own editor, and have it marked."""

import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

from loopscope import LoopscopeError
from loopscope.hosts.processes import ProcessTree
from loopscope_app.lessons import course, lab
from loopscope_app.lessons.lab import Lab
from loopscope_app.model.session import Session
from loopscope_app.timers import timer
from loopscope_app.ui.lessons.heading import LessonHeading
from loopscope_app.ui.lessons.lab_marks import MarksPanel
from loopscope_app.ui.lessons.notebook import Notebook
from loopscope_app.ui.lessons.step import SHOW_ME, GoTo
from loopscope_app.ui.widgets.banner import Banner
from loopscope_app.ui.widgets.parts import boxed, button, card, column, label, row, scrolling
from loopscope_app.ui.widgets.prose import Prose

RATES = (30, 60, 144)
WATCH_MILLISECONDS = 200


class LabPage(QWidget):
    def __init__(self, session: Session, lesson: Lab, go_to: GoTo) -> None:
        super().__init__()
        notices, self.source = session.notices, session.source
        self.lesson, text = lesson, lesson.sections
        self.marks = MarksPanel(
            lesson, Notebook(notices, lesson.name, lesson.title, ["lab"]), go_to
        )
        self.game: ProcessTree | None = None
        """The game that is being played."""
        self._playing = playing_now = ExitStack()
        self.destroyed.connect(lambda: playing_now.close())
        self._watching = timer(self, self._watch, WATCH_MILLISECONDS)
        self._problem = label(role="wrong")
        self._problem.hide()

        self._plays = [
            button(f"Play at {hz} Hz", "Run your copy, as last saved.", partial(self.play, hz))
            for hz in RATES
        ]
        playing = label("1. Play it", "title"), Prose(text["play"]), row(*self._plays, None)
        self._mark = button("Mark it", "Check your copy.", self.marks.mark, primary=True)
        show_me = button("Show me", SHOW_ME, self.marks.show_me)
        for each in (self._mark, show_me):
            self.marks.busy.connect(each.setDisabled)
        marking = label(
            "Save your file. Loopscope then plays it on several machines, and compares them."
        )
        steps = column(
            LessonHeading(lesson.name, lesson.title, go_to),
            Prose(text[""]),
            card("info", *playing, self._problem),
            card("info", label("2. Fix it", "title"), Prose(text["change"]), self._whereabouts()),
            card(
                "info", label("3. Have it marked", "title"), marking, row(self._mark, show_me, None)
            ),
            None,
            spacing=10,
        )
        sides = scrolling(boxed(steps)), scrolling(self.marks)
        layout = row(*sides, margin=14, spacing=18)
        self.setLayout(column(Banner(notices), layout, spacing=0))
        layout.setStretchFactor(sides[0], 2)
        layout.setStretchFactor(sides[1], 3)
        self._attempt(lab.hand_out)
        before = course.before(lesson.name)
        QShortcut(QKeySequence("PgUp"), self, partial(go_to, before))

    def end(self) -> None:
        self.marks.cancel()
        self._stop()

    def begin(self) -> None:
        self._plays[-1].setFocus()

    def play(self, hz: int) -> None:
        self._stop()
        self._attempt(partial(self._start, hz))

    def _whereabouts(self) -> QWidget:
        copy = lab.students_copy()
        # Its folder, since opening a script may run it.
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(copy.parent))
        remember = partial(QApplication.clipboard().setText, str(copy))
        buttons = row(
            button("Show folder", f"Open {copy.parent}.", show),
            button("Copy path", "Put it on the clipboard, for your editor.", remember),
            None,
        )
        fresh = label("Loopscope never changes it. Delete it to get a fresh one.", "muted")
        return boxed(column(label(str(copy), "place"), buttons, fresh))

    def _attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except LoopscopeError as error:
            self._complain(str(error))

    def _complain(self, text: str) -> None:
        self._problem.setText(text)
        self._problem.show()

    def _start(self, hz: int) -> None:
        self._problem.hide()
        target = lab.command_for(lab.hand_out(), str(hz))
        self._errors = self._playing.enter_context(TemporaryFile())  # noqa: SIM115
        quiet = subprocess.DEVNULL
        game = ProcessTree(
            target.words, cwd=target.folder, stdin=quiet, stdout=quiet, stderr=self._errors
        )
        self.game = self._playing.enter_context(game)
        self._watching.start()

    def _watch(self) -> None:
        if self.game and (status := self.game.status) is not None:
            if status:
                self._errors.seek(0)
                lines = self._errors.read().decode(errors="replace").splitlines()
                places = [line.rpartition('", ')[2] for line in lines if lab.ORIGINAL.name in line]
                said = ": ".join([*places[-1:], *lines[-1:]]) or f"status {status}"
                self._complain(f"The game stopped with {said}")
            self._stop()

    def _stop(self) -> None:
        self._watching.stop()
        self._playing.close()
        self.game = None
