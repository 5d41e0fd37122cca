"""Thins any number of frames to a low and a high for each pixel column, so no spike is hidden."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from loopscope.charts.scale import Span
from loopscope.tapes.columns import Floats, Ints

BLOCK = 64
_BY_BLOCKS = 4 * BLOCK  # frames in a column from which a block is well under a pixel wide


class Groups(NamedTuple):
    """Group i is frames bounds[i] up to bounds[i + 1], and lies from x[i] to x[i + 1]."""

    bounds: Ints
    x: Floats
    blocks: bool
    """Every group is made of whole blocks."""


def group(edges: Floats, span: Span, width: int) -> Groups:
    """The frames in view: one to a group where they are wider than a pixel, or else a column."""
    frames = len(edges) - 1
    if frames == 0 or span.stop <= edges[0] or span.start >= edges[-1]:
        return Groups(np.zeros(1, np.int64), np.zeros(1), False)
    times = np.arange(width + 1) * (span.length / width) + span.start
    at = np.searchsorted(edges[1:-1], times, "right")
    counts = at[1:] - at[:-1]
    blocks = bool(at[-1] - at[0] > _BY_BLOCKS * width and counts[counts > 0].min() >= BLOCK)
    # A frame that spans columns ends its own group, so it is not drawn sloping into the next.
    ends = np.append(at[1:][counts == 0], at[-1]) + 1
    if blocks:
        at, ends = at // BLOCK * BLOCK, np.minimum(-(-ends // BLOCK) * BLOCK, frames)
    bounds = np.concatenate((at, ends))
    bounds.sort(kind="stable")
    bounds = bounds[np.concatenate(([True], bounds[1:] != bounds[:-1]))]
    return Groups(bounds, np.clip(span.fraction(edges[bounds]), 0, 1) * width, blocks)


class Curve:
    """A column of a trace, which remembers the extremes of its blocks once they are needed."""

    def __init__(self, values: Floats | Ints) -> None:
        self.values = values

    @cached_property
    def blocks(self) -> tuple[Floats, Floats]:
        starts = np.arange(0, len(self.values), BLOCK)
        return np.minimum.reduceat(self.values, starts), np.maximum.reduceat(self.values, starts)

    def extremes(self, groups: Groups) -> Floats:
        """Two rows: the lowest value in each group, and the highest."""
        bounds, lows, highs = groups.bounds, self.values, self.values
        if groups.blocks:
            bounds, (lows, highs) = -(-bounds // BLOCK), self.blocks
        starts, stop = bounds[:-1], bounds[-1]
        band = np.empty((2, len(starts)))
        seen = lows[bounds[0] : stop]
        if lows is highs and (len(seen) == len(starts) or not (seen != seen[0]).any()):
            band[:] = seen[: len(starts)]  # one frame to a group, or all the same
        elif len(starts):
            band[0] = np.minimum.reduceat(lows[:stop], starts)
            band[1] = np.maximum.reduceat(highs[:stop], starts)
        return band


def outline(x: Floats, band: Floats) -> Floats:
    """The points of one line through every group's extremes, with flat stretches merged."""
    y = band.T.flatten()
    y[2::4], y[3::4] = band[1, 1::2], band[0, 1::2]  # every other group goes the other way
    keep = np.ones(len(y), bool)
    moves = y[1:] != y[:-1]
    np.logical_or(moves[1:], moves[:-1], out=keep[1:-1])
    (kept,) = keep.nonzero()
    points = np.empty((len(kept), 2))
    points[:, 0], points[:, 1] = x[(kept + 1) >> 1], y[kept]
    return points


def plateaus(x: Floats, height: Floats) -> tuple[Floats, Floats, Floats]:
    """The left, right and height of each stretch of one height above zero."""
    starts = np.flatnonzero(np.concatenate(([len(height) > 0], height[1:] != height[:-1])))
    left, right, height = x[starts], np.append(x[starts[1:]], x[-1])[: len(starts)], height[starts]
    return left[height > 0], right[height > 0], height[height > 0]
