"""Finds a page's main loop, a hand-written accumulator, and an update that runs once a frame."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.edit import statement_of
from loopscope.source.javascript.frame_time import ANIMATION_FRAME, FrameTimes
from loopscope.source.javascript.project import (
    MOST_STEPS,
    Project,
    call_given,
    is_name,
    last_name_called,
    value_of,
    write_of,
)
from loopscope.source.javascript.scopes import NAMES
from loopscope.source.javascript.syntax import (
    ASSIGNMENTS,
    CLASSES,
    FUNCTIONS,
    ancestors,
    arguments,
    bare,
    contains,
    enclosing,
    field,
    last_name,
    operator,
    parts,
    target_of,
    text,
    walk,
)

NEAR = 20_000  # characters: a function that runs a frame is shorter
MANY = 200  # uses: a name with more is a minifier's, and stands for many things
_DEFINITIONS = ("variable_declarator", "assignment_expression", "pair")
TIMERS = r"set(Timeout|Interval)"
_ENGINE_HOOKS = r"runRenderLoop|useFrame|useTick|(?i:.*ticker(\.shared)?\.add)"
_DRAWING = re.compile(r"(clear|fill|stroke)(Rect|Text)|putImageData|background|ellipse")
_P5_DRAWING = re.compile(
    r"image|rect|square|circle|line|point|arc|triangle|vertex|text\w*|clear|push|pop|translate"
    r"|rotate|scale|(no)?([fF]ill|[sS]troke)\w*|box|sphere"
)
_NAMED_DRAWING = re.compile(r"(?i:^_?(re)?draw|render|paint)|Draw")
_METERS = re.compile(r"(?i)fps|stats|^log$")


class MainLoop(NamedTuple):
    function: Node
    """It runs once a frame."""
    requests: list[Node]
    """The calls that have it run, such as `requestAnimationFrame(loop)`. None, under an engine."""


class Accumulator(NamedTuple):
    loop: Node
    """The `while` or `for` that runs the updates, or an `if` that runs at most one."""
    first: Node
    """The loop, or the statement before it that counts the updates."""
    variable: Node
    """The buffer. If there is a `clock`, it is the time that the updates have reached."""
    step: Node
    clock: str = ""
    """Code for the time that the updates are to reach."""
    is_ahead: bool = False
    """`variable` is when the next update is due, which is one step ahead."""
    clamps: Sequence[tuple[Node, Node]] = ()
    """Each time that is limited, with its limit."""
    cap: Node | None = None
    over_cap: int = 0
    """How many more updates than `cap` can run, as after `if (++n > 5) break`."""
    keeps_backlog: bool = False

    @property
    def buffer(self) -> str:
        return f"{self.clock} - {text(self.variable)}" if self.clock else text(self.variable)


class Update(NamedTuple):
    """Consecutive statements that hand the frame's time to the game, once a frame."""

    statements: list[Node]
    deltas: list[tuple[Node, float]]
    """Each place in them that reads that time, with its unit."""
    clamps: Sequence[tuple[Node, Node]]


def main_loops(times: FrameTimes) -> list[MainLoop]:
    project = times.project
    found: dict[Node, list[Node]] = {}
    for request in times.calls_of(f"{ANIMATION_FRAME}|{TIMERS}|{_ENGINE_HOOKS}"):
        for callback in project.functions(arguments(request)[0]):
            # `requestAnimationFrame(() => this.loop())` stands inside the loop that it names.
            around = enclosing(request)
            is_inside = (
                around
                and contains(around, callback)
                and any(around in project.callees(n) for n in walk(callback))
            )
            function = around if around and is_inside else callback
            found.setdefault(function, []).append(request)
    loops = [
        MainLoop(function, requests)
        for function, requests in found.items()
        if not all(last_name_called(each) == "setTimeout" for each in requests)
        or any(contains(function, each) for each in requests)
    ]
    hook = {"p5": "draw", "phaser": "update"}.get(times.engine, "")
    named = (each.parent for each in project.mentions(hook))
    functions = (each if each.type in FUNCTIONS else value_of(each) for each in named if each)
    hooks = [each for each in functions if each and each.type in FUNCTIONS]
    return loops + [MainLoop(each, []) for each in hooks if _is_engine_hook(project, each)]


