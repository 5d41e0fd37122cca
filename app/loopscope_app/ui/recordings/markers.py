"""The markers and the setting changes of the run on screen, as a list to jump from."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from loopscope.charts.scale import Span, clock
from loopscope.reports import about
from loopscope.tapes.events import Marker
from loopscope_app.model.session import Session
from loopscope_app.ui import dialogs, theme
from loopscope_app.ui.widgets.parts import button, column, describe, label, row, tooltip

TIME, TEXT = 0, 1
MOST_ROWS = 2000  # a file can hold millions


class _Row(NamedTuple):
    time: float | None
    """None for a frame of a long run that is no longer in memory."""
    text: str
    marker: Marker | None
    """None unless it is the user's to change."""


class MarkerList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: list[_Row] = []
        self._shown: object = None
        self.list = tree = describe(
            QTreeWidget(),
            "Markers",
            "Click one to go there. Select two to select the frames between them. "
            "Grey rows are changes of settings.",
        )
        tree.setColumnCount(2)
        tree.setHeaderHidden(True)
        tree.setRootIsDecorated(False)
        tree.setUniformRowHeights(True)
        tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        tree.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        tree.header().setSectionResizeMode(TIME, QHeaderView.ResizeMode.ResizeToContents)
        tree.setFixedHeight(theme.em(9))
        tree.itemSelectionChanged.connect(self._go)
        tree.itemClicked.connect(self._go)
        tree.itemDoubleClicked.connect(self._edit)
        # Queued, because renaming refills the list that is still finishing the edit.
        tree.itemChanged.connect(self._rename, Qt.ConnectionType.QueuedConnection)
        add = button(
            "Add…", "Mark the frame at the cursor. (M)", partial(dialogs.ask_to_mark, self, session)
        )
        self._renaming = button("Rename", "Change this marker's text.", self._edit)
        self._deleting = button("Delete", "Delete these markers. (Del)", self._delete)
        key = QShortcut(QKeySequence("Del"), tree, self._deleting.click)
        key.setContext(Qt.ShortcutContext.WidgetShortcut)
        head = row(label("Markers", "title", wrap=False), None, add, self._renaming, self._deleting)
        self.setLayout(column(head, tree))
        session.opened.connect(lambda: session.notices.withdraw("markers"))

    def refresh(self) -> None:
        source = self._session.source
        trace, own = source.recorded, source.annotations.markers
        tape, markers = trace.tape, source.annotations_on(trace).markers
        showing = source, markers, len(tape.track("setting")), len(trace.changes), tape.first_frame
        if (showing, bool(len(trace)), theme.now) == self._shown:
            return
        self._shown = showing, bool(len(trace)), theme.now
        rows = [_Row(time, text, None) for time, text in about.changes(trace)[-MOST_ROWS:]]
        for marker in markers[:MOST_ROWS]:
            at = min(marker.frame - tape.first_frame, len(trace))
            time = float(tape.edges[at]) if at >= 0 else None
            rows.append(_Row(time, marker.text, marker if marker in own else None))
        self._rows = sorted(rows, key=lambda each: each.time or 0)
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addTopLevelItems(list(map(_item, self._rows)))
        self.list.blockSignals(False)
        self._enable()

    @property
    def _chosen(self) -> list[_Row]:
        return [self._rows[index.row()] for index in self.list.selectionModel().selectedRows()]

    def _go(self) -> None:
        view, times = self._session.view, [e.time for e in self._chosen if e.time is not None]
        if len(times) > 1:
            view.select(Span(min(times), max(times)))
        elif times:
            view.point(times[0] + 1e-3)  # inside the frame that begins there
        self._enable()

    def _edit(self) -> None:
        if self._renaming.isEnabled():
            self.list.editItem(self.list.selectedItems()[0], TEXT)

    def _rename(self) -> None:
        before = annotations = self._session.source.annotations
        for at, each in enumerate(self._rows):
            item = self.list.topLevelItem(at)
            if item and each.marker in annotations.markers and each.marker:
                annotations = annotations.reworded(
                    each.marker, item.text(TEXT).strip() or each.text
                )
        if annotations != before:
            self._session.annotate(annotations)

    def _delete(self) -> None:
        session, markers = self._session, [each.marker for each in self._chosen if each.marker]
        annotations = session.source.annotations
        for marker in markers:
            annotations = annotations.reworded(marker, "")
        session.annotate(annotations)

        def undo() -> None:
            session.notices.withdraw("markers")
            session.annotate(session.source.annotations.plus(markers))

        what = f"the marker “{markers[0].text}”" if len(markers) == 1 else f"{len(markers)} markers"
        session.notices.post("markers", f"Deleted {what}.", {"Undo": undo})

    def _enable(self) -> None:
        markers = [each.marker for each in self._chosen]
        self._renaming.setEnabled(len(markers) == 1 and any(markers))
        self._deleting.setEnabled(any(markers))


def _item(each: _Row) -> QTreeWidgetItem:
    item = QTreeWidgetItem(["earlier" if each.time is None else clock(each.time, 1), each.text])
    item.setToolTip(TEXT, tooltip(each.text[:1000]))
    item.setForeground(TIME, theme.now.colour("muted"))
    if each.marker:
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
    else:
        item.setForeground(TEXT, theme.now.colour("muted"))
    return item
