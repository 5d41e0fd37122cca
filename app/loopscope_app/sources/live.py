"""The live loop as the window sees it: one run of the loop process."""

import time
from typing import Any, get_args

import numpy as np

from loopscope import Loop, examine
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.formats.tape.reader import TapeReader
from loopscope_app.loop_process import messages as m
from loopscope_app.notices import Notices
from loopscope_app.scenes import Picture, Shapes
from loopscope_app.sources.backup import Backup
from loopscope_app.sources.link import Link
from loopscope_app.sources.picture_history import PictureHistory
from loopscope_app.sources.setup import Setup
from loopscope_app.sources.source import LabelledTrace, Source
from loopscope_app.timers import timer

KEPT_FRAMES = 180_000  # in memory: 50 minutes at 60 Hz. The disk has the rest.
PICTURE_MILLISECONDS = 60_000
POLL_MILLISECONDS = 16
TRIM_MILLISECONDS = 5000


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
        self.backup = self._backup = Backup(notices)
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

    def apply(self, setup: Setup) -> None:
        self._setup = setup
        loop = setup.loop or Loop.of()
        self.link.send(
            m.Configure(
                loop.name, loop.values, setup.device, setup.scene_settings, self._breakpoints
            )
        )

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

    def stop(self) -> None:
        if self.state != "stopped":
            self.link.stop()

    def picture(self, run: int, frame: int | None) -> Picture | None:
        return self._latest if frame is None else self._history.at(frame)

    def close(self) -> None:
        self.stop()
        super().close()

    @property
    def _next_frame(self) -> int:
        tape = self.trace.tape
        return tape.first_frame + len(tape)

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
            case m.Unwritten(cause):
                self._backup.fail(cause)
            case m.Failed(cause):
                self._failure = f"The engine stopped the loop. {cause}"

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
        if self._failure or not cause:
            self._backup.settle()
        self._enter("stopped")
        if self._failure or cause:
            self.failed.emit(self._failure or f"The loop process ended: {cause}.")