def _is_engine_hook(project: Project, function: Node) -> bool:
    """Of Phaser's classes, only a scene's `update` runs exactly once a frame."""
    if owner := enclosing(function, CLASSES):
        return any(text(each).endswith("Scene") for each in parts(owner) if "heritage" in each.type)
    return not any(len(project.callees(call)) == 1 for call in project.calls(function))


def draws(project: Project, node: Node) -> bool:
    """Whether it may draw, or prepare a canvas for that. When in doubt, it does."""
    canvases = {
        last_name(parts(name.parent)[0])
        for method in ("fillRect", "clearRect", "drawImage", "beginPath")
        for name in project.mentions(method)
        if name.parent and name.parent.type == "member_expression"
    }
    for each in project.reach(node):
        if _is_drawing(each, is_own=bool(project.callees(each))):
            return True
        if each.type == "member_expression" and last_name(parts(each)[0]) in canvases - {""}:
            if last_name(each) not in ("canvas", "width", "height"):
                return True
    return False


def _is_drawing(call: Node, is_own: bool = False) -> bool:
    name = last_name_called(call)
    is_p5 = _P5_DRAWING.fullmatch(name) and text(field(call, "function")).removeprefix("p.") == name
    return bool(_NAMED_DRAWING.search(name) or (not is_own and (is_p5 or _DRAWING.fullmatch(name))))


def accumulators(times: FrameTimes) -> list[Accumulator]:
    """Timers and particle emitters have the same shape. Only a run can tell them apart."""
    project = times.project
    loops = [
        word.parent for word in project.search(r"\b(while|for)(?=\s*\([^{}]*[<>])") if word.parent
    ]
    for main in main_loops(times):
        tests = (n for n in walk(main.function, FUNCTIONS) if n.type == "if_statement")
        once = [
            n for n in tests if not n.child_by_field_name("alternative") and _drained(project, n)
        ]
        # In a game that goes by time, such an `if` is a timer.
        if once and main.requests and not _update_in(times, field(main.function, "body")):
            loops += once
    shaped = (_drained(project, loop) or _counted(project, loop) for loop in loops if _calls(loop))
    return [_with_limits(project, each) for each in shaped if each and enclosing(each.loop)]


def updates(times: FrameTimes) -> list[Update]:
    bodies = (field(each.function, "body") for each in main_loops(times) if each.requests)
    return [found for body in bodies if (found := _update_in(times, body))]


def step_reads(project: Project, loop: Accumulator) -> list[Node]:
    """Each place that reads the step, also under another name or in another unit."""
    function = enclosing(loop.loop) or loop.loop
    factor, names, unknown = _product(project, loop.step)

    def is_step(node: Node) -> bool:
        other, other_names, other_unknown = _product(project, node)
        is_equal = any(math.isclose(other, factor * unit) for unit in (1, 1000, 0.001))
        is_given = contains(loop.loop, node) and call_given(node) is not None
        is_related = names & other_names or is_given or _same(node, loop.step)
        return is_equal and other_unknown == unknown and bool(is_related)

    # Its other uses, and those of what it is worked out from or into.
    values, definitions = dict.fromkeys(walk(function)), {loop.step}
    for _ in range(3):
        named = {project.symbol(n): n for each in definitions for n in walk(each) if is_name(n)}
        uses = [
            use for found in map(project.uses, named.values()) if len(found) < MANY for use in found
        ]
        values |= dict.fromkeys(uses)
        writes = filter(None, (enclosing(use, _DEFINITIONS) for use in uses))
        definitions = {each for each in writes if _is_arithmetic(value_of(each))}
    reads = [each for each in values if _is_read(each) and enclosing(each) and is_step(each)]
    # `const dt = STEP / 1000` is left alone, since each use of `dt` is among them.
    inner = [
        value
        for each in reads
        if is_name(each)
        for write in project.writes(each)
        if (value := value_of(write))
    ]
    return [
        each
        for each in reads
        if not any(contains(value, each) for value in inner)
        if not any(outer in reads for outer in ancestors(each))
    ]


