"""The variables of a function or module: which of them last from frame to frame, and symbols."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Union

from . import vocabulary

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LOOPS = (ast.While, ast.For, ast.AsyncFor)


class Scope:
    def __init__(
        self, node: ast.Module | Function, file: str, outer: Scope | None = None, owner: str = ""
    ) -> None:
        self.node, self.file, self.outer = node, file, outer
        self.owner = owner
        """The class, if this is a method or lies within one."""
        self.parameters = [] if isinstance(node, ast.Module) else _parameters(node.args)
        self.nodes = list(own_nodes(node.body))
        self._shared: set[str] = set()
        self._stores: dict[str, list[int]] = defaultdict(list)
        self._values: dict[str, list[ast.expr]] = defaultdict(list)
        for each in self.nodes:
            if isinstance(each, (ast.Global, ast.Nonlocal)):
                self._shared.update(each.names)
            elif isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
                self._stores[each.id].append(each.lineno)
            for target, value in assignments(each):
                if isinstance(target, ast.Name):
                    self._values[target.id].append(value)
        loops = [each for each in self.nodes if isinstance(each, LOOPS) and _gives_frames(each)]
        self._frame_loops = [(loop.lineno, loop.end_lineno or loop.lineno) for loop in loops]

    @property
    def is_module(self) -> bool:
        return self.outer is None

    def runs_in_play(self, line: int) -> bool:
        """False for code that only sets things up."""
        is_set_up = isinstance(self.node, ast.Module) or self.node.name == "__init__"
        return not is_set_up or any(first <= line <= last for first, last in self._frame_loops)

    def lasts(self, name: str, line: int) -> bool:
        """Whether the variable on a line keeps its value from one frame to the next."""
        if name in self._shared or name not in self._stores:
            return name not in self.parameters
        return any(
            name in self.parameters or any(not first <= at <= last for at in self._stores[name])
            for first, last in self._frame_loops
            if first <= line <= last
        )

    def expanded(self, value: ast.expr, most_values: int = 8) -> Iterator[ast.AST]:
        """The nodes of an expression, and of the values of the temporary variables in it."""
        waiting, seen = [value], set()
        while waiting:
            for node in ast.walk(waiting.pop()):
                yield node
                if isinstance(node, ast.Name) and node.id not in seen:
                    seen.add(node.id)
                    values = self._values.get(node.id, ())
                    if len(values) <= most_values and not self.lasts(node.id, value.lineno):
                        waiting.extend(values)

    def symbol(self, name: str) -> str:
        if self.outer is None or isinstance(self.node, ast.Module):
            return name
        if name not in self._shared and (name in self._stores or name in self.parameters):
            return f"{self.file}:{self.node.lineno}:{name}"
        return self.outer.symbol(name)

    def is_self(self, node: ast.AST) -> bool:
        if not (self.owner and self.outer and isinstance(node, ast.Name)):
            return False
        if self.outer.owner == self.owner:  # a function within a method
            return self.outer.is_self(node)
        return self.parameters[:1] == [node.id]


def scopes(tree: ast.Module, file: str) -> Iterator[Scope]:
    def within(scope: Scope, nodes: Sequence[ast.AST], owner: str) -> Iterator[Scope]:
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                yield from within(scope, list(own_nodes(node.body)), node.name)
            elif isinstance(node, FUNCTIONS):
                inner = Scope(node, file, scope, owner)
                yield inner
                yield from within(inner, inner.nodes, owner)

    module = Scope(tree, file)
    yield module
    yield from within(module, module.nodes, "")


def own_nodes(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """Every node of a block, but not the insides of its functions and classes."""
    waiting = list(reversed(body))
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Name, ast.Constant)):
            waiting.extend(reversed(list(ast.iter_child_nodes(node))))


def assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each target that a node writes, with its value. `a, b = c, d` is two assignments."""
    if isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _unpacked(target, node.value)
    elif isinstance(node, (ast.AugAssign, ast.AnnAssign, ast.NamedExpr)) and node.value:
        yield node.target, node.value
    elif isinstance(node, (ast.For, ast.comprehension)):
        yield from _unpacked(node.target, node.iter)


def called(node: ast.AST) -> str:
    """The last name of what a node calls: `flip` for `pygame.display.flip()`."""
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def path(node: ast.AST) -> tuple[str, ...]:
    """The steps to a variable, such as `self`, `pos`, `[0]`. Empty if reading it runs a call."""
    if isinstance(node, ast.Name):
        return (node.id,)
    if isinstance(node, ast.Attribute) and (start := path(node.value)):
        return (*start, node.attr)
    if isinstance(node, ast.Subscript) and (start := path(node.value)) and is_plain(node.slice):
        return (*start, f"[{ast.unparse(node.slice)}]")
    return ()


def is_plain(node: ast.AST) -> bool:
    """Evaluating it again has no effect."""
    effects = (ast.Call, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await, ast.Starred)
    return not any(isinstance(each, effects) for each in ast.walk(node))


def _unpacked(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    if not isinstance(target, (ast.Tuple, ast.List)):
        yield target, value
        return
    values = value.elts if isinstance(value, (ast.Tuple, ast.List)) else []
    if len(values) != len(target.elts):
        values = [value] * len(target.elts)
    for part, part_value in zip(target.elts, values):
        yield from _unpacked(part, part_value)


def _parameters(arguments: ast.arguments) -> list[str]:
    listed = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
    return [each.arg for each in listed]


def _gives_frames(loop: ast.While | ast.For | ast.AsyncFor) -> bool:
    """Whether frames may pass within a loop. A `while` that only does arithmetic gives none."""
    return any(
        isinstance(node, (ast.Yield, ast.Await))
        or called(node) in vocabulary.WAITING_CALLS
        or (isinstance(node, ast.Attribute) and path(node)[-2:] == ("display", "update"))
        or (isinstance(loop, ast.While) and isinstance(node, ast.Expr) and called(node.value))
        for node in own_nodes(loop.body)
    )
