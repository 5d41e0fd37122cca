"""Readings of what a loop did with its frames: its speed, and how its updates fell."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.advice import has_own_loop
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._evidence import BLOCK, Blocks
from loopscope.analysis.findings._finding import Severity
from loopscope.analysis.thresholds import START_UP_FRAMES, WRONG_SPEED
from loopscope.loops.loop import Loop
from loopscope.tapes.columns import Floats, Mask

FAR_OFF = 0.1  # a speed that is wrong even if it lasts only one block
LASTING_BLOCKS = 5  # a smaller error must hold for most of these
LASTING_ERROR = 0.025  # a little over the wrong speed, so that noise does not tip it
SMALL_BACKLOG = 4  # steps; a loop that owes fewer is about to pay, and is not yet slow
EVEN_SPREAD = 0.1  # of a step, within which the frames of an even block lie on average
_ALL = slice(None)


class Cadence(NamedTuple):
    """For each block, how updates fell on its drawn frames, where whole steps are drawn."""

    frames: Floats
    ratio: Floats
    """Steps due per drawn frame."""
    fewer: Floats
    more: Floats
    """Frames that ran fewer or more than the nearest whole number."""
    even: Mask
    """Frames came at a steady rate."""
    odd: Mask
    """For each frame, whether it is one of `fewer` or `more`."""

    @property
    def drift(self) -> Floats:
        return self.ratio - np.maximum(np.rint(self.ratio), 1)


def _growth(column: Floats, rows: slice) -> Floats:
    return np.diff(column[rows], prepend=column[rows.start - 1] if rows.start else 0)


def _cadence(blocks: Blocks, seen: Mask, span: Floats, step: Floats, updates: Floats) -> Cadence:
    due = np.divide(span, step, out=np.zeros(len(seen)), where=seen)
    frames = blocks.total(seen)
    ratio = blocks.total(due) / np.maximum(frames, 1)
    due -= blocks.by_frame(ratio)
    spread = blocks.total(np.abs(due, out=due) * seen) / np.maximum(frames, 1)
    nearest = blocks.by_frame(np.maximum(np.rint(ratio), 1))
    fewer, more = seen & (updates < nearest), seen & (updates > nearest)
    even = spread < EVEN_SPREAD
    return Cadence(frames, ratio, blocks.total(fewer), blocks.total(more), even, fewer | more)


class LoopEvidence(FrameEvidence):
    def label(self, frame: int, *names: str) -> str:
        """The name of the first of these settings that the loop has."""
        declared = loop.declared if (loop := self.trace.loop_at(frame)) else {}
        found = (declared[name] for name in names if name in declared)
        return next((each.named if self.has_engine_names else each.title for each in found), "")

    def describe(self, loop: Loop, name: str) -> str:
        """One setting within a sentence, as in "the clamp (max_delta) of 250 ms"."""
        setting = loop.declared[name]
        label = setting.named if self.has_engine_names else setting.title
        return f"the {label} of {setting.show(loop.values[name])}"

    @property
    def has_engine_names(self) -> bool:
        return not (self.trace.mode == "observed" and has_own_loop(self.tape))

    @cached_property
    def playing(self) -> Mask:
        """The calm frames on which the simulation was not stopped."""
        return self.calm & self.trace.counted

    @cached_property
    def speed(self) -> Floats:
        """Each block's speed over the intended one, less what hitches and smoothing did to it."""
        results = self.results
        gained = self._gained + self._scaled_total(
            lambda rows: results.accepted[rows] - results.smoothed[rows]
        )
        if (results.time_buffer > results.threshold).any():
            backlog = results.time_buffer - results.threshold
            np.maximum(backlog, 0, out=backlog)
            gained += self.total_of(lambda rows: self._excused(backlog, rows))
        frames = self.total(self.playing)
        enough = (self._wall > BLOCK / 10) | ((self._wall > 0) & (frames > START_UP_FRAMES))
        return np.where(enough, gained / np.maximum(self._wall, 1e-9), 1.0)

    def _excused(self, backlog: Floats, rows: slice) -> Floats:
        """Working off a backlog is not running fast, nor is building a small one running slow."""
        growth = _growth(backlog, rows)
        growth[(growth > 0) & (backlog[rows] >= SMALL_BACKLOG * self.results.step[rows])] = 0
        return growth * self.playing[rows]

    def off_speed(self, direction: int) -> Mask:
        """Blocks that are too fast (1) or too slow (-1): far off, or a little off for long."""
        seen = np.divide(self._gained, self._wall, np.ones(len(self._wall)), where=self._wall > 0)
        # Smoothing can put off a loss until frames that look right: the player must see it too.
        error = np.minimum((self.speed - 1) * direction, (seen - 1) * direction + WRONG_SPEED)
        error *= ~self.overloaded
        if not self.trace.has_buffer:
            error = self._less_whole_steps(error)
        wide = np.pad(error, LASTING_BLOCKS // 2, "symmetric" if len(error) > 1 else "edge")
        lasting = np.median(np.lib.stride_tricks.sliding_window_view(wide, LASTING_BLOCKS), axis=1)
        off: Mask = (error > FAR_OFF) | ((error > WRONG_SPEED) & (lasting > LASTING_ERROR))
        return off

    def speed_in(self, blocks: Mask, frames: Mask | None = None) -> float:
        """The speed that the player saw, hitches and all: over the whole run it is the run's."""
        counted, trace = self.trace.counted if frames is None else frames, self.trace
        wall = float(self.total(self._scaled(trace.raw_delta) * counted)[blocks].sum())
        return float(self.total(trace.simulated * counted)[blocks].sum()) / (wall or 1)

    def severity_of(self, speed: float) -> Severity:
        if abs(speed - 1) > thresholds.VERY_WRONG_SPEED:
            return "error"
        # Every game that steps by the frame is off by what its engine's timer is.
        timers_fault = self.trace.mode == "observed" and abs(speed - 1) <= thresholds.NOTICED_SPEED
        return "info" if timers_fault else "warning"

    @cached_property
    def cadence(self) -> Cadence:
        seen, step = self._whole_steps_drawn(), self.results.step
        span = self._since_last_drawn(self._scaled(self.trace.display.intervals))
        updates = self._since_last_drawn(self.results.updates)
        parts = [
            _cadence(blocks, seen[rows], span[rows], step[rows], updates[rows])
            for rows, blocks in self.batches()
        ]
        return Cadence._make(map(np.concatenate, zip(*parts, strict=True)))

    def _whole_steps_drawn(self) -> Mask:
        """The frames that draw a whole fixed step."""
        trace, results = self.trace, self.results
        sound = (np.abs(self.speed - 1) < WRONG_SPEED) & ~self.overloaded
        sound &= self.total(results.alpha != 1) == 0
        seen: Mask = trace.judged & ~self.long & (results.step > 0) & self.by_frame(sound)
        seen[1:] &= results.step[1:] == results.step[:-1]
        seen[:START_UP_FRAMES] = False
        return seen

    def _since_last_drawn(self, column: np.ndarray) -> np.ndarray:
        """A column with the values of frames that were not drawn added to the next that was."""
        if self.trace.drawn.all():
            return column
        drawn, gathered = np.flatnonzero(self.trace.drawn), np.zeros(len(column))
        gathered[drawn] = np.diff(np.cumsum(column)[drawn], prepend=0)
        return gathered

    def _less_whole_steps(self, error: Floats) -> Floats:
        """With no buffer to read, a block may be a step short, and the next a step over."""
        steps = self.total(self.results.step * self.playing) / np.maximum(
            self.total(self.playing), 1
        )
        ripple = steps / np.maximum(self._wall, 1e-9)
        overall = abs(float(self._gained.sum()) / (float(self._wall.sum()) or 1) - 1)
        return error if overall > WRONG_SPEED else error - ripple

    @cached_property
    def _wall(self) -> Floats:
        return self._scaled_total(lambda rows: self.trace.raw_delta[rows])

    @cached_property
    def _gained(self) -> Floats:
        """The game time that each block's playing frames moved on by."""
        progress = self.trace.progress
        return self.total_of(lambda rows: _growth(progress, rows) * self.playing[rows])

    def _scaled(self, column: Floats, rows: slice = _ALL) -> Floats:
        return column if self.trace.time_scale is None else column * self.trace.time_scale[rows]

    def _scaled_total(self, column: Callable[[slice], Floats]) -> Floats:
        return self.total_of(lambda rows: self._scaled(column(rows), rows) * self.playing[rows])
