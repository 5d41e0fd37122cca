"""Writes the sliders' values into a game's own accumulator, or gives one to a once-a-frame step."""

import ast
import math

from loopscope.errors import LoopscopeError
from loopscope.fix.patcher import Candidate, Sources, Tuning
from loopscope.fix.python.catch_up import TICKS
from loopscope.fix.python.frame_time import MILLISECOND, FrameTime, FrameTimes
from loopscope.fix.python.own_loop import set_constant
from loopscope.fix.python.project import Project, operand
from loopscope.source.python.edit import CannotEdit, Module
from loopscope.source.python.loops import Accumulator, accumulators, change_in, same

STEP = "STEP", "the time in one update"
CLAMP = "MAX_FRAME_TIME", "the longest time that a frame counts for"
CAP = "MAX_UPDATES", "in one frame; time beyond that is dropped"


def tuned(sources: Sources, tuning: Tuning) -> Candidate:
    project = Project(sources)
    try:
        if not (module := project.modules.get(tuning.path)):
            raise CannotEdit("its file is not one of the game's own")
        found = [each for each in accumulators(module.tree) if _holds(each.loop, tuning.line)]
        if found:
            _edit(project, found[-1], tuning)
        else:
            _add(project, module, tuning)
        whose = "The game's own loop gets" if found else "The call runs in a loop with"
        return Candidate(project.take_edits(), f"{whose} {tuning.in_words()}.")
    except CannotEdit as reason:
        raise LoopscopeError(f"the loop cannot be patched: {reason}") from None


def _holds(node: ast.stmt | ast.expr, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def _duration(ms: float, unit: float) -> str:
    """As a programmer would write it: `1 / 60`, or `0.25`."""
    value, rate = f"{ms * MILLISECOND / unit:.6g}", 1000 / ms
    is_rate = math.isclose(rate, round(rate), rel_tol=1e-4) and ms != round(ms)
    return f"{1 / unit:g} / {round(rate)}" if is_rate else value


def _edit(project: Project, found: Accumulator, tuning: Tuning) -> None:
    module, fed = project.module(found.loop), change_in(found.feed) if found.feed else None
    length = project.value(found.step)
    if not length:
        raise CannotEdit(f"its step, {module.text(found.step)}, is not a constant")
    # A step of a whole unit or more is not in seconds.
    unit = (FrameTimes(project).unit(fed.amount) if fed else None) or (
        MILLISECOND if length >= 1 else 1
    )
    step, buffer = operand(project, found.step), module.text(found.buffer)
    if not math.isclose(length * unit * 1000, tuning.step, rel_tol=1e-4):
        if defined := project.definition(found.step):
            project.module(defined).replace(defined, _duration(tuning.step, unit))
        else:
            step = project.constant(found.loop, STEP[0], _duration(tuning.step, unit), STEP[1])
            for node in ast.walk(found.loop):
                if isinstance(node, ast.expr) and same(node, found.step):
                    module.replace(node, step)
    most = []
    clamp = _duration(tuning.clamp, unit) if tuning.clamp else None
    if found.clamps:
        if (project.value(found.clamp) or 0) * unit * 1000 != tuning.clamp:
            set_constant(project, found.clamps, CLAMP[0], clamp or 'float("inf")', CLAMP[1])
    elif clamp and fed:
        limit = project.constant(found.loop, CLAMP[0], clamp, CLAMP[1])
        module.replace(fed.amount, f"min({module.text(fed.amount)}, {limit})")
    elif clamp:
        most.append(project.constant(found.loop, CLAMP[0], clamp, CLAMP[1]))
    if found.cap:
        if project.value(found.cap) != tuning.cap:
            set_constant(project, [found.cap], CAP[0], str(tuning.cap or 'float("inf")'), CAP[1])
    elif tuning.cap:
        most.append(_capped(project, found.loop, tuning.cap, step))
    for limit in most:
        if found.now:
            line = f"{buffer} = max({buffer}, {operand(project, found.now)} - {limit})"
        else:
            line = f"{buffer} = min({buffer}, {limit})"
        module.insert_before(found.loop, [line])


def _capped(project: Project, near: ast.stmt, cap: int, step: str) -> str:
    """The most time in the buffer. The half step keeps rounding from costing an update."""
    return f"({project.constant(near, CAP[0], str(cap), CAP[1])} + 0.5) * {step}"


def _add(project: Project, module: Module, tuning: Tuning) -> None:
    """Put a call such as `space.step(dt)` in an accumulator."""
    statements = [n for n in module.nodes if isinstance(n, ast.Expr) and _holds(n, tuning.line)]
    call = statements[0].value if statements else None
    if not (isinstance(call, ast.Call) and call.args):
        raise CannotEdit(f"line {tuning.line} holds no loop, and no call with a step")
    statement, times = statements[0], FrameTimes(project)
    given = next((each for each in call.args if times.unit(each)), call.args[0])
    if unit := times.unit(given):
        dt = FrameTime(module.text(given), unit)
    else:
        dt = _frame_time(
            project, times, statement, MILLISECOND if (project.value(given) or 0) >= 1 else 1
        )
    step = project.constant(statement, STEP[0], _duration(tuning.step, dt.unit), STEP[1])
    fed = dt.text
    if tuning.clamp:
        clamp = project.constant(statement, CLAMP[0], _duration(tuning.clamp, dt.unit), CLAMP[1])
        fed = f"min({fed}, {clamp})"
    most = _capped(project, statement, tuning.cap, step) if tuning.cap else None
    buffer = project.lasting(statement, "time_buffer")
    feed = f"{buffer} = min({buffer} + {fed}, {most})" if most else f"{buffer} += {fed}"
    module.wrap([statement], [feed, f"while {buffer} >= {step}:"])
    module.insert_before(statement, [f"    {buffer} -= {step}"])
    module.replace(given, step)


def _frame_time(project: Project, times: FrameTimes, near: ast.stmt, unit: float) -> FrameTime:
    """The frame's time in a given unit, for a call that was given a constant."""
    if times:
        found = times.at(near)
    else:
        owner = project.owner(project.function(near))
        clocks = [
            project.text(call.func.value)
            for name in TICKS
            for call in project.calls[name]
            if isinstance(call.func, ast.Attribute) and project.module(call) is project.module(near)
            if project.owner(project.function(call)) in (owner, None)
        ]
        if not clocks:
            raise CannotEdit("the game does not measure the frame's time")
        found = FrameTime(f"{clocks[0]}.get_time()", MILLISECOND)
    if found.unit == unit:
        return found
    sign, ratio = ("/", unit / found.unit) if unit > found.unit else ("*", found.unit / unit)
    return FrameTime(f"{found.text} {sign} {ratio:g}", unit)
