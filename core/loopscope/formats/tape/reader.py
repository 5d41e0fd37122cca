"""Reads .tape text as it comes: a whole file, a file that is still growing, or a pipe."""

import io
from collections.abc import Sequence
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from loopscope.errors import NON_FINITE, FileError, LoopscopeError, explain_json
from loopscope.files import BLOCK, open_text
from loopscope.formats.tape import lines
from loopscope.formats.tape.lines import (
    AboutLine,
    EventLine,
    Frames,
    Header,
    Line,
    LoopLine,
    MarkerLine,
)
from loopscope.loops.loop import Loop
from loopscope.progress import Progress
from loopscope.tapes.columns import DEFAULTS, DTYPES, Results
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.origin import WEB_PAGE, Origin
from loopscope.tapes.provenance import WHAT_IFS, Kind, Provenance
from loopscope.tapes.tape import MAX_FRAMES, MAX_UPDATES, OPTIONAL_INPUTS, Change, Tape

MAX_BYTES = 32 * 2**30
MAX_LINE = 256 * 2**20
MAX_STATES = 20_000
MAX_UNCOSTED = 10_000_000
MAX_EVENTS = 10_000_000

# Not strict, because other languages write 1.0 for 1, and 1 for true.
_decoder = msgspec.json.Decoder(Line, strict=False)


