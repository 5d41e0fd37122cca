"""Runs lines that cannot be scaled once for each home frame that is due."""

import ast
from collections.abc import Collection, Mapping

from loopscope.fix.python.catch_up import frame_loops
from loopscope.fix.python.frame_time import FrameTimes
from loopscope.fix.python.project import Project, Variable
from loopscope.source.python import vocabulary
from loopscope.source.python.edit import CannotEdit
from loopscope.source.python.loops import last_name, own_nodes, reads

Span = list[ast.stmt]


def spans(
    project: Project,
    times: FrameTimes,
    targets: Mapping[ast.stmt, ast.expr],
    other_faults: Collection[ast.stmt],
) -> dict[str, Span]:
    """The runs of statements to repeat, each under a name for its lag."""
    blocks: dict[int, dict[ast.stmt, ast.expr]] = {}
    for statement, target in targets.items():
        whole = _whole(project, statement)
        blocks.setdefault(id(project.module(whole).block(whole)), {})[whole] = _thing(target)
    found: dict[str, Span] = {}
    for things in blocks.values():
        name = f"{last_name(next(iter(things.values()))) or 'step'}_lag"
        name += f"_{len(found) + 1}" * (name in found)
        found[name] = _span(project, times, things, other_faults)
    inside = {name: project.reach(span) for name, span in found.items()}
    return {
        name: span
        for name, span in found.items()
        if not any(span[0] in nodes for other, nodes in inside.items() if other != name)
    }


def wrap(project: Project, times: FrameTimes, name: str, span: Span) -> None:
    module = project.module(span[0])
    for node in (each for statement in span for each in own_nodes(statement)):
        if isinstance(node, ast.Break | ast.Continue):
            loop = next(a for a in project.ancestors(node) if isinstance(a, ast.For | ast.While))
            if loop in project.ancestors(span[0]):
                raise CannotEdit("a loop around these lines would take their break or continue")
    dt = times.at(span[0])
    tuned, lag = times.tuned(span[0], dt.unit), project.lasting(span[0], name)
    for statement in span:
        times.freeze(statement)
    # To the nearest step, so that a frame which is a little short or long still runs one.
    module.wrap(span, [f"{lag} += {dt.text}", f"while {lag} > {tuned} / 2:"])
    module.insert_before(span[0], [f"    {lag} -= {tuned}"])


def _thing(target: ast.expr) -> ast.expr:
    """`rect` for `rect.x`, and `speed` for `speed[1]`."""
    is_part = isinstance(target, ast.Attribute) and target.attr in vocabulary.COMPONENTS
    if isinstance(target, ast.Attribute | ast.Subscript) and last_name(target.value) != "self":
        return target.value if is_part or isinstance(target, ast.Subscript) else target
    return target


def _whole(project: Project, statement: ast.stmt) -> ast.stmt:
    """The statement; or the `for` that runs it for many things, or the `if` that it is part of."""
    loops, whole = frame_loops(project), statement
    for node in project.ancestors(statement):
        if node in loops or node is project.scope(statement) or not isinstance(node, ast.stmt):
            break
        is_elif = isinstance(node, ast.If) and isinstance(whole, ast.If) and node.orelse == [whole]
        if isinstance(node, ast.For) or is_elif or node.lineno == whole.lineno:
            whole = node
    return whole


def _span(
    project: Project,
    times: FrameTimes,
    things: Mapping[ast.stmt, ast.expr],
    other_faults: Collection[ast.stmt],
) -> Span:
    """From the first to the last, with the gravity that feeds them and the tests that follow."""
    block = project.module(next(iter(things))).block(next(iter(things)))
    first, last = min(map(block.index, things)), max(map(block.index, things))
    for index in reversed(range(first)):
        earlier = block[index]
        is_timed = times.within(earlier) or earlier in other_faults
        written = [
            node
            for node in ast.walk(earlier)
            if isinstance(node, Variable | ast.Subscript) and isinstance(node.ctx, ast.Store)
            if not times.unit(node)
        ]
        feeds = any(reads(each, _thing(w)) for each in block[first : last + 1] for w in written)
        if is_timed and feeds and isinstance(earlier, ast.Assign | ast.AugAssign):
            first = index
    for following in block[last + 1 :]:
        test = following.test if isinstance(following, ast.If) else None
        if not (test and any(reads(test, each) for each in things.values())):
            break
        last += 1
    return block[first : last + 1]
