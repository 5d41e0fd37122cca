"""Finds a hand-written fixed step: its buffer, its step, and any clamp or cap."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.edit import statement_of
from loopscope.source.javascript.expressions import (
    Addition,
    Comparison,
    addition,
    factors,
    is_product,
    is_read,
    is_same,
    mentions,
    names_read,
    tests_of,
)
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.loops import Clamp, clamps, main_loops, update_in, varies
from loopscope.source.javascript.project import (
    MOST_STEPS,
    Project,
    Symbol,
    call_given,
    is_name,
    last_name_called,
    value_of,
)
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    ancestors,
    arguments,
    bare,
    contains,
    enclosing,
    field,
    operator,
    parts,
    target_of,
    text,
    walk,
)

LONGEST_FUNCTION = 20_000  # bytes: one that runs a frame is shorter
MOST_USES = 200  # a name with more is a minifier's, and stands for many things
MOST_ALIASES = 3  # such as FPS, STEP_MS and DT
_DEFINITIONS = ("variable_declarator", "assignment_expression", "pair")
_ROUNDING_DOWN = ("floor", "trunc")


class Accumulator(NamedTuple):
    loop: Node
    """The `while` or `for` that runs the updates, or an `if` that runs at most one."""
    variable: Node
    """The buffer. If there is a `clock`, it is the time that the updates have reached."""
    step: Node
    clock: str = ""
    """Code for the time that the updates are to reach."""
    is_ahead: bool = False
    """`variable` is when the next update is due, which is one step ahead."""
    counting: Node | None = None
    """A write that works out the number of updates before the loop."""
    clamps: Sequence[Clamp] = ()
    cap: Node | None = None
    over_cap: int = 0
    """How many more updates than `cap` can run, as after `if (++n > 5) break`."""
    keeps_backlog: bool = False

    @property
    def first(self) -> Node:
        """The statement before which the buffer is full."""
        return statement_of(self.counting) if self.counting else self.loop

    @property
    def body(self) -> Node:
        return parts(self.loop)[-1]

    @property
    def runs_once(self) -> bool:
        return self.loop.type == "if_statement"

    @property
    def buffer(self) -> str:
        return f"{self.clock} - {text(self.variable)}" if self.clock else text(self.variable)


def accumulators(times: FrameTimes) -> list[Accumulator]:
    """Timers and particle emitters have the same shape. Only a run can tell them apart."""
    project = times.project
    words = project.search(r"\b(while|for)(?=\s*\([^{}]*[<>])")
    loops = [each.parent for each in words if each.parent]
    loops = [each for each in loops if each.type in ("while_statement", "for_statement")]
    shaped = [_drained(project, each) or _counted(project, each) for each in loops]
    found = [*filter(None, shaped), *_single_steps(times)]
    return [
        _with_limits(project, each, function)
        for each in found
        if (function := enclosing(each.loop)) and any(map(last_name_called, walk(each.body)))
    ]


def _single_steps(times: FrameTimes) -> Iterator[Accumulator]:
    """`if (buffer >= step)` in a main loop. In a game that goes by time, that is only a timer."""
    for main in (each for each in main_loops(times) if each.requests):
        branches = (each for each in walk(main.function, FUNCTIONS) if each.type == "if_statement")
        plain = (each for each in branches if not each.child_by_field_name("alternative"))
        found = [loop for each in plain if (loop := _drained(times.project, each))]
        if found and not update_in(times, field(main.function, "body")):
            yield from found


def _drained(project: Project, loop: Node) -> Accumulator | None:
    changes = filter(None, map(addition, walk(loop, FUNCTIONS))) if tests_of(loop) else ()
    shaped = (_shape(loop, test, change) for change in changes for test in tests_of(loop))
    return next((each for each in shaped if each and _lasts(project, each.variable)), None)


def _shape(loop: Node, test: Comparison, change: Addition) -> Accumulator | None:
    (larger, _, smaller), (variable, sign, step) = test, change
    if sign == "-":  # `buffer >= step`, perhaps with a margin
        is_step = is_same(smaller, step) or (operator(smaller) != "*" and mentions(smaller, step))
        return Accumulator(loop, variable, step) if is_same(larger, variable) and is_step else None
    if is_same(smaller, variable):  # `next <= now`
        return Accumulator(loop, variable, step, text(larger), is_ahead=True)
    if mentions(smaller, variable) and mentions(smaller, step):  # `done + step <= now`
        return Accumulator(loop, variable, step, text(larger))
    if operator(larger) == "-" and is_same(parts(larger)[-1], variable) and is_same(smaller, step):
        return Accumulator(loop, variable, step, text(parts(larger)[0]))  # `now - done >= step`
    return None


def _lasts(project: Project, variable: Node) -> bool:
    return is_name(variable) and not project.is_local(variable, enclosing(variable))


def _counted(project: Project, loop: Node) -> Accumulator | None:
    """`steps = Math.floor(buffer / step)`, and then a loop that runs so many times."""
    function = enclosing(loop)
    if not function or function.end_byte - function.start_byte > LONGEST_FUNCTION:
        return None
    if not re.search(r"(floor|trunc)\([^()]*/", text(function)):
        return None
    counts = (name for test in tests_of(loop) for name in names_read(test.larger))
    writes = (
        w for name in counts if project.is_local(name, function) for w in project.writes(name)
    )
    for write in (each for each in writes if each.end_byte < loop.start_byte):
        calls = (each for each in walk(write) if last_name_called(each) in _ROUNDING_DOWN)
        ratios = (each for call in calls for each in arguments(call) if operator(each) == "/")
        for buffer, step in (map(bare, parts(each)) for each in ratios):
            is_filled = any(contains(function, each) for each in project.writes(buffer))
            if is_filled and _lasts(project, buffer):
                return Accumulator(loop, buffer, step, counting=write)
    return None


def _with_limits(project: Project, found: Accumulator, function: Node) -> Accumulator:
    start = found.counting or field(found.loop, "condition")
    cap, over_cap = _cap(project, found)
    called = {each for call in walk(found.loop) for each in project.callees(call)}

    def drops_backlog(write: Node) -> bool:
        if not contains(function, write):
            return enclosing(write) in called  # such as a `panic()`
        takes_all = found.counting is not None and not contains(found.loop, write)
        return write.start_byte > start.start_byte and (takes_all or not addition(write))

    is_capped = cap is not None or found.runs_once
    return found._replace(
        clamps=[] if found.clock else [*dict.fromkeys(clamps(project, found.variable, start))],
        cap=cap,
        over_cap=over_cap,
        keeps_backlog=is_capped and not any(map(drops_backlog, project.writes(found.variable))),
    )


def _cap(project: Project, found: Accumulator) -> tuple[Node | None, int]:
    loop = found.loop
    if found.counting:
        limits = clamps(project, parts(found.counting)[0], loop, depth=0)
        return next((each.limit for each in limits), None), 0
    increments = {text(target_of(each)): each for each in walk(loop, FUNCTIONS) if _adds_one(each)}
    for limit, sign, count in tests_of(loop):
        if text(count).strip("+") in increments and not varies(project, limit):
            return limit, (sign == ">=") - text(count).startswith("++")
    breaks = (each for each in walk(found.body, FUNCTIONS) if each.type == "break_statement")
    for branch in filter(None, (enclosing(each, {"if_statement"}) for each in breaks)):
        for count, sign, limit in tests_of(branch):
            earlier = [each for each in walk(found.body) if each.end_byte <= count.start_byte]
            if increment := increments.get(text(count).strip("+")):
                has_updated = any(map(last_name_called, earlier))
                has_counted = increment in earlier or text(count).startswith("++")
                return limit, (sign == ">") + has_updated - has_counted
    return None, 0


def _adds_one(node: Node) -> bool:
    return operator(node) == "++" or (operator(node) == "+=" and text(parts(node)[-1]) == "1")


class _Product(NamedTuple):
    """An expression as a number times some values that the source does not give."""

    number: float
    powers: Counter[str]
    names: set[Symbol]
    """Those that were met on the way."""


def step_reads(project: Project, loop: Accumulator) -> list[Node]:
    """Each place that reads the step, also under another name or in another unit."""
    step = _product(project, loop.step)

    def is_step(node: Node) -> bool:
        if is_name(node) and project.is_parameter(node) and not is_same(node, loop.step):
            return False  # it is handed the step from a place that is among them
        other = _product(project, node)
        is_equal = any(math.isclose(other.number, step.number * unit) for unit in (1, 1e3, 1e-3))
        is_handed_on = contains(loop.loop, node) and call_given(node) is not None
        is_related = bool(step.names & other.names) or is_handed_on or is_same(node, loop.step)
        return is_equal and is_related and other.powers == step.powers

    nearby = dict.fromkeys(
        (*walk(enclosing(loop.loop) or loop.loop), *_aliases(project, loop.step))
    )
    reads = [each for each in nearby if is_read(each) and enclosing(each) and is_step(each)]
    # `const dt = STEP / 1000` is left alone, since each use of `dt` is among them.
    defining = [write for each in reads if is_name(each) for write in project.writes(each)]
    return [each for each in reads if {*reads, *defining}.isdisjoint(ancestors(each))]


def hands_on_step(project: Project, loop: Accumulator) -> bool:
    """If not, each update moves the game by the same amount, so the step sets its speed."""
    function, writes = enclosing(loop.loop) or loop.loop, project.writes(loop.variable)
    reads = (n for n in step_reads(project, loop) if not any(contains(each, n) for each in writes))
    return any(contains(loop.body, each) or not contains(function, each) for each in reads)


def _aliases(project: Project, step: Node) -> Iterator[Node]:
    """The uses of the names in a step, and of what those are worked out from or into."""
    definitions = {step}
    for _ in range(MOST_ALIASES):
        named = {project.symbol(name): name for each in definitions for name in names_read(each)}
        groups = (uses for uses in map(project.uses, named.values()) if len(uses) < MOST_USES)
        yield from (uses := [use for group in groups for use in group])
        writes = filter(None, (enclosing(use, _DEFINITIONS) for use in uses))
        values = {write: bare(value_of(write) or write) for write in writes}
        definitions = {
            each for each, value in values.items() if is_name(value) or is_product(value)
        }


def _product(project: Project, node: Node, depth: int = MOST_STEPS) -> _Product:
    value = project.definition(node)
    names = {project.symbol(each) for each in (bare(node), value) if is_name(each)}
    if not is_product(value) or not depth:
        number = project.constant(value)
        return _Product(number or 1.0, Counter([] if number else [text(value)]), names)
    number, powers = 1.0, Counter[str]()
    for power, factor in factors(value):
        part = _product(project, factor, depth - 1)
        number *= part.number**power
        powers.update({name: power * own for name, own in part.powers.items()})
        names |= part.names
    return _Product(number, powers, names)
