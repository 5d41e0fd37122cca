"""The tuner's outcomes over two settings."""

import math
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from loopscope import Loop
from loopscope.analysis.outcomes import Outcome
from loopscope.loops.settings import Setting, Value
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.grading import grade
from loopscope_app.ui.widgets.parts import describe, tooltip

SPIRAL_STRENGTH = 0.75  # a spiral can hold its speed, and is still the worst outcome
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Axis(NamedTuple):
    setting: Setting
    values: list[Value]

    def place(self, loop: Loop) -> int:
        """The nearest to a loop's value."""
        if (value := loop.values[self.setting.name]) in self.values:
            return self.values.index(value)
        gaps = [math.inf if each is None else abs(each - (value or 0)) for each in self.values]
        return gaps.index(min(gaps))

    def tick(self, index: int) -> str:
        value = self.values[index]
        text = self.setting.show(value)
        return f"{float(f'{value:.3g}'):g}" if text[0].isdigit() else text


class Grid(NamedTuple):
    across: Axis
    up: Axis
    outcomes: list[Outcome]
    """Column by column."""
    best: Loop

    def at(self, x: int, y: int) -> Outcome:
        return self.outcomes[x * len(self.up.values) + y]

    def place(self, loop: Loop) -> tuple[int, int]:
        return self.across.place(loop), self.up.place(loop)


class HeatMap(QWidget):
    def __init__(
        self, current: Callable[[], Loop | None], preview: Callable[[Loop], object]
    ) -> None:
        super().__init__()
        describe(self, "Heat map", "Click a cell, or use the arrow keys, to try its settings.")
        self.grid: Grid | None = None
        self._current, self._preview = current, preview
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(190)

    def cell(self, x: int, y: int) -> QRectF:
        assert self.grid
        area = QRectF(self.rect()).adjusted(theme.em(2.6), 1, -1, -theme.em(1.3))
        width = area.width() / len(self.grid.across.values)
        height = area.height() / len(self.grid.up.values)
        return QRectF(area.left() + x * width, area.bottom() - (y + 1) * height, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (grid := self.grid):
            return
        with QPainter(self) as painter:
            for x, y in self._places():
                outcome = grid.at(x, y)
                speed = outcome.speed / (outcome.loop.time_scale or 1)
                colour, _ = grade(speed, outcome.animation_error_ms)
                colour = theme.now.faded("lost", SPIRAL_STRENGTH) if outcome.spirals else colour
                painter.fillRect(self.cell(x, y).toRect().adjusted(0, 0, -1, -1), colour)
            self._draw_ticks(painter, grid)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.now.colour("accent" if self.hasFocus() else "text"), 2))
            painter.drawRect(self.cell(*grid.place(self._current() or grid.best)))
            painter.setPen(theme.now.colour("text"))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
            painter.drawText(self.cell(*grid.place(grid.best)), flags, "★")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if outcome := self._under(event.position()):
            self._preview(outcome.loop)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = _ARROWS.get(Qt.Key(event.key()))
        if not (move and self.grid):
            event.ignore()
            return
        x, y = self.grid.place(self._current() or self.grid.best)
        if (place := (x + move[0], y + move[1])) in self._places():
            self._preview(self.grid.at(*place).loop)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (outcome := self._under(QPointF(event.pos()))):
            figures = ", ".join(f"{name} {text}" for name, text in outcome.rows().items())
            QToolTip.showText(
                event.globalPos(), tooltip(f"{outcome.loop}: at worst {figures}"), self
            )
            return True
        return super().event(event)

    def _places(self) -> list[tuple[int, int]]:
        sizes = (len(self.grid.across.values), len(self.grid.up.values)) if self.grid else (0, 0)
        return [(x, y) for x in range(sizes[0]) for y in range(sizes[1])]

    def _under(self, point: QPointF) -> Outcome | None:
        place = next((place for place in self._places() if self.cell(*place).contains(point)), None)
        return self.grid.at(*place) if self.grid and place else None

    def _draw_ticks(self, painter: QPainter, grid: Grid) -> None:
        painter.setPen(theme.now.colour("muted"))
        painter.setFont(theme.font(0.78))
        corner, loose = self.cell(0, 0), Qt.TextFlag.TextDontClip
        for x in range(0, len(grid.across.values), int(theme.em(2.4) // corner.width()) + 1):
            box = QRectF(self.cell(x, 0).left(), corner.bottom(), corner.width(), theme.em(1.3))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | loose, grid.across.tick(x))
        for y in range(0, len(grid.up.values), int(theme.em(1) // corner.height()) + 1):
            box = QRectF(0, self.cell(0, y).top(), corner.left() - 4, corner.height())
            align = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(box, align | loose, grid.up.tick(y))