def _is_arithmetic(value: Node | None) -> bool:
    return value is not None and (is_name(bare(value)) or operator(bare(value)) in ("*", "/"))


def _is_read(node: Node) -> bool:
    holder = node.parent
    is_declared = holder is not None and holder.type.endswith(
        ("_parameters", "_pattern", "_declarator")
    )
    is_value = holder is not None and value_of(holder) == node
    is_expression = is_name(node) or node.type in ("number", "binary_expression")
    return (
        is_expression
        and not node.type.endswith("pattern")
        and not write_of(node)
        and (is_value or not is_declared)
    )


def _product(
    project: Project, node: Node, steps: int = MOST_STEPS
) -> tuple[float, set[object], dict[str, int]]:
    """An expression as a number times unknown values, each with its power; and the names met."""
    names: set[object] = {project.symbol(node)} if is_name(bare(node)) else set()
    node = project.definition(node)
    names |= {project.symbol(node)} if is_name(node) else set()
    if operator(node) in ("*", "/") and steps:
        (left, left_names, powers), (right, right_names, others) = (
            _product(project, each, steps - 1) for each in parts(node)
        )
        sign = 1 if operator(node) == "*" else -1
        total = Counter(powers)
        total.update({name: sign * power for name, power in others.items()})
        return left * right**sign, names | left_names | right_names, dict(total)
    if value := project.constant(node):
        return value, names, {}
    return 1.0, names, {text(node): 1}


def _same(one: Node, other: Node) -> bool:
    return "".join(text(bare(one)).split()) == "".join(text(bare(other)).split())


def _mentions(node: Node, part: Node) -> bool:
    return any(_same(each, part) for each in walk(node) if each.type == bare(part).type)


def _body(loop: Node) -> Node:
    return field(loop, "consequence" if loop.type == "if_statement" else "body")


def _calls(loop: Node) -> bool:
    is_loop = loop.type in ("while_statement", "for_statement", "if_statement")
    return is_loop and any(each.type == "call_expression" for each in walk(_body(loop)))


def comparisons(test: Node | None) -> Iterator[tuple[Node, str, Node]]:
    """Those that must all hold, each turned round so that its larger side comes first."""
    if test is None:
        return
    test = bare(test)
    sign = operator(test)
    if sign == "&&":
        yield from (found for each in parts(test) for found in comparisons(each))
    elif sign in (">", ">=", "==", "==="):
        yield bare(field(test, "left")), sign, bare(field(test, "right"))
    elif sign in ("<", "<="):
        yield bare(field(test, "right")), sign.replace("<", ">"), bare(field(test, "left"))


def _tests(statement: Node) -> list[tuple[Node, str, Node]]:
    return list(comparisons(statement.child_by_field_name("condition")))


def addition(write: Node) -> tuple[Node, str, Node] | None:
    """`x`, `-` and `v` of `x -= v` or of `x = x - v`."""
    if write.type not in ASSIGNMENTS or write.type == "update_expression":
        return None
    target, value = target_of(write), bare(field(write, "right"))
    if operator(write) in ("+=", "-="):
        return target, operator(write)[0], value
    if value_of(write) and value.type == "binary_expression" and operator(value) in ("+", "-"):
        left, right = parts(value)
        return (target, operator(value), bare(right)) if _same(left, target) else None
    return None


def _drained(project: Project, loop: Node) -> Accumulator | None:
    """`while (buffer >= step) buffer -= step`, or `while (next <= now) next += step`."""
    changes = (
        [found for each in walk(loop, FUNCTIONS) if (found := addition(each))]
        if _tests(loop)
        else []
    )
    for larger, _, smaller in _tests(loop):
        for variable, sign, step in changes:
            is_tested = _mentions(larger, variable) or _mentions(smaller, variable)
            if (
                not is_tested
                or not is_name(variable)
                or project.is_local(variable, enclosing(loop))
            ):
                continue
            if (
                sign == "-"
                and _same(larger, variable)
                and (
                    _same(smaller, step) or (operator(smaller) != "*" and _mentions(smaller, step))
                )
            ):
                return Accumulator(loop, loop, variable, step)
            if sign == "+" and _same(smaller, variable):
                return Accumulator(loop, loop, variable, step, text(larger), is_ahead=True)
            if sign == "+" and _mentions(smaller, variable) and _mentions(smaller, step):
                return Accumulator(loop, loop, variable, step, text(larger))
            if (
                sign == "+"
                and operator(larger) == "-"
                and _same(parts(larger)[1], variable)
                and _same(smaller, step)
            ):
                return Accumulator(loop, loop, variable, step, text(parts(larger)[0]))
    return None


