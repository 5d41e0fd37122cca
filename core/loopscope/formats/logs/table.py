"""A log in columns, with or without their names."""

import re
import statistics
from pathlib import Path
from typing import NamedTuple

import numpy as np

from loopscope.formats.logs.labels import Role, meaning
from loopscope.formats.logs.series import FEW, Series, usual
from loopscope.formats.sheets.cells import COMMENT, Cells
from loopscope.formats.sheets.heading import SEPARATORS, Heading, split
from loopscope.formats.sheets.numbers import NO_VALUE, is_number

TOP_LINES = 300
MOST_COLUMNS = 12  # that are read at once
MOST_CELLS = 500  # in a row; those after them are not looked at
ALIKE = 0.8  # the share of lines that must have a separator for it to be the table's
NO_SEPARATOR = "\x1f"
UNREAD = "choose it with --column"
_TIME_OF_DAY = re.compile(r"\b(\d\d?):(\d\d?):(\d\d?(?:\.\d+)?)", re.ASCII)
_TIMING = (Role.DELTA, Role.TIMESTAMP, Role.RATE, Role.TIME, Role.FRAME)

Rows = dict[int, list[str]]
"""The cells of some lines, by the line's number from 0."""


class Layout(NamedTuple):
    heading: Heading
    numeric: list[int]


def layout(head: str, wanted: str | None) -> Layout | None:
    """The table that this text begins with, or None if it is a console's output."""
    lines = head.split("\n", TOP_LINES)[:TOP_LINES]
    filled = {n: x for n, x in enumerate(lines) if x.strip(" \t,;|") and not COMMENT.match(x)}
    separator = _separator(list(filled.values()))
    rows, data = _split(filled, separator)
    if separator == "," and _is_one_column(rows, data):
        rows, data = _split(filled, separator := NO_SEPARATOR)
    if not data or len(data) < len(rows) / 10:
        return None
    width = statistics.mode(map(len, data.values()))
    heading = _named(lines, data, width, separator, wanted)
    if heading is None:
        with_digits = [row for row in rows.values() if any(map(str.isdigit, "".join(row)))]
        if not all(map(_all_numbers, with_digits)):
            return None
        first = next(number for number, row in data.items() if len(row) == width)
        heading = Heading(first, separator, [""] * width)
    below = [row for number, row in data.items() if number >= heading.line]
    numeric = [
        index
        for index in range(min(len(heading.cells), MOST_CELLS))
        if any(is_number(row[index]) for row in below if index < len(row))
    ]
    return Layout(heading, numeric) if numeric else None


def row_interval(head: str, layout: Layout) -> float:
    """The usual ms between the first rows, if they give the time of day; else 0."""
    rows = head.split("\n", TOP_LINES)[layout.heading.line : TOP_LINES]
    found = filter(None, (_TIME_OF_DAY.search(row[:1000]) for row in rows))
    times = [3600 * int(m[1]) + 60 * int(m[2]) + float(m[3]) for m in found]
    return 1000 * usual(np.diff(times)) if len(times) > max(len(rows) / 2, FEW) else 0.0


def read_columns(path: Path, layout: Layout, wanted: str | None) -> list[Series]:
    """The columns that may hold the frames or tell their time. The rest are there by name only."""
    heading = layout.heading
    roles = {index: meaning(heading.cells[index]).role for index in layout.numeric}
    chosen = [heading.find(wanted)] if wanted else []
    timing = [index for role in _TIMING for index in roles if roles[index] is role]
    parts = [index for index in roles if roles[index] is Role.PART]
    rest = parts if Role.DELTA in roles.values() else layout.numeric
    read = list(dict.fromkeys([*chosen, *timing, *rest]))[:MOST_COLUMNS]
    cells = Cells(path, heading, read)

    def series(index: int) -> Series:
        title, fault = heading.cells[index], cells.fault(index)
        values = cells.column(index) if index in read and not fault else np.zeros(len(cells.lines))
        valued = ~np.isnan(values)
        return Series(
            heading.labels[index],
            values if valued.all() else values[valued],
            cells.lines if valued.all() else cells.lines[valued],
            title,
            position=index + 1,
            written_in=cells.units.get(index, ""),
            origin=f"the column {heading.labels[index]:.60}" if title or len(roles) > 1 else "",
            fault=fault or ("" if index in read else f"{UNREAD} {index + 1}"),
        )

    return [series(index) for index in sorted({*read, *rest[: 2 * MOST_COLUMNS]})]


def _separator(lines: list[str]) -> str:
    sample = [line.strip(" ") for line in lines[len(lines) // 2 : -1][:20] or lines[-1:]]
    for separator in (*SEPARATORS, " "):
        apart = [x for x in sample if separator in x and (separator != " " or not is_number(x))]
        if sample and len(apart) >= ALIKE * len(sample):
            return separator
    return NO_SEPARATOR


def _split(lines: dict[int, str], separator: str) -> tuple[Rows, Rows]:
    """All rows, and those with values. Spaces part words too, so there all cells must be values."""
    rows = {number: split(line, separator) for number, line in lines.items()}
    data = {n: row for n, row in rows.items() if any(map(is_number, row[:MOST_CELLS]))}
    return rows, {n: row for n, row in data.items() if separator != " " or _all_numbers(row)}


def _all_numbers(row: list[str]) -> bool:
    return all(is_number(cell) or cell.lower() in NO_VALUE for cell in row[:MOST_CELLS])


def _is_one_column(rows: Rows, data: Rows) -> bool:
    """Whether rows like 16,7 are one number each."""
    values = [row for row in data.values() if _all_numbers(row)]
    if not values or not all(is_number(",".join(row)) for row in values):
        return False
    names = rows.get(max((number for number in rows if number < min(data)), default=-1), [])
    if names and meaning(names[0]).role in _TIMING:
        return len(names) == 1
    padded = any(row[-1][:1] == "0" and row[-1][1:2].isdigit() for row in values)  # as in 16,05
    firsts = [float(row[0]) for row in values if row[0].isdecimal()]
    return padded or not (len(names) > 1 or (np.diff(firsts) > 0).all())


def _named(
    lines: list[str], data: Rows, width: int, separator: str, wanted: str | None
) -> Heading | None:
    """A line of names that we know, even below a title with numbers; else the one above."""
    first = next(number for number, row in data.items() if len(row) == width)
    nearest = None
    for number, line in enumerate(lines[: max(data)]):
        names = split(line.lstrip("# ") if separator == " " else line, separator)
        if number in data or len(names) < width or not any(names):
            continue
        if width == 1 and (number > first or any(map(str.isdigit, line))):
            continue  # a status line
        if wanted in names or any(meaning(name).role in _TIMING for name in names[:MOST_CELLS]):
            if separator != " " or len(names) == width:
                return Heading(number, separator, names)
        elif number < first and len(names) == width and not COMMENT.match(line):
            is_title = width == 1 and len(line.partition("(")[0].split()) > 1
            is_name = not is_title and any(name.lower() not in NO_VALUE for name in names)
            nearest = Heading(number, separator, names) if is_name else None
    return nearest
