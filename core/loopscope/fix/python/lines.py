"""Patches single lines of a game that goes by time.

Each cure leaves a line's result as it was in a frame of the home length, and makes it follow the
time in any other frame.
"""

import ast
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from loopscope.fix.patcher import Candidate, Problem
from loopscope.fix.python import own_loop, rewrites
from loopscope.fix.python.catch_up import frame_loops
from loopscope.fix.python.frame_time import MILLISECOND, FrameTimes
from loopscope.fix.python.project import Project, Variable
from loopscope.source.model import Statement
from loopscope.source.python import vocabulary
from loopscope.source.python.edit import CannotEdit
from loopscope.source.python.loops import accumulators, change_in, last_name, own_nodes, reads, same

WHOLE_MS_TOLERANCE = 0.02


class Fault(NamedTuple):
    kind: str
    statement: Statement
    target: ast.expr


def faults(project: Project, problem: Problem) -> list[Fault]:
    return [
        Fault(finding.id, statement, target)
        for finding in problem.findings
        for statement in finding.statements
        if not statement.ignored and (target := project.locate(statement))
    ]


def fix_lines(project: Project, problem: Problem, in_steps: bool) -> Candidate:
    """With `in_steps`, lines are run at the home rate even where they could be scaled."""
    patch = _LinePatch(project, problem)
    found = faults(project, problem)
    if any(finding.id == "lost-press" for finding in problem.findings):
        patch.done += own_loop.keep_presses(project)
    if any(fault.kind == "rate-dependent" for fault in found):
        patch.done += own_loop.widen_limits(project, patch.times, [each.target for each in found])
    # A step that does not match its cap is wrong at home too, so no cure leaves home as it was.
    settled = {"lost-press", "step-mismatch", "rate-dependent" if patch.done else ""}
    for fault in found:
        if fault.kind not in settled:
            patch.fix(fault, in_steps)
    patch.wrap_steps()
    summary = "; ".join(dict.fromkeys(patch.done))
    return Candidate(project.take_edits(), f"{summary[:1].upper()}{summary[1:]}.")


