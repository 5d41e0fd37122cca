"""What is drawn across all the plots: markers, setting changes, the selection and the cursor."""

import math
from collections.abc import Iterable
from itertools import pairwise

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from loopscope import Loop, Trace
from loopscope.charts.lanes import setting_changes
from loopscope.charts.scale import Span
from loopscope.tapes.events import Marker
from loopscope_app.model.session import Session
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.strokes import hairline

MOST_FLAGS = 200
DRAG_PIXELS = 10  # changes to one setting that lie this close are shown as the last of them


def flags(trace: Trace, markers: Iterable[Marker], span: Span) -> list[tuple[float, str, str]]:
    """The time, text and colour of the markers and setting changes in a span, latest first."""
    edges, first = trace.tape.edges, trace.tape.first_frame
    start, stop = trace.frame_at(span.start), trace.frame_at(span.stop) + 1
    found = [(frame, text, "muted") for frame, text in setting_changes(trace, start, stop)]
    rows = ((marker.frame - first, marker.text, "text") for marker in markers)
    found += [marker for marker in rows if start <= marker[0] <= min(stop, len(trace))]
    found.sort(reverse=True)
    return [(float(edges[f]), text, c) for f, text, c in found[:: len(found) // MOST_FLAGS + 1]]


def compared_markers(others: Iterable[Trace], span: Span) -> list[tuple[float, str, str]]:
    """The same for the markers of the runs that are compared, each in its run's colour."""
    return [
        (time, marker.text, colour)
        for trace, colour in zip(others, theme.now.runs[1:], strict=False)
        for marker in trace.tape.markers[:MOST_FLAGS]
        if span.start
        <= (time := float(trace.tape.edges[min(marker.frame, len(trace))]))
        <= span.stop
    ]


def loop_stretches(trace: Trace, span: Span, area: QRectF) -> list[tuple[float, float, Loop]]:
    """Each loop in view, with the pixels from and to which it was in force."""
    edges, changes = trace.tape.edges, trace.changes
    places = [span.place(float(edges[min(c.frame, len(trace))])) for c in changes[1:]]
    x = [round(area.left() + place * area.width()) for place in (0, *places, 1)]
    return [(a, b, c.loop) for (a, b), c in zip(pairwise(x), changes, strict=False) if b > a]


def draw_flags(
    painter: QPainter, area: QRectF, span: Span, found: list[tuple[float, str, str]]
) -> None:
    """`area` holds the plots. The labels go in the strip above it."""
    painter.setFont(theme.font(0.85))
    metrics, free_until = painter.fontMetrics(), area.right()
    later_x, later_name = math.inf, ""
    for time, text, colour in found:
        x, name = area.left() + span.fraction(time) * area.width(), text.partition(" = ")[0]
        dragged = name == later_name != text and later_x - x < DRAG_PIXELS
        later_x, later_name = x, name
        if dragged or not area.left() <= x <= area.right():
            continue
        painter.setPen(hairline(theme.now.faded(colour, 0.55), dashed=True))
        painter.drawLine(QLineF(x, 2, x, area.bottom()))
        width = min(metrics.horizontalAdvance(text[:80]) + 2, theme.em(22))
        # The newest label is always shown: to the left of its line, if there is no room after it.
        left = x - width - 3 if free_until == area.right() < x + width + 3 else x + 3
        if (room := min(width, free_until - left)) >= min(width, theme.em(4)):
            text = metrics.elidedText(text[:80], Qt.TextElideMode.ElideRight, int(room))
            painter.setPen(theme.now.colour(colour))
            painter.drawText(QRectF(left, 1, room, theme.em(1.3)), Qt.TextFlag.TextSingleLine, text)
            free_until = min(left, x) - 4


def draw_pointers(painter: QPainter, area: QRectF, session: Session) -> None:
    view = session.view

    def x(time: float) -> float:
        return area.left() + view.span.place(time) * area.width()

    def shade(span: Span, colour: str, opacity: float) -> None:
        box = QRectF(x(span.start), area.top(), x(span.stop) - x(span.start), area.height())
        painter.fillRect(box, theme.now.colour(colour, opacity))

    if view.selection:
        shade(view.selection, "accent", 0.16)
    if (frame := session.frame) is not None:
        shade(Span(*session.trace.tape.edges[frame : frame + 2].tolist()), "text", 0.12)
    for time, colour in ((view.hover, "muted"), (view.cursor, "text")):
        if time is not None and not view.live and -1e-6 <= view.span.fraction(time) <= 1 + 1e-6:
            painter.setPen(hairline(theme.now.colour(colour)))
            painter.drawLine(QLineF(x(time), area.top(), x(time), area.bottom()))
