"""Finds a hand-written accumulator in a game's source: its buffer, step, clamp and cap.

This also runs inside the game, so it uses the standard library alone.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Accumulator(NamedTuple):
    """`while buffer >= step: ...; buffer -= step`, however it is spelled."""

    loop: ast.While
    function: ast.AST
    """The function that holds the loop, or the module."""
    buffer: ast.expr
    step: ast.expr
    feed: ast.stmt | None
    """Adds the frame's time to the buffer. A loop that chases the clock has none."""
    spend: ast.stmt
    """Takes one step from the buffer."""
    clamps: tuple[ast.expr, ...]
    """Each place where the limit on the frame's time, or on the buffer, is written."""
    cap: ast.expr | None
    """The most updates in a frame."""
    now: ast.expr | None = None
    """For `while simulated < now: simulated += step`. Then `buffer` is the simulated time."""

    @property
    def clamp(self) -> ast.expr | None:
        return self.clamps[0] if self.clamps else None


class Change(NamedTuple):
    """`target += amount` or `target = target + amount`, or the same with a minus."""

    target: ast.expr
    amount: ast.expr
    adds: bool


def accumulators(tree: ast.Module) -> list[Accumulator]:
    found = []
    for function in (tree, *(node for node in ast.walk(tree) if isinstance(node, FUNCTIONS))):
        for loop in own_nodes(function):
            if isinstance(loop, ast.While) and (each := _accumulator(loop, function, tree)):
                found.append(each)
    return sorted(found, key=lambda each: each.loop.lineno)


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """All that is under a node, in order, except the insides of other functions and classes."""
    for child in ast.iter_child_nodes(scope):
        yield child
        if not isinstance(child, (*FUNCTIONS, ast.ClassDef, ast.Lambda)):
            yield from own_nodes(child)


def same(one: ast.AST, other: ast.AST) -> bool:
    return ast.unparse(one) == ast.unparse(other)


def reads(node: ast.AST, wanted: ast.AST) -> bool:
    """Whether an expression occurs within a node."""
    return any(type(each) is type(wanted) and same(each, wanted) for each in ast.walk(node))


def last_name(node: ast.AST) -> str:
    """`tick` for `tick`, `clock.tick` and `clock.tick(60)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def change_in(node: ast.AST) -> Change | None:
    """What a statement adds to its own target, also inside a `min`, a `max` or a `%`."""
    if isinstance(node, ast.AugAssign) and isinstance(node.op, (ast.Add, ast.Sub)):
        return Change(node.target, node.value, isinstance(node.op, ast.Add))
    if not isinstance(node, ast.Assign):
        return None
    target = node.targets[0]
    for part in ast.walk(node.value):
        if isinstance(part, ast.BinOp) and isinstance(part.op, (ast.Add, ast.Sub)):
            if same(part.left, target):
                return Change(target, part.right, isinstance(part.op, ast.Add))
            if same(part.right, target) and isinstance(part.op, ast.Add):
                return Change(target, part.left, True)
    return None


def limits(scope: ast.AST, limited: ast.expr) -> tuple[ast.expr, ...]:
    """Where the limit is written in `x = min(x, limit)`, or in `if x > limit: x = limit`."""
    for node in own_nodes(scope):
        if isinstance(node, ast.Assign) and same(node.targets[0], limited):
            if limit := _limit_in(node.value):
                return (limit,)
        elif isinstance(node, ast.If) and len(node.body) == 1:
            reset = node.body[0]
            if isinstance(reset, ast.Assign) and same(reset.targets[0], limited):
                for large, small in _orderings(node.test):
                    if same(large, limited) and same(small, reset.value):
                        return small, reset.value
    return ()


def _limit_in(value: ast.expr) -> ast.expr | None:
    """The fixed one of the two arguments of a `min`."""
    for node in ast.walk(value):
        if isinstance(node, ast.Call) and last_name(node) == "min" and len(node.args) == 2:
            first, second = node.args
            return first if _is_fixed(first) and not _is_fixed(second) else second
    return None


def _is_fixed(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_fixed(node.left) and _is_fixed(node.right)
    return isinstance(node, ast.Constant) or last_name(node).isupper()


def _orderings(test: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The larger and the smaller side of each comparison in a condition."""
    for node in ast.walk(test):
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            if isinstance(node.ops[0], (ast.Gt, ast.GtE)):
                yield node.left, node.comparators[0]
            elif isinstance(node.ops[0], (ast.Lt, ast.LtE)):
                yield node.comparators[0], node.left


def _accumulator(loop: ast.While, function: ast.AST, tree: ast.Module) -> Accumulator | None:
    if len(loop.body) == 1:  # as in `while angle > 360: angle -= 360`, which updates nothing
        return None
    changes = [(node, change) for node in loop.body if (change := change_in(node))]
    cap = _cap(loop, [change.target for _, change in changes if _is_one(change.amount)])
    for large, small in _orderings(loop.test):
        for spend, (target, step, adds) in changes:
            if not adds and reads(large, target):
                feed = _feed(target, own_nodes(function)) or _feed(target, ast.walk(tree))
                if feed:
                    clamps = _clamps(function, target, feed)
                    return Accumulator(loop, function, target, step, feed, spend, clamps, cap)
            elif adds and not _is_one(step) and reads(small, target) and _is_time(large, function):
                return Accumulator(loop, function, target, step, None, spend, (), cap, large)
    return None


def _is_one(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value == 1


def _is_time(node: ast.expr, function: ast.AST) -> bool:
    """Whether it calls a clock, or is a variable that is set from one."""
    values = [
        each.value
        for each in own_nodes(function)
        if isinstance(each, ast.Assign) and same(each.targets[0], node)
    ]
    calls = (each for value in (node, *values) for each in ast.walk(value))
    clocks = ("get_ticks", "time", "perf_counter", "monotonic")
    return any(isinstance(each, ast.Call) and last_name(each) in clocks for each in calls)


def _feed(buffer: ast.expr, nodes: Iterator[ast.AST]) -> ast.stmt | None:
    for node in nodes:
        change = change_in(node)
        if change and change.adds and same(change.target, buffer) and isinstance(node, ast.stmt):
            return node
    return None


def _clamps(function: ast.AST, buffer: ast.expr, feed: ast.stmt) -> tuple[ast.expr, ...]:
    change = change_in(feed)
    assert change
    if limit := _limit_in(change.amount):
        return (limit,)
    fed = [node for node in ast.walk(change.amount) if isinstance(node, (ast.Name, ast.Attribute))]
    return next(filter(None, (limits(function, each) for each in (*fed, buffer))), ())


def _cap(loop: ast.While, counters: list[ast.expr]) -> ast.expr | None:
    """From `while ... and count < cap`, or from `if count >= cap: break`."""
    pairs = [(small, large) for large, small in _orderings(loop.test)]
    for node in loop.body:
        if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Break):
            pairs += _orderings(node.test)
    return next((cap for count, cap in pairs if any(same(count, each) for each in counters)), None)
