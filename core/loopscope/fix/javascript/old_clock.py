"""Finds the timekeeping that a fixed step takes the place of."""

from tree_sitter import Node

from loopscope.source.javascript.edit import statement_of
from loopscope.source.javascript.expressions import is_declared, is_read, names_read, only_test_of
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.loops import is_request
from loopscope.source.javascript.project import is_name, write_of
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    ancestors,
    arguments,
    contains,
    field,
    operator,
    parts,
    text,
    walk,
)


def deltas(times: FrameTimes, loop: Node) -> list[Node]:
    """Where the frame's time comes into a loop, each with its conversion and its clamp.

    Raises ValueError if it also comes in elsewhere, from an engine.
    """
    project = times.project

    def is_source(node: Node) -> bool:
        if not is_name(node):
            return operator(node) == "-" or (node.type == "call_expression" and not arguments(node))
        is_passed = project.is_parameter(node) and project.passed(node)
        return is_read(node) and not project.writes(node) and not is_passed

    def whole(node: Node) -> Node:
        around = (each for each in ancestors(node) if contains(statement_of(node), each))
        return [node, *filter(times.unit, around)][-1]

    deeper = (each for each in project.reach(loop) if is_name(each) and not contains(loop, each))
    if any(is_source(each) and times.unit(each) for each in deeper):
        raise ValueError("each step would be handed the whole frame's time by the engine")
    code = walk(field(loop, "body"), FUNCTIONS)
    return list(dict.fromkeys(whole(each) for each in code if is_source(each) and times.unit(each)))


def has_inner_clock(times: FrameTimes, loop: Node) -> bool:
    """Such as a limiter in a callback, which must see the time move on from step to step."""
    callbacks = (each for each in walk(field(loop, "body")) if each.type in FUNCTIONS)
    return any(operator(n) == "-" and times.unit(n) for each in callbacks for n in walk(each))


def is_limiter(times: FrameTimes, statement: Node) -> bool:
    """`if (now - then > interval)`, whose real rate depends on the display's."""
    test = only_test_of(statement)
    if not test or statement.child_by_field_name("alternative"):
        return False
    return bool(times.unit(test.smaller if only_returns(statement) else test.larger))


def only_returns(branch: Node) -> bool:
    """Or asks for the next frame first."""
    then = field(branch, "consequence")
    *first, last = (parts(then) if then.type == "statement_block" else []) or [then]
    return last.type == "return_statement" and all(any(map(is_request, walk(n))) for n in first)


def unused_without(times: FrameTimes, replaced: list[Node]) -> list[Node]:
    """The statements that serve nothing but code which is being replaced."""
    project = times.project
    names = [name for each in replaced for name in names_read(each)]
    writes: dict[Node, Node] = {}
    for name in names:  # which grows
        for write in project.writes(name):
            if write not in writes and _can_go(times, write):
                writes[write] = name
                names += names_read(write)

    def is_needed(name: Node) -> bool:
        uses = (each for each in project.uses(name) if write_of(each) or not is_declared(each))
        return any({*replaced, *writes}.isdisjoint((use, *ancestors(use))) for use in uses)

    while needed := [write for write, name in writes.items() if is_needed(name)]:
        for write in needed:
            del writes[write]
    return [statement_of(write) for write in writes]


def _can_go(times: FrameTimes, write: Node) -> bool:
    """It is a whole statement, and calls nothing but clocks and arithmetic."""
    calls = (each for each in walk(write) if each.type in ("call_expression", "new_expression"))
    is_pure = all(times.is_clock(each) or text(each).startswith("Math.") for each in calls)
    return is_pure and parts(statement_of(write)) == [write]
