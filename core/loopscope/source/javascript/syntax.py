"""Parses a file, and walks and edits its tree. All offsets are bytes of the whole file."""

from collections.abc import Container, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_html
import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

FUNCTIONS = frozenset(
    {
        *("function_declaration", "function_expression", "arrow_function", "method_definition"),
        *("generator_function", "generator_function_declaration"),
    }
)
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})
MEMBERS = frozenset({"member_expression", "subscript_expression"})
ASSIGNMENTS = frozenset(
    {"assignment_expression", "augmented_assignment_expression", "update_expression"}
)
WRAPPERS = frozenset(
    {"parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression"}
)
PAGE_ENDINGS = (".html", ".htm", ".vue", ".svelte")
SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_GRAMMARS = {
    "html": tree_sitter_html.language,
    "js": tree_sitter_javascript.language,
    "ts": tree_sitter_typescript.language_typescript,
    "tsx": tree_sitter_typescript.language_tsx,
}


class Edit(NamedTuple):
    """Replaces the bytes from `start` to `end`. If those are equal, it inserts."""

    start: int
    end: int
    text: str


def parse(source: bytes, name: str) -> list[Node]:
    """The programs in a file: one, or one for each inline script. The name gives the language."""
    name = name.lower()
    if name.endswith(PAGE_ENDINGS):
        page = Parser(_language("html")).parse(source).root_node
        scripts = [each for each in walk(page) if each.type == "script_element"]
        return [program for script in scripts if (program := _inline(source, script))]
    grammar = "ts" if name.endswith((".ts", ".mts", ".cts")) else "js"
    return [Parser(_language("tsx" if name.endswith(".tsx") else grammar)).parse(source).root_node]


@cache
def _language(grammar: str) -> Language:
    return Language(_GRAMMARS[grammar]())


def _inline(source: bytes, script: Node) -> Node | None:
    tag, *rest = script.named_children
    attributes = {
        text(each.children[0]).lower(): text(each.children[-1]).strip("\"'").lower()
        for each in tag.named_children
        if each.type == "attribute"
    }
    if not rest or rest[0].type != "raw_text" or attributes.get("type", "") not in SCRIPT_TYPES:
        return None
    language = _language("ts" if attributes.get("lang") == "ts" else "js")
    return Parser(language, included_ranges=[rest[0].range]).parse(source).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    """Counted from 1."""
    return node.start_point[0] + 1


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. In a file with syntax errors, it may be missing."""
    child = node.child_by_field_name(name)
    if child is None:
        raise ValueError(f"line {line_of(node)}: a {node.type} has no {name}")
    return child


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [each for each in node.named_children if not each.is_extra] if node else []


def arguments(call: Node) -> list[Node]:
    found = call.child_by_field_name("arguments")
    return parts(found) if found and found.type == "arguments" else []


def operator(node: Node) -> str:
    return text(node.child_by_field_name("operator"))


def bare(node: Node) -> Node:
    """An expression without its brackets and TypeScript's casts."""
    while node.type in WRAPPERS and (inside := parts(node)):
        node = inside[0]
    return node


def last_name(node: Node) -> str:
    """`c` of `a.b.c`, of `a["c"]` or of `c`. It is "" for any other expression."""
    node = bare(node)
    if node.type == "member_expression":
        return text(node.child_by_field_name("property"))
    if node.type == "subscript_expression":
        index = field(node, "index")
        return text(index)[1:-1] if index.type == "string" else ""
    return text(node) if node.type.endswith("identifier") else ""


def target_of(assignment: Node) -> Node:
    """What one of the `ASSIGNMENTS` writes."""
    return bare(field(assignment, "argument" if assignment.type == "update_expression" else "left"))


def walk(node: Node, skip: Container[str] = ()) -> Iterator[Node]:
    """A node and the named nodes in it, in order. It does not go into inner nodes of `skip`."""
    yield node
    stack = node.named_children[::-1]
    while stack:
        yield (node := stack.pop())
        if node.type not in skip:
            stack += node.named_children[::-1]


def ancestors(node: Node) -> Iterator[Node]:
    """From the parent outwards."""
    while parent := node.parent:
        yield (node := parent)


def enclosing(node: Node, types: Container[str] = FUNCTIONS) -> Node | None:
    return next((each for each in ancestors(node) if each.type in types), None)


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def parameters(function: Node) -> list[Node]:
    """Each is a name or a pattern, perhaps with a default or a type."""
    single = function.child_by_field_name("parameter")
    return [single] if single else parts(function.child_by_field_name("parameters"))


def name_of(definition: Node) -> str:
    """What a function or class is called by: its own name, or that of what it is assigned to."""
    holder = next((each for each in ancestors(definition) if each.type not in WRAPPERS), definition)
    side = {
        "variable_declarator": "name",
        "assignment_expression": "left",
        "pair": "key",
        "field_definition": "property",
        "public_field_definition": "name",
    }.get(holder.type)
    named = holder.child_by_field_name(side) if side else definition.child_by_field_name("name")
    return last_name(named) if named else ""


def apply(source: bytes, edits: Iterable[Edit]) -> bytes:
    """The edits must not overlap. Those at one place are made in the order given."""
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if start < done:
            raise ValueError(f"two edits overlap at byte {start}")
        pieces += [source[done:start], new.encode()]
        done = end
    return b"".join([*pieces, source[done:]])
