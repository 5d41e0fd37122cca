"""Chooses and names the numbers by which a page is judged.

The verdict rests on what the player sees: an engine's objects, and what is drawn. A variable of the
game's own stands in for a shape that is seen to follow it, as it has a better name, can be watched,
and is never mistaken for its neighbour. The rest of the game's state may be scratch work.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from loopscope.check.runs import Key, Place, Series
from loopscope.hosts.browser.check.log import Kind, Log, Trail
from loopscope.hosts.browser.check.source import Source
from loopscope.tapes.columns import Floats, Ints

FOLLOWS = 0.8  # of a shape's moves must be a variable's too, in the same frame and by as much
FEWEST_MOVES = 5  # with fewer, that may be chance
MOVE_GRAIN = 0.01
IDLE_MS = 400.0  # a game that has drawn nothing for this long is at rest, not between frames
METER_TOLERANCE = 0.15


class Variable(NamedTuple):
    kind: Kind
    field: str


class Seen(NamedTuple):
    times: Floats
    series: dict[Key, Series]
    births: dict[str, Ints]


class Variables:
    def __init__(self, source: Source) -> None:
        self.known: dict[str, Variable] = {}
        self.kinds: dict[str, Kind] = {}
        self.stepwise: set[str] = set()
        """Those that, on some device, change only on a few of the frames in which they move."""
        self.writers: set[Place] = set()
        """The lines that were seen to write any of them."""
        self._source = source
        self._names: dict[object, str] = {}
        self._owners: dict[str, str] = {}
        self._shown: set[str] = set()
        self._dropped: set[str] = set()
        self._lock = threading.Lock()

    @property
    def shows_state(self) -> bool:
        """Whether any of the game's own variables was chosen."""
        return any(self._owners[name] == "state" for name in self._shown)

    def choose(self, logs: Iterable[Log]) -> None:
        """From a run whose frames are uneven, where a per-frame move never equals a timed one."""
        for log in logs:
            things = log.things()
            for thing in things.values():
                self._kind_name(thing.kind)
            trails = [trail for trail in log.trails(things) if len(trail.times) > 1]
            moves: dict[str, list[Ints]] = defaultdict(list)
            for trail in trails:
                if trail.thing.kind.source != "drawn":
                    moves[name := self._name(trail)].append(_moves(trail))
                    self._owners[name] = trail.thing.kind.source
            leaders = _Leaders(moves)
            followed: set[str] = set()
            alone: set[str] = set()
            for trail in trails:
                name = self._name(trail)
                if trail.field == "number" and _is_meter(trail, log):
                    self._dropped.add(name)
                elif trail.thing.kind.source == "drawn" and len(trail.times) > FEWEST_MOVES:
                    if leader := leaders.of(_moves(trail)):
                        self._shown.add(leader)
                    (followed if leader else alone).add(name)
            self._dropped |= followed - alone
            if all(trail.thing.kind.source == "state" for trail in trails) and any(log.active):
                self._shown |= moves.keys()  # it draws in a way that we cannot follow

    def read(self, logs: Sequence[Log], until: float = np.inf) -> Seen:
        times = np.unique(np.concatenate([np.zeros(0), *map(_frame_times, logs)]))
        times = times[times <= until]
        series: dict[Key, Series] = {}
        born: dict[str, list[float]] = defaultdict(list)
        judged: dict[str, bool] = {}
        gaps: dict[str, list[Ints]] = defaultdict(list)
        for log in logs:
            things = log.things()
            numbers = {}
            for thing in things.values():
                births = born[name := self._kind_name(thing.kind)]
                numbers[thing.id] = len(births)
                births.append(thing.born)
                judged.setdefault(name, thing.kind.source != "state")
            for trail in log.trails(things):
                name, kind = self._name(trail), trail.thing.kind
                if name in self._dropped or (kind.source == "state" and name not in self._shown):
                    continue
                judged[self._kind_name(kind)] = True
                series[name, numbers[trail.thing.id]] = found = _series(trail, times)
                self.known.setdefault(name, Variable(kind, trail.field))
                gaps[name].append(np.diff(found.frames))
        for name, each in gaps.items():
            if len(every := np.concatenate(each)) > FEWEST_MOVES and np.median(every) > 1:
                self.stepwise.add(name)
        replaced = {name.rpartition(".")[0] for name in self._dropped}
        births_by_kind = {
            name: np.minimum(np.searchsorted(times, sorted(at)), len(times) - 1)
            for name, at in born.items()
            if judged[name] and name and name not in replaced
        }
        return Seen(times / 1000, series, births_by_kind)

    def _name(self, trail: Trail) -> str:
        return ".".join(filter(None, (self._kind_name(trail.thing.kind), trail.field)))

    def _kind_name(self, kind: Kind) -> str:
        key = kind.source, kind.name, kind.frames
        if name := self._names.get(key):
            return name
        with self._lock:
            own = self._source.own(kind.frames)
            places = [f"{_file_name(place.file)}:{place.line}" for place in own]
            places += [f"{_file_name(url)}:{line + 1}" for url, line, _ in kind.frames if not own]
            names = [f"{kind.name}({place})" for place in places] or [kind.name]
            names += [f"{names[0]}#{number}" for number in range(2, len(self.kinds) + 3)]
            name = self._names.get(key) or next(each for each in names if each not in self.kinds)
            if name:
                self._names[key], self.kinds[name] = name, kind
        return name


