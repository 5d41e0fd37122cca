"""The figures that sum up a trace. Pauses are kept out of its speed and its judder."""

import math
from typing import NamedTuple, TypeVar, cast

import numpy as np
from msgspec import Struct

from loopscope.estimates.gaps import hidden_frames
from loopscope.estimates.per_tape import PerTape
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import Floats, Ints, Mask
from loopscope.tapes.tape import INSTANT, Tape

ONE_PERCENT_LOW = "1000 ÷ the mean of the slowest 1% of frames, at least one"
PLAYABLE_FRAME = 1000 / 30  # ms; slow motion is not worth buying a higher rate with
RATE_WEIGHT = 2  # under that rate, a player minds half the frames twice as much as half the speed
SWOLLEN_FRAME = 50.0  # ms of updates, which alone hold a game to 20 fps
SPIRAL_SHARE = 2 / 3  # of a frame, from which updates make it three times as long as it need be
LASTING_SPIRAL = 1500.0  # ms; a loop that is only catching up has finished by then

Column = TypeVar("Column", Floats, Mask, Ints)


class Deltas(Struct, frozen=True):
    median: float
    p99: float
    max: float


class Lost(Struct, frozen=True):
    long_frames: float
    buffer_clamp: float
    update_cap: float

    @property
    def total(self) -> float:
        return self.long_frames + self.buffer_clamp + self.update_cap


class Summary(Struct, frozen=True):
    """None stands for a figure that is not known."""

    frames: int
    duration_ms: float
    delta_ms: Deltas
    fps: float
    one_percent_low_fps: float
    shown_fps: float | None
    dropped_frames: int | None
    updates_per_second: float | None
    speed: float | None
    animation_error_ms: float | None
    display_estimated: bool
    lost_ms: Lost | None
    pauses: int

    def rows(self) -> dict[str, str]:
        """The figures that are known, as people read them."""
        rows = {
            "frames": f"{self.frames:,} in {duration(self.duration_ms)}",
            "drawn": f"{self.fps:.1f} fps",
        }
        if self.dropped_frames:
            rows["shown"] = f"{self.shown_fps:.1f} fps"
            rows["dropped"] = f"{self.dropped_frames:,} of {self.frames:,}"
        rows |= {
            "1% low": f"{self.one_percent_low_fps:.1f} fps",
            "median delta": f"{self.delta_ms.median:.2f} ms",
            "p99 delta": f"{self.delta_ms.p99:.2f} ms",
            "max delta": f"{self.delta_ms.max:.2f} ms",
        }
        if self.speed is not None:
            rows["updates"] = f"{self.updates_per_second:.1f} /s"
            rows["speed"] = f"{self.speed:.3f}×"
        if self.animation_error_ms is not None:
            estimated = " (estimated)" if self.display_estimated else ""
            rows["animation error"] = f"{self.animation_error_ms:.2f} ms{estimated}"
        if self.lost_ms:
            rows["lost: long frames"] = duration(self.lost_ms.long_frames)
            rows["lost: buffer clamp"] = duration(self.lost_ms.buffer_clamp)
            rows["lost: update cap"] = duration(self.lost_ms.update_cap)
        if self.pauses and self.speed is not None:
            rows["pauses left out"] = str(self.pauses)
        return rows


class Score(NamedTuple):
    """The few figures that settings are judged by."""

    speed: float
    animation_error_ms: float
    work_ms: float
    """The mean time that a frame spends on updates."""
    load: float = 0.0
    """The share of all time that updates take."""
    fps: float = 0.0
    longest_ms: float = 0.0
    """The longest freeze."""
    spirals: bool = False
    """Updates pile up, and leave little time for drawing."""
    playability: float = 1.0
    """The speed, with a penalty for frames that come at under a playable rate."""


def duration(milliseconds: float) -> str:
    if milliseconds < 1000:
        return f"{milliseconds:.0f} ms"
    if milliseconds < 120_000:
        return f"{milliseconds / 1000:.1f} s"
    return f"{milliseconds / 60_000:.1f} min"


def counted(trace: Trace, column: Column) -> Column:
    return column[trace.counted] if trace.left_out else column


def score(trace: Trace) -> Score:
    """The tuner calls this for every setting, so it makes few passes over the frames."""
    deltas = counted(trace, trace.raw_delta)
    wall = float(deltas.sum()) if trace.left_out else trace.tape.duration
    if wall < INSTANT:
        return Score(1.0, 0.0, 0.0)
    errors = trace.animation_error[trace.judged]
    error = float(np.abs(errors, out=errors).sum()) / max(len(errors), 1)
    simulated = counted(trace, trace.simulated)
    speed = float(simulated.sum()) / wall
    seconds, longest = _seconds_and_longest_frame(trace.tape)
    fps = int(np.count_nonzero(visible(trace.tape, trace.results.rendered))) / seconds
    longest = max(longest, 1000 / fps) if fps else longest
    if trace.assumed_cost is not None and not np.count_nonzero(trace.assumed_cost):
        return Score(speed, error, 0.0, 0.0, fps, longest, False, speed)
    work = float(counted(trace, trace.update_work).sum())
    rates = PLAYABLE_FRAME / np.maximum(deltas, PLAYABLE_FRAME)
    playability = float((simulated * rates**RATE_WEIGHT).sum()) / wall
    spirals = deltas[counted(trace, spiralling(trace))].sum() > min(LASTING_SPIRAL, wall / 2)
    return Score(
        speed, error, work / len(deltas), work / wall, fps, longest, bool(spirals), playability
    )


