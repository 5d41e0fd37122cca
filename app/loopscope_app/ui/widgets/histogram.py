"""How many frames had each length."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from loopscope.tapes.columns import Floats, Ints
from loopscope_app.ui import theme
from loopscope_app.ui.widgets import strokes
from loopscope_app.ui.widgets.parts import describe

_SIDES = (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)


class Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._bins: tuple[Ints, Floats] | None = None
        describe(self, "Histogram", "How many frames had each length. One long frame still shows.")

    def show_bins(self, bins: tuple[Ints, Floats] | None) -> None:
        """The counts, and the edges of their bins."""
        self._bins = bins
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._bins:
            return
        counts, edges = self._bins
        area = QRectF(self.rect()).adjusted(0, 0, 0, -theme.em(1.4))
        heights = np.log1p(counts) / (np.log1p(counts.max()) or 1) * (area.height() - 4)
        with QPainter(self) as painter:
            painter.fillRect(area, theme.now.colour("plot"))
            x = np.linspace(0, area.width(), len(edges)).round()
            strokes.bars(x, heights, area.bottom(), theme.now.colour("used"), apart=True)(painter)
            painter.setPen(theme.now.colour("muted"))
            painter.setFont(theme.font(0.85))
            for value, side in zip(edges[:: len(counts) // 2], _SIDES, strict=True):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, f"{value:g} ms")
