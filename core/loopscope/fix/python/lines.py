"""Patches single lines of a game that goes by time.

Each cure leaves a line's result as it was in a frame of the home length, and makes it follow the
time in any other frame.
"""

import ast
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from loopscope.fix.patcher import Candidate, Problem
from loopscope.fix.python import own_loop, rewrites, steps
from loopscope.fix.python.callbacks import updates
from loopscope.fix.python.frame_time import FrameTimes
from loopscope.fix.python.project import Project, Variable
from loopscope.hosts.runs import Run
from loopscope.source.model import Statement
from loopscope.source.python import vocabulary
from loopscope.source.python.edit import CannotEdit
from loopscope.source.python.loops import change_in, last_name, own_nodes, reads, same

WHOLE_MS_TOLERANCE = 0.02


class Fault(NamedTuple):
    kind: str
    statement: Statement
    target: ast.expr
    line: ast.stmt


def faults(project: Project, problem: Problem) -> list[Fault]:
    return [
        Fault(finding.id, statement, target, project.module(target).statement(target))
        for finding in problem.findings
        for statement in finding.statements
        if not statement.ignored and (target := project.locate(statement))
    ]


def fix_lines(project: Project, problem: Problem, in_steps: bool) -> Candidate:
    """With `in_steps`, lines are run at the home rate even where they could be scaled."""
    found = faults(project, problem)
    found += _other_axes(project, problem, found)
    patch = _LinePatch(project, problem.home, _home_seconds(project, problem.home, found))
    if any(_copies_a_move(project, fault) for fault in found):
        raise CannotEdit("a line only repeats a move that was made before it")
    if any(finding.id == "lost-press" for finding in problem.findings):
        patch.done += own_loop.keep_presses(project)
    if any(fault.kind == "rate-dependent" for fault in found):
        patch.done += own_loop.widen_limits(project, patch.times, [each.target for each in found])
    # A step that does not match its cap is wrong at home too, so no cure leaves home as it was.
    settled = {"lost-press", "step-mismatch", "rate-dependent" if patch.done else ""}
    patch.fix([fault for fault in found if fault.kind not in settled], in_steps)
    if not patch.done:
        raise CannotEdit(next(iter(patch.obstacles), "no cure for a single line fits"))
    summary = "; ".join(dict.fromkeys(patch.done))
    return Candidate(project.take_edits(), f"{summary[:1].upper()}{summary[1:]}.")


def _other_axes(project: Project, problem: Problem, found: Sequence[Fault]) -> list[Fault]:
    """`y += dy` beside a faulty `x += dx`. To patch one of them would bend every path."""

    def shape(line: ast.stmt) -> tuple[ast.AST, str]:
        return project.scope(line), ast.unparse(line).replace("y", "x").replace("Y", "X")

    kinds = {shape(each.line): each.kind for each in found}
    lines, paths = {e.line for e in found}, {e.statement.place.path for e in found}
    return [
        Fault(kinds[shape(line)], statement, target, line)
        for statement in problem.statements.values()
        if statement.place.path in paths and not statement.ignored
        if (target := project.locate(statement))
        if (line := project.module(target).statement(target)) not in lines
        if shape(line) in kinds and not any(same(line, each) for each in lines)
    ]


def _home_seconds(project: Project, home: Run, found: Sequence[Fault]) -> float:
    """How often the lines run at home: once a frame, or at the interval of their own timer."""
    for function, interval in updates(project):
        seconds = project.value(interval)
        if seconds and project.reach(function.body).intersection(each.line for each in found):
            return seconds
    frame_ms = 1000 * float(np.median(np.diff(home.times)))
    is_whole = abs(frame_ms - round(frame_ms)) < WHOLE_MS_TOLERANCE
    return round(frame_ms) / 1000 if is_whole else 1 / round(1000 / frame_ms)


def _copies_a_move(project: Project, fault: Fault) -> bool:
    """As in `before = x; physics.update(); scroll += x - before`. Scaling would part the two."""
    names = [node for node in ast.walk(fault.line) if isinstance(node, ast.Name)]
    values = [fault.line, *filter(None, map(project.definition, names))]
    return any(
        isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Sub)
        and (earlier := project.definition(node.right))
        and same(earlier, node.left)
        for value in values
        for node in ast.walk(value)
    )


class _LinePatch:
    def __init__(self, project: Project, home: Run, frame_seconds: float) -> None:
        self._project, self._home, self._frame_seconds = project, home, frame_seconds
        self.times = FrameTimes(project, self._frame_seconds)
        self.done: list[str] = []
        self.obstacles: list[str] = []
        """What was done, and why a line was left, as clauses."""
        self._in_own_steps = project.reach(e.loop for e in own_loop.own_accumulators(project))

    def fix(self, faults: Sequence[Fault], in_steps: bool) -> None:
        project, times = self._project, self.times
        stepped = {e.line: e.target for e in faults if self._needs_steps(e, in_steps)}
        spans = steps.spans(project, times, stepped, [each.line for each in faults])
        repeated = project.reach(statement for span in spans.values() for statement in span)
        for fault in faults:
            if fault.line not in repeated and fault.kind != "truncation":
                with self._if_possible():
                    self._rewrite(fault)
        for name, span in spans.items():
            with self._if_possible():
                steps.wrap(project, times, name, span)
                self.done.append("lines that need whole steps run at a fixed rate")

    @contextmanager
    def _if_possible(self) -> Iterator[None]:
        """One line that cannot be patched does not hold up the others."""
        try:
            with self.times.all_or_nothing():
                yield
        except CannotEdit as reason:
            self.obstacles.append(str(reason))

    def _needs_steps(self, fault: Fault, in_steps: bool) -> bool:
        if fault.kind == "truncation":
            return self._moved_at_home(fault)  # otherwise to play as before is to stand still
        if fault.kind == "rate-dependent" or fault.line in self._in_own_steps:
            return False
        return in_steps or not (fault.kind == "integration" or self._scaling(fault))

    def _rewrite(self, fault: Fault) -> None:
        if fault.kind == "integration":
            self._integrate(fault.line)
        elif fault.kind == "rate-dependent" or fault.line in self._in_own_steps:
            if not self._keep_remainder(fault.target) and self.times.freeze(fault.line):
                self.done.append("what is not a rate no longer depends on the frame's time")
        elif found := self._scaling(fault):
            dt = self.times.at(found.node)
            frames = f"{dt.text} / {self.times.tuned(found.node, dt.unit)}"
            self._project.module(found.node).replace(found.node, found.text(frames))
            self.done.append("lines that went by frames now follow the frame's time")

    def _scaling(self, fault: Fault) -> rewrites.Rewrite | None:
        project, form = self._project, fault.statement.form
        found = None
        if form == "odds":
            found = rewrites.odds(project, fault.target)
        elif form == "add" and not self._must_stay_whole(fault):
            found = rewrites.amount(project, fault.line)
        elif form in ("scale", "update") and not self._must_stay_whole(fault):
            found = rewrites.share(project, fault.line, fault.target)
        return None if found and self.times.within(found.node) else found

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
            error = f"({self.times.tuned(statement, unit)} - {dt})"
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
                    tuned = self.times.tuned(node, self.times.at(node).unit)
                    text = f"{project.text(timer)} -= {whole} * {tuned}"
                    project.module(node).replace(resets[0], text)
                    self.done.append("a timer keeps the time by which it ran over")
                    return True
        return False


def _sets_to_zero(statement: ast.stmt, target: ast.expr) -> bool:
    match statement:
        case ast.Assign([written], ast.Constant(0)):
            return same(written, target)
    return False
