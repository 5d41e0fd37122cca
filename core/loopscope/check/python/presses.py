"""Finds the line that loses a press: it clears, on every frame, a flag that only steps read."""

import ast
from collections.abc import Sequence

from loopscope.check.python.source import Function, Source, called, last_name, reads
from loopscope.check.runs import Advice, Write

EMPTY = ("False", "None", "0", "[]", "set()", "{}")
SET_UP = ("__", "reset", "setup")
THIS_FRAME_ONLY = ("just_", "KEYDOWN", "event.get", " and not ")


def advise_on_lost_press(sources: list[Source], writes: Sequence[Write]) -> Advice:
    """`writes` are the lines that answer the press, which may be deep inside a step."""
    guards = [
        node
        for source in sources
        for place in (write.place for write in writes)
        if source.path == place.path and (answer := source.statement(place.line))
        for node in source.ancestors(answer)
    ]
    loops = [
        (source, node)
        for source in sources
        for node in ast.walk(source.tree)
        if isinstance(node, ast.While) and _is_step_loop(node)
    ]
    for source, loop in loops:
        in_steps = _run_in_steps(source, loop)
        tests = [node.test for node in [*in_steps, *guards] if isinstance(node, ast.If)]
        calls = [node for node in ast.walk(loop) if isinstance(node, ast.Call)]
        passed = [each for call in calls for each in call.args]
        flags = {last_name(node) for each in [*tests, *passed] for node in ast.walk(each)}
        for node in ast.walk(source.tree):
            if not isinstance(node, ast.stmt) or node in in_steps:
                continue
            flag = _forgotten(node)
            if flag and last_name(flag) in flags and _runs_on_every_frame(source, node):
                return Advice(source.place(node), _fix(node, flag, loop), "cause")
    return Advice(writes[0].place if writes else None, role="consequence")


def _is_step_loop(loop: ast.While) -> bool:
    """As in `while lag >= STEP: lag -= STEP`."""
    spent = [ast.unparse(node.target) for node in loop.body if isinstance(node, ast.AugAssign)]
    return any(reads(loop.test, name) for name in spent)


def _run_in_steps(source: Source, loop: ast.While) -> set[ast.AST]:
    calls = set(map(called, ast.walk(loop)))
    functions = [each for each in ast.walk(source.tree) if isinstance(each, Function)]
    parts = [loop, *(each for each in functions if each.name in calls)]
    return {node for part in parts for node in ast.walk(part)}


def _runs_on_every_frame(source: Source, statement: ast.stmt) -> bool:
    around = next(source.ancestors(statement))
    is_method = isinstance(around, Function) and not around.name.startswith(SET_UP)
    has_frames = any(
        isinstance(node, ast.While) and not _is_step_loop(node)
        for node in source.neighbours(statement)
    )
    return isinstance(around, ast.While) or (is_method and not has_frames)


def _forgotten(statement: ast.stmt) -> ast.expr | None:
    """The flag that a statement clears, or sets from this frame's presses alone."""
    if isinstance(statement, ast.Assign):
        value = ast.unparse(statement.value)
        forgets = value in EMPTY or any(word in value for word in THIS_FRAME_ONLY)
        return statement.targets[0] if forgets else None
    call = getattr(statement, "value", None)
    if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
        return call.func.value if call.func.attr == "clear" else None
    return None


def _fix(statement: ast.stmt, flag: ast.expr, loop: ast.While) -> str:
    name, clear, instead = ast.unparse(flag), ast.unparse(statement), "# Delete this line."
    if isinstance(statement, ast.Assign) and ast.unparse(statement.value) not in EMPTY:
        clear, instead = f"{name} = False", f"{name} = {name} or {ast.unparse(statement.value)}"
    return (
        f"# Once, before the loop: {clear}\n"
        f"# At the end of each step, after line {loop.end_lineno}: {clear}\n{instead}"
    )
