"""How fast a statement moves things, and how high, on a device against at home."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from loopscope.check.played import Flags, Played
from loopscope.hosts.runs import Input, Track
from loopscope.source.model import Statement
from loopscope.tapes.columns import Floats

WINDOW = 0.25  # seconds over which a speed is taken
MINOR = 0.2  # of an object's top speed; the tail of a movement is left out
MOST_TURNS = 0.2  # of an object's steps go the other way from the one before
LASTS = 0.1  # of a change is still there on the next frame; otherwise it was undone
MOST_UNDONE = 0.5  # of the changes in a window
MOST_IDLE = 3  # frames in a window
MOST_AGREE = 0.75
EARLIEST = 3  # samples, which show a fault before chaos has had time to grow
REACTION = 0.1  # seconds from a press to its effect
LONGEST_RISE = 1.5
SLOWS_TO = 0.4  # of its first speed, by the top of a jump
EVEN_SLOWING = 0.08  # of its first speed; the mean distance of a jump's speeds from a straight line
FEWEST_RISING = 4  # frames
LARGEST_RATIO = 1000.0


class Samples(NamedTuple):
    """A measure on a device divided by that at home, for the same object and moment, in order."""

    ratios: Floats

    @property
    def typical(self) -> float:
        return float(np.median(self.ratios))

    @property
    def of_the_worst(self) -> float:
        """The quartile that is further from 1, for a fault that spares some objects."""
        quartiles = np.percentile(self._logs, (25, 75))
        return float(np.exp(quartiles[np.abs(quartiles).argmax()]))

    @property
    def error(self) -> float:
        return float(np.median(np.abs(self._logs)))

    def differ(self, tolerance: float, either_way: bool = False) -> bool:
        logs = np.abs(self._logs) if either_way else self._logs * np.sign(np.median(self._logs))
        return bool(
            min(np.median(logs), np.median(logs[:EARLIEST])) > tolerance
            and np.mean(logs > tolerance / 2) >= MOST_AGREE
        )

    @property
    def _logs(self) -> Floats:
        return np.log(np.clip(self.ratios, 1 / LARGEST_RATIO, LARGEST_RATIO))


def speeds(
    home: Played, other: Played, statement: Statement, only_steady: bool = False
) -> Samples | None:
    """With `only_steady`, from the times at which it changes something on every frame at home."""
    edges = np.arange(0, min(home.run.seconds, other.run.seconds), WINDOW)
    ours, theirs = _travel(home, statement, edges), _travel(other, statement, edges)
    idle = np.interp(edges, home.times, (home.changes(statement.id) == 0).cumsum())
    is_wanted = np.diff(idle) <= (MOST_IDLE if only_steady else np.inf)
    found: list[tuple[int, float]] = []
    for owner in ours.keys() & theirs.keys():
        (our_way, we_ran), (their_way, they_ran) = ours[owner], theirs[owner]
        longer = np.maximum(our_way, their_way)
        if longer.any():
            is_major = longer > MINOR * np.percentile(longer[longer > 0], 75)
            for window in np.flatnonzero(
                _inner(we_ran & they_ran & (longer > 0)) & is_major & is_wanted
            ):
                ratio = their_way[window] / our_way[window] if our_way[window] else np.inf
                found.append((int(window), float(ratio)))
    return Samples(np.array([ratio for _, ratio in sorted(found)])) if len(found) > 1 else None


def heights(home: Played, other: Played, statement: str, input: Sequence[Input]) -> Samples | None:
    """Of the jumps that follow presses."""
    presses = sorted({event.at / 1000 for event in input if event.down})
    theirs = {(each.owner, each.part): each for each in other.tracks(statement, "state", "body")}
    found = []
    for track in home.tracks(statement, "state", "body"):
        if twin := theirs.get((track.owner, track.part)):
            for press in presses if track.change.min() < 0 < track.change.max() else ():
                ours = _rise(home, track, press)
                if ours and (their := _rise(other, twin, press)) * ours > 0:
                    found.append((press, their / ours))
    return Samples(np.array([ratio for _, ratio in sorted(found)])) if found else None


def _travel(played: Played, statement: Statement, edges: Floats) -> dict[int, tuple[Floats, Flags]]:
    """For each object, how far it went in each window, and whether that can be compared."""
    by_owner: dict[int, list[Track]] = defaultdict(list)
    for track in played.tracks(statement.id):
        lasts = played.times[track.frames[-1]] - played.times[track.frames[0]] > 2 * WINDOW
        # Two steps of a value that swings or wraps round cancel out, if they fall in one frame.
        turns = np.diff(np.sign(track.change[track.change != 0])) != 0
        if lasts and turns.sum() <= MOST_TURNS * len(turns):
            by_owner[track.owner].append(track)

    def in_windows(track: Track, amounts: Floats | float) -> Floats:
        each_frame = np.zeros(len(played.times))
        each_frame[track.frames] = amounts
        so_far: Floats = np.interp(edges, played.times, each_frame.cumsum())
        return np.diff(so_far)

    def measured(parts: list[Track]) -> tuple[Floats, Flags]:
        way = np.linalg.norm([in_windows(each, np.abs(each.change)) for each in parts], axis=0)
        undone = sum(in_windows(each, _undone(statement, each)) for each in parts)
        return way, (in_windows(parts[0], 1.0) > 0) & (undone <= MOST_UNDONE * way)

    return {owner: measured(parts) for owner, parts in by_owner.items()}


def _undone(statement: Statement, track: Track) -> Floats:
    """The size of each change that did not last, as gravity's does not while on the ground."""
    sizes = np.abs(track.change)
    is_undone = np.abs(np.diff(track.before, append=np.inf)) < LASTS * sizes
    return np.where(is_undone & (statement.form != "count"), sizes, 0.0)


def _inner(is_moving: Flags) -> Flags:
    """A movement begins and ends up to a frame apart on two devices, so its ends are left out."""
    padded = np.pad(is_moving, 1, "edge")
    return padded[:-2] & is_moving & padded[2:]


def _rise(played: Played, track: Track, press: float) -> float:
    """How far something rose that set off at a press, slowed and fell back. Otherwise 0."""
    moving = track.change != 0
    times, change = played.times[track.frames[moving]], track.change[moving]
    speed = change / played.lengths[track.frames[moving]]
    for start in _take_offs(times, speed, press):
        falling = start + np.flatnonzero(change[start:] * change[start] < 0)
        top = falling[0] if len(falling) else start
        if top - start >= FEWEST_RISING and times[top] - times[start] <= LONGEST_RISE:
            # Whole pixels make it hover at the top, but not for longer than it rose.
            falls_back = times[top] - times[top - 1] <= times[top - 1] - times[start]
            if falls_back and _is_free_flight(times[start:top], np.abs(speed[start:top])):
                return float(change[start:top].sum())
    return 0.0


def _is_free_flight(times: Floats, speeds: Floats) -> bool:
    """It sets off at full speed, and loses that at an even rate."""
    slope, level = np.polyfit(times - times[0], speeds, 1)
    error = np.abs(level + slope * (times - times[0]) - speeds).mean()
    return bool(error < EVEN_SLOWING * level and speeds[-1] < SLOWS_TO * level < speeds[0])


def _take_offs(times: Floats, speed: Floats, press: float) -> Iterator[int]:
    for index in range(*np.searchsorted(times, [press, press + REACTION])):
        was_still = not index or times[index] - times[index - 1] > REACTION
        turned = speed[index] * speed[index - 1] < 0
        if was_still or (turned and abs(speed[index]) > abs(speed[index + 1 :][:3]).sum() / 4):
            yield index
