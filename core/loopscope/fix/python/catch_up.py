"""One change at a pygame loop: a cap where there is none, and a catch-up after a late frame.

A catch-up is one more pass of the game's own loop, with no waiting and no drawing. So each pass
reads the input once and updates once, as it always did, and no press is lost or doubled. A frame
that is on time is left alone, so the game does not judder at home.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import groupby

from loopscope.check.result import CheckResult
from loopscope.fix.patcher import Candidate
from loopscope.fix.python import drawing
from loopscope.fix.python.project import Function, Project, operand, presents
from loopscope.source.python.edit import CannotEdit
from loopscope.source.python.loops import accumulators, last_name, own_nodes

MAX_LATE_MS = 100
"""Bounds the catch-up. A machine that cannot reach 10 fps gains nothing from trying."""
MOST_GUARDS = 2  # more `if`s than this around scattered drawing would clutter the loop
TICKS = ("tick", "tick_busy_loop")
REPEATS_DRAWING = (
    "Some drawing is mixed in with the updates, so a catch-up repeats it. That keeps the speed "
    "where the display or the rest of the drawing is slow, but not where this drawing is."
)


def catch_up(project: Project, faults: Sequence[ast.AST], result: CheckResult) -> Candidate:
    """Patch the fewest loops that run all of the faulty statements."""
    loops = frame_loops(project)
    inside = {loop: project.reach(loop.body, avoid=loops) for loop in loops}
    own = {each.loop for module in project.modules.values() for each in accumulators(module.tree)}
    left, patches = set(faults), []
    for loop in sorted(loops, key=lambda each: -len(inside[each] & left)):
        if inside[loop] & left:
            if inside[loop] & own and project.reach(inside[loop] & own) & left:
                raise CannotEdit("the game has a fixed step of its own")
            patches.append(_LoopPatch(project, loop, result))
            left -= inside[loop]
    if not patches:
        raise CannotEdit("no pygame loop runs these lines")
    repeats = [patch.apply() for patch in patches]
    gets_cap = any(patch.gets_cap for patch in patches)
    cap = f"is capped at {result.home_fps:.0f} fps, and " if gets_cap else ""
    summary = f"The loop {cap}runs extra updates after a late frame, down to 10 fps."
    return Candidate(project.take_edits(), summary, REPEATS_DRAWING if any(repeats) else "")


def frame_loops(project: Project) -> list[ast.While]:
    """The loops that show a frame on each pass."""
    loops = [node for node in project.nodes if isinstance(node, ast.While)]
    return [loop for loop in loops if any(map(presents, project.reach(loop.body, avoid=loops)))]


class _LoopPatch:
    def __init__(self, project: Project, loop: ast.While, result: CheckResult) -> None:
        self._project, self._loop, self._result = project, loop, result
        self._module = project.module(loop)
        self._body = loop.body
        while len(self._body) == 1 and isinstance(self._body[0], ast.Try | ast.With):
            self._body = self._body[0].body
        self._wait, self._tick = self._find_wait()
        self.gets_cap = not result.cap and bool(self._tick or not self._wait)
        self._tail = self._find_tail()
        self._flips = list(self._find_flips([s for s in self._body if s not in self._tail]))
        self._setup: list[str] = []
        """Lines to put before the loop."""

    def apply(self) -> bool:
        """Make the edits. Says whether a catch-up still draws."""
        module, tail, wait = self._module, self._tail, self._wait
        self._rate = self._choose_rate()
        self._step = self._define_step()
        self._lag = self._define_lag()
        behind, on_time = f"{self._lag} >= {self._step}", f"{self._lag} < {self._step}"
        spend = f"    {self._lag} -= {self._step}"
        why = "# After a late frame, update again without drawing, to keep up."
        skips_wait = bool(tail) and (wait is None or wait in tail)
        if not skips_wait:
            paced = [f"    {line}" for line in self._measure()]
            self._put_at_wait([why, f"if {behind}:", spend, "else:", *paced])
        repeats = self._skip_other_drawing(on_time)
        if skips_wait:
            module.insert_before(tail[0], [why, f"if {behind}:", spend, "    continue"])
            self._put_at_wait(self._measure())
        elif len(tail) > 1:
            module.insert_before(tail[0], [f"if {behind}:", "    continue  # still catching up"])
        elif tail:
            module.wrap(tail, [f"if {on_time}:"])
        for flip in self._flips:
            module.wrap([flip], [f"if {on_time}:"])
        if self._setup:
            module.insert_before(self._loop, self._setup)
        return repeats

    def _each_pass(self, block: Sequence[ast.stmt], depth: int = 3) -> Iterator[ast.stmt]:
        """The plain statements that run on every pass, here and in functions of the loop's own."""
        for statement in block:
            if isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign | ast.AnnAssign):
                yield statement
                if depth and (callee := self._private_callee(statement)):
                    yield from self._each_pass(callee.body, depth - 1)

    def _private_callee(self, statement: ast.stmt) -> Function | None:
        """The function of this file that a statement calls, if nothing else calls it."""
        call = getattr(statement, "value", None)
        call = call.value if isinstance(call, ast.Await) else call
        if not isinstance(call, ast.Call):
            return None
        callees = self._project.callees(call)
        if len(callees) != 1 or self._project.module(callees[0]) is not self._module:
            return None
        owner = self._project.owner(callees[0])
        rivals = [
            each
            for each in self._project.callers(callees[0])
            if not owner or len(self._project.callees(each)) == 1
        ]
        return callees[0] if rivals == [call] else None

    def _find_wait(self) -> tuple[ast.stmt | None, ast.Call | None]:
        """The statement that paces the loop, and its call of `Clock.tick` if it has one."""
        project, statements = self._project, list(self._each_pass(self._body))
        for statement in statements:
            for node in own_nodes(statement):
                if isinstance(node, ast.Call) and self._waits(node, TICKS):
                    return statement, node
        for statement in statements:
            waits = (
                self._waits(node, drawing.WAITING_CALLS) for node in project.reach([statement])
            )
            is_await = isinstance(getattr(statement, "value", None), ast.Await)
            paces = any(waits) and (self._result.cap or not is_await)
            if paces and drawing.only_shows(project, [statement], may_wait=True):
                return statement, None
        if self._result.cap:
            raise CannotEdit("the loop does not wait in one place on every pass")
        return None, None

    def _waits(self, node: ast.AST, names: Sequence[str] | set[str]) -> bool:
        if not (isinstance(node, ast.Call) and last_name(node) in names):
            return False
        holder = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        is_clock = any(
            last_name(getattr(self._project.parent(use), "value", use)) == "Clock"
            for use in self._project.uses[last_name(holder)]
        )
        return is_clock or not self._project.callees(node)

    def _find_tail(self) -> list[ast.stmt]:
        """The longest end of the loop's body that only draws, shows and waits."""
        for start in range(1, len(self._body)):
            tail = self._body[start:]
            rest = [each for each in tail if each is not self._wait or not self._is_plain_wait()]
            if not rest or drawing.only_shows(self._project, rest):
                return tail
        return []

    def _is_plain_wait(self) -> bool:
        """It does nothing else with the frame's time than to keep it."""
        assert self._wait
        calls = [node for node in ast.walk(self._wait) if isinstance(node, ast.Call)]
        is_only_tick = all(call is self._tick or last_name(call) == "min" for call in calls)
        return not self._tick or (is_only_tick and not isinstance(self._wait, ast.AugAssign))

    def _find_flips(self, block: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
        """The statements that show the frame, outside the tail."""
        if any(map(presents, self._project.reach(self._tail))):
            return
        for statement in block:
            if statement is self._wait or isinstance(statement, ast.While):
                continue
            if not any(map(presents, self._project.reach([statement]))):
                continue
            if drawing.only_shows(self._project, [statement]):
                yield statement
            elif callee := self._private_callee(statement):
                yield from self._find_flips(callee.body)
            elif isinstance(statement, ast.If) and block is self._body and not self._flips_later():
                yield from self._find_flips([*statement.body, *statement.orelse])

    def _flips_later(self) -> bool:
        """Whether each pass shows a frame, so that one under an `if` is a screen of its own."""
        return any(presents(getattr(each, "value", each)) for each in self._each_pass(self._body))

    def _choose_rate(self) -> str:
        """The game's own cap as it is written, or a new one."""
        if self._tick and self._tick.args and self._result.cap:
            return operand(self._project, self._tick.args[0])
        if self._result.cap:
            return f"{self._result.cap.fps:.4g}"
        rate = f"{self._result.home_fps:.0f}"
        return self._project.constant(self._loop, "UPDATES_PER_SECOND", rate, "the game's speed")

    def _define_step(self) -> str:
        project, cap = self._project, self._result.cap
        given = self._tick.args[0] if self._tick and self._tick.args and cap else None
        names = [node for node in ast.walk(given) if isinstance(node, ast.Name)] if given else []
        is_local = any(
            name.id == "self" or any(map(project.function, project.writes(name))) for name in names
        )
        why = "one update, in whole milliseconds as Clock.tick counts them"
        is_constant = project.value(given) is not None
        if given and (is_local or not is_constant):
            # A game may change its own cap as it plays, even to 0.
            step = f"1000 // {self._rate if is_constant else f'max({self._rate}, 1)'}"
            if any(self._is_elsewhere(each) for each in (given, *self._flips)):
                return step
            name = project.fresh_name(self._loop, "step_ms")
            is_set_in_loop = any(
                self._loop in project.ancestors(w) for n in names for w in project.writes(n)
            )
            first = self._loop if is_constant and not is_set_in_loop else self._body[0]
            self._module.insert_before(first, [f"{name} = {step}  # {why}"])
            return name
        return project.constant(self._loop, "STEP_MS", f"1000 // {self._rate}", why)

    def _is_elsewhere(self, node: ast.AST) -> bool:
        return self._project.function(node) is not self._project.function(self._loop)

    def _define_lag(self) -> str:
        """A variable that the loop, its wait and its flips can all reach."""
        project, name = self._project, self._project.fresh_name(self._loop, "lag_ms")
        waiter = project.function(self._wait or self._loop)
        users = {waiter, *(project.function(each) for each in (self._loop, *self._flips))}
        owners = {project.owner(each) for each in users}
        if len(users) > 1 and len(owners) == 1 and None not in owners:
            name = f"self.{name}"
        elif len(users) > 1 and waiter:
            project.declare_global(waiter, name)
            project.define(waiter, f"{name} = 0")
            return name
        elif len(users) > 1 and project.function(self._loop):
            raise CannotEdit("the loop's parts share no variable")
        self._setup.append(f"{name} = 0")
        return name

    def _measure(self) -> list[str]:
        """Lines that wait for the next frame, and add its lateness to the lag."""
        project, wait, tick = self._project, self._wait, self._tick
        lines, comment = [], self._module.comment(wait) if isinstance(wait, ast.Expr) else ""
        if tick and isinstance(getattr(tick.func, "value", None), ast.Call):
            waiting = f"{self._new_clock()}.tick({self._rate})"  # a new clock knows no lateness
        elif tick:
            is_capped = tick.args and self._result.cap
            waiting = (
                project.text(tick) if is_capped else f"{project.text(tick.func)}({self._rate})"
            )
        elif wait:
            lines, waiting = [project.text(wait) + comment], f"{self._new_clock()}.tick()"
        else:
            waiting = f"{self._new_clock()}.tick({self._rate})"
        why = "a longer delay is a pause, and is not caught up"
        most = project.constant(self._loop, "MAX_LATE_MS", str(MAX_LATE_MS), why)
        late = project.fresh_name(self._loop, "late_ms")
        return [
            *lines,
            f"{late} = {waiting} - {self._step}{comment if tick else ''}",
            f"if 1 < {late} < {most}:  # 1 ms is only the clock's rounding",
            f"    {self._lag} += {late}",
        ]

    def _new_clock(self) -> str:
        if self._wait and self._is_elsewhere(self._wait):
            raise CannotEdit("the loop waits in another function, and has no clock")
        imports = (node for node in self._module.nodes if isinstance(node, ast.Import))
        names = [a.asname or a.name for node in imports for a in node.names if a.name == "pygame"]
        if not names:
            self._project.define(self._loop, "import pygame")
        clock = self._project.fresh_name(self._loop, "frame_clock")
        self._setup.append(f"{clock} = {(names or ['pygame'])[0]}.time.Clock()")
        return clock

    def _put_at_wait(self, lines: list[str]) -> None:
        """In place of the wait. What used the frame's time now gets the step."""
        module, wait, tick = self._module, self._wait, self._tick
        if wait is None:
            module.insert_after(self._body[-1], lines)
        elif tick is None or (getattr(wait, "value", None) is tick and isinstance(wait, ast.Expr)):
            module.replace_lines(wait, lines)
        else:
            module.insert_before(wait, lines)
            module.replace(tick, self._step if self._step.isidentifier() else f"({self._step})")
        for call in self._project.calls["get_time"] if tick else ():
            if self._project.module(call) is module and not self._project.callees(call):
                module.replace(call, self._step if self._step.isidentifier() else f"({self._step})")

    def _skip_other_drawing(self, on_time: str) -> bool:
        """Skip what is drawn before the tail. Says whether some of it cannot be skipped."""
        project, module = self._project, self._module
        aside = drawing.set_aside(project, frame_loops(project))
        if self._flips_later():  # then an `if` that shows a frame is a screen such as "You won"
            tests = (each for each in self._body if isinstance(each, ast.If))
            aside += [each for each in tests if any(map(presents, project.reach([each])))]
        drawn = {
            each: [node for node in project.reach([each], aside) if drawing.draws(node)]
            for each in self._body
            if each not in self._tail and each not in self._flips
        }
        head = [each for each in drawn if drawn[each]]
        if not head or self._waits_mid_picture(head[0]):
            return bool(head)
        pure = [e for e in head if e is not self._wait and drawing.only_shows(project, [e])]
        runs = [list(run) for is_pure, run in groupby(self._body, pure.__contains__) if is_pure]
        is_mixed = pure != head or len(runs) > MOST_GUARDS
        calls = [call for each in head for call in drawn[each]]
        if is_mixed and (screen := drawing.screen_to_clip(project, self._loop, calls)):
            why = "# An empty clip turns drawing off while the game catches up."
            clip = f"{screen}.set_clip(None if {on_time} else (0, 0, 0, 0))"
            module.insert_before(head[0], [why, clip])
            return any(drawing.is_offscreen(project, call) for call in calls)
        for run in sorted(runs, key=lambda each: -len(project.reach(each)))[:MOST_GUARDS]:
            module.wrap(run, [f"if {on_time}:"])
        return is_mixed

    def _waits_mid_picture(self, first_drawing: ast.stmt) -> bool:
        """Then the lag changes between drawing and showing, and half a picture could be shown."""
        if self._wait is None or self._wait in self._tail:
            return False
        reached = [self._project.reach([each]) for each in self._body]
        waits = next(index for index, nodes in enumerate(reached) if self._wait in nodes)
        is_shown_later = any(presents(node) for nodes in reached[waits + 1 :] for node in nodes)
        return is_shown_later and self._body.index(first_drawing) <= waits
