"""Tells drawing from updating, so that a catch-up can skip the one and repeat the other."""

import ast
from collections.abc import Sequence

from loopscope.fix.python.project import Project, Variable, presents
from loopscope.source.python import vocabulary
from loopscope.source.python.loops import last_name

DRAWING_CALLS = {"blit", "blits", "fblits", "fill", "draw", "render_to", "debug_draw", "draw_ui"}
DRAWING_MODULES = {"draw", "gfxdraw"}
HARMLESS_CALLS = {"set_caption", "set_colorkey", "set_alpha", "print"}
WAITING_CALLS = {"tick", "tick_busy_loop", "sleep", "wait", "delay"}
CONSUMING_CALLS = {"poll", "pop", "popleft", "next", "get_rel", "spritecollide", "groupcollide"}
PIXEL_READS = {"get_at", "array3d", "pixels3d", "array2d", "pixels2d", "PixelArray"}


def draws(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    holder = last_name(node.func.value) if isinstance(node.func, ast.Attribute) else ""
    return last_name(node) in DRAWING_CALLS or holder in DRAWING_MODULES


def reads_pixels(project: Project) -> bool:
    """A game that does may depend on what it has drawn."""
    return any(project.calls.get(name) for name in PIXEL_READS)


def only_shows(project: Project, statements: Sequence[ast.stmt], may_wait: bool = False) -> bool:
    """Whether the game would play the same if these statements were skipped now and then."""
    reached = project.reach(statements)
    scope = project.scope(statements[0])
    for node in reached:
        if isinstance(node, ast.Break | ast.Continue | ast.Return | ast.Yield):
            loops = (each for each in project.ancestors(node) if isinstance(each, ast.For))
            is_inner = not isinstance(node, ast.Return) and next(loops, None) in reached
            if project.scope(node) is scope and not is_inner:
                return False
        elif isinstance(node, ast.Raise | ast.Delete | ast.Global | ast.Nonlocal | ast.While):
            return False
    written = (node for node in reached if isinstance(getattr(node, "ctx", None), ast.Store))
    calls = (node for node in reached if isinstance(node, ast.Call))
    return all(_is_harmless(project, call, may_wait) for call in calls) and all(
        _is_scratch(project, node, scope, reached) for node in written
    )


def _is_harmless(project: Project, call: ast.Call, may_wait: bool) -> bool:
    name = last_name(call)
    if project.callees(call):
        return True
    is_statement = isinstance(project.parent(call), ast.Expr)
    if name in WAITING_CALLS:
        return may_wait or isinstance(project.parent(call), ast.Await)
    if draws(call):
        return not reads_pixels(project)
    takes_events = isinstance(call.func, ast.Attribute) and last_name(call.func.value) == "event"
    if takes_events or name in CONSUMING_CALLS | vocabulary.RANDOM_CALLS:
        return False
    return not is_statement or presents(call) or name in HARMLESS_CALLS


def _is_scratch(project: Project, target: ast.AST, scope: ast.AST, reached: set[ast.AST]) -> bool:
    """Whether what is written here is worked out afresh for each picture."""
    if isinstance(target, ast.Tuple | ast.List):
        return True  # its parts are judged one by one
    if not isinstance(target, Variable):
        return False
    if isinstance(target, ast.Name) and project.scope(target) is not scope:
        return True
    if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
        made = project.definition(target.value)
        if isinstance(made, ast.Call) and made in reached:  # such as a text's rectangle
            return True
    statement = project.module(target).statement(target)
    loaded = [
        use
        for use in project.uses[last_name(target)]
        if isinstance(use.ctx, ast.Load) and _may_be(project, use, target)
    ]
    if isinstance(statement, ast.For):
        return True
    if isinstance(statement, ast.AugAssign) or any(use in ast.walk(statement) for use in loaded):
        return False
    return all(use in reached for use in loaded)


def _may_be(project: Project, use: Variable, target: Variable) -> bool:
    if isinstance(target, ast.Name):
        return isinstance(use, ast.Name) and target in project.writes(use)
    if target.attr in vocabulary.COMPONENTS:  # every rectangle has these, so ask whose it is
        return isinstance(use, ast.Attribute) and last_name(use.value) == last_name(target.value)
    return isinstance(use, ast.Attribute)


def set_aside(project: Project, frame_loops: Sequence[ast.While]) -> list[ast.AST]:
    """Where drawing is no part of a frame: making a sprite, or showing a screen such as a menu."""
    screens = [project.function(loop) for loop in frame_loops]
    calls = [call for each in screens if each for call in project.callers(each)]
    return [*frame_loops, *calls, *(c for name in project.classes for c in project.calls[name])]


def is_offscreen(project: Project, call: ast.AST) -> bool:
    """Whether it draws on a surface of the game's own making."""
    holder = getattr(getattr(call, "func", None), "value", None)
    made = project.definition(holder) if holder else None
    return made is not None and last_name(made) == "Surface"


def screen_to_clip(project: Project, loop: ast.While, mixed: Sequence[ast.AST]) -> str | None:
    """The display surface, if the mixed drawing is on it and can safely be turned off for a pass.

    It cannot if the game has a second screen that would stay blank, sets a clip of its own, uses
    what drawing returns, or builds its picture up over many frames.
    """
    reached = project.reach(loop.body)
    drawing = [node for node in reached if isinstance(node, ast.Call) and draws(node)]
    painting = [call for call in drawing if last_name(call) in ("blit", *vocabulary.SHAPES)]
    opened = [project.parent(call) for call in project.calls["set_mode"]]
    if (
        sum(map(presents, project.nodes)) != 1
        or reads_pixels(project)
        or project.calls.get("set_clip")
        or not all(isinstance(project.parent(call), ast.Expr) for call in painting)
        or not any(map(_covers_all, drawing))
        or not (len(opened) == 1 and isinstance(opened[0], ast.Assign))
    ):
        return None
    screen = opened[0].targets[0]
    is_global = not project.function(screen) and project.module(screen) is project.module(loop)
    owner = project.owner(project.function(screen))
    is_field = isinstance(screen, ast.Attribute) and owner is project.owner(project.function(loop))
    is_in_scope = is_global or is_field or project.scope(screen) is project.scope(loop)
    names = {last_name(node).lower() for call in mixed for node in ast.walk(call)}
    is_used = last_name(screen).lower() in names or not any(is_offscreen(project, c) for c in mixed)
    return project.text(screen) if is_in_scope and is_used else None


def _covers_all(call: ast.Call) -> bool:
    if last_name(call) == "fill":
        return len(call.args) == 1
    return last_name(call) == "blit" and ast.unparse(call.args[-1]) in ("(0, 0)", "[0, 0]")
