"""Reads the lines that wrote a variable, to tell a cause from a consequence and offer a fix."""

import ast
import re

from loopscope.check import names
from loopscope.check.python.counters import drives_something
from loopscope.check.python.fixes import Fixer
from loopscope.check.python.line import Line
from loopscope.check.python.presses import advise_on_lost_press
from loopscope.check.python.source import (
    Source,
    called,
    last_name,
    mentions_time,
    reads,
    targets,
)
from loopscope.check.runs import Advice, Fault, Write

BUSY_SHARE = 0.4  # of the busiest line's writes; rarer lines only clamp or reset a variable
SLOWEST_UPDATES = 10  # a second; a slower timer spawns or blinks, and does not move things
DRAW = re.compile(r"rand|chance|roll|odds|prob")
RATE_CALL = re.compile(r"(\btick(?:_busy_loop)?)\(.*?\)(?=\s*(?:$|[/*#)]))")


class Adviser:
    """Reads each file once in a check."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        """The game's source files: how each is shown, by its path."""
        self.engine = ""
        self._sources: dict[str, Source] = {}

    def advise(self, fault: Fault) -> Advice:
        if fault.kind == "lost-press":
            return advise_on_lost_press(self._all_sources(), fault.writes)
        if not fault.writes:
            return Advice()
        if fault.kind == "step-mismatch" and fault.step:
            place = fault.writes[0].place
            code, count = RATE_CALL.subn(rf"\1({1 / fault.step:.4g})", place.text)
            return Advice(place, code if count else None, "cause")
        busy = [each for each in fault.writes if each.count >= BUSY_SHARE * fault.writes[0].count]
        found = [self._read(fault, write) for write in busy]
        # Of `v += push * dt` and `v *= 0.9`, it is the second that takes no notice of time.
        return min(found, key=lambda each: (each.role != "cause", each.kind != fault.kind))

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = Source(path, self.files.get(path, path))
        return self._sources[path]

    def _all_sources(self) -> list[Source]:
        return [self._source(path) for path in sorted(self.files)]

    def _read(self, fault: Fault, write: Write) -> Advice:
        source = self._source(write.place.path)
        statement = source.statement(write.place.line, fault.variable)
        if statement is None:
            return Advice(write.place)
        is_event = fault.kind == "frame-odds" or (fault.kind == "frame-timer" and not fault.whole)
        roll = _roll_around(source, statement) if is_event else None
        if roll and not mentions_time(roll.test, write.delta_name):
            fixer = Fixer(source, roll, write.delta_name, fault.fps, self.engine)
            return Advice(source.place(roll), fixer.odds(), "cause", "frame-odds")
        is_count = names.is_counter(fault.variable) and not names.is_position(fault.variable)
        if is_count and not fault.variable.endswith("[]"):
            own = [last_name(ast.parse(each, mode="eval").body) for each in targets(statement)]
            own += [last_name(statement.target)] if isinstance(statement, ast.For) else []
            if own and not drives_something(own[0], [source, *self._all_sources()]):
                return Advice(write.place, role="bookkeeping")
        is_scheduled = getattr(source.scope(statement), "name", "") != "on_draw"
        if self.engine == "pyglet" and is_scheduled and (rate := self._scheduled_rate()):
            # Its updates are not its frames, so their numbers bear no clear mark.
            is_vague = fault.kind in ("truncation", "rate-dependent")
            timed = fault._replace(fps=rate, kind="per-frame" if is_vague else fault.kind)
            advice = Line(source, statement, write, timed, self.engine).advice()
            if advice.role == "cause" and not mentions_time(statement, write.delta_name):
                return advice
        return Line(source, statement, write, fault, self.engine).advice()

    def _scheduled_rate(self) -> float | None:
        """The rate of the game's one quick timer, as in `schedule_interval(update, 1 / 120)`."""
        rates = set()
        for source in self._all_sources():
            for node in ast.walk(source.tree):
                match node:
                    case ast.Call(args=[_, period]) if called(node) == "schedule_interval":
                        rates.add(_rate(period))
        quick = [rate for rate in rates if rate is None or rate >= SLOWEST_UPDATES]
        return quick[0] if len(quick) == 1 else None


def _rate(period: ast.expr) -> float | None:
    match period:
        case ast.Constant(int() | float() as seconds) if seconds:
            return 1 / seconds
        case ast.BinOp(ast.Constant(1), ast.Div(), ast.Constant(int() | float() as rate)):
            return rate
    return None


def _draws(node: ast.AST) -> bool:
    return any(DRAW.search(called(each)) for each in ast.walk(node))


def _roll_around(source: Source, statement: ast.stmt) -> ast.If | None:
    """The condition on a random number that a statement is, draws for, or is under."""
    drawn = targets(statement)
    later = (each for each in source.neighbours(statement) if each.lineno > statement.lineno)
    testing = [
        each
        for each in later
        if isinstance(each, ast.If)
        and _draws(statement)
        and any(reads(each.test, name) for name in drawn)
    ]
    for node in (statement, *testing[:1], *source.ancestors(statement)):
        if isinstance(node, ast.If):
            compared = (each for each in ast.walk(node.test) if isinstance(each, ast.Compare))
            if _draws(node.test) or any(_draws(source.value(each.left, node)) for each in compared):
                return node
    return None
