"""Frame times that people logged themselves: a list, a table, or a console's output as pasted.

Each is first cut into named series of numbers. The same steps then make any of them a tape.
"""

from pathlib import Path

import numpy as np

from loopscope.errors import AmbiguousFileError, FileError
from loopscope.formats.captures import Choices
from loopscope.formats.logs import clocks, console, extras, lists, table, values
from loopscope.formats.logs.choice import choose_series, refuse_remarked_frames, which_column
from loopscope.formats.logs.series import Series
from loopscope.formats.sheets.numbers import UNITS
from loopscope.loops.loop import Loop
from loopscope.tapes.columns import Floats, Results
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.provenance import Provenance
from loopscope.tapes.tape import Change, Tape

__all__ = ["read_log"]

MOST_BACKWARD = 0.1  # a clock that goes back more often than this is not a clock
MOST_EVENTS = 10_000


def read_log(path: Path, head: str, choices: Choices) -> Tape:
    """The log at `path`, whose text begins with `head`."""
    kind = _option("kind", choices.kind, values.KINDS)
    unit = _option("unit", choices.unit, tuple(UNITS))
    found = _series(path, head, choices.column, insisted=bool(kind))
    try:
        chosen = choose_series(found, choices.column)
    except AmbiguousFileError as doubt:
        raise _with_usable_choices(doubt, found, kind, unit) from None
    return _tape(chosen, found, kind, unit)


def _with_usable_choices(
    doubt: AmbiguousFileError, found: list[Series], kind: str, unit: str
) -> FileError:
    """Offer no column that would then be refused."""
    usable, refusals = [], []
    for series in (each for each in found if each.name in doubt.choices):
        try:
            if not series.fault.startswith(table.UNREAD):
                _tape(series, found, kind, unit)
        except AmbiguousFileError:
            pass
        except FileError as refusal:
            refusals.append(refusal)
            continue
        usable.append(series.name)
    return which_column(usable) if usable else refusals[-1]


def _tape(chosen: Series, found: list[Series], kind: str, unit: str) -> Tape:
    if chosen.fault:
        raise FileError(chosen.fault)
    chosen, dropped_total = values.without_total(chosen)
    others = [series for series in found if series.name != chosen.name and not series.fault]

    insisted, kind = bool(kind), kind or values.kind_of(chosen, unit_given=bool(unit))
    steps = values.steps(chosen, kind)
    _refuse_backward(steps, kind)
    clock = None if kind == "timestamps" else clocks.clock_of(chosen, others, insisted)
    unit = "ms" if kind == "rates" else values.unit_of(chosen, steps, kind, unit, clock)
    deltas = steps * UNITS[unit]

    clocks.refuse_skipped_frames(chosen, others)
    notes = [clocks.check(deltas, clock, insisted)] if clock else []
    if (
        kind == "deltas"
        and not insisted
        and (real := extras.real_times(others, deltas)) is not None
    ):
        return _clamped(real, float(deltas.max()))
    if not insisted:
        values.refuse_sampled(chosen, others, deltas, kind, clocked=clock is not None)
        if kind == "deltas":
            refuse_remarked_frames(chosen, others)
    work = extras.work_columns(others, deltas, unit)
    if work:
        notes.append("It also gives the time of parts of each frame.")
    elif unread := [
        x.name for x in others if x.on_other_lines(chosen) and not extras.says_meant_rate(x)
    ]:
        notes.append(f"Other lines were left out: {', '.join(unread):.100}.")
    if dropped_total:
        notes.append("The last value is the total of the others, and was left out.")
    results = None
    if (given := extras.game_time(chosen, others, deltas, unit)) is not None:
        notes.append("Its other delta is taken as the time that the game moves on by.")
        updates = (given > 0).astype(np.int64)
        results = Results.of(
            np.maximum(deltas, 0), updates=updates, step=given, shown=np.cumsum(given)
        )
    return Tape(
        np.maximum(deltas, 0),
        description=" ".join(filter(None, [_how_read(chosen, kind, unit), *notes])),
        events=_clock_events(deltas),
        provenance=Provenance("observed" if results else "measured", "frame log"),
        results=results,
        hz=extras.meant_rate(others),
        cpu_time=work.get("cpu_time"),
        gpu_time=work.get("gpu_time"),
        present_time=work.get("present_time"),
        sleep_time=work.get("sleep_time"),
    )


def _clamped(real: Floats, clamp: float) -> Tape:
    """The frames as the counter has them, and the loop that would have logged such a delta."""
    return Tape(
        real,
        description=f"The delta is stuck at {clamp:.1f} ms while the log's own counter shows "
        f"{1000 / np.median(real):.0f} fps, so it is read as clamped, and frame times are the "
        "counter's. If it is a fixed step that runs several times a frame, this speed is wrong: "
        "log the clock too.",
        changes=(Change(0, Loop.of("variable", max_frame_delta=max(clamp, 1))),),
        provenance=Provenance(tool="frame log"),
    )


def _option(option: str, given: str | None, allowed: tuple[str, ...]) -> str:
    if given is not None and given.lower() not in allowed:
        raise FileError(f"--{option} must be one of {', '.join(allowed)}, not {given!r:.40}")
    return (given or "").lower()


def _series(path: Path, head: str, wanted: str | None, insisted: bool) -> list[Series]:
    if (label := lists.label_of_list(head)) is not None:
        return [lists.read_list(path, head, label)]
    if layout := table.layout(head, wanted):
        if not insisted:
            values.refuse_timed_rows(table.row_interval(head, layout))
        return table.read_columns(path, layout, wanted)
    return console.read_console(path, head)


def _refuse_backward(steps: Floats, kind: str) -> None:
    back = np.count_nonzero(steps < 0)
    if back > MOST_EVENTS or (back > 1 and back > MOST_BACKWARD * len(steps)) or (steps < 0).all():
        what = "time goes backwards" if kind == "timestamps" else "the frame time is negative"
        raise FileError(f"{what} in {back:,} of {len(steps):,} frames, so these are not {kind}")


def _clock_events(deltas: Floats) -> tuple[TapeEvent, ...]:
    return tuple(
        TapeEvent(frame, "clock-back", data={"ms": -float(deltas[frame])})
        for frame in np.flatnonzero(deltas < 0).tolist()
    )


def _how_read(chosen: Series, kind: str, unit: str) -> str:
    reading = "frame rates, one for each frame" if kind == "rates" else f"{kind} in {unit}"
    return f"Read as {reading}, from {chosen.origin}." if chosen.origin else f"Read as {reading}."
