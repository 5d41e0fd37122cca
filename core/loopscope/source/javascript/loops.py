"""Finds a page's main loop, and in it the drawing and an update that takes the frame's time."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.expressions import is_read, is_same, names_read, tests_of
from loopscope.source.javascript.frame_time import ANIMATION_FRAME, FrameTimes
from loopscope.source.javascript.project import Project, last_name_called, value_of
from loopscope.source.javascript.scopes import names_in
from loopscope.source.javascript.syntax import (
    CLASSES,
    FUNCTIONS,
    ancestors,
    arguments,
    contains,
    enclosing,
    field,
    last_name,
    parts,
    text,
    walk,
)

_SCHEDULERS = (
    rf"{ANIMATION_FRAME}|setTimeout|setInterval"
    r"|runRenderLoop|useFrame|useTick|(?i:.*ticker(\.shared)?\.add)"
)
_ENGINE_HOOKS = {"p5": "draw", "phaser": "update"}
_DRAWING = re.compile(r"(clear|fill|stroke)(Rect|Text)|putImageData|background|ellipse")
_P5_DRAWING = re.compile(
    r"(p\.)?(image|rect|square|circle|line|point|arc|triangle|vertex|text\w*|clear|push|pop"
    r"|translate|rotate|scale|(no)?([fF]ill|[sS]troke)\w*|box|sphere)"
)
_NAMED_DRAWING = re.compile(r"(?i:^_?(re)?draw|render|paint)|Draw")
_METERS = re.compile(r"(?i)fps|stats|^log$")


class MainLoop(NamedTuple):
    function: Node
    """It runs once a frame."""
    requests: list[Node]
    """The calls that have it run, such as `requestAnimationFrame(loop)`. None, under an engine."""


class Clamp(NamedTuple):
    time: Node
    limit: Node


class Update(NamedTuple):
    """Consecutive statements that hand the frame's time to the game, once a frame."""

    statements: list[Node]
    deltas: list[tuple[Node, float]]
    """Each place in them that reads that time, with its unit."""
    clamps: Sequence[Clamp]


def main_loops(times: FrameTimes) -> list[MainLoop]:
    project = times.project
    found: dict[Node, list[Node]] = {}
    for request in times.calls_of(_SCHEDULERS):
        for callback in project.functions(arguments(request)[0]):
            found.setdefault(_loop_behind(project, callback), []).append(request)
    loops = [MainLoop(*each) for each in found.items() if _repeats(*each)]
    named = (each.parent for each in project.mentions(_ENGINE_HOOKS.get(times.engine, "")))
    hooks = (each if each.type in FUNCTIONS else value_of(each) for each in named if each)
    return loops + [MainLoop(each, []) for each in hooks if each and _is_hook(project, each)]


def _loop_behind(project: Project, callback: Node) -> Node:
    """`requestAnimationFrame(() => this.loop())` stands inside the loop that it names."""
    around = enclosing(callback)
    is_named = around and any(around in project.callees(each) for each in walk(callback))
    return around if around and is_named else callback


def _repeats(function: Node, requests: list[Node]) -> bool:
    return any(last_name_called(n) != "setTimeout" or contains(function, n) for n in requests)


def _is_hook(project: Project, function: Node) -> bool:
    """Of Phaser's classes, only a scene's `update` runs exactly once a frame."""
    if function.type not in FUNCTIONS:
        return False
    if owner := enclosing(function, CLASSES):
        return any(text(each).endswith("Scene") for each in parts(owner) if "heritage" in each.type)
    return not any(len(project.callees(call)) == 1 for call in project.calls(function))


def is_request(node: Node) -> bool:
    """Whether it is a call that asks for one more frame."""
    name = last_name_called(node)
    return name != "setAnimationLoop" and bool(re.fullmatch(ANIMATION_FRAME, name))


def draws(project: Project, node: Node) -> bool:
    """Whether it may draw, or prepare a canvas for that. When in doubt, it does."""
    methods = ("fillRect", "clearRect", "drawImage", "beginPath")
    members = (name.parent for method in methods for name in project.mentions(method))
    canvases = {_object_name(each) for each in members if each} - {""}
    return any(
        _is_drawing(each, is_own=bool(project.callees(each)))
        or (_object_name(each) in canvases and last_name(each) != "canvas")
        for each in project.reach(node)
    )


def _object_name(member: Node) -> str:
    return last_name(parts(member)[0]) if member.type == "member_expression" else ""


