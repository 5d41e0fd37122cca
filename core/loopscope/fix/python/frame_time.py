"""Finds the frame's time in a game, and brings it to a line that needs it."""

import ast
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from loopscope.fix.python.callbacks import updates
from loopscope.fix.python.project import Function, Project, Variable
from loopscope.source.python.edit import CannotEdit, Module
from loopscope.source.python.loops import last_name, own_nodes, same

MILLISECOND = 0.001
LENGTHS = dict.fromkeys(("tick", "tick_busy_loop", "get_time"), MILLISECOND)
LENGTHS |= dict.fromkeys(("get_frame_time", "GetFrameTime", "getDt", "get_dt"), 1.0)
"""Calls that give a frame's length, with the seconds in their unit."""
MOMENTS = {"get_ticks": MILLISECOND, "time": 1.0, "perf_counter": 1.0, "monotonic": 1.0}
ENGINE_FIELDS = ("time.dt", "globalClock.dt")
STAR_IMPORTS = {"ursina": "time.dt", "pyray": "get_frame_time()"}
MOST_HOPS = 8  # of assignments and calls that the frame's time is followed through

Key = tuple[ast.AST | None, str]
"""A variable's scope and name. A field has no scope."""


class FrameTime(NamedTuple):
    text: str
    unit: float
    """In seconds."""


