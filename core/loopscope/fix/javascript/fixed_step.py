"""The cure for a game that counts frames: a fixed step at its loop. Its own lines stay as they are."""

import re
from collections.abc import Sequence
from itertools import groupby

from tree_sitter import Node

from loopscope.source.javascript.edit import Editor, as_factor, number, statement_of
from loopscope.source.javascript.frame_time import (
    ANIMATION_FRAME,
    MILLISECONDS,
    SECONDS,
    FrameTimes,
)
from loopscope.source.javascript.loops import MainLoop, can_repeat, comparisons, draws, main_loops
from loopscope.source.javascript.project import is_name, last_name_called, value_of, write_of
from loopscope.source.javascript.scopes import NAMES, names_in
from loopscope.source.javascript.syntax import (
    ASSIGNMENTS,
    FUNCTIONS,
    arguments,
    bare,
    contains,
    enclosing,
    field,
    operator,
    parameters,
    parts,
    target_of,
    text,
    walk,
)

MOST_INDENTED = 20  # lines: more are moved into a function, which leaves them as they are
REPEATS_DRAWING = (
    "Its updates and its drawing are mixed, so a catch-up repeats the drawing. A machine that is "
    "slow at drawing will still slow the game down."
)

_EXPRESSIONS = ("binary_expression", "call_expression", "ternary_expression")
_STEPS_DUE = """\
// The game is written for {rate} steps a second, whatever the rate of the display.
const STEP_MS = 1000 / {rate};
const MAX_STEPS = 5; // in one frame, so that a slow machine cannot fall ever further behind
const PAUSE_MS = 500; // a longer gap between frames is not caught up
let lastFrameTime = -Infinity;
let stepsOwed = 0;

function stepsDue() {{
  const now = performance.now();
  const elapsed = now - lastFrameTime;
  lastFrameTime = now;
  stepsOwed += elapsed > PAUSE_MS ? 1 : elapsed / STEP_MS;
  const steps = Math.max(Math.round(stepsOwed), 0);
  // Let the remainder fade, so that a display at nearly this rate gets one step in every frame.
  stepsOwed = (stepsOwed - steps) * 0.99;
  return Math.min(steps, MAX_STEPS);
}}"""
_REQUEST_STEP = """

// Like requestAnimationFrame, but it calls back at that fixed rate.
const stepRequests = new Map{map_type}();
let lastStepRequest = 0;

function requestStep(callback{callback_type}) {{
  stepRequests.set(++lastStepRequest, callback);
  return lastStepRequest;
}}

function runSteps() {{
  requestAnimationFrame(runSteps);
  for (let steps = stepsDue(); steps > 0; steps--) {{
    const time = lastFrameTime - (stepsOwed + steps - 1) * STEP_MS;
    new Map(stepRequests).forEach((callback, id) => stepRequests.delete(id) && callback(time));
  }}
}}
requestAnimationFrame(runSteps);"""
_NAMES = re.compile(
    r"\b(STEP_MS|MAX_STEPS|PAUSE_MS|lastFrameTime|stepsOwed|stepsDue|stepRequests|lastStepRequest"
    r"|requestStep|runSteps|stepCount)\b"
)