def _is_drawing(call: Node, is_own: bool = False) -> bool:
    if not (name := last_name_called(call)):
        return False
    is_known = _DRAWING.fullmatch(name) or _P5_DRAWING.fullmatch(text(field(call, "function")))
    return bool(_NAMED_DRAWING.search(name) or (is_known and not is_own))


def can_repeat(project: Project, statements: Sequence[Node]) -> bool:
    """Whether these can go into a loop: they ask for no frame, and declare nothing for later."""
    for statement in statements:
        called = [each for call in walk(statement) for each in project.callees(call)]
        code = (node for each in (statement, *called) for node in walk(each, FUNCTIONS))
        if statement.type in FUNCTIONS or any(map(is_request, code)):
            return False
        declarators = parts(statement) if statement.type.endswith("_declaration") else []
        names = (name for each in declarators for name in names_in(each.named_child(0)))
        uses = (use for name in names for use in project.uses(name))
        if any(use.start_byte > statements[-1].end_byte for use in uses):
            return False
    return True


def clamps(project: Project, time: Node, before: Node, depth: int = 3) -> Iterator[Clamp]:
    """The limits that a time passes on its way to a place in the same function."""
    function = enclosing(before)
    for write in project.writes(time):
        if enclosing(write) != function or write.end_byte > before.start_byte:
            continue
        branch = enclosing(write, {"if_statement"})
        if branch and not contains(branch, before):  # `if (dt > 0.1) dt = 0.1`
            tests = (each for each in tests_of(branch) if is_same(each.larger, time))
            yield from (Clamp(each.larger, each.smaller) for each in tests if value_of(write))
            continue
        value = parts(write)[-1]
        found = [clamp for each in walk(value) if (clamp := as_clamp(project, each))]
        yield from found
        for name in names_read(value) if depth else ():
            if not is_same(name, time) and not any(contains(each.limit, name) for each in found):
                yield from clamps(project, name, before, depth - 1)


def as_clamp(project: Project, node: Node) -> Clamp | None:
    """`Math.min(dt, 0.1)`, either way round."""
    if last_name_called(node) != "min" or len(arguments(node)) != 2:
        return None
    limit, time = sorted(arguments(node), key=lambda each: varies(project, each))
    return Clamp(time, limit)


def varies(project: Project, node: Node) -> bool:
    """Whether it changes from one call of its function to the next."""
    function, names = enclosing(node), names_read(node)
    is_set = any(enclosing(write) == function for name in names for write in project.writes(name))
    is_given = any(project.is_local(name, function) for name in names)
    return project.constant(node) is None and (is_set or is_given)


def updates(times: FrameTimes) -> list[Update]:
    bodies = (field(each.function, "body") for each in main_loops(times) if each.requests)
    return [found for body in bodies if (found := update_in(times, body))]


def update_in(times: FrameTimes, block: Node) -> Update | None:
    project = times.project
    statements = parts(block) if block.type == "statement_block" else []
    stepping = [each for each in statements if _hands_on_time(times, each)]
    if not stepping:
        return None
    first = statements.index(stepping[0])
    runs = (statements[first : statements.index(last) + 1] for last in reversed(stepping))
    run = next((each for each in runs if _is_only_update(project, each)), None)
    if run is None:
        blocks = (each for each in walk(stepping[0], FUNCTIONS) if each.type == "statement_block")
        return next(filter(None, (update_in(times, each) for each in blocks)), None)
    code = (n for each in run for n in walk(each) if is_read(n) or last_name_called(n))
    units = {each: unit for each in code if (unit := times.unit(each))}
    deltas = [each for each in units.items() if units.keys().isdisjoint(ancestors(each[0]))]
    names = names_read(deltas[0][0]) if deltas else []
    writes = [write for name in names for write in project.writes(name)]
    if not deltas or any(contains(each, write) for each in run for write in writes):
        return None  # the time is not yet known where the run begins
    limits = (each for name in names for each in clamps(project, name, run[0]))
    return Update(run, deltas, list(dict.fromkeys(limits)))


def _is_only_update(project: Project, statements: list[Node]) -> bool:
    code = (node for each in statements for node in walk(each))
    return not any(map(_is_drawing, code)) and can_repeat(project, statements)


def _hands_on_time(times: FrameTimes, statement: Node) -> bool:
    def takes_time(call: Node) -> bool:
        name = last_name_called(call)
        is_other = text(call).startswith("Math.") or _is_drawing(call) or _METERS.search(name)
        return not is_other and any(map(times.unit, arguments(call)))

    calls = (each for each in walk(statement) if each.type == "call_expression")
    return statement.type.endswith("_statement") and any(map(takes_time, calls))
