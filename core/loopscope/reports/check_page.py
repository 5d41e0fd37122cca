"""A check's result as one HTML page that needs no other file, and runs no script."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from loopscope.check.result import CheckFinding, CheckResult, Curve, DeviceRun
from loopscope.reports.check_text import (
    consequences_text,
    held_back_text,
    presses_text,
    speed_text,
    unchecked_text,
)
from loopscope.reports.html import document
from loopscope.source.model import Place

WIDTH, HEIGHT = 860, 170
MOST_PLOTS = 4
CURVE_COLOURS = ("used", "buffer", "updates", "speed", "lost", "error")

_STYLE = """
figcaption { opacity: .75 }
.same { --grade: var(--updates) } .differs, .error { --grade: var(--lost) }
.note { --grade: var(--used) }
.unknown, .warning { --grade: var(--buffer) } h1 b, .grid b { color: var(--grade) }
.grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .7rem }
.grid div { background: #8881; padding: .6rem 1rem; border-radius: 6px }
.grid div { border-top: 4px solid var(--grade) } .grid big { display: block; font-size: 1.7rem }
polyline { stroke-width: 1.5 }
.films { position: relative; display: grid; grid-template-columns: 1fr 1fr; gap: .7rem }
.films img { width: 100%; display: block; border-radius: 6px }
.moment { position: absolute; inset: 0; display: flex; gap: .7rem; visibility: hidden }
.moment { pointer-events: none; background: Canvas } .moment figure { flex: 1 }
.films i { position: absolute; top: 0; bottom: 0; z-index: 1; cursor: ew-resize }
.films i:hover + .moment { visibility: visible }
"""


def check_page(result: CheckResult, first: Sequence[str] = ()) -> bytes:
    """`first` is HTML to show ahead of the findings."""
    return document(result.game, _STYLE, _page(result, first))


def _page(result: CheckResult, first: Sequence[str]) -> Iterator[str]:
    about = " · ".join(
        filter(None, (result.game, result.engine, f"{result.seconds:g} s on each device"))
    )
    yield f'<h1 class="{result.verdict}">Does it play the same everywhere?'
    yield f"<b>{result.verdict.title()}</b></h1><p><small>{escape(about)}</small></p>"
    yield f"<p>{escape(result.summary)} {escape(result.next_step)}</p>"
    yield '<div class="grid">'
    for run in result.runs:
        yield f"""<div class="{run.verdict}">{escape(run.device)}<big>{speed_text(run)}</big>
<small>{run.fps:.1f} fps</small> <b>{run.verdict}</b></div>"""
    yield "</div>"
    yield from first
    if len(result.pictured) == 2:
        yield from films(result.pictured, result.findings[0].at if result.findings else 0.0)
    if result.findings:
        yield "<h2>Findings</h2>"
    devices = [run.device for run in result.runs]
    for index, finding in enumerate(result.findings):
        yield from _finding(finding, devices, with_plot=index < MOST_PLOTS)
    if result.unchecked:
        yield f"<details><summary>{unchecked_text(result)}</summary>"
        yield f"{_places(result.unchecked)}</details>"
    for note in filter(None, (*result.notes, held_back_text(result), presses_text(result))):
        yield f"<p><small>{escape(note)}</small></p>"


def _finding(finding: CheckFinding, devices: list[str], with_plot: bool) -> Iterator[str]:
    yield f'<article class="{finding.severity}"><h3>{escape(finding.message)}</h3>'
    why = f" · Why: <code>loopscope lesson {finding.lesson}</code>" if finding.lesson else ""
    yield f"<small>{finding.severity} · {finding.id}{why}</small>"
    if finding.lines:
        yield _places(finding.lines)
    yield f"<p>{escape(finding.explanation)}</p>"
    if finding.code:
        yield f"<pre>{escape(finding.code)}</pre>"
    if with_plot and finding.curves:
        yield from _plot(finding.variable or "", finding.curves, devices)
    if finding.consequences:
        yield f"<p><small>{escape(consequences_text(finding))}</small></p>"
    yield "</article>"


def _places(places: Sequence[Place]) -> str:
    lines = (f"<b>{escape(each.file)}:{each.line}</b>   {escape(each.source)}\n" for each in places)
    return f"<pre>{''.join(lines)}</pre>"


def _plot(variable: str, curves: Sequence[Curve], devices: list[str]) -> Iterator[str]:
    def colour(curve: Curve) -> str:
        index = devices.index(curve.device)
        return (
            f"var(--{CURVE_COLOURS[(index - 1) % len(CURVE_COLOURS)]})" if index else "CanvasText"
        )

    end = max(float(curve.times[-1]) for curve in curves) or 1.0
    low = min(float(curve.values.min()) for curve in curves)
    span = max(float(curve.values.max()) for curve in curves) - low or 1.0
    legend = (
        f'<span style="color:{colour(each)}">■ {escape(each.device)}</span>' for each in curves
    )
    yield f"<figure><b>{escape(variable)}</b> &ensp; {' &ensp; '.join(legend)}"
    yield f'<svg viewBox="-56 -8 {WIDTH + 76} {HEIGHT + 28}" role="img">'
    for share in (0, 0.5, 1):
        y = HEIGHT * (1 - share)
        yield f'<line x2="{WIDTH}" y1="{y}" y2="{y}"/>'
        yield f'<text x="-6" y="{y + 4}" text-anchor="end">{low + share * span:.4g}</text>'
    for share in np.linspace(0, 1, 6):
        label = f"{share * end:.2g}" if end < 100 else f"{share * end:.0f}"
        x = round(share * WIDTH)
        yield f'<text x="{x}" y="{HEIGHT + 16}" text-anchor="middle">{label} s</text>'
    for curve in reversed(curves):
        # Each value holds until the next.
        xs = np.repeat(curve.times / end * WIDTH, 2)[1:]
        ys = np.repeat(HEIGHT * (1 - (curve.values - low) / span), 2)[:-1]
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        yield f'<polyline style="stroke:{colour(curve)}" points="{points}"/>'
    yield "</svg></figure>"


def films(runs: list[DeviceRun], first_shows: float) -> Iterator[str]:
    """The two runs side by side. Each strip across them shows one moment while it is pointed at."""
    times = [picture.time for picture in runs[0].pictures]
    yield "<h2>Side by side</h2><p><small>Move the pointer across to play both.</small></p>"
    yield f'<div class="films">{_moment(runs, min(first_shows + 1, times[-1]))}'
    for index, time in enumerate(times):
        yield f'<i style="left:{index / len(times):.2%};width:{1 / len(times):.2%}"></i>'
        yield f'<div class="moment">{_moment(runs, time)}</div>'
    yield "</div>"


def _moment(runs: list[DeviceRun], time: float) -> str:
    figures = []
    for run in runs:
        image = min(run.pictures, key=lambda picture: abs(picture.time - time)).image
        kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
        figures.append(
            f'<figure><img alt="" src="data:image/{kind};base64,{b64encode(image).decode()}">'
            f"<figcaption>{escape(run.device)}, {time:.1f} s</figcaption></figure>"
        )
    return "".join(figures)
