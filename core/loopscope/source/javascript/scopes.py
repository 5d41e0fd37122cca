"""Which declaration a name refers to. It reads only the scopes that it is asked about, so that a
few lines in a large bundle cost little."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.syntax import (
    ASSIGNMENTS,
    FUNCTIONS,
    ancestors,
    enclosing,
    parameters,
    parts,
    target_of,
    text,
)

Kind = Literal["var", "let", "const", "parameter", "function", "class", "import"]

NAMES = frozenset(
    {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}
)
_BLOCKS = frozenset(
    {"program", "statement_block", "switch_body", "for_statement", "for_in_statement"}
)
_SCOPES = _BLOCKS | FUNCTIONS | {"catch_clause"}
_HOLD_STATEMENTS = ("_statement", "_block", "_clause", "_body", "_case", "_default")
_NAMED_DECLARATIONS: dict[str, Kind] = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "enum_declaration": "class",
}
_PATTERN_PART = {
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "pair_pattern": "value",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
}


class Binding(NamedTuple):
    """One variable."""

    name: str
    kind: Kind
    node: Node
    """The name in its first declaration."""
    scope: Node
    """The function, block or program in which it can be used."""

    @property
    def function(self) -> Node | None:
        """The function whose local it is. None at the top of a file."""
        return self.scope if self.scope.type in FUNCTIONS else enclosing(self.scope)


class Scopes:
    """Use one for each file."""

    def __init__(self) -> None:
        self._declared: dict[Node, dict[str, Binding]] = {}
        self._uses: dict[Binding, list[Node]] = {}
        self._around: dict[Node, Node | None] = {}

    def binding(self, name: Node) -> Binding | None:
        """None for a global that this program does not declare."""
        return self.look_up(text(name), name)

    def look_up(self, name: str, at: Node) -> Binding | None:
        """What a name would mean if it were written at this place."""
        scope = self._scope_around(at)
        while scope and name not in self.declared(scope):
            scope = self._scope_around(scope)
        return self.declared(scope)[name] if scope else None

    def declared(self, scope: Node) -> dict[str, Binding]:
        if scope not in self._declared:
            found = self._declared[scope] = {}
            for kind, node in _declarations(scope):
                found.setdefault(text(node), Binding(text(node), kind, node, scope))
        return self._declared[scope]

    def uses(self, binding: Binding) -> list[Node]:
        """Each place that names the variable, in order, with its declarations."""
        if binding not in self._uses:
            scope, start = binding.scope, binding.scope.start_byte
            word = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(binding.name.encode()))
            nodes = (
                scope.descendant_for_byte_range(start + each.start(), start + each.end())
                for each in word.finditer(scope.text or b"")
            )
            self._uses[binding] = [
                node
                for node in nodes
                if node and node.type in NAMES and self.binding(node) == binding
            ]
        return self._uses[binding]

    def writes(self, binding: Binding) -> list[Node]:
        """The declarators with a value, and the assignments, that write the variable by itself."""
        return [write for use in self.uses(binding) if (write := _write_of(use))]

    def is_captured(self, binding: Binding) -> bool:
        """Whether an inner function uses it."""
        owner = binding.function
        return any(use != binding.node and enclosing(use) != owner for use in self.uses(binding))

    def _scope_around(self, node: Node) -> Node | None:
        if node not in self._around:
            self._around[node] = next((n for n in ancestors(node) if n.type in _SCOPES), None)
        return self._around[node]


def names_in(pattern: Node | None) -> Iterator[Node]:
    """The variables that a parameter or a destructuring pattern declares."""
    if pattern is None:
        return
    if pattern.type in NAMES:
        yield pattern
    elif pattern.type in _PATTERN_PART:
        yield from names_in(pattern.child_by_field_name(_PATTERN_PART[pattern.type]))
    elif pattern.type in ("object_pattern", "array_pattern", "rest_pattern"):
        for each in parts(pattern):
            yield from names_in(each)


def _write_of(use: Node) -> Node | None:
    parent = use.parent
    if parent and parent.type == "variable_declarator":
        is_declared = parent.child_by_field_name("name") == use
        return parent if is_declared and parent.child_by_field_name("value") else None
    return parent if parent and parent.type in ASSIGNMENTS and target_of(parent) == use else None


def _declarations(scope: Node) -> Iterator[tuple[Kind, Node]]:
    if scope.type in FUNCTIONS or scope.type == "catch_clause":
        yield from (("parameter", name) for each in parameters(scope) for name in names_in(each))
        yield from _hoisted(scope.child_by_field_name("body") if scope.type in FUNCTIONS else None)
        if scope.type == "function_expression" and (own := scope.child_by_field_name("name")):
            yield "function", own
        return
    if scope.type == "program":
        yield from _hoisted(scope)
    if scope.type == "for_in_statement":
        yield from _variables(scope, ("let", "const"))
    cases = parts(scope) if scope.type == "switch_body" else [scope]
    for statement in (each for case in cases for each in parts(case)):
        if statement.type == "export_statement":
            statement = statement.child_by_field_name("declaration") or statement
        if statement.type == "lexical_declaration":
            yield from _variables(statement, ("let", "const"))
        elif statement.type == "import_statement":
            yield from (("import", name) for name in _imported(statement))
        elif statement.type in _NAMED_DECLARATIONS and (
            name := statement.child_by_field_name("name")
        ):
            yield _NAMED_DECLARATIONS[statement.type], name


def _hoisted(body: Node | None) -> Iterator[tuple[Kind, Node]]:
    """Each `var` in a function's or a program's statements, however deep in their blocks."""
    stack = [body] if body and body.type in _BLOCKS else []
    while stack:
        node = stack.pop()
        if node.type in ("variable_declaration", "for_in_statement"):
            yield from _variables(node, ("var",))
        if node == body or node.type.endswith(_HOLD_STATEMENTS):
            stack += node.named_children[::-1]


def _variables(declaration: Node, kinds: tuple[Kind, ...]) -> Iterator[tuple[Kind, Node]]:
    word = declaration.child_by_field_name("kind") or declaration.children[0]
    if declaration.type == "for_in_statement":
        patterns = [declaration.child_by_field_name("left")]
    else:
        patterns = [each.child_by_field_name("name") for each in parts(declaration)]
    for kind in kinds:
        if kind == word.type:
            yield from ((kind, name) for pattern in patterns for name in names_in(pattern))


def _imported(node: Node) -> Iterator[Node]:
    for each in parts(node):
        if each.type == "identifier":
            yield each
        elif each.type == "import_specifier":
            yield parts(each)[-1]
        elif each.type in ("import_clause", "named_imports", "namespace_import"):
            yield from _imported(each)
