"""The mouse on the plots."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from loopscope.charts.scale import Range, Span
from loopscope_app.model.view import View

if TYPE_CHECKING:
    from loopscope_app.ui.plots.stack import PlotStack

HELP = (
    "Click to put the cursor on a frame. Wheel to zoom, drag to pan, Shift+drag or right-drag to "
    "select, double-click to see it all. On the numbers at the left, the wheel, a drag and a "
    "double-click act on the vertical axis, as Ctrl+wheel does anywhere. Drag a plot's title to "
    "resize it, or double-click the title to show it alone."
)
ZOOM_PER_NOTCH = 0.8
LOWEST_PLOT = 16  # pixels


class Gestures(QObject):
    def __init__(self, plots: "PlotStack", view: View) -> None:
        super().__init__(plots)
        self._plots, self._view = plots, view
        self._origin = QPointF()
        self._drag: Callable[[QPointF], None] | None = None
        self._clicked: float | None = None
        """The time under a press that has not yet become a drag."""
        plots.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            self._wheel(event)
        elif isinstance(event, QMouseEvent):
            self._mouse(event)
        elif event.type() == QEvent.Type.Leave:
            self._view.hover_at(None)
        return isinstance(event, QWheelEvent | QMouseEvent)

    def _fraction(self, point: QPointF) -> float:
        return (point.x() - self._plots.area.left()) / (self._plots.area.width() or 1)

    def _time(self, point: QPointF) -> float:
        return self._view.span.time(min(max(self._fraction(point), 0), 1))

    def _plot_at(self, point: QPointF) -> str | None:
        lanes = self._plots.lanes
        return next((name for name in lanes if point.y() <= lanes[name].area.bottom()), None)

    def _axis_at(self, point: QPointF) -> str | None:
        return self._plot_at(point) if point.x() < self._plots.area.left() else None

    def _title_at(self, point: QPointF) -> str | None:
        return self._plots.title_at(point.toPoint()) if self._plots.panes else None

    def _wheel(self, event: QWheelEvent) -> None:
        across, along = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        point, held = event.position(), event.modifiers()
        vertical = held & Qt.KeyboardModifier.ControlModifier or self._axis_at(point)
        if vertical and (name := self._plot_at(point)):
            plot = self._plots.lanes[name]
            zoomed = plot.range.zoomed(ZOOM_PER_NOTCH**along, plot.value_at(point.y()))
            self._view.show_ranges({name: zoomed})
        elif held & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(along):
            self._view.pan(-(across or along) / 10)
        else:
            self._view.zoom(ZOOM_PER_NOTCH**along, self._view.span.time(self._fraction(point)))

    def _mouse(self, event: QMouseEvent) -> None:
        point, kind = event.position(), event.type()
        if kind == QEvent.Type.MouseButtonDblClick:
            self._double_click(point)
        elif kind == QEvent.Type.MouseButtonPress:
            self._press(event)
        elif self._drag is None:
            self._hover(point)
        elif kind == QEvent.Type.MouseMove:
            far = (point - self._origin).manhattanLength() >= QApplication.startDragDistance() / 2
            if far or self._clicked is None:
                self._clicked = None
                self._drag(point)
        else:
            if self._clicked is not None:
                self._view.select(None)
                self._view.point(self._clicked)
            self._drag = self._clicked = None

    def _hover(self, point: QPointF) -> None:
        upright = self._axis_at(point) or self._title_at(point)
        shape = Qt.CursorShape.SizeVerCursor if upright else Qt.CursorShape.ArrowCursor
        self._plots.viewport().setCursor(shape)
        if not self._view.live:
            self._view.hover_at(self._time(point))

    def _double_click(self, point: QPointF) -> None:
        panes = self._plots.panes
        if name := self._axis_at(point):
            self._view.show_ranges({name: None})
        elif panes and (name := self._title_at(point)):
            panes.show_alone(None if panes.alone == name else name)
        else:
            self._view.fit()

    def _press(self, event: QMouseEvent) -> None:
        self._origin = point = event.position()
        lanes, shifted = self._plots.lanes, event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if name := self._axis_at(point):
            self._drag = partial(
                self._move_axis, name, lanes[name].range, lanes[name].area.height()
            )
        elif name := self._title_at(point):
            heights = {each: int(plot.area.height()) for each, plot in lanes.items()}
            self._drag = partial(self._resize, name, heights)
        else:
            selecting = shifted or event.button() == Qt.MouseButton.RightButton
            self._drag = partial(self._select if selecting else self._pan, self._view.span)
            self._clicked = self._time(point)

    def _select(self, span: Span, point: QPointF) -> None:
        self._view.select(Span(*(span.time(self._fraction(p)) for p in (self._origin, point))))

    def _pan(self, span: Span, point: QPointF) -> None:
        moved = self._fraction(self._origin) - self._fraction(point)
        self._view.show(span.moved(moved * span.length))

    def _move_axis(self, name: str, axis: Range, height: float, point: QPointF) -> None:
        moved = (point.y() - self._origin.y()) / height
        self._view.show_ranges({name: axis.moved(moved * axis.length)})

    def _resize(self, name: str, heights: dict[str, int], point: QPointF) -> None:
        """A title is the border between its plot and the one above."""
        names = list(heights)
        if self._plots.panes and (index := names.index(name)):
            above, moved = names[index - 1], round(point.y() - self._origin.y())
            moved = max(min(moved, heights[name] - LOWEST_PLOT), LOWEST_PLOT - heights[above])
            changed = {above: heights[above] + moved, name: heights[name] - moved}
            self._plots.panes.resize_plots(heights | changed)
