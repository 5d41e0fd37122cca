"""Sorts a run's odd frames by the pattern that explains them, so that none is reported twice."""

import weakref
from functools import cached_property

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import _patterns as patterns
from loopscope.analysis.findings._causes import main_causes
from loopscope.analysis.findings._evidence import Evidence
from loopscope.analysis.findings.frames import busy_machine
from loopscope.estimates.refresh import GRID_TOLERANCE, on_grid
from loopscope.tapes.columns import Ints, Mask

MOSTLY = 0.6  # of a run; a cycle that fills this much also explains the rows that strays broke
SCATTERED_SHARE = 0.1  # of a run; less is a rough patch, whose long frames speak for themselves
TIMESTAMP_CORRECTION = 0.3  # between the 0 of work that varies and the 0.5 of a noisy clock
PAIRED_SHARE = 0.4  # of the long frames; among frames that merely vary, some pair up by chance
ON_GRID_SHARE = 0.8  # of the long frames, if they wait for refreshes
COMMON = 0.05  # of the frames; waits of three refreshes that come this often are not hitches
EXACT = 1e-9  # of a value: no clock gives the same time twice so exactly
MOST_WHOLE_STEPS = 8
VISIBLE_NOISE, NOISE_SHARE = 2.05, 0.12  # ms, and of the usual frame; a jitter of ±1 ms is less
NOISY_FRAMES = 0.02  # the share that must be off by so much
OVERDUE = 8.0  # ms; a frame whose cause is known is worth naming from half a refresh late


