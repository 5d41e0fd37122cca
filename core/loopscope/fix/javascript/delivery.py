"""Brings the frame's time to a line, by the game's own means and in its own unit."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.edit import Editor, number
from loopscope.source.javascript.frame_time import (
    ENGINE_METHODS,
    FRAMES,
    MILLISECONDS,
    SECONDS,
    FrameTimes,
)
from loopscope.source.javascript.loops import main_loops
from loopscope.source.javascript.project import call_given, last_name_called, owner_of, value_of
from loopscope.source.javascript.scopes import Binding
from loopscope.source.javascript.syntax import (
    CLASSES,
    FUNCTIONS,
    ancestors,
    arguments,
    enclosing,
    field,
    name_of,
    parameters,
    parts,
    target_of,
    text,
    walk,
)

_MEASURE = """\
const {pause} = 500; // a longer gap between frames is a pause
let {last} = -Infinity;

// The milliseconds since the last frame.
function {measure}() {{
  const now = performance.now();
  const elapsed = now - {last};
  {last} = now;
  return elapsed > {pause} ? {frame} : elapsed;
}}"""


class Delta(NamedTuple):
    code: str
    unit: float


class Delivery:
    """Raises ValueError where the time cannot be brought."""

    def __init__(self, times: FrameTimes, editor: Editor, rate: float) -> None:
        self._times, self._project, self._editor, self._rate = times, times.project, editor, rate
        self._loops = [each.function for each in main_loops(times)]
        self._added: dict[Node, Delta] = {}
        """The parameters that functions have been given, and the arguments that calls have."""

    def frames(self, line: Node) -> str:
        """Code for this frame's length, as a multiple of a frame at home."""
        delta = self._at(line, ())
        if delta.unit == SECONDS:
            return f"{delta.code} * {self._base_fps(line)}"
        one = self.one_frame(line, delta.unit)
        return delta.code if one == "1" else f"{delta.code} / {one}"

    def seconds(self, line: Node) -> str:
        delta = self._at(line, ())
        return (
            delta.code
            if delta.unit == SECONDS
            else f"{delta.code} / {number(SECONDS / delta.unit)}"
        )

    def one_frame(self, line: Node, unit: float) -> str:
        """Code for the length of a frame at home."""
        if unit == SECONDS:
            return f"1 / {self._base_fps(line)}"
        if math.isclose(unit, FRAMES, rel_tol=0.05):
            return number(round(1000 / self._rate / unit, 4))
        name = self._editor.fresh("FRAME_MS", "BASE_FRAME_MS")
        self._editor.declare(
            line,
            f"const {name} = 1000 / {number(self._rate)}; // the frame that the game is tuned for",
            name,
        )
        return name

    def _base_fps(self, line: Node) -> str:
        name = self._editor.fresh("BASE_FPS")
        self._editor.declare(
            line,
            f"const {name} = {number(self._rate)}; // the rate that the game is tuned for",
            name,
        )
        return name

    def _at(self, node: Node, callees: tuple[Node, ...]) -> Delta:
        functions = [each for each in ancestors(node) if each.type in FUNCTIONS]
        added = (self._added[each] for each in functions if each in self._added)
        for found in (self._locals(node), added, self._shared(node), self._engines(node)):
            if delta := next(found, None):
                return delta
        # An unnamed callback, as of `forEach`, sees the variables of the function around it.
        function = next(
            (each for each in functions if each in self._loops or not call_given(each)), None
        )
        if function is None or function in callees:
            raise ValueError("no frame leads to this line")
        if function in self._loops:
            self._added[function] = self._measure(function)
        elif self._times.engine == "excalibur" and not self._project.calls(function):
            self._added[function] = self._take_from_engine(function)
        else:
            self._added[function] = self._pass_to(function, (*callees, function))
        return self._added[function]

    def _locals(self, node: Node) -> Iterator[Delta]:
        project = self._project
        for scope in ancestors(node):
            if scope.type not in (*FUNCTIONS, "statement_block"):
                continue
            for each in reversed(project.scopes.declared(scope).values()):
                writes = project.scopes.writes(each)
                is_ready = each.kind == "parameter" or any(
                    w.end_byte <= node.start_byte for w in writes
                )
                is_visible = project.scopes.look_up(each.name, node) == each
                if is_ready and is_visible and (unit := self._times.unit(each.node)):
                    yield Delta(each.name, unit)

    def _shared(self, node: Node) -> Iterator[Delta]:
        """What the main loop keeps in a global or a field."""
        project = self._project
        code = (each for loop in self._loops for each in project.reach(loop))
        for write in (each for each in code if each.type == "assignment_expression"):
            target = target_of(write)
            root = next(each for each in walk(target) if not parts(each))
            if root.type == "this":
                is_visible = owner_of(write) == owner_of(node) != "" and _keeps_this(node)
            else:
                symbol, here = project.symbol(root), project.scopes.look_up(text(root), node)
                is_global = not isinstance(symbol, Binding) or self._editor.is_global(symbol)
                is_visible = here == symbol or (here is None and is_global)
            if (
                is_visible
                and self._times.unit(value_of(write) or write)
                and (unit := self._times.unit(target))
            ):
                yield Delta(text(target), unit)

    def _engines(self, node: Node) -> Iterator[Delta]:
        project, engine = self._project, self._times.engine
        if engine == "p5" and any(
            project.symbol(n) == "createCanvas" for n in project.mentions("createCanvas")
        ):
            yield Delta("deltaTime", MILLISECONDS)
        elif engine == "kaplay":
            calls = (
                n
                for outer in ancestors(node)
                for n in walk(outer)
                if last_name_called(n) in ("add", "vec2", "pos", "sprite", "scene", "dt")
            )
            holders = (text(field(call, "function")).rpartition(".")[0] for call in calls)
            known = (each for each in holders if not each or self._is_kaplay(each, node))
            yield from (Delta(f"{each}.dt()".lstrip("."), SECONDS) for each in known)
        elif engine == "phaser" and _keeps_this(node) and (owner := enclosing(node, CLASSES)):
            base = next((text(each) for each in parts(owner) if each.type == "class_heritage"), "")
            if re.search(r"\bScene$", base):
                yield Delta("this.game.loop.delta", MILLISECONDS)
            elif "Phaser." in base or "this.scene." in text(owner):
                yield Delta("this.scene.game.loop.delta", MILLISECONDS)

    def _is_kaplay(self, name: str, node: Node) -> bool:
        binding = self._project.scopes.look_up(name, node)
        made = self._project.definition(binding.node) if binding else node
        is_handed_in = binding is not None and binding.kind in ("import", "parameter")
        return last_name_called(made) in ("kaplay", "kaboom") or (is_handed_in and name == "k")

    def _name_in(self, function: Node, wish: str = "dt") -> str:
        is_taken = re.search(rf"\b{wish}\b", text(function))
        return self._editor.fresh("frameTime") if is_taken else wish

    def _measure(self, loop: Node) -> Delta:
        editor, body = self._editor, field(loop, "body")
        if body.type != "statement_block" or len(self._added.keys() & set(self._loops)):
            raise ValueError("the loop has no place for a clock")
        name, measure = self._name_in(loop), editor.fresh("measureFrame")
        frame = self.one_frame(loop, MILLISECONDS)
        names = {"pause": editor.fresh("PAUSE_MS"), "last": editor.fresh("lastFrameTime")}
        editor.declare(loop, _MEASURE.format(measure=measure, frame=frame, **names))
        editor.insert_before(parts(body)[0], f"const {name} = {measure}();")
        return Delta(name, MILLISECONDS)

    def _take_from_engine(self, method: Node) -> Delta:
        if name_of(method) not in ENGINE_METHODS or len(parameters(method)) > 1:
            raise ValueError("the engine does not hand this function the time")
        if not parameters(method):
            kind = "ex.Engine" if self._project.scopes.look_up("ex", method) else "unknown"
            self._editor.add_parameter(method, "_engine", kind)
        self._editor.add_parameter(method, name := self._name_in(method, "elapsed"))
        return Delta(name, MILLISECONDS)

    def _pass_to(self, function: Node, callees: tuple[Node, ...]) -> Delta:
        """Give a function one more parameter, and each of its calls the argument."""
        project, editor = self._project, self._editor
        possible = project.calls(function)
        calls = [call for call in possible if len(project.callees(call)) == 1] or possible
        if any(len(arguments(n)) != len(parameters(f)) for n in calls for f in project.callees(n)):
            raise ValueError(f"the calls of {name_of(function)} leave out arguments")
        in_frames = {each for loop in self._loops for each in project.reach(loop)} or set(calls)
        given = {
            call: self._added.get(call) or self._at(call, callees)
            for call in calls
            if call in in_frames
        }
        if len(units := {each.unit for each in given.values()}) != 1:
            raise ValueError("its callers do not all have the time in one unit")
        unit = units.pop()
        for call in (each for each in calls if each not in self._added):
            # A call from outside the loop, as when a level is set up, is worth one frame as before.
            self._added[call] = given.get(call) or Delta(self.one_frame(call, unit), unit)
            editor.add_argument(call, self._added[call].code)
        wish = next(iter(given.values())).code
        name = self._name_in(function, wish if wish.isidentifier() else "dt")
        # A call that may be of another function with this name is left as it is.
        default = self.one_frame(function, unit) if calls != possible else ""
        editor.add_parameter(function, name, default=default)
        return Delta(name, unit)


def _keeps_this(node: Node) -> bool:
    """Whether `this` is the method's own here, and not that of a callback."""
    function = enclosing(node, FUNCTIONS - {"arrow_function"})
    return function is None or call_given(function) is None
