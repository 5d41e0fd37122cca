"""The line above a plot: its title, its legend, and the values at the cursor."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QFontMetricsF, QPainter

from loopscope import Trace
from loopscope.charts.lanes import RAW, Lane, PlotSeries
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.strokes import CachedImage

LETTERS = "ABCD"
HEIGHT = 1.4  # ems


class Entry(NamedTuple):
    text: str
    colour: str
    dashed: bool = False


class Heading(CachedImage):
    def __init__(self, lane: Lane, plot: QRectF) -> None:
        super().__init__(self._draw_words)
        self.area = plot.adjusted(0, -theme.em(HEIGHT), 0, -plot.height()).toRect()
        self.entries: list[Entry] = []
        self._lane, self._zoomed = lane, False

    def read_out(
        self,
        traces: Sequence[Trace],
        moment: float | None,
        guides: Sequence[str],
        *,
        with_original: bool,
        zoomed: bool,
    ) -> None:
        def value(series: PlotSeries, trace: Trace) -> str:
            edges = trace.tape.edges
            if moment is None or not len(trace) or not edges[0] <= moment <= edges[-1] + 1e-3:
                return ""
            return " " + series.read(trace, trace.frame_at(moment))

        series = self._lane.series
        if len(traces) > 1:
            entries = [
                Entry(letter + value(series[-1], trace), colour)
                for letter, trace, colour in zip(LETTERS, traces, theme.now.runs, strict=False)
                if series[-1].known(trace)
            ]
            if RAW in series:
                raw = dict.fromkeys(value(RAW, trace) for trace in traces)
                entries.append(Entry("raw" + ",".join(filter(None, raw)), "raw"))
        else:
            entries = [
                Entry(each.label + value(each, traces[0]), each.quantity, each.style == "dashes")
                for each in series[::-1]
            ]
            entries += [Entry("as recorded", "scenery")] if with_original else []
        entries += [Entry(name, "muted", True) for name in guides]
        if (entries, zoomed) != (self.entries, self._zoomed):
            self.entries, self._zoomed, self.stale = entries, zoomed, True

    def _draw_words(self, painter: QPainter) -> None:
        box, lane = QRectF(self.area), self._lane

        def write(text: str, colour: str, gap: float, *, bold: bool = False) -> None:
            painter.setFont(font := theme.font(0.92, bold=bold))
            painter.setPen(theme.now.colour(colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
            box.setLeft(box.left() + QFontMetricsF(font).horizontalAdvance(text) + theme.em(gap))

        write(lane.title, lane.series[-1].quantity, 0.5, bold=True)
        write(
            f"{lane.unit}, zoomed" if self._zoomed else lane.unit,
            "accent" if self._zoomed else "muted",
            1,
        )
        for text, colour, dashed in self.entries:
            hatched = colour == "deferred"
            height = 7 if hatched else 1 if dashed or colour == "raw" else 3
            style = Qt.BrushStyle.Dense3Pattern if hatched else Qt.BrushStyle.SolidPattern
            for start, length in ((0, 4), (6, 4)) if dashed else ((0, 10),):
                swatch = QRectF(box.left() + start, box.center().y() - height // 2, length, height)
                painter.fillRect(swatch, QBrush(theme.now.colour(colour), style))
            box.setLeft(box.left() + 14)
            write(text, "muted" if colour == "muted" else "text", 0.9)
