"""The one reader of delimited text, however a spreadsheet or a shell has saved it."""

import csv
import re
from collections.abc import Iterator
from gzip import GzipFile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from loopscope.disk import open_text, read_text
from loopscope.errors import FileError
from loopscope.tapes.columns import Floats

MAX_BYTES = 4 * 2**30
MAX_RECODED = 2**30
SEPARATORS = ";\t,|"
LINE = "line number"
_TOP_LINES = 100
_NO_VALUE = ["", "na", "n/a", "-", "null"]


class Heading(NamedTuple):
    """One way to split one of the top lines."""

    line: int
    separator: str
    cells: list[str]

    @property
    def keys(self) -> list[str]:
        return [key(cell) for cell in self.cells]


def key(name: str) -> str:
    """A column's name, less its letter case and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line[:50_000]], delimiter=separator), [])]


def headings(head: str) -> Iterator[Heading]:
    for number, line in enumerate(head.split("\n")[:_TOP_LINES]):
        for separator in SEPARATORS:
            if separator in line:
                yield Heading(number, separator, split(line, separator))


def read_cells(path: Path, heading: Heading, wanted: dict[str, int]) -> pl.DataFrame:
    """Some columns below a heading, as text under new names. Empty rows are left out."""
    if path.stat().st_size > MAX_BYTES:
        raise FileError(f"a capture table may be up to {MAX_BYTES >> 30} GB")
    source: Path | bytes = path
    with open_text(path) as text:
        # Polars is fastest on the file itself, which it can take if that is plain UTF-8.
        if "utf-8" not in text.encoding or isinstance(text.buffer, GzipFile):
            source = read_text(path, MAX_RECODED, "a compressed or UTF-16 capture").encode()
    try:
        cells = (
            pl.scan_csv(
                source,
                has_header=False,
                separator=heading.separator,
                skip_lines=max(heading.line, 0),
                schema={str(index): pl.String for index in range(len(heading.cells))},
                truncate_ragged_lines=True,
                encoding="utf8-lossy",
                glob=False,
            )
            .select(pl.col(str(index)).alias(name) for name, index in wanted.items())
            .collect()
        )
    except pl.exceptions.PolarsError as error:
        raise FileError(f"not a readable table: {str(error).splitlines()[0][:120]}") from None
    cells = cells.with_row_index(LINE, max(heading.line, 0) + 1).slice(int(heading.line >= 0))
    return cells.filter(pl.any_horizontal(pl.col(*wanted).str.len_bytes() > 0))


def numbers(cells: pl.DataFrame, name: str) -> Floats:
    """A column as numbers, with NaN for no value."""
    text = cells[name]
    values = text.cast(pl.Float64, strict=False)
    if values.null_count() > text.null_count() + (text == "NA").sum():
        text = text.str.strip_chars().str.to_lowercase()
        values = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if (wrong := values.is_null() & ~text.is_in(_NO_VALUE)).any():
            row = cells.filter(wrong).row(0, named=True)
            raise FileError(f"line {row[LINE]}: {name} is {row[name]!r:.40}, which is not a number")
    refuse_rows(cells, ~values.is_finite().fill_null(True).to_numpy(), f"{name} is not finite")
    return np.array(values.to_numpy())


def refuse_rows(cells: pl.DataFrame, wrong: np.ndarray, cause: str) -> None:
    if wrong.any():
        raise FileError(f"line {cells[LINE][int(wrong.argmax())]}: {cause}")
