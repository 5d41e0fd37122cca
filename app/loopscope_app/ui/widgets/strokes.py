"""Arrays of pixels, made ready to be drawn in one call each.

Lines are one device pixel wide and not antialiased, the only kind that Qt draws quickly. A thicker
one is the same line drawn again a pixel lower.
"""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPixmap

from loopscope.charts.envelope import outline, plateaus
from loopscope.tapes.columns import Floats
from loopscope_app.ui import theme

Stroke = Callable[[QPainter], None]
ROOMY = 4  # pixels a frame, from which bars stand apart
DASH = 4  # pixels


class CachedImage:
    """An opaque picture of part of the view, drawn again only once it is stale."""

    def __init__(self, draw: Stroke) -> None:
        self.area = QRect()
        self.stale = True
        self._draw = draw
        self._image = QPixmap()

    def __call__(self, painter: QPainter) -> None:
        self._freshen(painter.device().devicePixelRatioF())
        painter.drawPixmap(self.area.topLeft(), self._image)

    def show_part(self, painter: QPainter, target: QRectF, shift: float = 0.0) -> None:
        """Fill `target` with what lies `shift` to the right of it."""
        self._freshen(ratio := painter.device().devicePixelRatioF())
        part = target.translated(shift - self.area.x(), -self.area.y())
        painter.drawPixmap(
            target.topLeft(), self._image, QRectF(part.topLeft() * ratio, part.size() * ratio)
        )

    def draw_over(self, draw: Stroke) -> None:
        if not self._image.isNull():
            with QPainter(self._image) as painter:
                painter.translate(-self.area.x(), -self.area.y())
                draw(painter)

    def _freshen(self, ratio: float) -> None:
        if not self.stale and ratio == self._image.devicePixelRatio():
            return
        if self._image.size() != (size := self.area.size() * ratio):
            # With no alpha channel, putting it on screen is a plain copy.
            self._image = QPixmap.fromImage(QImage(size, QImage.Format.Format_RGB32))
        self._image.setDevicePixelRatio(ratio)
        self._image.fill(theme.now.colour("window"))
        self.stale = False
        self.draw_over(self._draw)


def hairline(colour: QColor, *, dashed: bool = False) -> QPen:
    pen = QPen(colour, 0)
    if dashed:
        pen.setDashPattern([DASH, DASH])
    return pen


def line(x: Floats, band: Floats, pen: QPen, width: int = 1) -> Stroke:
    points = outline(x, band)
    polygon = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = points

    def draw(painter: QPainter) -> None:
        painter.setPen(pen)
        painter.drawPolyline(polygon)
        pixel = 1 / painter.device().devicePixelRatioF()
        for offset in range(1, round(width / pixel)):
            painter.drawPolyline(polygon.translated(offset * pixel, offset * pixel))

    return draw


def bars(
    x: Floats, height: Floats, base: float, colour: QColor | QBrush, *, apart: bool = False
) -> Stroke:
    if apart:
        some = height > 0
        left, right, height = x[:-1][some], x[1:][some] - 1, height[some]
    else:
        left, right, height = plateaus(x, height)
    rects = pg.Qt.internals.PrimitiveArray(QRectF, 4)
    rects.resize(len(left))
    fields = rects.ndarray()
    fields[:, 0], fields[:, 2] = left, np.maximum(right - left, 1)
    fields[:, 3] = np.maximum(height, 1)
    fields[:, 1] = base - fields[:, 3]

    def draw(painter: QPainter) -> None:
        if len(rects):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRects(*rects.drawargs())

    return draw
