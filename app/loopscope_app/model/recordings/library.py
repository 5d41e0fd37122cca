"""Lists the recordings, and names, keeps and deletes them, with undo."""

import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from PySide6.QtCore import QObject, Signal

from loopscope import FileError, LoopscopeError
from loopscope.files import blame
from loopscope.progress import Progress
from loopscope_app.jobs import Job
from loopscope_app.loop_process import recordings
from loopscope_app.loop_process.recordings import KeptTape, Recording
from loopscope_app.model.recordings import digests
from loopscope_app.model.recordings.digests import Digest
from loopscope_app.model.recordings.entries import Entry, entries
from loopscope_app.model.session import Session

TOPIC = "recordings"
BATCH_SECONDS = 0.5  # the list fills in this often while tapes are being read

Act = Callable[[], object]


class RecentFiles(Protocol):
    def recent_files(self) -> list[str]: ...

    def remember_file(self, file: str) -> None: ...

    def setValue(self, key: str, value: object, /) -> None: ...


class _Step(NamedTuple):
    done: str
    undoers: list[Act]


class Library(QObject):
    changed = Signal()
    """There are other entries."""
    digested = Signal()

    def __init__(self, session: Session, files: RecentFiles) -> None:
        super().__init__(session)
        self._session, self._files = session, files
        self.entries: list[Entry] = []
        self.steps: list[_Step] = []
        self._digests: dict[str, Digest] = {}
        self._reading = Job(self._refuse)

    def refresh(self) -> None:
        self.entries = entries(self._files.recent_files())
        known = self._digests or digests.cached()
        listed = (str(entry.path) for entry in self.entries)
        self._digests = {path: known[path] for path in listed if path in known}
        self.changed.emit()
        self._read_more()

    def stop_reading(self) -> None:
        self._reading.cancel()

    def digest_of(self, entry: Entry) -> Digest | None:
        return self._digests.get(str(entry.path))

    def name_of(self, entry: Entry) -> str:
        digest = self.digest_of(entry)
        return entry.typed.name or (digest.name if digest else "")

    def date_of(self, entry: Entry) -> datetime:
        """A file that was sent to the user is dated by its run, and not by its arrival."""
        digest = self.digest_of(entry)
        return digest.date if digest and digest.date else entry.date

    def on_screen(self, entry: Entry) -> bool:
        backup = self._session.source.backup
        return bool(backup and entry.recording and backup.recording == entry.recording)

    def rename(self, entry: Entry, name: str) -> None:
        """With no name, it gets its automatic one back."""

        def change(entry: Entry) -> Act:
            self._rename(entry, name)
            return partial(self._rename, entry, entry.typed.name)

        self._change("Renamed", [entry], change)

    def keep(self, chosen: Sequence[Entry], on: bool) -> None:
        """A file from elsewhere is kept by copying it into the data folder."""

        def change(entry: Entry) -> Act:
            assert entry.recording
            entry.recording.keep(on)
            return partial(entry.recording.keep, not on)

        runs = [
            each for each in chosen if each.recording and not isinstance(each.recording, KeptTape)
        ]
        changing = [each for each in runs if (each.status == "kept") != on]
        self._change("Kept" if on else "Stopped keeping", changing, change)
        for entry in chosen:
            if on and entry.recording is None:
                self._copy_in(entry)

    def delete(self, chosen: Sequence[Entry]) -> None:
        only_files = not any(entry.recording for entry in chosen)
        self._change("Took off the list" if only_files else "Deleted", chosen, self._delete)

    def undo(self) -> None:
        if self.steps:
            done, undoers = self.steps[-1]
            try:
                while undoers:
                    undoers[-1]()
                    undoers.pop()
                self.steps.pop()
                self._say(f"Undone: {done}")
            except LoopscopeError as error:
                self._refuse(error)
            self.refresh()

    def _change(self, verb: str, chosen: Sequence[Entry], change: Callable[[Entry], Act]) -> None:
        """`change` returns what undoes it. One that fails does not stop the others."""
        undoers, names, failure = [], [], None
        for entry in chosen:
            try:
                undoers.append(change(entry))
                names.append(self.name_of(entry) or entry.path.name)
            except LoopscopeError as error:
                failure = error
        if undoers:
            what = f"“{names[0]}”" if len(names) == 1 else f"{len(names):,} recordings"
            self.steps.append(_Step(f"{verb} {what}.", undoers))
            self._say(self.steps[-1].done)
        if failure:
            self._refuse(failure)
        self.refresh()

    def _rename(self, entry: Entry, name: str) -> None:
        source = self._session.source
        if self.on_screen(entry):
            self._session.annotate(
                source.annotations.described(name, source.annotations.description)
            )
        elif entry.recording:
            self._refuse_if_in_use(entry)
            entry.recording.store_about(name, entry.recording.annotations().description)

    def _copy_in(self, entry: Entry) -> None:
        def done(copy: Recording) -> None:
            step = _Step(f"Kept a copy of “{entry.path.name}”.", [partial(_to_trash, copy)])
            self.steps.append(step)
            self._say(step.done)
            self.refresh()

        copying = Job(self._refuse, vital=True, doing="Copying")
        copying.start(lambda progress: Recording.holding(entry.read(progress), progress), done)

    def _delete(self, entry: Entry) -> Act:
        source, recording = self._session.source, entry.recording
        if recording is None:
            others = [file for file in self._files.recent_files() if Path(file) != entry.path]
            self._files.setValue("recent", others)
            return partial(self._files.remember_file, str(entry.path))
        if self.on_screen(entry) and source.backup:
            if source.state != "stopped":
                raise FileError(f"“{source.title}” is still running. Stop it, then delete it.")
            source.backup.forget()
        self._refuse_if_in_use(entry)
        return _to_trash(recording)

    def _refuse_if_in_use(self, entry: Entry) -> None:
        if entry.recording and entry.recording.in_use:
            raise FileError(f"“{self.name_of(entry)}” is open in another window.")

    def _read_more(self) -> None:
        """Of a run that is under way, one reading will do until the next refresh."""
        waiting = [
            entry
            for entry in self.entries
            if not ((digest := self.digest_of(entry)) and digest.stamp == entry.stamp)
        ]
        known = dict(self._digests)

        def read(progress: Progress) -> dict[str, Digest]:
            deadline = time.monotonic() + BATCH_SECONDS
            for entry in waiting:
                known[str(entry.path)] = digests.digest(entry, progress)
                if time.monotonic() > deadline:
                    break
            digests.store(known)
            return known

        def take(more: dict[str, Digest]) -> None:
            self._digests = more
            self.digested.emit()
            self._read_more()

        if waiting:
            self._reading.start(read, take)

    def _say(self, text: str) -> None:
        self._session.notices.post(TOPIC, text)

    def _refuse(self, error: LoopscopeError) -> None:
        self._session.notices.post(TOPIC, str(error), level="error")


def _to_trash(recording: Recording) -> Act:
    """Returns what brings it back."""
    paths = recording.paths
    with blame(trash := recordings.trash_folder()):
        trash.mkdir(exist_ok=True)
        place = Path(tempfile.mkdtemp(prefix=f"{time.strftime(recordings.TIMESTAMP)} ", dir=trash))
    moves = [(path, place / path.name) for path in paths]
    _move(moves)
    return partial(_move, [(new, old) for old, new in moves])


def _move(moves: Sequence[tuple[Path, Path]]) -> None:
    for old, new in moves:
        with blame(old):
            if new.exists():
                raise FileError(f"{new} is in the way")
            old.rename(new)
