"""Describes a Python file in the model that the judge reads."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from ..model import Code, Place, Statement
from .flows import flows, read, written
from .scopes import Scope, path
from .writes import Write

IGNORED = re.compile(r"#\s*loopscope:\s*ignore\s*$")
KEY_CONSTANT = re.compile(r"(?:K|KEY)_(\w+)")
KEY_HOLDERS = ("key", "keys", "keyboard", "held_keys")
"""pyglet's and arcade's `key.LEFT`, Pygame Zero's `keyboard.left`, Ursina's `held_keys["a"]`."""


def describe(
    found: Sequence[tuple[Scope, Sequence[Write]]], lines: Sequence[str], file: Place
) -> Code:
    """`found` has each scope of a file with its writes. `file` says where the file is."""
    return Code(
        [_statement(scope, write, lines, file) for scope, writes in found for write in writes],
        list(dict.fromkeys(flow for scope, _ in found for flow in flows(scope))),
        list(dict.fromkeys(key for scope, _ in found for key in _keys(scope))),
        file,
    )


def _statement(scope: Scope, write: Write, lines: Sequence[str], file: Place) -> Statement:
    first, last = write.node.lineno, write.node.end_lineno or write.node.lineno
    is_odds = write.form == "odds"
    return Statement(
        write.id,
        file._replace(line=first, source=lines[first - 1].strip()),
        write.form,
        "" if is_odds else _name(scope, write.target),
        () if is_odds else written(scope, write.target),
        _reads(scope, write),
        tuple(dict.fromkeys(each for test in write.tests for each in read(scope, test))),
        any(IGNORED.search(line) for line in lines[first - 1 : last]),
    )


def _reads(scope: Scope, write: Write) -> tuple[str, ...]:
    own = read(scope, write.target) if write.form in ("add", "call", "count") else ()
    symbols = read(scope, write.value)
    if isinstance(write.node, ast.AugAssign):
        return symbols
    return tuple(each for each in symbols if each not in own)


def _name(scope: Scope, target: ast.expr) -> str:
    root, *steps = path(target)
    start = scope.owner if scope.is_self(ast.Name(root)) else root
    return start + "".join(step if step[0] == "[" else f".{step}" for step in steps)


def _keys(scope: Scope) -> Iterator[str]:
    for node in scope.nodes:
        if isinstance(node, ast.Call) and path(node.func)[-1:] == ("accept",) and node.args:
            name = str(getattr(node.args[0], "value", "")).removeprefix("arrow_")  # Panda3D
        elif isinstance(node, ast.Compare) and path(node.left) == ("key",):
            name = str(getattr(node.comparators[0], "value", ""))  # Ursina
        elif not isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
            continue
        elif (steps := path(node)) and (constant := KEY_CONSTANT.fullmatch(steps[-1])):
            name = constant[1]
        else:
            name = steps[-1].strip("[]'") if steps[-2:-1] and steps[-2] in KEY_HOLDERS else ""
        if name.isalnum():
            yield name.lower()
