"""The plots in one opaque view, laid out in pixels."""

import math
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QToolTip

from loopscope.charts.lanes import Lane, lanes_for
from loopscope.charts.scale import Span, time_ticks
from loopscope_app.model.panes import Panes
from loopscope_app.model.session import Session
from loopscope_app.ui import theme
from loopscope_app.ui.plots import overlay
from loopscope_app.ui.plots.gestures import HELP, Gestures
from loopscope_app.ui.plots.lane import LanePlot, Plotted
from loopscope_app.ui.widgets.strokes import CachedImage

GUTTER, MARGIN = 3.4, 1.4  # to the left and right of the plots, in ems
FLAGS, HEADING, FOOT = 1.1, 1.6, 1.6  # above them all, above each, and below them all
LONGEST_SCROLL = 2000.0  # ms, after which all is drawn again, so that an axis can shrink
AHEAD = 4  # pixels by which the newest frames are kept out of sight, to be drawn several at once
SPARE = 0.2  # of the width: room in the picture for new columns, to the right of the plots
OVERLAP = 3  # pixels that are drawn again to the left of new columns, to join the lines


class _Scrolling(NamedTuple):
    """What a live picture must go on from, if it is to be scrolled and not drawn again."""

    span: Span
    """What it showed when all of it was last drawn."""
    frame_width: float
    shift: float = 0.0
    """How far it has moved since, which is whole pixels of the screen."""
    drawn: float = 0.0
    """How far it can move before more must be drawn."""


