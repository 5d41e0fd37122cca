"""Two runs of a game, side by side, at the cursor's moment."""

from bisect import bisect_right
from collections.abc import Callable

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from loopscope.check.result import DeviceRun
from loopscope_app.model.playback import Playback
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import describe

GAP, CORNER = 12, 5
LONGEST_GAP = 1.0  # seconds between two pictures of a game that is still running
HEADING = 1.7  # ems


def picture_at(run: DeviceRun, seconds: float) -> QImage:
    index = bisect_right(run.pictures, seconds, key=lambda picture: picture.time)
    return QImage.fromData(run.pictures[max(index - 1, 0)].image)


def _moment(run: DeviceRun, seconds: float) -> str:
    last = run.pictures[-1].time
    return f"ended at {last:.1f} s" if seconds > last + LONGEST_GAP else f"at {seconds:.1f} s"


class Pictures(QWidget):
    def __init__(self, playback: Playback, colour_of: Callable[[DeviceRun], str]) -> None:
        super().__init__()
        self._playback, self._colour_of = playback, colour_of
        describe(self, "Pictures", "The same moment of the same play. Click to play or pause.")
        self.setMinimumHeight(theme.em(8))
        playback.pointed.connect(self.update)

    def height_at(self, width: int) -> int:
        runs = self._playback.runs
        image = picture_at(runs[0], 0) if runs else QImage()
        if image.isNull():
            return 0
        each = (width + GAP) / len(runs) - GAP
        return round(each * image.height() / image.width()) + theme.em(HEADING) + 2

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._playback.play(not self._playback.playing)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (runs := self._playback.runs):
            return
        heading = theme.em(HEADING)
        images = [picture_at(run, self._playback.cursor) for run in runs]
        room = QSizeF((self.width() + GAP) / len(runs) - GAP - 2, self.height() - heading - 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for index, (run, image) in enumerate(zip(runs, images, strict=True)):
                size = QSizeF(image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
                left = 1 + index * (room.width() + GAP + 2) + (room.width() - size.width()) / 2
                cell = QRectF(left, heading, size.width(), size.height())
                colour = theme.now.colour(self._colour_of(run))
                self._draw_picture(painter, cell, image, QPen(colour, 1.5))
                title = QRectF(cell.left(), 0, max(cell.width(), theme.em(14)), heading - 3)
                painter.setPen(colour)
                painter.setFont(theme.font(bold=True))
                painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, run.device)
                painter.setPen(theme.now.colour("muted"))
                painter.setFont(theme.font())
                right = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
                painter.drawText(title, right, _moment(run, self._playback.cursor))

    def _draw_picture(self, painter: QPainter, cell: QRectF, image: QImage, edge: QPen) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(cell, CORNER, CORNER)
        painter.save()
        painter.setClipPath(outline)
        painter.drawImage(cell, image)
        painter.restore()
        painter.strokePath(outline, edge)
