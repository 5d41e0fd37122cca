"""The motion lanes: a dot for each loop, with a strobe trail of where it was drawn.

The dots sweep across together from the left, and the last sweep stays until the next covers it.
Even spacing is smooth motion, at any refresh rate and in a still picture.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from loopscope import Trace
from loopscope.tapes.columns import Floats
from loopscope_app.sources.source import LabelledTrace
from loopscope_app.ui import theme

IDEAL_SHARE = 0.88  # of the width, which leaves room to see a loop run fast
MOST_DOTS = 120
MOST_IDEAL_DOTS = 40  # more, and the eye cannot judge their spacing
TALLEST_DOT = 2.2  # times its width
PADDING = 12
# In ems.
DOT_RADIUS, DOT_SPACING = 0.36, 1.25
TALLEST_LANE = 11
ROOM_FOR_NAME = 3.2  # in a lower lane, the name goes beside the dots
NAME_WIDTH = 11


class Trail(NamedTuple):
    """How far the dot had come on each drawn frame of a sweep, in milliseconds."""

    ideal: Floats
    shown: Floats


def trail(trace: Trace, start: float, stop: float) -> Trail:
    first, last = np.searchsorted(trace.tape.edges[1:], (start, stop + 1e-6), "right")
    drawn = np.flatnonzero(trace.drawn[first:last])
    drawn = drawn[:: len(drawn) // MOST_DOTS + 1]
    if not len(drawn):
        return Trail(np.zeros(0), np.zeros(0))
    ideal = np.cumsum(trace.display.intervals[first:last])[drawn]
    shown = trace.results.shown[first:last][drawn]
    return Trail(ideal - ideal[0], shown - shown[0])


def sweep_length(trace: Trace, moment: float, dots: float) -> float:
    """A round time, which changes only when the frame rate does."""
    frame = trace.frame_at(moment)
    interval = (
        float(np.median(trace.raw_delta[max(frame - 60, 0) : frame + 1])) if len(trace) else 0
    )
    return float(50 * 2 ** round(np.log2(min(max(interval, 1), 100) * dots / 50)))


class _Lane(NamedTuple):
    label: str
    colour: str
    now: Floats
    before: Floats
    """The sweep before, which stays until this one covers it."""


def draw_motion(
    painter: QPainter, box: QRectF, runs: Sequence[LabelledTrace], moment: float
) -> None:
    count = sum(run.trace.has_updates for run in runs) + 1
    height = min(box.height() / count, theme.em(TALLEST_LANE))
    inline = height < theme.em(ROOM_FOR_NAME)
    indent = min(theme.em(NAME_WIDTH), box.width() / 4) if inline else 0
    area = QRectF(box.left() + indent, 0, box.width() - indent, 0).adjusted(PADDING, 0, -PADDING, 0)
    dots = min(area.width() * IDEAL_SHARE / theme.em(DOT_SPACING), MOST_IDEAL_DOTS)
    length = sweep_length(runs[0].trace, moment, dots)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(theme.font(0.9))
    top = box.center().y() - height * count / 2
    for row, lane in enumerate(_lanes(runs, moment, length)):
        track = QRectF(box.left(), top + height * row, box.width(), height).adjusted(0, 1, 0, -1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.now.faded("window", 0.7))
        painter.drawRoundedRect(track, 3, 3)
        heading = 0 if inline else theme.em(1.4)
        name = QRectF(
            track.left() + 6, track.top(), (indent or box.width()) - 6, heading or height - 2
        )
        painter.setPen(theme.now.colour(lane.colour if len(runs) > 1 else "muted"))
        text = painter.fontMetrics().elidedText(
            lane.label, Qt.TextElideMode.ElideRight, int(name.width())
        )
        painter.drawText(name, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        area.setTop(track.top() + heading / 2)
        area.setBottom(track.bottom())
        _draw_dots(painter, area, lane, length)


def _lanes(runs: Sequence[LabelledTrace], moment: float, length: float) -> Iterator[_Lane]:
    start = moment // length * length
    for index, run in enumerate(runs):
        now, before = trail(run.trace, start, moment), trail(run.trace, start - length, start)
        if index == 0:
            yield _Lane("real time", "muted", now.ideal, before.ideal)
        if len(runs) == 1:
            made_up = run.trace.what_if and run.trace.mode != "simulated"
            name = "game time, with these settings" if made_up else "game time"
            yield _Lane(name, "error", now.shown, before.shown)
        elif run.trace.has_updates:
            yield _Lane(
                f"{'ABCD'[index]}  {run.title}", theme.now.runs[index], now.shown, before.shown
            )


def _draw_dots(painter: QPainter, area: QRectF, lane: _Lane, length: float) -> None:
    now, y = lane.now, area.center().y()
    radius = min(theme.em(DOT_RADIUS), area.height() / 5)
    ahead = lane.before[lane.before > (now[-1] + 0.5 if len(now) else -1)]
    pixels = np.rint(
        area.left() + np.concatenate((now, ahead)) * area.width() * IDEAL_SHARE / length
    )
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.now.faded(lane.colour, 0.6))
    places, repeats = np.unique(pixels[pixels <= area.right()], return_counts=True)
    for x, count in zip(places.tolist(), repeats.tolist(), strict=True):
        # A place that was drawn several times over is taller: the picture stood still there.
        painter.drawEllipse(QPointF(x, y), radius, radius * min(count, TALLEST_DOT))
    if len(now) and pixels[len(now) - 1] <= area.right():
        painter.setBrush(theme.now.colour(lane.colour))
        painter.drawEllipse(QPointF(pixels[len(now) - 1], y), radius * 1.5, radius * 1.5)