class PlotStack(pg.GraphicsView):  # type: ignore[misc]
    rearranged = Signal()
    """Other plots are known or shown."""

    def __init__(self, session: Session, panes: Panes | None = None) -> None:
        """Without `panes`, the plots share the height equally."""
        self._ready = False  # pyqtgraph's constructor resizes
        super().__init__(background=None)
        self._session, self.panes = session, panes
        self.area = QRectF()
        """From the top of the first plot to the bottom of the last."""
        self.known: dict[str, Lane] = {}
        """The plots that there are figures for."""
        self.lanes: dict[str, LanePlot] = {}
        """Those that are shown."""
        self._picture = CachedImage(self._draw_picture)
        self._time_axis = axis = pg.AxisItem("bottom", pen=pg.mkPen(None), maxTickLength=0)
        axis.setTickPen(pg.mkPen(0, 0, 0, 0))
        axis.setStyle(autoExpandTextSpace=False, hideOverlappingLabels=False, tickTextOffset=4)
        axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.addItem(axis)
        self._wanted: Collection[str] | None = None
        self._drawn: object = None
        self._span = Span(0, 0)
        self._scrolling: _Scrolling | None = None
        self._loops: object = None
        self._axis_span: Span | None = None
        self._grid: list[float] = []
        self._flags: list[tuple[float, str, str]] = []

        self.setAccessibleName("Plots")
        self.setAccessibleDescription(HELP)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        Gestures(self, session.view)
        session.updated.connect(self.refresh)
        session.view.moved.connect(self._redraw)
        session.opened.connect(self._redraw)
        for signal in (session.view.pointed, session.view.selected):
            signal.connect(self._read_out)
        theme.changes().changed.connect(self._lay_out)
        if panes:
            panes.changed.connect(self._lay_out)
        self._ready = True

    @property
    def least_height(self) -> int:
        """What the main plots need."""
        plots = self.panes.least_room(list(self.known), theme.em(HEADING)) if self.panes else 0
        return plots + theme.em(FLAGS) + theme.em(FOOT)

    def show_only(self, names: Collection[str] | None) -> None:
        """None is every plot that the runs have the figures for."""
        self._wanted = names
        self._lay_out()

    def title_at(self, point: QPoint) -> str | None:
        return next(
            (n for n, plot in self.lanes.items() if plot.heading.area.contains(point)), None
        )

    def refresh(self) -> None:
        session, view = self._session, self._session.view
        if not (self._scrolling and self.isVisible()) and self._find_lanes() != self.known:
            self._lay_out()
        markers = session.source.annotations_on(session.whole).markers
        showing = session.runs, session.original, view.span, view.ranges, markers
        if showing == self._drawn or not self.isVisible() or self.area.width() < 10:
            return
        self._drawn = showing
        if not self._scroll():
            if self._scrolling:  # a run that grows may come to have other plots
                self._redraw(force=True)
                return
            self._plot()
        if (loops := overlay.loop_stretches(session.trace, self._span, self.area)) != self._loops:
            self._loops = loops
            for lane in self.lanes.values():
                lane.place_guides(loops)
        others = overlay.compared_markers((run.trace for run in session.runs[1:]), self._span)
        self._flags = sorted(
            overlay.flags(session.trace, markers, self._span) + others, reverse=True
        )
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._ready:
            self._lay_out()

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self._lay_out()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            if name := self.title_at(event.pos()):
                QToolTip.showText(event.globalPos(), f"<p>{self.known[name].help}</p><p>{HELP}</p>")
            return True
        return bool(super().viewportEvent(event))

    def _find_lanes(self) -> dict[str, Lane]:
        wanted = self._wanted
        known = lanes_for(*(run.trace for run in self._session.source.runs), asked=wanted or ())
        return {name: lane for name, lane in known.items() if wanted is None or name in wanted}

    def _lay_out(self) -> None:
        before, self.known = (self.known, list(self.lanes)), self._find_lanes()
        whole = QRectF(self.viewport().rect())
        heading, foot, names = theme.em(HEADING), theme.em(FOOT), list(self.known)
        area = whole.adjusted(theme.em(GUTTER), theme.em(FLAGS), -theme.em(MARGIN), -foot)
        room, bottom = int(area.height()), area.top()
        equal = {name: room // len(names) - heading for name in names}
        self.lanes = {}
        for name, height in (
            self.panes.share(names, room, heading) if self.panes else equal
        ).items():
            odd = max(height - 1, 2) | 1  # so that it has a middle pixel
            box = QRectF(area.left(), bottom + heading, area.width(), odd)
            self.lanes[name], bottom = LanePlot(self.known[name], box), box.bottom()
        area.setBottom(bottom)
        self.area = area.adjusted(0, heading, 0, 0)
        self._time_axis.setTextPen(theme.now.colour("muted"))
        self._time_axis.setTickFont(theme.font(0.85))
        self._time_axis.setHeight(foot)
        self._time_axis.setGeometry(QRectF(area.left(), bottom + 1, area.width(), foot))
        self._picture.area = whole.adjusted(0, 0, SPARE * area.width(), 0).toRect()
        self._picture.stale, self._axis_span = True, None
        self._redraw(force=True)
        if before != (self.known, list(self.lanes)):
            self.rearranged.emit()

    def _redraw(self, *, force: bool = False) -> None:
        if force or self._scrolling:
            self._scrolling = self._drawn = None
        self.refresh()

    def _plot(self) -> None:
        session, view = self._session, self._session.view
        scrolls = view.live and len(session.runs) == 1 and not session.original
        hidden = AHEAD * view.span.length / self.area.width() if scrolls else 0.0
        self._span = span = view.span.moved(-hidden)
        runs = [Plotted(run.trace, span, self.area) for run in session.runs]
        original = Plotted(session.original, span, self.area) if session.original else None
        loop = session.trace.loop_at(session.trace.frame_at(span.stop))
        for name, lane in self.lanes.items():
            lane.plot(runs, original, loop, view.ranges.get(name))
        if scrolls and len(session.trace):
            self._scrolling = _Scrolling(span, runs[0].frame_width)
        self._picture.stale, self._loops = True, None
        self._scale_time()
        self._read_out()

    def _scroll(self) -> bool:
        """Move a live picture on, and draw only its new columns. Returns whether that will do."""
        session, view, area, since = self._session, self._session.view, self.area, self._scrolling
        if not since or self._picture.stale or len(session.runs) > 1 or session.original:
            return False
        column, ratio = since.span.length / area.width(), self.devicePixelRatioF()
        newest = int((view.span.stop - since.span.stop) / column * ratio) / ratio
        same = view.live and math.isclose(view.span.length, since.span.length)
        if not same or not 0 <= newest <= min(SPARE * area.width(), LONGEST_SCROLL / column):
            return False
        shift = max(newest - AHEAD, since.shift)
        if shift > since.drawn and not self._draw_columns(since, newest):
            return False
        drawn = newest if shift > since.drawn else since.drawn
        self._scrolling = since._replace(shift=shift, drawn=drawn)
        self._span = since.span.moved(shift * column)
        return True

    def _draw_columns(self, since: _Scrolling, end: float) -> bool:
        """Draw on to `end` pixels past the plots' right edge, if that fits the axes."""
        area, column = self.area, since.span.length / self.area.width()
        width, stop = math.ceil(end - since.drawn) + 2 * OVERLAP, since.span.stop + end * column
        strip = QRectF(area.right() - width, area.top(), width, area.height())
        run = Plotted(
            self._session.trace, Span(stop - width * column, stop), strip, since.frame_width
        )
        fits = all(lane.extend(run) for lane in self.lanes.values())
        if fits:
            self._picture.draw_over(
                partial(self._draw_lanes, strip.adjusted(OVERLAP, 0, 0, 0), end)
            )
        return fits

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
            columns = (self.area.left() + span.fraction(t) * self.area.width() for t in ticks)
            self._grid = [] if view.live else list(columns)

    def _read_out(self) -> None:
        session = self._session
        traces = [run.trace for run in session.runs]
        for lane in self.lanes.values():
            lane.read_out(traces, session.view.moment, session.original)
        self.viewport().update()

    def _draw_picture(self, painter: QPainter) -> None:
        for lane in self.lanes.values():
            lane.draw_axis(painter)
        self._draw_lanes(self.area, 0.0, painter)

    def _draw_lanes(self, part: QRectF, shift: float, painter: QPainter) -> None:
        painter.translate(shift, 0)
        for lane in self.lanes.values():
            painter.setClipRect(lane.area.intersected(part).toRect())
            lane.draw(painter, self._grid)

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        """Everything but the time axis: items cost more than the drawing itself."""
        whole, area, ground = QRectF(self.viewport().rect()), self.area, theme.now.colour("window")
        self._picture.show_part(painter, QRectF(0, 0, area.left(), whole.height()))
        self._picture.show_part(
            painter,
            QRectF(area.left(), 0, area.width(), whole.height()),
            self._scrolling.shift if self._scrolling else 0,
        )
        painter.fillRect(whole.adjusted(area.right(), 0, 0, 0), ground)
        for lane in self.lanes.values():
            lane.draw_marks(painter, self._span)
        if self._flags:
            overlay.draw_flags(painter, self.area, self._span, self._flags)
        overlay.draw_pointers(painter, self.area, self._session)
        for lane in self.lanes.values():
            lane.heading(painter)
