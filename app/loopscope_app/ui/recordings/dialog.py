"""The one list of recordings."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QTableView,
    QWidget,
)

from loopscope_app.loop_process.recordings import TEMPORARY_BYTES, KeptTape
from loopscope_app.model.recordings.entries import Entry
from loopscope_app.model.recordings.library import TOPIC, Library
from loopscope_app.model.session import Session
from loopscope_app.sources.setup import MOST_COMPARISONS
from loopscope_app.ui import theme
from loopscope_app.ui.opening import Opening
from loopscope_app.ui.recordings import table
from loopscope_app.ui.saving import Saving
from loopscope_app.ui.widgets.banner import Banner
from loopscope_app.ui.widgets.parts import button, column, describe, label, row

WIDTHS = {  # in ems; the name and the verdict share the rest
    table.GAME: 8,
    table.DEVICE: 10,
    table.DATE: 12,
    table.LENGTH: 5.5,
    table.PLOT: 8.7,
    table.STATUS: 9,
}


class RecordingsDialog(QDialog):
    comparing = Signal()

    def __init__(self, parent: QWidget, session: Session, opening: Opening, saving: Saving) -> None:
        super().__init__(parent)
        self._session, self._opening, self._saving = session, opening, saving
        self.library = library = Library(session, opening.preferences)
        self.table = table.RecordingsTable(library)
        self.view = self._make_view()
        self._selected: list[Path] = []
        search = describe(QLineEdit(), "Search", "Search the names, notes and markers.")
        search.setPlaceholderText("Search")
        search.setClearButtonEnabled(True)
        search.textChanged.connect(self.table.search)
        self._pruning = label(role="muted")

        self._open = self._button("Open", "Return", "Show it in the window.", self._open_one)
        self._open.setProperty("primary", True)
        self._compare = self._button(
            "Compare",
            "",
            "Compare two to four recordings with each other, or one with what is on screen.",
            self._compare_them,
        )
        self._rename = self._button("Rename", "F2", "Give it a name, which keeps it.", self._edit)
        self._keep = self._button(
            "Keep", "", "A kept recording is never pruned.", self._toggle_kept
        )
        self._export = button("Export", "Save it, to send it to someone.", lambda: None)
        self._export.setMenu(self._export_menu())
        self._delete = self._button(
            "Delete",
            "Del",
            "Delete the recording. A file of your own is only taken off this list.",
            lambda: library.delete(self.chosen),
        )
        self._undo = self._button("Undo", "Ctrl+Z", "Undo the last change.", library.undo)
        close = button("Close", "Close the list.", self.reject)
        buttons = self._open, self._compare, self._rename, self._keep, self._export, self._delete
        for each in (*buttons, self._undo, close):
            each.setAutoDefault(False)

        top = row(self._pruning, search, spacing=12)
        top.setStretch(0, 3)
        top.setStretch(1, 1)
        banner = Banner(session.notices, (TOPIC, "saved", "error"))
        bottom = row(*buttons, None, self._undo, close)
        self.setLayout(column(top, self.view, banner, bottom, margin=10, spacing=8))
        self.setWindowTitle("Recordings")
        self.resize(min(theme.em(95), parent.width() - 40), min(theme.em(46), parent.height() - 60))
        self.table.modelAboutToBeReset.connect(self._note_selection)
        self.table.modelReset.connect(self._restore_selection)
        self.view.selectionModel().selectionChanged.connect(self._enable)
        library.digested.connect(self.view.viewport().update)

    @property
    def chosen(self) -> list[Entry]:
        """The newest first."""
        ranges = self.view.selectionModel().selection().toList()
        rows = {at for each in ranges for at in range(each.top(), each.bottom() + 1)}
        return sorted(
            (self.table.rows[at] for at in sorted(rows)), key=self.library.date_of, reverse=True
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._session.notices.withdraw("saved", "error")
        self.view.clearSelection()
        self.library.refresh()
        self.view.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.library.stop_reading()
        self._session.notices.withdraw(TOPIC)

    def _make_view(self) -> QTableView:
        view = describe(QTableView(), "Recordings", "")
        view.setModel(self.table)
        view.setItemDelegateForColumn(table.PLOT, table.PlotDelegate(view, self.table))
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        # The usual highlight has the colour of the small plots.
        tint, text = theme.now.faded("accent", 0.3).name(), theme.now.text
        view.setStyleSheet(
            f"QTableView {{ selection-background-color: {tint}; selection-color: {text} }}"
        )
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(theme.em(2.3))
        header = view.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        for index, width in WIDTHS.items():
            header.resizeSection(index, theme.em(width))
        for index in (table.NAME, table.VERDICT):
            header.setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(table.DATE, Qt.SortOrder.DescendingOrder)
        view.setSortingEnabled(True)
        view.doubleClicked.connect(self._open_one)
        return view

    def _button(self, text: str, key: str, help: str, act: Callable[[], object]) -> QPushButton:
        made = button(text, f"{help} ({key})" if key else help, act)
        if key:  # on the table alone, so that the keys still edit text elsewhere
            shortcut = QShortcut(QKeySequence(key), self.view, made.click)
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        return made

    def _export_menu(self) -> QMenu:
        menu, saving = QMenu(self), self._saving
        menu.addAction("Web page…", lambda: saving.ask_to_report(self.chosen, self._name))
        menu.addAction("Copy as Markdown", lambda: saving.copy_markdown(self.chosen))
        self._as_tape = menu.addAction(
            "Tape…", lambda: saving.ask_to_save_listed(self.chosen[0], self._name)
        )
        return menu

    @property
    def _name(self) -> str:
        return self.library.name_of(self.chosen[0])

    def _open_one(self) -> None:
        if len(chosen := self.chosen) == 1:
            self.accept()
            if not self.library.on_screen(chosen[0]):
                self._opening.open_listed(chosen)

    def _compare_them(self) -> None:
        chosen = self.chosen
        self.accept()
        others = [entry for entry in chosen if not self.library.on_screen(entry)]
        if len(chosen) > 1 and others == chosen:
            self._opening.open_listed(chosen)
        else:
            self._opening.compare_listed(others, alone=len(chosen) > 1)
        self.comparing.emit()

    def _edit(self) -> None:
        index = self.table.index(self.table.rows.index(self.chosen[0]), table.NAME)
        self.view.setCurrentIndex(index)
        self.view.edit(index)

    def _toggle_kept(self) -> None:
        self.library.keep(self.chosen, on=not _all_kept(self.chosen))

    def _note_selection(self) -> None:
        self._selected = [entry.path for entry in self.chosen]

    def _restore_selection(self) -> None:
        flags, selected = QItemSelectionModel.SelectionFlag, set(self._selected)
        rows = [at for at, entry in enumerate(self.table.rows) if entry.path in selected]
        if self.table.rows and not selected:  # never after a Delete, or a second would hit the next
            rows = [0]
        if rows:
            selection = QItemSelection()
            for index in (self.table.index(at, 0) for at in rows):
                selection.select(index, index)
            self.view.selectionModel().setCurrentIndex(self.table.index(rows[0], 0), flags.NoUpdate)
            self.view.selectionModel().select(selection, flags.Select | flags.Rows)
        self._enable()
        size = sum(entry.size for entry in self.library.entries if entry.status == "temporary")
        self._pruning.setText(
            "Every run is recorded. Temporary ones are deleted, oldest first, once they take over "
            f"{TEMPORARY_BYTES >> 20} MB; they now take {size / 2**20:.1f} MB. "
            "A run that you name, mark or keep is never deleted."
        )

    def _enable(self) -> None:
        chosen = self.chosen
        one, few = len(chosen) == 1, 0 < len(chosen) <= MOST_COMPARISONS + 1
        self._open.setEnabled(one)
        self._compare.setEnabled(few and not (one and self.library.on_screen(chosen[0])))
        self._rename.setEnabled(one and chosen[0].recording is not None)
        self._keep.setEnabled(any(not isinstance(each.recording, KeptTape) for each in chosen))
        self._keep.setText("Stop keeping" if _all_kept(chosen) else "Keep")
        self._export.setEnabled(few)
        self._as_tape.setEnabled(one)
        self._delete.setEnabled(bool(chosen))
        self._undo.setEnabled(bool(self.library.steps))


def _all_kept(entries: list[Entry]) -> bool:
    return {entry.status for entry in entries} == {"kept"}
