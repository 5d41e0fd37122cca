"""The run on screen: its name, notes and markers, and how it was made."""

from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from loopscope.reports import about
from loopscope.tapes.setup import run_name, scene_of
from loopscope_app.model.recordings.on_screen import controls_of
from loopscope_app.model.session import Session
from loopscope_app.sources.setup import Setup
from loopscope_app.timers import timer
from loopscope_app.ui import theme
from loopscope_app.ui.recordings.markers import MarkerList
from loopscope_app.ui.widgets.parts import boxed, button, column, describe, label, refill, row

REFRESH_MILLISECONDS = 200  # a live run changes with every frame, and this panel seldom does
MOST_FACTS, LONGEST_NAME, LONGEST_VALUE = 80, 40, 200  # a file can hold anything


class AboutPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.name = describe(QLineEdit(), "Name", "A run with a name is never pruned. (F2)")
        self.name.textEdited.connect(self._store)
        self.notes = describe(QPlainTextEdit(), "Notes", "They go into tapes, pages and pictures.")
        self.notes.setPlaceholderText("Notes: what you changed, and what you saw")
        self.notes.setTabChangesFocus(True)
        self.notes.setFixedHeight(theme.em(5))
        self.notes.textChanged.connect(self._store)
        self.markers = MarkerList(session)
        self._facts = column(spacing=2)
        self._again = button(
            "Run it again live", "Start the live loop with this loop, device and scene.", self._run
        )
        made = row(label("How it was made", "title", wrap=False), None, self._again)
        parts = self.name, self.notes, self.markers, made, self._facts
        self.setLayout(column(*parts, None, margin=9, spacing=8))
        self._timer = timer(self, self._refresh)
        for signal in (session.opened, session.renamed, theme.changes().changed):
            signal.connect(self._refresh)
        session.updated.connect(self._refresh_soon)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start(REFRESH_MILLISECONDS)

    def _typed(self) -> tuple[str, str]:
        """With no name typed, a run has its automatic one, and a file the one that it came with."""
        tape = self._session.source.tape
        fallback = tape.name if tape and not (run_name(tape) or self._session.game) else ""
        return self.name.text().strip() or fallback, self.notes.toPlainText()

    def _store(self) -> None:
        annotations = self._session.source.annotations
        if (typed := annotations.described(*self._typed())) != annotations:
            self._session.annotate(typed)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        session, source = self._session, self._session.source
        name, notes = source.annotations.name, source.annotations.description
        self.name.setPlaceholderText(source.title)
        if self._typed() != (name, notes) or not (self.name.hasFocus() or self.notes.hasFocus()):
            self._show_typed(name, notes)
        self.markers.refresh()
        trace = source.recorded
        self._again.setVisible(session.on_tape and bool(scene_of(trace.tape)))
        rows = about.facts(trace.tape, zone=None) | about.settings(trace)
        if rows != self._shown:
            self._shown = rows
            nothing = [label("This tape does not say.", "muted")]
            refill(
                self._facts, [_fact(*each) for each in islice(rows.items(), MOST_FACTS)] or nothing
            )

    def _show_typed(self, name: str, notes: str) -> None:
        if name != self.name.text():
            self.name.setText(name)
        if notes != self.notes.toPlainText():
            self.notes.blockSignals(True)
            self.notes.setPlainText(notes)
            self.notes.blockSignals(False)

    def _run(self) -> None:
        recorded = self._session.source.recorded
        self._session.go_live(Setup(recorded.loop, **controls_of(recorded.tape)))


def _fact(name: str, value: str) -> QWidget:
    left, right = label(name[:LONGEST_NAME], "muted"), label(value[:LONGEST_VALUE])
    right.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    left.setWordWrap(False)
    right.setAlignment(Qt.AlignmentFlag.AlignRight)
    layout = row(left, right, spacing=8)
    layout.setAlignment(left, Qt.AlignmentFlag.AlignTop)
    layout.setStretchFactor(right, 1)
    return boxed(layout)
