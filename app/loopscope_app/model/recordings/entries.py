"""Finds the recordings, without opening any tape: there may be thousands."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from loopscope import FileError, Tape, load
from loopscope.progress import Progress
from loopscope_app.annotations import Annotations
from loopscope_app.loop_process import recordings
from loopscope_app.loop_process.recordings import KeptTape, Recording

Status = Literal["temporary", "kept", "named", "marked", "has notes", "your file"]
"""Why a recording is never pruned, unless it is temporary."""

NOTHING_TYPED = Annotations()


@dataclass(frozen=True)
class Entry:
    path: Path
    recording: Recording | None
    """None for a file outside the data folder, which we never change or delete."""
    date: datetime
    size: int
    stamp: str
    """Changes when the frames do."""
    status: Status
    typed: Annotations = NOTHING_TYPED

    def read(self, progress: Progress | None = None) -> Tape:
        if self.recording:
            return self.recording.read(progress)
        return load(self.path, progress=progress)


def entries(files: Iterable[str] = ()) -> list[Entry]:
    """Every run and kept tape, and those of `files` that still exist. The newest is first."""
    kept = sorted(recordings.tapes_folder().glob("*.tape"))
    others = (path for path in map(Path, files) if path not in kept)
    found = [*_runs(), *_files(kept, ours=True), *_files(others, ours=False)]
    return sorted(found, key=lambda entry: entry.date, reverse=True)


def _runs() -> Iterator[Entry]:
    for recording in recordings.runs():
        with suppress(OSError):  # another window has just pruned it
            files = {file.name: file for file in os.scandir(recording.folder)}
            parts = [file.stat() for name, file in files.items() if recordings.is_part(name)]
            if not parts:
                continue
            size, changed = sum(p.st_size for p in parts), max(p.st_mtime for p in parts)
            typed = _typed(recording) if files.keys() & {"about.json", "markers.json"} else None
            yield Entry(
                recording.folder,
                recording,
                _date(recording.folder, changed),
                size,
                f"{size} {changed}",
                "kept" if "kept" in files else _status(recording, typed),
                typed or NOTHING_TYPED,
            )


def _files(paths: Iterable[Path], *, ours: bool) -> Iterator[Entry]:
    for path in paths:
        with suppress(OSError):
            found, recording = path.stat(), KeptTape.at(path) if ours else None
            yield Entry(
                path,
                recording,
                _date(path, found.st_mtime),
                found.st_size,
                f"{found.st_size} {found.st_mtime}",
                "kept" if ours else "your file",
                _typed(recording) if recording else NOTHING_TYPED,
            )


def _typed(recording: Recording) -> Annotations:
    with suppress(FileError):
        return recording.annotations()
    return NOTHING_TYPED


def _status(recording: Recording, typed: Annotations | None) -> Status:
    if typed is None or (typed == NOTHING_TYPED and recording.temporary):
        return "temporary"
    return "named" if typed.name else "marked" if typed.markers else "has notes"


def _date(path: Path, changed: float) -> datetime:
    return recordings.time_in(path.name) or datetime.fromtimestamp(changed, UTC)