class TapeReader:
    """Feed it text in pieces of any size, and ask for the tape so far at any time."""

    def __init__(self) -> None:
        self.header: Header | None = None
        self.frames = 0
        self._origin: Origin | None = None
        self._lines_read = self._file_start = 0
        self._unfinished = io.StringIO()
        self._columns: dict[str, NDArray[Any]] = {"raw_delta": np.zeros(0)}
        """Only those that some chunk has had, with room to grow."""
        self._costs: NDArray[Any] = np.zeros(0)
        self._updates = self._uncosted = 0
        self._has_costs = False
        self._changes: list[Change] = []
        self._states = 0
        self._events: list[TapeEvent] = []
        self._first_frame, self._start_time = 0, 0.0

    def feed(self, text: str) -> None:
        whole, newline, rest = text.rpartition("\n")
        if newline:
            self._read(self._take_unfinished() + whole)
        self._unfinished.write(rest)
        if self._unfinished.tell() > MAX_LINE:
            raise FileError(f"line {self._lines_read + 1} is longer than {MAX_LINE >> 20} MB")

    def begin_file(self) -> None:
        """Go on with another file, which has its own header and counts its events from 0."""
        self.header, self._file_start = None, self._first_frame + self.frames

    def finish(self) -> None:
        """Take a last line that has no newline, unless a crash tore it."""
        last = self._take_unfinished()
        try:
            msgspec.json.decode(last, type=msgspec.Raw)
        except msgspec.DecodeError:
            if self.header and not NON_FINITE.search(last):
                return
        self._read(last)

    def tape(self) -> Tape:
        """The tape so far. It shares the reader's arrays, whose rows never change."""
        columns = {name: column[: self.frames] for name, column in self._columns.items()}
        deltas, header = columns["raw_delta"], self.header or Header(lines.FORMAT, lines.VERSION)
        inputs: dict[str, Any] = {n: columns[n] for n in OPTIONAL_INPUTS if n in columns}
        kind: Kind = "recorded"
        if "updates" not in columns:
            kind, inputs["rendered"] = "measured", columns.get("rendered")
        else:
            if "shown" not in columns:
                kind, simulated = "observed", columns["updates"] * columns.get("step", 0.0)
                columns |= {"shown": np.cumsum(simulated), "adjustment": deltas - simulated}
            inputs["results"] = Results.of(deltas, **columns)
            inputs["update_costs"] = self._costs[: self._updates] if self._has_costs else None
        if header.provenance in WHAT_IFS or (header.provenance, kind) == ("played", "recorded"):
            kind = header.provenance or kind
        elif header.version == 1 and header.source and self._changes and kind == "recorded":
            kind = "held"  # a tool cannot see that much: version 1 saved what-ifs like this
        return Tape(
            deltas,
            header.name or "",
            header.description or "",
            tuple(self._changes),
            tuple(self._events),
            Provenance(kind, header.source),
            hz=header.hz,
            engine=header.engine,
            language=header.language,
            origin=self._origin or Origin(),
            first_frame=self._first_frame,
            start_time=self._start_time,
            **inputs,
        )

    def forget(self, keep: int) -> None:
        """Drop old frames, down to about `keep`, at a point where the loop's state is stored."""
        points = [c.frame for c in self._changes if c.state and self.frames - c.frame >= keep]
        start = points[-1] if points else 0 if self._changes else max(self.frames - keep, 0)
        if start == 0:
            return
        kept = self.tape().slice(start, self.frames + 1)
        dropped = int(self._columns["updates"][:start].sum()) if self._updates else 0
        # Each copy has room for what may come before the next call, or it would be copied again.
        self._columns = {
            name: _copied(column[start : self.frames], self.frames + start)
            for name, column in self._columns.items()
        }
        if self._has_costs:
            self._costs = _copied(self._costs[dropped : self._updates], self._updates + dropped)
        self._changes, self._events = list(kept.changes), list(kept.events)
        self._first_frame, self._start_time = kept.first_frame, kept.start_time
        self._states = self._uncosted = 0
        self.frames -= start
        self._updates -= dropped

    def _take_unfinished(self) -> str:
        text, self._unfinished = self._unfinished.getvalue(), io.StringIO()
        return text

    def _read(self, text: str) -> None:
        while self.header is None:
            first, newline, text = text.partition("\n")
            self._lines_read += 1
            if first.strip():
                self.header = _read_header(first)
                self._origin = self._origin or lines.read_origin(self.header.origin)
            if not newline:
                return
        try:
            self._take(_decoder.decode_lines(text))
        except (msgspec.DecodeError, LoopscopeError) as error:
            raise self._locate(text, error) from None
        self._lines_read += text.count("\n") + 1

    def _locate(self, text: str, error: Exception) -> FileError:
        """Go through a block that failed line by line, to name the one at fault."""
        for number, line in enumerate(text.split("\n"), self._lines_read + 1):
            try:
                if line.strip():
                    TapeReader()._take([_decoder.decode(line)])
            except (msgspec.DecodeError, LoopscopeError) as cause:
                return FileError(f"line {number}: {explain_json(line, cause)}")
        return FileError(str(error))

    def _take(self, parsed: list[Line]) -> None:
        for kind, group in groupby(parsed, type):
            run: list[Any] = list(group)
            if kind is Frames:
                self._take_frames(run)
            elif kind in (MarkerLine, EventLine):
                self._take_events(run)
            else:
                for line in run:
                    (self._take_loop if kind is LoopLine else self._take_about)(line)

    def _take_loop(self, line: LoopLine) -> None:
        loop = Loop.stored(line.policy, line.settings)
        state = None if line.state is None else lines.read_state(loop.policy, line.state)
        self._states += state is not None
        if self._states > MAX_STATES:
            raise FileError(f"a tape may store up to {MAX_STATES:,} states")
        if self._changes and self._changes[-1].frame == self.frames:
            superseded = self._changes.pop()
            if state is None and superseded.loop.policy is loop.policy:
                state = superseded.state
        self._changes.append(Change(self.frames if self._changes else 0, loop, state))

    def _take_about(self, line: AboutLine) -> None:
        learnt = {key: value for key, value in structs.asdict(line).items() if value is not None}
        self.header = self.header and structs.replace(self.header, **learnt)
        if line.name and self._origin and self._origin.game == WEB_PAGE:
            self._origin = structs.replace(self._origin, game=line.name)

    def _take_events(self, found: list[MarkerLine | EventLine]) -> None:
        first = self._first_frame - self._file_start
        self._events += [line.event.at(line.frame - first) for line in found if line.frame >= first]
        if len(self._events) > MAX_EVENTS:
            raise FileError(f"a tape may have up to {MAX_EVENTS:,} events")

    def _take_frames(self, chunks: list[Frames]) -> None:
        counts = [len(chunk.raw_delta) for chunk in chunks]
        start, stop = self.frames, self.frames + sum(counts)
        if stop > MAX_FRAMES:
            raise FileError(f"a tape may have up to {MAX_FRAMES:,} frames")
        for name in lines.COLUMNS:
            pieces = list(map(attrgetter(name), chunks))
            if name in self._columns or any(pieces):
                _fill(self._default_rows(name, start, stop), name, pieces, counts)
        if "updates" in self._columns:
            running = np.concatenate(([0], np.cumsum(self._columns["updates"][start:stop])))
            self._take_costs(chunks, np.diff(running[np.cumsum([0, *counts])]).tolist())
        else:
            self._take_costs(chunks, [0] * len(chunks))
        self.frames = stop

    def _default_rows(self, name: str, start: int, stop: int) -> NDArray[Any]:
        """Make room for some rows of a column, and fill them as if no chunk had it."""
        column = self._columns.get(name)
        kept = 0 if column is None else start
        column = np.zeros(0, DTYPES.get(name, float)) if column is None else column
        column = self._columns[name] = _with_room(column, kept, stop)
        default = DEFAULTS.get(name)
        while isinstance(default, str) and default not in self._columns:
            default = DEFAULTS[default]
        if default:
            same = isinstance(default, str)
            column[kept:stop] = self._columns[str(default)][kept:stop] if same else default
        return column[start:stop]

    def _take_costs(self, chunks: list[Frames], updates: list[int]) -> None:
        total = self._updates + sum(updates)
        if total > MAX_UPDATES:
            raise FileError(f"a tape may have up to {MAX_UPDATES:,} updates")
        pieces = [chunk.update_costs for chunk in chunks]
        self._uncosted += max(sum(updates) - sum(map(len, pieces)), 0)
        self._has_costs |= any(pieces)
        if self._has_costs:
            # Each update takes memory for a cost, which a short file must not be able to demand.
            if self._uncosted > MAX_UNCOSTED:
                raise FileError(f"update_costs lacks the costs of {self._uncosted:,} updates")
            self._costs = _with_room(self._costs, self._updates, total)
            _fill(self._costs[self._updates : total], "update_costs", pieces, updates)
        self._updates = total


