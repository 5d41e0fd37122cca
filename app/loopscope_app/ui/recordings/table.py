"""The recordings as rows, each with a small plot of its frame times."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from loopscope.analysis.metrics import duration
from loopscope_app.model.recordings.digests import Digest
from loopscope_app.model.recordings.entries import Entry
from loopscope_app.model.recordings.library import Library
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

COLUMNS = ("Name", "Game", "Device", "Date", "Length", "Verdict", "Frame time", "Status")
NAME, GAME, DEVICE, DATE, LENGTH, VERDICT, PLOT, STATUS = range(len(COLUMNS))
PLOT_TOP = 100.0  # ms; one scale for all rows, so that they can be compared at a glance
GRADE_COLOURS = {"clean": "updates", "warning": "buffer", "error": "lost", "unknown": "muted"}
NOT_READ = Digest("", verdict=("Reading…",))
_TOP = QModelIndex()


class RecordingsTable(QAbstractTableModel):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._library = library
        self.rows: list[Entry] = []
        self._words: list[str] = []
        self._order = DATE, Qt.SortOrder.DescendingOrder
        library.changed.connect(self._arrange)
        library.digested.connect(self._repaint)

    def search(self, text: str) -> None:
        self._words = text.casefold().split()
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self._arrange()

    def digest(self, entry: Entry) -> Digest:
        return self._library.digest_of(entry) or NOT_READ

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return COLUMNS[section] if across and role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        can_be_named = index.column() == NAME and self.rows[index.row()].recording
        return flags | Qt.ItemFlag.ItemIsEditable if can_be_named else flags

    def data(self, index: Index, role: int = 0) -> Any:
        entry, column = self.rows[index.row()], index.column()
        if role in (Role.DisplayRole, Role.EditRole):
            return self._text(entry, column)
        if role == Role.ToolTipRole:
            return "".join(map(tooltip, self._help(entry, column)))
        if role == Role.ForegroundRole and column == VERDICT:
            return theme.now.colour(GRADE_COLOURS[self.digest(entry).grade])
        if role == Role.ForegroundRole and column == STATUS and entry.status == "temporary":
            return theme.now.colour("muted")
        if role == Role.FontRole and column == NAME and self._library.on_screen(entry):
            return theme.font(bold=True)
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        entry, name = self.rows[index.row()], " ".join(str(value).split())
        if name != self._library.name_of(entry):
            self._library.rename(entry, name)
        return True

    def _text(self, entry: Entry, column: int) -> str:
        digest = self.digest(entry)
        if column == NAME:
            return self._library.name_of(entry)
        if column == DATE:
            return f"{self._library.date_of(entry).astimezone():%Y-%m-%d %H:%M:%S}"
        if column == LENGTH:
            return duration(digest.length) if digest.length else ""
        if column == VERDICT:
            first, *more = digest.verdict
            return f"{len(more) + 1} faults · {first}" if more else first
        if column == STATUS:
            protected = entry.status in ("named", "marked", "has notes")
            return f"Kept: {entry.status}" if protected else entry.status.capitalize()
        return {GAME: digest.game, DEVICE: digest.device}.get(column, "")

    def _help(self, entry: Entry, column: int) -> list[str]:
        if column == VERDICT:
            return list(self.digest(entry).verdict)
        if column == PLOT:
            return [f"The longest frames from start to end. The full height is {PLOT_TOP:g} ms."]
        if column == STATUS:
            return [str(entry.path), f"{entry.size / 2**20:.1f} MB"]
        return [self._text(entry, column), entry.typed.description if column == NAME else ""]

    def _matches(self, entry: Entry) -> bool:
        cells = (self._text(entry, column) for column in range(len(COLUMNS)))
        markers = (marker.text for marker in entry.typed.markers)
        text = " ".join([*cells, entry.typed.description, *markers]).casefold()
        return all(word in text for word in self._words)

    def _key(self, entry: Entry) -> Any:
        column, digest = self._order[0], self.digest(entry)
        if column == DATE:
            return self._library.date_of(entry)
        if column in (LENGTH, PLOT):
            return digest.length if column == LENGTH else max(digest.plot, default=0)
        return self._text(entry, column).casefold()

    def _arrange(self) -> None:
        self.beginResetModel()
        found = (
            filter(self._matches, self._library.entries) if self._words else self._library.entries
        )
        backwards = self._order[1] == Qt.SortOrder.DescendingOrder
        self.rows = sorted(found, key=self._key, reverse=backwards)
        self.endResetModel()

    def _repaint(self) -> None:
        """Rows stay where they are, as the user may be about to click one."""
        if self._words:
            self._arrange()
        elif self.rows:
            self.dataChanged.emit(self.index(0, GAME), self.index(len(self.rows) - 1, STATUS))


class PlotDelegate(QStyledItemDelegate):
    def __init__(self, view: QTableView, table: RecordingsTable) -> None:
        super().__init__(view)
        self._view, self._table = view, table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        plot = self._table.digest(self._table.rows[index.row()]).plot
        box = QRectF(self._view.visualRect(index)).adjusted(4, 2, -4, -2)
        painter.fillRect(box, theme.now.colour("plot"))
        for column, longest in enumerate(plot):
            width, height = box.width() / len(plot), box.height() * min(longest / PLOT_TOP, 1)
            bar = QRectF(box.left() + column * width, box.bottom(), width, -max(height, 1))
            painter.fillRect(bar.normalized(), theme.now.colour("used"))
