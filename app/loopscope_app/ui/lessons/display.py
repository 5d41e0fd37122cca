"""The left of a lesson: the stage, the plots, and a pointer at the one that the step is about."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from loopscope.charts.scale import Span
from loopscope_app.model.session import Session
from loopscope_app.model.transport import Transport
from loopscope_app.sources.setup import Setup
from loopscope_app.sources.source import Source
from loopscope_app.ui import theme
from loopscope_app.ui.plots.stack import PlotStack
from loopscope_app.ui.stage.view import Stage
from loopscope_app.ui.widgets.banner import Banner
from loopscope_app.ui.widgets.parts import boxed, button, checkbox, column, label, refill, row

SLOW_MOTION = 0.25
STAGE_SHARE, PLOT_SHARE = 5, 2  # of the height, for the stage and for each plot
FRAMES_AROUND = 20
ON_STAGE = ("stage", "dots")


class LessonDisplay(QWidget):
    def __init__(self, session: Session, transport: Transport) -> None:
        super().__init__()
        self._session, self._transport = session, transport
        self.source: Source = session.source
        """The last that was opened from here. Any other means that the lesson has been left."""
        self._zoom: float | None = None
        self.stage, self.plots = Stage(session, in_lesson=True), PlotStack(session)
        self._notes = column(spacing=0)
        self._play = button("Pause", "Pause or play (Space). ← and → step.", transport.toggle)
        self._slow = checkbox("Slow motion", "Play at a quarter of the speed.", self.slow_down)
        self._clock = label(role="muted", wrap=False)
        self._bar = boxed(row(self._play, self._slow, None, self._clock, margin=4, spacing=10))
        parts = Banner(session.notices), boxed(self._notes), self.stage, self.plots, self._bar
        self._column = column(*parts, spacing=0)
        self.setLayout(self._column)
        self._pointer = _Pointer(self, self._pointed_at)
        session.updated.connect(self._zoom_in)
        for signal in (transport.changed, session.view.pointed, theme.changes().changed):
            signal.connect(self._refresh_bar)

    def arrange(self, plots: Collection[str], *, dots: bool, point: str) -> None:
        self.stage.dots, self._pointer.point = dots, point
        self.plots.show_only(plots)
        self.plots.setVisible(bool(plots))
        self._column.setStretchFactor(self.stage, STAGE_SHARE)
        self._column.setStretchFactor(self.plots, PLOT_SHARE * len(plots) + 1)
        self.update()

    def play(self, make: Callable[[], Source], setup: Setup, zoom: float | None = None) -> None:
        def remember() -> Source:
            self.source = make()
            return self.source

        self._zoom = zoom
        self._session.open(remember, setup)
        self._transport.repeating = True
        if self.source.busy or len(self.source.trace):
            self._transport.play()
        self._refresh_bar()

    def note(self, *widgets: QWidget) -> None:
        """Put something above the stage."""
        points = theme.font(1 if theme.now.presenting else 1.2).pointSizeF()
        for widget in widgets:
            widget.setStyleSheet(f"QLabel {{ font-size: {points}pt }}")
        refill(self._notes, widgets)

    def go_to_frame(self, frame: int) -> None:
        edges = self._session.whole.tape.edges
        first, last = max(frame - FRAMES_AROUND, 0), min(frame + FRAMES_AROUND, len(edges) - 1)
        self._transport.pause()
        self._session.view.show(Span(float(edges[first]), float(edges[last])))
        self._session.view.point(float(edges[frame + 1]))  # where it is drawn

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pointer.setGeometry(self.rect())

    def _zoom_in(self) -> None:
        if self._zoom and len(self._session.whole):
            start, seconds, self._zoom = self._session.view.bounds.start, self._zoom, None
            self._session.view.show(Span(start, start + 1000 * seconds))

    def slow_down(self, slow: bool) -> None:
        self._transport.set_rate(SLOW_MOTION if slow else 1.0)

    def _refresh_bar(self) -> None:
        view, frames = self._session.view, len(self._session.whole)
        self._bar.setVisible(not theme.now.presenting)
        self._play.setEnabled(bool(frames))
        self._play.setText("Pause" if self._transport.moving else "Play")
        self._slow.setChecked(self._transport.rate < 1)
        now = f"{(view.cursor or 0) / 1000:.1f} s of {view.bounds.stop / 1000:.0f} s"
        self._clock.setText(now if frames else "")

    def _pointed_at(self) -> QRectF:
        if (point := self._pointer.point) in ON_STAGE:
            area = self.stage.dots_area if point == "dots" else self.stage.scenes_area
            return area.adjusted(-3, -3, 3, 3).translated(self.stage.pos())
        if self.plots.isVisible() and (lane := self.plots.lanes.get(point)):
            area = lane.area.adjusted(0, -theme.em(1.6), 4, 4)
            area.setLeft(3)
            return area.translated(self.plots.viewport().mapTo(self, QPoint()))
        return QRectF()


class _Pointer(QWidget):
    """A frame with a label, drawn over the other widgets."""

    def __init__(self, parent: QWidget, target: Callable[[], QRectF]) -> None:
        super().__init__(parent)
        self._target, self.point = target, ""
        self._drawn = QRectF()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (area := self._target()) != self._drawn:  # only part of it may be painted this time
            self._drawn = area
            self.update()
        if area.width() < theme.em(5):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.now.colour("text"), 2))
            painter.drawRoundedRect(area, 4, 4)
            painter.setFont(theme.font(0.85, bold=True))
            # A plot has room only to the left of its heading, and a scene only on its right.
            on_plot = self.point not in ON_STAGE
            text = "look" if on_plot else "look here"
            width = painter.fontMetrics().horizontalAdvance(text) + theme.em(0.7)
            left = area.left() if on_plot else area.right() - width
            tag = QRectF(left, area.top(), width, theme.em(1.2))
            painter.fillRect(tag, theme.now.colour("text"))
            painter.setPen(theme.now.colour("plot"))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
