"""One plot: its axis, and the strokes for the runs in view."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QPainter

from loopscope import Loop, Trace
from loopscope.charts.envelope import group
from loopscope.charts.lanes import RAW, Lane, PlotSeries, curve
from loopscope.charts.scale import Range, Span
from loopscope.tapes.columns import Floats, Ints
from loopscope_app.ui import theme
from loopscope_app.ui.plots.heading import LETTERS, Heading
from loopscope_app.ui.widgets import strokes
from loopscope_app.ui.widgets.strokes import Stroke, hairline

SOLID = 0.5  # pixels a frame, under which a line is a solid band and needs no more width
HEAVIEST = 14  # pixels; a wider frame counts for no more, so that one pause flattens nothing
RAW_STRENGTH = 0.55  # of a compared run's colour, for its raw deltas

LoopStretch = tuple[float, float, Loop]
"""The pixels from and to which a loop was in force."""


class Plotted:
    """A run, or the newest columns of one, in view."""

    def __init__(self, trace: Trace, span: Span, area: QRectF, frame_width: float = 0) -> None:
        """`frame_width` is that of the whole view, where `area` is only a part of it."""
        self.trace, self.span = trace, span
        self._groups = groups = group(trace.tape.edges, span, int(area.width()))
        self.x = groups.x + area.left()
        frames = max(int(groups.bounds[-1] - groups.bounds[0]), 1)
        self.frame_width = frame_width or float(groups.x[-1] - groups.x[0]) / frames
        self.first_pixel = span.start / span.length * area.width() + float(groups.x[0])
        """Counted from the start of the run, so that dashes go on from one column to the next."""

    @cached_property
    def weights(self) -> Ints:
        """How much each group counts in the choice of an axis: slow frames are few, but wide."""
        return np.clip(np.diff(self.x), 1, HEAVIEST).astype(np.int64)

    def extremes(self, series: PlotSeries) -> Floats:
        return curve(self.trace, series).extremes(self._groups)


class _Shape(NamedTuple):
    run: Plotted
    band: Floats
    """The lowest and the highest value in each group."""
    style: str
    colour: str
    letter: str = ""
    """Of a compared run, so that it is not told by its colour alone."""
    row: tuple[int, int] = (0, 1)
    """Which of how many rows bars stand in."""


class _Note(NamedTuple):
    """A few characters on the plot, which move with their moment."""

    time: float
    y: float
    text: str
    colour: str = "text"


def _at_their_ends(run: Plotted, low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """A frame's updates run when it arrives, so a pause is a gap and not one wide bar."""
    x, widest = run.x, max(8 * run.frame_width, 24)
    if x[-1] - x[0] <= widest or not len(at := np.flatnonzero(x[1:] - x[:-1] > widest)):
        return x, low, high
    return np.insert(x, at + 1, x[at + 1] - 4), np.insert(low, at, 0), np.insert(high, at, 0)


