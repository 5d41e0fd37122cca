"""Takes sums, products and conditions apart."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.project import is_name, value_of, write_of
from loopscope.source.javascript.syntax import bare, field, operator, parts, target_of, walk
from loopscope.source.javascript.values import spelling

Term = tuple[int, Node]
"""A part of a sum with its sign, or of a product with its power."""


class Comparison(NamedTuple):
    larger: Node
    sign: str
    """`>`, `>=` or one for equality."""
    smaller: Node


class Addition(NamedTuple):
    """`x -= v`, or `x = x - v`."""

    target: Node
    sign: str
    amount: Node


def comparisons(test: Node | None) -> Iterator[Comparison]:
    """Those that must all hold for a condition to hold."""
    sign = operator(test := bare(test)) if test else ""
    sides = [bare(each) for each in parts(test)]
    if test and test.type == "sequence_expression":  # as a minifier writes an `if`
        yield from comparisons(sides[-1])
    elif sign == "&&":
        yield from (found for each in sides for found in comparisons(each))
    elif sign in (">", ">=", "==", "==="):
        yield Comparison(sides[0], sign, sides[1])
    elif sign in ("<", "<="):
        yield Comparison(sides[1], sign.replace("<", ">"), sides[0])


def tests_of(statement: Node) -> list[Comparison]:
    """Of an `if` or a loop."""
    return list(comparisons(statement.child_by_field_name("condition")))


def only_test_of(statement: Node | None) -> Comparison | None:
    """The comparison that is the whole condition of an `if`."""
    if not statement or statement.type != "if_statement":
        return None
    is_single = operator(bare(field(statement, "condition"))) != "&&"
    return next(iter(tests_of(statement)), None) if is_single else None


def addition(write: Node) -> Addition | None:
    if operator(write) in ("+=", "-="):
        return Addition(target_of(write), operator(write)[0], bare(field(write, "right")))
    if write.type != "assignment_expression" or not is_sum(value := bare(field(write, "right"))):
        return None
    left, right = parts(value)
    return Addition(left, operator(value), bare(right)) if is_same(left, target_of(write)) else None


def is_sum(node: Node) -> bool:
    return node.type == "binary_expression" and operator(node) in ("+", "-")


def is_product(node: Node) -> bool:
    return node.type == "binary_expression" and operator(node) in ("*", "/")


def terms(node: Node, sign: int = 1) -> list[Term]:
    if not is_sum(node):
        return [(sign, node)]
    left, right = parts(node)
    return [*terms(left, sign), (sign if operator(node) == "+" else -sign, right)]


def factors(node: Node) -> list[Term]:
    if not is_product(node):
        return [(1, node)]
    left, right = parts(node)
    return [*factors(left), (1 if operator(node) == "*" else -1, right)]


def is_same(one: Node, other: Node) -> bool:
    return spelling(one) == spelling(other)


def mentions(node: Node, part: Node) -> bool:
    return any(is_same(each, part) for each in walk(node) if each.type == bare(part).type)


def names_read(node: Node) -> list[Node]:
    """The variables and fields in an expression."""
    return [each for each in walk(node) if is_name(each)]


def is_read(node: Node) -> bool:
    """Whether it is a name or arithmetic whose value is used, and not written or declared."""
    is_value = is_name(node) or node.type in ("number", "binary_expression")
    return is_value and not write_of(node) and not is_declared(node)


def is_declared(name: Node) -> bool:
    holder = name.parent or name
    declares = holder.type.endswith(("_parameters", "_parameter", "_pattern", "_declarator"))
    is_default = name in (value_of(holder), holder.child_by_field_name("right"))
    return (declares and not is_default) or holder.child_by_field_name("parameter") == name
