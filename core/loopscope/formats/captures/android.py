"""What Android's dumpsys prints: gfxinfo's framestats, and SurfaceFlinger's latency table.

Both hold only the last two seconds or so. People join several dumps, so rows may come twice.
"""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from loopscope.errors import FileError
from loopscope.estimates.gaps import AT_REST
from loopscope.files import read_text
from loopscope.formats import limits
from loopscope.formats.captures.choices import Choices, Stream, choose_stream
from loopscope.tapes.columns import Floats, Mask, measured
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.provenance import Provenance
from loopscope.tapes.tape import Tape

FRAMESTATS = re.compile(
    r"---PROFILEDATA---|Flags\W{1,3}(FrameTimelineVsyncId\W{1,3})?IntendedVsync"
)
# The refresh period and a first row. People paste the command that they typed above them.
LATENCY = re.compile(
    r"^[ \t]*+\d{7,8}[ \t]*+\n\s*+((0|\d{10,})[ \t]++){2}(0|\d{10,})[ \t]*+\n", re.MULTILINE
)
MAX_DUMP = 2**27  # an hour at 120 Hz
MAX_DUMP_ROWS = 1_000_000
PENDING = 2**63 - 1  # stands for a time that has not come yet
_COLUMNS = (
    "Vsync",
    "HandleInputStart",
    "SyncQueued",
    "SwapBuffers",
    "GpuCompleted",
    "IntendedVsync",
    "FrameCompleted",
)
_PROCESS = re.compile(r"\*\* Graphics info for pid (\d+) \[(.*)\]")
_WINDOW = re.compile(r"\s*(?:Window: )?(\S+/\S+?)(?:/android\.view\S*.*)?$")
SLOWEST_ANIMATION = 1000 / 30  # ms between frames
_ON_SCREEN = (
    "These are the times between frames on the screen, not the game's own deltas. Android draws "
    "only when something changes, so a long frame may be a time of rest."
)


def read_framestats(path: Path, choices: Choices) -> Tape:
    """Vsync is the time that animations are given."""
    windows, following = _windows(read_text(path, MAX_DUMP, "a gfxinfo dump"))
    windows = {window: rows for window, rows in windows.items() if len(rows) > 1}
    if not windows:
        raise FileError(
            "this gfxinfo dump has no frames. It sees only views: for a game that draws on a "
            "SurfaceView, run `adb shell dumpsys SurfaceFlinger --latency LAYER`"
        )
    streams = [
        Stream(f"{package} pid {pid} {window}".strip(), len(rows), package, pid)
        for (pid, package, window), rows in windows.items()
    ]
    index, labels = choose_stream(streams, choices.stream)
    rows = list(windows.values())[index]
    times = np.array(sorted(rows.values())).T / 1e6
    vsync, began, queued, swapped, finished, intended, completed = times
    unseen = _unseen(sorted(rows), following[list(windows)[index]])
    ended = np.max([vsync, queued, swapped, finished, completed], axis=0)
    deltas, rests = _less_rest(vsync, intended, ended)
    rests[[event.frame for event in unseen]] = False
    at_rest = (TapeEvent(frame, "hidden", AT_REST) for frame in np.flatnonzero(rests).tolist())
    return Tape(
        deltas,
        events=(*unseen, *at_rest),
        cpu_time=_between(began, queued),
        gpu_time=_between(swapped, finished),
        provenance=Provenance(tool="Android gfxinfo"),
        stream=streams[index].label,
        streams=labels,
    )


def _less_rest(vsync: Floats, intended: Floats, ended: Floats) -> tuple[Floats, Mask]:
    """The deltas, and which are rests: Android draws only when something changes.

    An app is at rest from the end of one frame until it intends the next. A frame that then starts
    late counts from when it was intended.
    """
    deltas = np.diff(vsync)
    period = min(float(np.median(deltas)), SLOWEST_ANIMATION)
    rested = (intended[1:] - ended[:-1] > period) & (deltas > 1.5 * period)
    lateness = (vsync - intended)[1:]
    # The frame before the rest may itself have been slow.
    overrun = np.maximum(ended - vsync - 2 * period, 0)[:-1]
    late = rested & (lateness + overrun > period / 2)
    return np.where(late, np.minimum(period + lateness + overrun, deltas), deltas), rested & ~late


def read_latency(path: Path) -> Tape:
    """The middle column is when each frame reached the screen."""
    shown: set[float] = set()
    following: set[float] = set()
    first = True
    for line in _lines(read_text(path, MAX_DUMP, "a SurfaceFlinger dump")):
        times = _times(line.split(maxsplit=3))
        if len(times) == 1:
            first = True
        elif len(times) == 3 and times[1]:
            if not first:
                following.add(times[1])
            shown.add(times[1])
            first = False
    if len(shown) < 2:
        raise FileError("this SurfaceFlinger dump has no frames: check the name of the layer")
    ordered = sorted(shown)
    return Tape(
        np.diff(np.array(ordered) / 1e6),
        description=_ON_SCREEN,
        events=_unseen(ordered, following),
        provenance=Provenance(tool="SurfaceFlinger"),
    )


Window = tuple[str, str, str]
"""A process ID, its package and one of its windows."""


def _windows(text: str) -> tuple[dict[Window, dict[float, list[float]]], dict[Window, set[float]]]:
    """Each window's rows by their Vsync, and the Vsync of each row that is not a dump's first."""
    windows: dict[Window, dict[float, list[float]]] = defaultdict(dict)
    following: dict[Window, set[float]] = defaultdict(set)
    window, first = ("", "", ""), False
    names: list[str] = []
    for line in _lines(text):
        cells = [cell.strip('" ') for cell in re.split("[,;\t]", line.rstrip(",;\t "), maxsplit=99)]
        if process := _PROCESS.match(line):
            window = (process[1], process[2], "")
        elif cells[0] == "Flags" and "Vsync" in cells:
            names, first = cells, True
        elif len(cells) == len(names) and (times := _times(cells)):
            row = dict(zip(names, times, strict=True))
            if vsync := row["Vsync"]:
                windows[window][vsync] = [row.get(name, 0) for name in _COLUMNS]
                if not first:
                    following[window].add(vsync)
                first = False
        elif named := _WINDOW.match(line[:300]):
            window = (*window[:2], named[1])
    return windows, following


def _lines(text: str) -> list[str]:
    limits.refuse_over(text.count("\n"), MAX_DUMP_ROWS, "lines")
    return text.split("\n")


def _times(cells: list[str]) -> list[float]:
    """A row's nanoseconds, with 0 for no time. It is empty if the row is not all numbers."""
    try:
        return [float(time) if 0 < time < PENDING else 0.0 for time in map(int, cells)]
    except ValueError:
        return []


def _between(start: Floats, end: Floats) -> Floats | None:
    """The length of a stage in each frame but the last, which has no delta."""
    return measured(np.where(start > 0, end - start, 0)[:-1], len(start) - 1)


def _unseen(times: list[float], following: set[float]) -> tuple[TapeEvent, ...]:
    """Where two dumps do not overlap, the time between them is not a long frame."""
    return tuple(
        TapeEvent(frame, "hidden", "between two dumps")
        for frame, end in enumerate(times[1:])
        if end not in following
    )
