"""Makes a function of some statements, by ending the one that they are in before them.

They keep their place and their indentation, so the diff is a few lines however many they are.
"""

from tree_sitter import Node

from loopscope.source.javascript.edit import Editor
from loopscope.source.javascript.project import Project
from loopscope.source.javascript.scopes import NAMES, Binding, names_in
from loopscope.source.javascript.syntax import (
    contains,
    enclosing,
    field,
    parameters,
    parts,
    text,
    walk,
)

MOST_MOVED = 20  # lines after them, which move up


def length(statements: list[Node]) -> int:
    """In lines."""
    return statements[-1].end_point[0] - statements[0].start_point[0] + 1 if statements else 0


def can_split(project: Project, function: Node, statements: list[Node]) -> bool:
    if function.type not in ("function_declaration", "method_definition"):
        return False

    def variables(code: list[Node]) -> list[Binding]:
        names = (node for each in code for node in walk(each) if node.type in NAMES)
        found = filter(None, map(project.scopes.binding, names))
        return [each for each in found if each.function == function and each.kind != "parameter"]

    def is_theirs(variable: Binding) -> bool:
        return any(contains(each, variable.node) for each in statements)

    tail = _after(function, statements)
    returns = (
        node for each in statements for node in walk(each) if node.type == "return_statement"
    )
    skips_tail = bool(tail) and any(enclosing(each) == function for each in returns)
    shares = not all(map(is_theirs, variables(statements))) or any(map(is_theirs, variables(tail)))
    return not shares and not skips_tail and length(tail) <= MOST_MOVED


def split(
    editor: Editor, function: Node, statements: list[Node], above: Node, head: str, opening: str
) -> None:
    """`head` goes before the call of the new function, and `opening` after its `{`.

    `above` is the last statement that stays above them, or the old function's `{`.
    """
    name, code = editor.fresh("step", "gameStep"), [n for each in statements for n in walk(each)]
    given = [text(each) for parameter in parameters(function) for each in names_in(parameter)]
    given = given if any(text(each) in given for each in code) else []
    signature = text(field(function, "parameters")) if given else "()"
    signature += text(function.child_by_field_name("return_type"))
    call, end, definition = name, "}", f"function {name}"
    if function.parent and function.parent.type == "object":
        call, end, definition = f"this.{name}", "},", name
    elif function.type == "method_definition":
        call, definition = (
            f"this.{name}",
            f"private {name}" if editor.is_typescript(function) else name,
        )
    elif any(each.type == "this" for each in code):
        call, given = f"{name}.call", ["this", *given]
    editor.insert_after(
        above, f"{head} {call}({', '.join(given)});", editor.indent_at(statements[0])
    )
    if tail := _after(function, statements):
        editor.move_after(above, statements[-1], tail[-1])
    boundary = f"{end}\n\n{definition}{signature} {{{opening}"
    editor.insert_after(above, boundary, editor.indent_at(function))


def _after(function: Node, statements: list[Node]) -> list[Node]:
    everything = parts(field(function, "body"))
    return everything[everything.index(statements[-1]) + 1 :]
