"""The arithmetic between values and pixels."""

import math
from typing import NamedTuple, Self, TypeVar

from loopscope.tapes.columns import Floats

Value = TypeVar("Value", float, Floats)

SHORTEST_SPAN = 20.0
NARROWEST_RANGE, WIDEST_RANGE = 0.01, 1e9


class Span(NamedTuple):
    """A stretch of time."""

    start: float
    stop: float

    @property
    def length(self) -> float:
        return self.stop - self.start

    def fraction(self, time: Value) -> Value:
        return (time - self.start) / (self.length or 1)

    def clamp(self, time: float) -> float:
        return min(max(time, self.start), self.stop)

    def place(self, time: float) -> float:
        """The fraction, held at 0 or 1 for a time outside."""
        return self.fraction(self.clamp(time))

    def time(self, fraction: float) -> float:
        return self.start + fraction * self.length

    def moved(self, by: float) -> Self:
        return type(self)(self.start + by, self.stop + by)

    def zoomed(self, factor: float, anchor: float) -> Self:
        """`factor` times as long, with `anchor` where it was."""
        length = max(self.length * factor, SHORTEST_SPAN)
        start = anchor - self.fraction(anchor) * length
        return type(self)(start, start + length)

    def within(self, bounds: "Span") -> Self:
        """Moved, and if need be shortened, to fit."""
        length = max(min(self.length, bounds.length), SHORTEST_SPAN)
        start = max(min(self.start, bounds.stop - length), bounds.start)
        return type(self)(start, start + length)


class Range(NamedTuple):
    """The values that a plot's vertical axis covers."""

    bottom: float
    top: float

    @property
    def length(self) -> float:
        return self.top - self.bottom

    def value(self, fraction: float) -> float:
        return self.bottom + fraction * self.length

    def moved(self, by: float) -> Self:
        return type(self)(self.bottom + by, self.top + by)

    def zoomed(self, factor: float, anchor: float) -> Self:
        """`factor` times as tall, with `anchor` where it was."""
        factor = min(max(factor, NARROWEST_RANGE / self.length), WIDEST_RANGE / self.length)
        return type(self)(*(anchor + (end - anchor) * factor for end in self))

    def rounded(self) -> Self:
        """Widened to round ends."""
        step = round_up(self.length / 8)
        return type(self)(math.floor(self.bottom / step) * step, math.ceil(self.top / step) * step)

    def label(self, value: float) -> str:
        """A value on this axis, with the digits that tell it from its neighbours."""
        decimals = max(2 - math.floor(math.log10(self.length)), 0)
        value = round(value, decimals) + 0
        return (f"{value:.3g}" if abs(value) >= 1e5 else f"{value:g}").replace("-", "−")


def round_up(value: float) -> float:
    """The least round number that is not below `value`, and whose half is round too."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(n * power for n in (1, 2, 4, 6, 8, 10) if n * power >= value * (1 - 1e-9))


def clock(milliseconds: float, decimals: int = 0) -> str:
    """A time as 1:02.5, or as 2.5 s within the first minute."""
    minutes, seconds = divmod(round(abs(milliseconds) / 1000, decimals), 60)
    sign = "−" if milliseconds < -1e-6 else ""
    if not minutes:
        return f"{sign}{seconds:.{decimals}f} s"
    lead = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if minutes >= 60 else f"{minutes:.0f}"
    return f"{sign}{lead}:{seconds:0{decimals + 2 + bool(decimals)}.{decimals}f}"


def time_ticks(span: Span, most: int) -> dict[float, str]:
    """Up to `most` round times in a span, with their labels."""
    least = span.length / max(most, 1)
    steps = [n * 10**power for power in range(4) for n in (1, 2, 5)]
    steps += [n * unit for unit in (1000, 60_000) for n in (10, 15, 30, 60, 120, 300)]
    step = min((s for s in steps if s >= least), default=round_up(least / 3.6e6 + 1e-9) * 3.6e6)
    decimals = max(3 - math.floor(math.log10(step)), 0)
    counts = range(math.ceil(span.start / step), math.floor(span.stop / step) + 1)
    return {float(n * step): clock(n * step, decimals) for n in counts}
