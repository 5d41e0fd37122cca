"""The arithmetic that turns an amount for one frame into an amount for so many frames."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from loopscope.fix.python.project import Project, factor, operand
from loopscope.source.python.loops import change_in, last_name, own_nodes, reads, same


class Rewrite(NamedTuple):
    node: ast.expr
    text: Callable[[str], str]
    """What takes its place, given the number of frames, such as `dt / TUNED_DT`."""


def swapped(project: Project, whole: ast.expr, part: ast.expr, text: str) -> str:
    """An expression as a factor, with the first occurrence of a part replaced."""
    if whole is part:
        return text
    if isinstance(whole, ast.BinOp) and isinstance(whole.op, ast.Mult | ast.Div):
        sign = "*" if isinstance(whole.op, ast.Mult) else "/"
        if part in ast.walk(whole.left):
            return (
                f"{swapped(project, whole.left, part, text)} {sign} {operand(project, whole.right)}"
            )
        if whole.right is part:
            return f"{factor(project, whole.left)} {sign} {text}"
    return factor(project, whole) + f" / {project.text(part)} * {text}"


def amount(project: Project, statement: ast.stmt) -> Rewrite | None:
    """For `x += speed`."""
    change = change_in(statement)
    node = _origin(project, change.amount) if change else None
    if node is None:
        return None
    if isinstance(node, ast.Tuple | ast.List):  # added to a vector; a tuple cannot be multiplied
        parts = [factor(project, each) for each in node.elts]
        brackets = "({})" if project.text(node)[0] in "([" else "{}"
        return Rewrite(node, lambda n: brackets.format(", ".join(f"{p} * {n}" for p in parts)))
    text = factor(project, node)
    return Rewrite(node, lambda frames: frames if text == "1" else f"{text} * {frames}")


def _origin(project: Project, node: ast.expr) -> ast.expr | None:
    """Where to scale a move. One that is tested against walls has to be scaled before the test."""
    function = project.function(node)
    tests = [each.test for each in own_nodes(project.scope(node)) if isinstance(each, ast.If)]
    calls = (call for test in tests for call in ast.walk(test) if isinstance(call, ast.Call))
    is_tested = any(reads(call, node) for call in calls)
    if not isinstance(node, ast.Name):
        return None if is_tested else node
    writes = [each for each in project.writes(node) if project.function(each) is function]
    if not is_tested and not any(_follows_a_test(project, each) for each in writes):
        return node
    if function and not writes and len(callers := project.callers(function)) == 1:
        names = [each.arg for each in project.parameters(function)]
        given = callers[0].args[names.index(node.id) :] if node.id in names else []
        return (project.definition(given[0]) or given[0]) if given else None
    return project.definition(node) if function else None


def _follows_a_test(project: Project, write: ast.expr) -> bool:
    """Whether it is set under a test that calls something, as a collision does."""
    tests = (each.test for each in project.ancestors(write) if isinstance(each, ast.If))
    return any(isinstance(node, ast.Call) for test in tests for node in ast.walk(test))


def share(project: Project, statement: ast.stmt, target: ast.expr) -> Rewrite | None:
    """For `v *= kept`, `x += (goal - x) * share` and `x = lerp(x, goal, share)`."""

    def closing(share: str) -> Callable[[str], str]:
        return lambda frames: f"1 - (1 - {share}) ** ({frames})"

    def keeping(node: ast.expr) -> Rewrite:
        return Rewrite(node, lambda frames: f"{operand(project, node)} ** ({frames})")

    match statement:
        case ast.AugAssign(_, ast.Mult() | ast.Div(), kept):
            return keeping(kept)
        case ast.Assign(_, ast.BinOp(own, ast.Mult() | ast.Div(), kept)) if same(own, target):
            return keeping(kept)
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and node.args and last_name(node).endswith("lerp"):
            return Rewrite(node.args[-1], closing(factor(project, node.args[-1])))
    change = change_in(statement)
    match change.amount if change else None:
        case ast.BinOp(gap, ast.Mult() | ast.Div() as op, part) as product:
            if isinstance(op, ast.Mult) and reads(part, target):
                gap, part = part, gap
            if reads(project.definition(gap) or gap, target) and not reads(part, target):
                divides = isinstance(op, ast.Div)
                closed = closing(
                    f"1 / {operand(project, part)}" if divides else factor(project, part)
                )
                return Rewrite(
                    product, lambda frames: f"{factor(project, gap)} * ({closed(frames)})"
                )
    return None


def odds(project: Project, test: ast.expr) -> Rewrite | None:
    """For `random() < chance`. Odds in whole numbers cannot be scaled, and keep their own draw."""
    match test:
        case ast.Compare(left, [op], [limit]):
            draw = project.definition(left) or left
            if not (isinstance(draw, ast.Call) and last_name(draw) == "random"):
                return None
            text = factor(project, limit)
            if isinstance(op, ast.Lt | ast.LtE):
                return Rewrite(limit, lambda frames: f"{text} * {frames}")
            if isinstance(op, ast.Gt | ast.GtE):
                return Rewrite(limit, lambda frames: f"1 - (1 - {text}) * {frames}")
    return None
