"""Source maps, version 3: from a place in a bundle to the place that its author wrote."""

import copy
from typing import NamedTuple, Self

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
    column: int
    source_index: int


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
        self.sources: list[str] = []
        self.texts: list[str | None] = []
        """All of each source, where the map holds it."""
        self.libraries: set[int] = set()
        """The sources that the map marks as other people's code."""
        self._names: list[str] = []
        sections = whole.sections or [_Section(_Offset(0, 0), whole)]
        self._set_segments(np.concatenate([self._add(each) for each in sections]))

    def with_segments(self, segments: Integers) -> Self:
        changed = copy.copy(self)
        changed._set_segments(segments)
        return changed

    def origin(self, line: int, column: int) -> Origin | None:
        """Where the piece of the bundle that holds this place came from."""
        row = int(np.searchsorted(self._places, (line << _LINE_SHIFT) + column, "right")) - 1
        if row < 0 or self.segments[row, 0] != line or self.segments[row, 2] < 0:
            return None
        _, start, source, source_line, source_column, name = self.segments[row].tolist()
        return Origin(
            self.sources[source],
            source_line,
            self._names[name] if name >= 0 else "",
            source in self.libraries,
            start,
            source_column,
            source,
        )

    def _set_segments(self, segments: Integers) -> None:
        places = (segments[:, 0] << _LINE_SHIFT) + segments[:, 1]
        order = np.argsort(places, kind="stable")
        self._places = places[order]
        self.segments = segments[order]
        """A row for each piece of the bundle, in order: its line and column, and the index, line,
        column and name that it has in its source. An index or a name is -1 where there is none."""

    def _add(self, section: _Section) -> Integers:
        part, segments = section.map, _decode(section.map.mappings)
        line, column, source, source_line, _, name = segments.T
        column[line == 0] += section.offset.column
        line += section.offset.line
        is_known = (source >= 0) & (source < len(part.sources)) & (source_line >= 0)
        source[:] = np.where(is_known, source + len(self.sources), -1)
        name[:] = np.where((name >= 0) & (name < len(part.names)), name + len(self._names), -1)
        root = f"{part.source_root.rstrip('/')}/" if part.source_root else ""
        self.libraries |= {len(self.sources) + each for each in part.ignore_list}
        self.sources += [root + (each or "") for each in part.sources]
        self.texts += [*(part.sources_content or ()), *[None] * len(part.sources)]
        del self.texts[len(self.sources) :]
        self._names += part.names
        return segments


def _decode(mappings: str) -> Integers:
    characters = np.frombuffer(mappings.encode(), np.uint8)
    values, positions = _numbers(_DIGITS[characters])
    if not len(values):
        return np.empty((0, 6), np.int64)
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
    return np.column_stack([lines, columns, *map(running, range(1, 5))])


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
