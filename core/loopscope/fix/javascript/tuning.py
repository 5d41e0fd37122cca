"""Writes a step, a clamp and a cap into the game's own loop."""

import math
from collections.abc import Sequence

from tree_sitter import Node

from loopscope.errors import LoopscopeError
from loopscope.fix.patcher import Candidate, Sources, Tuning
from loopscope.source.javascript.accumulators import (
    Accumulator,
    accumulators,
    hands_on_step,
    step_reads,
)
from loopscope.source.javascript.edit import Editor, as_factor, number, statement_of
from loopscope.source.javascript.expressions import addition, is_product, names_read
from loopscope.source.javascript.frame_time import MILLISECONDS, SECONDS, FrameTimes
from loopscope.source.javascript.loops import Clamp, Update, updates
from loopscope.source.javascript.project import Project, is_name, value_of, write_of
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
SETS_SPEED = "Its update is not handed the step, so another step also changes the game's speed."
_CLAMP = "const {} = {}; // a longer frame counts as only this long"
_CAP = "const {} = {}; // in one frame, so that a slow machine cannot fall ever further behind"


def tuned(sources: Sources, tuning: Tuning) -> Candidate:
    times = FrameTimes(Project(sources))
    project, editor = times.project, Editor(times.project)

    def is_here(node: Node) -> bool:
        return (project.file_of(node), line_of(node)) == (tuning.path, tuning.line)

    try:
        if loop := next((each for each in accumulators(times) if is_here(each.loop)), None):
            retune(times, editor, loop, tuning)
            is_safe = math.isclose(own_step(project, loop)[0], tuning.step) or hands_on_step(
                project, loop
            )
            summary = f"Gives the game's own loop {tuning.in_words()}."
            return Candidate(editor.files(), summary, "" if is_safe else SETS_SPEED)
        if update := next((each for each in updates(times) if is_here(each.statements[0])), None):
            _add_accumulator(times, editor, update, tuning)
            return Candidate(editor.files(), f"Runs the game's update with {tuning.in_words()}.")
    except ValueError as error:
        raise LoopscopeError(f"the loop at line {tuning.line} cannot be edited: {error}") from None
    raise LoopscopeError(f"line {tuning.line} has no loop. Has the file changed since it was run?")


def own_step(project: Project, loop: Accumulator) -> tuple[float, float]:
    """The step in milliseconds, and the unit that the game has it in."""
    if not (step := project.constant(loop.step)):
        raise ValueError(f"its step, {text(loop.step)}, is not a constant")
    return step * _unit_of(step), _unit_of(step)


def retune(times: FrameTimes, editor: Editor, loop: Accumulator, tuning: Tuning) -> None:
    project = times.project
    step, unit = own_step(project, loop)
    is_new_step = not math.isclose(step, tuning.step)
    reads = (loop.step, *step_reads(project, loop)) if is_new_step else ()
    for root, power in dict(_root(project, each) for each in reads).items():
        _set(project, editor, root, (project.constant(root) or 0) * (tuning.step / step) ** power)
    if loop.clamps:
        set_clamps(times, editor, loop.clamps, tuning.clamp, unit, is_new_step)
    elif tuning.clamp:
        _add_clamp(editor, loop, time_code(tuning.clamp, unit))
    if loop.cap:
        cap = tuning.cap - loop.over_cap if tuning.cap else None
        if cap != project.constant(loop.cap):
            editor.replace(_written_at(project, loop.cap), "Infinity" if cap is None else str(cap))
    elif not loop.runs_once or tuning.cap != 1:
        if loop.runs_once:
            editor.replace(loop.loop.children[0], "while")
        if tuning.cap:
            _add_cap(editor, loop, tuning.cap)


def set_clamps(
    times: FrameTimes,
    editor: Editor,
    clamps: Sequence[Clamp],
    milliseconds: float | None,
    usual_unit: float,
    is_new_step: bool = False,
) -> None:
    project = times.project
    for time, limit in clamps:
        unit, place = times.unit(time) or usual_unit, _written_at(project, limit)
        is_right = math.isclose((project.constant(limit) or 0) * unit, milliseconds or -1)
        if is_right and not (is_new_step and names_read(place)):  # such as `3 * STEP`
            continue
        code = time_code(milliseconds, unit) if milliseconds else "Infinity"
        editor.replace(place, code)
        # `if (dt > 0.1) dt = 0.1` has the number twice.
        branch = enclosing(limit, {"if_statement"})
        if branch and contains(field(branch, "condition"), limit):
            values = (value_of(each) for each in project.writes(time) if contains(branch, each))
            for value in (n for n in values if n and _written_at(project, n) != place):
                editor.replace(value, code if place == limit else text(limit))


