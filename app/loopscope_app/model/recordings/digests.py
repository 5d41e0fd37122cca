"""What the list shows of each tape. It takes a reading of the whole tape, so it is cached."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from loopscope import FileError, LoopscopeError, Tape, examine
from loopscope.analysis.assessment import assess
from loopscope.files import data_folder, write_atomically
from loopscope.progress import Progress
from loopscope.reports.words import without_backticks
from loopscope.tapes.origin import our_version
from loopscope.tapes.setup import device_name, device_of, game_name
from loopscope_app.model.recordings.entries import Entry

PLOT_COLUMNS = 48

Grade = Literal["clean", "warning", "error", "unknown"]


class Digest(Struct, frozen=True):
    stamp: str
    name: str = ""
    game: str = ""
    device: str = ""
    date: datetime | None = None
    length: float = 0.0
    grade: Grade = "unknown"
    verdict: tuple[str, ...] = ()
    """The title of each fault, or else why there is none."""
    plot: tuple[float, ...] = ()
    """The longest frame in each of some equal spans of time."""


class _Cache(Struct):
    version: str
    """Another Loopscope may judge differently."""
    digests: dict[str, Digest]


def digest(entry: Entry, progress: Progress) -> Digest:
    recording = entry.recording
    try:
        tape = recording.recorded(progress) if recording else entry.read(progress)
        found = assess(examine(tape))
        game = game_name(tape) or (recording.game if recording else "")
    except LoopscopeError as error:
        cause = str(error).removeprefix(f"{entry.path}: ")
        return Digest(entry.stamp, entry.path.name, verdict=(f"Not read: {cause}",))
    faults = tuple(without_backticks(it.title) for it in found.findings if it.severity != "info")
    grade: Grade = "unknown" if found.doubt else "clean"
    if faults:
        grade = "error" if found.reaches("error") else "warning"
    verdict = faults or (f"Cannot tell: {found.doubt}" if found.doubt else "No faults found",)
    if tape.provenance.what_if:
        verdict = (f"What-if: {verdict[0]}", *verdict[1:])
    name = tape.name if recording else entry.path.name
    device = device_name(device_of(tape))
    began, length = tape.origin.began, tape.duration
    return Digest(entry.stamp, name, game, device, began, length, grade, verdict, _plot(tape))


def cached() -> dict[str, Digest]:
    """By path. A cache that is missing or damaged is simply made again."""
    with suppress(OSError, msgspec.DecodeError):
        cache = msgspec.json.decode(_cache_file().read_bytes(), type=_Cache)
        if cache.version == our_version():
            return cache.digests
    return {}


def store(digests: Mapping[str, Digest]) -> None:
    data = msgspec.json.encode(_Cache(our_version(), dict(digests)))
    with suppress(FileError):
        write_atomically(_cache_file(), [data], overwrite=True)


def _cache_file() -> Path:
    return data_folder() / "recordings-cache.json"


def _plot(tape: Tape) -> tuple[float, ...]:
    if not len(tape):
        return ()
    times = np.linspace(tape.edges[0], tape.edges[-1], PLOT_COLUMNS, endpoint=False)
    starts = np.searchsorted(tape.edges[1:-1], times, "right")
    # A column's last frame may be the one that the next column begins in.
    last = tape.deltas[np.append(starts[1:], len(tape) - 1)]
    return tuple(np.maximum(np.maximum.reduceat(tape.deltas, starts), last).round(1).tolist())
