"""The variable at fault on each device, on one time axis."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from loopscope.charts.scale import Span, round_up, time_ticks
from loopscope.check.result import CheckResult, Curve
from loopscope.tapes.columns import Floats
from loopscope_app.model.checking import Checking
from loopscope_app.ui import theme
from loopscope_app.ui.check.devices import colour_of
from loopscope_app.ui.widgets.parts import describe
from loopscope_app.ui.widgets.strokes import CachedImage, hairline

LAST_FRAME = 0.1  # seconds after its last value that a variable is taken to be gone
KEY_STEP = 0.1  # seconds
VALUE_TICKS = 5
MARGIN = 0.06  # of the range, above and below the curves
POINTS_PER_PIXEL = 2  # a curve with more is thinned, as smooth lines are slow to draw
_ARROWS = {Qt.Key.Key_Left: -KEY_STEP, Qt.Key.Key_Right: KEY_STEP}


def value_at(curve: Curve, seconds: float) -> float | None:
    index = int(np.searchsorted(curve.times, seconds, "right")) - 1
    exists = index >= 0 and seconds <= curve.times[-1] + LAST_FRAME
    return float(curve.values[index]) if exists else None


def value_range(curves: list[Curve]) -> Span:
    low = min((float(curve.values.min()) for curve in curves), default=0.0)
    high = max((float(curve.values.max()) for curve in curves), default=1.0)
    margin = (high - low or 1) * MARGIN
    return Span(low - margin, high + margin)


def value_ticks(span: Span) -> list[float]:
    step = round_up(span.length / VALUE_TICKS)
    return [n * step for n in range(math.ceil(span.start / step), math.floor(span.stop / step) + 1)]


class Curves(QWidget):
    """With no variable to plot it is only the time axis, for moving through the pictures."""

    def __init__(self, checking: Checking) -> None:
        super().__init__()
        self._checking = checking
        describe(self, "Variable", "Move the pointer along it to see the game at that moment.")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.curves: list[Curve] = []
        self._range = Span(0, 1)
        self._backdrop = CachedImage(self._draw_backdrop)
        checking.pointed.connect(self.update)

    def show_finding(self) -> None:
        finding = self._checking.finding
        self.curves = [curve for curve in finding.curves if len(curve.times)] if finding else []
        self._range, self._backdrop.stale = value_range(self.curves), True
        self.setMinimumHeight(theme.em(11 if self.curves else 5))
        self.setMaximumHeight(theme.em(200 if self.curves else 5))
        self.update()

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(
            theme.em(5.2), theme.em(2.2), -theme.em(1.2), -theme.em(1.6)
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._checking.play(False)
        self._checking.point(
            (event.position().x() - self.area.left()) / self.area.width() * self._length
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _ARROWS.get(Qt.Key(event.key())):
            self._checking.play(False)
            self._checking.point(self._checking.cursor + step)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (result := self._checking.result):
            return
        if self._backdrop.area != self.rect():
            self._backdrop.area, self._backdrop.stale = self.rect(), True
        with QPainter(self) as painter:
            self._backdrop(painter)
            x = float(self._x(np.array(self._checking.cursor)))
            painter.setPen(hairline(theme.now.colour("muted")))
            painter.drawLine(QLineF(x, self.area.top(), x, self.area.bottom()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_readings(painter, result, x)

    @property
    def _length(self) -> float:
        return self._checking.length

    def _x(self, seconds: Floats) -> Floats:
        return self.area.left() + seconds / self._length * self.area.width()

    def _y(self, values: Floats) -> Floats:
        share = self._range.fraction(values)
        return self.area.bottom() - share * self.area.height()

    def _draw_backdrop(self, painter: QPainter) -> None:
        area, colours, result = self.area, theme.now, self._checking.result
        painter.fillRect(area, colours.colour("plot"))
        painter.setFont(theme.font(0.85))
        marks = time_ticks(Span(0, self._length * 1000), int(area.width() / theme.em(6)))
        for time, text in marks.items():
            x = float(self._x(np.array(time / 1000)))
            box = QRectF(x - theme.em(3), area.bottom() + 3, theme.em(6), theme.em(1.3))
            self._draw_tick(
                painter,
                QLineF(x, area.top(), x, area.bottom()),
                box,
                text,
                Qt.AlignmentFlag.AlignHCenter,
            )
        for value in value_ticks(self._range) if self.curves else ():
            y = float(self._y(np.array(value)))
            box = QRectF(0, y - theme.em(0.65), area.left() - 6, theme.em(1.3))
            line = QLineF(area.left(), y, area.right(), y)
            self._draw_tick(painter, line, box, _number(value), Qt.AlignmentFlag.AlignRight)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area.adjusted(0, -2, 0, 2))
        if result:
            # The devices in the pictures stand out, and go on top.
            pictured = [run.device for run in result.pictured or result.runs]
            for curve in sorted(self.curves, key=lambda c: c.device not in pictured)[::-1]:
                strength, width = (1.0, 2.2) if curve.device in pictured else (0.62, 1.2)
                painter.setPen(
                    QPen(colours.faded(colour_of(result, curve.device), strength), width)
                )
                painter.drawLines(self._segments(curve))

    def _draw_tick(
        self, painter: QPainter, line: QLineF, box: QRectF, text: str, side: Qt.AlignmentFlag
    ) -> None:
        painter.setPen(hairline(theme.now.faded("line", 0.6)))
        painter.drawLine(line)
        painter.setPen(theme.now.colour("muted"))
        painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, text)

    def _segments(self, curve: Curve) -> list[QLineF]:
        """Each value holds until the next, but steps of under a few pixels read best as a slope."""
        every = len(curve.times) // int(POINTS_PER_PIXEL * max(self.area.width(), 1)) + 1
        x, y = self._x(curve.times[::every]).tolist(), self._y(curve.values[::every]).tolist()
        lines = []
        for x0, y0, x1, y1 in zip(x, y, x[1:], y[1:], strict=False):
            bend = max(x1 - theme.em(0.4), x0)
            lines += [QLineF(x0, y0, bend, y0), QLineF(bend, y0, x1, y1)]
        return [line for line in lines if not line.isNull()]

    def _draw_readings(self, painter: QPainter, result: CheckResult, x: float) -> None:
        finding, middle = self._checking.finding, Qt.AlignmentFlag.AlignVCenter
        box = QRectF(self.area.left(), 0, self.area.width(), theme.em(1.9))

        def write(text: str, colour: str, room: str = "", *, bold: bool = False) -> None:
            painter.setFont(theme.font(bold=bold))
            painter.setPen(theme.now.colour(colour))
            painter.drawText(box, middle, text)
            box.setLeft(box.left() + painter.fontMetrics().horizontalAdvance(room or f"{text}  "))

        if not (finding and self.curves):
            write("Move along this to see the game at any moment.", "muted")
            return
        write(f"{finding.variable}    ", "text", bold=True)
        for curve in self.curves:
            colour, value = colour_of(result, curve.device), value_at(curve, self._checking.cursor)
            write(f"● {curve.device}", colour)
            # Room for a wide figure, so that the legend holds still while the cursor moves.
            write("" if value is None else _number(value), "text", "−0,000   ", bold=True)
            if value is not None:
                painter.setPen(QPen(theme.now.colour("plot"), 1.5))
                painter.setBrush(theme.now.colour(colour))
                painter.drawEllipse(QPointF(x, float(self._y(np.array(value)))), 4, 4)


def _number(value: float) -> str:
    text = f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value + 0:.3g}"
    return text.replace("-", "−")
