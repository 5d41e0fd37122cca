"""Writes a live run into its recording's folder, a part at a time."""

from loopscope.formats.tape.recorder import TapeFile
from loopscope_app.loop_process.recordings import Recording

PART_FRAMES = 60_000
PART_BYTES = 16 * 2**20


class PartWriter:
    """After one failure it writes no more, so there is never a gap."""

    def __init__(self, recording: Recording, header: bytes) -> None:
        self._recording, self._header = recording, header
        self._file: TapeFile | None = None
        self.first_frame = self._bytes = 0
        self._failed = False

    def is_full(self, frames: int) -> bool:
        return frames - self.first_frame >= PART_FRAMES or self._bytes >= PART_BYTES

    def begin_part(self, first_frame: int, header: bytes) -> None:
        if self._file:
            self._file.close()
        self._file, self.first_frame, self._bytes = None, first_frame, 0
        self._header = header

    def write(self, data: bytes) -> None:
        if not self._failed:
            self._failed = True
            path = self._recording.part_from(self.first_frame)
            self._file = self._file or TapeFile(path, self._header)
            self._file.write(data)
            self._failed = False
            self._bytes += len(data)
