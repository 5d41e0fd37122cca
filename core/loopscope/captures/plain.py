"""A list or table of frame times or timestamps, such as people log themselves."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from loopscope.captures import sheet
from loopscope.captures.choices import Choices
from loopscope.captures.sheet import Heading
from loopscope.disk import read_text
from loopscope.errors import AmbiguousFileError, FileError
from loopscope.tapes.columns import Floats
from loopscope.tapes.tape import Tape

UNITS = {"s": 1000.0, "ms": 1.0, "us": 1e-3, "ns": 1e-6}
KINDS = ("deltas", "timestamps")
PLAUSIBLE = (0.3, 1000.0)  # the median frame time of a game, in milliseconds

_SPELLINGS = {
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "[uµμ]s|usecs?|micros|microseconds?",
    "ns": "ns|nanos|nanoseconds?",
    "s": "s|secs?|seconds?",
}
_NAMES = (  # the surest first
    ("deltas", "rawdelta"),
    ("deltas", "(frame)?(deltas?|dt|deltat|deltatimes?)|frame(times?|duration|interval|length)"),
    ("timestamps", "(frame)?(timestamps?|ts|now)"),
    ("", "times?|t|elapsed(time)?|interval|duration|ticks"),
)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_UNKNOWN = "it is not a tape, a known capture, or a list of frame times or timestamps"


def read_plain(path: Path, head: str, choices: Choices) -> Tape:
    lines = head.split("\n")[:200]
    if head.lstrip().startswith("[") or _is_one_row(lines):
        words = re.split(r"[\s;]+|,\s+" if ";" in head else r"[\s,]+", _bare_list(path))
        cells = pl.DataFrame({"value": words}).with_columns(pl.lit(1).alias(sheet.LINE))
        name, title = "value", ""
    else:
        heading, rows = _layout(lines)
        index = _choose_column(heading, rows, choices.column)
        title = heading.cells[index]
        name = title or f"column {index + 1}"
        cells = sheet.read_cells(path, heading, {name: index})
    values = sheet.numbers(cells, name)
    cells, values = cells.filter(~np.isnan(values)), values[~np.isnan(values)]
    if not len(values):
        raise FileError(_UNKNOWN)

    kind = _option("kind", choices.kind, KINDS) or _meaning(title)[1] or _kind(values)
    if kind == "timestamps":
        cells, values = cells.slice(1), np.diff(values)
    cause = "a frame time is negative" if kind == "deltas" else "time goes backwards"
    sheet.refuse_rows(cells, values < 0, cause)
    unit = _option("unit", choices.unit, tuple(UNITS)) or _meaning(title)[2] or _unit(values)
    description = f"Read as {kind} in {unit}" + (f", from the column {title}." if title else ".")
    return Tape(values * UNITS[unit], description=description, source="frame log")


def _bare_list(path: Path) -> str:
    return read_text(path, sheet.MAX_RECODED, "a list").strip().strip("[],; \n\t")


def _is_one_row(lines: list[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    return len(filled) == 1 and all(map(_NUMBER.fullmatch, re.split(r"[\s,;]+", filled[0])[:3]))


def _layout(lines: list[str]) -> tuple[Heading, list[list[str]]]:
    """The heading, which has empty names if there is none, and the first rows of numbers."""
    lines = ["" if line.lstrip().startswith(("#", "//")) else line for line in lines]
    filled = [line for line in lines if line.strip(" \t,;|")]
    sample = filled[len(filled) // 2 :][:20]
    separator = next((s for s in (*sheet.SEPARATORS, " ") if all(s in x for x in sample)), ";")
    rows = [sheet.split(line, separator) for line in lines]
    numeric = [sum(bool(_NUMBER.fullmatch(cell)) for cell in row) for row in rows]
    if not any(numeric):
        raise FileError(_UNKNOWN)
    usual = int(np.median([count for count in numeric if count]))
    first = next(number for number, count in enumerate(numeric) if count >= usual)
    data = [row for row, count in zip(rows, numeric, strict=True) if count >= usual]
    above = next((number for number in reversed(range(first)) if any(rows[number])), None)
    names = [] if above is None else rows[above]

    if separator == "," and _has_decimal_commas(names, data):
        separator, data = ";", [[",".join(row)] for row in data]
    width = len(data[0])
    if len(names) < width or (width == 1 and len(names[0].split()) > 3):  # a title, at most
        names = [""] * width
    return Heading(first - 1, separator, names), data


def _has_decimal_commas(names: list[str], data: list[list[str]]) -> bool:
    """Whether rows like 16,7 are one number and not two columns."""
    if len(names) > 1 or not all(len(row) <= 2 and "".join(row).isdigit() for row in data):
        return False
    return bool(names) or not (np.diff([float(row[0] or 0) for row in data]) > 0).all()


def _meaning(title: str) -> tuple[int, str, str]:
    """How sure a column's name is to mean frame timing (0 for not), its kind and its unit."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower())
    units = [u for word in words for u, s in _SPELLINGS.items() if re.fullmatch(s, word)]
    rest = "".join(w for w in words if not re.fullmatch("|".join(["in", *_SPELLINGS.values()]), w))
    if rest.endswith("ms") and not units:
        rest, units = rest[:-2], ["ms"]
    unit = units[0] if units else ""
    if unit and rest in ("", "frame"):
        return 3 if rest else 1, "deltas" if rest else "", unit
    for rank, (kind, pattern) in enumerate(_NAMES):
        if re.fullmatch(pattern, rest):
            return len(_NAMES) - rank, kind, unit or "ms" * (rank == 0)
    return 0, "", unit