class LanePlot:
    def __init__(self, lane: Lane, area: QRectF) -> None:
        """The heading goes above `area`, and the axis to its left."""
        self.lane, self.area = lane, area
        self.range = Range(0, 1)
        self.heading = Heading(lane, area)
        self.strokes: list[Stroke] = []
        self._own_top = 0.0
        self._zoomed = False
        self._guides: dict[str, float] = {}
        self._guide_lines: list[QLineF] = []
        self._rows = 1
        self._notes: list[_Note] = []

    def plot(
        self,
        runs: Sequence[Plotted],
        original: Plotted | None,
        loop: Loop | None,
        zoom: Range | None,
    ) -> None:
        """Choose the axis, and make the strokes."""
        shapes = self._shapes(runs, original)
        scaled = [shape for shape in shapes if shape.style != "marks"]
        self._rows = max((shape.row[1] for shape in shapes), default=1)
        self._guides = self.lane.guides(loop) if loop and len(runs) == 1 else {}
        reach = [np.abs(s.band).max(axis=0) if self.lane.signed else s.band[1] for s in scaled]
        by_pixel = [np.repeat(each, s.run.weights) for each, s in zip(reach, scaled, strict=True)]
        self._own_top = top = self.lane.top(by_pixel, self._guides, self._own_top)
        self.range, self._zoomed = zoom or Range(-top if self.lane.signed else 0, top), bool(zoom)
        self.strokes = [stroke for shape in shapes for stroke in self._stroke(shape)]
        self._notes = [self._letter(shape) for shape in scaled if shape.letter]
        self._notes += self._off_the_scale(scaled)

    def extend(self, run: Plotted) -> bool:
        """Make strokes for the newest columns alone. Returns whether they fit the axis."""
        shapes = self._shapes([run], None)
        self.strokes = [stroke for shape in shapes for stroke in self._stroke(shape)]
        return all(abs(s.band).max() <= self.range.top for s in shapes if s.style != "marks")

    def place_guides(self, loops: Sequence[LoopStretch]) -> None:
        self._guide_lines = [
            QLineF(left, y, right, y)
            for left, right, loop in (loops if self._guides else ())
            for y in map(self._pixel, filter(self._covers, self.lane.guides(loop).values()))
        ]

    def read_out(
        self, traces: Sequence[Trace], moment: float | None, original: Trace | None
    ) -> None:
        guides = [name for name, value in self._guides.items() if self._covers(value)]
        known = original is not None and self.lane.series[-1].known(original)
        self.heading.read_out(traces, moment, guides, with_original=known, zoomed=self._zoomed)

    def value_at(self, y: float) -> float:
        return self.range.value((self.area.bottom() - y) / self.area.height())

    def draw(self, painter: QPainter, grid: Sequence[float]) -> None:
        """The part that can be scrolled."""
        area, parts = self.area, max(self._rows, 2)
        painter.fillRect(area, theme.now.colour("plot"))
        painter.setPen(hairline(theme.now.faded("line", 0.55)))
        rows = [area.top() + area.height() * part // parts for part in range(1, parts)]
        lines = [QLineF(area.left(), y, area.right(), y) for y in rows]
        lines += [QLineF(x, area.top(), x, area.bottom() - 1) for x in grid]
        painter.drawLines(lines)
        for stroke in self.strokes:
            stroke(painter)

    def draw_axis(self, painter: QPainter) -> None:
        axis = self.range
        count = 1 if self._rows > 1 else 2 if self.area.height() < theme.em(2.6) else 3
        painter.setPen(theme.now.colour("accent" if self._zoomed else "muted"))
        painter.setFont(theme.font(0.85))
        for value in (axis.top, axis.bottom, axis.value(0.5))[:count]:
            box = QRectF(0, self._pixel(value) - theme.em(1), self.area.left() - 5, theme.em(2))
            align = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(box, align, ("0–" if self._rows > 1 else "") + axis.label(value))

    def draw_marks(self, painter: QPainter, span: Span) -> None:
        """The guides and the notes, on top of the rest."""
        area = self.area
        if self._guide_lines:
            painter.setPen(hairline(theme.now.faded("muted", 0.75), dashed=True))
            painter.drawLines(self._guide_lines)
        for time, y, text, colour in self._notes:
            painter.setFont(theme.font(0.85))
            width, height = painter.fontMetrics().horizontalAdvance(text) + 4, theme.em(1.1)
            x = area.left() + span.place(time) * area.width()
            left = x + 3 if x + width + 3 < area.right() else x - width - 3
            top = max(min(y - height / 2, area.bottom() - height), area.top())
            painter.fillRect(box := QRectF(left, top, width, height), theme.now.colour("plot"))
            painter.setPen(theme.now.colour(colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _shapes(self, runs: Sequence[Plotted], original: Plotted | None) -> list[_Shape]:
        shapes = self._compared(runs) if len(runs) > 1 else self._alone(runs[0], original)
        return [shape for shape in shapes if shape.band.size]

    def _alone(self, run: Plotted, original: Plotted | None) -> list[_Shape]:
        shapes = [_Shape(run, run.extremes(s), s.style, s.quantity) for s in self.lane.series]
        key = self.lane.series[-1]
        if original and key.known(original.trace):
            band = original.extremes(key)
            if key.style == "bars":  # bars would hide it
                shapes.append(_Shape(original, band[[1, 1]], "line", "muted"))
            else:
                shapes.insert(0, _Shape(original, band, key.style, "scenery"))
        return shapes

    def _compared(self, runs: Sequence[Plotted]) -> list[_Shape]:
        key = self.lane.series[-1]
        shapes = [
            _Shape(run, run.extremes(key), key.style, colour, letter)
            for run, colour, letter in zip(runs, theme.now.runs, LETTERS, strict=False)
            if key.known(run.trace)
        ]
        if key.style == "bars":
            return [shape._replace(row=(row, len(shapes))) for row, shape in enumerate(shapes)]
        # The widest band goes at the back, where it hides no other.
        shapes.sort(key=lambda s: round(float(np.abs(np.diff(s.band[1])).sum()), 1))
        return self._raw_deltas(runs) + shapes[::-1]

    def _raw_deltas(self, runs: Sequence[Plotted]) -> list[_Shape]:
        """One line where the runs share their frames, or else one in each run's colour."""
        if RAW not in self.lane.series:
            return []
        bands = [run.extremes(RAW) for run in runs]
        if all(np.array_equal(band, bands[0]) for band in bands):
            return [_Shape(runs[0], bands[0], "line", "raw")]
        return [
            _Shape(run, band, "thin", theme.now.faded(colour, RAW_STRENGTH).name())
            for run, band, colour in zip(runs, bands, theme.now.runs, strict=False)
        ]

    def _letter(self, shape: _Shape) -> _Note:
        (row, rows), area, run = shape.row, self.area, shape.run
        x, y = float(run.x[0]), area.top() + area.height() * (row + 0.3) / rows
        if shape.style != "bars":
            # Each at a place of its own, for the lines often lie on one another.
            x = min(x + theme.em(2) * LETTERS.index(shape.letter), float(run.x[-1]))
            at = min(int(np.searchsorted(run.x[1:], x)), shape.band.shape[1] - 1)
            y = self._pixel(float(shape.band[1, at])) - theme.em(0.8)
        return _Note(run.span.time((x - area.left()) / area.width()), y, shape.letter, shape.colour)

    def _off_the_scale(self, shapes: Sequence[_Shape]) -> list[_Note]:
        """Name the highest value above the axis, and the lowest below it."""
        notes = []
        for side, sign, arrow in ((1, 1, "↑"), (0, -1, "↓")):
            shape = max(shapes, key=lambda s: (sign * s.band[side]).max(), default=None)
            if shape is None or not (side or self._zoomed or self.lane.signed):
                continue
            at = int((sign * shape.band[side]).argmax())
            if sign * (value := float(shape.band[side, at])) > sign * self.range[side]:
                along = (float(shape.run.x[at + 1]) - self.area.left()) / self.area.width()
                text = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
                text = f"{arrow} {text.replace('-', '−')}"
                notes.append(_Note(shape.run.span.time(along), self._pixel(value), text))
        return notes

    def _covers(self, value: float) -> bool:
        return self.range.bottom < value < self.range.top

    def _pixel(self, value: float) -> float:
        below_top = min(max((self.range.top - value) / self.range.length, 0), 1)
        return self.area.top() + round(below_top * (self.area.height() - 1))

    def _y(self, values: Floats) -> Floats:
        bottom, top = self.range
        pixels = (self.area.height() - 1) / (top - bottom)
        y: Floats = np.rint(np.maximum(top - np.maximum(values, bottom), 0) * pixels)
        y += self.area.top()
        return y

    def _stroke(self, shape: _Shape) -> list[Stroke]:
        if shape.style in ("bars", "marks"):
            return self._bars(shape)
        pen = hairline(theme.now.colour(shape.colour), dashed=shape.style == "dashes")
        if shape.style == "dashes":
            pen.setDashOffset(round(shape.run.first_pixel) % (2 * strokes.DASH))
        roomy = theme.now.presenting or self.area.height() > theme.em(5)
        bold = (
            shape.style == "line"
            and shape.colour != "raw"
            and roomy
            and shape.run.frame_width >= SOLID
        )
        return [strokes.line(shape.run.x, self._y(shape.band), pen, 1 + bold)]

    def _bars(self, shape: _Shape) -> list[Stroke]:
        run, (low, high), style, name, _, (row, rows) = shape
        if not high.any():
            return []
        x, colour, height = run.x, theme.now.colour(name), self.area.height() / rows
        base, apart = self.area.top() + height * (row + 1), run.frame_width >= strokes.ROOMY
        if style == "marks":
            return [strokes.bars(x, np.where(high > 1e-6, 6.0, 0), base, colour)]
        if not self.lane.stacked:
            x, low, high = _at_their_ends(run, low, high)
        bottom, top = self.range

        def tall(values: Floats) -> Floats:
            return (np.minimum(values, top) - bottom) * ((height - (rows > 1)) / (top - bottom))

        if name == "deferred":  # hatched, so that it is not told by its colour alone
            hatched = QBrush(colour, Qt.BrushStyle.Dense3Pattern)
            return [strokes.bars(x, tall(high), base, hatched, apart=apart)]
        if self.lane.stacked or (low == high).all():
            return [strokes.bars(x, tall(high), base, colour, apart=apart)]
        # Where a column holds several frames, its solid part is what all of them reached.
        return [
            strokes.bars(x, tall(high), base, theme.now.faded(name, 0.55), apart=apart),
            strokes.bars(x, tall(low), base, colour, apart=apart),
        ]
