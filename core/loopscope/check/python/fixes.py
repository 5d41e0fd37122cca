"""Rewrites a faulty statement, so that the game plays everywhere as it does in the reference.

Comments at the top of a fix say what else it needs, and which lines it replaces.
"""

import ast
import copy
import re
from collections.abc import Iterable

from loopscope.check.python.counters import must_be_whole
from loopscope.check.python.expressions import chance_of, unrounded
from loopscope.check.python.source import (
    Function,
    Source,
    called,
    last_name,
    mentions_time,
    reads,
    targets,
)

RECT_POINTS = {"center", "topleft", "topright", "bottomleft", "bottomright", "midtop", "midbottom"}
# Where each engine gives the frame's time.
DELTA_SOURCES = {
    "pygame": ", as from: {} = clock.tick(...) / 1000",
    "pygame-ce": ", as from: {} = clock.tick(...) / 1000",
    "Pygame Zero": ", as from: def update({})",
    "arcade": ": on_update's delta_time",
    "pyglet": ", which pyglet gives to each scheduled function",
}


class Fixer:
    def __init__(
        self, source: Source, statement: ast.stmt, delta_name: str, fps: float, engine: str
    ) -> None:
        self._source, self._statement = source, statement
        self._delta_name, self._fps = delta_name, round(fps)
        self._dt = delta_name or ("frame_time" if _has_constant_dt(source) else "dt")
        self._delta_source = DELTA_SOURCES.get(engine, "").format(self._dt)
        self._frames = f"{self._dt} * {self._fps}"
        """How many of the reference's frames this one is worth."""

    def scaled(self, drops_fractions: bool) -> str:
        """For a statement that adds an amount."""
        statement = self._statement
        if drops_fractions:
            return self.carried(f" * {self._frames}") or self.in_steps()
        if isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Add | ast.Sub):
            return self._replacing(statement.value, self._times_frames(statement.value))
        for node in self._operations_on_target(ast.Add, ast.Sub):
            return self._replacing(node.right, self._times_frames(node.right))
        return self.in_steps()

    def damped(self) -> str | None:
        """For one that keeps a share, or closes a share of a gap."""
        statement, power = self._statement, f"** ({self._frames})"
        if isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Mult | ast.Div):
            return self._replacing(statement.value, f"({_text(statement.value)}) {power}")
        for node in self._operations_on_target(ast.Mult, ast.Div):
            if isinstance(statement, ast.Assign) and node is statement.value:
                return self._replacing(node.right, f"({_text(node.right)}) {power}")
        target = "".join(targets(statement)[:1])
        for each in ast.walk(statement):
            if isinstance(each, ast.Call) and "lerp" in called(each) and each.args:
                return self._replacing(each.args[-1], f"1 - (1 - ({_text(each.args[-1])})) {power}")
            if isinstance(each, ast.BinOp) and isinstance(each.op, ast.Mult | ast.Div):
                gap, share = (
                    (each.left, each.right) if reads(each.left, target) else (each.right, each.left)
                )
                if reads(gap, target) and not reads(share, target):
                    kept = f"1 - {'1 / ' if isinstance(each.op, ast.Div) else ''}({_text(share)})"
                    return self._replacing(each, f"({_text(gap)}) * (1 - ({kept}) {power})")
        return None

    def carried(self, scale: str = "") -> str | None:
        """For one that moves by whole pixels."""
        statement = self._statement
        if isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Add | ast.Sub):
            name = last_name(statement.target)
            if name in RECT_POINTS:
                steps, rests = self._carry_both([statement.value], scale)
                pixels = "pygame.Vector2(pixels_x, pixels_y)"
            else:
                rests, pixels = [self._kept("rest")], "int(pixels)"
                steps = [_carry("pixels", rests[0], _text(unrounded(statement.value)), scale)]
            return self._fix([*steps, _swapped(statement, statement.value, pixels)], rests)
        for call in ast.walk(statement):
            if isinstance(call, ast.Call) and called(call) in ("move", "move_ip") and call.args:
                steps, rests = self._carry_both(call.args, scale)
                moved = _swapped(statement, call, f"{_text(call.func)}(pixels_x, pixels_y)")
                return self._fix([*steps, moved], rests)
        return None

    def _carry_both(self, given: list[ast.expr], scale: str) -> tuple[list[str], list[str]]:
        """`given` is two amounts, or a pair of them."""
        parts = given if len(given) > 1 else getattr(given[0], "elts", [])
        amounts = [_text(unrounded(each)) for each in parts]
        amounts = amounts or [f"({_text(given[0])})[{axis}]" for axis in (0, 1)]
        rests = [self._kept(f"{axis}_rest") for axis in "xy"]
        each_axis = zip(("pixels_x", "pixels_y"), rests, amounts, strict=False)
        return [_carry(*axis, scale) for axis in each_axis], rests

    def mean_speed(self) -> str | None:
        """For `y += vy * dt`, beside a `vy += gravity * dt`."""
        statement = self._statement
        for other in ast.walk(self._source.scope(statement)):
            is_gravity = isinstance(other, ast.AugAssign) and mentions_time(
                other.value, self._delta_name
            )
            if not (isinstance(other, ast.AugAssign) and is_gravity) or other is statement:
                continue
            speed = _text(other.target)
            for node in ast.walk(getattr(statement, "value", statement)):
                if isinstance(node, ast.expr) and _text(node) == speed:
                    is_ahead = other.lineno < statement.lineno
                    sign = "-" if is_ahead == isinstance(other.op, ast.Add) else "+"
                    return self._replacing(node, f"{speed} {sign} ({_text(other.value)}) / 2")
        return None

    def counted(self) -> str:
        """For a count of frames. One that is tested for an exact value has to stay whole."""
        statement = self._statement
        name = last_name(_parse(targets(statement)[0])) if targets(statement) else ""
        if not must_be_whole(name, self._source):
            return self.scaled(drops_fractions=False)
        block = self._source.neighbours(statement)
        first = last = block.index(statement)
        while last + 1 < len(block) and isinstance(
            test := getattr(block[last + 1], "test", None), ast.expr
        ):
            if name not in map(last_name, ast.walk(test)):
                break
            last += 1
        return self.in_steps(block[first : last + 1])

    def odds(self) -> str | None:
        """For a condition that draws a random number."""
        for node in ast.walk(getattr(self._statement, "test", self._statement)):
            test = self._with_draw(node) if isinstance(node, ast.Compare) else node
            if (
                isinstance(test, ast.Compare)
                and called(test.left) == "random"
                and isinstance(test.ops[0], ast.Lt | ast.LtE)
            ):
                return self._replacing(test.comparators[0], self._times_frames(test.comparators[0]))
            if isinstance(test, ast.Compare | ast.UnaryOp) and (chance := chance_of(test)):
                odds = f"{self._frames} * {chance}".replace(" * 1 / ", " / ")
                needs = "" if "random." in _text(test) else "# With: import random\n"
                return needs + self._replacing(node, f"random.random() < {odds}")
        return None

    def _with_draw(self, test: ast.Compare) -> ast.Compare:
        """With the draw in place of its name, unless other branches share the number drawn."""
        name = _text(test.left)
        if not (draw := self._source.definition(name, self._statement)):
            return test
        block = self._source.neighbours(draw)
        rest = (node for each in block[block.index(draw) + 1 :] for node in ast.walk(each))
        is_shared = sum(isinstance(node, ast.Name) and node.id == name for node in rest) > 1
        return test if is_shared else ast.Compare(draw.value, test.ops, test.comparators)

    def in_steps(self, statements: Iterable[ast.stmt] = ()) -> str:
        """For anything else: run it once for each of the reference's frames that is due."""
        block = list(statements) or [self._statement]
        due = self._kept("due")
        body = [f"    {line}" for each in block for line in _text(each).splitlines()]
        loop = [
            f"{due} += {self._dt}",
            f"while {due} >= 1 / {self._fps}:",
            f"    {due} -= 1 / {self._fps}",
        ]
        return self._fix([*loop, *body], [due], block[-1].end_lineno)

    def untimed(self) -> str | None:
        """For a speed that was multiplied by the frame's time, as only a distance should be."""
        for node in ast.walk(self._statement):
            if isinstance(node, ast.Name | ast.Attribute) and _text(node) == self._dt:
                return self._replacing(node, f"1 / {self._fps}")
        return None

    def real_delta(self) -> str:
        """For a line that is right, but is given a constant for the frame's time."""
        return f"# Its time step is a constant. Give it the frame's real time{self._delta_source}"

    def keeping_rest(self, timer: ast.expr, period: ast.expr) -> str:
        """For a timer that is set back to zero, and so loses the time by which it ran over."""
        return self._fix([f"{_text(timer)} -= {_text(period)}"], [], uses_delta=False)

    def _times_frames(self, amount: ast.expr) -> str:
        if isinstance(amount, ast.Tuple | ast.List):  # added to a vector; it cannot be multiplied
            return f"({', '.join(map(self._times_frames, amount.elts))},)"
        return self._frames if _text(amount) == "1" else f"({_text(amount)}) * {self._frames}"

    def _operations_on_target(self, *kinds: type) -> list[ast.BinOp]:
        own = targets(self._statement)
        found = (node for node in ast.walk(self._statement) if isinstance(node, ast.BinOp))
        return [node for node in found if isinstance(node.op, kinds) and _text(node.left) in own]

    def _kept(self, purpose: str) -> str:
        """A name for a value that has to last from frame to frame, unlike any other fix's."""
        statement = self._statement
        call = getattr(getattr(statement, "value", None), "func", None)
        subject = "".join(targets(statement)[:1]) or _text(
            getattr(call, "value", call or statement)
        )
        words = [word for word in re.findall(r"[A-Za-z]\w*", subject) if word != "self"]
        name = "_".join([*words[-2:], purpose])
        arguments = getattr(self._source.scope(statement), "args", None)
        is_method = arguments and [each.arg for each in arguments.args[:1]] == ["self"]
        if (each := self._loop_variable()) and words[:1] == [each] and len(words) > 2:
            return f"{each}.{name}"
        return f"self.{name}" if is_method else name

    def _loop_variable(self) -> str:
        """The name of the thing in hand, if the statement runs for each of several."""
        for node in self._source.ancestors(self._statement):
            if isinstance(node, ast.For) and reads(self._statement, _text(node.target)):
                return _text(node.target)
        return ""

    def _is_called_each_frame(self) -> bool:
        """Whether the statement is in a function that does not hold the game's loop itself."""
        around = self._source.ancestors(self._statement)
        first = next((each for each in around if isinstance(each, Function | ast.While)), None)
        return isinstance(first, Function)

    def _replacing(self, node: ast.AST, text: str) -> str:
        statement = self._statement
        lines = _swapped(statement, node, text).splitlines()
        if isinstance(statement, ast.If):  # only its first line changes
            if statement.body[0].lineno == statement.lineno:
                lines[0] += " " + "; ".join(map(_text, statement.body))
            is_elif = self._source.lines[statement.lineno - 1].lstrip().startswith("elif")
            return self._fix(
                [f"el{lines[0]}" if is_elif else lines[0]], [], statement.test.end_lineno
            )
        return self._fix(lines, [])

    def _fix(
        self,
        lines: list[str],
        kept: list[str],
        last_line: int | None = None,
        uses_delta: bool = True,
    ) -> str:
        first, last = self._statement.lineno, last_line or self._statement.end_lineno
        notes = []
        if uses_delta and not self._delta_name:
            notes.append(f"# {self._dt} is the frame's time in seconds{self._delta_source}")
        if kept:
            where = "in __init__" if kept[0].startswith("self.") else "before the loop"
            if each := self._loop_variable():
                where = f"and apart for each {each}"
            notes.append(f"# Once, {where}: {' = '.join(kept)} = 0.0")
            if where == "before the loop" and self._is_called_each_frame():
                lines = [f"global {', '.join(kept)}", *lines]
        if last != first:
            notes.append(f"# In place of lines {first} to {last}:")
        if not isinstance(self._statement, ast.If):
            before, after = self._source.beside(self._statement)
            indent = "    " if re.match(r"(if|elif|else|for|while)\b.*:", before) else ""
            head, colon, rest = before.rpartition(":") if indent else ("", "", before)
            lines = [indent + line for line in (rest.strip(), *lines, after) if line]
            lines[:0] = [head + colon] if indent else []
        return "\n".join([*notes, *lines])


def _has_constant_dt(source: Source) -> bool:
    """As in `dt = 1 / fps`."""
    for node in ast.walk(source.tree):
        match node:
            case ast.Assign([ast.Name("dt")], ast.BinOp(ast.Constant(), ast.Div())):
                return True
    return False


def _text(node: ast.AST) -> str:
    return ast.unparse(node)


def _parse(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _tidy(text: str) -> str:
    """Without the brackets that it does not need."""
    return _text(_parse(text))


def _carry(pixels: str, rest: str, amount: str, scale: str) -> str:
    total = _tidy(f"{rest} + ({amount}){scale}")
    return f"{pixels}, {rest} = divmod({total}, 1)"


def _swapped(statement: ast.stmt, node: ast.AST, text: str) -> str:
    """A statement's text, with one of its expressions replaced."""
    return _text(copy.deepcopy(statement, {id(node): _parse(text)}))
