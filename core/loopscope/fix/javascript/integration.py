"""Rewrites for steps that go by time, and still depend on the length of a frame."""

from collections.abc import Iterator

from tree_sitter import Node

from loopscope.fix.javascript.rewriting import Rewriting
from loopscope.source.javascript.edit import as_factor, statement_of
from loopscope.source.javascript.expressions import (
    Addition,
    addition,
    factors,
    is_product,
    is_same,
    is_sum,
)
from loopscope.source.javascript.project import is_name, last_name_called
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    ancestors,
    arguments,
    bare,
    contains,
    enclosing,
    operator,
    parts,
    text,
    walk,
)
from loopscope.source.javascript.values import same_as, value_of

ROUNDING = ("floor", "ceil", "round", "trunc", "parseInt")
_BRANCHES = ("if_statement", "ternary_expression", "switch_statement")
_REMARK = "// The second term keeps the curve the same at every frame rate."


def gains(work: Rewriting, step: Node) -> Iterator[tuple[Node, Node, Addition]]:
    """Each factor of a step that is a speed, with the write that accelerates it in every frame."""
    for speed in (each for _, each in factors(step) if is_name(each)):
        for write in work.project.writes(speed):
            gain = addition(write)
            if not gain or enclosing(write) != enclosing(step) or not is_same(gain.target, speed):
                continue
            is_always = all(contains(n, step) for n in ancestors(write) if n.type in _BRANCHES)
            is_steady = not work.values.reads(gain.amount, same_as(speed))
            goes_by_time = write in work.faults or work.times.is_timed(gain.amount)
            if is_always and is_steady and goes_by_time and not contains(write, step):
                yield speed, write, gain


def use_mean_speed(work: Rewriting, step: Node) -> None:
    """A speed that is taken at one end of a longer frame moves too far, or not far enough.

    The correction is nothing at home, where the jump must stay as high as it was.
    """
    for speed, write, gain in gains(work, step):
        if work.is_new("speed", speed):
            work.editor.surround(speed, "(", f" {_correction(work, speed, write, gain)})")


def _correction(work: Rewriting, speed: Node, write: Node, gain: Addition) -> str:
    if not work.times.is_timed(gain.amount):
        extra = f"{as_factor(gain.amount)} * ({work.delivery.frames(speed)} - 1)"
    elif is_sum(gain.amount):
        raise ValueError("only a part of the acceleration goes by time")
    else:
        extra = work.with_time(gain.amount, lambda delta, home: f"{delta} - {home}")
    work.editor.remark(statement_of(speed), _REMARK)
    has_gained = write.end_byte <= speed.start_byte
    return f"{'-' if has_gained == (gain.sign == '+') else '+'} {extra} / 2"


def correct_steps_by(work: Rewriting, write: Node) -> None:
    """Where the line at fault is a speed, it is what moves by it that needs the correction."""
    for step in walk(enclosing(write) or write, FUNCTIONS):
        is_timed = is_product(step) and work.times.is_timed(step)
        if is_timed and any(gain == write for _, gain, _ in gains(work, step)):
            use_mean_speed(work, step)


def roundings(work: Rewriting, value: Node, depth: int = 2) -> Iterator[Node]:
    """What rounds a step that goes by time, here or in the callers that work it out."""
    for node in work.values.expanded(value):
        is_or_zero = operator(node) == "|" and text(parts(node)[-1]) == "0"
        if (last_name_called(node) in ROUNDING or is_or_zero) and work.times.is_timed(node):
            yield node
        elif depth and node.type == "identifier" and work.project.is_parameter(node):
            for given in work.project.passed(node):
                yield from roundings(work, given, depth - 1)


def keep_fractions(work: Rewriting, rounding: Node) -> None:
    """The rounding is part of the speed that the author knows, so a frame at home is rounded."""
    if not work.is_new("rounding", rounding):
        return
    editor, step = work.editor, (arguments(rounding) or parts(rounding))[0]
    if is_sum(bare(step)):  # `x = Math.round(x + speed * dt)`
        is_whole_value = rounding.parent and value_of(rounding.parent) == rounding
        editor.change(rounding, rounding.start_byte, step.start_byte, "" if is_whole_value else "(")
        editor.change(rounding, step.end_byte, rounding.end_byte, "" if is_whole_value else ")")
        return
    frames = work.delivery.frames(rounding)
    try:
        code = work.at_home(step)
    except ValueError:
        code = f"{text(step)} / ({frames} || 1)"
    for speed, write, gain in gains(work, step):
        work.is_new("speed", speed)
        code = code.replace(
            text(speed), f"({text(speed)} {_correction(work, speed, write, gain)})", 1
        )
    editor.replace(step, code)
    editor.multiply(rounding, frames)
