"""How a value depends on its own target, once the function's locals are resolved."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from loopscope.source.javascript import vocabulary
from loopscope.source.javascript.scopes import NAMES, Scopes
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    MEMBERS,
    arguments,
    bare,
    enclosing,
    field,
    last_name,
    operator,
    parts,
    text,
    walk,
)
from loopscope.source.model import Form

MOST_LOCALS = 24  # resolved for one value
IsTarget = Callable[[Node], bool]


def spelling(node: Node) -> str:
    return "".join(text(bare(node)).split())


def called(node: Node) -> str:
    """The name of the function or class that a call calls, or "" for another kind of node."""
    side = {"call_expression": "function", "new_expression": "constructor"}.get(node.type)
    if not side:
        return ""
    callee = bare(field(node, side))
    # A bundler writes `(0, module.name)(…)`.
    return last_name(parts(callee)[-1] if callee.type == "sequence_expression" else callee)


def receiver(call: Node) -> Node | None:
    """`a.b` of `a.b.c()`."""
    callee = call.child_by_field_name("function")
    return field(callee, "object") if callee and callee.type == "member_expression" else None


def is_path(node: Node) -> bool:
    """Whether it only names something, and so can be read again: `a.b[i + 1]`, `a.getX()`."""
    node = bare(node)
    if node.type == "member_expression":
        return is_path(field(node, "object"))
    if node.type in ("subscript_expression", "binary_expression"):
        return all(map(is_path, parts(node)))
    if node.type == "call_expression":
        return called(node).startswith("get") and all(map(is_path, arguments(node)))
    return node.type in NAMES or node.type in ("this", "number", "string")


class Values:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    def local_writes(self, name: Node) -> list[Node]:
        """The earlier writes that give a name its value, if it is a scratch local."""
        binding = self._scopes.binding(name) if name.type in NAMES else None
        if not binding or not binding.function or binding.function != enclosing(name):
            return []
        writes = self._scopes.writes(binding)
        if any(enclosing(write) != binding.function for write in writes):
            return []
        return [write for write in writes if write.end_byte <= name.start_byte]

    def expanded(self, value: Node, single: bool = False) -> Iterator[Node]:
        """Each node in a value, and in the locals that it reads: with `single`, in those only
        that are written once."""
        waiting, seen = [value], {value}
        while waiting and len(seen) <= MOST_LOCALS:
            for node in walk(waiting.pop(0), FUNCTIONS):
                yield node
                writes = self.local_writes(node)
                for written in filter(None, map(value_of, writes)):
                    if written not in seen and not (single and len(writes) > 1):
                        seen.add(written)
                        waiting.append(written)

    def reads(self, value: Node, is_target: IsTarget, single: bool = False) -> bool:
        return any(map(is_target, self.expanded(value, single)))

    def form(self, value: Node, is_target: IsTarget, depth: int = 0) -> Form:
        """That of `target = value`. The target by itself is an `update`."""
        value = bare(value)
        if not self.reads(value, is_target):
            return "set"
        if is_target(value) or depth > MOST_LOCALS:
            return "update"
        if writes := self.local_writes(value):
            return _strongest([self._form_of_write(each, is_target, depth) for each in writes])
        sign, inner = operator(value), _operands(value)
        forms = [self.form(each, is_target, depth + 1) for each in inner]
        if sign in ("*", "/", "**"):
            return "scale"
        if sign not in ("+", "-") or value.type != "binary_expression":
            return _strongest(forms)
        if "set" not in forms:  # both sides read the target
            is_step = not self.reads(inner[1], is_target, single=True)
            return "add" if is_step and forms[0] != "scale" else "scale"
        if sign == "-" and forms[0] == "set":
            return "update"
        is_unit = inner[1].type == "string"
        return _strongest(forms if is_unit else [*forms, "add"])

    def _form_of_write(self, write: Node, is_target: IsTarget, depth: int) -> Form:
        value = value_of(write)
        if write.type in ("variable_declarator", "assignment_expression") and value:
            return self.form(value, is_target, depth + 1)
        return self.compound_form(write, is_target)

    def compound_form(self, write: Node, is_target: IsTarget) -> Form:
        """That of `target += value`, `target++` and the like."""
        sign, value = operator(write), value_of(write)
        if sign in ("+=", "-=", "++", "--"):
            # A step that is cut short at a wall has several values, and is still a step.
            return "scale" if value and self.reads(value, is_target, single=True) else "add"
        if sign in ("||=", "&&=", "??="):
            return "set"
        return "scale" if sign in ("*=", "/=", "**=") else "update"


def value_of(write: Node) -> Node | None:
    """The right side of a declarator or an assignment."""
    return write.child_by_field_name("value" if write.type == "variable_declarator" else "right")


def same_as(target: Node) -> IsTarget:
    """Finds reads of a target. A style is also read back by other means than it is written."""
    wanted, name = spelling(target), last_name(target)
    is_style = target.type in MEMBERS and last_name(field(target, "object")) == "style"

    def is_target(node: Node) -> bool:
        if node.type in NAMES or node.type in MEMBERS:
            is_offset = is_style and last_name(node) == vocabulary.STYLE_READS.get(name)
            return is_offset or spelling(node) == wanted
        is_getter = is_style and called(node) == "getPropertyValue"
        return is_getter and [text(each)[1:-1] for each in arguments(node)] == [name]

    return is_target


def _operands(value: Node) -> list[Node]:
    """The parts whose form a value keeps."""
    if value.type == "ternary_expression":
        return [field(value, "consequence"), field(value, "alternative")]
    if called(value) in vocabulary.LIMITS:
        return arguments(value)
    if value.type == "unary_expression":
        return parts(value) if operator(value) in ("+", "~") else []
    kinds = ("binary_expression", "template_string", "template_substitution")
    return parts(value) if value.type in kinds else []


def _strongest(forms: list[Form]) -> Form:
    return "scale" if "scale" in forms else "add" if "add" in forms else "update"
