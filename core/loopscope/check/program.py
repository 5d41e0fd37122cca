"""The game's source as a whole: its statements, and where their values come from and go."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from loopscope.source.model import CAP, CLOCK, CONDITION, ENGINE, LOG, LOOK, TEXT, Code, Statement

SINKS = frozenset({ENGINE, LOOK, TEXT, LOG, CONDITION})


class Program:
    def __init__(self, files: Sequence[Code]) -> None:
        self.statements = {each.id: each for file in files for each in file.statements}
        self.keys = list(dict.fromkeys(key for file in files for key in file.keys))
        self._into: dict[str, set[str]] = defaultdict(set)
        self._out_of: dict[str, set[str]] = defaultdict(set)
        for flow in (flow for file in files for flow in file.flows):
            self._into[flow.target].update(flow.sources)
            for source in flow.sources:
                self._out_of[source].add(flow.target)
        self.steps = [each for each in self.statements.values() if each.form != "set"]
        """The statements that build on their own target."""
        self._state = {symbol for each in self.steps for symbol in each.writes}

    def downstream(self, statements: Iterable[Statement]) -> set[str]:
        """The symbols that some statements' values can reach."""
        return _reached([symbol for each in statements for symbol in each.writes], self._out_of)

    def sinks(self, statement: Statement) -> set[str]:
        return self.downstream([statement]) & SINKS

    def origins(self, statement: Statement) -> set[str]:
        """What a statement's value is made of, back as far as the nearest lasting state."""
        return _reached(statement.reads, self._into, ends=self._state)

    def reads_time(self, statement: Statement) -> bool:
        return statement.form != "count" and not self._times.isdisjoint(statement.reads)

    def reads_only_time(self, statement: Statement) -> bool:
        values = [each for each in statement.reads if each in self._into]
        return bool(values) and self._times.issuperset(values)

    def caps_in(self, statement: Statement) -> set[str]:
        """The variables in a statement's value that also set the game's frame cap."""
        return self.origins(statement) & self._into.get(CAP, set())

    def is_handed_to_engine(self, statement: Statement) -> bool:
        return any(ENGINE in self._out_of.get(symbol, ()) for symbol in statement.writes)

    def is_position(self, statement: Statement) -> bool:
        """The engine gets it or a copy of it, and not only its sum, as it does of a speed."""
        return ENGINE in _reached(statement.writes, self._out_of, self._state - {*statement.writes})

    @cached_property
    def _times(self) -> set[str]:
        """The frame's time and its multiples, but not what is added up from them."""
        return _reached([CLOCK], self._out_of, ends=self._state) - self._state


def _reached(
    starts: Iterable[str], links: Mapping[str, set[str]], ends: Collection[str] = ()
) -> set[str]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        if (symbol := waiting.pop()) not in ends:
            new = links.get(symbol, set()) - found
            found |= new
            waiting += new
    return found
