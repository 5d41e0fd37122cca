"""Every run is on disk, as a folder of tapes that continue each other.

Each part is named by its first frame and starts with the loop's state, so old ones can be pruned.
docs/recordings.md lists the small files that lie beside the parts.
"""

import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from PySide6.QtCore import QLockFile

from loopscope import FileError, Tape, load, save
from loopscope.files import blame, data_folder, write_atomically
from loopscope.formats.tape.reader import read_tape
from loopscope.progress import Progress
from loopscope.tapes.events import Marker
from loopscope.tapes.origin import DATE_FORMAT, Origin
from loopscope.tapes.setup import run_name
from loopscope_app.annotations import Annotations

TEMPORARY_BYTES = 512 * 2**20
RUNNING_BYTES = 2**30  # about a day at 60 Hz, and as much as a laptop can read back at once
TRASH_SECONDS = 7 * 86_400
TIMESTAMP = "%Y-%m-%d %H.%M.%S"
LIVE_RUN = "Live run"

Stored = TypeVar("Stored")


def runs_folder() -> Path:
    return data_folder() / "recordings"


def tapes_folder() -> Path:
    return data_folder() / "tapes"


def trash_folder() -> Path:
    return data_folder() / "trash"


def time_in(name: str) -> datetime | None:
    """The local time that the name of a run's folder, or of a kept tape, starts with."""
    try:
        return datetime.fromisoformat(name[:19].replace(".", ":")).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None


def is_part(name: str) -> bool:
    return name[:12].isdigit() and name[12:] == ".tape"


