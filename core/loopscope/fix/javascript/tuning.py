"""Writes a step, a clamp and a cap into the game's own loop."""

import math
from collections.abc import Sequence

from tree_sitter import Node

from loopscope.errors import LoopscopeError
from loopscope.fix.patcher import Candidate, Sources, Tuning
from loopscope.source.javascript.edit import Editor, as_factor, number, statement_of
from loopscope.source.javascript.frame_time import MILLISECONDS, SECONDS, FrameTimes
from loopscope.source.javascript.loops import (
    Accumulator,
    Update,
    accumulators,
    addition,
    step_reads,
    updates,
)
from loopscope.source.javascript.project import Project, is_name, write_of
from loopscope.source.javascript.syntax import (
    contains,
    enclosing,
    field,
    line_of,
    operator,
    parts,
    text,
)

LONGEST_IN_SECONDS = 0.5  # a step under this is in seconds, as no game steps at 2,000 Hz
_CLAMP = "const {} = {}; // a longer frame counts as only this long"
_CAP = "const {} = {}; // in one frame, so that a slow machine cannot fall ever further behind"


def tuned(sources: Sources, tuning: Tuning) -> Candidate:
    times = FrameTimes(Project(sources))
    editor = Editor(times.project)

    def is_here(node: Node) -> bool:
        return (times.project.file_of(node), line_of(node)) == (tuning.path, tuning.line)

    try:
        if loop := next((each for each in accumulators(times) if is_here(each.loop)), None):
            retune(times, editor, loop, tuning)
            return Candidate(editor.files(), f"Gives the game's own loop {tuning.in_words()}.")
        if update := next((each for each in updates(times) if is_here(each.statements[0])), None):
            add_accumulator(times, editor, update, tuning)
            return Candidate(editor.files(), f"Runs the game's update with {tuning.in_words()}.")
    except ValueError as error:
        raise LoopscopeError(f"the loop at line {tuning.line} cannot be edited: {error}") from None
    raise LoopscopeError(f"line {tuning.line} has no loop. Has the file changed since it was run?")


def own_step(project: Project, loop: Accumulator) -> tuple[float, float]:
    """The step in milliseconds, and the unit that the game has it in."""
    if not (step := project.constant(loop.step)):
        raise ValueError(f"its step, {text(loop.step)}, is not a constant")
    unit = SECONDS if step < LONGEST_IN_SECONDS else MILLISECONDS
    return step * unit, unit


def retune(times: FrameTimes, editor: Editor, loop: Accumulator, tuning: Tuning) -> None:
    project = times.project
    step, unit = own_step(project, loop)
    if not math.isclose(step, tuning.step):
        roots = dict(_root(project, each) for each in (loop.step, *step_reads(project, loop)))
        for root, power in roots.items():
            _set(
                project, editor, root, (project.constant(root) or 0) * (tuning.step / step) ** power
            )
    _set_clamp(times, editor, loop, tuning, unit, is_new_step=not math.isclose(step, tuning.step))
    if loop.cap and tuning.cap:
        _set(project, editor, _literal(project, loop.cap), tuning.cap - loop.over_cap)
    elif loop.cap:
        editor.replace(_literal(project, loop.cap), "Infinity")
    elif loop.loop.type == "if_statement" and tuning.cap != 1:
        editor.change(loop.loop, loop.loop.start_byte, loop.loop.start_byte + len("if"), "while")
    if tuning.cap and not loop.cap and not (loop.loop.type == "if_statement" and tuning.cap == 1):
        _add_cap(editor, loop, tuning.cap)


def _set_clamp(
    times: FrameTimes,
    editor: Editor,
    loop: Accumulator,
    tuning: Tuning,
    unit: float,
    is_new_step: bool,
) -> None:
    project = times.project
    if loop.clamps:
        set_limits(times, editor, loop.clamps, tuning.clamp, unit, is_new_step)
        return
    if not tuning.clamp:
        return
    name = editor.fresh("MAX_FRAME_TIME")
    editor.declare(loop.loop, _CLAMP.format(name, time_code(tuning.clamp, unit)), name)
    variable = text(loop.variable)
    fills = [
        change[2]
        for write in project.writes(loop.variable)
        if (change := addition(write)) and change[1] == "+" and not contains(loop.loop, write)
    ]
    if loop.clock:
        editor.insert_before(
            loop.first, f"{variable} = Math.max({variable}, {loop.clock} - {name});"
        )
    elif len(fills) == 1 and enclosing(fills[0]) == enclosing(loop.loop):
        holder = fills[0].parent
        is_bracketed = holder and holder.type == "parenthesized_expression"
        if holder and is_bracketed:
            editor.surround(holder, before="Math.min")
        editor.surround(
            fills[0], "" if is_bracketed else "Math.min(", f", {name}{'' if is_bracketed else ')'}"
        )
    else:
        editor.insert_before(loop.first, f"{variable} = Math.min({variable}, {name});")


