"""A replay that is too long to hold: its parts are played when they are asked for."""

from collections.abc import Iterator
from functools import cached_property

from loopscope.loops.loop import Loop
from loopscope.policies import State
from loopscope.replay.collector import Collector
from loopscope.replay.drivers import Work
from loopscope.replay.player import Player
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import Results
from loopscope.tapes.provenance import Kind
from loopscope.tapes.tape import Change, Tape, changes_between

PART = 2**19  # frames, which is over two hours at 60 Hz


class LongTrace(Trace):
    """Figures and findings go through `parts`. Only a plot needs all the `results` at once."""

    _loop: Loop
    _work: Work
    _states: list[State | None]
    """At the start of each part that has been reached."""

    def __init__(self, tape: Tape, change: Change, work: Work, mode: Kind) -> None:
        known = {"tape": tape, "changes": (change,), "mode": mode, "assumed_cost": work.costs}
        vars(self).update(known, _loop=change.loop, _work=work, _states=[change.state])

    @cached_property
    def results(self) -> Results:
        player, collector = self._player_at(0), Collector(self.tape.deltas)
        for start, stop, results in collector.stretches(0, len(self)):
            self._hold(player, start, stop, results)
        return collector.results

    def parts(self) -> Iterator[Trace]:
        return (self.slice(start, start + PART) for start in range(0, len(self), PART))

    def slice(self, start: int, stop: int) -> Trace:
        if "results" in vars(self):
            return super().slice(start, stop)
        stop = min(stop, len(self))
        player, results = self._player_at(start), Results.zeros(stop - start)
        self._hold(player, start, stop, results)
        changes = changes_between(self.changes, start, stop)
        return Trace(self.tape.slice(start, stop), results, changes, self.mode, self.assumed_cost)

    def _player_at(self, frame: int) -> Player:
        player, part = (
            Player(self._loop.policy, len(self)),
            min(frame // PART, len(self._states) - 1),
        )
        player.start(self._states[part])
        for start in range(part * PART, frame, PART):
            stop = min(start + PART, frame)
            self._hold(player, start, stop, Results.zeros(stop - start))
        return player

    def _hold(self, player: Player, start: int, stop: int, results: Results) -> None:
        player.hold(self._loop, self.tape.deltas[start:stop], self._work.rows(start, stop), results)
        if stop == len(self._states) * PART:
            self._states.append(player.state)
