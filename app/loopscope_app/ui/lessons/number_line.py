"""A line on which a student places a guess, and on which the result is then drawn beside it."""

import math
import re

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSlider

from loopscope_app.lessons.question import Guess
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import describe

ROWS = 5  # of text: the guess, its mark, the scale, the result's mark, the result
MOST_TICKS = 6


def _round_spacing(least: float) -> float:
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= least * 0.999)


class NumberLine(QSlider):
    placed = Signal()
    entered = Signal()

    def __init__(self, guess: Guess) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        describe(self, "Your guess", "Click the line, or use the arrow keys and Enter.")
        self._guess, self._is_placed = guess, False
        self._result: float | None = None
        self.setRange(0, round((guess.max - guess.min) / guess.step))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(self._place)
        self._fit()

    @property
    def number(self) -> float:
        return self._guess.min + self.value() * self._guess.step

    def reveal(self, number: float | None, result: float) -> None:
        self._result = result
        if number is not None:
            self._put(number)
        self.setEnabled(False)
        self._fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left, right = self._x(self._guess.min), self._x(self._guess.max)
        share = (event.position().x() - left) / (right - left)
        self._put(self._guess.min + share * (self._guess.max - self._guess.min))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        guess, line = self._guess, self.fontMetrics().height()
        y = 2.0 * line
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.now.colour("accent" if self.hasFocus() else "muted"), 2))
            painter.drawLine(QPointF(self._x(guess.min), y), QPointF(self._x(guess.max), y))
            spacing = _round_spacing((guess.max - guess.min) / MOST_TICKS)
            for count in range(math.ceil(guess.min / spacing), int(guess.max / spacing + 1e-9) + 1):
                x = self._x(count * spacing)
                painter.drawLine(QPointF(x, y - 4), QPointF(x, y + 4))
                mark = re.sub(r"\.0+\b| .*", "", guess.show(count * spacing))
                self._write(painter, mark, x, 2.2, "muted")
            if self._is_placed:
                self._write(
                    painter, f"your guess: {guess.show(self.number)}", self._x(self.number), 0
                )
                self._write(painter, "▼", self._x(self.number), 1)
            elif self._result is None:
                self._write(painter, "Click the line to place your guess", self.width() / 2, 0.5)
            if self._result is not None:
                x = self._x(min(max(self._result, guess.min), guess.max))
                painter.setPen(QPen(theme.now.colour("updates"), 3))
                painter.drawLine(QPointF(x, y - 6), QPointF(x, y + 6))
                self._write(painter, "▲", x, 3, "updates")
                self._write(painter, f"result: {guess.show(self._result)}", x, 3.9, "updates")

    def _write(self, painter: QPainter, text: str, x: float, row: float, ink: str = "text") -> None:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(text) + 2
        left = min(max(x - width / 2, 0), self.width() - width)
        painter.setPen(theme.now.colour(ink))
        box = QRectF(left, row * metrics.height(), width, metrics.height())
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _x(self, number: float) -> float:
        guess, margin = self._guess, self.fontMetrics().height()
        return margin + (self.width() - 2 * margin) * (number - guess.min) / (guess.max - guess.min)

    def _put(self, number: float) -> None:
        self.setValue(round((number - self._guess.min) / self._guess.step))
        self._place()

    def _place(self) -> None:
        self._is_placed = True
        self.placed.emit()
        self.update()

    def _fit(self) -> None:
        rows = ROWS - 1.7 * (self._result is None)
        self.setFixedHeight(round(rows * self.fontMetrics().height()))
