"""Compares a run with an earlier one, and tells a regression from the noise between two runs."""

import math
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import Evidence, Finding, main_causes
from loopscope.analysis.metrics import summarise, visible
from loopscope.estimates.gaps import hidden_frames
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import Floats, Mask
from loopscope.tapes.events import OUTSIDE_CAUSES

SLOWER = 0.1  # two runs of one game on one machine differ by a few per cent
SIGMAS = 3.0  # a difference this many standard errors wide is hardly chance
STRAY_FRAMES = 2  # long ones, which any machine gives a run now and then
STANDS_OUT = 1.25  # times the usual frame
LONGER_FACTOR = 2.0  # the worst frame is a single sample, so only a far worse one counts
MORE_DROPPED = 5.0  # per cent of all frames
SPEED_NOISE = 0.03


class Difference(NamedTuple):
    figure: str
    unit: str
    before: float
    after: float
    worse: bool
    better: bool
    """These two are by more than noise."""

    @property
    def text(self) -> str:
        figure = FIGURES[self.figure]
        return f"{self.before:,.{figure.digits}f} → {figure.show(self.after)}"


class Measures:
    """What a run is compared by. A figure that is not known is None."""

    def __init__(self, trace: Trace) -> None:
        summary, evidence = summarise(trace), Evidence(trace)
        self.fps, self.low_fps = summary.fps, summary.one_percent_low_fps
        self.speed, self.animation_error = summary.speed, summary.animation_error_ms
        dropped = summary.dropped_frames
        self.dropped = None if dropped is None else 100 * dropped / summary.frames
        seen = visible(trace.tape, trace.raw_delta)
        self.drawn_share = summary.fps * float(seen.sum()) / 1000 / max(len(seen), 1)

        # Loading varies from run to run, and a busy machine is not the game's doing.
        own: Mask = np.ones(len(trace), bool)
        own[: max(thresholds.LOADING_FRAMES - trace.tape.first_frame, 0)] = False
        own[hidden_frames(trace.tape)] = False
        causes = main_causes(trace.tape)
        outside = [frame for frame in causes if causes[frame].kind in OUTSIDE_CAUSES]
        own[outside] = False
        self.delayed_from_outside = len(outside)
        self.length = float(trace.raw_delta[own].sum())
        self.longest = float(trace.raw_delta[own].max(initial=0))
        self.long: Floats = trace.raw_delta[own & (evidence.long | ~evidence.running)]

        steady = own & evidence.calm
        if steady.mean() < 0.5:  # there is no usual frame, so all of them count
            steady = np.ones(len(trace), bool)
        frames = evidence.total(steady)
        by_second = evidence.total(trace.raw_delta * steady)[frames > 0] / frames[frames > 0]
        self.frame_time = float(np.median(by_second))
        self.error = float(by_second.std()) / math.sqrt(len(by_second))


_measured: WeakKeyDictionary[Trace, Measures] = WeakKeyDictionary()


def measure(trace: Trace) -> Measures:
    """For a trace that has frames."""
    if trace not in _measured:
        _measured[trace] = Measures(trace)
    return _measured[trace]


def _slower(old: Measures, new: Measures) -> bool:
    noise = max(SLOWER * old.frame_time, SIGMAS * math.hypot(old.error, new.error))
    return new.frame_time - old.frame_time > noise


def _more_long_frames(old: Measures, new: Measures) -> bool:
    # In a faster run, a frame can stand out that would be an ordinary one in the other.
    count = int((new.long > STANDS_OUT * old.frame_time).sum())
    expected = len(old.long) * new.length / max(old.length, 1e-9)
    # Counts of rare frames scatter by about their root, in each of the two runs.
    return count > expected + SIGMAS * math.sqrt(2 * expected) + STRAY_FRAMES


def _far_longer(old: Measures, new: Measures) -> bool:
    return new.longest > max(LONGER_FACTOR * old.longest, thresholds.NOTICED_HITCH)


