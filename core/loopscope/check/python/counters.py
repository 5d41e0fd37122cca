"""Whether a count of frames drives anything, or is only shown, as in an fps meter."""

import ast
from collections.abc import Sequence

from loopscope.check import names
from loopscope.check.python.source import Source, called, last_name, targets

TEXT_CALLS = {"print", "str", "format", "repr", "set_caption", "render", "write", "draw_text"}
TEXT_CALLS |= {"debug", "info", "warning", "text", "dump", "dumps"}
EXIT_CALLS = {"exit", "quit", "close", "stop", "_exit"}


def drives_something(name: str, sources: Sequence[Source]) -> bool:
    return any(
        _is_driving(node, name, source)
        for source in sources
        for node in ast.walk(source.tree)
        if isinstance(getattr(node, "ctx", None), ast.Load) and last_name(node) == name
    )


def _is_driving(use: ast.AST, name: str, source: Source) -> bool:
    for node in source.ancestors(use):
        if _is_text(node):
            return False
        if isinstance(node, ast.If):
            return not all(_is_harmless(each, name) for each in [*node.body, *node.orelse])
        if isinstance(node, ast.stmt):
            is_lookup = isinstance(node, ast.Return) and _is_meter(source.scope(node))
            return not (
                isinstance(node, ast.While | ast.Assert)
                or is_lookup
                or _is_harmless(node, name, True)
            )
    return False


def _is_text(node: ast.AST) -> bool:
    is_formatting = isinstance(node, ast.BinOp) and isinstance(getattr(node.left, "value", 0), str)
    return isinstance(node, ast.JoinedStr) or is_formatting or called(node) in TEXT_CALLS


def _is_meter(node: ast.AST) -> bool:
    """Whether it is about the frame rate."""
    words = (last_name(each) or getattr(each, "name", "") for each in ast.walk(node))
    return any("fps" in word.lower() for word in words if word and not word.isupper())


def _is_harmless(statement: ast.stmt, name: str, reads_it: bool = False) -> bool:
    """It only shows a figure, ends the game, or starts the count again."""
    if isinstance(statement, ast.Break | ast.Pass | ast.Raise) or _is_meter(statement):
        return True
    if isinstance(statement, ast.Return):
        return statement.value is None
    if isinstance(statement, ast.Expr):
        return called(statement.value) in TEXT_CALLS | EXIT_CALLS
    written = [target.rpartition(".")[2] for target in targets(statement)]
    keeps_books = ("run", "done", "quit", "last", "start", "playing")
    return bool(written) and all(
        each == name
        or names.is_meter(each)
        or (not reads_it and each.lower().lstrip("_").startswith(keeps_books))
        for each in written
    )


def must_be_whole(name: str, source: Source) -> bool:
    """Whether a count is tested for an exact value, or used as an index."""
    for node in ast.walk(source.tree):
        is_exact = isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq)
        is_bare_test = (
            isinstance(node, ast.If) and last_name(getattr(node.test, "operand", node.test)) == name
        )
        index = node.slice if isinstance(node, ast.Subscript) else None
        for part in (node if is_exact else None, index):
            if part and name in map(last_name, ast.walk(part)):
                return True
        if is_bare_test:
            return True
    return False
