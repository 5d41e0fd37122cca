"""The cures for a loop or an engine that is badly set: its own lines are edited, and none is added
round them. Each yields a sentence for what it changes."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from loopscope.fix.javascript.tuning import own_step, retune, set_clamps, time_code
from loopscope.fix.patcher import Candidate, Tuning
from loopscope.source.javascript.accumulators import accumulators
from loopscope.source.javascript.edit import Editor, as_factor, statement_of
from loopscope.source.javascript.expressions import addition, is_same, names_read, only_test_of
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.loops import Clamp, as_clamp, main_loops
from loopscope.source.javascript.project import Project, last_name_called, value_of
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    arguments,
    contains,
    enclosing,
    parts,
    text,
)
from loopscope.source.javascript.values import receiver
from loopscope.source.javascript.writes import Write

ENOUGH = 100.0  # ms: a clamp or a cap that lets a frame count this long keeps pace down to 10 fps
SAME_PERIOD = 0.02
_OLD_MATTER = re.compile(rb"matter-js[@/](0\.1\d\.\d+)")


class Fault(NamedTuple):
    kind: str
    write: Write
    period: float
    """The usual milliseconds between its runs at home, or 0."""


def edited(times: FrameTimes, faults: Sequence[Fault]) -> Candidate | None:
    editor = Editor(times.project)
    changes = list(_engine_settings(times, editor, faults))
    if any(each.kind == "rate-dependent" for each in faults):
        changes += [*_accumulators(times, editor), *_low_clamps(times, editor)]
    for fault in faults:
        if fault.kind == "lost-press":
            changes += _keep_press(times, editor, fault.write)
        elif fault.write.kind == "assignment" and fault.write.form == "set":
            changes += _keep_remainder(times, editor, fault)
        elif fault.write.kind == "delta":
            changes += _stuck_clock(times, editor, fault.write)
    return Candidate(editor.files(), " ".join(dict.fromkeys(changes))) if changes else None


def _accumulators(times: FrameTimes, editor: Editor) -> Iterator[str]:
    def value(node: Node | None) -> float:
        return (node and times.project.constant(node)) or math.inf

    for loop in accumulators(times):
        step, unit = own_step(times.project, loop)
        limits = (value(limit) * (times.unit(time) or unit) for time, limit in loop.clamps)
        clamp = min(limits, default=math.inf)
        cap = 1 if loop.runs_once else value(loop.cap) + loop.over_cap
        if min(clamp, cap * step) >= ENOUGH:
            continue
        # A single step has no cap that could be raised, so it becomes a loop with a clamp.
        new_cap = math.ceil(max(cap, ENOUGH / step)) if value(loop.cap) < math.inf else None
        new_clamp = max(clamp, ENOUGH) if clamp < math.inf else None if new_cap else ENOUGH
        retune(times, editor, loop, Tuning(step, new_clamp, new_cap, "", 0))
        yield f"Lets the game's own loop catch up with frames of up to {ENOUGH:g} ms."


def _low_clamps(times: FrameTimes, editor: Editor) -> Iterator[str]:
    """Those on the frame's time in a game that has no fixed step."""
    project = times.project
    done = {each.limit for loop in accumulators(times) for each in loop.clamps}
    code = dict.fromkeys(n for loop in main_loops(times) for n in project.reach(loop.function))
    for clamp in filter(None, (as_clamp(project, n) or _as_branch(project, n) for n in code)):
        unit, limit = times.unit(clamp.time), project.constant(clamp.limit)
        if unit and limit and limit * unit < ENOUGH and clamp.limit not in done:
            set_clamps(times, editor, [clamp], ENOUGH, unit)
            yield f"Lets a frame count for up to {ENOUGH:g} ms."


def _as_branch(project: Project, node: Node) -> Clamp | None:
    """`if (dt > 0.02) dt = 0.02`"""
    test = only_test_of(node)
    if test and any(
        contains(node, each) and value_of(each) for each in project.writes(test.larger)
    ):
        return Clamp(test.larger, test.smaller)
    return None


