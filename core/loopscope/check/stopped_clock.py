"""The first experiment. In a game that goes by time, nothing moves while the clock is stopped."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from loopscope.check.measures import LASTS
from loopscope.check.played import Played
from loopscope.check.program import Program
from loopscope.hosts.runs import Track
from loopscope.source.model import Statement
from loopscope.tapes.columns import Floats, Ints

# The first stopped frame is left out: a game may use the length of the frame before.
JUDGED = np.arange(1, 4)
# Shares of a statement's usual change, on each judged frame. By time it would be a sixteenth, and
# they fall because damping dies away.
GOES_ON = np.array([0.3, 0.18, 0.1])
FOLLOWS_TIME = 3.0  # a term of the odds changes by this factor when the clock stops
SHRINKS = 0.99
ALIKE = 0.9  # of the frames, for one statement to be repeating another


class Drift(NamedTuple):
    statement: Statement
    stops: int
    """In how many it went on."""
    shrinks: bool
    """Its steps grew smaller as it did."""


class StoppedClock:
    def __init__(self, played: Played, program: Program) -> None:
        self._played, self._program = played, program
        stopped = np.array(played.run.stopped, np.int64)
        self._starts = stopped[np.diff(stopped, prepend=-2) > 1]
        self._ends = stopped[np.diff(stopped, append=np.iinfo(np.int64).max) > 1]

    def drifts(self) -> list[Drift]:
        """The statements that went on, but not those that repeat or take back another's change."""
        statements = self._program.statements
        moved = [statements[each] for each in sorted(self._played.moved) if each in statements]
        found = [drift for each in moved if (drift := self._drift(each, must_last=True))]
        steps = [each for each in moved if each.form in ("add", "call")]
        causes: dict[str, Drift] = {}
        for drift in found:
            if not any(self._takes_back(other, drift.statement) for other in steps):
                cause = self._first_cause(drift, steps)
                causes.setdefault(cause.statement.id, cause)
        return list(causes.values())

    def has_tried(self, statement: Statement) -> bool:
        """It was under way when the clock was stopped, at least once."""
        return any(any(self._stops(track)) for track in self._played.tracks(statement.id))

    def slows(self, statement: Statement) -> bool:
        """It still ran while the clock was stopped, and did far less: it goes by time."""
        ran, changes = self._played.frames_run(statement.id), self._played.changes(statement.id)
        starts = self._starts[self._starts + JUDGED[0] < len(ran)]
        tried = starts[(changes[starts - 1] > 0) & ran[starts + JUDGED[0]]]
        did_less = changes[tried + JUDGED[0]] < GOES_ON[0] * changes[tried - 1]
        return bool(did_less.sum() > len(tried) / 2)

    def has_timed_odds(self, statement: Statement) -> bool:
        for term in self._played.tracks(statement.id, "term"):
            is_stopped = np.isin(term.frames, self._played.run.stopped)
            if is_stopped.any() and not is_stopped.all():
                low, high = sorted(
                    abs(np.median(term.before[s])) for s in (is_stopped, ~is_stopped)
                )
                # The draw itself is a term too, where it is made on an earlier line.
                if high > FOLLOWS_TIME * low and np.ptp(term.before[is_stopped]) < high / 2:
                    return True
        return False

    def _drift(self, statement: Statement, must_last: bool) -> Drift | None:
        if self.has_timed_odds(statement):
            return None
        went_on, stood_still, shrank = 0, 0, 0
        for track in self._played.tracks(statement.id):
            for usual, before, change in self._stops(track):
                goes_on = (np.abs(change) > GOES_ON * usual).all()
                keeps_direction = abs(np.sign(change).sum()) == len(change)
                if goes_on and keeps_direction:
                    lasts = _lasts(statement, before, change) or not must_last
                    went_on += lasts
                    shrank += lasts and abs(change[-1]) < SHRINKS * abs(change[0])
                else:
                    stood_still += 1
        if went_on and went_on >= stood_still / 2:
            return Drift(statement, went_on, shrank > went_on / 2)
        return None

    def _stops(self, track: Track) -> Iterator[tuple[float, Floats, Floats]]:
        """For each stop in which a track was under way: its usual change, and its judged rows."""
        frames = len(self._played.times) + len(JUDGED) + 2
        before, change = _spread(track.frames, frames, track.before, track.change)
        around = np.abs([change[self._starts - 1], change[self._ends + 2]])
        within = np.abs(change[self._starts[:, None] + JUDGED])
        # Under way means on both sides of the stop, or within it: it may begin or end there.
        for index in np.flatnonzero(around.all(axis=0) | within.all(axis=1)):
            rows = self._starts[index] + JUDGED
            if usual := around[:, index].max() or np.abs(track.change).max():
                yield float(usual), before[rows], change[rows]

    def _first_cause(self, drift: Drift, steps: list[Statement]) -> Drift:
        """A world that scrolls by as much as the hero walked is not at fault: the walk is."""
        copy, origins = drift.statement, self._program.origins(drift.statement)
        for other in steps if copy.form in ("add", "call", "update") else ():
            takes_its_value = not origins.isdisjoint(other.writes)
            takes_its_step = bool(other.reads) and origins > self._program.origins(other)
            # The source does not show what a library's call writes.
            is_undone_call = other.form == "call" and not self._drift(other, must_last=True)
            may_copy = takes_its_value or takes_its_step or is_undone_call
            if other != copy and may_copy and self._repeats(copy, other):
                cause = self._drift(other, must_last=False)
                return self._first_cause(cause, [e for e in steps if e != copy]) if cause else drift
        return drift

    def _repeats(self, copy: Statement, original: Statement) -> bool:
        ours, theirs = self._played.changes(copy.id), self._played.changes(original.id)
        is_equal = np.isclose(ours, theirs) | np.isclose(ours, np.roll(theirs, 1))
        return bool(is_equal[ours > 0].mean() >= ALIKE)

    def _takes_back(self, one: Statement, other: Statement) -> bool:
        """`y += 1`, a test for the ground, `y -= 1`."""
        if one == other or one.name != other.name:
            return False
        pairs = list(zip(self._played.tracks(one.id), self._played.tracks(other.id), strict=False))
        return bool(pairs) and all(
            np.array_equal(ours.frames, theirs.frames) and np.allclose(ours.change, -theirs.change)
            for ours, theirs in pairs
        )


def _lasts(statement: Statement, before: Floats, change: Floats) -> bool:
    if statement.form == "count":
        return bool(before.all())
    return bool((np.abs(np.diff(before)) >= LASTS * np.abs(change[:-1])).all())


def _spread(frames: Ints, length: int, *columns: Floats) -> Floats:
    """With a value for every frame, which is 0 where there was no row."""
    table = np.zeros((len(columns), length))
    table[:, frames] = columns
    return table
