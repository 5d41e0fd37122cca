"""Rewrites a Python file so that it reports its writes, and does all else as it did.

Each watched statement stays as it is, between a copy of `BEFORE` and one of `AFTER`.
The names that begin `_loopscope` are built-ins, which the recorder provides.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from . import vocabulary
from .scopes import Scope, called, is_plain, path
from .writes import Write

BEFORE = """
{token} = None
try:
    if _loopscope_open[{site}] or _loopscope_id({owner}) in _loopscope_followed[{site}]:
        {token} = _loopscope_sites[{site}].before({owner}, {key}, {value})
except Exception:
    pass
"""
AFTER = """
if {token}:
    try:
        {token}.after({value})
    except Exception:
        pass
"""


def terms(scope: Scope, write: Write) -> list[str]:
    """The variables that a random condition reads, one of which may follow the frame's time."""
    nodes = list(scope.expanded(write.value, 1)) if write.form == "odds" else []
    parts = {part for node in nodes if path(node) for part in ast.iter_child_nodes(node)}
    parts.update(node.func for node in nodes if isinstance(node, ast.Call))
    return sorted({ast.unparse(node) for node in nodes if path(node) and node not in parts})


def instrument(
    tree: ast.Module,
    found: Sequence[tuple[Scope, Sequence[Write]]],
    sites: Mapping[str, int],
    held: Collection[str],
) -> ast.Module:
    """`sites` numbers each write. Those in `held` are skipped once the game has begun."""
    at: dict[ast.AST, list[tuple[Scope, Write]]] = defaultdict(list)
    for scope, writes in found:
        for write in writes:
            at[write.node].append((scope, write))
    rewritten: ast.Module = _Rewriter(at, sites, held).visit(tree)
    return rewritten


class _Rewriter(ast.NodeTransformer):
    def __init__(
        self,
        at: Mapping[ast.AST, list[tuple[Scope, Write]]],
        sites: Mapping[str, int],
        held: Collection[str],
    ) -> None:
        self._at, self._sites, self._held = at, sites, held

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.Name, ast.Constant)):
            return node
        writes = self._at.get(node)
        self.generic_visit(node)
        if writes and isinstance(node, ast.stmt):
            return self._statement(node, writes)
        if writes and isinstance(node, ast.expr):
            return self._expression(node, *writes[0])
        return _reporting_buttons(node)

    def _statement(self, node: ast.stmt, writes: list[tuple[Scope, Write]]) -> list[ast.stmt]:
        before, after = [], []
        for index, (_, write) in enumerate(writes):
            owner, key = _identity(write)
            value = ast.unparse(write.target)
            names = {"token": f"_loopscope_{index}", "site": self._sites[write.id], "value": value}
            before.append(BEFORE.format(owner=owner, key=key, **names))
            after.append(AFTER.format(**names))
        if any(write.id in self._held for _, write in writes):
            [skipping] = _parsed("if _loopscope_loading(): pass", node)
            assert isinstance(skipping, ast.If)
            skipping.body, node = [node], skipping
        return [*_parsed("".join(before), node), node, *_parsed("".join(after), node)]

    def _expression(self, node: ast.expr, scope: Scope, write: Write) -> ast.expr:
        selves = [name for name in scope.parameters[:1] if scope.is_self(ast.Name(name))]
        read = "".join(f"{term}," for term in terms(scope, write))
        site = f"_loopscope_sites[{self._sites[write.id]}]"
        is_reversed = write.form == "odds" and write.id in self._held
        owner = selves[0] if selves else None
        return _wrapped(node, f"{site}.count({owner}, lambda: ({read}), {is_reversed})")


def _identity(write: Write) -> tuple[str, str]:
    """Expressions for the object that a target belongs to, and for its index there, if any."""
    node = write.target
    if isinstance(node, ast.Name):
        return node.id if write.form == "call" else "None", "None"
    if isinstance(node, ast.Subscript) and _is_variable_index(node):
        return ast.unparse(node.value), ast.unparse(node.slice)
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        if isinstance(node, ast.Subscript) and _is_variable_index(node):
            break
        node = node.value
    return ast.unparse(node), "None"


def _is_variable_index(node: ast.Subscript) -> bool:
    parts = list(ast.walk(node.slice))
    has_name = any(isinstance(part, ast.Name) for part in parts)
    return has_name and not any(isinstance(part, ast.Slice) for part in parts)


def _reporting_buttons(node: ast.AST) -> ast.AST:
    """Has a test for a point in a rectangle tell where the rectangle is."""
    if isinstance(node, ast.Call) and called(node) in vocabulary.POINT_TESTS:
        if isinstance(node.func, ast.Attribute):
            node.func.value = _wrapped(node.func.value, "_loopscope_button()")
    elif isinstance(node, ast.BoolOp) and len(middles := list(_middles(node))) == 2:
        return _wrapped(node, "_loopscope_button(lambda: ({}, {}))".format(*middles))
    return node


def _middles(test: ast.BoolOp) -> Iterator[str]:
    """The middle of each range in `left < x < right and top < y < bottom`."""
    for part in test.values:
        if isinstance(part, ast.Compare) and len(part.ops) == 2 and is_plain(part):
            yield f"(({ast.unparse(part.left)}) + ({ast.unparse(part.comparators[1])})) / 2"


def _wrapped(node: ast.expr, call: str) -> ast.expr:
    """A call with the node as its first argument."""
    [statement] = _parsed(call, node)
    assert isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    statement.value.args.insert(0, node)
    return statement.value


def _parsed(source: str, at: ast.stmt | ast.expr) -> list[ast.stmt]:
    """New code that counts as part of a node's first line, so that tracebacks stay true."""
    body = ast.parse(source).body
    for statement in body:
        for node in ast.walk(statement):
            if hasattr(node, "lineno"):
                vars(node).update(lineno=at.lineno, end_lineno=at.lineno)
                vars(node).update(col_offset=at.col_offset, end_col_offset=at.col_offset)
    return body
