"""The live loop as the window sees it: one run of the loop process."""

import time
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from loopscope import FileError, Loop, Tape, examine
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.charts.scale import clock
from loopscope.formats.tape.reader import TapeReader
from loopscope.progress import Progress
from loopscope.tapes.events import Marker
from loopscope_app.annotations import Annotations
from loopscope_app.loop_process import messages as m
from loopscope_app.loop_process import recordings
from loopscope_app.notices import Notices
from loopscope_app.scenes import Picture, Shapes
from loopscope_app.sources.backup import Backup
from loopscope_app.sources.kept import KeptTapes
from loopscope_app.sources.link import Link
from loopscope_app.sources.picture_history import PictureHistory
from loopscope_app.sources.setup import Setup
from loopscope_app.sources.source import LabelledTrace, Source
from loopscope_app.timers import timer

KEPT_FRAMES = 180_000  # in memory: 50 minutes at 60 Hz. The disk has the rest.
PICTURE_MILLISECONDS = 60_000
POLL_MILLISECONDS = 16
TRIM_MILLISECONDS = 5000
DRAG_MILLISECONDS = 350  # changes to one setting that come this fast leave one marker


class LiveSource(Source):
    actions: tuple[m.Action, ...] = get_args(m.Action)

    def __init__(self, engine: str, notices: Notices) -> None:
        super().__init__("Live run", notices)
        self.process = self
        self.state, self.growing = "running", True
        self._breakpoints = Breakpoints()
        self._setup: Setup | None = None
        self._reader, self._history = TapeReader(), PictureHistory()
        self._shapes_drawn = Shapes(())
        self._latest: Picture | None = None
        self._failure = ""
        self._settling = timer(self, self._store_changes)
        self._keeping_since = time.monotonic()
        self._backup, self._kept = Backup(notices), KeptTapes(notices)
        self._span: m.SpanBegan | None = None
        recording = self._backup.recording
        self.link = Link(str(recording.folder) if recording else "", engine, self)
        self.link.ended.connect(self._ended)
        self._timers = (
            timer(self, self._poll, POLL_MILLISECONDS),
            timer(self, self._trim, TRIM_MILLISECONDS),
        )
        for each in self._timers:
            each.start()

    @property
    def badge(self) -> str:
        return f"Live · {self._setup.device.hz:g} Hz" if self._setup else "Live"

    @property
    def caption(self) -> str:
        return "Live, on simulated vsync."

    @property
    def activity(self) -> str:
        if self.keeping:
            return f"● keeping {clock((time.monotonic() - self._keeping_since) * 1000)}, at"
        return super().activity

    def apply(self, setup: Setup) -> None:
        before, self._setup = self._setup, setup
        loop = setup.loop or Loop.of()
        self.link.send(
            m.Configure(
                loop.name, loop.values, setup.device, setup.scene_settings, self._breakpoints
            )
        )
        recording = self.state != "stopped" and self._reader.frames
        if before and recording and (text := setup.surroundings_since(before)):
            self._mark_change(text)

    def set_breakpoints(self, breakpoints: Breakpoints) -> None:
        self._breakpoints = breakpoints
        if self._setup:
            self.apply(self._setup)

    def act(self, action: m.Action) -> None:
        if self.state != "stopped":
            self.link.send(m.Act(action))
            if action in ("pause", "step", "resume"):
                self._notices.withdraw("breakpoint")
                self._enter("running" if action == "resume" else "paused")

    def keep(self, on: bool) -> None:
        self.keeping = None
        if on and self.state != "stopped":
            try:
                self.keeping = recordings.kept_path(time.strftime(recordings.TIMESTAMP))
                self._keeping_since = time.monotonic()
            except FileError as error:
                self._notices.refuse(error)
        self.link.send(m.Keep(str(self.keeping) if self.keeping else None))
        self.state_changed.emit()

    def stop(self) -> None:
        if self.state != "stopped":
            self.link.stop()

    def picture(self, run: int, frame: int | None) -> Picture | None:
        return self._latest if frame is None else self._history.at(frame)

    def close(self) -> None:
        self.stop()
        self._backup.release()
        super().close()

    def _completed(self, end: Tape, progress: Progress) -> Tape:
        return self._backup.completed(end, progress)

    def _store(self, annotations: Annotations) -> bool:
        self._kept.annotate(annotations.plus(self._changes))
        return self._backup.store(annotations)

    @property
    def _next_frame(self) -> int:
        tape = self.trace.tape
        return tape.first_frame + len(tape)

    def _mark_change(self, text: str) -> None:
        """The tape has the loop's changes already. The device's and the scene's become markers."""
        if self._settling.isActive() and self._changes[-1].text.split("=")[0] == text.split("=")[0]:
            self._changes.pop()
        self._changes.append(Marker(self._next_frame, text))
        self._settling.start(DRAG_MILLISECONDS)

    def _store_changes(self) -> None:
        self._backup.store_changes(self._changes)

    def _poll(self) -> None:
        text, reports = self.link.receive()
        self._reader.feed(text)
        if text:
            self._heard_at = time.monotonic()
            if (tape := self._reader.tape()).results is not None:
                self.runs = (LabelledTrace("", examine(tape)),)
        for report in reports:
            self._take(report)
        if text:
            self.changed.emit()
        elif reports:
            self.pictures_changed.emit()

    def _take(self, report: m.Report) -> None:
        match report:
            case m.ShapesChanged(shapes):
                self._shapes_drawn = shapes
            case m.Drawn(frame, poses, caption):
                array: Any = np.frombuffer(poses, np.float32).reshape(-1, 3)
                self._latest = Picture(self._shapes_drawn, array, caption)
                if frame is not None:
                    self._history.add(frame, self._latest)
            case m.Sounded(sound, on):
                self.sounded.emit(sound, on)
            case m.Halted(reason):
                self._halt(self._next_frame - 1, reason)
            case m.SpanBegan():
                self._span = report
            case m.SpanEnded():
                self._finish_span()
            case m.Unwritten(cause, kept=True):
                self.keep(False)
                self._notices.post("disk", f"Recording stopped. {cause}", level="error")
            case m.Unwritten(cause):
                self._backup.fail(cause)
            case m.Failed(cause):
                self._failure = f"The engine stopped the loop. {cause}"

    def _finish_span(self) -> None:
        if span := self._span:
            self._span = None
            self._kept.add(Path(span.path), span.first_frame)
            announce = partial(self._notices.kept.emit, span.path)
            self._kept.annotate(self.annotations.plus(self._changes), announce)

    def _trim(self) -> None:
        if self._reader.frames > KEPT_FRAMES and self._backup.whole:
            self._reader.forget(KEPT_FRAMES)
        trace = self.trace
        oldest = trace.frame_at(trace.tape.edges[-1] - PICTURE_MILLISECONDS)
        self._history.trim(trace.tape.first_frame + oldest)
        self._backup.prune()

    def _ended(self, cause: str) -> None:
        for each in self._timers:
            each.stop()
        self._poll()
        self._finish_span()
        if self._settling.isActive():
            self._store_changes()
        if self._failure or not cause:
            self._backup.settle()
        self.keeping = None
        self._enter("stopped")
        if self._failure or cause:
            self.failed.emit(self._failure or f"The loop process ended: {cause}.")
