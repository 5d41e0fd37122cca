"""The cure for a game that counts frames: a fixed step at its loop. Its lines stay as they are."""

from collections.abc import Sequence
from itertools import groupby

from tree_sitter import Node

from loopscope.fix.javascript import old_clock, splitting
from loopscope.fix.javascript.step_code import StepCode
from loopscope.fix.patcher import Candidate
from loopscope.source.javascript.accumulators import accumulators
from loopscope.source.javascript.edit import Editor, as_factor, number, statement_of
from loopscope.source.javascript.expressions import is_read
from loopscope.source.javascript.frame_time import MILLISECONDS, SECONDS, FrameTimes
from loopscope.source.javascript.loops import MainLoop, can_repeat, draws, is_request, main_loops
from loopscope.source.javascript.project import last_name_called, value_of
from loopscope.source.javascript.syntax import (
    ASSIGNMENTS,
    FUNCTIONS,
    arguments,
    bare,
    contains,
    enclosing,
    field,
    parts,
    target_of,
    text,
    walk,
)

MOST_INDENTED = 20  # lines: more become a function, which leaves them as they are
REPEATS_DRAWING = (
    "Its updates and its drawing are mixed, so a catch-up repeats the drawing. A machine that is "
    "slow at drawing does not catch up, and runs the game as slowly as before."
)


def fixed_step(times: FrameTimes, faults: Sequence[Node], rate: float, is_whole: bool) -> Candidate:
    """Steps the whole game, or else only the calls at fault. Raises ValueError if it cannot."""
    project, editor = times.project, Editor(times.project)

    def runs_fault(node: Node | None) -> bool:
        return node is not None and not project.reach(node).keys().isdisjoint(faults)

    if any(runs_fault(enclosing(n.loop) if is_whole else n.loop) for n in accumulators(times)):
        raise ValueError("the game has a fixed step already")
    loops = [each for each in main_loops(times) if runs_fault(each.function)]
    # A timer that starts the loop reaches the same lines.
    inner = [
        a
        for a in loops
        if all(a == b or b.function not in project.reach(a.function) for b in loops)
    ]
    if not loops:
        raise ValueError("no loop of the game's own runs these lines")
    stepped = [
        statement
        for loop in inner or loops[:1]
        for statement in _Stepping(times, editor, loop, faults, rate, is_whole).apply()
    ]
    summary = (
        f"Runs the {'game' if is_whole else 'physics'} at a fixed {number(rate)} steps a second."
    )
    is_mixed = any(draws(project, each) for each in stepped)
    return Candidate(editor.files(), summary, REPEATS_DRAWING if is_mixed else "")