def _counted(project: Project, loop: Node) -> Accumulator | None:
    """`steps = Math.floor(buffer / step)`, and then a loop that runs so many times."""
    function = enclosing(loop)
    counts = [n for test in _tests(loop) for n in walk(test[0]) if n.type == "identifier"]
    if (
        loop.type == "if_statement"
        or not function
        or not re.search(r"(floor|trunc)\([^()]*/", text(function)[-NEAR:])
    ):
        return None
    writes = (w for n in counts if project.is_local(n, function) for w in project.writes(n))
    for write in writes:
        for call in (each for each in walk(write) if last_name_called(each) in ("floor", "trunc")):
            ratio = next(map(bare, arguments(call)), call)
            if operator(ratio) == "/" and write.end_byte < loop.start_byte:
                buffer, step = map(bare, parts(ratio))
                is_kept = is_name(buffer) and not project.is_local(buffer, function)
                if is_kept and any(contains(function, each) for each in project.writes(buffer)):
                    return Accumulator(loop, statement_of(write), buffer, step)
    return None


def _with_limits(project: Project, found: Accumulator) -> Accumulator:
    function = enclosing(found.loop) or found.loop
    writes = [each for each in project.writes(found.variable) if contains(function, each)]
    start = field(found.loop, "condition") if found.first == found.loop else found.first
    before = [each for each in writes if each.end_byte <= start.start_byte]
    cap, over_cap = _cap(project, found)
    called = {each for call in walk(found.loop) for each in project.callees(call)}
    drops = any(
        each not in before
        and (not addition(each) or (found.first != found.loop and not contains(found.loop, each)))
        for each in project.writes(found.variable)
        if contains(function, each) or enclosing(each) in called
    )
    is_capped = cap is not None or found.loop.type == "if_statement"
    limits = [] if found.clock else list(clamps(project, found.variable, start))
    return found._replace(
        clamps=limits, cap=cap, over_cap=over_cap, keeps_backlog=is_capped and not drops
    )


def clamps(
    project: Project, time: Node, before: Node, steps: int = 3
) -> Iterator[tuple[Node, Node]]:
    """The limits that a time passes on its way to a statement, in the same function."""
    function = enclosing(before)
    for write in project.writes(time):
        if enclosing(write) != function or write.end_byte > before.start_byte:
            continue
        if (test := enclosing(write, {"if_statement"})) and not contains(test, before):
            yield from ((a, b) for a, _, b in _tests(test) if _same(a, time) and value_of(write))
            continue
        value = write.child_by_field_name("right") or value_of(write) or write
        limits: list[Node] = []
        for call in (each for each in walk(value) if last_name_called(each) == "min"):
            if (
                len(
                    given := sorted(
                        arguments(call), key=lambda each: _varies(project, each, function)
                    )
                )
                == 2
            ):
                limits.append(given[0])
                yield given[1], given[0]
        for name in walk(value) if steps else ():
            if (
                is_name(name)
                and not _same(name, time)
                and not any(contains(each, name) for each in limits)
            ):
                yield from clamps(project, name, before, steps - 1)


def _varies(project: Project, node: Node, function: Node | None) -> bool:
    """Whether it changes from one call of the function to the next."""
    names = [each for each in walk(node) if is_name(each)]
    is_set = any(enclosing(w) == function for n in names for w in project.writes(n))
    return project.constant(node) is None and (is_set or any(map(project.is_parameter, names)))


