"""Handing in a student's results, and the table of a whole class's."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from platformdirs import user_documents_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QHeaderView,
    QInputDialog,
    QMessageBox,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from loopscope import LoopscopeError
from loopscope.errors import printable
from loopscope.files import write_atomically
from loopscope_app.lessons import course, hand_in, progress
from loopscope_app.lessons.hand_in import TOTALS, ClassResults, Missed
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import boxed, button, column, describe, label, row, tooltip
from loopscope_app.ui.widgets.snippet import use_code_font

SHORT = {"solved": "✓", "shown": "S", "started": "…", "done": "D", "": ""}
KEY = "✓ solved    S shown    … started    D done in an earlier version.    Click a cell for more."
LONGEST_CELL = 300


def ask_to_hand_in(parent: QWidget) -> None:
    try:
        name, given = QInputDialog.getText(
            parent, "Hand in", "Your name:", text=progress.load().name
        )
        if not given:
            return
        suggested = user_documents_path() / (re.sub(r"\W+", "-", name).strip("-") + ".json")
        file, _ = QFileDialog.getSaveFileName(parent, "Hand in", str(suggested), "Results (*.json)")
        if file:
            made = hand_in.write(Path(file), name, overwrite=True)  # the dialog has asked
            _tell(parent, f"{made.summary}\nSend {file} to your teacher.")
    except LoopscopeError as error:
        _tell(parent, str(error))


def _tell(parent: QWidget, text: str) -> None:
    box = QMessageBox(parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setWindowTitle("Results")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class ClassDialog(QDialog):
    def __init__(self, parent: QWidget, results: ClassResults) -> None:
        super().__init__(parent)
        self._results, self._titles = results, course.titles()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("The class's results")
        self.students = self._students()
        self.details = describe(QPlainTextEdit(), "Details", "")
        self.details.setReadOnly(True)
        self.details.setPlaceholderText(KEY)
        use_code_font(self.details)
        self.students.currentCellChanged.connect(self._show_details)
        heading = "lesson", "question", "wrong", "commonest wrong answer"
        self.questions = _table("Questions", heading, map(self._row, results.missed_questions()), 1)
        mistakes = (self._row(each)[:3] for each in results.mistakes())
        tabs = QTabWidget()
        tabs.addTab(self.questions, "Questions most often wrong")
        tabs.addTab(
            _table("Mistakes", ("lesson", "mistake", "students"), mistakes, 1), "Mistakes in code"
        )
        skipped = _table("Skipped", ["file"], ([each] for each in results.skipped), 0)
        tabs.addTab(skipped, f"Skipped files: {len(results.skipped)}")
        lower = row(tabs, self.details, spacing=10)
        lower.setStretchFactor(tabs, 3)
        lower.setStretchFactor(self.details, 2)
        save = button("Save as CSV…", "Save the table for a spreadsheet.", self._save)
        foot = row(label(KEY, "muted", wrap=False), None, save, button("Close", "", self.close))
        layout = column(self.students, below := boxed(lower), foot, margin=10, spacing=8)
        for part in (self.students, below):
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)
        self.resize(parent.size() * 0.94)

    def _students(self) -> QTableWidget:
        (heading, *rows), first = self._results.table(), 1 + len(TOTALS)
        numbers = {name: str(number) for number, name in enumerate(self._titles, 1)}
        short = [[*r[:first], *(SHORT[str(s)] for s in r[first:-1]), r[-1]] for r in rows]
        table = _table(
            "Students", [numbers.get(str(h), str(h)) for h in heading], short, len(heading) - 1
        )
        for index, name in enumerate(map(str, heading)):
            if name in self._titles and (item := table.horizontalHeaderItem(index)):
                item.setToolTip(tooltip(self._titles[name]))
        return table

    def _row(self, missed: Missed) -> list[str]:
        title = self._titles.get(missed.lesson, missed.lesson)
        return [title, missed.what, f"{missed.wrong} of {missed.of}", missed.commonest]

    def _show_details(self, row: int, column: int) -> None:
        student, lessons = list(self._results.students.values())[row], self._results.lessons
        index = column - 1 - len(TOTALS)
        keys = [lessons[index]] if 0 <= index < len(lessons) else lessons
        parts = [student.lessons[key].describe(key) for key in keys if key in student.lessons]
        self.details.setPlainText("\n\n".join([student.name, *(parts or ["Not started."])]))

    def _save(self) -> None:
        file, _ = QFileDialog.getSaveFileName(self, "Save as CSV", "class.csv", "CSV (*.csv)")
        try:
            if file:  # Excel needs the mark to read names as UTF-8
                write_atomically(
                    Path(file), [self._results.csv().encode("utf-8-sig")], overwrite=True
                )
        except LoopscopeError as error:
            _tell(self, str(error))


def _table(
    name: str, heading: Sequence[str], rows: Iterable[Sequence[object]], wide: int
) -> QTableWidget:
    """Column `wide` takes the spare room."""
    listed = list(rows)
    table = describe(QTableWidget(len(listed), len(heading)), name, "")
    table.setHorizontalHeaderLabels([printable(each[:LONGEST_CELL]) for each in heading])
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setTabKeyNavigation(False)
    table.verticalHeader().hide()
    for y, cells in enumerate(listed):
        for x, cell in enumerate(cells):
            table.setItem(y, x, QTableWidgetItem(printable(str(cell)[:LONGEST_CELL])))
    columns = table.horizontalHeader()
    columns.setMinimumSectionSize(theme.em(2))
    columns.setMaximumSectionSize(theme.em(60 if len(heading) == 1 else 15))
    table.resizeColumnsToContents()
    columns.setMaximumSectionSize(-1)
    columns.setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    return table
