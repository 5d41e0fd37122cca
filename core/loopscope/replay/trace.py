"""A trace: a column for each quantity and a row for each frame. Plots are drawn from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from loopscope.errors import SettingError
from loopscope.estimates.display import Display, display_of
from loopscope.estimates.gaps import pauses, stops
from loopscope.loops.frame import Frame
from loopscope.loops.loop import Loop
from loopscope.replay.speed_window import speed_window
from loopscope.tapes.columns import Floats, Ints, Mask, Results, constant
from loopscope.tapes.provenance import WHAT_IFS, Kind, Provenance
from loopscope.tapes.tape import INSTANT, MAX_FRAMES, Change, Tape, changes_between


@dataclass(frozen=True, eq=False)
class Trace:
    tape: Tape
    """The frames that came in."""
    results: Results
    changes: tuple[Change, ...]
    """The loops that made the results; none where the loop is not known."""
    mode: Kind
    assumed_cost: Floats | None = None
    """The cost of an update on each frame, or on all, where it is not as recorded."""

    def __len__(self) -> int:
        return len(self.tape)

    def __bool__(self) -> bool:
        return True

    @property
    def loop(self) -> Loop | None:
        return self.loop_at(len(self))

    def loop_at(self, frame: int) -> Loop | None:
        return next((c.loop for c in reversed(self.changes) if c.frame <= frame), None)

    @property
    def what_if(self) -> bool:
        """Whether the results come from a loop, cost or machine that was chosen, not measured."""
        return self.mode in WHAT_IFS or self.tape.provenance.what_if

    @property
    def has_updates(self) -> bool:
        """False for frame times alone, which have no speed, no updates and no buffer."""
        return self.mode != "measured"

    @cached_property
    def has_buffer(self) -> bool:
        """Whether it is known what the loop did between a delta and its updates."""
        return self.has_updates and (self.mode != "observed" or bool(self.results.threshold.any()))

    @property
    def has_losses(self) -> bool:
        """Whether it is known how much time the loop dropped."""
        return self.has_buffer or bool(self.changes)

    @property
    def has_animation_error(self) -> bool:
        return self.has_updates or self.tape.display is not None

    @property
    def display(self) -> Display:
        return display_of(self.tape)

    @property
    def raw_delta(self) -> Floats:
        return self.tape.deltas

    @cached_property
    def simulated(self) -> Floats:
        return self.results.updates * self.results.step

    @cached_property
    def lost(self) -> Floats:
        causes = (self.results.lost_long, self.results.lost_clamp, self.results.lost_cap)
        some = [column for column in causes if column.any()]  # seldom more than one
        return reduce(np.add, some) if some else constant(0, len(self))

    @cached_property
    def update_cost(self) -> Floats:
        """The mean cost of an update on each frame; 0 where it is not known."""
        known = self.tape.mean_update_cost if self.assumed_cost is None else self.assumed_cost
        return np.broadcast_to(0.0 if known is None else known, len(self))

    @property
    def update_work(self) -> Floats:
        """The time that each frame's updates took. It is part of the next frame's delta."""
        return self.update_cost * self.results.updates

    @property
    def progress(self) -> Floats:
        """Game time at each frame, less the ripple that whole steps put on it."""
        progress = np.cumsum(self.simulated)
        progress += np.minimum(self.results.time_buffer, self.results.threshold)
        return progress

    @cached_property
    def speed(self) -> Floats:
        """Game time ÷ wall time over the last half second."""
        if not self.has_updates:
            return constant(np.nan, len(self))
        back, elapsed = speed_window(self.tape)
        gained = self.progress
        gained -= gained[back - 1]
        speed = np.divide(gained, elapsed, out=np.ones(len(self)), where=elapsed >= INSTANT)
        if len(self) > 1:
            speed[0] = speed[1]  # the first frame has nothing before it
        return speed

    @cached_property
    def drawn(self) -> Mask:
        """The frames that reached the screen."""
        return self.results.rendered & (self.display.intervals > 0)

    @cached_property
    def animation_error(self) -> Floats:
        """Change in shown time less the display time since the last drawn frame; else 0."""
        error, shown = np.zeros(len(self)), self.results.shown
        intervals = self.display.intervals
        if (scale := self.time_scale) is not None:
            intervals = intervals * scale
        if np.count_nonzero(self.drawn) == len(self):
            np.subtract(shown[1:], shown[:-1], out=error[1:])
            error[1:] -= intervals[1:]
        elif len(drawn := np.flatnonzero(self.drawn)) > 1:
            between = np.add.reduceat(intervals[1 : drawn[-1] + 1], drawn[:-1])
            error[drawn[1:]] = np.diff(shown[drawn]) - between
        if self._first_is_judged and self.drawn.any():
            first = int(self.drawn.argmax())
            error[first] = self.raw_delta[: first + 1].sum() - intervals[first]
        return error

    @property
    def _first_is_judged(self) -> bool:
        """A capture's first row knows the frame before it, as a run's first does not."""
        return (
            self.mode == "measured" and self.tape.display is not None and not self.tape.first_frame
        )

    @cached_property
    def time_scale(self) -> Floats | None:
        """The intended speed on each frame, if it is ever other than 1."""
        scales = [change.loop.time_scale for change in self.changes]
        if all(scale == 1 for scale in scales):
            return None
        starts = [min(change.frame, len(self)) for change in self.changes]
        return np.repeat(scales, np.diff([*starts, len(self)]))

    @cached_property
    def pause_spans(self) -> list[tuple[int, int]]:
        """Each pause, with the frames after it that work off what it left in the buffer."""
        buffer, spans = self.results.time_buffer, []
        for pause in pauses(self.tape).tolist():
            usual = (buffer[pause - 1] if pause else 0) + self.results.threshold[pause]
            stop = pause + 1
            while stop < len(self) and buffer[stop - 1] > max(usual, buffer[stop]):
                stop += 1
            spans.append((pause, stop))
        return spans

    @cached_property
    def left_out(self) -> list[tuple[int, int]]:
        """The pauses and, in a game seen from outside, the periods with no update."""
        return [*self.pause_spans, *(stops(self.tape) if self.mode == "observed" else ())]

    @cached_property
    def counted(self) -> Mask:
        """The frames that speed and judder are taken over: all but those left out."""
        counted = np.ones(len(self), bool)
        for start, stop in self.left_out:
            counted[start:stop] = False
        return counted

    @cached_property
    def judged(self) -> Mask:
        """The counted frames that have an animation error."""
        judged = self.drawn & self.counted if self.left_out else self.drawn.copy()
        starts = [start for start, _ in self.pause_spans]
        for start in starts if self._first_is_judged else (0, *starts):
            # Nothing is drawn before the first frame, and a pause may end on a frame not drawn.
            if start < len(self):
                judged[start + int(self.drawn[start:].argmax())] = False
        return judged

    def frame(self, index: int) -> Frame:
        """The record of one frame."""
        tape = self.tape
        frame = Frame(
            float(tape.deltas[index]),
            **{name: column[index].item() for name, column in self.results._asdict().items()},
        )
        frame.update_time = frame.updates * float(self.update_cost[index])
        frame.render_cost = 0.0 if tape.render_cost is None else float(tape.render_cost[index])
        return frame

    def frame_at(self, time: float) -> int:
        """The frame that spans `time`, or the nearest."""
        return max(min(int(np.searchsorted(self.tape.edges, time)) - 1, len(self) - 1), 0)

    def slice(self, start: int, stop: int) -> "Trace":
        tape = self.tape.slice(start, stop)
        if self.tape.display is None:
            # The estimate is made once, from the whole tape.
            display_of.known[tape] = Display(self.display.intervals[start:stop], estimated=True)
        changes = changes_between(self.changes, start, stop)
        cost = None if self.assumed_cost is None else self.update_cost[start:stop].copy()
        return Trace(tape, self.results.rows(start, stop), changes, self.mode, cost)

    def parts(self) -> Iterator["Trace"]:
        """The trace in pieces that fit in memory."""
        yield self

    def to_tape(self) -> Tape:
        """A tape that holds these results, and says where they came from."""
        if self.results is self.tape.results or self.mode in ("measured", "observed"):
            return self.tape
        updates: Ints = self.results.updates
        costs = self.tape.update_costs
        recorded = self.tape.results and np.array_equal(self.tape.results.updates, updates)
        if self.assumed_cost is not None or not recorded:
            if self.update_cost.any() and updates.sum() > MAX_FRAMES:
                raise SettingError(f"a replay can keep the costs of up to {MAX_FRAMES:,} updates")
            costs = np.repeat(self.update_cost, updates) if self.update_cost.any() else None
        return replace(
            self.tape,
            changes=self.changes,
            results=self.results,
            provenance=Provenance(self.mode, self.tape.provenance.tool),
            rendered=None,
            update_costs=costs,
        )
