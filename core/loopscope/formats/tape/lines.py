"""The lines of a .tape file, which docs/tapes.md specifies."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from loopscope.errors import FileError
from loopscope.loops.frame import WAITING
from loopscope.loops.loop import Loop
from loopscope.policies import Policy, State
from loopscope.tapes.columns import DEFAULTS, LONGEST_DELTA
from loopscope.tapes.events import MARKER, TapeEvent
from loopscope.tapes.origin import Origin
from loopscope.tapes.provenance import Kind

FORMAT = "loopscope-tape"
VERSION = 2

Times = Sequence[Annotated[float, Meta(ge=0, le=LONGEST_DELTA)]]
Numbers = Sequence[Annotated[float, Meta(ge=-1e15, le=1e15)]]
Counts = Sequence[Annotated[int, Meta(ge=0, le=2**36)]]
Rate = Annotated[float, Meta(ge=0.1, le=10_000)]
FrameNumber = Annotated[int, Meta(ge=0, le=2**40)]


class Version(Struct):
    """All that a header of any version is sure to have."""

    format: str
    version: int


class Header(Version, omit_defaults=True):
    name: str | None = ""
    description: str | None = ""
    hz: Rate | None = None
    source: str = ""
    engine: str = ""
    language: str = ""
    provenance: Kind | None = None
    """Left out where it follows from the columns."""
    origin: Any = None
    """Read with `read_origin`."""


class _Line(Struct, tag_field="type", omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


class LoopLine(_Line, tag="loop"):
    """Applies from the next frame on."""

    policy: str
    settings: dict[str, Any] = {}
    state: dict[str, Any] | None = None


class AboutLine(_Line, tag="about"):
    """What a recorder learnt after it wrote the header."""

    name: str | None = None
    description: str | None = None
    hz: Rate | None = None
    source: str | None = None
    engine: str | None = None
    language: str | None = None


class MarkerLine(_Line, tag="marker"):
    frame: FrameNumber
    text: str

    @property
    def event(self) -> TapeEvent:
        return TapeEvent(self.frame, MARKER, self.text)


class EventLine(_Line, tag="event"):
    frame: FrameNumber
    kind: str
    text: str = ""
    data: dict[str, Any] = {}

    @property
    def event(self) -> TapeEvent:
        return TapeEvent(self.frame, self.kind, self.text, self.data)


class Frames(_Line, tag="frames"):
    """A chunk of columns. One that is left out takes its value from DEFAULTS, or else 0."""

    raw_delta: Times
    display: Times = ()
    render_cost: Times = ()
    lead: Times = ()
    cpu_time: Times = ()
    gpu_time: Times = ()
    present_time: Times = ()
    sleep_time: Times = ()
    accepted: Numbers = ()
    smoothed: Numbers = ()
    frame_delta: Numbers = ()
    step: Times = ()
    threshold: Numbers = ()
    updates: Counts = ()
    deferred: Counts = ()
    stop: Sequence[Annotated[int, Meta(ge=0, le=WAITING)]] = ()
    time_buffer: Numbers = ()
    lost_long: Numbers = ()
    lost_clamp: Numbers = ()
    lost_cap: Numbers = ()
    adjustment: Numbers = ()
    rendered: Sequence[bool] = ()
    alpha: Numbers = ()
    shown: Numbers = ()
    update_costs: Times = ()


Line = LoopLine | AboutLine | MarkerLine | EventLine | Frames
COLUMNS = tuple(name for name in Frames.__struct_fields__ if name != "update_costs")
_ALWAYS = ("raw_delta", "updates", "shown", "update_costs")  # their presence says what is known


def encode(line: Struct) -> bytes:
    return msgspec.json.encode(line) + b"\n"


def header_line(
    name: str = "", description: str = "", hz: float | None = None, source: str = "", **more: Any
) -> bytes:
    return encode(Header(FORMAT, VERSION, name, description, hz, source, **more))


def event_line(event: TapeEvent) -> bytes:
    if event.kind == MARKER and not event.data:
        return encode(MarkerLine(event.frame, event.text))
    return encode(EventLine(event.frame, event.kind, event.text, event.data))


def frames_line(columns: Mapping[str, Sequence[Any]]) -> bytes:
    """A chunk, less the columns that say nothing."""

    def needed(name: str, values: Sequence[Any]) -> bool:
        fallback = DEFAULTS.get(name, 0)
        if isinstance(fallback, str):
            return values != columns.get(fallback)
        return name in _ALWAYS or values.count(fallback) != len(values)

    return encode(Frames(**{name: v for name, v in columns.items() if needed(name, v)}))


def loop_line(loop: Loop, state: State | None = None) -> bytes:
    if state is None:
        return encode(LoopLine(loop.name, loop.values))
    fields = msgspec.structs.asdict(state)
    for name, value in fields.items():
        if isinstance(value, list):
            used = max((index + 1 for index, item in enumerate(value) if item), default=0)
            fields[name] = value[:used]
    return encode(LoopLine(loop.name, loop.values, fields))


def read_origin(stored: object) -> Origin:
    """Headers may hold keys of other tools' own, so one that is not ours refuses no tape."""
    try:
        return msgspec.convert(stored, Origin)
    except msgspec.ValidationError:
        return Origin()


def read_state(policy: Policy, fields: dict[str, Any]) -> State:
    """A stored state, with its lists padded to their fixed lengths."""
    state, fresh = msgspec.convert(fields, policy.state, strict=False), policy.state()
    for name in state.__struct_fields__:
        if isinstance(value := getattr(state, name), list):
            room = getattr(fresh, name)
            if len(value) > len(room):
                raise FileError(f"the state's {name} may have up to {len(room)} values")
            value += [type(room[0])()] * (len(room) - len(value))
    return state
