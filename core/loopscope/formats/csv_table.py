"""A trace as CSV, with a row for each frame, at full precision."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec
import numpy as np

from loopscope.errors import printable
from loopscope.progress import Progress
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import constant
from loopscope.tapes.tape import WORK_COLUMNS

_CHUNK = 8192


def csv_lines(trace: Trace, progress: Progress | None = None) -> Iterator[bytes]:
    tape, columns = trace.tape, _columns(trace)
    markers = defaultdict(list)
    for marker in tape.markers:
        markers[marker.frame].append(marker.text)

    yield ",".join([*columns, "marker"] if markers else columns).encode() + b"\n"
    for start in range(0, len(trace), _CHUNK):
        if progress:
            progress(start / len(trace))
        rows = zip(*(c[start : start + _CHUNK].tolist() for c in columns.values()), strict=True)
        # JSON spells numbers exactly, and its encoder is far faster than repr.
        lines = msgspec.json.encode(list(rows))[2:-2].split(b"],[")
        if markers:
            lines = [
                line + b"," + text_cell("; ".join(markers.get(frame, ())))
                for frame, line in enumerate(lines, start)
            ]
        yield b"\n".join(lines) + b"\n"


def _columns(trace: Trace) -> dict[str, np.ndarray]:
    """Only those that are known."""
    results, tape = trace.results, trace.tape
    columns: dict[str, np.ndarray] = {
        "frame": np.arange(len(trace)),
        "raw_delta": trace.raw_delta,
    }
    if trace.has_updates:
        columns |= {
            "frame_delta": results.frame_delta,
            "time_buffer": results.time_buffer,
            "updates": results.updates,
            "deferred": results.deferred,
            "rendered": results.rendered.view(np.int8),
            "lost": trace.lost,
            "shown": results.shown,
            "step": results.step,
            "adjustment": results.adjustment,
            "alpha": results.alpha,
        }
    elif tape.rendered is not None:
        columns["rendered"] = tape.rendered.view(np.int8)
    if trace.has_animation_error:
        columns["animation_error"] = trace.animation_error
    measured = {name: getattr(tape, name) for name in ("display", *WORK_COLUMNS)}
    columns |= {name: column for name, column in measured.items() if column is not None}
    if trace.what_if:
        columns["what_if"] = constant(1, len(trace), np.int8)
    return columns


def text_cell(text: str) -> bytes:
    """A leading apostrophe keeps a spreadsheet from taking the text for a formula."""
    text = printable(text)
    if text.lstrip().startswith(("=", "+", "-", "@")):
        text = "'" + text
    return ('"' + text.replace('"', '""') + '"').encode() if text else b""
