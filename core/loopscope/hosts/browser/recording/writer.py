"""Writes a page's messages to a tape, as one run of frames whatever document they came from."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from loopscope.devices import Device
from loopscope.errors import FileError
from loopscope.formats.tape import lines
from loopscope.formats.tape.lines import AboutLine, EventLine, Frames, LoopLine
from loopscope.formats.tape.recorder import TapeFile
from loopscope.hosts.browser.recording.messages import About, Message, loop_of
from loopscope.hosts.runs import Input
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.origin import Origin
from loopscope.tapes.setup import change_data

NO_DRAWS = "No drawing was seen, so every frame counts as drawn."
# A tape that went past its limits would not open, and a page must not fill the disk.
MOST_STATES = 10_000
MOST_EVENTS = 5_000_000
MOST_BYTES_A_SECOND = 2**20  # a game at 1,000 fps writes a tenth of this
SLACK_SECONDS = 10.0


class Writer:
    """The file appears with the first message. Raises FileError if the recording cannot go on."""

    def __init__(
        self, path: Path, keys: bool, origin: Origin, on_text: Callable[[bytes], object]
    ) -> None:
        self.frames = 0
        self._path, self._keys, self._on_text = path, keys, on_text
        self._origin = origin
        self._file: TapeFile | None = None
        self._opened = time.time()  # this clock counts the time that the machine sleeps
        self._about = AboutLine()
        self._elapsed = self._simulated = 0.0
        self._states = self._events = self._bytes = 0

    def add(self, message: Message) -> None:
        shift, delay = self.frames - message.first, self._elapsed - message.elapsed
        pieces = [self._describe(message.page)]
        for line in message.lines:
            if isinstance(line, Frames):
                pieces.append(self._frames(line))
            elif isinstance(line, LoopLine):
                pieces.append(self._loop(line))
            else:
                pieces.append(self._event(line, shift, delay))
        self._write(b"".join(pieces))

    def add_event(self, event: TapeEvent) -> None:
        """One of our own, which needs no checking."""
        self._write(lines.event_line(event))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _write(self, text: bytes) -> None:
        seconds = time.time() - self._opened + SLACK_SECONDS
        self._bytes += len(text)
        if self._bytes > seconds * MOST_BYTES_A_SECOND or self._elapsed > seconds * 2000:
            raise FileError("the page sent more frames than there has been time for")
        if self._file is None:
            header = lines.header_line(source="browser", language="javascript", origin=self._origin)
            self._file = TapeFile(self._path, header)
            self._on_text(header)
        if text:
            self._file.write(text)
            self._on_text(text)

    def _describe(self, about: About) -> bytes:
        # Only the first title: many games show their score or frame rate there.
        name = self._about.name or " ".join(about.title.split())
        line = AboutLine(name, "" if about.drew else NO_DRAWS, engine=about.engine)
        known, self._about = self._about, line
        return b"" if line == known else lines.encode(line)

    def _frames(self, chunk: Frames) -> bytes:
        self.frames += len(chunk.raw_delta)
        self._elapsed += sum(chunk.raw_delta)
        self._simulated += sum(n * step for n, step in zip(chunk.updates, chunk.step, strict=False))
        return lines.encode(chunk)

    def _loop(self, line: LoopLine) -> bytes:
        if not (loop := loop_of(line.policy, line.settings)):
            return b""
        state = None
        if line.state and self._states < MOST_STATES:
            self._states += 1
            # Game time goes on through a reload.
            fields = line.state | {"simulated": self._simulated, "shown": self._simulated}
            with suppress(msgspec.ValidationError, FileError):
                state = lines.read_state(loop.policy, fields)
        return lines.loop_line(loop, state)

    def _event(self, line: EventLine, shift: int, delay: float) -> bytes:
        data = {}
        if line.kind == "input" and self._keys:
            try:
                given = msgspec.convert(line.data, Input)
            except msgspec.ValidationError:
                return b""
            fields = msgspec.structs.asdict(given) | {"at": round(max(given.at + delay, 0), 1)}
            data = {name: value for name, value in fields.items() if value is not None}
        elif line.kind == "setting" and "device" in line.data:
            data = {"device": bool(line.data["device"])}
            with suppress(KeyError, msgspec.ValidationError):  # it has come by way of the page
                values = line.data["values"]
                data |= change_data("device", msgspec.convert(values, Device) if values else None)
        elif line.kind not in ("setting", "hidden"):
            return b""
        self._events += 1
        frame = min(max(line.frame + shift, 0), self.frames)
        event = TapeEvent(frame, line.kind, line.text[:200], data)
        return lines.event_line(event) if self._events <= MOST_EVENTS else b""
