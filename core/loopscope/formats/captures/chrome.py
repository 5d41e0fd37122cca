"""Chrome DevTools traces: a frame is the animation callbacks after one BeginMainThreadFrame.

The timestamp that callbacks are given is in no event of theirs. It is the time of the display's
tick that the compositor was working on when it asked the main thread for the frame.
"""

from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter

import msgspec
import numpy as np
from msgspec import Raw, Struct

from loopscope.errors import FileError
from loopscope.formats import limits
from loopscope.formats.captures.choices import Choices, Stream, choose_stream
from loopscope.formats.sheets.numbers import LARGEST
from loopscope.tapes.columns import Floats, measured
from loopscope.tapes.provenance import Provenance
from loopscope.tapes.tape import Tape

TICK, REQUEST = "BeginFrame", "RequestMainThreadFrame"
BEGIN, CALLBACK = "BeginMainThreadFrame", "FireAnimationFrame"
REPORT, SENT = "PipelineReporter", "SendBeginMainFrameToCommit"
_ORDER = (TICK, REPORT, SENT, REQUEST, BEGIN, CALLBACK)
_NO_TICKS = (
    f"This trace lacks {TICK} events, so the deltas are between the times that frames began to "
    "run. The timestamps that the game was given are more even."
)


class Event(Struct, gc=False):
    name: str = ""
    ph: str = ""
    pid: int | str = 0
    tid: int | str = 0
    ts: float = 0.0
    dur: float = 0.0
    args: Raw = Raw(b"{}")
    id2: Raw = Raw(b"")
    """What the stages of one report share."""


class Data(Struct):
    frame: str = ""


class Arguments(Struct, rename="camel"):
    data: Data | None = None
    layer_tree_id: int | None = None


class Trace(Struct, rename="camel"):
    trace_events: list[Event]


@dataclass(slots=True)
class Frame:
    """Times are in µs."""

    start: float
    given: float | None
    work: float = 0.0


class Ticks:
    """Follows the compositors, to tell which tick the main thread's next frame belongs to.

    A report begins at its tick, so it is exact. Without reports, the tick is taken to be the last
    before the request, which is one too late if the compositor itself was delayed.
    """

    def __init__(self) -> None:
        self._reports: dict[object, float] = {}
        self._sent: dict[object, float | None] = {}
        self._latest: dict[object, float] = {}
        self._requested: dict[object, float | None] = {}
        self._early: set[object] = set()

    def see(self, event: Event, tree: int | None) -> None:
        compositor, report = (event.pid, tree), (event.pid, bytes(event.id2))
        if event.name == REPORT:
            self._reports[report] = event.ts
        elif event.name == SENT:
            self._sent[event.pid] = self._reports.get(report)
        elif event.name == TICK:
            self._latest[compositor] = event.ts
            self._early.discard(compositor)
        elif compositor not in self._early:
            self._requested[compositor] = self._latest.get(compositor)

    def take(self, pid: int | str, tree: int | None) -> float | None:
        compositor = pid, tree
        if compositor not in self._requested:
            self._early.add(compositor)  # a frame can begin before its request is written down
        requested = self._requested.pop(compositor, self._latest.get(compositor))
        return self._sent.pop(pid, None) or requested


Frames = dict[tuple[int | str, int | str, str], list[Frame]]
"""The frames of each process, thread and document."""


def read_chrome(text: bytearray, choices: Choices) -> Tape:
    try:
        events = _events(text)
        callbacks, begins = _frames(events)
    except msgspec.DecodeError as error:
        raise FileError(f"not a valid Chrome trace: {error}") from None
    name, found = (CALLBACK, callbacks) if callbacks else (BEGIN, begins)
    if not begins and sum(event.name == CALLBACK for event in events) > 1:
        raise FileError(
            f"this trace has no {BEGIN} events to tell its frames apart: record it in Chrome's "
            "Performance panel, or add the category disabled-by-default-devtools.timeline.frame"
        )
    if not found:
        raise FileError(
            "this JSON has no animation frames: record the page in Chrome's Performance panel "
            "while it animates"
        )
    limits.refuse_over(len(found), limits.MAX_STREAMS, "streams")
    streams = [
        Stream(f"{name} pid {pid} tid {tid} {page}".strip(), len(rows), name, str(pid))
        for (pid, tid, page), rows in found.items()
    ]
    index, labels = choose_stream(streams, choices.stream)
    frames = list(found.values())[index]
    times, description = _timestamps(frames)
    work = np.array([frame.work for frame in frames[:-1]]) / 1000
    return Tape(
        np.diff(times) / 1000,
        description=description,
        cpu_time=measured(work, len(work)),
        provenance=Provenance(tool="Chrome trace"),
        stream=streams[index].label,
        streams=labels,
    )


def _events(text: bytearray) -> list[Event]:
    end = text[-100:].rstrip()
    if text[:100].lstrip().startswith(b"[") and not end.endswith(b"]"):
        text = text.rstrip(b", \r\n") + b"]"  # the format lets a writer leave the array open
    decoded = msgspec.json.decode(text, type=Trace | list[Event])
    events = decoded if isinstance(decoded, list) else decoded.trace_events
    events = [
        e for e in events if e.name in _ORDER and e.ph not in ("E", "e") and abs(e.ts) < LARGEST
    ]
    events.sort(key=lambda event: _ORDER.index(event.name))  # for events of the same microsecond
    return sorted(events, key=attrgetter("ts"))


def _frames(events: list[Event]) -> tuple[Frames, Frames]:
    """The frames that ran callbacks, and all that began. Streams of one frame are left out."""
    callbacks: Frames = defaultdict(list)
    begins: Frames = defaultdict(list)
    ticks = Ticks()
    latest: dict[object, int] = {}
    for event in events:
        arguments = msgspec.json.decode(event.args, type=Arguments)
        begun = begins[event.pid, event.tid, ""]
        if event.name == BEGIN:
            begun.append(Frame(event.ts, ticks.take(event.pid, arguments.layer_tree_id)))
        elif event.name != CALLBACK:
            ticks.see(event, arguments.layer_tree_id)
        elif begun:
            stream = (event.pid, event.tid, arguments.data.frame if arguments.data else "")
            if latest.get(stream) != len(begun):
                latest[stream] = len(begun)
                callbacks[stream].append(Frame(event.ts, begun[-1].given))
            callbacks[stream][-1].work += event.dur
    return _moving(callbacks), _moving(begins)


def _moving(frames: Frames) -> Frames:
    return {stream: rows for stream, rows in frames.items() if len(rows) > 1}


def _timestamps(frames: list[Frame]) -> tuple[Floats, str]:
    """What each frame was given, and a warning if the trace does not tell."""
    starts = np.array([frame.start for frame in frames])
    given = np.array([frame.given for frame in frames], float)
    # Chrome leaves out the odd tick, most often at either end of a trace.
    known = ~np.isnan(given) & (np.diff(given, prepend=-np.inf) != 0)
    if known.sum() <= max(len(frames) / 2, 1):
        return starts, _NO_TICKS
    usual_delay = np.median((starts - given)[known])
    return np.maximum.accumulate(np.where(known, given, starts - usual_delay)), ""
