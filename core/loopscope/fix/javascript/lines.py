"""The cure for a game that goes by time, with some lines that do not.

Each line is rewritten so that it gives exactly what it gave before, in a frame of the home length.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from loopscope.fix.javascript.delivery import Delivery
from loopscope.source.javascript.edit import Editor, as_factor, number, statement_of
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.loops import addition, comparisons
from loopscope.source.javascript.project import call_given, is_name, last_name_called, write_of
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    ancestors,
    arguments,
    bare,
    contains,
    enclosing,
    field,
    last_name,
    operator,
    parts,
    text,
    walk,
)
from loopscope.source.javascript.values import Values, receiver, same_as, spelling, value_of
from loopscope.source.javascript.vocabulary import LIMITS, RANDOM_CALL
from loopscope.source.javascript.writes import Write

IsOwn = Callable[[Node], bool]
Term = tuple[int, Node]
"""A part of a sum with its sign, or of a product with its power."""

_ROUNDING = ("floor", "ceil", "round", "trunc", "parseInt")
_LERPS = ("lerp", "slerp", "Linear", "mix", "Lerp")
_MULTIPLYING = (
    "scale",
    "mult",
    "multiplyScalar",
    "scaleEqual",
    "scaleInPlace",
    "div",
    "divideScalar",
)
_ADDING = ("add", "sub", "subtract", "addEqual", "addInPlace")
_TESTS = ("if_statement", "ternary_expression", "switch_statement")


class Lines:
    def __init__(self, times: FrameTimes, faults: Sequence[Write], rate: float) -> None:
        self._times, self._project = times, times.project
        self.editor = Editor(times.project)
        self._delivery = Delivery(times, self.editor, rate)
        self._values = Values(times.project.scopes)
        self._faults, self._rate = faults, rate
        self._done: set[Node] = set()
        self._named: dict[tuple[Node | None, str], str] = {}

    def apply(self) -> int:
        """Returns how many of the lines could be rewritten."""
        fixed = 0
        for write in sorted(self._faults, key=lambda each: each.node.start_byte):
            saved = self.editor.save(), self._delivery.save(), set(self._done), dict(self._named)
            try:
                self._rewrite(write)
                fixed += self.editor.save() != saved[0]
            except ValueError:  # the line is left, and the proof says so
                self.editor.restore(saved[0])
                self._delivery.restore(saved[1])
                self._done, self._named = saved[2:]
        return fixed

    def _rewrite(self, write: Write) -> None:
        is_own = same_as(write.terms[0] if write.terms else write.target)
        if write.kind == "odds":
            self._odds(write.node)
        elif write.value and (rounding := next(self._roundings(write.value), None)):
            self._unround(rounding)
        elif write.kind in ("assignment", "copy") and write.form != "set":
            self._write(write.node, is_own)
            self._movements_by(write)
        elif write.kind == "assignment" and write.value and self._times.is_timed(write.value):
            self.editor.replace(write.value, self._at_home(write.value))  # a one-off push
        elif write.kind == "method":
            self._method(write.node)
        elif write.kind == "setter":
            for term in write.terms:
                values = (
                    each
                    for each in arguments(write.node)
                    if self._values.reads(each, same_as(term))
                )
                self._value(next(values), same_as(term))
        elif write.kind == "hook" and write.value:
            function = enclosing(write.value)
            is_updater = function and contains(write.node, function)
            self._value(
                write.value,
                same_as(next(n for n in walk(function) if n.type == "identifier"))
                if function and is_updater
                else is_own,
            )
        elif write.kind == "style":
            value = arguments(write.node)[-1]
            sums = [each for each in walk(value) if operator(each) in ("+", "-")]
            self._add(_terms(sums[0])[1:] if sums else [(1, value)], lambda _: False)
        else:
            raise ValueError(f"a {write.kind} has no rewrite")

    def _write(self, node: Node, is_own: IsOwn) -> None:
        if node in self._done:
            return
        self._done.add(node)
        sign, value = operator(node), value_of(node)
        if node.type == "update_expression" or (sign in ("+=", "-=") and text(value) == "1"):
            self._count(node)
        elif sign in ("+=", "-=") and value:
            terms = _terms(value, 1 if sign == "+=" else -1)
            self._add(terms, is_own, whole=value)
        elif sign in ("*=", "/=") and value:
            self.editor.replace(value, self._power(self._at_home(bare(value)), node))
        elif node.type in ("pair", "shorthand_property_identifier"):
            self._value(parts(node)[-1] if parts(node) else node, is_own)
        elif value and not sign:
            self._value(value, is_own)
        else:
            raise ValueError(f"{sign} has no rewrite")

    def _value(self, value: Node, is_own: IsOwn) -> None:
        """The new value of something, worked out from the old."""
        value = bare(value)
        name, sign = last_name_called(value), operator(value)
        if is_own(value) or not self._values.reads(value, is_own):
            return
        if writes := self._values.local_writes(value):
            for write in writes:
                self._write(write, lambda node: is_own(node) or spelling(node) == spelling(value))
        elif name in _ROUNDING or sign in ("|", "&", ">>"):
            raise ValueError("a part of a step would be rounded away")
        elif sign in ("+", "-") and any(each.type == "string" for each in parts(value)):
            self._value(parts(value)[0], is_own)
        elif sign in ("+", "-") and value.type == "binary_expression":
            self._sum(value, is_own)
        elif sign in ("*", "/"):
            self._decay(value, is_own)
        elif name in _LERPS:
            self._replace_share(arguments(value)[-1])
        elif name and name not in LIMITS and len(arguments(value)) > 1:
            self._add([(1, arguments(value)[-1])], is_own)  # `toward(x, goal, step)`
        else:
            inner = (
                parts(value)[1:]
                if value.type == "ternary_expression"
                else arguments(value) or parts(value)
            )
            for each in inner:
                self._value(each, is_own)

    def _sum(self, value: Node, is_own: IsOwn) -> None:
        terms = _terms(value)
        kept = next(term for term in terms if self._values.reads(term[1], is_own))
        rest = [term for term in terms if term != kept]
        if operator(kept[1]) not in ("*", "/"):
            self._value(kept[1], is_own)
            self._add(rest, is_own)
            return
        # `x = x * 0.9 + goal * 0.1` is a lerp, and `v = v * 0.9 + push` is one in disguise.
        share, power = self._decay(kept[1], is_own, is_shared=True)
        constants = [self._project.constant(f) for _, f in _factors(kept[1])]
        left = 1 - math.prod(each for each in constants if each is not None)
        gone = f"(1 - {power})"
        for _, term in rest:
            is_left = lambda node: math.isclose(self._project.constant(node) or 0, left)  # noqa: E731
            factors = (f for power, f in _factors(term) if power > 0 and f != term)
            if factor := next(filter(is_left, factors), None):
                self.editor.replace(factor, gone)
            else:
                self.editor.multiply(term, f"{gone} / (1 - {share})")

    def _decay(self, product: Node, is_own: IsOwn, is_shared: bool = False) -> tuple[str, str]:
        """`x * 0.9` or `(v + push) * 0.9`. Returns what it multiplies by at home, and from now on."""
        kept, share = self._split(product, is_own)
        power, statement = self._power(share, product), statement_of(product)
        if is_shared and re.fullmatch(r"[\d.]+", share) and self.editor.starts_line(statement):
            if (statement.parent, power) not in self._named:
                self._named[statement.parent, power] = name = self.editor.reserve("decay")
                self.editor.insert_before(statement, f"const {name} = {power};")
            power = self._named[statement.parent, power]
        self._value(kept, is_own)
        first, last = _factors(product)[0][1], _factors(product)[-1][1]
        if bare(first) != kept and bare(last) != kept:
            raise ValueError("the factor is in two parts")
        if bare(first) == kept:
            self.editor.change(product, first.end_byte, product.end_byte, f" * {power}")
        else:
            self.editor.change(product, product.start_byte, last.start_byte, f"{power} * ")
        return share, power

    def _split(self, product: Node, is_own: IsOwn) -> tuple[Node, str]:
        """The factor that holds the old value, and code for the others at home."""
        factors = _factors(product)
        own = [each for each in factors if self._values.reads(each[1], is_own)]
        if len(own) != 1 or own[0][0] < 0:
            raise ValueError("it is not in proportion to the old value")
        others = "".join(
            f" {'*' if power > 0 else '/'} {self._at_home(f)}"
            for power, f in factors
            if f != own[0][1]
        )
        return bare(own[0][1]), f"1{others}".removeprefix("1 * ")

    def _add(self, terms: list[Term], is_own: IsOwn, whole: Node | None = None) -> None:
        is_plain = not any(
            self._times.is_timed(t) or self._values.reads(t, is_own) or self._speeds(t)
            for _, t in terms
        )
        if whole and is_plain:
            terms = [(1, whole)]
        for sign, term in terms:
            if self._values.reads(term, is_own) and self._ease(sign, bare(term), is_own):
                continue
            for speed, gain in self._speeds(term):
                self._use_mean_speed(speed, gain)
            divisor = parts(term)[-1] if operator(term) == "/" else None
            if divisor and text(divisor) == number(self._rate) and not self._times.is_timed(term):
                start = field(term, "operator").start_byte  # `speed / 60` is `speed * dt`
                self.editor.change(term, start, term.end_byte, f"* {self._delivery.seconds(term)}")
            elif not self._times.is_timed(term):
                frames = self._delivery.frames(term)
                # Random steps to both sides cancel out, and add up only as their square root.
                self.editor.multiply(term, f"Math.sqrt({frames})" if _is_jitter(term) else frames)

    def _ease(self, sign: int, term: Node, is_own: IsOwn) -> bool:
        """`x += (goal - x) * share` and `x -= x * share`."""
        if (
            operator(term) not in ("*", "/")
            or sum(self._values.reads(f, is_own) for _, f in _factors(term)) != 1
        ):
            return False
        gap, share = self._split(term, is_own)
        inside = (
            s
            for s, each in _terms(self._project.definition(gap) if not is_own(gap) else gap)
            if is_own(bare(each))
        )
        if (direction := next(inside, 0) * sign) == 0:
            return False
        eased = (
            self._share(share, term)
            if direction < 0
            else f"({self._power(f'1 + {share}', term)} - 1)"
        )
        self.editor.replace(term, f"{as_factor(gap)} * {eased}")
        return True

    def _replace_share(self, share: Node) -> None:
        code = self._at_home(share)
        self.editor.replace(
            share,
            self._share(code if as_factor(share) == text(share) else f"({code})", share)[1:-1],
        )

    def _share(self, share: str, line: Node) -> str:
        return f"(1 - {self._power(f'1 - {share}', line)})"

    def _power(self, base: str, line: Node) -> str:
        return f"Math.pow({base}, {self._delivery.frames(line)})"

    def _at_home(self, node: Node, instead: Callable[[str, str], str] = lambda _, one: one) -> str:
        """An expression's code, with the length of a frame at home in place of the frame's time."""
        if unit := self._times.unit(node):
            one = self._delivery.one_frame(node, unit)
            code = instead(text(node), one)
            return f"({code})" if " " in code else code
        if not self._times.is_timed(node):
            return text(node)
        if node.type == "identifier":
            if (definition := self._project.definition(node)) == node:
                raise ValueError("the time is mixed into a value from elsewhere")
            return f"({self._at_home(definition, instead)})"
        source, code, done = node.text or b"", "", 0
        for each in parts(node):
            code += source[done : each.start_byte - node.start_byte].decode() + self._at_home(
                each, instead
            )
            done = each.end_byte - node.start_byte
        return code + source[done:].decode()

    def _speeds(self, term: Node) -> list[tuple[Node, Node]]:
        """The factors of a step that themselves change in each frame, each with that change."""
        found = []
        flagged = {each.node for each in self._faults}
        for _, speed in _factors(term):
            writes = (
                self._project.writes(bare(speed))
                if is_name(bare(speed)) and speed not in self._done
                else []
            )
            for write in writes:
                change = addition(write)
                if (
                    change
                    and enclosing(write) == enclosing(term)
                    and spelling(change[0]) == spelling(speed)
                ):
                    is_steady = not self._values.reads(change[2], same_as(change[0]))
                    is_always = all(
                        contains(test, term) for test in ancestors(write) if test.type in _TESTS
                    )
                    if (
                        is_steady
                        and is_always
                        and not contains(write, term)
                        and (write in flagged or self._times.is_timed(change[2]))
                    ):
                        found.append((speed, write))
        return found[:1]

    def _use_mean_speed(self, speed: Node, gain: Node) -> None:
        """A speed that is taken at one end of a longer frame moves too far, or not far enough."""
        change = addition(gain)
        assert change
        self._done.add(speed)
        amount = change[2]
        if self._times.is_timed(amount):
            extra = self._at_home(amount, lambda delta, one: f"{delta} - {one}")
            if len(_terms(amount)) > 1:
                raise ValueError("only a part of the gain goes by time")
        else:
            extra = f"{as_factor(amount)} * ({self._delivery.frames(speed)} - 1)"
        has_gained = gain.end_byte <= speed.start_byte
        sign = "-" if has_gained == (change[1] == "+") else "+"
        self.editor.surround(speed, "(", f" {sign} {extra} / 2)")
        self.editor.remark(
            statement_of(speed), "// The second term keeps the curve the same at every frame rate."
        )

    def _movements_by(self, write: Write) -> None:
        """Where the line at fault is a speed, it is what moves by it that needs the correction."""
        function = enclosing(write.node)
        for product in walk(function, FUNCTIONS) if function else ():
            if (
                operator(product) == "*"
                and self._times.is_timed(product)
                and product.type == "binary_expression"
            ):
                for speed, gain in self._speeds(product):
                    if gain == write.node:
                        self._use_mean_speed(speed, gain)

    def _roundings(self, value: Node, depth: int = 2) -> Iterator[Node]:
        """The calls that round a step which goes by time."""
        for node in self._values.expanded(value):
            rounds = last_name_called(node) in _ROUNDING or (
                operator(node) == "|" and text(parts(node)[-1]) == "0"
            )
            if rounds and self._times.is_timed(node):
                yield node
            elif depth and node.type == "identifier" and self._project.is_parameter(node):
                for given in self._project.passed(node):
                    yield from self._roundings(given, depth - 1)

    def _unround(self, rounding: Node) -> None:
        if rounding in self._done:
            return
        self._done.add(rounding)
        inner = (arguments(rounding) or parts(rounding))[0]
        if last_name_called(rounding) == "round" or len(_terms(inner)) > 1:
            is_whole = rounding.parent and value_of(rounding.parent) == rounding
            self.editor.change(
                rounding, rounding.start_byte, inner.start_byte, "" if is_whole else "("
            )
            self.editor.change(rounding, inner.end_byte, rounding.end_byte, "" if is_whole else ")")
            for speed, gain in self._speeds(inner):
                self._use_mean_speed(speed, gain)
            return
        # Rounding down is part of the speed that the author knows, so a frame at home is rounded.
        frames = self._delivery.frames(rounding)
        try:
            self.editor.replace(inner, self._at_home(inner))
        except ValueError:
            self.editor.surround(inner, after=f" / ({frames} || 1)")
        self.editor.multiply(rounding, frames)

    def _method(self, call: Node) -> None:
        name, given, subject = last_name_called(call), arguments(call), receiver(call)
        if subject and last_name_called(subject) in (*_MULTIPLYING, *_ADDING):
            self._method(subject)
        if not given or (name in _ADDING and any(map(self._times.is_timed, given))):
            return
        if name in _LERPS:
            self._replace_share(given[-1])
        elif name in _MULTIPLYING:
            self.editor.replace(given[-1], self._power(self._at_home(given[-1]), call))
        elif name in _ADDING and len(given) == 1:
            scale = {
                "phaser": "clone().scale",
                "p5": "copy().mult",
                "excalibur": "scale",
                "kaplay": "scale",
            }
            how = scale.get(self._times.engine, "clone().multiplyScalar")
            self.editor.surround(given[0], after=f".{how}({self._delivery.frames(call)})")
        else:
            amounts = (
                given[-1:]
                if re.search("Axis|Scaled", name) or (subject and last_name(subject) == "Body")
                else given
            )
            self._add(
                [(1, each) for each in amounts if self._project.constant(each) != 0],
                lambda _: False,
            )

    def _odds(self, test: Node) -> None:
        def is_random(node: Node) -> bool:
            return any(
                RANDOM_CALL.fullmatch(last_name_called(n)) for n in self._values.expanded(node)
            )

        frames = self._delivery.frames(test)
        if test.type == "call_expression":
            self.editor.multiply(arguments(test)[0], frames)
            return
        for larger, sign, smaller in comparisons(test):
            draw, limit = (larger, smaller) if is_random(larger) else (smaller, larger)
            limit = next(each for each in parts(test) if bare(each) == limit)
            if sign[0] == "=" and last_name_called(draw) == "floor":
                low = self._project.constant(limit)
                roll = text(arguments(draw)[0])
                self.editor.replace(
                    test,
                    f"{roll} < {frames}"
                    if not low
                    else f"Math.abs({roll} - {number(low + 0.5)}) < {frames} / 2",
                )
            elif last_name_called(draw) in _ROUNDING or sign[0] == "=":
                raise ValueError("a whole number cannot be given finer odds")
            elif draw == smaller:
                self.editor.multiply(limit, frames)
            elif text(self._project.definition(draw)) in ("Math.random()", "random()"):
                self.editor.replace(limit, f"1 - (1 - {as_factor(limit)}) * {frames}")
            else:
                raise ValueError("the range of the random number is not known")

    def _count(self, step: Node) -> None:
        """`timer++` counts parts of frames from now on, so what reads it must not need whole ones."""
        counter = bare(parts(step)[0])
        frames, sign = self._delivery.frames(step), operator(step)[0]
        code = f"{text(counter)} {sign}= {frames}"
        is_alone = step.parent is not None and step.parent.type == "expression_statement"
        if not is_alone and step.type == "update_expression" and text(step).endswith(sign):
            code = f"({code}) {'-' if sign == '+' else '+'} 1"
        self.editor.replace(step, code if is_alone else f"({code})")
        for use in self._project.uses(counter):
            use = step if use == counter else use
            if use not in self._done - {step} and not write_of(use):
                self._done.add(use)
                self._read_count(use, counter, sign)

    def _read_count(self, use: Node, counter: Node, sign: str) -> None:
        holder = next(each for each in ancestors(use) if each.type != "parenthesized_expression")
        outer = next(each for each in ancestors(holder) if each.type != "parenthesized_expression")
        if operator(holder) == "%" and _is_equality(outer) and text(parts(outer)[-1]) == "0":
            frames, period = self._delivery.frames(use), as_factor(parts(holder)[1])
            before = f"{text(counter)} {'-' if sign == '+' else '+'} {frames}"
            self.editor.surround(use, before="Math.floor(")
            self.editor.change(
                outer,
                use.end_byte,
                outer.end_byte,
                f" / {period}) !== Math.floor(({before}) / {period})",
            )
        elif (
            _is_equality(holder)
            and parts(holder)[0] == use
            and self._is_reset_under(holder, counter)
        ):
            self.editor.replace(field(holder, "operator"), ">=" if sign == "+" else "<=")
        elif _is_equality(holder) and sign == "-" and text(parts(holder)[-1]) == "0":
            self.editor.replace(field(holder, "operator"), "<=")
        elif operator(holder) in ("==", "===", "!=", "!==", "!") or holder.type == "if_statement":
            raise ValueError("a fraction would never meet this test")
        elif (
            holder.type in ("subscript_expression", "template_substitution")
            or operator(holder) == "%"
            or (call_given(use) and not text(call_given(use)).startswith("Math."))
        ):
            self.editor.surround(use, "Math.floor(", ")")

    def _is_reset_under(self, test: Node, counter: Node) -> bool:
        branch = enclosing(test, {"if_statement"})
        return bool(
            branch
            and any(
                contains(field(branch, "consequence"), w) for w in self._project.writes(counter)
            )
        )


def _terms(node: Node, sign: int = 1) -> list[Term]:
    if node.type != "binary_expression" or operator(node) not in ("+", "-"):
        return [(sign, node)]
    left, right = parts(node)
    return [*_terms(left, sign), (sign if operator(node) == "+" else -sign, right)]


def _factors(node: Node) -> list[Term]:
    if node.type != "binary_expression" or operator(node) not in ("*", "/"):
        return [(1, node)]
    left, right = parts(node)
    return [*_factors(left), (1 if operator(node) == "*" else -1, right)]


def _is_equality(node: Node) -> bool:
    return operator(node) in ("==", "===")


def _is_jitter(term: Node) -> bool:
    return bool(re.search(r"random\(\)\s*-\s*0?\.5\b|0?\.5\s*-\s*[\w.]*random\(\)", text(term)))
