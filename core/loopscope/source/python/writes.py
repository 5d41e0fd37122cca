"""Finds the places where a function or module changes lasting state, and how it does."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..model import Form
from . import vocabulary
from .scopes import Scope, assignments, called, last_name, path

ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)
# Values that are plainly no number, which are not worth watching.
NOT_NUMBERS = (ast.JoinedStr, ast.Lambda, ast.Set, ast.SetComp, ast.GeneratorExp)


class Write(NamedTuple):
    id: str
    node: ast.stmt | ast.expr
    """The statement; or the expression, for odds and `next()`."""
    target: ast.expr
    """What is changed: a variable, or the object of a call. For odds, the condition."""
    value: ast.expr
    form: Form
    tests: tuple[ast.expr, ...]
    """The conditions around it."""

    @property
    def may_be_the_games_own(self) -> bool:
        """A call such as `thing.update()`. Only a run shows whether an engine moves it."""
        return self.form == "call" and called(self.value) not in vocabulary.MOVING_METHODS


def writes(scope: Scope) -> Iterator[Write]:
    for statement, tests in _guarded(scope.node.body, ()):
        if scope.runs_in_play(statement.lineno):
            for node, target, value, form in _changes(scope, statement):
                name = f"{scope.file}:{target.lineno}:{target.col_offset}"
                yield Write(name, node, target, value, form, tests)


def _guarded(
    block: Iterable[ast.AST], tests: tuple[ast.expr, ...]
) -> Iterator[tuple[ast.stmt, tuple[ast.expr, ...]]]:
    for node in block:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.expr)):
            continue
        if isinstance(node, ast.stmt):
            yield node, tests
        inner = (*tests, node.test) if isinstance(node, (ast.If, ast.While)) else tests
        yield from _guarded(ast.iter_child_nodes(node), inner)


def _changes(
    scope: Scope, statement: ast.stmt
) -> Iterator[tuple[ast.stmt | ast.expr, ast.expr, ast.expr, Form]]:
    if isinstance(statement, ASSIGNMENTS):
        for target, value in assignments(statement):
            if _is_lasting(scope, target) and not isinstance(value, NOT_NUMBERS):
                yield statement, target, value, _assigned_form(scope, statement, target, value)
    elif isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else call
        if path(receiver) and (form := _called_form(scope, receiver, call)):
            yield statement, receiver, call, form
    for condition in _conditions(statement):
        if any(called(node) in vocabulary.RANDOM_CALLS for node in scope.expanded(condition, 1)):
            yield condition, condition, condition, "odds"
    if isinstance(statement, (*ASSIGNMENTS, ast.Expr)):
        for node in ast.walk(statement):
            is_next = isinstance(node, ast.Call) and path(node.func) == ("next",)
            if isinstance(node, ast.Call) and is_next and _is_lasting(scope, node.args[0]):
                yield node, node.args[0], node, "count"


def _is_lasting(scope: Scope, target: ast.expr) -> bool:
    if isinstance(target, ast.Name):
        return scope.lasts(target.id, target.lineno)
    return bool(path(target))


def _conditions(statement: ast.stmt) -> Iterator[ast.expr]:
    waiting = [statement.test] if isinstance(statement, ast.If) else []
    if isinstance(statement, ast.Return) and isinstance(statement.value, ast.Compare):
        waiting.append(statement.value)
    while waiting:
        if isinstance(test := waiting.pop(), ast.BoolOp):
            waiting += test.values
        else:
            yield test


def _assigned_form(scope: Scope, statement: ast.stmt, target: ast.expr, value: ast.expr) -> Form:
    def reads_target(part: ast.expr, most_values: int = 8) -> bool:
        return any(_overlap(path(node), steps) for node in scope.expanded(part, most_values))

    steps = path(target)
    if isinstance(statement, ast.AugAssign):
        if isinstance(statement.op, (ast.Add, ast.Sub)):
            # A step that is cut short at a wall has several values, and is still a step.
            return "scale" if reads_target(value, most_values=1) else "add"
        return "scale" if isinstance(statement.op, (ast.Mult, ast.Div)) else "update"
    if not reads_target(value) or _only_selects(value):
        return "set"
    if _extends_a_list(value):
        return "count"
    terms = [term for term in _terms(value) if reads_target(term)]
    if len(terms) == 1 and path(terms[0]) == steps:
        return "add"
    return "scale" if any(isinstance(term, ast.BinOp) for term in terms) else "update"


def _called_form(scope: Scope, receiver: ast.expr, call: ast.Call) -> Form | None:
    method = last_name(call.func)
    if method in vocabulary.ADDING_METHODS:
        return "count" if _is_lasting(scope, receiver) else None
    if method in vocabulary.MOVING_METHODS | vocabulary.STEPPING_METHODS:
        return "call"
    # A setter that is handed its own object's value: `np.setH(np.getH() + 1)`.
    is_fed_back = method.startswith("set") and any(
        path(node) == path(receiver) for each in call.args for node in scope.expanded(each)
    )
    return "call" if is_fed_back else None


def _terms(value: ast.expr) -> list[ast.expr]:
    """What is summed, under any wrapping round or limit: `min(top, (x + v) % w)` has x and v."""
    if isinstance(value, ast.BinOp) and isinstance(value.op, (ast.Add, ast.Sub)):
        return [*_terms(value.left), *_terms(value.right)]
    if isinstance(value, ast.BinOp) and isinstance(value.op, (ast.Mod, ast.BitAnd)):
        return _terms(value.left)
    if isinstance(value, ast.Call) and called(value) in ("min", "max", "int", "round"):
        terms = [term for each in value.args for term in _terms(each)]
        return terms if len(terms) > len(value.args) else [value]
    return [value]


def _only_selects(value: ast.expr) -> bool:
    """`max(best, score)` and `image.get_rect(center=rect.center)` add nothing of their own."""
    has_arithmetic = any(isinstance(node, ast.BinOp) for node in ast.walk(value))
    selects = called(value) in ("min", "max", "get_rect", "clamp") or isinstance(
        value, ast.Subscript
    )
    return selects and not has_arithmetic


def _extends_a_list(value: ast.expr) -> bool:
    if isinstance(value, ast.Subscript):
        return _extends_a_list(value.value)
    if isinstance(value, ast.BinOp):
        return isinstance(value.left, ast.List) or isinstance(value.right, ast.List)
    return isinstance(value, ast.List) and any(isinstance(e, ast.Starred) for e in value.elts)


def _overlap(read: tuple[str, ...], written: tuple[str, ...]) -> bool:
    """Whether two paths name the same thing, or two sides of one rectangle."""
    if read == written:
        return True
    is_sibling = len(read) > 2 and read[:-1] == written[:-1]
    return is_sibling and {read[-1], written[-1]} <= vocabulary.COMPONENTS - {"x", "y", "z"}
