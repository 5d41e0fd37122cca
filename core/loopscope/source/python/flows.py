"""Where values go in Python source: into variables, functions, text, colours or the engine."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from ..model import CAP, CLOCK, CONDITION, ENGINE, LOG, LOOK, RANDOM, TEXT, Flow
from . import vocabulary
from .scopes import FUNCTIONS, Scope, assignments, called, last_name, path

SINKS_OF_CALLS = (
    (vocabulary.LOG_CALLS, LOG),
    (vocabulary.LOOK_CALLS, LOOK),
    (vocabulary.CAP_CALLS, CAP),
)


def written(scope: Scope, target: ast.expr) -> tuple[str, ...]:
    """A target's symbols. Writing a part, such as `pos.x` or `pos[0]`, writes the whole too."""
    if isinstance(target, ast.Name):
        return () if scope.is_self(target) else (scope.symbol(target.id),)
    if isinstance(target, ast.Attribute):
        is_part = target.attr in vocabulary.COMPONENTS and isinstance(target.value, ast.Attribute)
        return (target.attr, *(written(scope, target.value) if is_part else ()))
    if isinstance(target, ast.Subscript):
        return (key,) if (key := _key(target)) else written(scope, target.value)
    return ()


def read(scope: Scope, value: ast.AST, arguments: bool = True) -> tuple[str, ...]:
    """The symbols that make up a value; with or without the arguments of its calls."""
    return tuple(dict.fromkeys(_read(scope, value, arguments)))


def flows(scope: Scope) -> Iterator[Flow]:
    logged: set[ast.AST] = set()
    for node in scope.nodes:
        if called(node) in vocabulary.LOG_CALLS:
            logged.update(ast.walk(node))
        for value, target in _destinations(scope, node):
            if sources := read(scope, value, arguments=False):
                yield Flow(sources, LOG if target == TEXT and node in logged else target)
        yield from _engine_reads(node)
    yield from _parameters(scope)


def calls_to_the_engine(every_flow: Iterable[Flow]) -> list[Flow]:
    """An argument goes to the engine if no file of the game's takes it as a parameter."""
    listed = list(every_flow)
    taken = {
        source.partition("(")[0] for flow in listed for source in flow.sources if "(#" in source
    }
    given = {flow.target for flow in listed if "(#" in flow.target}
    return [Flow((each,), ENGINE) for each in sorted(given) if each.partition("(")[0] not in taken]


def _read(scope: Scope, node: ast.AST, arguments: bool) -> Iterator[str]:
    inner: Iterable[ast.AST] = ast.iter_child_nodes(node)
    if _formatted(node):
        return
    if isinstance(node, ast.Name):
        if not scope.is_self(node):
            yield scope.symbol(node.id)
    elif isinstance(node, ast.Attribute):
        yield CLOCK if ".".join(path(node)[-2:]) in vocabulary.CLOCK_FIELDS else node.attr
    elif isinstance(node, ast.Subscript):
        yield from filter(None, [_key(node)])
        inner = [node.value]
    elif isinstance(node, ast.IfExp):
        inner = [node.body, node.orelse]
    elif isinstance(node, ast.Call):
        name = called(node)
        yield f"{name}()"
        if name in vocabulary.CLOCK_CALLS:
            yield CLOCK
        if name in vocabulary.RANDOM_CALLS:
            yield RANDOM
        inner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        if name in vocabulary.PURE_CALLS or (arguments and name not in vocabulary.CAP_CALLS):
            inner = [*inner, *node.args, *node.keywords]
    for child in inner:
        yield from _read(scope, child, arguments)


def _destinations(scope: Scope, node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    """The values that one node hands on, each with the symbol that it goes into."""
    for target, value in assignments(node):
        yield from ((value, symbol) for symbol in written(scope, target))
    yield from ((part, TEXT) for part in _formatted(node))
    if isinstance(node, (ast.If, ast.While, ast.IfExp)):
        yield node.test, CONDITION
    elif isinstance(node, ast.Subscript):
        yield node.slice, LOOK
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                yield value, key.value
    elif isinstance(node, ast.Return) and node.value and isinstance(scope.node, FUNCTIONS):
        name = scope.node.name
        # A property is read as a field.
        yield node.value, name if scope.node.decorator_list else f"{name}()"
    elif isinstance(node, ast.Call):
        yield from _arguments(scope, node)


def _arguments(scope: Scope, call: ast.Call) -> Iterator[tuple[ast.AST, str]]:
    name = called(call)
    if name in vocabulary.PURE_CALLS or name in vocabulary.TEXT_CALLS:
        return
    sink = next((sink for names, sink in SINKS_OF_CALLS if name in names), None)
    if name in vocabulary.ADDING_METHODS and isinstance(call.func, ast.Attribute):
        sink = next(iter(written(scope, call.func.value)), None)
    is_shape = name in vocabulary.SHAPES and "draw" in path(call.func)
    for index, value in enumerate(call.args):
        is_place = name == "fill" and index > 0
        own = LOOK if is_shape and index == 1 else None if is_place else sink
        yield value, own or f"{name}(#{index})"
    for keyword in call.keywords:
        is_look = keyword.arg in vocabulary.LOOK_FIELDS
        yield keyword.value, LOOK if is_look else sink or f"{name}(#{keyword.arg})"


def _engine_reads(node: ast.AST) -> Iterator[Flow]:
    """What an engine does by itself: it reads some fields, and calls back with the time."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        if node.attr in vocabulary.ENGINE_FIELDS:
            yield Flow((node.attr,), ENGINE)
        elif node.attr in vocabulary.LOOK_FIELDS:
            yield Flow((node.attr,), LOOK)
    elif isinstance(node, ast.Call) and called(node).startswith("schedule") and node.args:
        yield Flow((CLOCK,), f"{last_name(node.args[0])}(#0)")


def _parameters(scope: Scope) -> Iterator[Flow]:
    if not isinstance(scope.node, FUNCTIONS):
        return
    name = scope.node.name
    is_method = bool(scope.parameters) and scope.is_self(ast.Name(scope.parameters[0]))
    callers = (name, scope.owner) if name == "__init__" else (name,)
    for index, parameter in enumerate(scope.parameters[is_method:]):
        sources = [f"{caller}(#{key})" for caller in callers for key in (index, parameter)]
        # Pygame Zero calls a module's `update`.
        is_callback = name in vocabulary.TIMED_CALLBACKS or (name == "update" and not is_method)
        if is_callback and index == 0:
            sources.append(CLOCK)
        yield Flow(tuple(sources), scope.symbol(parameter))


def _formatted(node: ast.AST) -> list[ast.AST]:
    """The values that a node turns into text."""
    if isinstance(node, ast.FormattedValue):
        return [node.value]
    if isinstance(node, ast.Call) and called(node) in vocabulary.TEXT_CALLS:
        return [*node.args, *node.keywords]
    if isinstance(node, ast.BinOp) and isinstance(getattr(node.left, "value", None), str):
        return [node.right]
    return []


def _key(node: ast.Subscript) -> str:
    """`state["x"]` is a field by another spelling."""
    key = node.slice.value if isinstance(node.slice, ast.Constant) else None
    return key if isinstance(key, str) else ""