class _LinePatch:
    def __init__(self, project: Project, problem: Problem) -> None:
        self._project, self._home = project, problem.home
        self.times = FrameTimes(project)
        self.done: list[str] = []
        """What was done, as clauses."""
        self._stepped: dict[ast.stmt, ast.expr] = {}
        self._rewritten: set[ast.AST] = set()
        self._timers: set[tuple[str, object]] = set()
        loops = [each.loop for m in project.modules.values() for each in accumulators(m.tree)]
        self._in_own_steps = project.reach(loops)
        frame_ms = 1000 * float(np.median(np.diff(problem.home.times)))
        is_whole = abs(frame_ms - round(frame_ms)) < WHOLE_MS_TOLERANCE
        self._frame_seconds = round(frame_ms) / 1000 if is_whole else 1 / round(1000 / frame_ms)

    def fix(self, fault: Fault, in_steps: bool) -> None:
        statement = self._project.module(fault.target).statement(fault.target)
        if fault.kind == "integration":
            self._integrate(statement)
        elif fault.kind == "rate-dependent":
            if not self._keep_remainder(fault.target):
                self._untime(statement)
        elif fault.kind == "truncation":
            if self._moved_at_home(fault):  # otherwise to play as before is to stand still
                self._stepped[statement] = fault.target
        elif statement in self._in_own_steps:
            self._untime(statement)
        elif in_steps or not self._scale(fault, statement):
            self._stepped[statement] = fault.target

    def _tuned(self, near: ast.expr | ast.stmt, unit: float) -> str:
        """The name of the home frame's length, in the unit of the game's own frame time."""
        value = f"{self._frame_seconds / unit:.6g}"
        if not math.isclose(float(value) * unit, self._frame_seconds):
            value = f"{1 / unit:.6g} / {1 / self._frame_seconds:.6g}"
        name = "TUNED_DT_MS" if unit == MILLISECOND else "TUNED_DT"
        return self._project.constant(
            near, name, value, "the frame time that the game was tuned at"
        )

    def _frames(self, near: ast.expr | ast.stmt) -> str:
        """How many home frames this one is worth."""
        dt = self.times.at(near)
        return f"{dt.text} / {self._tuned(near, dt.unit)}"

    def _scale(self, fault: Fault, statement: ast.stmt) -> bool:
        project, form = self._project, fault.statement.form
        found: rewrites.Rewrite | None = None
        if form == "odds":
            found = rewrites.odds(project, fault.target)
        elif self._must_stay_whole(fault):
            return False
        elif form == "add":
            found = rewrites.amount(project, statement)
        elif form in ("scale", "update"):
            found = rewrites.share(project, statement, fault.target)
        if found is None or self.times.within(found.node):
            return False
        if found.node not in self._rewritten:
            self._rewritten.add(found.node)
            project.module(found.node).replace(found.node, found.text(self._frames(found.node)))
        self.done.append("lines that went by frames now follow the frame's time")
        return True

    def _moved_at_home(self, fault: Fault) -> bool:
        tracks = (each for each in self._home.tracks if each.statement == fault.statement.id)
        return any(track.change.any() for track in tracks)

    def _must_stay_whole(self, fault: Fault) -> bool:
        """Whether it holds only whole numbers, and a fraction would be dropped or do harm."""
        tracks = [each for each in self._home.tracks if each.statement == fault.statement.id]
        if any((track.before % 1).any() or (track.change % 1).any() for track in tracks):
            return False
        target = fault.target
        if isinstance(target, ast.Attribute) and target.attr in vocabulary.COMPONENTS:
            return last_name(target.value) != "self" or self._extends_a_library(target)
        if not isinstance(target, Variable):
            return True
        return any(map(self._needs_whole, self._project.uses[last_name(target)]))

    def _extends_a_library(self, node: ast.AST) -> bool:
        owner = self._project.owner(self._project.function(node))
        return bool(owner and any(last_name(base) == "Rect" for base in owner.bases))

    def _needs_whole(self, use: Variable) -> bool:
        """Whether it is tested for an exact value, or used as an index or a count."""
        inner: ast.AST = use
        for node in self._project.ancestors(use):
            if isinstance(node, ast.Compare):
                return not all(
                    isinstance(op, ast.Lt | ast.Gt | ast.LtE | ast.GtE) for op in node.ops
                )
            if isinstance(node, ast.Subscript | ast.FormattedValue):
                return inner is not node.value or isinstance(node, ast.FormattedValue)
            if isinstance(node, ast.Call) and last_name(node) not in ("min", "max", "abs"):
                return last_name(node) in (
                    "range",
                    "str",
                    "randint",
                    "randrange",
                    "Color",
                    "format",
                )
            if isinstance(node, ast.If | ast.While | ast.IfExp | ast.BoolOp):
                return True
            if isinstance(node, ast.stmt):
                break
            inner = node
        return False

    def _integrate(self, statement: ast.stmt) -> None:
        """For `y += vy * dt` beside `vy += g * dt`, whose error depends on the frame's length."""
        project, module = self._project, self._project.module(statement)
        blocks = [statement, *module.ancestors(statement)]
        for other in own_nodes(project.scope(statement)):
            push = change_in(other)
            if not push or other is statement or project.parent(other) not in blocks:
                continue
            value = getattr(statement, "value", statement)
            speeds = [
                node
                for node in ast.walk(value)
                if isinstance(node, ast.expr) and same(node, push.target)
            ]
            dts = self.times.within(push.amount)
            if not (speeds and dts and isinstance(other, ast.stmt)):
                continue
            dt, unit = project.text(dts[0]), self.times.unit(dts[0]) or 1.0
            error = f"({self._tuned(statement, unit)} - {dt})"
            change = rewrites.swapped(project, push.amount, dts[0], error)
            sign = "+" if push.adds == (other.lineno < statement.lineno) else "-"
            module.replace(speeds[0], f"({project.text(speeds[0])} {sign} {change} / 2)")
            self.done.append("a fall keeps its path at any frame time")
            return
        raise CannotEdit("the acceleration is not beside the movement")

    def _keep_remainder(self, target: ast.expr) -> bool:
        """For a timer that is set back to zero, and so loses the time by which it ran over."""
        project = self._project
        for node in own_nodes(project.scope(target)):
            match node:
                case ast.If(test=ast.Compare(timer, [ast.Gt() | ast.GtE() as op], [limit])):
                    resets = [each for each in node.body if _sets_to_zero(each, timer)]
                    period = project.value(limit)
                    if not (resets and period and (reads(node, target) or same(timer, target))):
                        continue
                    frame = self._frame_seconds / self.times.at(node).unit
                    frames = period / frame
                    # At home it fires after a whole number of frames, so that is its real period.
                    whole = (
                        math.floor(frames + 1e-9) + 1
                        if isinstance(op, ast.Gt)
                        else math.ceil(frames - 1e-9)
                    )
                    tuned = self._tuned(node, self.times.at(node).unit)
                    text = f"{project.text(timer)} -= {whole} * {tuned}"
                    project.module(node).replace(resets[0], text)
                    self.done.append("a timer keeps the time by which it ran over")
                    return True
        return False

    def _untime(self, statement: ast.stmt) -> None:
        """For what is not a rate, such as a jump's speed or a mouse's movement, but reads `dt`."""
        for dt in self.times.within(statement):
            tuned = self._tuned(statement, self.times.unit(dt) or 1.0)
            self._project.module(dt).replace(dt, tuned)
            self.done.append("what is not a rate no longer depends on the frame's time")

    def wrap_steps(self) -> None:
        """Run what cannot be scaled once for each home frame that is due."""
        project = self._project
        blocks: dict[int, list[ast.stmt]] = {}
        for statement in self._stepped:
            whole = self._whole(statement)
            blocks.setdefault(id(project.module(whole).block(whole)), []).append(whole)
        spans = [self._span(each) for each in blocks.values()]
        wrapped = [statement for span in spans for statement in span]
        for span in spans:
            if not any(outer in wrapped for outer in project.ancestors(span[0])):
                self._wrap(span)

    def _whole(self, statement: ast.stmt) -> ast.stmt:
        """The statement; or the `for` that runs it for many things, or the `if` on its line."""
        loops, whole = frame_loops(self._project), statement
        for node in self._project.ancestors(statement):
            if node in loops or node is self._project.scope(statement):
                break
            is_elif = (
                isinstance(node, ast.If) and node.orelse == [whole] and isinstance(whole, ast.If)
            )
            if isinstance(node, ast.stmt) and (
                isinstance(node, ast.For) or is_elif or node.lineno == whole.lineno
            ):
                whole = node
        return whole

    def _span(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        """From the first to the last, with the tests of their targets that follow."""
        block = self._project.module(statements[0]).block(statements[0])
        first, last = min(map(block.index, statements)), max(map(block.index, statements))
        targets = [self._stepped[each] for each in statements if each in self._stepped]
        targets = [
            each.value
            if last_name(each) in vocabulary.COMPONENTS and isinstance(each, ast.Attribute)
            else each
            for each in targets
        ]
        for following in block[last + 1 :]:
            if not (
                isinstance(following, ast.If) and any(reads(following.test, t) for t in targets)
            ):
                break
            last += 1
        return block[first : last + 1]

    def _wrap(self, span: list[ast.stmt]) -> None:
        project, module = self._project, self._project.module(span[0])
        for node in (each for statement in span for each in own_nodes(statement)):
            if isinstance(node, ast.Break | ast.Continue):
                loop = next(
                    a for a in project.ancestors(node) if isinstance(a, ast.For | ast.While)
                )
                if loop in project.ancestors(span[0]):
                    raise CannotEdit("a loop around these lines would take their break or continue")
        dt = self.times.at(span[0])
        tuned, due = self._tuned(span[0], dt.unit), self._new_timer(span)
        for use in (each for statement in span for each in self.times.within(statement)):
            module.replace(use, self._tuned(use, self.times.unit(use) or 1.0))
        module.wrap(span, [f"{due} += {dt.text}", f"while {due} > {tuned} / 2:"])
        module.insert_before(span[0], [f"    {due} -= {tuned}"])
        self.done.append("lines that need whole steps run at a fixed rate")

    def _new_timer(self, span: list[ast.stmt]) -> str:
        project = self._project
        target = next(
            t
            for s, t in self._stepped.items()
            if s in span or any(a in span for a in project.ancestors(s))
        )
        words = (last_name(node) for node in ast.walk(target) if isinstance(node, Variable))
        name = f"{next(words, 'step')}_lag" if isinstance(target, Variable) else "step_lag"
        while (name, project.module(target)) in self._timers:
            name += "_2"
        self._timers.add((name, project.module(target)))
        return project.lasting(span[0], name)


def _sets_to_zero(statement: ast.stmt, target: ast.expr) -> bool:
    match statement:
        case ast.Assign([written], ast.Constant(0)):
            return same(written, target)
    return False
