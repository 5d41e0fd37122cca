"""The plots of a report, as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from loopscope.charts.envelope import group, outline, plateaus
from loopscope.charts.lanes import FRAME_TIME, Lane, PlotSeries, curve, lanes_for
from loopscope.charts.scale import Span, time_ticks
from loopscope.reports import about
from loopscope.reports.report import Report, ReportedRun
from loopscope.tapes.columns import Floats

WIDTH, HEIGHT = 880, 110
RUN_COLOURS = ("used", "buffer", "speed", "updates")  # as in the window
MOST_FLAGS = 100
LONGEST_FLAG, LETTER_WIDTH, LINE_HEIGHT = 30, 6.5, 13


class _Line(NamedTuple):
    label: str
    colour: str
    style: str
    x: Floats
    band: Floats
    """The lowest and the highest value in each column."""


def colour_of(report: Report, run: ReportedRun) -> str:
    return f"var(--{RUN_COLOURS[report.runs.index(run)]})" if len(report.runs) > 1 else "gray"


def plots(report: Report) -> Iterator[str]:
    lanes = list(lanes_for(*(run.whole for run in report.runs)).values())
    if len(report.runs) > 1:
        # A loop's own plot of the deltas compares them after smoothing, so the raw ones come first.
        lanes = [FRAME_TIME, *(_compared(lane) for lane in lanes if lane != FRAME_TIME)]
    span = report.view or report.bounds
    for lane in lanes:
        yield from _plot(report, lane, span, labelled=lane is lanes[0])
    if report.view:
        overview = FRAME_TIME._replace(
            title="the whole run", help="Frame time. The plots above show the part in the box."
        )
        yield from _plot(report, overview, report.bounds, boxed=report.view)


def _compared(lane: Lane) -> Lane:
    """Runs are compared by a lane's last series, so its words must not be about the others."""
    if len(lane.series) == 1:
        return lane
    title = f"{lane.title}: {lane.series[-1].label}"
    return lane._replace(title=title, help=f"{lane.help.partition('. ')[0].rstrip('.')}.")


def _lines(report: Report, lane: Lane, span: Span) -> Iterator[_Line]:
    def line(run: ReportedRun, series: PlotSeries, *look: str) -> Iterator[_Line]:
        groups = group(run.whole.tape.edges, span, WIDTH)
        if series.known(run.whole) and len(groups.x) > 1:
            label, colour, style = look
            yield _Line(label, colour, style, groups.x, curve(run.whole, series).extremes(groups))

    if len(report.runs) == 1:
        for each in lane.series:
            yield from line(report.runs[0], each, each.label, f"var(--{each.quantity})", each.style)
    else:
        for run in report.in_order:
            yield from line(run, lane.series[-1], run.label, colour_of(report, run), "line")


def _plot(
    report: Report, lane: Lane, span: Span, *, labelled: bool = False, boxed: Span | None = None
) -> Iterator[str]:
    lines = list(_lines(report, lane, span))
    reach = [np.maximum(-each.band[0], each.band[1]) for each in lines if each.style != "marks"]
    if not reach:
        return
    loop = report.runs[0].whole.loop
    top = lane.top(reach, lane.guides(loop) if loop else {})
    bottom = -top * lane.signed

    def y(values: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.round(HEIGHT * np.clip((top - values) / (top - bottom), 0, 1), 1))

    legend = (f'<b style="color:{each.colour}">{each.label}</b>' for each in lines)
    yield f"<figure><figcaption><b>{lane.title}</b> ({lane.unit}) &ensp;{' · '.join(legend)}"
    if (peak := max(float(each.max()) for each in reach)) > top:
        yield f"&ensp;<small>off the scale: up to {peak:,.0f}</small>"
    flags = list(_flags(report, span, labelled))
    above = 8 + (LINE_HEIGHT * len(report.runs) if labelled and flags else 0)
    yield f'<br><small>{escape(lane.help)}</small></figcaption><svg role="img"'
    yield f'aria-label="{lane.title}" viewBox="-44 -{above} {WIDTH + 64} {HEIGHT + above + 20}">'
    for kind, part in (("selection", report.selection), ("view", boxed)):
        if part and (width := (span.place(part.stop) - span.place(part.start)) * WIDTH):
            left = span.place(part.start) * WIDTH
            yield f'<rect class="{kind}" x="{left:.1f}" width="{width:.1f}" height="{HEIGHT}"/>'
    for value in (bottom, (bottom + top) / 2, top):
        yield f'<line x2="{WIDTH}" y1="{y(value)}" y2="{y(value)}"/>'
        yield f'<text x="-6" y="{y(value) + 4}" text-anchor="end">{value + 0:g}</text>'
    for time, label in time_ticks(span, 10).items():
        x = span.fraction(time) * WIDTH
        yield f'<text x="{x:.0f}" y="{HEIGHT + 15}" text-anchor="middle">{label}</text>'
    yield from flags
    for each in lines:
        yield _drawn(each, y(each.band))
    yield "</svg></figure>"


def _drawn(line: _Line, y: Floats) -> str:
    if line.style in ("bars", "marks"):
        heights = np.where(line.band[1] > 1e-6, 6.0, 0) if line.style == "marks" else HEIGHT - y[1]
        bars = zip(*plateaus(line.x, heights), strict=True)
        path = "".join(
            f"M{a:.1f} {HEIGHT}h{max(b - a, 1):.1f}v-{h:.1f}H{a:.1f}z" for a, b, h in bars
        )
        return f'<path style="fill:{line.colour}" d="{path}"/>'
    points = " ".join(f"{a:.1f},{b}" for a, b in outline(line.x, y))
    dashes = ";stroke-dasharray:4" if line.style == "dashes" else ""
    return f'<polyline style="stroke:{line.colour}{dashes}" points="{points}"/>'


def _flags(report: Report, span: Span, labelled: bool) -> Iterator[str]:
    """Upright lines at markers and setting changes. Each run has a row for their labels."""
    for row, run in enumerate(reversed(report.in_order)):
        moments: Sequence[about.Moment] = [*run.markers, *about.changes(run.whole)]
        inside = [each for each in moments if span.start <= each.time <= span.stop][:MOST_FLAGS]
        colour, height = colour_of(report, run), -4 - LINE_HEIGHT * row if labelled else 0
        taken: list[Span] = []
        for time, text in inside:
            x = round(span.fraction(time) * WIDTH)
            yield f'<line class="flag" x1="{x}" x2="{x}" y1="{height - 6 * labelled}" y2="{HEIGHT}"'
            yield f'style="stroke:{colour}"/>'
            text = text if len(text) <= LONGEST_FLAG else f"{text[:LONGEST_FLAG]}…"
            width = LETTER_WIDTH * len(text) + 4
            leftwards = x + width > WIDTH
            room = Span(x - width, x) if leftwards else Span(x, x + width)
            if labelled and all(room.stop < at.start or at.stop < room.start for at in taken):
                taken.append(room)
                place = f'x="{x - 4}" text-anchor="end"' if leftwards else f'x="{x + 4}"'
                yield f'<text {place} y="{height}" style="fill:{colour}">{escape(text)}</text>'