class FixedStep:
    """Raises ValueError where the source does not allow it.

    With `fixes_time`, the lines that go by time are stepped too, and are handed the step.
    """

    def __init__(
        self, times: FrameTimes, faults: Sequence[Node], rate: float, fixes_time: bool
    ) -> None:
        self._fixes_time = fixes_time
        self._times, self._project, self._faults, self._rate = times, times.project, faults, rate
        self.editor = Editor(times.project)
        self.limits = ""
        self._names: dict[str, str] = {}
        self._unused: list[Node] = []

    def apply(self) -> None:
        loops = [each for each in main_loops(self._times) if self._holds_fault(each.function)]
        # A timer that starts the loop reaches the same lines.
        loops = [
            loop
            for loop in loops
            if not any(
                o != loop and o.function in self._project.reach(loop.function) for o in loops
            )
        ] or loops[:1]
        if not loops:
            raise ValueError("no loop runs these lines")
        for loop in loops:
            self._names = {}
            self._step(loop)

    def _step(self, loop: MainLoop) -> None:
        body = field(loop.function, "body")
        statements = parts(body) if body.type == "statement_block" else []
        gate = next(filter(self._is_gate, statements), None)
        replaced = [field(gate, "condition")] if gate else []
        deltas = self._deltas(loop.function) if self._fixes_time else []
        self._unused = unused = self._only_for([*replaced, *deltas])
        for statement in unused:
            self.editor.remove(statement)
        for delta in deltas:
            if not any(contains(each, delta) for each in (*replaced, *unused)):
                self.editor.replace(delta, self._step_in_unit_of(delta))
        statements = [each for each in statements if each not in unused]
        asks = [each for each in statements if self._asks_for_frame(each)]
        can_stop = any(
            last_name_called(n) == "cancelAnimationFrame" for n in self._project.reach(body)
        )
        # Such as a limiter in a callback, which must see the time move on from step to step.
        inner = (n for each in walk(body) if each.type in FUNCTIONS for n in walk(each))
        if asks and any(operator(each) == "-" and self._times.unit(each) for each in inner):
            self._request_steps(loop)
        elif gate:
            self._replace_gate(loop, gate, statements)
        elif not can_stop and (updates := self._updates_among(statements)):
            if _lines(updates) > MOST_INDENTED and self._can_split(loop.function, updates):
                self._split(loop, updates, _goes_on(asks))
            else:
                self._wrap(loop, updates, _goes_on(asks))
        elif not self._fixes_time:
            raise ValueError("those lines cannot be stepped by themselves")
        elif not asks and self._can_split(loop.function, statements):
            self._split(loop, statements)
        elif not asks and statements:
            self._wrap(loop, statements)
        elif (
            not can_stop
            and (rest := self._all_but(asks, statements))
            and _lines(rest) <= MOST_INDENTED
        ):
            self._wrap(loop, rest)
        elif not can_stop and rest and self._can_split(loop.function, rest):
            self._split(loop, rest)
        else:
            self._request_steps(loop)

    def _deltas(self, loop: Node) -> list[Node]:
        """Where the frame's time comes into the game: from a clock, or from the engine."""
        project, unit = self._project, self._times.unit

        def is_source(node: Node) -> bool:
            if not is_name(node):
                return operator(node) == "-" or (
                    node.type == "call_expression" and not arguments(node)
                )
            return not project.writes(node) and not (
                project.is_parameter(node) and project.passed(node)
            )

        found = []
        for node in walk(field(loop, "body"), FUNCTIONS):
            if is_source(node) and unit(node):
                while (
                    node.parent
                    and unit(outer := enclosing(node, _EXPRESSIONS) or node)
                    and outer != node
                    and contains(statement_of(node), outer)
                ):
                    node = outer
                found.append(node)
        deeper = (
            n for n in project.reach(loop) if not contains(loop, n) and is_name(n) and is_source(n)
        )
        if any(
            unit(each) for each in deeper if each.parent and "parameter" not in each.parent.type
        ):
            raise ValueError("each step would be handed the whole frame's time by the engine")
        return list(dict.fromkeys(found))

    def _step_in_unit_of(self, delta: Node) -> str:
        unit, step = self._times.unit(delta) or 1, self._named("STEP_MS")
        if unit not in (MILLISECONDS, SECONDS):
            return number(round(1000 / self._rate / unit, 2))
        code = step if unit == MILLISECONDS else f"{step} / 1000"
        return (
            f"({code})"
            if " " in code and delta.parent and delta.parent.type == "binary_expression"
            else code
        )

    def _updates_among(self, statements: list[Node]) -> list[Node]:
        """The statements that advance the game, if they stand together and draw nothing."""

        def is_update(each: Node) -> bool:
            is_other = (
                (self._is_timed(each) and not self._fixes_time)
                or each.type in FUNCTIONS
                or self._asks_for_frame(each)
            )
            return not is_other and not draws(self._project, each)

        needed = [
            each
            for each in statements
            if self._holds_fault(each)
            or (self._fixes_time and (self._counts(each) or self._is_timed(each)))
        ]
        runs = (list(run) for is_wanted, run in groupby(statements, is_update) if is_wanted)
        run = next((each for each in runs if needed and set(needed) <= set(each)), [])
        while run and not can_repeat(self._project, run):
            if run[0] not in needed:
                run.pop(0)
            elif run[-1] not in needed:
                run.pop()
            else:
                return []
        return (
            run
            if self._fixes_time
            else [
                each
                for each in run
                if needed[0].start_byte <= each.start_byte <= needed[-1].start_byte
            ]
        )

    def _all_but(self, asks: list[Node], statements: list[Node]) -> list[Node]:
        """The body, without its request for the next frame, if that is always made."""
        rest = [each for each in statements if each not in asks]
        is_plain = asks in (statements[:1], statements[-1:]) and all(
            last_name_called(bare(parts(each)[0])) == "requestAnimationFrame" for each in asks
        )
        fits = rest and can_repeat(self._project, rest)
        return rest if is_plain and fits else []

    def _wrap(self, loop: MainLoop, statements: list[Node], condition: str = "") -> None:
        head = f"{self._for_each_step(loop, condition)} {{{self._count_step(loop, '  ')}"
        self.editor.wrap(statements, head)
        self._note_drawing(statements)

    def _can_split(self, function: Node, statements: list[Node]) -> bool:
        """Whether these can become a function, by ending the one that they are in before them."""
        if function.type not in ("function_declaration", "method_definition") or not statements:
            return False
        everything, code = (
            parts(field(function, "body")),
            [n for each in statements for n in walk(each)],
        )
        tail = everything[everything.index(statements[-1]) + 1 :]
        leaves = any(n.type == "return_statement" and enclosing(n) == function for n in code)
        variables = (self._project.scopes.binding(n) for n in code if n.type in NAMES)
        is_closed = all(
            each.kind == "parameter" or any(contains(s, each.node) for s in statements)
            for each in variables
            if each and each.function == function
        )
        shared = (n for each in tail for n in walk(each) if n.type in NAMES)
        is_needed = any(
            (b := self._project.scopes.binding(n)) and any(contains(s, b.node) for s in statements)
            for n in shared
        )
        return (
            is_closed and not is_needed and not (tail and (leaves or _lines(tail) > MOST_INDENTED))
        )

    def _split(self, loop: MainLoop, statements: list[Node], condition: str = "") -> None:
        function, editor = loop.function, self.editor
        name, code = (
            editor.fresh("step", "gameStep"),
            [n for each in statements for n in walk(each)],
        )
        own = [n for each in parameters(function) for n in names_in(each)]
        uses_parameters = any(text(n) == text(each) for each in own for n in code)
        given = [text(each) for each in own] if uses_parameters else []
        signature = text(field(function, "parameters")) if given else "()"
        signature += text(function.child_by_field_name("return_type"))
        if function.type == "method_definition":
            is_literal = function.parent and function.parent.type == "object"
            private = "private " if editor.is_typescript(function) and not is_literal else ""
            call, end, head = f"this.{name}", "}," if is_literal else "}", private + name
        elif any(each.type == "this" for each in code):
            call, given, end, head = f"{name}.call", ["this", *given], "}", f"function {name}"
        else:
            call, end, head = name, "}", f"function {name}"
        everything = parts(field(function, "body"))
        last = everything.index(statements[-1])
        before = statements[0].prev_sibling
        while before and (before.is_extra or before in self._unused):
            before = before.prev_sibling
        assert before
        indent = editor.indent_at(statements[0])
        editor.insert_after(
            before, f"{self._for_each_step(loop, condition)} {call}({', '.join(given)});", indent
        )
        if everything[last + 1 :]:
            editor.move_after(before, statements[-1], everything[-1])
        editor.insert_after(
            before,
            f"{end}\n\n{head}{signature} {{{self._count_step(loop, '  ')}",
            editor.indent_at(function),
        )
        self._note_drawing(statements)

    def _request_steps(self, loop: MainLoop) -> None:
        """For a loop that may stop itself, or that starts from several places."""
        project, editor = self._project, self.editor
        requests = [each for each in loop.requests if _is_request(each)]
        if not requests or len({editor.scope_for(each) for each in requests}) > 1:
            raise ValueError("the loop's frames are asked for in several modules")
        is_typed = editor.is_typescript(loop.function)
        helper = _REQUEST_STEP.format(
            map_type="<number, FrameRequestCallback>" if is_typed else "",
            callback_type=": FrameRequestCallback" if is_typed else "",
        )
        editor.declare(
            min(
                loop.function,
                *requests,
                key=lambda n: (project.file_of(n) != project.file_of(loop.function), n.start_byte),
            ),
            self._named(_STEPS_DUE.format(rate=number(self._rate)) + helper),
        )
        kept = {
            project.symbol(parts(each.parent)[0])
            for each in requests
            if each.parent and value_of(each.parent)
        }
        for request in requests:
            editor.replace(field(request, "function"), self._named("requestStep"))
        for name in project.mentions("cancelAnimationFrame"):
            call = enclosing(name, {"call_expression"})
            if call and any(project.symbol(each) in kept for each in arguments(call)):
                editor.replace(field(call, "function"), self._named("stepRequests.delete"))
        self._note_drawing([loop.function])

    def _is_gate(self, statement: Node) -> bool:
        """`if (now - then > interval)`, which holds the game to a rate that depends on the display."""
        if statement.type != "if_statement" or statement.child_by_field_name("alternative"):
            return False
        tests = list(comparisons(field(statement, "condition")))
        if len(tests) != 1 or "&&" in text(field(statement, "condition")):
            return False
        larger, _, smaller = tests[0]
        if self._times.unit(smaller):
            return _only_returns(statement)
        others = (each for each in parts(statement.parent) if each != statement)
        return (
            bool(self._times.unit(larger))
            and self._holds_fault(statement)
            and not any(map(self._holds_fault, others))
        )

    def _replace_gate(self, loop: MainLoop, gate: Node, statements: list[Node]) -> None:
        if not _only_returns(gate):
            head = self.editor.styled(gate, self._for_each_step(loop), "")
            self.editor.change(gate, gate.start_byte, field(gate, "condition").end_byte, head)
            self._note_drawing([gate])
            return
        rest = statements[statements.index(gate) + 1 :]
        if not rest or not can_repeat(self._project, rest):
            raise ValueError("the frames that are let through ask for the next")
        self.editor.remove(gate)
        self._wrap(loop, self._updates_among(rest) or rest)

    def _only_for(self, replaced: list[Node]) -> list[Node]:
        """The statements that serve nothing but code which is being replaced."""
        project = self._project
        names = [each for node in replaced for each in walk(node) if is_name(each)]
        writes: dict[Node, Node] = {}
        for name in names:  # which grows
            for write in project.writes(name):
                calls = (n for n in walk(write) if n.type in ("call_expression", "new_expression"))
                is_pure = all(self._times.is_clock(n) or text(n).startswith("Math.") for n in calls)
                if write not in writes and is_pure and parts(statement_of(write)) == [write]:
                    writes[write] = name
                    names += [each for each in walk(write) if is_name(each)]

        def is_needed(name: Node) -> bool:
            uses = (each for each in project.uses(name) if write_of(each) or not _is_declared(each))
            return not all(
                any(contains(each, use) for each in (*replaced, *writes)) for use in uses
            )

        while needed := [write for write, name in writes.items() if is_needed(name)]:
            for write in needed:
                del writes[write]
        return [statement_of(write) for write in writes]

    def _for_each_step(self, loop: MainLoop, condition: str = "") -> str:
        counter = "\n\nlet stepCount = 0; // in place of frameCount" if self._frame_counts() else ""
        helper = _STEPS_DUE.format(rate=number(self._rate)) + counter
        self.editor.declare(loop.function, self._named(helper))
        steps = "steps" if "steps" not in text(loop.function) else self.editor.fresh("stepsLeft")
        if self._times.engine == "p5" and self._project.mentions("isLooping"):
            condition = "isLooping()"
        test = " && ".join(filter(None, [f"{steps} > 0", condition]))
        return f"for (let {steps} = {self._named('stepsDue')}(); {test}; {steps}--)"

    def _count_step(self, loop: MainLoop, indent: str) -> str:
        """What p5 does before each `draw`, and so must be done before each step."""
        lines = []
        for read in self._frame_counts():
            self.editor.replace(read, self._named("stepCount"))
            lines = [self._named("stepCount++;")]
        called = {last_name_called(each) for each in self._project.reach(loop.function)}
        if self._times.engine == "p5" and called & {"translate", "rotate", "scale"}:
            lines.append("resetMatrix();")
        return "".join(f"\n{indent}{line}" for line in lines)

    def _frame_counts(self) -> list[Node]:
        reads = self._project.mentions("frameCount") if self._times.engine == "p5" else []
        return [each for each in reads if self._project.symbol(each) == "frameCount"]

    def _named(self, code: str) -> str:
        """With names that neither the game nor the patch of another loop has."""

        def rename(found: re.Match[str]) -> str:
            if found[0] not in self._names:
                self._names[found[0]] = self.editor.reserve(found[0])
            return self._names[found[0]]

        return _NAMES.sub(rename, code)

    def _note_drawing(self, statements: Sequence[Node]) -> None:
        if any(draws(self._project, each) for each in statements):
            self.limits = REPEATS_DRAWING

    def _holds_fault(self, node: Node) -> bool:
        return not set(self._faults).isdisjoint(self._project.reach(node))

    def _counts(self, statement: Node) -> bool:
        """Whether it adds to lasting state, as a line that never ran in the check may."""
        project = self._project
        steps = (n for n in project.reach(statement) if n.type in ASSIGNMENTS and not value_of(n))
        return statement.type not in FUNCTIONS and any(
            not project.is_local(target_of(each), enclosing(each))
            and not (each.parent and each.parent.type == "for_statement")
            for each in steps
        )

    def _asks_for_frame(self, statement: Node) -> bool:
        return statement.type not in FUNCTIONS and any(
            map(_is_request, self._project.reach(statement))
        )

    def _is_timed(self, statement: Node) -> bool:
        """Whether it uses the frame's time, other than to work that out."""
        writes = [each for each in parts(statement) if value_of(each)]
        if writes and all(self._times.unit(parts(each)[0]) for each in writes):
            return False
        return statement.type not in FUNCTIONS and any(
            self._times.unit(each) for each in self._project.reach(statement) if is_name(each)
        )


def _is_declared(name: Node) -> bool:
    holder = name.parent
    return (
        holder is not None
        and holder.type != "member_expression"
        and (holder.child_by_field_name("name") == name or "parameter" in holder.type)
    )


def _is_request(node: Node) -> bool:
    name = last_name_called(node)
    return name != "setAnimationLoop" and bool(re.fullmatch(ANIMATION_FRAME, name))


def _goes_on(asks: list[Node]) -> str:
    """`!over` of a last `if (!over) requestAnimationFrame(loop)`."""
    if len(asks) != 1 or asks[0].type != "if_statement":
        return ""
    is_asked_then = any(map(_is_request, walk(field(asks[0], "consequence"))))
    test = bare(field(asks[0], "condition"))
    if any(each.type in ("call_expression", *ASSIGNMENTS) for each in walk(test)):
        return ""
    return as_factor(test) if is_asked_then else f"!{as_factor(test)}"


def _only_returns(test: Node) -> bool:
    then = field(test, "consequence")
    return [each.type for each in (parts(then) if then.type == "statement_block" else [then])] == [
        "return_statement"
    ]


def _lines(statements: Sequence[Node]) -> int:
    return statements[-1].end_point[0] - statements[0].start_point[0] + 1