class _Stepping:
    def __init__(
        self,
        times: FrameTimes,
        editor: Editor,
        loop: MainLoop,
        faults: Sequence[Node],
        rate: float,
        is_whole: bool,
    ) -> None:
        self._times, self._project, self._editor = times, times.project, editor
        self._loop, self._faults, self._rate, self._is_whole = loop, faults, rate, is_whole
        self._moved = ""
        self._code = StepCode(editor, rate)
        self._body = field(loop.function, "body")
        self._statements = parts(self._body) if self._body.type == "statement_block" else []

    def apply(self) -> list[Node]:
        """Returns the code that now runs in each step."""
        limiter = next(filter(self._limits_the_game, self._statements), None)
        self._remove_old_clock(limiter)
        requests = [each for each in self._statements if self._asks_for_frame(each)]
        if requests and old_clock.has_inner_clock(self._times, self._loop.function):
            return self._replace_requests()
        if limiter and limiter in self._statements:
            return self._replace_limiter(limiter)
        if "cancelAnimationFrame" in map(last_name_called, self._project.reach(self._body)):
            return self._replace_requests()
        if self._body.type != "statement_block" and not self._asks_for_frame(self._body):
            return self._repeat_expression()
        if updates := self._updates_among(self._statements):
            return self._repeat(updates, _condition_for(requests))
        if updates := self._updates_with_counter():
            return self._repeat(updates, _condition_for(requests))
        if not self._is_whole:
            raise ValueError("the physics cannot be stepped by itself")
        rest = [each for each in self._statements if each not in requests]
        is_plain = not requests or (_is_plain_request(requests) and can_repeat(self._project, rest))
        if rest and is_plain and requests in ([], self._statements[:1], self._statements[-1:]):
            return self._repeat(rest)
        return self._replace_requests()

    def _limits_the_game(self, statement: Node) -> bool:
        if not old_clock.is_limiter(self._times, statement):
            return False
        faulty = list(filter(self._holds_fault, self._statements))
        return old_clock.only_returns(statement) or faulty == [statement]

    def _remove_old_clock(self, limiter: Node | None) -> None:
        """The lines that go by time are stepped too, and are handed the step."""
        tests = [field(limiter, "condition")] if limiter else []
        deltas = old_clock.deltas(self._times, self._loop.function) if self._is_whole else []
        unused = old_clock.unused_without(self._times, [*tests, *deltas])
        unused += [limiter] if limiter and old_clock.only_returns(limiter) else []
        requests = [n for n in self._loop.requests if not any(contains(each, n) for each in unused)]
        self._loop = self._loop._replace(requests=requests)
        for statement in unused:
            self._editor.remove(statement)
        for delta in deltas:
            if not any(contains(each, delta) for each in (*tests, *unused)):
                self._editor.replace(delta, self._step_in_unit_of(delta))
        self._statements = [each for each in self._statements if each not in unused]

    def _step_in_unit_of(self, delta: Node) -> str:
        unit, step = self._times.unit(delta) or MILLISECONDS, self._code.named("STEP_MS")
        if unit != SECONDS:
            return step if unit == MILLISECONDS else number(round(1000 / self._rate / unit, 2))
        is_operand = delta.parent and delta.parent.type == "binary_expression"
        return f"({step} / 1000)" if is_operand else f"{step} / 1000"

    def _updates_among(self, statements: list[Node]) -> list[Node]:
        """The statements that advance the game, if they stand together and draw nothing."""
        needed = list(filter(self._must_be_stepped, statements))
        runs = (list(run) for may, run in groupby(statements, self._may_be_stepped) if may)
        run = next((each for each in runs if needed and set(needed) <= set(each)), [])
        while run and not (self._is_whole and can_repeat(self._project, run)):
            if run[0] not in needed:
                run.pop(0)
            elif run[-1] not in needed:
                run.pop()
            else:
                return run if can_repeat(self._project, run) else []
        return run

    def _updates_with_counter(self) -> list[Node]:
        """In `update(); draw(); frames++;` the count can join the updates, unless it is drawn."""
        last = [each for each in self._statements if self._must_be_stepped(each)][-1:]
        if not last or [each.type for each in parts(last[0])] != ["update_expression"]:
            return []
        earlier = self._statements[: self._statements.index(last[0])]
        updates = self._updates_among(earlier)
        between = earlier[earlier.index(updates[-1]) + 1 :] if updates else []
        uses = self._project.uses(target_of(parts(last[0])[0]))
        is_drawn = any(use in self._project.reach(each) for each in between for use in uses)
        if not updates or is_drawn or splitting.length(updates) > MOST_INDENTED:
            return []
        self._editor.remove(last[0])
        self._moved = f"  {text(last[0])}\n"
        return updates

    def _must_be_stepped(self, statement: Node) -> bool:
        advances = self._is_whole and (self._counts(statement) or self._is_timed(statement))
        return statement.type not in FUNCTIONS and (advances or self._holds_fault(statement))

    def _may_be_stepped(self, statement: Node) -> bool:
        if statement.type in FUNCTIONS or self._asks_for_frame(statement):
            return False
        keeps_own_time = not self._is_whole and self._is_timed(statement)
        return not keeps_own_time and not draws(self._project, statement)

    def _repeat(self, statements: list[Node], condition: str = "") -> list[Node]:
        function, head, opening = (
            self._loop.function,
            self._head(statements, condition),
            self._p5_opening(),
        )
        is_long = splitting.length(statements) > MOST_INDENTED
        if is_long and splitting.can_split(self._project, function, statements):
            above = [self._body.children[0], *self._statements][
                self._statements.index(statements[0])
            ]
            splitting.split(self._editor, function, statements, above, head, opening)
        else:
            self._editor.wrap(statements, f"{head} {{{opening}", f"{self._moved}}}")
        return statements

    def _repeat_expression(self) -> list[Node]:
        """The body of `ticker.add(() => gameLoop())`."""
        indent = self._editor.indent_at(self._body)
        before = self._editor.styled(self._body, f"\n  {self._head([self._body])} ", indent)
        after = self._editor.styled(self._body, ";\n}", indent).lstrip(" \t")
        self._editor.surround(self._body, f"{{{before}", after)
        return [self._body]

    def _replace_limiter(self, limiter: Node) -> list[Node]:
        head = self._editor.styled(limiter, self._head([limiter]), "")
        self._editor.change(limiter, limiter.start_byte, field(limiter, "condition").end_byte, head)
        return [limiter]

    def _replace_requests(self) -> list[Node]:
        """For a loop that may stop itself, or that asks for its next frame in several places."""
        project, editor, named = self._project, self._editor, self._code.named
        requests = list(filter(is_request, self._loop.requests))
        if not self._is_whole or len({editor.scope_for(each) for each in requests}) != 1:
            raise ValueError("the loop's frames are not asked for in one module")
        function = self._loop.function
        here = [each for each in requests if project.file_of(each) == project.file_of(function)]
        self._code.declare_request_step(min([function, *here], key=lambda each: each.start_byte))
        for request in requests:
            editor.replace(field(request, "function"), named("requestStep"))
            given = arguments(request)  # old code passes its canvas too
            editor.change(request, given[0].end_byte, given[-1].end_byte, "")
        stores = (each.parent for each in requests if each.parent and value_of(each.parent))
        ids = {project.symbol(parts(each)[0]) for each in stores}
        for name in project.mentions("cancelAnimationFrame"):
            call = enclosing(name, {"call_expression"})
            if call and not ids.isdisjoint(map(project.symbol, arguments(call))):
                editor.replace(field(call, "function"), named("stepRequests.delete"))
        return [function]

    def _head(self, stepped: list[Node], condition: str = "") -> str:
        """Declares what the loop over the steps needs, and returns its `for (…)`."""
        named, function = self._code.named, self._loop.function
        variables = ["let stepCount = 0; // in place of frameCount"] * bool(self._p5("frameCount"))
        stops = [each for each in self._p5("noLoop") if each in self._project.reach(function)]
        for stop in stops:
            self._editor.insert_after(
                statement_of(stop), named("stepsLeft = 0; // end a catch-up too")
            )
        variables += ["let stepsLeft = 0;"] * bool(stops)
        is_mixed = any(draws(self._project, each) for each in stepped)
        self._code.declare_steps_due(function, variables, is_mixed)
        in_time = named("hasTimeLeft()") if is_mixed else ""
        steps = named("stepsLeft") if stops or "steps" in text(function) else "steps"
        test = " && ".join(filter(None, [f"{steps} > 0", in_time, condition]))
        return f"for ({'' if stops else 'let '}{steps} = {named('stepsDue')}(); {test}; {steps}--)"

    def _p5_opening(self) -> str:
        """What p5 does before each `draw`, and so must be done before each step."""
        lines = [self._code.named("stepCount++;")] * bool(self._p5("frameCount"))
        for read in self._p5("frameCount"):
            self._editor.replace(read, self._code.named("stepCount"))
        if any(map(self._p5, ("translate", "rotate", "scale"))):
            lines.append("resetMatrix();")
        return "".join(f"\n  {line}" for line in lines)

    def _p5(self, name: str) -> list[Node]:
        """The uses of one of p5's globals."""
        uses = self._project.mentions(name) if self._times.engine == "p5" else []
        return [each for each in uses if self._project.symbol(each) == name]

    def _holds_fault(self, node: Node) -> bool:
        return not self._project.reach(node).keys().isdisjoint(self._faults)

    def _counts(self, statement: Node) -> bool:
        """Whether it adds to lasting state, as a line that never ran in the check may."""
        project = self._project
        steps = (n for n in project.reach(statement) if n.type in ASSIGNMENTS and not value_of(n))
        steps = (each for each in steps if each.parent and each.parent.type != "for_statement")
        return any(not project.is_local(target_of(each), enclosing(each)) for each in steps)

    def _asks_for_frame(self, statement: Node) -> bool:
        return statement.type not in FUNCTIONS and any(
            map(is_request, self._project.reach(statement))
        )

    def _is_timed(self, statement: Node) -> bool:
        """Whether it uses the frame's time, other than to work that out."""
        written = [parts(each)[0] for each in parts(statement) if value_of(each)]
        if written and all(map(self._times.unit, written)):
            return False
        return any(map(self._times.unit, filter(is_read, self._project.reach(statement))))


def _is_plain_request(requests: list[Node]) -> bool:
    return [is_request(bare(parts(each)[0])) for each in requests] == [True]


def _condition_for(requests: list[Node]) -> str:
    """`!over` of `if (!over) requestAnimationFrame(loop)`: a catch-up must end with the game."""
    if [each.type for each in requests] != ["if_statement"]:
        return ""
    test = bare(field(requests[0], "condition"))
    if any(each.type in ("call_expression", *ASSIGNMENTS) for each in walk(test)):
        return ""
    is_asked_then = any(map(is_request, walk(field(requests[0], "consequence"))))
    return as_factor(test) if is_asked_then else f"!{as_factor(test)}"
