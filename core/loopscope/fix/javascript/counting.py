"""Rewrites for things that happen every so many frames, by a count or by chance."""

from tree_sitter import Node

from loopscope.fix.javascript.integration import ROUNDING
from loopscope.fix.javascript.rewriting import Rewriting
from loopscope.source.javascript.edit import as_factor, number
from loopscope.source.javascript.expressions import comparisons, is_read, mentions
from loopscope.source.javascript.project import last_name_called, write_of
from loopscope.source.javascript.syntax import (
    ancestors,
    arguments,
    bare,
    contains,
    enclosing,
    field,
    operator,
    parts,
    text,
)
from loopscope.source.javascript.vocabulary import RANDOM_CALL

_EQUAL, _UNEQUAL = ("==", "==="), ("!=", "!==")


def scale_odds(work: Rewriting, test: Node) -> None:
    """At home the same random numbers pass the test as before."""
    editor, frames = work.editor, work.delivery.frames(test)
    if test.type == "call_expression":  # Kaplay's `chance(p)`
        editor.multiply(arguments(test)[0], frames)
        return
    for larger, sign, smaller in comparisons(test):
        calls = map(last_name_called, work.values.expanded(larger))
        draw = larger if any(map(RANDOM_CALL.fullmatch, calls)) else smaller
        limit = next(each for each in parts(test) if bare(each) != draw)
        if sign in _EQUAL and last_name_called(draw) == "floor":
            roll, wanted = text(arguments(draw)[0]), work.project.constant(limit)
            if wanted is None:
                raise ValueError("the number that wins is not a constant")
            near = f"Math.abs({roll} - {number(wanted + 0.5)}) < {frames} / 2"
            editor.replace(test, near if wanted else f"{roll} < {frames}")
        elif sign in _EQUAL or last_name_called(draw) in ROUNDING:
            raise ValueError("a whole number cannot be given finer odds")
        elif draw == smaller:
            editor.multiply(limit, frames)
        elif text(work.project.definition(draw)) in ("Math.random()", "random()"):
            editor.replace(limit, f"1 - (1 - {as_factor(limit)}) * {frames}")
        else:
            raise ValueError("the range of the random number is not known")


def count_by_time(work: Rewriting, step: Node) -> None:
    """`timer++` counts parts of frames from now on, so nothing may wait for a whole number."""
    counter, sign = bare(parts(step)[0]), operator(step)[0]
    code = f"{text(counter)} {sign}= {work.delivery.frames(step)}"
    is_alone = step.parent is not None and step.parent.type == "expression_statement"
    if not is_alone:
        gives_old_value = step.type == "update_expression" and text(step).endswith(sign)
        code = f"(({code}) {_opposite(sign)} 1)" if gives_old_value else f"({code})"
    work.editor.replace(step, code)
    uses = (*work.project.uses(counter), *work.project.inherited_uses(counter))
    writes = set(filter(None, map(write_of, uses))) - {step}  # `n = n % 60` keeps its fraction
    reads = (each for each in uses if is_read(each) and writes.isdisjoint(ancestors(each)))
    for read in (step, *reads):
        if work.is_new("count", read) and not (read == step and is_alone):
            _allow_fractions(work, read, step)


def _allow_fractions(work: Rewriting, read: Node, step: Node) -> None:
    editor, counter, sign = work.editor, bare(parts(step)[0]), operator(step)[0]
    holder, outer = [n for n in ancestors(read) if n.type != "parenthesized_expression"][:2]
    test, is_with_zero = operator(holder), text(parts(holder)[-1]) == "0"
    stops_at_zero = sign == "-" and _is_guarded(step, counter)
    if test == "%" and operator(outer) in _EQUAL and text(parts(outer)[-1]) == "0":
        period = as_factor(parts(holder)[1])
        before = f"({text(counter)} {_opposite(sign)} {work.delivery.frames(read)})"
        passes = f" / {period}) !== Math.floor({before} / {period})"
        editor.surround(read, before="Math.floor(")
        editor.change(outer, read.end_byte, outer.end_byte, passes)
    elif test in _EQUAL and parts(holder)[0] == read and _is_reset_under(work, holder, counter):
        editor.replace(field(holder, "operator"), ">=" if sign == "+" else "<=")
    elif test in _EQUAL + _UNEQUAL and is_with_zero and stops_at_zero:
        editor.replace(field(holder, "operator"), "<=" if test in _EQUAL else ">")
    elif holder.type == "if_statement" and stops_at_zero:
        editor.surround(read, after=" > 0")
    elif test in (*_EQUAL, *_UNEQUAL, "!") or holder.type == "if_statement":
        raise ValueError(f"a part of a frame would never meet a test of {text(counter)}")
    elif test not in ("<", "<=", ">", ">=") and last_name_called(outer) not in ROUNDING:
        editor.surround(read, "Math.floor(", ")")  # such as the number of a sprite's picture


def _opposite(sign: str) -> str:
    return "-" if sign == "+" else "+"


def _is_guarded(step: Node, counter: Node) -> bool:
    branch = enclosing(step, {"if_statement"})
    return branch is not None and mentions(field(branch, "condition"), counter)


def _is_reset_under(work: Rewriting, test: Node, counter: Node) -> bool:
    branch = enclosing(test, {"if_statement"})
    writes = work.project.writes(counter)
    return branch is not None and any(contains(field(branch, "consequence"), n) for n in writes)