def _cap(project: Project, found: Accumulator) -> tuple[Node | None, int]:
    loop, function = found.loop, enclosing(found.loop)
    if found.first != loop:
        count = next(n for n in walk(found.first) if last_name_called(n) in ("floor", "trunc"))
        write = next(n for n in ancestors(count) if value_of(n))
        limits = clamps(project, parts(write)[0], loop, 0)
        return next((limit for _, limit in limits), None), 0
    counters = {
        text(target_of(each)): each
        for each in walk(loop, FUNCTIONS)
        if each.type == "update_expression"
        or (operator(each) == "+=" and text(parts(each)[-1]) == "1")
    }

    def counter(side: Node) -> Node | None:
        return counters.get(text(target_of(side) if side.type == "update_expression" else side))

    for limit, sign, count in _tests(loop):
        if counter(count) and sign[0] == ">" and not _varies(project, limit, function):
            return limit, (sign == ">=") - text(count).startswith("++")
    for stop in (each for each in walk(_body(loop), FUNCTIONS) if each.type == "break_statement"):
        test = enclosing(stop, {"if_statement"})
        for count, sign, limit in _tests(test) if test and contains(loop, test) else ():
            if test and (step := counter(count)):
                calls = (
                    n
                    for n in walk(_body(loop))
                    if n.type == "call_expression" and not contains(test, n)
                )
                has_updated = any(call.end_byte <= test.start_byte for call in calls)
                is_inside = contains(_body(loop), step) and step.end_byte <= test.start_byte
                has_counted = is_inside or text(count).startswith("++")
                return limit, (sign == ">") + has_updated - has_counted
    return None, 0


def _update_in(times: FrameTimes, block: Node) -> Update | None:
    project = times.project
    statements = parts(block) if block.type == "statement_block" else []
    stepping = [each for each in statements if _hands_on_time(times, each)]
    if not stepping:
        return None
    run = statements[statements.index(stepping[0]) : statements.index(stepping[-1]) + 1]
    while run and (
        run[-1] not in stepping
        or not can_repeat(project, run)
        or any(_is_drawing(n) for each in run for n in walk(each))
    ):
        run.pop()
    if not run:
        inner = (each for each in walk(stepping[0], FUNCTIONS) if each.type == "statement_block")
        return next(
            filter(None, (_update_in(times, each) for each in inner if each != block)), None
        )
    reads = [
        each
        for statement in run
        for each in walk(statement)
        if (times.unit(each) and _is_read(each)) or (last_name_called(each) and times.unit(each))
    ]
    deltas = [
        (n, times.unit(n) or 1) for n in reads if not any(each in reads for each in ancestors(n))
    ]
    if not deltas:
        return None
    names = [each for each in walk(deltas[0][0]) if is_name(each)]
    if any(contains(s, w) for s in run for name in names for w in project.writes(name)):
        return None  # the time is not known yet where the run begins
    return Update(run, deltas, [found for n in names for found in clamps(project, n, run[0])])


def _hands_on_time(times: FrameTimes, statement: Node) -> bool:
    calls = (each for each in walk(statement) if each.type == "call_expression")
    return statement.type.endswith("_statement") and any(
        any(map(times.unit, arguments(call)))
        for call in calls
        if not text(call).startswith("Math.")
        and not _is_drawing(call)
        and not _METERS.search(last_name_called(call))
    )


def can_repeat(project: Project, statements: Sequence[Node]) -> bool:
    """Whether these can be put into a loop: they ask for no frame, and declare nothing for later."""
    end = statements[-1].end_byte
    for statement in statements:
        if statement.type in FUNCTIONS:
            return False
        called = (each for call in walk(statement) for each in project.callees(call))
        code = (n for each in (statement, *called) for n in walk(each, FUNCTIONS))
        if any(re.fullmatch(ANIMATION_FRAME, last_name_called(each)) for each in code):
            return False
        declarators = parts(statement) if statement.type.endswith("_declaration") else []
        names = (n for each in declarators for n in walk(parts(each)[0]) if n.type in NAMES)
        if any(use.start_byte > end for name in names for use in project.uses(name)):
            return False
    return True
