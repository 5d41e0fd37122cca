"""The lab's marks: how each machine played the game, what is fixed, and what is left."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFrame, QWidget

from loopscope import LoopscopeError
from loopscope.check.result import CheckFinding, DeviceRun
from loopscope.fix.result import FixResult
from loopscope_app.jobs import Job
from loopscope_app.lessons import course, lab
from loopscope_app.lessons.lab import Lab
from loopscope_app.lessons.marking import Marks, mark, patch_for
from loopscope_app.timers import timer
from loopscope_app.ui.lessons.notebook import Notebook
from loopscope_app.ui.lessons.step import GoTo
from loopscope_app.ui.widgets.parts import (
    Tag,
    boxed,
    button,
    card,
    column,
    describe,
    label,
    progress_bar,
    refill,
    row,
)
from loopscope_app.ui.widgets.prose import Prose
from loopscope_app.ui.widgets.snippet import Code
from loopscope_app.ui.widgets.source_lines import SourceLines

COLOURS = {"same": "updates", "differs": "lost", "unknown": "buffer"}


class MarksPanel(QWidget):
    busy = Signal(bool)

    def __init__(self, lesson: Lab, notebook: Notebook, go_to: GoTo) -> None:
        super().__init__()
        self._lesson, self._notebook, self._go_to = lesson, notebook, go_to
        self.job = Job(self._refuse)
        self.latest: Marks | None = None
        self._bar = describe(progress_bar(), "Progress", "How far the marking has come.")
        self._watching = timer(self, self._show_progress, 100)
        cancel = button("Cancel", "Stop the marking.", self.cancel)
        self._working = card(
            "info", label("Playing your game…", "title"), row(self._bar, cancel, spacing=10)
        )
        self._working.hide()
        self._cards = column(_cover(), spacing=8)
        self.setLayout(column(self._working, self._cards, None, spacing=8))

    def mark(self) -> None:
        self.job.start(lambda progress: mark(lab.hand_out(), progress), self._take)
        # Earlier marks must not be taken for those of the game as it is now.
        self._show(_cover(), busy=True)

    def show_me(self) -> None:
        """The code is a patch that has been played, and it is not applied."""

        def show(result: FixResult) -> None:
            headline = "An answer, for you to type in" if result.patch else result.headline
            parts: list[QWidget] = [label(headline, "headline"), label(result.summary)]
            if result.patch:
                self._notebook.show("lab")
                advice = "Your file has not changed. Remove each line with −, and add each with +."
                parts += [label(advice, "muted"), Code(result.patch.rstrip(), most_lines=30)]
            self._show(*parts)

        self.job.start(lambda progress: patch_for(lab.hand_out(), progress), show)
        self._show(_cover(), busy=True)

    def cancel(self) -> None:
        if self.job.busy:
            self.job.cancel()
            self._show(_cover())

    def show_earlier(self, marks: Marks) -> None:
        self._show_marks(marks, label("This is how it was when it was last marked.", "muted"))

    def _show_marks(self, marks: Marks, *notes: QWidget) -> None:
        self.latest = marks
        devices = boxed(row(*map(_tag, marks.result.runs[1:]), None))
        self._show(label(_headline(marks), "headline"), devices, *notes, *self._left_to_do(marks))

    def _take(self, marks: Marks) -> None:
        self._notebook.keep_code(marks.code)
        self._notebook.attempt("lab", passed=marks.passed, code=marks.code)
        fixed = marks.fixed_since(self.latest) if self.latest else []
        note = card("good", label(f"✓ Fixed since last time: {', '.join(fixed)}"))
        self._show_marks(marks, *[note] if fixed else [])

    def _refuse(self, error: LoopscopeError) -> None:
        self._show(card("error", label("It could not be marked", "title"), label(str(error))))

    def _show(self, *cards: QWidget, busy: bool = False) -> None:
        refill(self._cards, cards)
        self._working.setVisible(busy)
        self._watching.start() if busy else self._watching.stop()
        self._show_progress()
        self.busy.emit(busy)

    def _show_progress(self) -> None:
        self._bar.setValue(round(100 * self.job.progress))

    def _left_to_do(self, marks: Marks) -> Iterator[QFrame]:
        result = marks.result
        if marks.passed:
            finish = button(
                "Finish", "Go to the live dashboard.", partial(self._go_to, None), primary=True
            )
            why = Prose(self._lesson.sections["why"])
            yield card("good", label("Why", "title"), why, row(finish, None))
        elif marks.changed:
            yield card("error", *map(label, marks.changed))
        elif result.verdict == "unknown":
            yield card("warning", label(result.summary))
        yield from map(self._fault, result.findings)

    def _fault(self, finding: CheckFinding) -> QFrame:
        """The explanation is kept back until it is asked for."""
        explanation = Prose(finding.explanation)
        explanation.hide()

        def explain() -> None:
            self._notebook.hint("lab", self._notebook.record.tasks["lab"].hints + 1)
            explanation.show()
            hint.hide()

        hint = button("Hint", "Say why. Your results say how many hints you used.", explain)
        buttons = [hint]
        if finding.lesson:
            title = f"Lesson: {course.titles()[finding.lesson]}"
            help = "Go back to it. The lab is last in the Lessons menu."
            buttons.append(button(title, help, partial(self._go_to, finding.lesson)))
        lines = [SourceLines(around=0) for _ in finding.lines]
        made = card(
            finding.severity, label(finding.message), *lines, explanation, row(*buttons, None)
        )
        for shown, place in zip(lines, finding.lines, strict=True):
            shown.show_line(
                place.file, place.line, Path(place.path) if place.path else None, place.source
            )
        return made


def _headline(marks: Marks) -> str:
    if marks.passed:
        return "Passed: it plays the same on every machine"
    if marks.changed:
        return "Not yet: at 60 Hz it no longer plays as it did"
    if lines := len({place for finding in marks.result.findings for place in finding.lines}):
        return f"Not yet: {lines} {'line is' if lines == 1 else 'lines are'} left to fix"
    return (
        "Not yet: it still differs" if marks.result.findings else "Not yet: the check cannot tell"
    )


def _tag(run: DeviceRun) -> Tag:
    tag = Tag(scale=1)
    tag.say(f"{run.device}: {run.verdict}", COLOURS[run.verdict])
    return tag


def _cover() -> QWidget:
    picture, pixmap = describe(label(), "Starfall", ""), QPixmap(lab.COVER)
    pixmap.setDevicePixelRatio(2)  # it is drawn at twice the game's size
    picture.setPixmap(pixmap)
    picture.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    return picture
