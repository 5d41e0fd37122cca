"""The whole recording in a strip, with a frame round the part in view."""

import time

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from loopscope.charts.envelope import group
from loopscope.charts.lanes import DROPPED, LOST, RAW, curve
from loopscope.charts.scale import Span, clock
from loopscope_app.model.session import Session
from loopscope_app.ui import theme
from loopscope_app.ui.plots.gestures import ZOOM_PER_NOTCH
from loopscope_app.ui.plots.stack import GUTTER, MARGIN
from loopscope_app.ui.widgets import strokes
from loopscope_app.ui.widgets.parts import describe

GROWING_SECONDS = 0.5


class Overview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._view = session, session.view
        self._drawn: object = None
        self._drawn_at = 0.0
        self._strokes: list[strokes.Stroke] = []
        describe(self, "Overview", "Frame times of the whole recording. Drag to move the view.")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFixedHeight(28)
        session.updated.connect(self._on_updated)
        for signal in (self._view.moved, self._view.pointed, self._view.selected):
            signal.connect(self.update)

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(theme.em(GUTTER), 2, -theme.em(MARGIN), -2)

    def _on_updated(self) -> None:
        if not self._session.source.growing or time.monotonic() > self._drawn_at + GROWING_SECONDS:
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area, view, colours = self._area, self._view, theme.now
        self._prepare(area)
        with QPainter(self) as painter:
            painter.fillRect(area, colours.colour("plot"))
            for stroke in self._strokes:
                stroke(painter)
            if view.selection:
                painter.fillRect(self._box(view.selection), colours.colour("accent", 0.3))
            painter.setBrush(colours.colour("accent", 0.1))
            painter.setPen(colours.colour("accent"))
            painter.drawRect(self._box(view.span))
            painter.setPen(colours.colour("text"))
            if view.cursor is not None:
                x = self._box(Span(view.cursor, view.cursor)).left()
                painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            painter.setPen(colours.colour("muted"))
            painter.setFont(theme.font(0.85))
            gutter = QRectF(0, area.top(), area.left() - 4, area.height())
            align = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(gutter, align, clock(view.bounds.length))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        view = self._view
        centre = view.bounds.time((event.position().x() - self._area.left()) / self._area.width())
        view.show(view.span.moved(centre - view.span.time(0.5)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._view.zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120))

    def _box(self, span: Span) -> QRectF:
        area = self._area
        left, right = (self._view.bounds.place(t) * area.width() for t in span)
        return QRectF(area.left() + left, area.top(), max(right - left, 2), area.height())

    def _prepare(self, area: QRectF) -> None:
        trace = self._session.whole
        markers = self._session.source.annotations_on(trace).markers
        showing = trace, area, theme.now, markers, self._view.bounds
        if showing == self._drawn or area.width() < 10:
            return
        self._drawn, self._drawn_at = showing, time.monotonic()
        edges = trace.tape.edges
        groups = group(edges, self._view.bounds, int(area.width()))
        x = groups.x + area.left()
        _, high = curve(trace, RAW).extremes(groups)
        _, lost = curve(
            trace, LOST if trace.has_updates or not DROPPED.known(trace) else DROPPED
        ).extremes(groups)
        # On a root scale, a pause does not flatten the hitches round it.
        usual = float(np.sort(high)[len(high) // 2]) + 1e-9 if len(high) else 1.0
        heights = np.minimum(np.sqrt(high / usual) / 3, 1) * area.height()
        self._strokes = [
            strokes.bars(x, np.rint(heights), area.bottom(), theme.now.colour("scenery")),
            strokes.bars(
                x,
                np.where(lost > 1e-6, 3.0, 0),
                area.bottom(),
                theme.now.colour("lost"),
            ),
        ]
        rows = np.array([marker.frame - trace.tape.first_frame for marker in markers], int)
        marked = self._view.bounds.fraction(edges[rows[(rows >= 0) & (rows < len(edges))]])
        flags = np.zeros(int(area.width()) + 1)
        flags[(marked.clip(0, 1) * int(area.width())).astype(int)] = 6
        columns = area.left() + np.arange(len(flags) + 1.0)
        self._strokes.append(strokes.bars(columns, flags, area.top() + 6, theme.now.colour("text")))
