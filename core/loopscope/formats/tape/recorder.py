"""Records a Runner's frames as tape lines."""

import platform
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from operator import attrgetter
from pathlib import Path

from loopscope.errors import FileError
from loopscope.files import blame, write_atomically
from loopscope.formats.tape import lines
from loopscope.loops.frame import Frame
from loopscope.loops.loop import Loop
from loopscope.loops.runner import Runner
from loopscope.policies import State
from loopscope.tapes.origin import Origin

FLUSH_SECONDS = 0.2  # a crash loses no more than this and one frame
_COLUMNS = tuple(name for name in lines.COLUMNS if name in Frame.__struct_fields__)
_row = attrgetter(*_COLUMNS)


class Recorder:
    """A runner's watcher. It hands whole lines to `write`, without the header."""

    def __init__(self, write: Callable[[bytes], object], every: float = FLUSH_SECONDS) -> None:
        self.frames = 0
        self._write = write
        self._every = every
        self._flushed = time.monotonic()
        self._waiting: list[Frame] = []
        self._loop: Loop | None = None
        self._state: State | None = None
        self._ticking: State | None = None

    def before_frame(self, loop: Loop, state: State) -> None:
        # The priming frame has no row: the state after it is stored instead.
        if state.ticks == 0:
            return
        if loop is not self._loop or state is not self._state:
            self.flush()
            self._write(lines.loop_line(loop, None if state is self._state else state))
        # If the engine raises, the frame never ends, and the next one stores the state again.
        self._loop, self._state, self._ticking = loop, None, state

    def after_frame(self, frame: Frame) -> None:
        if self._ticking is not None:
            self._state = self._ticking
            self._waiting.append(frame)
            self.frames += 1
            if time.monotonic() - self._flushed >= self._every:
                self.flush()

    def store_state(self) -> None:
        """Store the state before the next frame, so that a tape can begin there."""
        self._state = None

    def flush(self) -> None:
        self._flushed = time.monotonic()
        if frames := self._waiting:
            self._waiting = []
            columns = dict(zip(_COLUMNS, zip(*map(_row, frames), strict=True), strict=True))
            columns["update_costs"] = tuple(chain.from_iterable(f.update_costs for f in frames))
            self._write(lines.frames_line(columns))


def refuse_other_format(path: Path) -> None:
    """A recording is tape lines, whatever its name promises."""
    if path.suffix.lower() in (".json", ".csv"):
        raise FileError(f"{path}: record to a .tape file, and then use `loopscope convert`")


class TapeFile:
    """A .tape file being appended to. A failed write leaves it whole, and ends the writing."""

    def __init__(self, path: Path, header: bytes, *, overwrite: bool = False) -> None:
        refuse_other_format(path)
        # An older tape goes only once the disk has taken the start of the new one.
        write_atomically(path, [header], overwrite=overwrite)
        self.path = path
        self._size = len(header)
        with blame(path):
            self._file = path.open("ab", buffering=0)

    def write(self, data: bytes) -> None:
        if self._file.closed:
            return
        with blame(self.path):
            try:
                rest = memoryview(data)
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError:
                with self._file, suppress(OSError):
                    self._file.truncate(self._size)
                raise
        self._size += len(data)

    def close(self) -> None:
        self._file.close()


@contextmanager
def record(
    runner: Runner, path: str | Path, *, name: str = "", overwrite: bool = False
) -> Iterator[None]:
    """Append every frame of `runner` to a tape. If the disk fills, warn and let the game go on."""
    origin = Origin.now(versions={"Python": platform.python_version()})
    header = lines.header_line(name, engine="Runner", language="python", origin=origin)
    file = TapeFile(Path(path), header, overwrite=overwrite)

    def write(data: bytes) -> None:
        try:
            file.write(data)
        except FileError as error:
            warnings.warn(f"the recording stopped: {error}", stacklevel=2)

    recorder = Recorder(write)
    runner.watchers += (recorder,)
    try:
        yield
    finally:
        runner.watchers = tuple(other for other in runner.watchers if other is not recorder)
        recorder.flush()
        file.close()
