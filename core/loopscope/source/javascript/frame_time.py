"""Which expressions hold the length of the frame, and in what unit."""

import re
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.project import (
    Project,
    Symbol,
    is_name,
    last_name_called,
    value_of,
)
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    arguments,
    bare,
    enclosing,
    field,
    last_name,
    name_of,
    operator,
    parts,
    text,
    walk,
)

# Limits that keep the search short in a minified engine, where every name is everywhere.
FURTHEST = 10  # names between a clock and its use
MOST_WRITES = 12

# A unit is given as the milliseconds in it.
MILLISECONDS, SECONDS, FRAMES = 1.0, 1000.0, 1000 / 60


class Time(NamedTuple):
    is_delta: bool
    """The time since the last frame. Otherwise it is a reading of a clock."""
    unit: float


NOW, DELTA_MS, DELTA_SECONDS = (
    Time(False, MILLISECONDS),
    Time(True, MILLISECONDS),
    Time(True, SECONDS),
)
_CALLS = {
    **dict.fromkeys(("now", "getTime", "millis"), NOW),
    **dict.fromkeys(("getDelta", "dt"), DELTA_SECONDS),
    "getDeltaTime": DELTA_MS,
    "getElapsedTime": Time(False, SECONDS),
}
_KEEP_UNIT = ("min", "max", "clamp", "floor", "round", "abs")
_ENGINE_FIELDS = re.compile(r"(\.deltaMS|\.elapsedMS|\.loop\.delta|^(p5?\.)?deltaTime)$")
_PIXI_FRAMES = re.compile(r"(?i)(ticker|time)\.deltaTime$")
ANIMATION_FRAME = r"(?i:\w*request\w*anim\w*frame|raf|setAnimationLoop)"
_SCHEDULERS = (
    r"(Frame|AnimationLoop|raf|rAF|RAF|icker(\.shared)?\.add|useTick|Timeout|Interval|RenderLoop)"
    r"(?=\s*\()"
)
# The parameters of a callback, by the call that it is given to.
_CALLBACKS: dict[str, tuple[Time | None, ...]] = {
    ANIMATION_FRAME: (NOW,),
    r"useFrame": (None, DELTA_SECONDS),
    r"useTick|(?i:.*ticker(\.shared)?\.add)": (Time(True, FRAMES),),
}
ENGINE_METHODS = ("update", "preUpdate", "onPreUpdate", "onPostUpdate")
"""Phaser and Excalibur call these with the frame's milliseconds as the second argument."""


