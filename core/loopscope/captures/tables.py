"""Turns a table in one of the known formats into a tape."""

from pathlib import Path

import numpy as np
import polars as pl

from loopscope.captures import generated
from loopscope.captures.choices import Choices, Stream, choose_stream
from loopscope.captures.formats import FORMATS, FRAME_TYPE, MULTIPLIER, STREAM_COLUMNS, Format
from loopscope.captures.plain import read_plain
from loopscope.captures.sheet import Heading, headings, numbers, read_cells, refuse_rows
from loopscope.errors import FileError
from loopscope.tapes.columns import Floats, Ints, latest_where, measured
from loopscope.tapes.tape import Tape

SAMPLING_TOLERANCE = 0.1


def read_table(path: Path, head: str, choices: Choices) -> Tape:
    candidates = [(heading, set(heading.keys)) for heading in headings(head)]
    for format in FORMATS:
        for heading, keys in candidates:
            if keys.issuperset(format.marks) and not (format.refusal and choices.column):
                return _read(path, heading, format, choices)
    if "Graphics info for pid" in head:
        raise FileError("Android's dumpsys gfxinfo is not supported: log each frame's time instead")
    return read_plain(path, head, choices)


def _read(path: Path, heading: Heading, format: Format, choices: Choices) -> Tape:
    if format.refusal:
        raise FileError(format.refusal)
    keys = heading.keys
    names = (*format.delta, format.cpu, format.display, format.displayed, format.clock)
    names += (*STREAM_COLUMNS, FRAME_TYPE, MULTIPLIER)
    cells = read_cells(path, heading, {n: keys.index(n) for n in names if n and n in keys})
    cells = cells.filter(pl.col(format.delta[0]).str.len_bytes() > 0)
    if cells.is_empty():
        raise FileError(f"this {format.name} capture has no frames")
    cells, stream, labels = _one_stream(cells, choices.stream)

    def column(name: str) -> Floats:
        return numbers(cells, name) if name in cells.columns else np.zeros(len(cells))

    deltas = np.sum([column(name) for name in format.delta], axis=0)
    refuse_rows(cells, deltas < 0, "the frame time is negative")
    if format.clock:
        deltas = _checked_against_clock(deltas, column(format.clock) / 1e6)
    display = np.nan_to_num(column(format.display) + _looking_back(column(format.displayed)))
    frames = _frame_of_each_row(cells, np.nan_to_num(deltas), column(MULTIPLIER))
    valued = (frames >= 0) & (np.bincount(frames + 1, ~np.isnan(deltas))[frames + 1] > 0)
    if not valued.any():
        raise FileError(f"this {format.name} capture has no frame times")
    starts = np.flatnonzero(np.diff(frames[valued], prepend=-1))
    deltas, display, cpu = (
        np.add.reduceat(np.nan_to_num(values[valued]), starts)
        for values in (deltas, display, column(format.cpu))
    )
    return Tape(
        deltas,
        display=measured(display, len(deltas)),
        cpu_time=measured(cpu, len(deltas)),
        source=format.name,
        stream=stream,
        streams=labels,
    )


def _one_stream(
    cells: pl.DataFrame, wanted: str | None
) -> tuple[pl.DataFrame, str, tuple[str, ...]]:
    application, *identity = STREAM_COLUMNS
    if not (identity := [name for name in identity if name in cells.columns]):
        return cells, "", ()
    name = pl.col(application).first() if application in cells.columns else pl.lit("")
    groups = cells.group_by(identity, maintain_order=True).agg(name.alias("name"), pl.len()).rows()
    streams = []
    for *values, process, frames in groups:
        process, pid, *chain = (str(value or "").strip() for value in (process, *values))
        label = " swap chain ".join([f"{process} pid {pid}".strip(), *chain])
        streams.append(Stream(label, frames, process, pid))
    index, labels = choose_stream(streams, wanted)
    if len(streams) > 1:
        pairs = zip(identity, groups[index], strict=False)
        cells = cells.filter(pl.col(name).eq_missing(value) for name, value in pairs)
    return cells, streams[index].label, labels


def _looking_back(displayed: Floats) -> Floats:
    """How long each frame stayed up, as how long the one before it did."""
    shown = displayed > 0
    before = np.roll(latest_where(shown), 1)
    before[:1] = np.argmax(shown)
    return np.where(shown, displayed[before], 0)


def _frame_of_each_row(cells: pl.DataFrame, deltas: Floats, multiplier: Floats) -> Ints:
    if FRAME_TYPE in cells.columns:
        kind = cells[FRAME_TYPE].str.strip_chars().str.to_lowercase()
        real = kind.is_in(["application", "na", "", "unknown"]).fill_null(True).to_numpy()
        if not real.all():
            return generated.by_type(real)
    if (multiplier > 1).any():
        return generated.by_multiplier(deltas, np.nan_to_num(multiplier))
    return np.arange(len(deltas))


def _checked_against_clock(values: Floats, clock: Floats) -> Floats:
    """Deltas in milliseconds, from a log in either unit that must not be a sample."""
    if len(values) < 2 or np.isnan(values + clock).any() or clock[-1] <= clock[0]:
        raise FileError("this MangoHud log is too short or has gaps: record it again")
    passed = np.diff(clock, prepend=0)
    # A frame is never much longer than the time between rows, unless it is in microseconds.
    deltas = values / 1000 if np.median(values) > 3 * np.median(passed) + 1 else values
    # A swap chain's first frame is measured from zero.
    real = deltas < passed + 1000
    share = deltas[1:][real[1:]].sum() / max(passed[1:][real[1:]].sum(), 1e-9)
    if abs(share - 1) > SAMPLING_TOLERANCE:
        raise FileError(
            f"this MangoHud log is sampled, not per frame: its frame times cover {share:.0%} of "
            "the time that passed. Record again with log_interval=0"
        )
    return np.where(real, deltas, np.nan)