def _fill(rows: NDArray[Any], name: str, pieces: list[Sequence[float]], counts: list[int]) -> None:
    """Copy one column of some chunks into `rows`, where the chunks have it."""
    lengths = list(map(len, pieces))
    values = np.fromiter(chain.from_iterable(pieces), rows.dtype, sum(lengths))
    if lengths == counts:
        rows[:] = values
        return
    for length, count in zip(lengths, counts, strict=True):
        if length not in (0, count):
            raise FileError(f"{name} has {length} values where {count} are needed")
    rows[np.repeat(np.array(lengths) > 0, counts)] = values


def _with_room(column: NDArray[Any], used: int, needed: int) -> NDArray[Any]:
    if needed <= len(column):
        return column
    return _copied(column[:used], max(needed, len(column) * 3 // 2))


def _copied(rows: NDArray[Any], room: int) -> NDArray[Any]:
    column = np.zeros(room, rows.dtype)
    if rows.any():  # pages of zeros cost no memory until they are written
        column[: len(rows)] = rows
    return column


def _read_header(line: str) -> Header:
    try:
        _check_version(msgspec.json.decode(line, type=lines.Version, strict=False))
        return msgspec.json.decode(line, type=Header, strict=False)
    except msgspec.DecodeError as error:
        raise FileError(f"line 1: not a tape header: {explain_json(line, error)}") from None


def _check_version(header: lines.Version) -> None:
    if header.format != lines.FORMAT:
        raise FileError(f"line 1: the format must be {lines.FORMAT!r}")
    if not 1 <= header.version <= lines.VERSION:
        advice = ": update Loopscope to open it" if header.version > lines.VERSION else ""
        raise FileError(
            f"line 1: the tape is version {header.version}, and this Loopscope reads "
            f"versions 1 to {lines.VERSION}{advice}"
        )


def read_tape(*paths: Path, progress: Progress | None = None) -> Tape:
    """A .tape file, or several that continue each other."""
    size, done = sum(path.stat().st_size for path in paths), 0
    reader = TapeReader()
    for path in paths:
        reader.begin_file()
        with open_text(path) as file:
            while text := file.read(BLOCK):
                done += len(text)
                if max(size, done) > MAX_BYTES:
                    raise FileError(f"a tape may be up to {MAX_BYTES >> 30} GB")
                reader.feed(text)
                if progress:
                    progress(min(done / size, 1.0))
        reader.finish()
    return reader.tape().checked()