def _add_clamp(editor: Editor, loop: Accumulator, limit: str) -> None:
    name, variable = editor.fresh("MAX_FRAME_TIME"), text(loop.variable)
    editor.declare(loop.loop, _CLAMP.format(name, limit), name)
    writes = (
        each for each in editor.project.writes(loop.variable) if not contains(loop.loop, each)
    )
    gains = [each.amount for each in map(addition, writes) if each and each.sign == "+"]
    if loop.clock:
        editor.insert_before(
            loop.first, f"{variable} = Math.max({variable}, {loop.clock} - {name});"
        )
    elif [enclosing(each) for each in gains] != [enclosing(loop.loop)]:
        editor.insert_before(loop.first, f"{variable} = Math.min({variable}, {name});")
    elif (brackets := gains[0].parent) and brackets.type == "parenthesized_expression":
        editor.surround(brackets, before="Math.min")
        editor.surround(gains[0], after=f", {name}")
    else:
        editor.surround(gains[0], "Math.min(", f", {name})")


def _add_cap(editor: Editor, loop: Accumulator, cap: int) -> None:
    if loop.body.type != "statement_block" or statement_of(loop.loop) != loop.loop:
        raise ValueError("it needs braces round its body")
    name, count = editor.fresh("MAX_UPDATES"), _counter(editor, loop.loop)
    editor.declare(loop.loop, _CAP.format(name, cap), name)
    reached = f"{loop.clock} + {as_factor(loop.step)}" if loop.is_ahead else loop.clock or "0"
    is_drained_here = any(
        contains(loop.loop, each) for each in editor.project.writes(loop.variable)
    )
    drop = f"  {text(loop.variable)} = {reached};\n" if is_drained_here else ""
    editor.insert_before(loop.loop, f"let {count} = 0;")
    editor.insert_before(parts(loop.body)[0], f"if (++{count} > {name}) {{\n{drop}  break;\n}}")


def _add_accumulator(times: FrameTimes, editor: Editor, update: Update, tuning: Tuning) -> None:
    first, (delta, unit) = update.statements[0], update.deltas[0]
    step, buffer = editor.fresh("STEP", "FIXED_STEP"), editor.fresh("timeBuffer")
    constants = [f"const {step} = {time_code(tuning.step, unit)}; // the game time in one update"]
    gain, head = text(delta), f"while ({buffer} >= {step}) {{"
    if update.clamps:
        set_clamps(times, editor, update.clamps, tuning.clamp, unit)
    elif tuning.clamp:
        clamp = editor.fresh("MAX_FRAME_TIME")
        constants.append(_CLAMP.format(clamp, time_code(tuning.clamp, unit)))
        gain = f"Math.min({gain}, {clamp})"
    if tuning.cap:
        cap, count = editor.fresh("MAX_UPDATES"), _counter(editor, first)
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


def _counter(editor: Editor, near: Node) -> str:
    return editor.fresh("updatesRun") if "updates" in text(enclosing(near)) else "updates"


def _root(project: Project, node: Node) -> tuple[Node, int]:
    """The constant that a step is worked out from, such as `FPS`, and its power in the step."""
    node = project.definition(node)
    named = [each for each in parts(node) if names_read(each)] if is_product(node) else []
    if len(named) != 1:
        return node, 1
    root, power = _root(project, named[0])
    return root, -power if operator(node) == "/" and named[0] == parts(node)[1] else power


def _written_at(project: Project, limit: Node) -> Node:
    """The definition of a limit, if nothing else uses that. Otherwise the limit itself."""
    reads = [each for each in project.uses(limit) if not write_of(each)] if is_name(limit) else []
    is_own = all(contains(statement_of(limit), each) for each in reads)
    return project.definition(limit) if is_own else limit


def _set(project: Project, editor: Editor, node: Node, value: float) -> None:
    """Keeps the form of `1000 / 60`."""
    if operator(node) == "/" and (whole := project.constant(parts(node)[0])):
        editor.replace(parts(node)[1], number(whole / value))
    else:
        editor.replace(node, time_code(value * _unit_of(value), _unit_of(value)))


def _unit_of(step: float) -> float:
    return SECONDS if step < LONGEST_IN_SECONDS else MILLISECONDS


def time_code(milliseconds: float, unit: float) -> str:
    """Such as `0.25` or `1000 / 60`."""
    value, rate = milliseconds / unit, 1000 / milliseconds
    if math.isclose(value, round(value, 3)) or not math.isclose(rate, round(rate)):
        return number(value)
    return f"{number(1000 / unit)} / {round(rate)}"
