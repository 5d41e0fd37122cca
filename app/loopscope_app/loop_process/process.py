"""The loop process. It takes commands on stdin, reports on stdout, and ends when stdin does."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from pathlib import Path
from queue import SimpleQueue

import msgspec
import numpy as np
from PySide6.QtCore import QCoreApplication, QObject, Signal

from loopscope import FileError, Frame, Loop, LoopscopeError
from loopscope.formats.tape.lines import encode, event_line, header_line
from loopscope.formats.tape.recorder import Recorder
from loopscope.loops.sources import wall_clock
from loopscope.tapes.events import TapeEvent
from loopscope_app.loop_process import messages as m
from loopscope_app.loop_process.loop import LiveLoop
from loopscope_app.loop_process.parts import PartWriter
from loopscope_app.loop_process.recordings import Recording
from loopscope_app.loop_process.setup_lines import described_change, live_origin
from loopscope_app.scenes import Picture, Shapes, load_engine

PIPE_SECONDS = 0.008
BACKLOG = 200  # unsent lines, past which pictures are dropped
GRACE_SECONDS = 1.0
HELD_UP = 4.0  # ms; a frame that the computer delays by less is within a timer's noise
LONG_DELAY, NOTE_EVERY = 25.0, 0.25  # shorter delays are noted only once in so many seconds


class Outbox:
    """Writes from a thread, so that a slow window never holds up the loop."""

    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # whatever the user's engine prints
        self.lines: SimpleQueue[bytes] = SimpleQueue()
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def report(self, report: m.Report) -> None:
        self.lines.put(m.PREFIX + encode(report))

    def close(self) -> None:
        self.lines.put(b"")
        self._thread.join(GRACE_SECONDS)

    def _write(self) -> None:
        try:
            while line := self.lines.get():
                self._pipe.write(line)
                if self.lines.empty():
                    self._pipe.flush()
            self._pipe.flush()
        except OSError:
            pass  # the window has gone, and the end of stdin will say so


class LoopProcess(QObject):
    _received = Signal(object)

    def __init__(self, folder: str, engine: str) -> None:
        super().__init__()
        self._outbox = Outbox()
        self._folder, self._engine = folder, engine
        self._live: LiveLoop | None = None
        self._shapes_drawn: Shapes | None = None
        self._begun = threading.Event()
        self._stepping = False
        self._busy_noted_at = 0.0
        self._received.connect(self._obey)
        sys.excepthook = lambda kind, error, trace: self._fail(error)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        decoder = msgspec.json.Decoder(m.Command)
        # Not sys.stdin, whose lock would be held when an engine calls sys.exit.
        with os.fdopen(os.dup(0), "rb") as commands:
            for line in commands:
                self._pass_on(decoder.decode(line) if line.endswith(b"\n") else None)
                if sys.platform == "win32":  # a blocked read of stdin hangs imports such as NumPy's
                    self._begun.wait()
        self._pass_on(None)
        time.sleep(GRACE_SECONDS)
        os._exit(0)  # the engine is stuck

    def _pass_on(self, command: m.Command | None) -> None:
        if self._live:
            self._live.machine.wanted.set()
        self._received.emit(command)

    def _obey(self, command: m.Command | None) -> None:
        if command is None:
            self._end()
        elif isinstance(command, m.Configure):
            self._configure(command)
        elif self._live and isinstance(command, m.Act):
            self._stepping = command.action == "step"
            getattr(self._live.machine, "resume" if self._stepping else command.action)()
            self._live.flush()
        if self._live:
            self._live.machine.wanted.clear()

    def _configure(self, setup: m.Configure) -> None:
        loop = Loop.stored(setup.policy, setup.settings)
        if (live := self._live) is None:
            self._setup = setup
            self._begin(loop, setup)
            self._begun.set()
            return
        before, self._setup = self._setup, setup
        if loop != live.runner.loop:
            live.runner.loop = loop
        if setup.device != before.device:
            live.machine.configure(setup.device)
            self._note(
                self._piped.frames, "setting", *described_change(before.device, setup.device)
            )
        if setup.scene_settings != before.scene_settings and not self._engine:
            live.change(setup.scene_settings.build())
            live.preview()
            change = described_change(before.scene_settings, setup.scene_settings)
            self._note(self._piped.frames, "setting", *change)

    def _begin(self, loop: Loop, setup: m.Configure) -> None:
        outbox = self._outbox
        scene = load_engine(self._engine) if self._engine else setup.scene_settings.build()
        live = self._live = LiveLoop(
            loop, setup.device, scene, self._draw, lambda *cue: outbox.report(m.Sounded(*cue))
        )
        header = self._header()
        outbox.lines.put(header)
        self._piped = Recorder(outbox.lines.put, PIPE_SECONDS)
        self._parts = PartWriter(Recording(Path(self._folder)), header)
        live.recorders = [self._piped]
        if self._folder:
            live.recorders.append(Recorder(self._store))
        live.on_frame = self._after_frame
        if self._engine:
            live.machine.work_clock = wall_clock
        gc.freeze()  # a full collection over all that is imported would show as a hitch
        live.run()

    def _header(self) -> bytes:
        origin = live_origin(self._setup.device, self._setup.scene_settings, self._engine)
        return header_line("Live run", origin=origin)

    def _store(self, data: bytes) -> None:
        try:
            self._parts.write(data)
        except FileError as error:
            self._outbox.report(m.Unwritten(str(error)))

    def _after_frame(self, frame: Frame) -> None:
        assert self._live
        live, frames = self._live, self._piped.frames
        if live.machine.was_hidden and frames:
            self._note(frames - 1, "hidden", "", {})  # or the frame would read as a freeze
        if live.machine.held_up > HELD_UP and frames:
            self._note_busy(frames - 1, live.machine.held_up)
        if self._parts.is_full(frames):
            live.flush()
            self._parts.begin_part(frames, self._header())
            for recorder in live.recorders:
                recorder.store_state()
        hits = self._setup.breakpoints.hits(frame.raw_delta, frame) if frames else {}
        reason = next((reason for reason, hit in hits.items() if hit), "")
        if reason or (self._stepping and frames):
            live.machine.pause()
            live.flush()
        if reason and not self._stepping:
            self._outbox.report(m.Halted(reason))

    def _note_busy(self, frame: int, delay: float) -> None:
        """Say that the computer held a frame up, or the loop would be blamed for it."""
        if delay > LONG_DELAY or time.monotonic() > self._busy_noted_at + NOTE_EVERY:
            self._busy_noted_at = time.monotonic()
            self._note(frame, "cause", "", {"kind": "machine", "ms": round(delay, 1)})

    def _note(self, frame: int, kind: str, text: str, data: dict[str, object]) -> None:
        """Add an event to the window's tape, and to the one on disk."""
        event = TapeEvent(frame, kind, text, data)
        self._outbox.lines.put(event_line(event))
        if self._folder:
            self._store(event_line(event.at(frame - self._parts.first_frame)))

    def _draw(self, picture: Picture) -> None:
        preview = not (self._live and self._live.machine.ticking)
        if picture.shapes is not self._shapes_drawn:
            self._shapes_drawn = picture.shapes
            self._outbox.report(m.ShapesChanged(picture.shapes))
        if preview or self._outbox.lines.qsize() < BACKLOG:
            frame = None if preview else self._piped.frames
            poses = picture.poses.astype(np.float32).tobytes()
            self._outbox.report(m.Drawn(frame, poses, picture.caption))

    def _fail(self, error: BaseException) -> None:
        cause = str(error)
        if not isinstance(error, LoopscopeError):
            traceback.print_exception(error)
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__}: {error} ({Path(place.filename).name}:{place.lineno})"
        self._outbox.report(m.Failed(cause))
        self._end(preview=False)

    def _end(self, *, preview: bool = True) -> None:
        if live := self._live:
            live.flush()
            live.stop()
            if preview:
                live.preview()
        self._outbox.close()
        sys.stdout.flush()
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the window's to act on
    app = QCoreApplication([])
    LoopProcess(*sys.argv[1:]).setParent(app)
    app.exec()


if __name__ == "__main__":
    main()
