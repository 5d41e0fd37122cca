"""A fixed step for a game whose engine calls its update: arcade, pyglet, Pygame Zero, Ursina.

The update keeps its lines, under a new name. A new function of the old name calls it.
"""

import ast
from collections.abc import Iterator, Sequence

from loopscope.check.result import CheckResult
from loopscope.fix.patcher import Candidate
from loopscope.fix.python.project import Function, Project
from loopscope.source.python.edit import CannotEdit
from loopscope.source.python.loops import accumulators, last_name

MAX_LAG_SECONDS = 0.1
JITTER = 0.07  # of a step; pygame's frames of 16 ms last 17 now and then


def updates(project: Project) -> Iterator[tuple[Function, ast.expr | None]]:
    """The functions that an engine calls over and over, with the interval that each asks for."""
    for name in ("schedule", "schedule_interval"):
        for call in project.calls[name]:
            interval = call.args[1] if len(call.args) > 1 else None
            for function in project.functions[last_name(call.args[0])] if call.args else ():
                if project.owner(function) is project.owner(project.function(call)) or (
                    len(project.functions[function.name]) == 1
                ):
                    yield function, interval
    for function in (*project.functions["on_update"], *project.functions["update"]):
        owner = project.owner(function)
        is_screen = owner and any(last_name(e).endswith(("Window", "View")) for e in owner.bases)
        if is_screen or (owner and function.name == "on_update" and not project.callers(function)):
            if len(project.parameters(function)) == 1:
                yield function, None
        elif isinstance(project.parent(function), ast.Module) and not project.callers(function):
            yield function, None


def fixed_step(project: Project, faults: Sequence[ast.AST], result: CheckResult) -> Candidate:
    own = {each.loop for module in project.modules.values() for each in accumulators(module.tree)}
    found: dict[Function, ast.expr | None] = {}
    for function, interval in updates(project):
        found.setdefault(function, interval)
    inside = {function: project.reach(function.body) for function in found}
    left = set(faults)
    for function in sorted(found, key=lambda each: -len(inside[each] & left)):
        if inside[function] & left and not inside[function] & own:
            seconds = project.value(found[function])
            _step(project, function, 1 / seconds if seconds else result.home_fps)
            left -= inside[function]
    if left == set(faults):
        raise CannotEdit("no update of an engine runs these lines")
    summary = "The update runs in fixed steps, as many as the time calls for, down to 10 fps."
    limits = "On a faster display, things still move only once in a step."
    return Candidate(project.take_edits(), summary, limits)


def _step(project: Project, function: Function, rate: float) -> None:
    module, owner = project.module(function), project.owner(function)
    if function.decorator_list or isinstance(function, ast.AsyncFunctionDef):
        raise CannotEdit("the update is decorated, or is a coroutine")
    step = project.constant(function, "STEP", f"1 / {rate:.4g}", "seconds in one update")
    why = "seconds; a longer delay is not caught up"
    most = project.constant(function, "MAX_LAG", str(MAX_LAG_SECONDS), why)
    parameters = [each.arg for each in project.parameters(function)]
    is_ursina = any(getattr(node, "module", "") == "ursina" for node in module.nodes)
    dt = parameters[0] if parameters else "time.dt" if is_ursina else "dt"
    given = ["self"] * bool(owner) + [dt] * dt.isidentifier()
    renamed = project.fresh_name(function, "step_once")
    arguments = ", ".join([step, *parameters[1:]]) if parameters else ""
    signature = ast.unparse(function.args) if parameters else ", ".join(given)
    lines = [f"def {function.name}({signature}){' -> None' if function.returns else ''}:"]
    lag = project.fresh_name(function, "update_lag")
    if owner:
        lag = project.field(owner, lag)
    else:
        project.define(function, f"{lag} = 0.0")
        lines.append(f"    global {lag}")
    lines += [
        f"    on_time = abs({dt} / {step} - 1) < {JITTER}  # then it is one step, as it always was",
        f"    {lag} = min({lag} + ({step} if on_time else {dt}), {most})",
        f"    while {lag} > {step} / 2:",
        f"        {lag} -= {step}",
        f"        {'self.' * bool(owner)}{renamed}({arguments})",
        *[""] * (1 if owner else 2),
    ]
    module.insert_before(function, lines)
    module.replace_word(function, function.name, renamed)
