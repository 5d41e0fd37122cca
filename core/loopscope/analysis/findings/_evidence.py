"""Readings of a trace's frames that several detectors share, each worked out once."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.metrics import SWOLLEN_FRAME, spiralling
from loopscope.estimates.account import account_of
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import Floats, Ints, Mask

BLOCK = 1000.0
BATCH_FRAMES = 2**16  # worked on at a time, which bounds the memory and suits the cache
NEARLY_ALL = 0.85  # of a step's time, which leaves too little for drawing
STOPPED_AT = 0.9  # of a step's time, for a loop that a limit keeps from spiralling
BUSY_SHARE = 0.5  # of the frames


class Blocks:
    """Consecutive frames, cut into blocks."""

    def __init__(self, starts: Ints, frames: int) -> None:
        self._starts, self._frames = starts, frames

    def total(self, column: Floats | Mask | Ints) -> Floats:
        """The sum in each block."""
        if column.dtype == bool:  # counted as bytes, or NumPy would first copy them as floats
            return np.add.reduceat(column.view(np.uint8), self._starts, dtype=np.uint32) * 1.0
        return np.add.reduceat(column, self._starts, dtype=float)

    def by_frame(self, values: np.ndarray) -> np.ndarray:
        """Each block's value, for every frame of it."""
        return np.repeat(values, np.diff(self._starts, append=self._frames))

    def batches(self) -> Iterator[tuple[slice, "Blocks"]]:
        """Some whole blocks at a time, with the frames that they cover."""
        firsts = np.searchsorted(self._starts, np.arange(0, self._frames, BATCH_FRAMES))
        edges = np.append(self._starts, self._frames)
        for first, last in pairwise(np.unique(np.append(firsts, len(self._starts))).tolist()):
            start, stop = int(edges[first]), int(edges[last])
            yield slice(start, stop), Blocks(self._starts[first:last] - start, stop - start)

    def total_of(self, column: Callable[[slice], Floats]) -> Floats:
        """As `total`, for a column that is worked out a part at a time and never held whole."""
        return np.concatenate([blocks.total(column(rows)) for rows, blocks in self.batches()])

    def where(self, test: Callable[[slice], Mask]) -> Mask:
        """A test of every frame, made a part at a time."""
        return np.concatenate([test(rows) for rows, _ in self.batches()])


