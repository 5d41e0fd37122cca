"""Frame tapes: a JSON object of name, description, options and deltas."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from loopscope.errors import FileError, SettingError, explain_json
from loopscope.formats.tape.lines import EventLine, Rate, Times, read_origin
from loopscope.loops.loop import Loop
from loopscope.tapes.columns import Floats
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.provenance import Provenance
from loopscope.tapes.tape import MAX_FRAMES, Change, Tape

_ACCUMULATOR_OPTIONS = {"fixedFps", "maxFrameDelta", "maxStepsPerFrame", "maxFps", "timeScale"}
_PIECE = 2**22  # bytes of deltas decoded at a time: as Python floats they take ten times as much


class FrameTape(msgspec.Struct, kw_only=True, omit_defaults=True):
    name: str | None = None
    description: str | None = None
    options: dict[str, Any] | None = None
    provenance: Provenance | None = None
    """With this and no options, the frames have no loop."""
    hz: Rate | None = None
    engine: str = ""
    language: str = ""
    origin: Any = None
    events: list[dict[str, Any]] = []
    deltas: msgspec.Raw


def read_frame_tape(text: str) -> Tape:
    try:
        stored = msgspec.json.decode(text, type=FrameTape, strict=False)
        deltas = _read_deltas(bytes(stored.deltas))
        events = msgspec.convert(stored.events, list[EventLine], strict=False)
        loop = None if stored.provenance and not stored.options else _loop(stored.options or {})
    except msgspec.DecodeError as error:
        raise FileError(f"not a valid frame tape: {explain_json(text, error)}") from None
    except SettingError as error:
        raise FileError(f"options: {error}") from None
    return Tape(
        deltas,
        stored.name or "",
        stored.description or "",
        (Change(0, loop),) if loop else (),
        tuple(line.event for line in events),
        _of_frames_alone(stored.provenance or Provenance()),
        hz=stored.hz,
        engine=stored.engine,
        language=stored.language,
        origin=read_origin(stored.origin),
    )


def frame_tape_bytes(tape: Tape) -> bytes:
    """The deltas, and the last settings under the engine's names where the units agree."""
    options: dict[str, Any] = {}
    if loop := tape.loop:
        options = {} if loop.name == "matter" else {"policy": loop.name}
        for name, value in loop.values.items():
            setting = loop.declared[name]
            options[name if setting.engine_unit else setting.label] = value
    stored = FrameTape(
        name=tape.name,
        description=tape.description,
        options=options,
        provenance=_of_frames_alone(tape.provenance),
        hz=tape.hz,
        engine=tape.engine,
        language=tape.language,
        origin=tape.origin.stored,
        events=msgspec.to_builtins(list[TapeEvent](tape.events)),
        deltas=msgspec.Raw(msgspec.json.encode(tape.deltas.tolist())),
    )
    return msgspec.json.encode(stored) + b"\n"


def _of_frames_alone(provenance: Provenance) -> Provenance:
    """Without its results a recording is only frame times, but a what-if is still a what-if."""
    return provenance if provenance.what_if else Provenance("measured", provenance.tool)


def _loop(given: dict[str, Any]) -> Loop:
    options = dict(given)
    implied = "accumulator" if _ACCUMULATOR_OPTIONS & options.keys() else "matter"
    return Loop.stored(str(options.pop("policy", implied)), options)


def _read_deltas(array: bytes) -> Floats:
    if array.count(b",") >= MAX_FRAMES:
        raise FileError(f"a tape may have up to {MAX_FRAMES:,} frames")
    parts = []
    for piece in _pieces(array):
        try:
            parts.append(np.array(msgspec.json.decode(piece, type=Times, strict=False), float))
        except msgspec.DecodeError as error:
            done = sum(map(len, parts))
            after = f", counting from delta {done:,}" if done else ""
            raise msgspec.DecodeError(str(error).replace("`$", "`$.deltas") + after) from None
    return np.concatenate(parts)


def _pieces(array: bytes) -> Iterator[bytes]:
    """A JSON array as several shorter ones."""
    start, opening = 0, b""
    while (comma := array.find(b",", start + _PIECE)) >= 0:
        yield opening + array[start:comma] + b"]"
        start, opening = comma + 1, b"["
    yield opening + array[start:]