def _keep_press(times: FrameTimes, editor: Editor, forgetting: Write) -> Iterator[str]:
    """Moves what reads or clears the presses from the frame into its fixed step."""
    project = times.project
    read = names_read(forgetting.value or forgetting.node)
    writes = {forgetting.node, *(write for each in read for write in project.writes(each))}
    for loop in accumulators(times):
        body, siblings = loop.body, parts(loop.loop.parent)
        others = (each for each in siblings if each != loop.loop and each.type not in FUNCTIONS)
        moved = [each for each in others if not writes.isdisjoint(project.reach(each))]
        if not moved or body.type != "statement_block":
            continue
        for statement in moved:
            editor.remove(statement)
            if read and statement.end_byte <= loop.loop.start_byte:
                editor.copy_before(parts(body)[0], statement)
            else:
                editor.copy_after(parts(body)[-1], statement)
        yield "Keeps each press until a step has used it."


def _keep_remainder(times: FrameTimes, editor: Editor, fault: Fault) -> Iterator[str]:
    """A timer that starts again from nothing loses a part of a frame each time."""
    project, reset = times.project, fault.write
    test = only_test_of(enclosing(reset.node, {"if_statement"}))
    if not test or not reset.value:
        return
    waited, _, limit = test
    if is_same(waited, reset.target) and project.constant(reset.value) == 0:
        gains = (each.amount for each in map(addition, project.writes(waited)) if each)
        unit = next(filter(None, map(times.unit, gains)), None)
        editor.replace(reset.node, f"{text(reset.target)} %= {text(limit)}")
    elif times.is_clock(reset.value) and (unit := times.unit(waited)):
        editor.surround(reset.value, after=f" - ({as_factor(waited)} % {as_factor(limit)})")
    else:
        return
    # At home the period was rounded up to whole frames, and that is the game that its author knows.
    period = (project.constant(limit) or 0) * (unit or 0)
    if unit and period and fault.period and abs(fault.period / period - 1) > SAME_PERIOD:
        editor.replace(project.definition(limit), time_code(round(fault.period, 1), unit))
    yield "Carries a timer's remainder over to its next period."


def _stuck_clock(times: FrameTimes, editor: Editor, delta: Write) -> Iterator[str]:
    """three.js's `getElapsedTime` takes the delta, and leaves none for `getDelta`."""
    for name in times.project.mentions("getElapsedTime"):
        call = enclosing(name, {"call_expression"})
        if call and (clock := receiver(call)) and is_same(clock, delta.target):
            editor.change(call, name.start_byte, call.end_byte, "elapsedTime")
            yield "Reads the clock's elapsed time without using up its delta."


def _engine_settings(times: FrameTimes, editor: Editor, faults: Sequence[Fault]) -> Iterator[str]:
    project = times.project
    calls = [each.write.node for each in faults if each.write.node.type == "call_expression"]
    for call in calls:
        if last_name_called(call) == "startFollow":
            yield from _follow_by_time(editor, call)
    if not any(each.write.kind == "step" for each in faults):
        return
    for word in project.mentions("Engine") if times.engine == "excalibur" else ():
        made = enclosing(word, {"new_expression"})
        for options in arguments(made) if made and not project.mentions("fixedUpdateFps") else ():
            if made and word.end_byte < options.start_byte and options.type == "object":
                editor.add_property(options, "fixedUpdateFps: 60")
                yield "Has Excalibur update at a fixed 60 steps a second."
    for name, wrong, right in (("fixedStep", "false", "true"), ("isFixed", "true", "false")):
        values = (value_of(each.parent) for each in project.mentions(name) if each.parent)
        for value in (each for each in values if each and text(each) == wrong):
            editor.replace(value, right)
            yield f"Sets the engine's {name} to {right}."
    for file, program in {file: each for each, file in project.programs.items()}.items():
        for found in _OLD_MATTER.finditer(project.sources[file]):
            editor.change(program, *found.span(1), "0.20.0")
            yield "Loads Matter 0.20, whose runner steps only while the game is behind."


def _follow_by_time(editor: Editor, follow: Node) -> Iterator[str]:
    """Phaser's camera closes the same share of the gap in every frame."""
    camera, shares = text(receiver(follow)), arguments(follow)[2:4]
    if shares:
        kind = ": number" if editor.is_typescript(follow) else ""
        eased = (f"1 - Math.pow(1 - {as_factor(each)}, frames)" for each in shares)
        code = (
            f'{camera}.scene.events.on("update", (_time{kind}, delta{kind}) => {{\n'
            "  const frames = delta / (1000 / 60); // the camera's lerp is for 60 fps\n"
            f"  {camera}?.setLerp({', '.join(eased)});\n}});"
        )
        editor.insert_after(statement_of(follow), code)
        yield "Makes the camera's lerp go by the frame's time."