@dataclass(frozen=True)
class Recording:
    folder: Path

    @classmethod
    def new(cls) -> "Recording":
        """A folder that counts as interrupted until it is settled."""
        with blame(root := runs_folder()):
            root.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix=f"{time.strftime(TIMESTAMP)} ", dir=root))
            (folder / "interrupted").touch()
        return cls(folder)

    @classmethod
    def holding(cls, tape: Tape, progress: Progress | None = None) -> "Recording":
        """A new recording of these frames, which is kept."""
        recording = cls.new()
        recording.keep(True)
        recording.settle()
        recording.store_about(tape.name, "")
        save(tape, recording.part_from(0), progress=progress)
        return recording

    @property
    def paths(self) -> list[Path]:
        """All of it on disk, with the path that names it first."""
        return [self.folder]

    @property
    def parts(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*.tape") if is_part(path.name))

    @property
    def size(self) -> int:
        return sum(part.stat().st_size for part in self.parts)

    def part_from(self, first_frame: int) -> Path:
        return self.folder / f"{first_frame:012}.tape"

    def lock(self) -> QLockFile | None:
        """Held by the window that shows this run; None if another holds it."""
        lock = QLockFile(str(self.folder / "lock"))
        lock.setStaleLockTime(0)
        return lock if lock.tryLock(0) else None

    @property
    def in_use(self) -> bool:
        return (self.folder / "lock").exists() and self.lock() is None

    def settle(self) -> None:
        (self.folder / "interrupted").unlink(missing_ok=True)

    # What the user has said about it

    @property
    def kept(self) -> bool:
        return (self.folder / "kept").exists()

    def keep(self, on: bool) -> None:
        with blame(flag := self.folder / "kept"):
            flag.touch() if on else flag.unlink(missing_ok=True)

    @property
    def temporary(self) -> bool:
        """Whether it may be pruned. Notes that cannot be read are still the user's notes."""
        with suppress(FileError):
            return not self.kept and self.annotations() == Annotations()
        return False

    def annotations(self) -> Annotations:
        """Only what the user typed."""
        about = self._read("about", Annotations) or Annotations()
        return about.plus(self._read("markers", list[Marker]) or ())

    def store_about(self, name: str, notes: str) -> None:
        self._write("about", Annotations(name, notes))

    def store_markers(self, markers: list[Marker], removed: list[Marker]) -> None:
        """`removed` are markers of the recorder's own, which stay in its files."""
        self._write("markers", markers)
        if removed or (self.folder / "removed.json").exists():
            self._write("removed", removed)

    @property
    def game(self) -> str:
        """For a run whose tape does not name its game. A page is named by its address."""
        return self._read("game", str) or ""

    # Its frames

    def recorded(self, progress: Progress | None = None) -> Tape:
        """The run under a name of its own, with nothing that the user typed."""
        with blame(self.folder):
            if not (parts := self.parts):
                raise FileError("this recording has been deleted")
            tape = replace(read_tape(*parts, progress=progress), first_frame=int(parts[0].stem))
        if not tape.origin.date and (self.game or tape.name == LIVE_RUN):
            game = tape.name if tape.language == "javascript" else self.game  # never an address
            tape = _dated(tape, self.folder.name, game)
        own = Annotations.of(tape).plus(self._read("changes", list[Marker]) or ())
        return replace(own.applied(tape), name=run_name(tape) or tape.name or "Run")

    def annotated(self, recorded: Tape) -> Tape:
        removed = self._read("removed", list[Marker]) or ()
        own = (marker for marker in Annotations.of(recorded).markers if marker not in removed)
        return self.annotations().plus(own).applied(recorded)

    def read(self, progress: Progress | None = None) -> Tape:
        return replace(self.annotated(self.recorded(progress)), first_frame=0)

    def _write(self, name: str, value: object) -> None:
        path, data = self.folder / f"{name}.json", msgspec.json.encode(value)
        with suppress(OSError):
            if path.read_bytes() == data:  # this is called for each key that the user types
                return
        write_atomically(path, [data], overwrite=True)

    def _read(self, name: str, kind: type[Stored]) -> Stored | None:
        with blame(path := self.folder / f"{name}.json"):
            try:
                return msgspec.json.decode(path.read_bytes(), type=kind)
            except FileNotFoundError:
                return None
            except msgspec.DecodeError as error:
                raise FileError(str(error)) from None


@dataclass(frozen=True)
class KeptTape(Recording):
    """A file in `tapes/`. It is never changed: what the user types goes in a folder beside it."""

    file: Path

    @classmethod
    def at(cls, file: Path) -> "KeptTape":
        return cls(file.with_name(f"{file.name}.notes"), file)

    @property
    def paths(self) -> list[Path]:
        return [self.file, self.folder] if self.folder.exists() else [self.file]

    @property
    def kept(self) -> bool:
        return True

    def recorded(self, progress: Progress | None = None) -> Tape:
        tape = load(self.file, progress=progress)
        return tape if tape.origin.date else _dated(tape, self.file.name)

    def _write(self, name: str, value: object) -> None:
        with blame(self.folder):
            self.folder.mkdir(exist_ok=True)
        super()._write(name, value)


def _dated(tape: Tape, file_name: str, game: str = "") -> Tape:
    """A tape with no origin, given what the name of its file or folder says."""
    began = time_in(file_name)
    return replace(tape, origin=Origin(began.strftime(DATE_FORMAT) if began else "", game=game))


def runs() -> list[Recording]:
    """Newest first."""
    return [Recording(folder) for folder in sorted(runs_folder().glob("*/"), reverse=True)]


def interrupted() -> Recording | None:
    """The latest recording that ended in a crash, and has not been looked at or dismissed."""
    crashed = (each for each in runs() if (each.folder / "interrupted").exists() and each.parts)
    return next((each for each in crashed if not each.in_use), None)


def prune(limit: int = TEMPORARY_BYTES, running_limit: int = RUNNING_BYTES) -> None:
    """Delete the oldest parts of temporary runs until the rest fit, and empty the old trash.

    A run that is open has a limit of its own.
    """
    room = limit
    for recording in runs():
        # Another window may be pruning too.
        with blame(recording.folder), suppress(FileNotFoundError):
            if not recording.temporary:
                continue
            if (size := recording.size) <= min(room, running_limit):
                room -= size
            elif lock := recording.lock():
                _shrink(recording.parts, size - room)
                room = 0
                if not recording.parts:
                    lock.unlock()
                    shutil.rmtree(recording.folder)
            else:
                _shrink(recording.parts[:-1], size - running_limit)
    for deleted in trash_folder().glob("*/"):
        if (when := time_in(deleted.name)) and when.timestamp() < time.time() - TRASH_SECONDS:
            shutil.rmtree(deleted, ignore_errors=True)


def _shrink(parts: list[Path], excess: float) -> None:
    for part in parts:
        if excess > 0:
            excess -= part.stat().st_size
            part.unlink()
