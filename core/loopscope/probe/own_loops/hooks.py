"""Adds calls of ours to a hand-written accumulator, and to a call that steps once a frame."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from ...source.python.loops import Accumulator, accumulators, last_name, own_nodes, reads, same

HOOKS = "_loopscope_loops"
STEPS = re.compile(r"_?(on_|fixed_|physics_)?(update|step)(_\w+)?")
FRAME_TIME = re.compile(r"dt|delta|elapsed|frame_?time|tick|time_?step|seconds", re.IGNORECASE)


class Facts(NamedTuple):
    """What the source shows of one place."""

    line: int
    is_accumulator: bool = False
    is_physics: bool = False
    step_name: str = ""
    """Of a constant, which other modules may have imported."""
    uses_step: bool = True
    """If not, each update moves the game as far whatever the step is."""
    keeps_backlog: bool = False
    interpolates: bool = False


def add_hooks(tree: ast.Module, register: Callable[[Facts], int]) -> None:
    """`register` gives each place its index in the list of hooks."""
    edits = _Edits()
    found = accumulators(tree)
    for each in found:
        _hook_accumulator(edits, tree, each, f"{HOOKS}[{register(_facts(tree, each))}]")
    inside = {node for each in found for node in ast.walk(each.loop)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and node not in inside and (given := _frame_time(node.value)):
            facts = Facts(node.lineno, is_physics=last_name(node.value) == "step")
            _hook_call(edits, node, given, f"{HOOKS}[{register(facts)}]")
    edits.visit(tree)
    ast.fix_missing_locations(tree)


def _facts(tree: ast.Module, found: Accumulator) -> Facts:
    name, loop = last_name(found.step), found.loop
    is_constant = name.isupper() and not isinstance(found.step, ast.Call)
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    users = [node for node in loop.body if node is not found.spend]
    users += [node for node in functions if node is not found.function and name]
    resets = (
        node
        for node in own_nodes(found.function)
        if isinstance(node, (ast.Assign, ast.AugAssign)) and node is not found.spend
        if node.lineno > loop.lineno and reads(_target(node), found.buffer)
    )
    blend = ast.BinOp(found.buffer, ast.Div(), found.step)
    return Facts(
        loop.lineno,
        is_accumulator=True,
        step_name=name if is_constant else "",
        uses_step=any(reads(node, found.step) for node in users),
        keeps_backlog=found.cap is not None and not any(resets),
        interpolates=reads(found.function, blend),
    )


def _target(node: ast.Assign | ast.AugAssign) -> ast.expr:
    return node.targets[0] if isinstance(node, ast.Assign) else node.target


def _hook_accumulator(edits: _Edits, tree: ast.Module, found: Accumulator, hook: str) -> None:
    buffer, step, loop = ast.unparse(found.buffer), ast.unparse(found.step), found.loop
    in_loop = set(ast.walk(loop))  # elsewhere, a bare number may mean something else
    is_shared = isinstance(found.step, ast.Attribute) or last_name(found.step).isupper()
    for node in ast.walk(tree if is_shared else found.function):
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_step = type(node) is type(found.step) and same(node, found.step)
        if is_step and is_read and (last_name(found.step) or node in in_loop):
            edits.wrap(node, f"{hook}.step(_)")
    most_updates = _cap_on_the_buffer(found)
    for limit in found.clamps:
        if not (most_updates and most_updates in ast.walk(limit)):
            edits.wrap(limit, f"{hook}.clamp(_)")
    if cap := found.cap or most_updates:
        edits.wrap(cap, f"{hook}.cap(_)")

    owed, drop = buffer, f"{buffer} -="
    if found.now:
        owed, drop = f"({ast.unparse(found.now)}) - {buffer}", f"{buffer} +="
    edits.wrap(loop.test, f"_ and {hook}.admit()")
    around = f"{drop} {hook}.begin({owed}, {step})\ntry: _\nfinally: {drop} {hook}.end({owed})"
    edits.wrap(loop, around)


def _cap_on_the_buffer(found: Accumulator) -> ast.expr | None:
    """The `n` in `buffer = min(buffer, n * step)`."""
    for node in own_nodes(found.function):
        is_limit = isinstance(node, ast.Assign) and same(node.targets[0], found.buffer)
        if isinstance(node, ast.Assign) and is_limit and last_name(node.value) in ("min", "max"):
            for part in ast.walk(node.value):
                if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mult):
                    for count, other in ((part.left, part.right), (part.right, part.left)):
                        if same(other, found.step):
                            return count
    return None


def _frame_time(call: ast.expr) -> ast.expr | None:
    """The argument of `update(dt)` or `space.step(1 / 60)`."""
    if not (isinstance(call, ast.Call) and STEPS.fullmatch(last_name(call))):
        return None
    plain = [each for each in call.args if not isinstance(each, ast.Starred)]
    named = (each for each in plain if FRAME_TIME.search(ast.unparse(each)))
    return next(named, plain[0] if last_name(call) == "step" and len(plain) == 1 else None)


def _hook_call(edits: _Edits, statement: ast.Expr, given: ast.expr, hook: str) -> None:
    edits.wrap(given, "_loopscope_step")
    edits.wrap(statement, f"for _loopscope_step in {hook}.steps({ast.unparse(given)}): _")


class _Edits(ast.NodeTransformer):
    """In a template, `_` stands for the node that it replaces."""

    def __init__(self) -> None:
        self._templates: dict[ast.AST, list[str]] = {}

    def wrap(self, node: ast.AST, template: str) -> None:
        self._templates.setdefault(node, []).append(template)

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        templates, result = self._templates.get(node, []), self.generic_visit(node)
        for template in templates:
            parsed = ast.parse(template)
            for part in ast.walk(parsed):
                ast.copy_location(part, node)
            if isinstance(node, ast.stmt):
                return list(_Fill(node).visit(parsed).body)
            result = _Fill(result).visit(parsed.body[0]).value
        return result


class _Fill(ast.NodeTransformer):
    def __init__(self, filling: ast.AST) -> None:
        self._filling = filling

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_gap = isinstance(self._filling, ast.stmt) and last_name(node.value) == "_"
        return self._filling if is_gap else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._filling if node.id == "_" and isinstance(self._filling, ast.expr) else node