def set_limits(
    times: FrameTimes,
    editor: Editor,
    clamps: Sequence[tuple[Node, Node]],
    clamp: float | None,
    unit: float,
    is_new_step: bool = False,
) -> None:
    project = times.project
    for time, limit in clamps:
        own_unit = times.unit(time) or unit
        literal = _literal(project, limit)
        is_same = clamp and math.isclose((project.constant(limit) or 0) * own_unit, clamp)
        if is_same and not (is_new_step and literal == limit and parts(limit)):
            continue
        code = time_code(clamp, own_unit) if clamp else "Infinity"
        editor.replace(literal, code)
        # `if (dt > 0.1) dt = 0.1` has the number twice.
        test = enclosing(limit, {"if_statement"})
        if test and contains(field(test, "condition"), limit):
            for write in project.writes(time):
                value = write.child_by_field_name("right")
                if value and contains(test, write) and _literal(project, value) != literal:
                    editor.replace(value, text(limit) if literal != limit else code)


def _add_cap(editor: Editor, loop: Accumulator, cap: int) -> None:
    name, count = editor.fresh("MAX_UPDATES"), _local(editor, loop.loop, "updates")
    editor.declare(loop.loop, _CAP.format(name, cap), name)
    body = field(loop.loop, "consequence" if loop.loop.type == "if_statement" else "body")
    if body.type != "statement_block" or statement_of(loop.loop) != loop.loop:
        raise ValueError("its body has no braces")
    reached = f"{loop.clock} + {as_factor(loop.step)}" if loop.is_ahead else loop.clock
    drop = f"  {text(loop.variable)} = {reached or 0};\n"
    if loop.first != loop.loop and not any(
        contains(loop.loop, w) for w in editor.project.writes(loop.variable)
    ):
        drop = ""  # the time of all the updates is taken out anyway
    editor.insert_before(loop.loop, f"let {count} = 0;")
    editor.insert_before(parts(body)[0], f"if (++{count} > {name}) {{\n{drop}  break;\n}}")


def add_accumulator(times: FrameTimes, editor: Editor, update: Update, tuning: Tuning) -> None:
    first, (delta, unit) = update.statements[0], update.deltas[0]
    step, buffer = editor.fresh("STEP", "FIXED_STEP"), editor.fresh("timeBuffer")
    constants = [f"const {step} = {time_code(tuning.step, unit)}; // the game time in one update"]
    gain, head = text(delta), f"while ({buffer} >= {step}) {{"
    if update.clamps:
        set_limits(times, editor, update.clamps, tuning.clamp, unit)
    elif tuning.clamp:
        clamp = editor.fresh("MAX_FRAME_TIME")
        constants.append(_CLAMP.format(clamp, time_code(tuning.clamp, unit)))
        gain = f"Math.min({gain}, {clamp})"
    if tuning.cap:
        cap, count = editor.fresh("MAX_UPDATES"), _local(editor, first, "updates")
        constants.append(_CAP.format(cap, tuning.cap))
        head = (
            f"for (let {count} = 0; {buffer} >= {step}; {count}++) {{\n"
            f"  if ({count} === {cap}) {{\n    {buffer} = 0;\n    break;\n  }}"
        )
    editor.declare(first, "\n".join([*constants, f"let {buffer} = 0;"]))
    editor.wrap(update.statements, f"{buffer} += {gain};\n{head}\n  {buffer} -= {step};")
    for each, own_unit in update.deltas:
        ratio = unit / own_unit
        scaled = f"{step} * {number(ratio)}" if ratio > 1 else f"{step} / {number(1 / ratio)}"
        name = f"{text(each)}: " if each.type == "shorthand_property_identifier" else ""
        editor.replace(each, name + (step if ratio == 1 else scaled))


def _local(editor: Editor, near: Node, wish: str) -> str:
    return wish if wish not in text(enclosing(near)) else editor.fresh("updatesRun")


def _root(project: Project, node: Node) -> tuple[Node, int]:
    """The constant that a step is worked out from, such as `FPS`, and its power in the step."""
    node = project.definition(node)
    sides = parts(node) if operator(node) in ("*", "/") else []
    named = [each for each in sides if any(map(is_name, (each, *each.named_children)))]
    if len(named) != 1:
        return node, 1
    root, power = _root(project, named[0])
    return root, -power if operator(node) == "/" and named[0] == sides[1] else power


def _literal(project: Project, node: Node) -> Node:
    """Where a limit is written down, if that is for it alone."""
    reads = [each for each in project.uses(node) if not write_of(each)] if is_name(node) else []
    is_own = all(contains(statement_of(node), each) for each in reads)
    return project.definition(node) if is_own else node


def _set(project: Project, editor: Editor, node: Node, value: float) -> None:
    if math.isclose(project.constant(node) or 0, value):
        return
    whole = project.constant(parts(node)[0]) if operator(node) == "/" else None
    if whole:
        editor.replace(parts(node)[1], number(whole / value))
    elif float(number(value)) == value or math.isclose(value, round(value)):
        editor.replace(node, number(value))
    else:
        editor.replace(
            node,
            time_code(value * 1000, SECONDS)
            if value < LONGEST_IN_SECONDS
            else time_code(value, MILLISECONDS),
        )


def time_code(milliseconds: float, unit: float) -> str:
    """Such as `0.25` or `1000 / 60`."""
    value, rate = milliseconds / unit, 1000 / milliseconds
    if math.isclose(value, round(value, 3)) or not math.isclose(rate, round(rate)):
        return number(value)
    return f"{number(1000 / unit)} / {round(rate)}"