def _confirmed(old: Measures, new: Measures) -> bool:
    """One stray frame moves a rate, so a lower rate counts only if another figure agrees."""
    return _slower(old, new) or _more_long_frames(old, new) or _far_longer(old, new)


def _lower_rate(old: Measures, new: Measures) -> bool:
    draws_fewer = old.drawn_share > (1 + SLOWER) * new.drawn_share
    return old.fps > (1 + SLOWER) * new.fps and (draws_fewer or _confirmed(old, new))


def _lower_low(old: Measures, new: Measures) -> bool:
    return old.low_fps > (1 + SLOWER) * new.low_fps and _confirmed(old, new)


def _more_dropped(old: Measures, new: Measures) -> bool:
    return (new.dropped or 0) > (old.dropped or 0) + MORE_DROPPED


def _speed_further_off(old: Measures, new: Measures) -> bool:
    return abs((new.speed or 0) - 1) > abs((old.speed or 0) - 1) + SPEED_NOISE


def _more_judder(old: Measures, new: Measures) -> bool:
    allowed = LONGER_FACTOR * (old.animation_error or 0) + thresholds.VISIBLE_ERROR
    return (new.animation_error or 0) > allowed


class Figure(NamedTuple):
    title: str
    unit: str
    digits: int
    of: Callable[[Measures], float | None]
    is_worse: Callable[[Measures, Measures], bool]
    """Takes the old run and the new. The other way round, it tests for better."""
    meaning: str

    def show(self, value: float) -> str:
        space = " " if self.unit.isalpha() else ""
        return f"{value:,.{self.digits}f}{space}{self.unit}"


FIGURES = {
    "frame time": Figure(
        "frame time", "ms", 1, lambda m: m.frame_time, _slower, "How long a usual frame takes"
    ),
    "drawn": Figure(
        "frame rate", "fps", 1, lambda m: m.fps, _lower_rate, "Frames drawn in a second"
    ),
    "1% low": Figure(
        "1% low", "fps", 1, lambda m: m.low_fps, _lower_low, "The rate of the slowest 1% of frames"
    ),
    "long frames": Figure(
        "long frames",
        "",
        0,
        lambda m: len(m.long),
        _more_long_frames,
        "Frames much longer than those around them, which a player sees as stutter",
    ),
    "longest frame": Figure(
        "longest frame", "ms", 1, lambda m: m.longest, _far_longer, "The worst frame after loading"
    ),
    "dropped": Figure(
        "dropped frames",
        "%",
        1,
        lambda m: m.dropped,
        _more_dropped,
        "Frames that were drawn and never reached the screen",
    ),
    "speed": Figure(
        "speed",
        "×",
        3,
        lambda m: m.speed,
        _speed_further_off,
        "Game time ÷ real time: 1 is right, and less is slow motion",
    ),
    "animation error": Figure(
        "animation error",
        "ms",
        1,
        lambda m: m.animation_error,
        _more_judder,
        "How unevenly things move from frame to frame: 0 is smooth",
    ),
}
"""By their names in `report --json`."""


def compare(baseline: Trace, trace: Trace) -> list[Difference]:
    """The figures that both runs have. Both must be long enough to judge."""
    old, new = measure(baseline), measure(trace)
    return [
        Difference(name, it.unit, before, after, it.is_worse(old, new), it.is_worse(new, old))
        for name, it in FIGURES.items()
        if (before := it.of(old)) is not None and (after := it.of(new)) is not None
    ]


def regressions(differences: list[Difference], trace: Trace) -> list[Finding]:
    worse = [f"{FIGURES[each.figure].title} {each.text}" for each in differences if each.worse]
    message = f"Against the baseline: {'; '.join(worse)}."
    title = "It is worse than the baseline"
    return [Finding("regression", "error", 0, len(trace) - 1, title, message)] if worse else []
