"""The plots, from top to bottom."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import pairwise
from operator import attrgetter
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from loopscope.analysis.advice import has_own_loop
from loopscope.charts.envelope import Curve
from loopscope.charts.scale import Range, round_up
from loopscope.loops.loop import Loop
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import Floats, Ints, latest_where

OUTLIER = 12  # times the rest of a plot, from which a spike would flatten it
USUAL_SHARE = 0.9  # of the columns, which the axis must hold when a spike is let go
HEADROOM = 1.08
NEAR_GUIDE = 3  # a guide further above the data than this is left off the scale
LEAST_FILL = 0.4  # the axis shrinks only once the data needs less of it than this

CLOSE_MARGIN = 0.25  # of the height of what is looked at closely, above it and below
CLOSEST = 0.04  # of a plot's usual height; a smaller wobble is not worth magnifying


class PlotSeries(NamedTuple):
    quantity: str
    """Gives it its colour."""
    label: str
    of: Callable[[Trace], Floats | Ints]
    format: str
    style: Literal["line", "dashes", "bars", "marks"] = "line"
    drawn: Callable[[Trace], Floats | Ints] | None = None
    """What is drawn, if that is not what is read out."""
    known: Callable[[Trace], bool] = lambda trace: True
    """Whether a trace has this figure. One that it lacks is never drawn."""

    def read(self, trace: Trace, frame: int) -> str:
        return self.format.format(self.of(trace)[frame])


class Lane(NamedTuple):
    title: str
    unit: str
    help: str
    series: tuple[PlotSeries, ...]
    """From back to front. The last is the one that runs are compared by."""
    least_top: float
    guides: Callable[[Loop], dict[str, float]] = lambda loop: {}
    signed: bool = False
    ordinary: float = 0.0
    """A spike of about this size is never an outlier, however calm the rest is."""
    stacked: bool = False
    """Its bars are the parts of a frame, each drawn on top of those after it."""

    def top(self, curves: list[Floats], guides: dict[str, float], now: float = 0.0) -> float:
        """A round upper end for the axis. It stays at `now` if it can, so that the axis is calm."""
        needed = self.least_top
        for highs in curves:
            if (peak := float(highs.max())) > OUTLIER * (floor := max(needed, self.ordinary)):
                # A rare spike runs off the top and is labelled there, so the rest can be read.
                usual = np.partition(highs, rank := int(USUAL_SHARE * (len(highs) - 1)))[rank]
                peak = peak if peak <= OUTLIER * usual else 2 * max(float(usual), floor)
            needed = max(needed, peak)
        needed = HEADROOM * max(
            [needed, *(at for at in guides.values() if at < NEAR_GUIDE * needed)]
        )
        return now if LEAST_FILL * now <= needed <= now else round_up(needed)

    def close_up(self, trace: Trace, start: int, stop: int) -> Range | None:
        """An axis that some frames fill, where the usual one would flatten what they do."""
        lines = [series for series in self.series if series.style == "line"]
        columns = [curve(trace, series).values[start:stop] for series in lines]
        if not columns or not len(columns[0]) or self.series[-1] not in lines:
            return None
        low, high = min(float(c.min()) for c in columns), max(float(c.max()) for c in columns)
        if high - low < CLOSEST * self.least_top:
            return None
        if self.signed:
            top = round_up(HEADROOM * max(high, -low))
            return Range(-top, top)
        margin = CLOSE_MARGIN * (high - low)
        return Range(max(low - margin, min(low, 0)), high + margin).rounded()


def _budgets(loop: Loop) -> dict[str, float]:
    values = loop.values
    names = (name for name in ("max_frame_time", "max_frame_delta") if values.get(name))
    return {loop.declared[name].title: float(values[name] or 0) for name in names}


def _cap(loop: Loop) -> dict[str, float]:
    cap = loop.policy.update_cap(loop.settings) if loop.policy.update_cap else 0
    return {"update cap": cap} if cap > 0 else {}


def _column(name: str, quantity: str, label: str, **more: Any) -> PlotSeries:
    """A column of times that only some tapes have."""

    def known(trace: Trace) -> bool:
        return not trace.what_if and getattr(trace.tape, name) is not None

    return PlotSeries(quantity, label, partial(_times, name), "{:.2f} ms", known=known, **more)


def _times(name: str, trace: Trace) -> Floats:
    column: Floats | None = getattr(trace.tape, name)
    return np.zeros(len(trace)) if column is None else column


def _on_screen(trace: Trace) -> Floats:
    """A dropped frame has no interval of its own, so the line stays where it was."""
    intervals = _times("display", trace)
    return intervals[latest_where(intervals > 0)] if len(trace) else intervals


def _busy(trace: Trace) -> Floats:
    return _times("cpu_time", trace) + _times("present_time", trace)


def _has_display(trace: Trace) -> bool:
    return trace.tape.display is not None


_has_updates, _has_buffer = attrgetter("has_updates"), attrgetter("has_buffer")

RAW = PlotSeries("raw", "raw", lambda t: t.raw_delta, "{:.2f} ms")
LOST = PlotSeries(
    "lost", "lost", lambda t: t.lost, "{:.1f} ms", "marks", known=attrgetter("has_losses")
)
DROPPED = PlotSeries(
    "lost",
    "dropped",
    lambda t: (t.results.rendered & ~t.drawn).astype(np.int64),
    "{:.0f}",
    "marks",
    known=_has_display,
)

FRAME_TIME = Lane(
    "frame time",
    "ms",
    "The time from one frame to the next, as it was measured.",
    (RAW._replace(quantity="used", label="measured"),),
    least_top=5,
)
DISPLAY = Lane(
    "display interval",
    "ms",
    "The time between changes on the screen. A mark along the bottom is a frame that never "
    "reached it.",
    (
        DROPPED,
        PlotSeries(
            "speed",
            "on screen",
            partial(_times, "display"),
            "{:.2f} ms",
            "line",
            _on_screen,
            _has_display,
        ),
    ),
    least_top=5,
)
WORK = Lane(
    "work",
    "ms",
    "How long each processor was busy with the frame. The busier one sets the pace.",
    (_column("gpu_time", "buffer", "GPU"), _column("cpu_time", "updates", "CPU")),
    least_top=2,
)
SPLIT = Lane(
    "time spent",
    "ms",
    "What each frame's time went on: the game's own work, presenting the picture, and sleeping.",
    (
        _column(
            "sleep_time",
            "sleep",
            "sleep",
            style="bars",
            drawn=lambda t: _busy(t) + _times("sleep_time", t),
        ),
        _column("present_time", "buffer", "present", style="bars", drawn=_busy),
        _column("cpu_time", "updates", "work", style="bars"),
    ),
    least_top=5,
    stacked=True,
)

LANES = {
    "delta": Lane(
        "frameDelta",
        "ms",
        "The time between frames: as it arrived, and as the loop used it.",
        (
            RAW,
            PlotSeries("used", "used", lambda t: t.results.frame_delta, "{:.2f} ms"),
        ),
        least_top=5,
        guides=_budgets,
    ),
    "buffer": Lane(
        "timeBuffer",
        "ms",
        "Time that waits to be simulated after each frame. An update runs once it reaches the "
        "threshold.",
        (
            PlotSeries(
                "buffer",
                "threshold",
                lambda t: t.results.threshold,
                "{:.2f} ms",
                "dashes",
                known=_has_buffer,
            ),
            PlotSeries(
                "buffer", "left", lambda t: t.results.time_buffer, "{:.2f} ms", known=_has_buffer
            ),
        ),
        least_top=5,
    ),
    "updates": Lane(
        "updates",
        "per frame",
        "How many updates each frame ran, and how many more were due when a limit stopped it.",
        (
            PlotSeries(
                "deferred",
                "deferred",
                lambda t: t.results.deferred,
                "{:.0f}",
                "bars",
                lambda t: (t.results.updates + t.results.deferred) * (t.results.deferred > 0),
                _has_buffer,
            ),
            PlotSeries(
                "updates", "run", lambda t: t.results.updates, "{:.0f}", "bars", known=_has_updates
            ),
        ),
        least_top=1.8,
        guides=_cap,
    ),
    "speed": Lane(
        "speed",
        "×",
        "Game time ÷ wall time over half a second. A mark along the bottom is a frame that lost "
        "time.",
        (
            LOST,
            PlotSeries("speed", "game ÷ wall", lambda t: t.speed, "{:.3f}×", known=_has_updates),
        ),
        least_top=1.5,
        guides=lambda loop: {"real time": 1.0},
    ),
    "error": Lane(
        "animation error",
        "ms",
        "Judder: how far the picture moved on, less how far it should have. Zero is smooth.",
        (
            PlotSeries(
                "error",
                "shown − display",
                lambda t: t.animation_error,
                "{:+z.2f} ms",
                known=attrgetter("has_animation_error"),
            ),
        ),
        least_top=1.8,
        signed=True,
        ordinary=16,
    ),
}
"""The plots of a loop, all of whose workings are known."""


def lanes_for(*traces: Trace, asked: Collection[str] = ()) -> dict[str, Lane]:
    """The plots that any of these runs has the figures for, from top to bottom."""
    tapes = [trace.tape for trace in traces]
    split = any(tape.present_time is not None or tape.sleep_time is not None for tape in tapes)
    with_gpu = any(tape.gpu_time is not None for tape in tapes)
    lanes = {
        "delta": LANES["delta"] if any(map(_has_buffer, traces)) else FRAME_TIME,
        "buffer": LANES["buffer"],
        "updates": LANES["updates"],
        "display": DISPLAY,
        "work": SPLIT if split and not with_gpu else WORK,
        "speed": LANES["speed"],
        "error": LANES["error"],
    }
    # A loop's own plots say more, so with them the display is shown only if it is asked for.
    if "display" not in asked and all(t.has_updates or not _has_display(t) for t in traces):
        del lanes["display"]
    known = {
        name: tuple(series for series in lane.series if any(map(series.known, traces)))
        for name, lane in lanes.items()
    }
    return {name: lanes[name]._replace(series=series) for name, series in known.items() if series}


_curves: WeakKeyDictionary[Trace, dict[PlotSeries, Curve]] = WeakKeyDictionary()


def curve(trace: Trace, series: PlotSeries) -> Curve:
    """What is drawn for a series. It is kept for as long as the trace is."""
    known = _curves.setdefault(trace, {})
    if series not in known:
        known[series] = Curve((series.drawn or series.of)(trace))
    return known[series]


def prepared(trace: Trace) -> Trace:
    """Work out all that plots will ask for, so that a worker can spare the GUI thread."""
    _ = trace.tape.edges
    for lane in lanes_for(trace).values():
        for series in lane.series:
            _ = curve(trace, series).blocks
    return trace


def setting_changes(trace: Trace, start: int, stop: int) -> Iterator[tuple[int, str]]:
    """Each frame from `start` to `stop` on which a setting changed, and what it became."""
    for before, (frame, loop, _) in pairwise(trace.changes):
        if start <= frame <= stop and loop != before.loop:
            same = loop.policy is before.loop.policy
            named = not has_own_loop(trace.tape)
            yield (
                frame,
                loop.advise(loop.differences(before.loop), named=named) if same else loop.name,
            )
    changed = {change.frame for change in trace.changes[1:]}
    for event in trace.tape.track("setting"):
        if start <= event.frame <= stop and event.frame not in changed and event.text:
            yield event.frame, event.text
