"""What a series' values are: deltas, timestamps or rates; their unit; and if each is one frame."""

from dataclasses import replace

import numpy as np

from loopscope.errors import AmbiguousFileError, FileError
from loopscope.estimates.refresh import COMMON_DISPLAYS
from loopscope.formats.logs import clocks
from loopscope.formats.logs.choice import agree
from loopscope.formats.logs.labels import Role
from loopscope.formats.logs.series import FEW, UNKNOWN, Series, usual
from loopscope.formats.sheets.numbers import UNITS
from loopscope.tapes.columns import Floats

KINDS = ("deltas", "timestamps", "rates")
POSSIBLE = (0.1, 5000.0)  # ms; beyond this, even a unit that the label names is in doubt
PLAUSIBLE = {
    "s": (0.3, 1000.0),
    "ms": (0.3, 1000.0),
    "us": (0.3, 1000.0),
    "100ns": (4.0, 1000.0),  # to 250 Hz: any faster would put 30 fps in microseconds in doubt
    "ns": (0.1, 1000.0),  # those who count nanoseconds may have a very fast loop
    "frames": (4.0, 36.0),  # displays of 240 Hz to 30 Hz
}
"""The usual frame time in ms that makes each unit worth considering."""
OUTRUN = 0.25  # with this share of steps at 0 a loop outruns its clock, and may be very fast
NEAR_DISPLAY = 0.03
TIMER = 450.0  # ms; lines that are always further apart than this are written by a timer
LONG = 4  # times the usual frame
GROWTH = 3.0  # a clock's steps do not grow so much through a log; an overloaded loop's deltas do
HELD = 0.75  # the share of lines that repeat the last value, in a counter that is seldom updated
SMOOTH = -0.2
"""In frame times, a step up tends to be followed by a step down, with a correlation of -0.5.
In a moving average it is about 0."""
ENOUGH = 30  # values to judge that by
_LOG_DELTAS = "Log each frame's delta instead. If each line is one frame after all, pass --kind"


def without_total(series: Series) -> tuple[Series, bool]:
    """A spreadsheet's sum below a column need not have a label."""
    rest, last = series.values[:-1], series.values[-1]
    if len(rest) > FEW and last > 0 and abs(rest.sum() - last) <= last * 1e-6:
        return replace(series, values=rest, lines=series.lines[:-1]), True
    return series, False


def kind_of(series: Series, unit_given: bool) -> str:
    if series.unit == "fps":
        return "rates"
    if series.role is Role.TIMESTAMP:
        return "timestamps"
    if series.role is Role.UNNAMED and not unit_given and _may_be_rates(series):
        raise AmbiguousFileError(
            "these numbers may be frame rates, or slow frames in ms: say which with --kind "
            "(rates, deltas)",
            "kind",
            ["rates", "deltas"],
        )
    if series.role in (Role.DELTA, Role.PART, Role.AVERAGE) or not series.rises:
        return "deltas"
    early, _, late = map(usual, np.array_split(np.diff(series.values), 3))
    from_zero = series.values[0] == 0 or not series.position
    if from_zero or (len(series) > FEW + 1 and (late <= GROWTH * early or _is_far_on(series))):
        return "timestamps"
    raise AmbiguousFileError(
        "these rising numbers may be frame times or timestamps: say which with --kind "
        "(deltas, timestamps)",
        "kind",
        ["deltas", "timestamps"],
    )


def _may_be_rates(series: Series) -> bool:
    """Rates gather at the display's, with the slow frames below it."""
    high = float(np.quantile(series.values, 0.75))
    return not series.rises and any(abs(high / hz - 1) <= NEAR_DISPLAY for hz in COMMON_DISPLAYS)


def _is_far_on(series: Series) -> bool:
    """Whether it is too long, or starts too high, to be deltas that keep growing."""
    return len(series) > 100 or series.values[0] > np.ptp(series.values)


def steps(series: Series, kind: str) -> Floats:
    """Each frame's length, in the series' own unit, or in ms if it holds rates."""
    if kind == "deltas":
        return series.values
    if kind == "timestamps":
        if len(series) < 2:
            raise FileError("it has one timestamp, and a frame needs two")
        return np.diff(series.values)
    # A game shows a rate of 0 until it has timed a frame.
    rates = series.values[np.argmax(series.values != 0) :]
    if (none := np.abs(rates) < 1e-9).any():
        line = series.lines[len(series) - len(rates) + none.argmax()]
        raise FileError(
            f"line {line}: a rate of 0 is no frame time. Log each frame's delta instead"
        )
    return np.append(np.full(len(series) - len(rates), 0.0), 1000 / rates)


