"""The cure for a game that goes by time, with some lines that do not.

Each line is rewritten so that it gives exactly what it gave before, in a frame of the home length.
"""

import math
import re
from collections.abc import Sequence

from tree_sitter import Node

from loopscope.fix.javascript import counting, integration
from loopscope.fix.javascript.rewriting import Rewriting
from loopscope.fix.patcher import Candidate
from loopscope.source.javascript.edit import as_factor, needs_brackets, number, statement_of
from loopscope.source.javascript.expressions import Term, factors, is_product, is_sum, terms
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.project import last_name_called
from loopscope.source.javascript.syntax import (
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
from loopscope.source.javascript.values import IsTarget, receiver, same_as, value_of
from loopscope.source.javascript.vocabulary import LIMITS
from loopscope.source.javascript.writes import Write

_LERPS = re.compile(r"s?[lL]erp|Linear|mix")
_MULTIPLYING = re.compile(r"(scale|mult|div)\w*")
_ADDING = re.compile(r"(add|sub|subtract)(Equal|InPlace)?")
_JITTER = re.compile(r"random\(\)\s*-\s*0?\.5\b|0?\.5\s*-\s*[\w.]*random\(\)")
_SCALED_COPY = {
    "phaser": "clone().scale",
    "p5": "copy().mult",
    "excalibur": "scale",
    "kaplay": "scale",
    "": "clone().multiplyScalar",  # three.js
}


def by_time(times: FrameTimes, faults: Sequence[Write], rate: float) -> Candidate:
    """Leaves out the lines that it cannot rewrite. If that is all of them, it says why."""
    faults, reason = sorted(faults, key=lambda each: each.node.start_byte), ""
    while faults:
        lines = _Lines(Rewriting(times, [each.node for each in faults], rate))
        try:
            for write in faults:
                lines.rewrite(write)
        except ValueError as error:
            faults.remove(write)
            reason = str(error)
            continue
        subject = "1 line" if len(faults) == 1 else f"{len(faults)} lines"
        summary = f"Makes {subject} go by the frame's time, at the speed of {number(rate)} fps."
        files = lines.editor.files()
        return Candidate(files, summary if files else "the lines go by time already")
    return Candidate({}, reason)


def _nothing(_: Node) -> bool:
    return False


class _Lines:
    """`is_old` tells whether an expression is the old value of what a line writes."""

    def __init__(self, work: Rewriting) -> None:
        self._work, self.editor = work, work.editor
        self._reads, self._is_timed = work.values.reads, work.times.is_timed
        self._decays: dict[tuple[Node | None, str], str] = {}

    def rewrite(self, write: Write) -> None:
        work, node, value = self._work, write.node, write.value
        is_old = same_as(write.terms[0] if write.terms else write.target)
        if write.kind == "odds":
            counting.scale_odds(work, node)
        elif value and (rounding := next(integration.roundings(work, value), None)):
            integration.keep_fractions(work, rounding)
        elif write.kind in ("assignment", "copy") and write.form != "set":
            self._write(node, is_old)
            integration.correct_steps_by(work, node)
        elif write.kind == "assignment" and value and self._is_timed(value):
            self.editor.replace(value, work.at_home(value))  # a one-off push
        elif write.kind == "method":
            self._method(node)
        elif write.kind == "setter":
            for old in write.terms:
                for each in arguments(node):
                    self._value(each, same_as(old))
        elif write.kind == "hook" and value:
            updater = enclosing(value) or node  # `setX((x) => x + 2)` has its own name for it
            names = (each for each in walk(updater) if each.type == "identifier")
            self._value(value, same_as(next(names)) if contains(node, updater) else is_old)
        elif write.kind == "style":
            amount = arguments(node)[-1]
            total = next(filter(is_sum, walk(amount)), None)
            self._add(terms(total)[1:] if total else [(1, amount)], _nothing)
        else:
            raise ValueError(f"`{text(node):.40}` has no step to scale")

    def _write(self, node: Node, is_old: IsTarget) -> None:
        if not self._work.is_new("write", node):
            return
        sign, value = operator(node), value_of(node)
        if node.type == "update_expression" or (sign in ("+=", "-=") and text(value) == "1"):
            counting.count_by_time(self._work, node)
        elif sign in ("+=", "-=") and value:
            added = terms(value, 1 if sign == "+=" else -1)
            is_plain = all(self._is_plain(term, is_old) for _, term in added)
            self._add([(1, value)] if is_plain else added, is_old)
        elif sign in ("*=", "/=") and value:
            self._raise(value)
        elif not sign:
            self._value(parts(node)[-1] if parts(node) else node, is_old)
        else:
            raise ValueError(f"`{sign}` has no step to scale")

    def _value(self, value: Node, is_old: IsTarget) -> None:
        """The new value of something, worked out from the old."""
        value = bare(value)
        if is_old(value) or not self._reads(value, is_old) or not self._work.is_new("value", value):
            return
        name, given = last_name_called(value), arguments(value)
        if writes := self._work.values.local_writes(value):
            for write in writes:
                self._write(write, lambda node: is_old(node) or same_as(value)(node))
        elif name in integration.ROUNDING or operator(value) in ("|", "&", ">>"):
            raise ValueError("a part of a step would be rounded away")
        elif is_sum(value) and all(each.type != "string" for each in parts(value)):
            self._sum(value, is_old)
        elif is_product(value):
            self._decay(value, is_old)
        elif _LERPS.fullmatch(name):
            self._lerp(given[-1])
        elif name not in LIMITS and len(given) > 1:
            self._add([(1, given[-1])], is_old)  # `toward(x, goal, step)`
        else:
            is_choice = value.type == "ternary_expression"
            for each in parts(value)[1:] if is_choice else given or parts(value):
                self._value(each, is_old)

    def _sum(self, value: Node, is_old: IsTarget) -> None:
        kept = next(term for _, term in terms(value) if self._reads(term, is_old))
        added = [each for each in terms(value) if each[1] != kept]
        if not is_product(kept):
            self._value(kept, is_old)
            self._add(added, is_old)
            return
        # `x = x * 0.9 + goal * 0.1` is a lerp, and `v = v * 0.9 + push` is one in disguise.
        share, decay = self._decay(kept, is_old, is_named=True)
        constant = self._work.project.constant
        rest = 1 - math.prod((constant(each) or 1) ** power for power, each in factors(kept))
        for _, term in added:
            others = (each for power, each in factors(term) if power > 0 and each != term)
            if factor := next((n for n in others if math.isclose(constant(n) or 0, rest)), None):
                self.editor.replace(factor, f"(1 - {decay})")
            elif not self._is_timed(term):
                self.editor.multiply(term, f"(1 - {decay}) / (1 - {share})")

    def _decay(self, product: Node, is_old: IsTarget, is_named: bool = False) -> tuple[str, str]:
        """`x * 0.9` or `(v + push) * 0.9`. Returns code for its factor: at home, and now."""
        kept, share = self._split(product, is_old)
        decay, statement = self._work.power(share, product), statement_of(product)
        if is_named and re.fullmatch(r"[\d.]+", share) and self.editor.starts_line(statement):
            if (key := (statement.parent, decay)) not in self._decays:
                self._decays[key] = self.editor.reserve("decay")
                self.editor.insert_before(statement, f"const {self._decays[key]} = {decay};")
            decay = self._decays[key]
        self._value(kept, is_old)
        if kept.start_byte == product.start_byte:
            self.editor.change(product, kept.end_byte, product.end_byte, f" * {decay}")
        elif kept.end_byte == product.end_byte:
            self.editor.change(product, product.start_byte, kept.start_byte, f"{decay} * ")
        else:
            raise ValueError("the factor is in two parts")
        return share, decay

    def _split(self, product: Node, is_old: IsTarget) -> tuple[Node, str]:
        """The factor that holds the old value, and code for what the others come to at home."""
        own = [each for each in factors(product) if self._reads(each[1], is_old)]
        if len(own) != 1 or own[0][0] < 0:
            raise ValueError("the change is not in proportion to the old value")
        others = [each for each in factors(product) if each not in own]
        code = [f"{'*' if power > 0 else '/'} {self._work.at_home(n)}" for power, n in others]
        return own[0][1], " ".join(["1", *code]).removeprefix("1 * ")

    def _add(self, added: list[Term], is_old: IsTarget) -> None:
        for sign, term in added:
            if self._ease(sign, term, is_old):
                continue
            integration.use_mean_speed(self._work, term)
            if not self._is_timed(term):
                self._scale(term)

    def _is_plain(self, term: Node, is_old: IsTarget) -> bool:
        is_speed = any(integration.gains(self._work, term))
        return not (is_speed or self._is_timed(term) or self._reads(term, is_old))

    def _scale(self, step: Node) -> None:
        delivery = self._work.delivery
        if operator(step) == "/" and text(parts(step)[-1]) == number(self._work.rate):
            start = field(step, "operator").start_byte  # `speed / 60` is `speed * dt`
            self.editor.change(step, start, step.end_byte, f"* {delivery.seconds(step)}")
        elif _JITTER.search(text(step)):  # steps to both sides add up only as their square root
            self.editor.multiply(step, f"Math.sqrt({delivery.frames(step)})")
        else:
            self.editor.multiply(step, delivery.frames(step))

    def _ease(self, sign: int, term: Node, is_old: IsTarget) -> bool:
        """Rewrites `x += (goal - x) * share` and `x -= x * share`, if that is what this is."""
        product = bare(term)
        if not is_product(product) or sum(self._reads(n, is_old) for _, n in factors(product)) != 1:
            return False
        gap, share = self._split(product, is_old)
        inside = terms(gap if is_old(gap) else self._work.project.definition(gap))
        direction = sign * next((own for own, each in inside if is_old(bare(each))), 0)
        if direction:
            shrinking = f"1 - {self._work.power(f'1 - {share}', term)}"
            growing = f"{self._work.power(f'1 + {share}', term)} - 1"
            eased = shrinking if direction < 0 else growing
            self.editor.replace(product, f"{as_factor(gap)} * ({eased})")
        return direction != 0

    def _lerp(self, share: Node) -> None:
        code = self._work.at_home(share)
        kept = f"1 - ({code})" if needs_brackets(share) else f"1 - {code}"
        self.editor.replace(share, f"1 - {self._work.power(kept, share)}")

    def _raise(self, factor: Node) -> None:
        self.editor.replace(factor, self._work.power(self._work.at_home(bare(factor)), factor))

    def _method(self, call: Node) -> None:
        name, given, subject = last_name_called(call), arguments(call), receiver(call) or call
        if subject != call and last_name_called(subject):
            self._method(subject)  # `velocity.add(push).scale(drag)`
        if not given:
            return
        if _LERPS.fullmatch(name):
            self._lerp(given[-1])
        elif _MULTIPLYING.fullmatch(name):
            self._raise(given[-1])
        elif _ADDING.fullmatch(name) and len(given) == 1:
            if not self._is_timed(given[0]):
                method, frames = _SCALED_COPY[self._work.times.engine], self._work.delivery.frames
                self.editor.surround(given[0], after=f".{method}({frames(call)})")
        else:
            has_one_amount = re.search("Axis|Scaled", name) or last_name(subject) == "Body"
            amounts = given[-1:] if has_one_amount else given
            self._add([(1, each) for each in amounts if text(each) != "0"], _nothing)
