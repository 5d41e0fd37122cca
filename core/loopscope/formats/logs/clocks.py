"""Checks a log against its own clock and frame numbers, which show whether frames are missing."""

from typing import NamedTuple

import numpy as np

from loopscope.errors import FileError
from loopscope.formats.logs.labels import Role
from loopscope.formats.logs.series import Series
from loopscope.formats.sheets.numbers import UNITS
from loopscope.tapes.columns import Floats

MISMATCH = 1.5  # a log of every second frame is out by a factor of 2
STRETCHES = 9  # most must be out, since one pause in a full log is no sampling
ROW_TOLERANCE = 0.3  # how far a clock's steps may usually be from the frame times
LATENESS = 20.0  # ms; a line is written some time after its frame
UNSEEN = 1000.0  # ms that the clock may run on with no frame, before that is mentioned
PRINTING = 1.0  # ms for a line; lines that come faster were printed together, after the run
_CLOCK_UNITS = ("ns", "us", "ms", "s")


class Clock(NamedTuple):
    steps: Floats
    """From each of the chosen values to the next."""
    unit: str
    name: str
    sure: bool
    """It is named as a clock, and does not merely rise."""


def clock_of(chosen: Series, others: list[Series], insisted: bool) -> Clock | None:
    """The best clock beside the chosen values. If the user insists, only a sure one counts."""
    lines = np.count_nonzero(np.diff(chosen.lines)) + 1  # a browser may count equal ones
    clocks = [
        series for series in others if len(series) >= lines / 2 > 1 and _is_clock(series, insisted)
    ]
    if not clocks:
        return None
    best = min(clocks, key=lambda series: (series.role is Role.UNNAMED, not series.unit))
    steps = np.maximum(np.diff(_beside(chosen, best)), 0)
    return Clock(steps, best.unit, best.name, best.role is not Role.UNNAMED)


def _is_clock(series: Series, insisted: bool) -> bool:
    if not series.position:
        return True  # the console's own
    if series.role is Role.UNNAMED:
        return series.rises and not insisted and not series.counts_rows
    # A column of ticks or steps that goes up by one counts frames.
    counts = series.counts_rows and series.label.lower().startswith(("tick", "step"))
    return series.role in (Role.TIME, Role.TIMESTAMP) and series.rises and not counts


def _beside(chosen: Series, other: Series) -> Floats:
    """The other's latest value at each of the chosen lines."""
    return other.values[np.maximum(np.searchsorted(other.lines, chosen.lines, "right") - 1, 0)]


def refuse_skipped_frames(chosen: Series, others: list[Series]) -> None:
    for series in others:
        numbers_frames = series.role is Role.FRAME and series.counts_rows
        if not numbers_frames or not len(series) >= len(chosen) / 2 > 1:
            continue
        if (step := np.median(np.diff(_beside(chosen, series)))) >= 2:
            raise FileError(
                f"this log is sampled: its frame numbers go up by about {step:g} from line to "
                "line. Log every frame"
            )


def check(deltas: Floats, clock: Clock, insisted: bool) -> str:
    """Refuse a log that its clock contradicts. Return a note if the clock saw more time."""
    logged = np.maximum(deltas[1:], 0)
    units = [clock.unit] if clock.unit in _CLOCK_UNITS else _CLOCK_UNITS
    for unit in units:
        passed = clock.steps * UNITS[unit]
        if fits(deltas, passed) and (len(units) == 1 or _in_step(deltas, passed)):
            unseen = passed.sum() - logged.sum() - _tick(passed)
            note = f"Its clock shows {unseen / 1000:,.1f} s more than its frames add up to."
            return note if unseen > UNSEEN + logged.sum() / 100 else ""
    spans = [clock.steps.sum() * UNITS[unit] for unit in units]
    span = next((span for span in spans if span > logged.sum()), spans[-1])
    if span < logged.sum() / 10 and (insisted or span < PRINTING * len(logged)):
        return ""
    cause = (
        "is sampled, or has only some frames"
        if span > logged.sum()
        else "is not a line a frame, but sampled or repeated"
    )
    doubt = "" if clock.sure else f". If column {clock.name} is no clock, say so with --kind deltas"
    raise FileError(
        f"this log {cause}: its frames add up to {logged.sum() / 1000:,.3g} s, but its own clock "
        f"spans {span / 1000:,.3g} s. Log each frame's real length, once{doubt}"
    )


def fits(deltas: Floats, passed: Floats) -> bool:
    """Whether the frame times add up to the time that passed, in most stretches of the log."""
    count = int(np.clip(np.count_nonzero(passed) // 4, 1, STRETCHES))
    starts = np.arange(count) * len(passed) // count
    clocked, slack = np.add.reduceat(passed, starts), _tick(passed)
    # A line may be written before its frame or after it.
    before, after = (np.add.reduceat(np.maximum(x, 0), starts) for x in (deltas[:-1], deltas[1:]))
    too_little = clocked - slack > MISMATCH * np.maximum(before, after)
    too_much = np.minimum(before, after) > MISMATCH * (clocked + slack)
    return bool(np.mean(too_little | too_much) <= 0.5)


def _tick(passed: Floats) -> float:
    """How far out a reading of the clock may be. Many consoles show whole seconds."""
    return 1000.0 if not (np.round(passed) % 1000).any() and passed.max() != 0 else LATENESS


def _in_step(deltas: Floats, passed: Floats) -> bool:
    """Whether a clock agrees line by line. In a guessed unit, the totals may agree by chance."""
    if np.mean(passed == 0) > 0.25:
        return True  # it is too coarse to tell
    return any(
        np.mean(np.abs(passed - beside) <= ROW_TOLERANCE * beside) >= 0.5
        for beside in (deltas[:-1], deltas[1:])
    )
