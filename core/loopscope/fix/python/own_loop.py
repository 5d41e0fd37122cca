"""Edits a game's own loop in place: its step, its clamp, its cap, and the presses that it loses."""

import ast
import math
from collections.abc import Iterator, Sequence

from loopscope.fix.python.frame_time import FrameTimes
from loopscope.fix.python.project import Project, Variable
from loopscope.source.python.loops import (
    Accumulator,
    accumulators,
    change_in,
    last_name,
    limits,
    own_nodes,
    reads,
    same,
)

LONGEST_FRAME = 0.1  # seconds; a game should keep its speed down to 10 fps
EMPTY = ("False", "None", "0", "[]", "set()", "{}")
THIS_FRAME_ONLY = ("just_", "KEYDOWN", "BUTTONDOWN", " and not ")


def own_accumulators(project: Project) -> list[Accumulator]:
    return [each for module in project.modules.values() for each in accumulators(module.tree)]


def set_constant(
    project: Project, uses: Sequence[ast.expr], name: str, value: str, why: str
) -> None:
    """Give these uses a new value: where their constant is defined, or under a new name."""
    first = uses[0]
    defined = project.definition(first)
    if defined and isinstance(first, Variable) and project.value(defined) is not None:
        others = [use for use in project.uses[last_name(first)] if isinstance(use.ctx, ast.Load)]
        if all(use in uses for use in others):
            project.module(defined).replace(defined, value)
            return
    constant = project.constant(first, name, value, why)
    for use in uses:
        project.module(use).replace(use, constant)


def widen_limits(project: Project, times: FrameTimes, faults: Sequence[ast.AST]) -> list[str]:
    """Raise each clamp and cap that slows the game above 10 fps. Says what was done."""
    done = []
    for unit, uses in _clamps(project, times):
        if 0 < (project.value(uses[0]) or 0) * unit < LONGEST_FRAME:
            why = "the longest time that a frame counts for"
            set_constant(project, uses, "MAX_FRAME_TIME", f"{LONGEST_FRAME / unit:g}", why)
            done.append("the clamp on the frame's time is raised to 100 ms")
    for each in own_accumulators(project):
        fed = change_in(each.feed) if each.feed else None
        step = (project.value(each.step) or 0) * ((times.unit(fed.amount) if fed else 0) or 0)
        if each.cap and 0 < (project.value(each.cap) or 0) * step < LONGEST_FRAME:
            most = str(math.ceil(LONGEST_FRAME / step))
            set_constant(project, [each.cap], "MAX_UPDATES", most, "in one frame")
            done.append(f"a frame may run {most} updates")
    for test in _single_steps(project):
        if project.reach([test]).intersection(faults):
            project.module(test).replace_word(test, "if", "while")
            done.append("a frame runs every step that is due")
    return done


def _clamps(project: Project, times: FrameTimes) -> Iterator[tuple[float, tuple[ast.expr, ...]]]:
    for node in project.nodes:
        if isinstance(node, ast.Call) and last_name(node) == "min" and len(node.args) == 2:
            for limited, limit in (node.args, node.args[::-1]):
                if (unit := times.unit(limited)) and not times.unit(limit):
                    yield unit, (limit,)
        elif isinstance(node, ast.If) and isinstance(node.test, ast.Compare):
            unit = times.unit(node.test.left)
            uses = limits(project.parent(node), node.test.left) if unit else ()
            if unit and len(uses) == 2:
                yield unit, uses


def _single_steps(project: Project) -> Iterator[ast.If]:
    """`if lag >= STEP: lag -= STEP`, which can never catch up."""
    for node in project.nodes:
        match node:
            case ast.If(ast.Compare(lag, [ast.Gt() | ast.GtE()], [step]), body, []):
                changes = filter(None, map(change_in, body))
                if any(
                    not c.adds and same(c.target, lag) and same(c.amount, step) for c in changes
                ):
                    yield node


def keep_presses(project: Project) -> list[str]:
    """Clear a press when a step has used it, and not on each frame, which may run no step."""
    done = []
    for each in own_accumulators(project):
        module, in_steps = project.module(each.loop), project.reach([each.loop])
        frame = module.block(each.loop)
        holder = project.parent(each.loop)
        for statement in frame:
            flag = _forgotten(statement)
            used = [use for use in project.uses[last_name(flag)] if use in in_steps] if flag else []
            if not flag or not used or not all(isinstance(use.ctx, ast.Load) for use in used):
                continue
            name, clear = project.text(flag), project.text(statement)
            if isinstance(statement, ast.Assign) and ast.unparse(statement.value) not in EMPTY:
                module.append(statement.value, f" or {name}")
                clear = f"{name} = False"
            else:
                module.replace_lines(statement, [])
            module.insert_after(each.loop.body[-1], [f"{clear}  # a step has seen the press"])
            is_set_up = any(write not in own_nodes(holder) for write in project.writes(flag))
            if isinstance(holder, ast.While) and not is_set_up:
                module.insert_before(holder, [clear])
            done.append("a press waits for the next step")
    return done


def _forgotten(statement: ast.stmt) -> Variable | None:
    """The flag that a statement clears, or sets from this frame's presses alone."""
    match statement:
        case ast.Assign([ast.Name() | ast.Attribute() as flag], value):
            text = ast.unparse(value)
            forgets = text in EMPTY or any(word in text for word in THIS_FRAME_ONLY)
            return flag if forgets and not reads(value, flag) else None
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() | ast.Attribute() as flag, "clear"))):
            return flag
    return None