class Delivery:
    """Each pattern takes its frames from those that the patterns before it left."""

    def __init__(self, evidence: Evidence) -> None:
        # The evidence holds this too, and a cycle would keep its columns in memory.
        self._evidence: Evidence = weakref.proxy(evidence)
        self._deltas = evidence.trace.raw_delta
        self._open = evidence.running & ~evidence.by_frame(evidence.overloaded)
        self._open[[e.frame for e in evidence.tape.track("clock-back") if e.frame < len(self)]] = 0
        if busy_machine.applies(evidence.trace):  # its own finding tells of these, and the next
            late = np.array(list(evidence.held_up), np.int64)
            self._open[late] = self._open[np.minimum(late + 1, len(self) - 1)] = False
        self.causes = main_causes(evidence.tape)
        """By frame. What a recorder saw is better than any pattern."""
        self.explained = self._take(self._overdue())

        self.whole_step = self._whole_step()
        """The one value of which a log's times are all exact multiples, or 0."""
        self.several_steps = self._take(self._several_steps())
        if len(self.several_steps):  # patterns in such values are not patterns of the frames
            self._take(np.flatnonzero(self._deltas < thresholds.NOTICED_HITCH))

        rows = patterns.uneven_rows(self._deltas)
        lengths = patterns.cycle_lengths(rows)
        self.cycle_length = int(np.bincount(lengths[lengths > 0], minlength=1).argmax())
        self.cycle_rows = rows.where((lengths > 0) & (lengths == self.cycle_length))
        self.cycle = self._take(self._in_cycles(rows.where(lengths > 0)))

        rows = rows.where(self._open[rows.frames].mean(axis=1) > 0.5)
        periods = evidence.account.period_at(rows.frames[:, rows.frames.shape[1] // 2])
        is_late = patterns.missed_refreshes(rows, periods)
        waiting: Mask = np.any(is_late, axis=1)
        self.period = float(np.median(periods[waiting])) if waiting.any() else 0.0
        """The period that the missed frames wait for."""
        self.missed = self._take_missed(rows.frames[waiting], is_late[waiting])

        rows = rows.where((~waiting | (not len(self.missed))) & patterns.scattered(rows))
        frames = patterns.union(rows.frames)
        frames = frames if len(frames) >= SCATTERED_SHARE * len(self) else frames[:0]
        frames = self._take(frames[~evidence.hitches[frames]])
        is_noise = len(frames) and patterns.self_correction(rows) > TIMESTAMP_CORRECTION
        self.scatter = frames[:0] if is_noise else frames
        self.pairs = self._take_pairs()
        """The first frame of each."""
        self.noise = frames if is_noise else self._take_noise()
        """Frames that keep their rate, and are timed early or late."""
        self.long = self._take(np.flatnonzero(evidence.long))
        self.short = self._take(self._short())

    def __len__(self) -> int:
        return len(self._deltas)

    @cached_property
    def late(self) -> Ints:
        """The long frames that nothing explains, after loading."""
        return self.long[~self._evidence.is_loading(self.long)]

    def _take(self, frames: Ints) -> Ints:
        frames = np.compress(self._open[frames], frames)
        self._open[frames] = False
        return frames

    def _take_pattern(self, frames: Ints) -> Ints:
        repeats = np.count_nonzero(self._open[frames] & ~self._evidence.is_loading(frames))
        return self._take(frames if repeats >= thresholds.FEWEST_REPEATS else frames[:0])

    def _overdue(self) -> Ints:
        frames = np.array(sorted(self.causes), np.int64)
        return frames[self._deltas[frames] > self._evidence.usual[frames] + OVERDUE]

    def _whole_step(self) -> float:
        tape = self._evidence.tape
        if tape.results or tape.display is not None or "log" not in tape.provenance.tool:
            return 0.0
        step = float(self._deltas[self._deltas > 0].min())
        # Times rounded to a tenth of a millisecond are multiples of each other by chance.
        if abs(step * 10 - round(step * 10)) < 1e-6:
            return 0.0
        steps = self._deltas[self._deltas <= MOST_WHOLE_STEPS * step] / step
        exact = np.abs(steps - np.rint(steps)).max() < EXACT
        return step if exact and len(steps) > MOSTLY * len(self) else 0.0

    def _several_steps(self) -> Ints:
        if not self.whole_step:
            return np.zeros(0, np.int64)
        steps = np.rint(self._deltas / self.whole_step)
        return np.flatnonzero((steps != 1) & (self._deltas < thresholds.NOTICED_HITCH))

    def _in_cycles(self, rows: patterns.Rows) -> Ints:
        frames = patterns.union(rows.frames)
        if len(frames) > MOSTLY * len(self):
            longest = np.median(rows.deltas.max(axis=1))
            return np.flatnonzero(self._deltas <= thresholds.LONG_FACTOR * longest)
        # Unless it is the whole run, one row could repeat by chance.
        return frames if len(rows.frames) > 1 else frames[:0]

    def _take_missed(self, frames: Ints, is_late: Mask) -> Ints:
        evidence, missed = self._evidence, patterns.union(frames[is_late])
        if is_late.size and is_late.mean() > MOSTLY:
            # Then some rows have no frame on time, and cannot show the period by themselves.
            several = self._deltas > thresholds.LONG_FACTOR * self.period
            missed = np.flatnonzero(several & on_grid(self._deltas, self.period))
        hitches = evidence.hitches[missed]
        if np.count_nonzero(hitches) > COMMON * len(self):
            hitches = self._deltas[missed] >= thresholds.NOTICED_HITCH
        missed = missed[~hitches]
        off_grid = evidence.long & self._open & ~evidence.hitches
        off_grid[missed] = False
        # Of long frames that wait for nothing, a third end near a refresh by chance.
        by_chance = len(missed) < ON_GRID_SHARE * (len(missed) + np.count_nonzero(off_grid))
        return missed[:0] if by_chance else self._take_pattern(missed)

    def _take_pairs(self) -> Ints:
        usual = self._evidence.usual

        def swings(rows: slice) -> Mask:
            least = np.maximum(patterns.VISIBLE_SWING, patterns.SWING_SHARE * usual[rows])
            return self._deltas[rows] - usual[rows] > least

        long = np.flatnonzero(self._evidence.where(swings) & self._open)
        starts = patterns.pair_starts(self._deltas, usual, long)
        if len(starts) < PAIRED_SHARE * len(long):
            return starts[:0]
        starts = self._take_pattern(starts)
        self._take(starts + 1)
        return starts

    def _take_noise(self) -> Ints:
        """Timestamps that are a little off, too seldom to scatter and too little to pair up."""
        usual = self._evidence.account.usual_ms
        least = max(VISIBLE_NOISE, NOISE_SHARE * usual)
        if len(self.scatter) or len(self.missed) > len(self) / 2 or not usual:
            return self.scatter[:0]
        near = self._evidence.where(
            lambda rows: np.abs(self._deltas[rows] - usual) < usual / 2 + least
        )
        near &= self._open & ~self._evidence.long
        off = near & self._evidence.where(lambda rows: np.abs(self._deltas[rows] - usual) > least)
        enough = max(NOISY_FRAMES * np.count_nonzero(near), thresholds.FEWEST_REPEATS)
        if np.count_nonzero(off) < enough or not patterns.make_up_for_each_other(
            self._deltas[near]
        ):
            return self.scatter[:0]
        return self._take(np.flatnonzero(near))

    def _short(self) -> Ints:
        usual = self._evidence.account.usual(faster=True)
        # The mirror of a long frame: the usual ones are long beside it.
        factor, margin = thresholds.LONG_FACTOR, thresholds.LONG_MARGIN
        short = self._evidence.where(
            lambda rows: usual[rows] > factor * self._deltas[rows] + margin
        )
        frames = np.flatnonzero(short)
        # A timer that aims at deadlines makes up for a long frame with some short ones.
        begins_run = np.diff(frames, prepend=-2) > 1
        before = np.maximum(np.maximum.accumulate(frames * begins_run) - 1, 0)
        catching_up = self._deltas[before] > usual[before] + patterns.VISIBLE_SWING
        # Where most frames miss a refresh, the few that make it are not at fault.
        meant = 1000 / asked if (asked := self._evidence.asked.max()) else self.period
        on_time = np.abs(self._deltas[frames] - meant) < GRID_TOLERANCE * meant
        return np.compress(~catching_up & ~on_time & ~self._evidence.is_loading(frames), frames)


class FrameEvidence(Evidence):
    @cached_property
    def delivery(self) -> Delivery:
        return Delivery(self)