def _choose_column(heading: Heading, rows: list[list[str]], wanted: str | None) -> int:
    labels = [cell or str(number) for number, cell in enumerate(heading.cells, 1)]
    if wanted is not None:
        for index, label in enumerate(labels):
            if sheet.key(wanted) in (sheet.key(label), str(index + 1)):
                return index
        raise FileError(f"there is no column {wanted!r:.40}; there are {', '.join(labels):.200}")

    numeric = [i for i, cell in enumerate(rows[0][: len(labels)]) if _NUMBER.fullmatch(cell)]
    ranks = [_meaning(heading.cells[index])[0] for index in numeric]
    if max(ranks, default=0):
        numeric = [i for i, rank in zip(numeric, ranks, strict=True) if rank == max(ranks)]
    elif len(numeric) > 1:
        numeric = [index for index in numeric if not _counts_rows(rows, index)] or numeric
    if len(numeric) == 1 and (max(ranks) or not heading.cells[numeric[0]]):
        return numeric[0]
    if not numeric:
        raise FileError(_UNKNOWN)
    names = [labels[index] for index in numeric]
    raise AmbiguousFileError(
        "it is not a known capture, and no one column is named as a frame time or timestamp: "
        f"choose one with --column ({', '.join(names):.200})",
        "column",
        names,
    )


def _counts_rows(rows: list[list[str]], index: int) -> bool:
    cells = [row[index] for row in rows if index < len(row)]
    return all(map(str.isdecimal, cells)) and set(np.diff(list(map(float, cells)))) <= {1}


def _option(option: str, given: str | None, allowed: tuple[str, ...]) -> str:
    if given is not None and given.lower() not in allowed:
        raise FileError(f"--{option} must be one of {', '.join(allowed)}, not {given!r:.40}")
    return (given or "").lower()


def _kind(values: Floats) -> str:
    steps = np.diff(values)
    if not len(steps) or np.mean(steps > 0) < 0.8:
        return "deltas"
    if len(steps) > 5 or values[0] == 0:
        return "timestamps"
    raise AmbiguousFileError(
        "these few rising numbers may be frame times or timestamps: say which with --kind "
        "(deltas, timestamps)",
        "kind",
        list(KINDS),
    )


def _unit(deltas: Floats) -> str:
    median = float(np.median(deltas)) if len(deltas) else 1.5
    fitting = [u for u, scale in UNITS.items() if PLAUSIBLE[0] <= median * scale <= PLAUSIBLE[1]]
    if len(fitting) == 1:
        return fitting[0]
    choices = fitting or list(UNITS)
    raise AmbiguousFileError(
        f"the unit of a frame time of {median:g} is unclear: give it with --unit "
        f"({', '.join(choices)})",
        "unit",
        choices,
    )
