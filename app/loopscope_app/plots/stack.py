"""The plots in one opaque view, laid out in pixels."""

from collections.abc import Iterable

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsView, QToolTip

from loopscope import Trace
from loopscope.charts.envelope import group
from loopscope.charts.lanes import LANES
from loopscope.charts.scale import Span, time_ticks
from loopscope_app import theme
from loopscope_app.model.session import Session
from loopscope_app.plots import overlay
from loopscope_app.plots.gestures import HELP, Gestures
from loopscope_app.plots.lane import LanePlot, Plotted, new_axis, style_axis
from loopscope_app.plots.strokes import Layer, hairline


class PlotStack(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, session: Session) -> None:
        self._ready = False  # pyqtgraph's constructor resizes
        super().__init__(background=None)
        self._session = session
        self.area = QRectF()
        """From the top of the first plot to the bottom of the last."""
        self._backdrop = Layer(self._draw_backdrop, cached=True)
        self._curves = Layer(self._draw_curves)
        self._curves.setZValue(1)
        for layer in (self._backdrop, self._curves):
            self.scene().addItem(layer)
        self._time_axis = new_axis("bottom", self.scene())
        self._lanes = {name: LanePlot(lane, self.scene()) for name, lane in LANES.items()}
        self.lanes = dict(self._lanes)
        """Those that are shown."""
        self._plotted: dict[int, Plotted] = {}
        self._drawn: object = None
        self._axis_span: Span | None = None
        self._ticks: list[float] = []
        self._flags: list[tuple[float, str, str]] = []

        self.setAccessibleName("Plots")
        self.setAccessibleDescription(HELP)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        Gestures(self, session.view, lambda: self.area)
        for signal in (session.updated, session.view.moved):
            signal.connect(self.refresh)
        for signal in (session.view.pointed, session.view.selected):
            signal.connect(self._read_out)
        theme.changes().changed.connect(self._lay_out)
        self._ready = True

    def show_lanes(self, names: Iterable[str]) -> None:
        self.lanes = {name: self._lanes[name] for name in LANES if name in names}
        self._lay_out()

    def refresh(self) -> None:
        session, span = self._session, self._session.view.span
        showing = session.runs, session.ghost, span, tuple(session.source.markers)
        if showing == self._drawn or not self.isVisible() or self.area.width() < 10:
            return
        self._drawn = showing
        known, self._plotted = self._plotted, {}

        def plotted(trace: Trace) -> Plotted:
            run = self._plotted[id(trace)] = known.get(id(trace)) or Plotted(trace)
            run.groups = group(trace.tape.edges, span, int(self.area.width()))
            run.x = run.groups.x + self.area.left()
            return run

        runs = [plotted(run.trace) for run in session.runs]
        ghost = plotted(session.ghost) if session.ghost else None
        loop = session.trace.loop_at(session.trace.frame_at(span.stop))
        if [lane for lane in self.lanes.values() if lane.plot(runs, ghost, loop)]:
            self._backdrop.update()
        self._flags = overlay.flags(session, span)
        self._scale_time()
        self._read_out()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._ready:
            self._lay_out()

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self._lay_out()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            y = event.pos().y()
            for lane in self.lanes.values():
                if lane.area.top() - theme.em(1.4) <= y < lane.area.top():
                    QToolTip.showText(event.globalPos(), f"<p>{lane.lane.help}</p><p>{HELP}</p>")
            return True
        return bool(super().viewportEvent(event))

    def _lay_out(self) -> None:
        whole = QRectF(self.viewport().rect())
        heading, foot = theme.em(1.6), theme.em(1.6)
        area = whole.adjusted(theme.em(3.4), theme.em(1.1), -theme.em(1.4), -foot)
        each = area.height() // max(len(self.lanes), 1)
        for name, lane in self._lanes.items():
            if name in self.lanes:
                top = area.top() + each * list(self.lanes).index(name) + heading
                height = max(int(each - heading) - 1, 2) | 1  # odd, so that it has a middle pixel
                lane.place(QRectF(area.left(), top, area.width(), height))
            else:
                lane.place(None)
        area.setHeight(each * len(self.lanes))
        self.area = area.adjusted(0, heading, 0, 0)
        style_axis(self._time_axis)
        self._time_axis.setHeight(foot)
        self._time_axis.setGeometry(QRectF(area.left(), area.bottom() + 1, area.width(), foot))
        for layer in (self._backdrop, self._curves):
            layer.setRect(whole)
            layer.update()
        self._drawn = self._axis_span = None
        self.refresh()

    def _scale_time(self) -> None:
        view = self._session.view
        # While live the axis counts back from now, so it never has to be drawn again.
        span = Span(-round(view.span.length, 3), 0) if view.live else view.span
        if span != self._axis_span:
            ticks = time_ticks(span, int(self.area.width() / theme.em(6.5)))
            ticks |= {0.0: "now"} if view.live else {}
            self._time_axis.setRange(*span)
            self._time_axis.setTicks([list(ticks.items())])
            self._axis_span = span
            self._ticks = [self.area.left() + span.fraction(t) * self.area.width() for t in ticks]

    def _read_out(self) -> None:
        session = self._session
        traces = [run.trace for run in session.runs]
        for lane in self.lanes.values():
            lane.read_out(traces, session.view.moment, session.ghost is not None)
        self._curves.update()

    def _draw_backdrop(self, painter: QPainter) -> None:
        painter.fillRect(self._backdrop.rect().adjusted(-1, -1, 1, 1), theme.now.colour("window"))
        for lane in self.lanes.values():
            lane.draw_backdrop(painter)

    def _draw_curves(self, painter: QPainter) -> None:
        lanes = self.lanes.values()
        painter.setPen(hairline(theme.now.faded("line", 0.45)))
        spans = [(lane.area.top(), lane.area.bottom() - 1) for lane in lanes]
        painter.drawLines([QLineF(x, a, x, b) for x in self._ticks for a, b in spans])
        for lane in lanes:
            for stroke in lane.strokes:
                stroke(painter)
        if self._flags:
            overlay.draw_flags(painter, self.area, self._session.view.span, self._flags)
        overlay.draw_pointers(painter, self.area, self._session)
