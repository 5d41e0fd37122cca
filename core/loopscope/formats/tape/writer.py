"""Turns a tape into the lines of a .tape file."""

from collections.abc import Iterator
from itertools import pairwise

from loopscope.formats.tape import lines
from loopscope.progress import Progress
from loopscope.tapes.tape import OPTIONAL_INPUTS, Tape

CHUNK_FRAMES = 2048
_WORKED_OUT = ("shown", "adjustment")  # from the updates, on a tape that was observed


def tape_lines(tape: Tape, progress: Progress | None = None) -> Iterator[bytes]:
    kind, tool = tape.provenance.kind, tape.provenance.tool
    about = {"engine": tape.engine, "language": tape.language, "provenance": kind}
    origin = tape.origin.stored
    yield lines.header_line(tape.name, tape.description, tape.hz, tool, origin=origin, **about)
    columns = {"raw_delta": tape.deltas}
    inputs = {name: getattr(tape, name) for name in (*OPTIONAL_INPUTS, "rendered")}
    columns |= {name: column for name, column in inputs.items() if column is not None}
    if tape.results is not None:
        left_out = _WORKED_OUT if kind == "observed" else ()
        columns |= {n: c for n, c in tape.results._asdict().items() if n not in left_out}

    changes = {change.frame: change for change in tape.changes}
    cuts = sorted({*range(0, len(tape), CHUNK_FRAMES), *changes, len(tape)})
    for start, stop in pairwise([*cuts, cuts[-1]]):
        if change := changes.get(start):
            yield lines.loop_line(change.loop, change.state)
        if start < stop:
            if progress:
                progress(start / len(tape))
            chunk = {name: column[start:stop].tolist() for name, column in columns.items()}
            if tape.update_costs is not None:
                first, last = tape.cost_bounds[[start, stop]]
                chunk["update_costs"] = tape.update_costs[first:last].tolist()
            yield lines.frames_line(chunk)
    yield from map(lines.event_line, tape.events)