class Evidence(Blocks):
    """A trace cut into blocks of about a second, which is long enough to judge a rate."""

    def __init__(self, trace: Trace, target_fps: float | None = None) -> None:
        self.trace, self.tape, self.results = trace, trace.tape, trace.results
        self.account = account_of(trace.tape)
        self.target_fps = target_fps
        """The rate that the user says the game should have."""
        edges = trace.tape.edges
        seconds = np.arange(max(trace.tape.duration // BLOCK, 1))  # the last takes the remainder
        starts = np.unique(np.searchsorted(edges[:-1], edges[0] + seconds * BLOCK))
        super().__init__(starts[starts < len(trace)], len(trace))

    def frames(self, blocks: Mask) -> Ints:
        return np.flatnonzero(self.by_frame(blocks) & self.trace.counted)

    def share(self, frames: Ints) -> float:
        """The part of the run that some frames take."""
        return float(self.trace.raw_delta[frames].sum()) / self.tape.duration

    def typical(self, column: Floats | Ints, frames: Ints) -> float:
        return float(np.median(column[frames], overwrite_input=True))

    def fps(self, frames: Ints) -> float:
        return 1000 / max(float(self.trace.raw_delta[frames].mean()), 1e-6)

    def number(self, frame: int) -> str:
        """A frame as the whole run counts it, where the trace is a part of one."""
        return f"{self.tape.first_frame + frame:,}"

    def is_loading(self, frames: Ints) -> Mask:
        return frames + self.tape.first_frame < thresholds.LOADING_FRAMES

    @property
    def is_the_games(self) -> bool:
        """Whether the updates are the game's own, and not those of a loop tried on its frames."""
        return self.trace.has_updates and not (self.trace.what_if and self.tape.provenance.tool)

    @property
    def from_a_device(self) -> bool:
        """Whether one of our devices delivered the frames, at whatever rate it was set to."""
        return self.tape.display is not None and not self.tape.provenance.tool and self.is_the_games

    @cached_property
    def asked(self) -> Floats:
        """The rate that the game asked for in each block; 0 if it did not, or changed its mind."""
        lasts = np.append(self._starts[1:], len(self.trace)) - 1
        first, last = self._asked_on(self._starts), self._asked_on(lasts)
        return np.where(first == last, first, 0.0)

    def _asked_on(self, frames: Ints) -> Floats:
        changes = self.tape.track("rate")
        rates = np.array([0.0 if self.from_a_device else self.tape.hz or 0.0])
        rates = np.append(rates, [change.number("hz") for change in changes])
        return rates[np.searchsorted([change.frame for change in changes], frames, "right")]

    def under_a_device(self, frames: Ints) -> bool:
        """Whether most of some frames came while one of our devices was imposed on the game."""
        changes = [event for event in self.tape.track("setting") if "device" in event.data]
        imposed = np.array([False, *(bool(change.data["device"]) for change in changes)])
        at = np.searchsorted([change.frame for change in changes], frames, "right")
        return bool(imposed[at].mean() > 0.5)

    @cached_property
    def running(self) -> Mask:
        """All frames but the pauses."""
        running = np.ones(len(self.trace), bool)
        for start, stop in self.trace.pause_spans:
            running[start:stop] = False
        return running

    @cached_property
    def usual(self) -> Floats:
        return self.account.usual()

    @cached_property
    def long(self) -> Mask:
        """Frames that stand out from their neighbours, pauses aside."""
        deltas, factor, margin = (
            self.trace.raw_delta,
            thresholds.LONG_FACTOR,
            thresholds.LONG_MARGIN,
        )
        long = self.where(lambda rows: deltas[rows] > factor * self.usual[rows] + margin)
        if self.tape.track("rate"):  # a scene with a lower cap is as slow as it was meant to be
            frames = np.flatnonzero(long)
            for rates in (self._asked_on(frames), self._asked_on(frames - 1)):
                as_asked = (deltas[frames] - margin) * rates <= factor * 1000
                long[frames[as_asked & (rates > 0)]] = False
        return long & self.running

    @cached_property
    def hitches(self) -> Mask:
        """Long frames that nobody could miss."""
        deltas, usual = self.trace.raw_delta[self.long], self.usual[self.long]
        many = (deltas > thresholds.HITCH_FACTOR * usual) & (deltas > thresholds.SHORTEST_HITCH)
        hitches = self.long.copy()
        hitches[self.long] = many | (deltas - usual >= thresholds.NOTICED_HITCH)
        return hitches

    @cached_property
    def calm(self) -> Mask:
        """The frames that show the game's usual rate."""
        calm = self.running & ~self.hitches
        calm[0] = False
        if len(self.held_up) < BUSY_SHARE * len(self.tape):  # else that is the rule on this machine
            calm[list(self.held_up)] = False
        return calm

    @cached_property
    def held_up(self) -> dict[int, float]:
        """The frames that other programs made long, and by how much."""
        busy = (event for event in self.tape.track("cause") if event.word("kind") == "machine")
        return {event.frame: event.number("ms") for event in busy if event.frame < len(self.tape)}

    @cached_property
    def overloaded(self) -> Mask:
        """Blocks in which updates cost nearly all that they simulate, and frames suffer."""
        cost, step, updates = self.trace.update_cost, self.results.step, self.results.updates
        if not cost.any():
            return np.zeros(len(self._starts), bool)
        heavy = (cost >= step) | ((cost >= NEARLY_ALL * step) & (cost * updates > SWOLLEN_FRAME))
        heavy |= (cost >= STOPPED_AT * step) & (self.results.stop > 0)
        if self.trace.mode not in ("held", "assumed", "played"):  # there, work delays no frame
            heavy |= spiralling(self.trace)
        found = self.total(heavy & (updates > 0) & self.trace.counted) > self.total(updates > 0) / 2
        found[1:-1] |= found[:-2] & found[2:]  # a block of a spiral may be only a frame or two
        return found


def rate(fps: float) -> str:
    """To three figures, with no exponent."""
    return f"{fps:.3g}" if fps < 999 else f"{fps:,.0f}"


def plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else nouns or noun + 's'}"