def spiralling(trace: Trace) -> Mask:
    """The frames that updates filled, and that then ran as many again. One catch-up is none."""
    work = trace.update_work
    full = np.zeros(len(trace), bool)
    if work.max(initial=0) > SWOLLEN_FRAME:
        full[1:] = work[:-1] > np.maximum(SWOLLEN_FRAME, SPIRAL_SHARE * trace.raw_delta[1:])
        full &= work > SWOLLEN_FRAME
    return full


@PerTape
def _seconds_and_longest_frame(tape: Tape) -> tuple[float, float]:
    deltas = visible(tape, tape.deltas)
    return _seconds(deltas), float(deltas.max(initial=0))


class _Totals(NamedTuple):
    """What adds up over the parts of a run. Those from `wall` on are of its counted frames."""

    drawn: int
    shown: int
    pauses: int
    wall: float
    updates: int
    simulated: float
    errors: float
    judged: int
    lost_long: float
    lost_clamp: float
    lost_cap: float

    @classmethod
    def of(cls, trace: Trace) -> "_Totals":
        results, tape = trace.results, trace.tape
        errors = trace.animation_error[trace.judged] if trace.has_animation_error else np.zeros(0)
        losses = (results.lost_long, results.lost_clamp, results.lost_cap)
        return cls(
            int(np.count_nonzero(visible(tape, results.rendered))),
            0 if tape.display is None else int(np.count_nonzero(visible(tape, trace.drawn))),
            len(trace.left_out),
            float(counted(trace, tape.deltas).sum()),
            int(results.updates.sum(where=trace.counted)) if trace.has_updates else 0,
            float(counted(trace, trace.simulated).sum()) if trace.has_updates else 0.0,
            float(np.abs(errors, out=errors).sum()),
            len(errors),
            *(float(counted(trace, each).sum()) if trace.has_losses else 0.0 for each in losses),
        )


def summarise(trace: Trace) -> Summary:
    total = _Totals._make(map(sum, zip(*map(_Totals.of, trace.parts()), strict=True)))
    deltas, on_screen = visible(trace.tape, trace.raw_delta), trace.tape.display is not None
    seconds, has_time = _seconds(deltas), total.wall >= INSTANT
    spread, one_percent_low = _spread(deltas)
    speed = total.simulated / total.wall if has_time else 1.0
    updates_per_second = 1000 * total.updates / total.wall if has_time else 0.0
    error = total.errors / max(total.judged, 1) if has_time else 0.0
    return Summary(
        frames=len(trace),
        duration_ms=trace.tape.duration,
        delta_ms=spread,
        fps=total.drawn / seconds,
        one_percent_low_fps=one_percent_low,
        shown_fps=total.shown / seconds if on_screen else None,
        dropped_frames=total.drawn - total.shown if on_screen else None,
        updates_per_second=updates_per_second if trace.has_updates else None,
        speed=speed if trace.has_updates else None,
        animation_error_ms=error if trace.has_animation_error else None,
        display_estimated=not on_screen,
        lost_ms=Lost(total.lost_long, total.lost_clamp, total.lost_cap)
        if trace.has_losses
        else None,
        pauses=total.pauses,
    )


def visible(tape: Tape, column: Column) -> Column:
    """Less the frames that were hidden. A freeze stays: the player sat through it."""
    hidden = hidden_frames(tape)
    return cast(Column, np.delete(column, hidden)) if len(hidden) else column


def _seconds(deltas: Floats) -> float:
    total = float(deltas.sum())
    return total / 1000 if total >= INSTANT else math.inf


def _spread(deltas: Floats) -> tuple[Deltas, float]:
    """The usual and the longest deltas, and the 1% low."""
    ordered = np.sort(deltas) if len(deltas) else np.zeros(1)
    slowest = float(ordered[-max(len(ordered) // 100, 1) :].mean())
    median, p99 = (_quantile(ordered, share) for share in (0.5, 0.99))
    return Deltas(median, p99, float(ordered[-1])), 1000 / slowest if slowest >= INSTANT else 0.0


def _quantile(ordered: Floats, share: float) -> float:
    place = share * (len(ordered) - 1)
    low, high = float(ordered[math.floor(place)]), float(ordered[math.ceil(place)])
    return low + (high - low) * (place % 1)