class FrameTimes:
    def __init__(self, project: Project, home_seconds: float = 1 / 60) -> None:
        """`home_seconds` is the length of a frame at home."""
        self._project, self._home_seconds = project, home_seconds
        self._units: dict[Key, float] = {}
        self._passed: dict[Function, FrameTime | None] = {}
        for function, _ in updates(project):
            for parameter in project.parameters(function)[:1]:
                self._units[function, parameter.arg] = 1.0
        if project.calls["Runner"]:
            for call in (*project.calls["run"], *project.calls["tick"]):
                self._follow_runner(call)
        for _ in range(MOST_HOPS):
            known = len(self._units)
            for node in project.nodes:
                self._follow(node)
            if len(self._units) == known:
                break

    def __bool__(self) -> bool:
        return bool(self._units) or any(map(_is_engine_field, self._project.uses["dt"]))

    def unit(self, node: ast.AST) -> float | None:
        """The seconds in one unit of an expression, if it is the frame's time."""
        project = self._project
        if isinstance(node, Variable):
            return 1.0 if _is_engine_field(node) else self._units.get(self._key(node))
        if isinstance(node, ast.Call):
            if last_name(node) in ("min", "max", "float"):
                return next(filter(None, map(self.unit, node.args)), None)
            return LENGTHS.get(last_name(node))
        if not isinstance(node, ast.BinOp):
            return None
        if isinstance(node.op, ast.Sub):
            return self._unit_of_difference(node)
        unit, scale = self.unit(node.left), project.value(node.right)
        # `SPEED * dt` is a distance, but a clock's reading times a constant is still a time.
        is_conversion = not isinstance(node.left, Variable) or scale in (1000, MILLISECOND)
        if unit and scale and is_conversion and isinstance(node.op, ast.Mult | ast.Div):
            return unit * scale if isinstance(node.op, ast.Div) else unit / scale
        return None

    def within(self, node: ast.AST) -> list[Variable]:
        """Each place where a node reads the frame's time."""
        found = (each for each in ast.walk(node) if isinstance(each, Variable))
        return [each for each in found if isinstance(each.ctx, ast.Load) and self.unit(each)]

    def at(self, node: ast.expr | ast.stmt) -> FrameTime:
        """The frame's time as this place can name it. If it cannot, it is passed down to it."""
        project, function = self._project, self._project.function(node)
        scopes = [
            each for each in project.ancestors(node) if isinstance(each, Function | ast.Module)
        ]
        for scope in scopes:
            for (holder, name), unit in reversed(self._units.items()):
                if holder is scope and self._is_set_by(node, scope, name):
                    return FrameTime(name, unit)
            if scope is function and (found := self._field(function)):
                return found
        if text := _from_engine(project.module(node)):
            return FrameTime(text, 1.0)
        if function is None:
            raise CannotEdit("the frame's time is not known here")
        return self._pass_to(function)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """As the project's, and it forgets the parameters that were taken back."""
        passed = dict(self._passed)
        try:
            with self._project.all_or_nothing():
                yield
        except CannotEdit:
            self._passed = passed
            raise

    def tuned(self, near: ast.AST, unit: float) -> str:
        """The name of a constant for the home frame's length, in a given unit."""
        value = f"{self._home_seconds / unit:.6g}"
        if not math.isclose(float(value) * unit, self._home_seconds):
            value = f"{1 / unit:.6g} / {1 / self._home_seconds:.6g}"
        name = "TUNED_DT_MS" if unit == MILLISECOND else "TUNED_DT"
        why = "the frame time that the game was tuned at"
        return self._project.constant(near, name, value, why)

    def freeze(self, statement: ast.stmt) -> bool:
        """Give a statement the home frame's length, if it reads the frame's time."""
        uses = self.within(statement)
        for use in uses:
            self._project.module(use).replace(use, self.tuned(use, self.unit(use) or 1.0))
        return bool(uses)

    def _key(self, variable: Variable) -> Key:
        if isinstance(variable, ast.Attribute):
            return None, variable.attr
        writes = self._project.writes(variable)
        function = self._project.function(variable)
        is_parameter = function and variable.id in (each.arg for each in function.args.args)
        if is_parameter or not writes:
            return function, variable.id
        scopes = [self._project.scope(each) for each in writes]
        return next(
            (each for each in scopes if isinstance(each, ast.Module)), scopes[0]
        ), variable.id

    def _follow_runner(self, call: ast.Call) -> None:
        """Our own `Runner` gives milliseconds to a function, or to an object's `update`."""
        project = self._project
        for engine in call.args[:1]:
            if isinstance(engine, ast.Lambda):
                for parameter in engine.args.args[:1]:
                    self._units[project.function(call), parameter.arg] = MILLISECOND
                continue
            made = project.classes.get(last_name(project.definition(engine) or engine))
            methods = [each for each in project.functions["update"] if project.parent(each) is made]
            for function in methods or project.functions[last_name(engine)]:
                for parameter in project.parameters(function)[:1]:
                    self._units[function, parameter.arg] = MILLISECOND

    def _follow(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign):
            for target, value in _pairs(node):
                if isinstance(target, Variable) and (unit := self.unit(value)):
                    self._units.setdefault(self._key(target), unit)
        elif isinstance(node, ast.Call):
            for index, argument in enumerate(node.args):
                if unit := self.unit(argument):
                    for callee in self._project.callees(node):
                        for parameter in self._project.parameters(callee)[index : index + 1]:
                            self._units.setdefault((callee, parameter.arg), unit)

    def _unit_of_difference(self, node: ast.BinOp) -> float | None:
        """For `now - last`, where `last` is set from the clock on every frame."""
        module = self._project.module(node)
        now = self._project.definition(node.left) or node.left
        block = module.block(module.statement(node))
        targets = [each for s in block if isinstance(s, ast.Assign) for each, _ in _pairs(s)]
        is_renewed = any(same(each, node.right) for each in targets)
        return MOMENTS.get(last_name(now)) if is_renewed and isinstance(now, ast.Call) else None

    def _is_set_by(self, node: ast.expr | ast.stmt, scope: ast.AST, name: str) -> bool:
        if scope is not self._project.scope(node):
            return True
        uses = (each for each in own_nodes(scope) if isinstance(each, ast.Name | ast.arg))
        return any(
            getattr(each, "arg", last_name(each)) == name and each.lineno < node.lineno
            for each in uses
        )

    def _field(self, function: Function) -> FrameTime | None:
        """Such as `self.game.dt`, if this class has a `self.game`."""
        project, owner = self._project, self._project.owner(function)
        family, known = [owner] if owner else [], set()
        for member in family:
            bases = [project.classes.get(last_name(base)) for base in member.bases]
            family += [base for base in bases if base and base not in family]
            known |= {ast.unparse(n) for n in ast.walk(member) if isinstance(n, ast.Attribute)}
        for (scope, name), unit in self._units.items():
            for use in project.uses[name] if scope is None else ():
                text = ast.unparse(use)
                if text.startswith("self.") and (text in known or text.rpartition(".")[0] in known):
                    return FrameTime(text, unit)
        return None

    def _pass_to(self, function: Function) -> FrameTime:
        """Add a parameter to a function and its namesakes, and an argument to their calls."""
        project = self._project
        if function in self._passed:
            if (known := self._passed[function]) is None:
                raise CannotEdit(f"{function.name} cannot be given the frame's time")
            return known
        calls = project.callers(function)
        group = list(dict.fromkeys(each for call in calls for each in project.callees(call)))
        calls = list(dict.fromkeys(call for each in group for call in project.callers(each)))
        self._passed.update(dict.fromkeys([function, *group]))
        is_handed_on = any(
            getattr(project.parent(use), "func", None) is not use
            for use in project.uses[function.name]
        )
        if not calls or is_handed_on or any(call.keywords for call in calls):
            raise CannotEdit(f"not every call of {function.name} is known")
        if any(each.args.defaults or each.args.vararg or each.decorator_list for each in group):
            raise CannotEdit(f"{function.name} cannot take one more parameter")
        outer = [call for call in calls if project.function(call) not in group]
        given = {call: self.at(call) for call in outer}
        if len({each.unit for each in given.values()}) != 1:
            raise CannotEdit("the frame's time has several units")
        first = given[outer[0]]
        passed = FrameTime(first.text.rpartition(".")[2], first.unit)
        if any(last_name(node) == passed.text for each in group for node in own_nodes(each)):
            raise CannotEdit(f"{function.name} has a {passed.text} of its own")
        for call in calls:
            project.module(call).add_argument(call, given.get(call, passed).text)
        for each in group:
            project.module(each).add_argument(each, passed.text)
            self._passed[each] = passed
        return passed


def _from_engine(module: Module) -> str | None:
    """How a file can ask its engine for the frame's time, from anywhere."""
    for node in module.nodes:
        if isinstance(node, Variable) and _is_engine_field(node):
            return module.text(node)
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            if text := STAR_IMPORTS.get(node.module or ""):
                return text
        elif isinstance(node, ast.alias) and node.name == "pyray":
            return f"{node.asname or node.name}.get_frame_time()"
    return None


def _is_engine_field(node: Variable) -> bool:
    return (
        isinstance(node, ast.Attribute) and node.attr == "dt" and ast.unparse(node) in ENGINE_FIELDS
    )


def _pairs(statement: ast.Assign) -> list[tuple[ast.expr, ast.expr]]:
    target, value = statement.targets[0], statement.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return list(zip(target.elts, value.elts, strict=False))
    return [(target, value)]
