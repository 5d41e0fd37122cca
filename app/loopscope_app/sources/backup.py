"""The copy on disk of the run that is on screen."""

import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from loopscope import FileError, Tape, save
from loopscope.files import blame
from loopscope.formats.tape.reader import read_tape
from loopscope.progress import Progress
from loopscope.replay.playing import excerpt
from loopscope_app.annotations import Annotations
from loopscope_app.jobs import Job
from loopscope_app.loop_process import recordings
from loopscope_app.loop_process.recordings import Recording
from loopscope_app.notices import Notices

PRUNE_SECONDS = 60.0  # pruning looks into every recording, and there may be thousands


class Backup:
    def __init__(
        self, notices: Notices, recording: Recording | None = None, recorded: Tape | None = None
    ) -> None:
        """For a new run or, given a recording and its `recorded` tape, for one that is reopened."""
        self._notices = notices
        self._pruning, self._next_pruning = Job(notices.refuse), 0.0
        self.whole, self.problem = True, ""
        """Every frame so far has reached the disk, so memory need not hold them all."""
        self._recorders_own = Annotations.of(recorded) if recorded else Annotations()
        self.recording: Recording | None = None
        try:
            self.recording = recording or Recording.new()
            self._lock = self.recording.lock()
        except FileError as error:
            self.fail(str(error))

    def fail(self, cause: str) -> None:
        self.whole, self.problem = False, cause
        text = f"This run is no longer backed up on disk. You can still save it. {cause}"
        self._notices.post("disk", text, level="error")

    def store(self, annotations: Annotations) -> bool:
        """Returns whether they are now safe, with the frames that they are about."""
        if self.recording is None:
            return False
        # What the recorder wrote is not stored as the user's, or it would stop the pruning.
        own, markers = self._recorders_own, annotations.markers
        name = "" if annotations.name == own.name else annotations.name
        notes = "" if annotations.description == own.description else annotations.description
        added = [marker for marker in markers if marker not in own.markers]
        removed = [marker for marker in own.markers if marker not in markers]
        try:
            self.recording.store_about(name, notes)
            self.recording.store_markers(added, removed)
        except FileError as error:
            self._notices.refuse(error)
            return False
        return self.whole

    def prune(self) -> None:
        if self.recording and time.monotonic() >= self._next_pruning:
            self._next_pruning = time.monotonic() + PRUNE_SECONDS
            self._pruning.follow(lambda _: recordings.prune(), lambda _: None)

    def settle(self) -> None:
        """The run has ended as it should, so there is nothing to offer back at the next start."""
        if self.recording:
            with suppress(OSError):
                self.recording.settle()

    def release(self) -> None:
        """Let it be pruned like any other."""
        if self.recording and self._lock:
            self._lock.unlock()

    def forget(self) -> None:
        """Its recording is being deleted, so what is on screen is now all there is."""
        self.release()
        self.recording, self.whole = None, False

    def completed(self, end: Tape, progress: Progress) -> Tape:
        """The whole run, given its end. The disk lags a little, so the newest frames are those."""
        if not (self.recording and end.first_frame):
            return end
        with blame(self.recording.folder), tempfile.TemporaryDirectory() as scratch:
            parts = self.recording.parts
            starts = [int(part.stem) for part in parts]
            # Both hold the loop's state where a part begins, so that is where they are joined.
            joint = next((start for start in starts if start >= end.first_frame), 0)
            if not (earlier := parts[: starts.index(joint)] if joint else []):
                return end
            save(excerpt(end, joint - end.first_frame, len(end)), rest := Path(scratch, "end.tape"))
            return replace(read_tape(*earlier, rest, progress=progress), first_frame=starts[0])
