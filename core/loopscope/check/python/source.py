"""A line of a Python game as a statement, with what surrounds it."""

import ast
import re
import tokenize
from collections.abc import Iterator
from pathlib import Path

from loopscope.check.runs import Place

Function = ast.FunctionDef | ast.AsyncFunctionDef
_TIMED = re.compile(
    r"(?i)(^|_)(dt|delta_?(time|t|ms)?|elapsed|frame_?time|time_?(passed|step))(_|$)"
)
_OFFSETS = re.compile(r"(?i)delta_?([xyz]|angle)")


class Source:
    def __init__(self, path: str, shown: str) -> None:
        self.path, self._shown = path, shown
        try:
            with tokenize.open(Path(path)) as file:
                self.lines = file.readlines()
            self.tree = ast.parse("".join(self.lines))
        except (OSError, SyntaxError, ValueError):
            self.lines, self.tree = [], ast.parse("")
        self._parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }

    def statement(self, line: int, variable: str = "") -> ast.stmt | None:
        """The innermost one that a line belongs to. Of several, the likeliest writer."""
        spanning = [
            node
            for node in ast.walk(self.tree)
            if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
        ]
        on_line = [node for node in spanning if node.lineno == line]
        if len(on_line) < 2:
            return spanning[-1] if spanning else None
        parts = set(re.findall(r"\w+", variable))

        def likeness(statement: ast.stmt) -> float:
            written = " ".join(targets(statement))
            if isinstance(statement, ast.Expr):
                written = ast.unparse(getattr(statement.value, "func", statement))
            words = set(re.findall(r"\w+", written))
            return len(words & parts) - len(words - parts) / 10

        return max(on_line, key=likeness) if variable else on_line[0]

    def beside(self, statement: ast.stmt) -> tuple[str, str]:
        """Other code on the same lines as a statement: that before it, and that after."""
        before = self.lines[statement.lineno - 1].encode()[: statement.col_offset].decode()
        last = self.lines[(statement.end_lineno or 1) - 1]
        after = last.encode()[statement.end_col_offset :].decode().strip()
        return before.strip(" \t;"), after[1:].strip() if after.startswith(";") else ""

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def scope(self, node: ast.AST) -> ast.AST:
        return next(
            (each for each in self.ancestors(node) if isinstance(each, Function)), self.tree
        )

    def neighbours(self, statement: ast.stmt) -> list[ast.stmt]:
        """The block that a statement is in."""
        blocks = (block for _, block in ast.iter_fields(self._parents[statement]))
        return next(block for block in blocks if isinstance(block, list) and statement in block)

    def definition(self, name: str, before: ast.stmt) -> ast.Assign | None:
        """The last assignment to a local name before a statement, in its block or one around it."""
        for node in (before, *self.ancestors(before)):
            if isinstance(node, Function | ast.Module):
                break
            is_set_up = isinstance(self._parents[node], ast.Module)
            if isinstance(node, ast.stmt) and not is_set_up:
                for each in reversed(self.neighbours(node)):
                    if (
                        each.lineno < node.lineno
                        and isinstance(each, ast.Assign)
                        and name in targets(each)
                    ):
                        return each
            if isinstance(self._parents[node], ast.While):
                break
        return None

    def value(self, node: ast.expr, statement: ast.stmt) -> ast.expr:
        """What a local name in a statement was last given. Any other expression is its own."""
        found = self.definition(node.id, statement) if isinstance(node, ast.Name) else None
        return found.value if found else node

    def place(self, node: ast.stmt) -> Place:
        return Place(self._shown, node.lineno, self.lines[node.lineno - 1].strip(), self.path)


def targets(statement: ast.AST) -> list[str]:
    if isinstance(statement, ast.AugAssign | ast.AnnAssign):
        return [ast.unparse(statement.target)]
    found = statement.targets if isinstance(statement, ast.Assign) else []
    return [ast.unparse(each) for target in found for each in getattr(target, "elts", [target])]


def reads(node: ast.AST, target: str) -> bool:
    """Whether an expression uses a variable, or a part of it."""
    found = (
        each
        for each in ast.walk(node)
        if isinstance(each, ast.Name | ast.Attribute | ast.Subscript)
    )
    return any(ast.unparse(each) == target for each in found)


def last_name(node: ast.AST) -> str:
    """`x` for each of `x`, `self.x` and `thing["x"]`."""
    if isinstance(node, ast.Subscript):
        is_named = isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str)
        return str(getattr(node.slice, "value", "")) if is_named else last_name(node.value)
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def called(node: ast.AST) -> str:
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def mentions_time(node: ast.AST, delta_name: str = "", besides: str = "") -> bool:
    """Whether an expression uses the frame's time. `besides` names what is known to be no time."""
    known = delta_name.removesuffix(" / 1000").rpartition(".")[2]
    found = set(map(last_name, ast.walk(node))) - {"", besides}
    return any(
        name == known or (_TIMED.search(name) and not _OFFSETS.search(name)) for name in found
    )
