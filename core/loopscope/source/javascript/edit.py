"""Edits a game's files through their syntax trees, and writes new code in each file's own style.

New code is given with two spaces of indentation, semicolons, and `const` or `let`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain, count, pairwise
from typing import NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.project import Project, program_of
from loopscope.source.javascript.scopes import Binding
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    Edit,
    ancestors,
    apply,
    arguments,
    bare,
    contains,
    enclosing,
    field,
    operator,
    parameters,
    parts,
    text,
    walk,
)

BLOCKS = ("statement_block", "program")
_LOOSE = ("binary_expression", "ternary_expression", "as_expression", "sequence_expression")


class _Style(NamedTuple):
    has_semicolons: bool
    has_only_var: bool
    step: str
    """What it most often adds to the indentation after a `{`."""


class Editor:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._edits: dict[str, list[Edit]] = defaultdict(list)
        self._declared: set[tuple[Node | None, str]] = set()
        self._reserved: set[str] = set()
        self._style = cache(_style_of)

    def files(self) -> dict[str, bytes]:
        """The new contents of the files that change."""
        sources = self.project.sources
        return {name: apply(sources[name], edits) for name, edits in self._edits.items() if edits}

    def change(self, near: Node, start: int, end: int, new: str) -> None:
        """Raises ValueError if that part has been changed already."""
        edits = self._edits[self.project.file_of(near)]
        if any(start < each.end and each.start < end for each in edits):
            raise ValueError("two edits overlap")
        edits.append(Edit(start, end, new))

    def replace(self, node: Node, new: str) -> None:
        self.change(node, node.start_byte, node.end_byte, new)

    def surround(self, node: Node, before: str = "", after: str = "") -> None:
        for place, new in ((node.start_byte, before), (node.end_byte, after)):
            if new:
                self.change(node, place, place, new)

    def multiply(self, node: Node, factor: str) -> None:
        if needs_brackets(node):
            self.surround(node, "(", f") * {factor}")
        else:
            self.surround(node, after=f" * {factor}")

    def add_argument(self, call: Node, argument: str) -> None:
        self._append(field(call, "arguments"), arguments(call), argument)

    def add_parameter(
        self, function: Node, name: str, kind: str = "number", default: str = ""
    ) -> None:
        name += f": {kind}" if self.is_typescript(function) else ""
        name += f" = {default}" if default else ""
        if single := function.child_by_field_name("parameter"):
            self.surround(single, "(", f", {name})")
        else:
            self._append(field(function, "parameters"), parameters(function), name)

    def add_property(self, literal: Node, pair: str) -> None:
        if parts(literal) and self.starts_line(parts(literal)[0]):
            self.insert_before(parts(literal)[0], f"{pair},")
        else:
            self.surround(literal.children[0], after=f" {pair},")

    def insert_before(self, statement: Node, code: str) -> None:
        """Whole lines, above a statement and the comments that belong to it."""
        first = _with_comments(statement)
        indent = self.indent_at(statement)
        lines = self.styled(statement, f"{code}\n", indent)
        self.surround(first, before=lines.lstrip(" \t") + indent)

    def insert_after(self, node: Node, code: str, indent: str | None = None) -> None:
        """Whole lines, below a statement or a `{`, and below a comment on its line."""
        indent = self.indent_at(node) if indent is None else indent
        self.change(node, _end_of(node), _end_of(node), self.styled(node, f"\n{code}", indent))

    def move_after(self, place: Node, above: Node, last: Node) -> None:
        """Moves the lines from below `above` to `last`, as they are, to below `place`."""
        start, end = _end_of(above), _end_of(last)
        self.change(place, _end_of(place), _end_of(place), self._source(place)[start:end].decode())
        self.change(place, start, end, "")

    def copy_before(self, statement: Node, original: Node) -> None:
        self.surround(
            _with_comments(statement),
            before=f"{self._copy(original, statement)}{self._newline(statement)}",
        )

    def copy_after(self, statement: Node, original: Node) -> None:
        self.surround(
            statement, after=f"{self._newline(statement)}{self._copy(original, statement)}"
        )

    def wrap(self, statements: Sequence[Node], head: str, tail: str = "}") -> None:
        """Put consecutive statements into a block, whose `head` ends in its `{` or in code."""
        first, last = statements[0], statements[-1]
        source, step = self._source(first), self._style(program_of(first)).step
        start = _with_comments(first)
        indent = self.indent_at(first)
        opening = self.styled(first, f"{head}\n", indent).lstrip(" \t")
        self.surround(start, before=opening + indent + step)
        for found in re.compile(rb"\n(?=[^\r\n]*\S)").finditer(
            source, start.start_byte, last.end_byte
        ):
            inside = program_of(first).descendant_for_byte_range(*found.span())
            is_text = inside and inside.type in (
                "template_string",
                "string_fragment",
                "escape_sequence",
            )
            is_gone = any(
                each.start <= found.end() < each.end
                for each in self._edits[self.project.file_of(first)]
            )
            if not is_text and not is_gone:
                self.change(first, found.end(), found.end(), step)
        self.insert_after(last, tail, indent)

    def remark(self, statement: Node, comment: str) -> None:
        """A comment on a line of its own, unless the statement shares its line with other code."""
        if self.starts_line(statement):
            self.insert_before(statement, comment)

    def starts_line(self, node: Node) -> bool:
        return node.start_point[1] == len(self.indent_at(node))

    def remove(self, statement: Node) -> None:
        """With its line, if nothing else is on that."""
        source, (start, end) = self._source(statement), statement.byte_range
        line = source.rfind(b"\n", 0, start) + 1
        rest = re.compile(rb"[ \t]*(//[^\n]*)?\r?\n").match(source, end)
        if rest and not source[line:start].strip():
            start, end = line, rest.end()
        self.change(statement, start, end, "")

    def declare(self, user: Node, code: str, constant: str = "") -> None:
        """Add declarations, once, where `user` can see them and before it can run.

        A `constant` goes to the top of its file, for every line there that needs it.
        """
        key = (self.scope_for(user), constant or code)
        if key in self._declared:
            return
        self._declared.add(key)
        holder = self._holder(user)
        statements = [each for each in parts(holder) if not _is_heading(each)]
        own = next(each for each in statements if contains(each, user))
        earlier = (
            each for each in statements[: statements.index(own)] if each.type not in FUNCTIONS
        )
        if not constant and not any(own in self.project.reach(each) for each in earlier):
            self.insert_before(own, f"{code}\n")
        elif headings := [
            each for each in parts(holder) if each.end_byte <= statements[0].start_byte
        ]:
            self.insert_after(headings[-1], f"\n{code}")
        else:
            self.insert_before(statements[0], f"{code}\n")

    def scope_for(self, user: Node) -> Node | None:
        """Where `declare` puts its names. None is the scope that all plain scripts share."""
        holder = self._holder(user)
        return None if holder.type == "program" and not _is_module(holder) else holder

    def is_global(self, variable: Binding) -> bool:
        return variable.scope.type == "program" and not _is_module(variable.scope)

    def fresh(self, *wishes: str) -> str:
        """The first of these names that is not in use."""
        numbered = (f"{wishes[0]}{number}" for number in count(2))
        names = (name for name in chain(wishes, numbered) if name not in self._reserved)
        return next(name for name in names if not self.project.mentions(name))

    def reserve(self, wish: str) -> str:
        """A fresh name, which is in use from now on."""
        self._reserved.add(name := self.fresh(wish))
        return name

    def is_typescript(self, node: Node) -> bool:
        return self.project.file_of(node).lower().endswith((".ts", ".tsx", ".mts", ".cts"))

    def styled(self, near: Node, code: str, indent: str) -> str:
        style = self._style(program_of(near))
        if not style.has_semicolons:
            code = re.sub(r"(?m);(?=$| //)", "", code)
        if style.has_only_var:
            code = re.sub(r"(?m)(^ *|\()(?:const|let) ", r"\1var ", code)
        code = re.sub(
            r"(?m)^((?:  )*)(?=.)", lambda m: indent + style.step * (len(m[1]) // 2), code
        )
        return code.replace("\n", "\r\n") if b"\r\n" in self._source(near) else code

    def indent_at(self, node: Node) -> str:
        source = self._source(node)
        line = source[source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
        return line[: len(line) - len(line.lstrip(b" \t"))].decode()

    def _newline(self, statement: Node) -> str:
        return self.styled(statement, "\n", "") + self.indent_at(statement)

    def _copy(self, original: Node, near: Node) -> str:
        return text(original).replace(f"\n{self.indent_at(original)}", f"\n{self.indent_at(near)}")

    def _source(self, node: Node) -> bytes:
        return self.project.sources[self.project.file_of(node)]

    def _append(self, brackets: Node, items: list[Node], new: str) -> None:
        place = items[-1].end_byte if items else brackets.start_byte + 1
        earlier = self._edits[self.project.file_of(brackets)]
        follows = items or any(each.start == place for each in earlier)
        self.change(brackets, place, place, f", {new}" if follows else new)

    def _holder(self, user: Node) -> Node:
        """The program, or the body of a function that is wrapped round it and run at once."""
        functions = [each for each in ancestors(user) if each.type in FUNCTIONS]
        is_wrapped = len(functions) + (user.type in FUNCTIONS) > 1 and _is_run_at_once(
            functions[-1]
        )
        return field(functions[-1], "body") if is_wrapped else program_of(user)


def needs_brackets(node: Node) -> bool:
    """As a factor of a product."""
    return node.type in _LOOSE and operator(node) not in ("*", "/")


def as_factor(node: Node) -> str:
    return f"({text(node)})" if needs_brackets(node) else text(node)


def number(value: float) -> str:
    return f"{value:.6g}"


def statement_of(node: Node) -> Node:
    """The statement in a block that holds this."""
    return next(n for n in (node, *ancestors(node)) if n.parent and n.parent.type in BLOCKS)


def _style_of(program: Node) -> _Style:
    kinds = ("expression_statement", "lexical_declaration", "variable_declaration")
    statements = [each for each in walk(program) if each.type in kinds]
    used = {each.type for each in statements}
    lines = re.findall(r"(?m)^([ \t]*)\S.*?(\{?)\s*$", text(program))
    steps = Counter(
        inner.removeprefix(outer)
        for (outer, opens), (inner, _) in pairwise(lines)
        if opens and inner != outer and inner.startswith(outer)
    )
    return _Style(
        2 * sum(text(each).endswith(";") for each in statements) >= len(statements),
        "variable_declaration" in used and "lexical_declaration" not in used,
        steps.most_common(1)[0][0] if steps else "  ",
    )


def _same_line(before: Node, after: Node) -> bool:
    return before.end_point[0] == after.start_point[0]


def _end_of(node: Node) -> int:
    """With a comment that follows on the same line."""
    following = node.next_sibling
    last = following if following and following.is_extra and _same_line(node, following) else node
    return last.start_byte + len((last.text or b"").rstrip())


def _with_comments(statement: Node) -> Node:
    first = statement
    while (above := first.prev_sibling) and above.is_extra:
        is_remark = above.prev_sibling and _same_line(above.prev_sibling, above)
        if is_remark or first.start_point[0] - above.end_point[0] > 1:
            break
        first = above
    return first


def _is_heading(statement: Node) -> bool:
    """An import, or a directive such as "use strict"."""
    is_directive = [each.type for each in parts(statement)] == ["string"]
    return statement.type in ("import_statement", "hash_bang_line") or is_directive


def _is_module(program: Node) -> bool:
    return any(each.type in ("import_statement", "export_statement") for each in parts(program))


def _is_run_at_once(function: Node) -> bool:
    call = enclosing(function, {"call_expression"})
    is_called = call is not None and bare(field(call, "function")) == function
    return is_called and field(function, "body").type == "statement_block"
