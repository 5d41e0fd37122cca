"""The step in which the student writes the loop, runs it, and sees where it fails."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from loopscope_app.jobs import Job
from loopscope_app.lessons import course
from loopscope_app.lessons.exercises.exercise import Attempt
from loopscope_app.lessons.lesson import LessonStep
from loopscope_app.sources.setup import Setup
from loopscope_app.timers import timer
from loopscope_app.ui.lessons.editor import LoopEditor
from loopscope_app.ui.lessons.source import AttemptSource
from loopscope_app.ui.lessons.step import SHOW_ME, Desk, StepPanel
from loopscope_app.ui.widgets.parts import boxed, button, card, column, label, refill, row
from loopscope_app.ui.widgets.prose import Prose
from loopscope_app.ui.widgets.snippet import Code

SAVE_AFTER = 300  # ms without typing
WAITING = "Press Run to play your loop on several machines."


class WritePanel(StepPanel):
    def __init__(self, desk: Desk, step: LessonStep) -> None:
        super().__init__(desk, step)
        assert desk.lesson.exercise
        self._exercise = exercise = desk.lesson.exercise
        self.job = Job(desk.session.notices.refuse)
        self.attempt: Attempt | None = None
        """The last run of the code that is in view."""
        typed, self._start = desk.notebook.record.code, self._starting_code()
        self.editor = LoopEditor("Your code", (self._start or "") if typed is None else typed)
        self.answer = LoopEditor("An answer", exercise.solution.rstrip())
        self.answer.setReadOnly(True)
        self.answer.hide()
        self._saving = timer(self, self._save)
        self._kept = self.editor.toPlainText()
        self.editor.textChanged.connect(self._typed)
        for editor in (self.editor, self.answer):
            editor.run_wanted.connect(self.run)
        hint, hints = self.hints()
        self._show_me = button("Show me", SHOW_ME, self._toggle_answer)
        self._again = button("Start again", "Ctrl+Z brings your code back.", self._start_again)
        run = button("Run", "Run this code on every machine (Ctrl+Enter).", self.run, primary=True)
        self._below = column()
        buttons = row(run, hint, self._show_me, None, self._again)
        self._work = boxed(column(self.editor, self.answer, buttons, boxed(self._below), hints))
        self._gate = self._ask_for_a_start() if typed is None and self._start is None else None
        if self._gate:
            self.parts.addWidget(self._gate)
            self._work.hide()
        self.parts.addWidget(self._work)

    @property
    def done(self) -> bool:
        return self.desk.notebook.finished("write")

    @property
    def next_click(self) -> tuple[str, Callable[[], object]] | None:
        if self._gate:
            return "use the ready-made loop", self._use_ready_made
        if not self.attempt:
            return "run this code", self.run
        if not self.attempt.passed and self.answer.isHidden():
            return "show the answer", self._toggle_answer
        return None

    def begin(self) -> None:
        self._show(None)

    def first_control(self) -> QWidget:
        return self.editor

    def end(self) -> None:
        self._save()
        self.job.cancel()
        self.desk.display.note()

    def run(self) -> None:
        self._save()
        editor = self.editor if self.answer.isHidden() else self.answer
        code = editor.toPlainText()
        self.desk.display.note(card("info", label("Running…", "title")))
        self.job.start(partial(self._exercise.attempt, code), partial(self._take, editor, code))

    def _starting_code(self) -> str | None:
        """None if it would give away an earlier exercise that the student has yet to finish."""
        lessons, earlier = self.desk.notebook.student.lessons, self._exercise.continues
        records = [lessons[name] for name in earlier if name in lessons]
        if passed := next((record.passing_code for record in records if record.passing_code), ""):
            return passed
        first = lessons.get(earlier[-1]) if earlier else None
        finished = first and "write" in first.tasks and first.tasks["write"].result
        return self._exercise.start.rstrip() if finished or not earlier else None

    def _ask_for_a_start(self) -> QWidget:
        name = self._exercise.continues[-1]
        title = course.titles().get(name, name)
        words = (
            f"This starts from the loop that you write in “{title}”, which you have not finished. "
            "If you take a ready-made loop, that exercise counts as “shown”."
        )
        back = button("Write it first", f"Go to “{title}”.", partial(self.desk.go_to, name))
        ready = button("Use a ready-made loop", SHOW_ME, self._use_ready_made)
        return card("warning", label(words), row(back, ready, None))

    def _use_ready_made(self) -> None:
        assert self._gate
        self.desk.notebook.show("write", self._exercise.continues[-1])
        self._gate.hide()
        self._gate, self._start = None, self._exercise.start.rstrip()
        self.editor.setPlainText(self._start)
        self._work.show()
        self.editor.setFocus()
        self.changed.emit()

    def _start_again(self) -> None:
        self.editor.replace_all(self._start or self._exercise.start.rstrip())
        self.editor.setFocus()

    def _toggle_answer(self) -> None:
        """The answer has an editor of its own, so the student's code stays as it is."""
        showing = self.answer.isHidden()
        self.desk.notebook.show("write")
        self.answer.setVisible(showing)
        self.editor.setVisible(not showing)
        self._again.setEnabled(not showing)
        self._show_me.setText("My code" if showing else "Show me")
        self.job.cancel()
        self._show(None)

    def _typed(self) -> None:
        if self.editor.toPlainText() != self._kept:  # colouring signals a change too
            self.editor.mark_error(None)
            self._saving.start(SAVE_AFTER)

    def _save(self) -> None:
        self._saving.stop()
        if (code := self.editor.toPlainText()) != self._kept:
            self._kept = code
            self.desk.notebook.keep_code(code)

    def _take(self, editor: LoopEditor, code: str, attempt: Attempt) -> None:
        # Running the starting code, to watch it fail, is no attempt.
        if editor is self.editor and (attempt.passed or code != self._start):
            notebook = self.desk.notebook
            notebook.attempt("write", passed=attempt.passed, mistake=attempt.mistake, code=code)
        editor.mark_error(attempt.line if editor.toPlainText() == code else None)
        self._show(attempt)

    def _show(self, attempt: Attempt | None) -> None:
        display, view, self.attempt = self.desk.display, self.step.view, attempt
        played = bool(attempt and attempt.plays)
        plots = self.desk.lesson.plots_for(self.step)
        display.arrange(plots if played else (), dots=played and bool(view.dots), point="")
        display.stage.totals, display.stage.waiting = False, WAITING
        title, notices = self.desk.lesson.title, self.desk.session.notices
        with_key = "jumps" in self._exercise.goal
        display.play(partial(AttemptSource, title, notices, attempt, with_key), Setup())
        display.note(*[self._verdict(attempt)] if attempt and played else [])
        refill(self._below, _remarks(attempt) if attempt else [])
        self.changed.emit()

    def _verdict(self, attempt: Attempt) -> QWidget:
        machines, unseen = len(attempt.plays), sum(play.machine.unseen for play in attempt.plays)
        if attempt.passed:
            words = f"✓ Passed on all {machines} machines, {unseen} of them new to your code"
            return card("good", label(words, "title"))
        first = attempt.failures[0]
        title = label(f"✗ Fails on {len(attempt.failures)} of {machines} machines", "title")
        go = partial(self.desk.display.go_to_frame, first.frame)
        heading = row(title, button(f"Go to frame {first.frame}", "Pause there, and zoom in.", go))
        heading.setStretchFactor(title, 1)
        return card(
            "error", heading, label(f"Machine A is {first.play.machine.name}. {first.words}")
        )


def _remarks(attempt: Attempt) -> list[QWidget]:
    remarks: list[QWidget] = []
    if attempt.error:
        remarks.append(card("error", label(f"✗ {attempt.error}")))
    if attempt.hint:
        remarks.append(card("warning", Prose(attempt.hint)))
    if attempt.printed:
        remarks += [label("It printed:", "muted"), Code(attempt.printed, 5, coloured=False)]
    return remarks
