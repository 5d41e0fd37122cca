"""CapFrameX JSON, in which each run is a recording of its own."""

import re
from dataclasses import replace

import msgspec
import numpy as np
from msgspec import Struct

from loopscope.errors import FileError
from loopscope.formats import limits
from loopscope.formats.captures import generated
from loopscope.formats.captures.choices import Choices, Stream, choose_stream
from loopscope.formats.sheets.numbers import LARGEST
from loopscope.tapes.columns import Floats
from loopscope.tapes.provenance import Provenance
from loopscope.tapes.tape import Tape

Column = list[float | None] | None


class Data(Struct, rename="pascal"):
    ms_between_presents: Column = None
    ms_between_display_change: Column = None
    cpu_active: Column = None
    gpu_active: Column = None
    animation_error: Column = None


class CapturedRun(Struct, rename="pascal"):
    capture_data: Data | None = None


class Info(Struct, rename="pascal"):
    game_name: str | None = None
    process_name: str | None = None


class Capture(Struct, rename="pascal"):
    runs: list[CapturedRun]
    info: Info | None = None


def read_capframex(text: bytearray, choices: Choices) -> Tape:
    try:
        # Its writer puts NaN where JSON allows only null.
        capture = msgspec.json.decode(re.sub(rb'"NaN"|\bNaN\b', b"null", text), type=Capture)
    except msgspec.DecodeError as error:
        raise FileError(f"not a valid CapFrameX capture: {error}") from None
    limits.refuse_over(len(capture.runs), limits.MAX_STREAMS, "runs")
    runs = [run.capture_data or Data() for run in capture.runs]
    process = (capture.info and capture.info.process_name) or ""
    streams = [
        Stream(f"run {number}", len(run.ms_between_presents or ()), process, str(number))
        for number, run in enumerate(runs, 1)
    ]
    if not any(stream.frames for stream in streams):
        raise FileError("this CapFrameX capture has no MsBetweenPresents values")
    index, labels = choose_stream(streams, choices.stream)
    run = runs[index]
    limits.refuse_over(streams[index].frames, limits.MAX_ROWS, "frames")
    rows = generated.Rows(
        deltas=_floats(run.ms_between_presents),
        display=_floats(run.ms_between_display_change),
        cpu=_floats(run.cpu_active),
        gpu=_floats(run.gpu_active),
        error=_floats(run.animation_error),
    )
    return replace(
        generated.real_frames(rows, None, choices.kind),
        name=(capture.info and capture.info.game_name) or process,
        provenance=Provenance(tool="CapFrameX"),
        stream=streams[index].label,
        streams=labels,
    )


def _floats(column: Column) -> Floats:
    values: Floats = np.array(column or (), float).clip(-LARGEST, LARGEST)
    return values
