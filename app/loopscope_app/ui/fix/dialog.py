"""Shows a patch with its proof, and lets the user play it, copy it, apply it and undo it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QDialog, QGridLayout, QPlainTextEdit, QWidget

from loopscope.errors import printable
from loopscope_app.model.fixing import Fixing
from loopscope_app.timers import timer
from loopscope_app.ui import theme
from loopscope_app.ui.fix.pictures import Pictures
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
    scrolling,
)
from loopscope_app.ui.widgets.snippet import Colouring, use_code_font

if TYPE_CHECKING:
    from loopscope.fix.result import FixResult

MARGIN = 14
WINDOW_SHARE = 0.92
DIFF_SHARE = 56  # per cent of the width
PICTURES_SHARE = 0.36  # of the height, at most
_DIFF = {
    "updates": r"^\+.*",
    "lost": r"^-.*",
    "muted": r"^@@.*",
    "accent": r"^(---|\+\+\+) [ab]/.*",
}
_LEVELS = {"Proof": "good", "Fixed": "good", "Left": "error", "Tried and rejected": "plain"}
_UNDER_WAY = (
    "Each candidate is played in a copy of the game. It is offered only if the fault has gone, and "
    "the game plays at home as it did before. Your files stay as they are."
)


class FixDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        fixing: Fixing,
        after_apply: Mapping[str, Callable[[], object]],
        export: Callable[[], object] | None = None,
    ) -> None:
        """`after_apply` has the buttons to offer once the files are changed. Each closes this."""
        super().__init__(parent)
        self.fixing = fixing
        fixing.setParent(self)
        self._shown: FixResult | None = None
        self.setWindowTitle(f"A patch for {fixing.game.name}")
        self.resize(parent.window().size() * WINDOW_SHARE)
        parts = self._make_progress(), self._make_result(), self._make_buttons(after_apply, export)
        self.setLayout(layout := column(*parts, margin=MARGIN, spacing=10))
        for stretchy in parts[:2]:
            layout.setStretchFactor(stretchy, 1)
        self._watching = timer(
            self, lambda: self._bar.setValue(round(100 * fixing.job.progress)), 100
        )
        self._watching.start()
        self.finished.connect(fixing.stop)
        fixing.changed.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        width = (self.width() - 3 * MARGIN) * (100 - DIFF_SHARE) // 100
        most = round(self.height() * PICTURES_SHARE)
        self._pictures.setFixedHeight(min(self._pictures.height_at(width), most))

    def _make_progress(self) -> QWidget:
        self._bar = describe(progress_bar(), "Patch progress", "")
        doing = label("Looking for a patch…", "large")
        self._working = card("info", doing, label(_UNDER_WAY, "muted"), self._bar, spacing=9)
        self._why_not = label()
        self._failed = card("error", label("No patch", "large"), self._why_not, spacing=9)
        for each in (self._working, self._failed):
            each.setFixedWidth(theme.em(46))
        self._state = boxed(row(None, column(None, self._working, self._failed, None), None))
        return self._state

    def _make_result(self) -> QWidget:
        self._tag, self._summary = Tag(scale=1.15), label(role="large")
        heading = row(self._tag, self._summary, spacing=12)
        heading.setStretchFactor(self._summary, 1)
        self._diff = describe(QPlainTextEdit(), "Diff", "")
        self._diff.setReadOnly(True)
        self._diff.setTabChangesFocus(True)
        self._diff.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        use_code_font(self._diff)
        self._colouring = Colouring(self._diff.document(), _DIFF)
        self._pictures = Pictures(
            self.fixing, lambda run: "updates" if run.verdict == "same" else "lost"
        )
        self._cards = column(spacing=8)
        proof = boxed(
            column(self._pictures, scrolling(boxed(column(self._cards, None))), spacing=10)
        )
        sides = row(self._diff, proof, spacing=MARGIN)
        sides.setStretchFactor(self._diff, DIFF_SHARE)
        sides.setStretchFactor(proof, 100 - DIFF_SHARE)
        self._result = boxed(column(heading, sides, spacing=11))
        return self._result

    def _make_buttons(
        self, after_apply: Mapping[str, Callable[[], object]], export: Callable[[], object] | None
    ) -> QWidget:
        fixing = self.fixing
        self._status = label()
        self._status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._try = button("Play the fixed game", "In a copy. No file changes.", fixing.try_it)
        self._end = button("End the game", "Close the fixed game.", fixing.stop_trying)
        self._others = [button("Copy the patch", "As a diff, for git apply.", self._copy)]
        if export:
            self._others.append(button("Export page…", "Save the diff and the proof.", export))
        self._apply = button("Apply", "Change the game's files.", fixing.apply, primary=True)
        self._undo = button("Undo", "Put the files back as they were.", fixing.undo)
        self._next = [
            button(name, "With the changed files.", partial(self._close_and, act), primary=True)
            for name, act in after_apply.items()
        ]
        buttons = self._try, self._end, *self._others, self._apply, self._undo, *self._next
        close = button("Close", "Close this.", self.reject)
        for each in (*buttons, close):
            each.setAutoDefault(False)  # Enter must not change the user's files
        parts = row(self._status, *buttons, close, spacing=8)
        parts.setStretchFactor(self._status, 1)
        return boxed(parts)

    def _close_and(self, act: Callable[[], object]) -> None:
        self.accept()
        act()

    def _copy(self) -> None:
        if self.fixing.result:
            QApplication.clipboard().setText(self.fixing.result.patch)
            self._status.setText("The patch is on the clipboard.")

    def _refresh(self) -> None:
        fixing, result = self.fixing, self.fixing.result
        problem = fixing.problem[:1].upper() + fixing.problem[1:]
        has_patch, is_applied = bool(result and result.change), bool(fixing.undo_command)
        if not fixing.job.busy:
            self._watching.stop()
        self._why_not.setText(problem)
        for widgets, is_visible in (
            ([self._state], not result),
            ([self._working], not problem),
            ([self._failed], bool(problem)),
            ([self._result], bool(result)),
            ([self._diff, *self._others], has_patch),
            ([self._pictures], bool(fixing.runs)),
            ([self._try], has_patch and not fixing.trying.busy),
            ([self._end], fixing.trying.busy),
            ([self._apply], has_patch and not is_applied),
            ([self._undo, *self._next], is_applied),
        ):
            for widget in widgets:
                widget.setVisible(is_visible)
        if result:
            names = ", ".join(map(result.change.name, result.change.after))
            state = f"Applied to {names}. To go back later: {fixing.undo_command}"
            state = state if is_applied else "No file has been changed."
            self._status.setText(problem or state)
            self._status.setStyleSheet(
                f"color: {theme.now.colour('lost' if problem else 'muted').name()}"
            )
        if result and result is not self._shown:
            self._show(result)

    def _show(self, result: "FixResult") -> None:
        self._shown = result
        colour = (
            "lost"
            if not result.change
            else "buffer"
            if result.headline == "Partly fixed"
            else "updates"
        )
        self._tag.say(result.headline.upper(), colour)
        self._summary.setText(result.summary)
        lines = (line[:1] + printable(line[1:].expandtabs(4)) for line in result.patch.splitlines())
        self._diff.setPlainText("\n".join(lines))
        refill(self._cards, list(_proof_cards(result)))
        self._fit()


def _proof_cards(result: "FixResult") -> Iterator[QWidget]:
    from loopscope.reports.fix_text import device_rows, sections

    if rows := device_rows(result):
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for number, cells in enumerate([("Device", "Before", "After"), *rows]):
            for index, text in enumerate(cells):
                role = "wrong" if text.endswith("differs") else "" if number else "title"
                grid.addWidget(label(text, role, wrap=False), number, index)
        yield card("plain", grid)
    for heading, lines in sections(result).items():
        yield card(_LEVELS.get(heading, "warning"), label(heading, "title"), *map(label, lines))