class FrameTimes:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._known: dict[tuple[Symbol, str], Time | None] = {}
        self._depth = 0

    def unit(self, node: Node) -> float | None:
        """The unit of an expression that is the frame's length. None for any other."""
        time = self._time(node)
        return time.unit if time and time.is_delta else None

    def is_clock(self, node: Node) -> bool:
        time = self._time(node)
        return time is not None and not time.is_delta

    def is_timed(self, node: Node, depth: int = 3) -> bool:
        """Whether it grows with the frame's length, also by way of locals and parameters."""
        project = self.project
        for each in walk(node):
            if self.unit(each):
                return True
            if depth and each.type == "identifier" and project.is_local(each, enclosing(each)):
                sources = project.passed(each) if project.is_parameter(each) else []
                sources += filter(None, map(value_of, project.writes(each)))
                if any(self.is_timed(source, depth - 1) for source in sources):
                    return True
        return False

    def _time(self, node: Node) -> Time | None:
        node = bare(node)
        if is_name(node):
            return self._named(node)
        if node.type == "call_expression":
            return self._returned(node)
        if node.type == "new_expression":
            return NOW if text(field(node, "constructor")) == "Date" else None
        if node.type == "binary_expression":
            return self._combined(field(node, "left"), operator(node), field(node, "right"))
        if node.type == "ternary_expression":
            return self._first(parts(node)[1:])
        return self._first(parts(node)) if operator(node) == "+" else None

    def _first(self, nodes: list[Node]) -> Time | None:
        return next(filter(None, map(self._time, nodes)), None)

    def _returned(self, call: Node) -> Time | None:
        if own := self.project.callees(call):
            body = field(own[0], "body")
            key = (f"{self.project.file_of(body)}:{body.start_byte}", "")
            if key not in self._known:
                self._known[key] = None
                returns = [n for n in walk(body, FUNCTIONS) if n.type == "return_statement"]
                self._known[key] = self._first(
                    [v for each in returns for v in parts(each)] or [body]
                )
            if self._known[key] or last_name_called(call) not in _KEEP_UNIT:
                return self._known[key]
        name = last_name_called(call)
        return self._first(arguments(call)) if name in _KEEP_UNIT else _CALLS.get(name)

    def _combined(self, left: Node, sign: str, right: Node) -> Time | None:
        if sign in ("||", "??"):
            return self._first([left, right])
        if sign == "*" and not self._time(left):
            left, right = right, left
        if sign not in ("-", "*", "/") or not (time := self._time(left)):
            return None
        if sign == "-":
            return Time(True, time.unit) if not time.is_delta and self._is_renewed(right) else None
        factor = self.project.constant(right)
        if not factor or factor < 0:
            return None
        unit = time.unit * factor if sign == "/" else time.unit / factor
        # `speed * dt` is a distance, even where the speed is a constant.
        usual = (each for each in (MILLISECONDS, SECONDS, FRAMES) if abs(unit / each - 1) < 0.05)
        return Time(time.is_delta, unit) if any(usual) else None

    def _is_renewed(self, earlier: Node) -> bool:
        """Whether the same function stores it: that tells `now - last` from `now - start`."""
        names = (each for each in walk(earlier) if is_name(each))
        writes = (write for name in names for write in self.project.writes(name))
        return any(enclosing(write) == enclosing(earlier) for write in writes)

    def _named(self, node: Node) -> Time | None:
        symbol = self.project.symbol(node)
        key = (symbol, text(node) if isinstance(symbol, str) else "")
        if key in self._known:
            return self._known[key]
        writes = self.project.writes(node)
        if self._depth > FURTHEST or len(writes) > MOST_WRITES:
            return None
        self._known[key] = None
        self._depth += 1
        if self.project.is_parameter(node):
            self._known[key] = self._given(node)
        elif not writes and _PIXI_FRAMES.search(text(node)):
            self._known[key] = Time(True, FRAMES)
        elif not writes and _ENGINE_FIELDS.search(text(node)):
            self._known[key] = DELTA_MS
        # In order, since a later write may change the unit, as `dt /= 1000` does.
        for write in writes:
            sign = operator(write).removesuffix("=")
            if value := value_of(write):
                self._known[key] = self._time(value) or self._known[key]
            elif sign in ("*", "/"):
                scaled = self._combined(field(write, "left"), sign, field(write, "right"))
                self._known[key] = scaled or self._known[key]
        if any(operator(write) in ("+=", "++") for write in writes):
            self._known[key] = None  # a sum
        self._depth -= 1
        return self._known[key]

    def _given(self, parameter: Node) -> Time | None:
        project = self.project
        function, index = project.position(parameter)
        if time := self._first(project.passed(parameter)[:MOST_WRITES]):
            return time
        given = self._registered.get(function, ())
        if (
            not given
            and name_of(function) in ENGINE_METHODS
            and self.engine in ("phaser", "excalibur")
        ):
            given = (None, DELTA_MS)
        return given[index] if index < len(given) else None

    @cached_property
    def _registered(self) -> dict[Node, tuple[Time | None, ...]]:
        return {
            function: given
            for pattern, given in _CALLBACKS.items()
            for call in self.calls_of(pattern)
            for function in self.project.functions(arguments(call)[0])
        }

    @cached_property
    def _scheduling(self) -> list[Node]:
        calls = (enclosing(name, {"call_expression"}) for name in self.project.search(_SCHEDULERS))
        return [call for call in dict.fromkeys(calls) if call and arguments(call)]

    def calls_of(self, pattern: str) -> list[Node]:
        """The calls of those functions that schedule frames and that match."""
        called = {call: field(call, "function") for call in self._scheduling}
        spellings = {call: (last_name(each), text(each)[-100:]) for call, each in called.items()}
        return [call for call in called if any(re.fullmatch(pattern, n) for n in spellings[call])]

    @cached_property
    def engine(self) -> str:
        """The engine whose own frame time the game can use, if it has one."""
        marks = {
            "phaser": r"Phaser\.|[\"']phaser[\"']",
            "excalibur": r"[\"']excalibur[\"']|\bex\.Engine\b",
            "kaplay": r"\b(kaplay|kaboom)\(",
            "p5": r"createCanvas\(",
        }
        return next((name for name, mark in marks.items() if any(self.project.search(mark))), "")
