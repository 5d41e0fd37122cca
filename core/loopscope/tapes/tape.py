"""A tape in memory: a plain record, which holds no guesses."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from loopscope.errors import FileError
from loopscope.loops.loop import Loop
from loopscope.policies import State
from loopscope.tapes.columns import LONGEST_DELTA, Floats, Ints, Mask, Results, latest_where
from loopscope.tapes.events import MARKER, Marker, TapeEvent, between
from loopscope.tapes.origin import Origin
from loopscope.tapes.provenance import Provenance

MAX_FRAMES = 100_000_000  # almost five days at 240 Hz
MAX_UPDATES = 2_000_000_000
MAX_DURATION = 14 * 86_400_000.0
INSTANT = 1e-6  # a shorter time is no time, and too small to divide by
WORK_COLUMNS = ("cpu_time", "gpu_time", "present_time", "sleep_time")
OPTIONAL_INPUTS = ("display", "render_cost", "lead", *WORK_COLUMNS)


class Change(NamedTuple):
    """The loop in force from `frame` on, and its state there if that does not follow."""

    frame: int
    loop: Loop
    state: State | None = None


def changes_between(changes: tuple[Change, ...], start: int, stop: int) -> tuple[Change, ...]:
    """The loops of frames `start` up to `stop`, counted from `start`."""
    earlier = [change for change in changes if change.frame <= start][-1:]
    first = [Change(0, c.loop, c.state if c.frame == start else None) for c in earlier]
    later = [c._replace(frame=c.frame - start) for c in changes if start < c.frame < stop]
    return (*first, *later)


@dataclass(frozen=True, eq=False)
class Tape:
    """Raw deltas, and whatever else is known about the frames. Times are in milliseconds."""

    deltas: Floats
    name: str = ""
    description: str = ""
    changes: tuple[Change, ...] = ()
    events: tuple[TapeEvent, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    display: Floats | None = None
    """The display interval that ends at each frame; 0 if the frame never reached the screen."""
    render_cost: Floats | None = None
    lead: Floats | None = None
    cpu_time: Floats | None = None
    gpu_time: Floats | None = None
    present_time: Floats | None = None
    sleep_time: Floats | None = None
    """These four are spent within the frame's delta."""
    update_costs: Floats | None = None
    """One value for each update in `results`, in order."""
    rendered: Mask | None = None
    """Which frames were drawn, on a tape that has no results to say so."""
    results: Results | None = None

    hz: float | None = None
    """The rate that frames were meant to come at, until a `rate` event says otherwise."""
    engine: str = ""
    language: str = ""
    origin: Origin = field(default_factory=Origin)
    stream: str = ""
    streams: tuple[str, ...] = ()
    """The streams of the capture that this came from."""
    first_frame: int = field(default=0, repr=False)
    start_time: float = field(default=0.0, repr=False)
    """Where this lies in the tape that it was sliced from."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "deltas", np.ascontiguousarray(self.deltas, np.float64))

    def __len__(self) -> int:
        return len(self.deltas)

    def __bool__(self) -> bool:
        return True

    def checked(self) -> Self:
        """This tape, if its deltas are possible and within the limits."""
        deltas = self.deltas
        if len(deltas) > MAX_FRAMES:
            raise FileError(f"a tape may have up to {MAX_FRAMES:,} frames, not {len(deltas):,}")
        if len(deltas) and not (deltas.min() >= 0 and deltas.max() <= LONGEST_DELTA):
            frame = int(np.argmin((deltas >= 0) & (deltas <= LONGEST_DELTA)))
            raise FileError(
                f"frame {frame} has a delta of {deltas[frame]:g} ms; it must be from 0 to one day"
            )
        if self.duration > MAX_DURATION:
            raise FileError("a tape may last up to 14 days, and this one is longer")
        return self

    @property
    def loop(self) -> Loop | None:
        """The loop that the tape ends with, if it names one."""
        return self.changes[-1].loop if self.changes else None

    def track(self, kind: str) -> list[TapeEvent]:
        """The events of one kind, by frame."""
        found = (event for event in self.events if event.kind == kind)
        return sorted(found, key=lambda event: event.frame)

    @property
    def markers(self) -> tuple[Marker, ...]:
        return tuple(Marker(event.frame, event.text) for event in self.track(MARKER))

    def with_markers(self, markers: Iterable[Marker]) -> Self:
        """This tape with other markers, and the rest of its events as they are."""
        others = (event for event in self.events if event.kind != MARKER)
        return replace(self, events=(*others, *(marker.event for marker in markers)))

    @cached_property
    def duration(self) -> float:
        return float(self.deltas.sum())

    @cached_property
    def edges(self) -> Floats:
        """Frame i lasts from edges[i] to edges[i + 1]."""
        edges = np.concatenate(([self.start_time], self.deltas))
        return np.cumsum(edges, out=edges)

    @cached_property
    def cost_bounds(self) -> Ints:
        """Frame i's costs are update_costs[bounds[i] : bounds[i + 1]]."""
        assert self.results is not None
        return np.concatenate(([0], np.cumsum(self.results.updates)))

    @cached_property
    def mean_update_cost(self) -> Floats | None:
        """Each frame's mean. A frame that ran no update takes that of the last one that did."""
        if self.update_costs is None or self.results is None or not len(self.update_costs):
            return None
        ran: Mask = self.results.updates > 0
        mean = np.zeros(len(self))
        mean[ran] = np.add.reduceat(self.update_costs, self.cost_bounds[:-1][ran])
        mean[ran] /= self.results.updates[ran]
        return mean[latest_where(ran)]

    def slice(self, start: int, stop: int) -> Self:
        """Frames `start` up to `stop`. `replay.excerpt` also finds the loop's state there."""
        inputs: dict[str, Any] = {
            name: column[start:stop]
            for name in (*OPTIONAL_INPUTS, "rendered")
            if (column := getattr(self, name)) is not None
        }
        if self.update_costs is not None and self.results is not None:
            # Counted from the end, which is where the slices of a growing recording lie.
            total, updates = len(self.update_costs), self.results.updates
            inputs["update_costs"] = self.update_costs[
                total - updates[start:].sum() : total - updates[stop:].sum()
            ]
        # What happened after the last frame, such as a hang, stays with the end of the tape.
        events = between(self.events, start, stop if stop < len(self) else math.inf)
        return replace(
            self,
            deltas=self.deltas[start:stop],
            changes=changes_between(self.changes, start, stop),
            events=tuple(events),
            results=self.results and self.results.rows(start, stop),
            first_frame=self.first_frame + start,
            start_time=self.start_time + float(self.deltas[:start].sum()),
            **inputs,
        )