class _Leaders:
    """Finds the variable that made the same moves as a shape."""

    def __init__(self, moves: dict[str, list[Ints]]) -> None:
        self._names = list(moves)
        keys = [np.unique(np.concatenate(each)) for each in moves.values()]
        owners = np.repeat(np.arange(len(keys)), [len(each) for each in keys])
        every = np.concatenate([np.zeros(0, np.int64), *keys])
        order = np.argsort(every, kind="stable")
        self._keys, self._owners = every[order], owners[order]

    def of(self, moves: Ints) -> str | None:
        starts, stops = (np.searchsorted(self._keys, moves, side) for side in ("left", "right"))
        if np.mean(stops > starts) < FOLLOWS:
            return None
        votes: Counter[int] = Counter()
        for start, stop in zip(starts, stops, strict=True):
            votes.update(self._owners[start:stop].tolist())
        owner, count = votes.most_common(1)[0]
        return self._names[owner] if count >= FOLLOWS * len(moves) else None


def _file_name(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2][-40:] or "index.html"


def _moves(trail: Trail) -> Ints:
    """Each change as one number, made of its time and its size. A camera moves things backwards."""
    sizes = np.minimum(np.abs(np.diff(trail.values)) / MOVE_GRAIN, 2**30)
    moves: Ints = np.rint(trail.times[1:]).astype(np.int64) << 32 | np.rint(sizes).astype(np.int64)
    return moves


def _is_meter(trail: Trail, log: Log) -> bool:
    """A bare number on the screen that hovers about the frame rate, or the frame time."""
    gap = float(np.mean(np.diff(_frame_times(log))))
    usual = float(np.median(trail.values[1:]))
    rises = np.diff(trail.values[1:]) > 0
    hovers = (rises.any() and not rises.all()) or len(rises) < FEWEST_MOVES
    return hovers and any(abs(usual / each - 1) < METER_TOLERANCE for each in (gap, 1000 / gap))


def _frame_times(log: Log) -> Floats:
    """The refreshes that were frames of the game's. One that waits for input has one in each."""
    times, active = np.array(log.times), np.array(log.active, bool)
    if not len(times):
        return times
    last_active = np.maximum.accumulate(np.where(active, times, -np.inf))
    next_active = np.minimum.accumulate(np.where(active, times, np.inf)[::-1])[::-1]
    frames: Floats = times[active | (next_active - last_active > IDLE_MS) | (times == times[0])]
    return frames


def _series(trail: Trail, times: Floats) -> Series:
    frames = np.minimum(np.searchsorted(times, trail.times), len(times) - 1)
    is_last = np.append(np.diff(frames) > 0, True)  # of the changes that fall in one frame
    end = max(int(np.searchsorted(times, trail.thing.end)), int(frames[-1]) + 1)
    return Series(frames[is_last], trail.values[is_last], end)
