"""Edits Python source at the parser's positions, and leaves every other byte as it was."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from itertools import accumulate

from loopscope.source.python.loops import FUNCTIONS

AFTER, BEFORE, INDENT, REPLACE = range(4)
"""The order of edits that begin at the same byte."""


class CannotEdit(Exception):
    """The source is written in a way that this edit does not handle."""


class Module:
    """A parsed file, and the edits that wait to be made in it.

    Added lines are written with four spaces a level, and get the file's own indentation.
    """

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self._encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        self._data = content.decode(self._encoding).encode()  # the parser counts UTF-8 bytes
        self._lines = self._data.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self._newline = "\r\n" if b"\r\n" in self._data else "\n"
        self._edits: list[tuple[int, int, int, str]] = []
        self.tree = ast.parse(content, path)
        self.nodes = list(ast.walk(self.tree))
        self._parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def function(self, node: ast.AST) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        return next((each for each in self.ancestors(node) if isinstance(each, FUNCTIONS)), None)

    def statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statement and its neighbours."""
        fields = (value for _, value in ast.iter_fields(self.parent(statement)))
        return next(each for each in fields if isinstance(each, list) and statement in each)

    def text(self, node: ast.expr | ast.stmt) -> str:
        start, end = self._span(node)
        return self._data[start:end].decode()

    def comment(self, statement: ast.stmt) -> str:
        """What follows a statement on its last line."""
        line = self._lines[(statement.end_lineno or 0) - 1]
        return line[statement.end_col_offset :].decode().rstrip()

    def replace(self, node: ast.expr | ast.stmt, text: str) -> None:
        start, end = self._span(node)
        self._edits.append((start, REPLACE, end, text))

    def replace_lines(self, statement: ast.stmt, lines: Sequence[str]) -> None:
        start, end = self._starts[statement.lineno - 1], self._starts[statement.end_lineno or 0]
        text = self._laid_out(lines, self._indent(statement), statement)
        is_last = not self._data[:end].endswith((b"\n", b"\r"))
        self._edits.append((start, REPLACE, end, text.rstrip() if is_last else text))

    def replace_word(self, statement: ast.stmt, old: str, new: str) -> None:
        """The first such word of a statement: its keyword, or the name that it defines."""
        found = re.compile(rb"\b%s\b" % old.encode()).search(self._data, self._span(statement)[0])
        assert found
        self._edits.append((found.start(), REPLACE, found.end(), new))

    def append(self, node: ast.expr | ast.arg, text: str) -> None:
        """Put text straight after a node, on its line."""
        end = self._span(node)[1]
        self._edits.append((end, AFTER, end, text))

    def add_argument(
        self, node: ast.Call | ast.FunctionDef | ast.AsyncFunctionDef, text: str
    ) -> None:
        """After the last positional argument of a call, or parameter of a function."""
        given: Sequence[ast.expr | ast.arg]
        given = node.args if isinstance(node, ast.Call) else node.args.args
        if given:
            self.append(given[-1], f", {text}")
            return
        start = self._span(node.func)[1] if isinstance(node, ast.Call) else self._span(node)[0]
        start = self._data.index(b"(", start) + 1
        self._edits.append((start, AFTER, start, text))

    def insert_before(self, statement: ast.stmt, lines: Sequence[str]) -> None:
        """Above the comments that belong to the statement."""
        line = self._first_line(statement)
        start = self._starts[line - 1]
        is_paragraph = lines[0].startswith("#") and not lines[-1].endswith(":")
        if is_paragraph and not self._lines[line - 2].strip():
            lines = [*lines, ""]
        text = self._laid_out(lines, self._indent(statement), statement)
        self._edits.append((start, BEFORE, start, text))

    def insert_after(self, statement: ast.stmt, lines: Sequence[str]) -> None:
        end = self._starts[statement.end_lineno or 0]
        text = self._laid_out(lines, self._indent(statement), statement)
        if not self._data[:end].endswith((b"\n", b"\r")):
            text = self._newline + text.rstrip()
        self._edits.append((end, AFTER, end, text))

    def define_after(self, statement: ast.stmt, line: str) -> None:
        """A top-level line, set apart from the imports."""
        following = self._lines[statement.end_lineno or 0 :][:1]
        is_import = isinstance(statement, (ast.Import, ast.ImportFrom))
        if is_import and not line.startswith("import") and not b"".join(following).strip():
            self.insert_after(statement, [""])
        self.insert_after(statement, [line])

    def wrap(self, statements: Sequence[ast.stmt], header: Sequence[str]) -> None:
        """Indent neighbouring statements by one level, under new lines."""
        first, last = statements[0], statements[-1]
        self._indent(last)
        self.insert_before(first, header)
        in_strings = {
            line
            for statement in statements
            for node in ast.walk(statement)
            if isinstance(node, (ast.Constant, ast.JoinedStr))
            for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)
        }
        for line in range(self._first_line(first), (last.end_lineno or 0) + 1):
            if self._lines[line - 1].strip() and line not in in_strings:
                start = self._starts[line - 1]
                self._edits.append((start, INDENT, start, self._level(first)))

    def fresh_name(self, wanted: str) -> str:
        """A name that the file does not use yet."""
        used = set(re.findall(r"\w+", self._data.decode()))
        names = (wanted, *(f"{wanted}_{number}" for number in range(2, len(used) + 3)))
        return next(name for name in names if name not in used)

    @property
    def edit_count(self) -> int:
        return len(self._edits)

    def discard_edits(self, keep: int = 0) -> None:
        del self._edits[keep:]

    def edited(self) -> bytes:
        pieces, done = [], 0
        for start, _, end, text in sorted(dict.fromkeys(self._edits), key=lambda edit: edit[:2]):
            if start < done:
                raise CannotEdit("two changes overlap")
            pieces += [self._data[done:start], text.encode()]
            done = end
        content = b"".join([*pieces, self._data[done:]]).decode().encode(self._encoding)
        try:
            ast.parse(content)
        except SyntaxError as error:
            raise CannotEdit(f"the change would not parse: {error.msg}") from error
        return content

    def _span(self, node: ast.expr | ast.stmt | ast.arg) -> tuple[int, int]:
        end = self._starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        return self._starts[node.lineno - 1] + node.col_offset, end

    def _indent(self, statement: ast.stmt) -> str:
        before = self._lines[statement.lineno - 1][: statement.col_offset]
        after = self._lines[(statement.end_lineno or 0) - 1][statement.end_col_offset :]
        if before.strip() or re.match(rb"\s*;\s*[^\s#]", after):
            raise CannotEdit(f"line {statement.lineno} holds more than one statement")
        return before.decode()

    def _first_line(self, statement: ast.stmt) -> int:
        line = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        # The first lines of a file may name its interpreter and encoding.
        while line > 3 and self._lines[line - 2].lstrip().startswith(b"#"):
            line -= 1
        return line

    def _level(self, near: ast.AST) -> str:
        """One level of indentation, as the nearest block has it."""
        for node in (near, *self.ancestors(near), *self.nodes):
            body = getattr(node, "body", None)
            if isinstance(node, ast.stmt) and body and body[0].lineno > node.lineno:
                outer = self._lines[node.lineno - 1][: node.col_offset]
                inner: bytes = self._lines[body[0].lineno - 1][: body[0].col_offset]
                if inner.isspace() and inner.startswith(outer):
                    return inner[len(outer) :].decode()
        return "    "

    def _laid_out(self, lines: Sequence[str], indent: str, near: ast.AST) -> str:
        level, text = self._level(near), ""
        for line in lines:
            depth = (len(line) - len(line.lstrip())) // 4
            text += (indent + level * depth + line.lstrip() if line else "") + self._newline
        return text
