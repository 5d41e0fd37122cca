"""Source maps, version 3: from a place in a bundle to the place that its author wrote."""

from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Integers = NDArray[np.int64]

_DIGITS = np.full(256, -1, np.int8)
_DIGITS[list(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")] = range(64)
_MORE = 32  # a digit with this bit is not its number's last
_LINE_SHIFT = 32  # a line and a column make one number, which sorts as they do


class Origin(NamedTuple):
    source: str
    line: int
    """Counted from 0, as all lines and columns are here."""
    name: str
    """The name that was written there, or ""."""
    library: bool
    """Whether the map marks the source as other people's code."""
    column_in_bundle: int
    """Where the mapped piece starts."""
    text: str | None
    """All of the source, if the map holds it."""


class _Offset(Struct):
    line: int
    column: int


class _Section(Struct):
    offset: _Offset
    map: "_Map"


class _Map(Struct, rename="camel"):
    mappings: str = ""
    sources: list[str | None] = []
    sources_content: list[str | None] | None = None
    source_root: str | None = ""
    names: list[str] = []
    ignore_list: list[int] = []
    sections: list[_Section] = []


class SourceMap:
    """Raises ValueError for text that is not a source map."""

    def __init__(self, text: bytes) -> None:
        try:
            whole = msgspec.json.decode(text.removeprefix(b")]}'"), type=_Map)
        except (msgspec.DecodeError, RecursionError) as error:
            raise ValueError(f"not a source map: {error}") from None
        sections = whole.sections or [_Section(_Offset(0, 0), whole)]
        self._sections = [(each.offset, each.map, *_decode(each.map.mappings)) for each in sections]

    def origin(self, line: int, column: int) -> Origin | None:
        """Where the piece of the bundle that holds this place came from."""
        for offset, part, places, fields in reversed(self._sections):
            if (offset.line, offset.column) <= (line, column):
                indent = offset.column if line == offset.line else 0
                return _look_up(part, places, fields, line - offset.line, column, indent)
        return None


def _look_up(
    part: _Map, places: Integers, fields: Integers, line: int, column: int, indent: int
) -> Origin | None:
    index = int(np.searchsorted(places, (line << _LINE_SHIFT) + column - indent, "right")) - 1
    if index < 0 or places[index] >> _LINE_SHIFT != line:
        return None
    source, source_line, name = map(int, fields[index])
    if not 0 <= source < len(part.sources) or source_line < 0:
        return None
    root = f"{part.source_root.rstrip('/')}/" if part.source_root else ""
    texts = part.sources_content or []
    return Origin(
        root + (part.sources[source] or ""),
        source_line,
        part.names[name] if 0 <= name < len(part.names) else "",
        source in part.ignore_list,
        int(places[index]) - (line << _LINE_SHIFT) + indent,
        texts[source] if source < len(texts) else None,
    )


def _decode(mappings: str) -> tuple[Integers, Integers]:
    """The place of each segment, in order, and its source, line and name: -1 where it has none."""
    characters = np.frombuffer(mappings.encode(), np.uint8)
    values, positions = _numbers(_DIGITS[characters])
    if not len(values):
        return values, values
    separators = np.flatnonzero(_DIGITS[characters] < 0)
    segment = np.searchsorted(separators, positions)
    firsts = np.flatnonzero(np.diff(segment, prepend=-1))
    lengths = np.diff(firsts, append=len(values))

    def running(field: int) -> Integers:
        """Each field is stored as the change since the last segment that had it."""
        present = lengths > field
        changes = np.where(present, values[np.minimum(firsts + field, len(values) - 1)], 0)
        return np.where(present, np.cumsum(changes), -1)

    lines = np.searchsorted(np.flatnonzero(characters == ord(";")), positions[firsts])
    columns = running(0)
    columns -= (columns - values[firsts])[np.searchsorted(lines, lines)]  # each line starts at 0
    places = (lines << _LINE_SHIFT) + columns
    order = np.argsort(places, kind="stable")
    return places[order], np.column_stack([running(1), running(2), running(4)])[order]


def _numbers(digits: NDArray[np.int8]) -> tuple[Integers, Integers]:
    """The numbers that base 64 digits spell, five bits to each, and where each number starts."""
    positions = np.flatnonzero(digits >= 0)
    if not len(positions):
        return positions, positions
    digits = digits[positions]
    is_first = np.concatenate(([True], digits[:-1] < _MORE))
    firsts = np.flatnonzero(is_first)
    place = np.arange(len(digits)) - firsts[np.cumsum(is_first) - 1]
    unsigned = np.add.reduceat((digits % _MORE).astype(np.int64) << (5 * place), firsts)
    return np.where(unsigned & 1, -(unsigned >> 1), unsigned >> 1), positions[firsts]