def unit_of(
    series: Series, steps: Floats, kind: str, given: str, clock: clocks.Clock | None
) -> str:
    """The unit on each value; else the user's; else the label's; else the only likely one."""
    if series.written_in in UNITS:
        return series.written_in
    if given:
        return given
    frame, named = usual(steps), series.unit if series.unit in UNITS else ""
    if not steps.any() or (named and POSSIBLE[0] <= frame * UNITS[named] <= POSSIBLE[1]):
        return named or "ms"
    likely = [unit for unit in PLAUSIBLE if _is_plausible(unit, frame, steps, kind)]
    if len(likely) > 1 and clock and clock.unit in UNITS:
        passed = clock.steps * UNITS[clock.unit]
        likely = [unit for unit in likely if clocks.fits(steps * UNITS[unit], passed)] or likely
    if len(likely) == 1 and not named:
        return likely[0]
    if len(steps) == 1 and not likely and series.role is Role.UNNAMED:
        raise FileError(UNKNOWN)
    choices = list(UNITS) if named or not likely else likely
    doubt = f"is hardly in {named}" if named else "has no clear unit"
    if choices is likely and "frames" in likely:
        doubt += ", since 1 may mean one frame at 60 Hz"
    if choices is likely and "100ns" in likely:
        doubt += ", since Windows and .NET count in ticks of 100 ns"
    raise AmbiguousFileError(
        f"a usual frame time of {frame:g} {doubt}: settle it with --unit ({', '.join(choices)})",
        "unit",
        choices,
    )


def _is_plausible(unit: str, frame: float, steps: Floats, kind: str) -> bool:
    least, most = PLAUSIBLE[unit]
    if unit == "frames" and kind != "deltas":
        return False
    if unit == "100ns":
        if (steps % 1).any():
            return False
        if np.mean(steps == 0) > OUTRUN:
            least = POSSIBLE[0]
    return least <= frame * UNITS[unit] <= most


def refuse_sampled(
    chosen: Series, others: list[Series], deltas: Floats, kind: str, clocked: bool
) -> None:
    """Refuse what its labels or its values show to be averages, samples or only the bad frames."""
    rates = [x for x in others if x.role is Role.RATE and len(x) >= len(chosen) / 2]
    if chosen.role is Role.AVERAGE:
        cause = f"{chosen.name!r:.60} is a figure about several frames, which hides a long one"
    elif chosen.alarms and not clocked:
        cause = "this log seems to have only the frames that were too long"
    elif kind == "rates" and _is_averaged(chosen):
        cause = "this fps counter is averaged or sampled, which hides a long frame"
    elif kind == "timestamps" and usual(deltas) > TIMER:
        cause = f"this log is sampled: it has a line about every {usual(deltas) / 1000:.3g} s"
    elif kind == "timestamps" and not all(agree(chosen, rate) for rate in rates):
        cause = "this log is sampled: its lines do not come at the frame rate that they show"
    elif kind == "deltas" and any(_is_from_counter(chosen, deltas, rate) for rate in rates):
        cause = "these frame times are worked out from an fps counter, which hides a long frame"
    elif kind == "deltas" and (counter := _contradicting_counter(deltas, others)):
        cause = (
            f"these times make {1000 / deltas.mean():.0f} fps, but the log's own counter shows "
            f"{np.median(counter.values):.0f}, so they may be sampled, fixed or clamped"
        )
    else:
        return
    raise FileError(f"{cause}. {_LOG_DELTAS} {kind}")


def refuse_timed_rows(interval: float) -> None:
    if interval > TIMER:
        cause = f"this log is sampled: it has a row about every {interval / 1000:.3g} s"
        raise FileError(f"{cause}. {_LOG_DELTAS} deltas or rates")


def _contradicting_counter(deltas: Floats, others: list[Series]) -> Series | None:
    """An fps counter that is never near the frames' rate, unless another one is."""
    counters = [x for x in others if x.role is Role.RATE and np.count_nonzero(x.values > 0) > 1]
    if not counters or deltas.mean() <= 0 or usual(deltas) <= 0:
        return None
    # A long frame lowers the mean rate, and a counter may or may not have seen it.
    ordinary = deltas[deltas <= LONG * usual(deltas)]
    slowest, fastest = sorted(1000 / float(each.mean()) for each in (deltas, ordinary))
    for counter in counters:
        shown = counter.values[counter.values > 0]
        if shown.min() <= clocks.MISMATCH * fastest and slowest <= clocks.MISMATCH * shown.max():
            return None
    return counters[0]


def _is_averaged(rates: Series) -> bool:
    """Whether it is a count of frames, a value that is held for some lines, or a moving average."""
    changes = np.diff(rates.values)
    if rates.whole or len(changes) < FEW:
        return True
    if np.mean(changes == 0) >= HELD and not (changes[1:] * changes[:-1]).any():
        return True
    steady = changes[1:] @ changes[:-1] > SMOOTH * (changes @ changes)
    return len(changes) >= ENOUGH and bool(steady)


def _is_from_counter(chosen: Series, deltas: Floats, rate: Series) -> bool:
    if not rate.whole or len(rate) != len(chosen) or chosen.whole:
        return False
    if chosen.role is Role.DELTA and len(np.unique(rate.values)) < 3:
        return False  # an engine that snaps its deltas to the display gives these too
    return bool(np.allclose(deltas * rate.values, 1000, rtol=0.001))
