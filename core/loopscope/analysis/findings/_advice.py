"""Puts a fix into words, and into the game's own language at the line where it belongs."""

from collections.abc import Mapping
from typing import NamedTuple

from loopscope.analysis.advice import code_for, code_for_cap, has_own_loop
from loopscope.analysis.findings._finding import Cause, Symptom
from loopscope.analysis.findings._proof import Fix
from loopscope.loops.loop import Loop
from loopscope.loops.settings import Value
from loopscope.replay.trace import Trace
from loopscope.tapes.events import PLACELESS_CAUSES


class Advice(NamedTuple):
    words: str
    file: str | None = None
    line: int | None = None
    code: str | None = None


def advise(trace: Trace, symptom: Symptom, fix: Fix | None, causes: list[Cause]) -> Advice:
    words = _in_words(trace, fix) if fix else symptom.otherwise
    if fix and symptom.afterwards:
        words += f" {symptom.afterwards}"
    if symptom.cap:
        smallest = f"The smallest fix is a frame cap of {symptom.cap:g} fps."
        lasting = f"To hold its speed on slower machines too, {words[0].lower()}{words[1:]}"
        code = code_for_cap(symptom.cap, trace.tape) or None
        return Advice(f"{smallest} {lasting}", *_site(trace, "cap"), code)
    if fix and trace.mode != "assumed":
        return Advice(words, *_site(trace, "step"), code_for(fix.loop, trace.tape))
    if causes and causes[0].kind not in PLACELESS_CAUSES:
        return Advice(words, causes[0].file, causes[0].line)
    return Advice(words)


def changes_in_words(loop: Loop, changes: Mapping[str, Value], *, named: bool) -> str:
    """`named` adds the engine's names, which a loop that the game wrote for itself has not."""
    steps = [loop.declared[name].instruct(value, named=named) for name, value in changes.items()]
    sentence = ", and ".join(filter(None, (", ".join(steps[:-1]), steps[-1])))
    return f"{sentence[0].upper()}{sentence[1:]}."


def _in_words(trace: Trace, fix: Fix) -> str:
    old, new = fix.tried_on, fix.loop
    named = not (trace.mode == "observed" and has_own_loop(trace.tape))
    if not fix.needs:
        return "The change that is advised for another finding fixes this too."
    if old is None or new.policy is not old.policy:
        words = _another_loop(trace, new, named)
    else:
        changes = {n: v for n, v in new.differences(old).items() if n in fix.needs}
        words = changes_in_words(new, changes or new.differences(old), named=named)
        if any(new.declared[name].gameplay for name in changes):
            words += " That changes gameplay, so play-test it."
    for switch in fix.alternatives:
        assert old
        other = changes_in_words(old, switch, named=named)
        words += f" Or {other[0].lower()}{other[1:-1]}, which fixes it too."
    return words


def _another_loop(trace: Trace, loop: Loop, named: bool) -> str:
    if trace.mode != "observed":
        return f"Switch to the policy {loop}."
    how = "Take fixed steps from an accumulator"
    if named:  # an engine has no policies to switch between
        how = "Run the fixed steps from a loop of your own"
    return f"{how}, and interpolate: draw between the last two states."


def _site(trace: Trace, what: str) -> tuple[str | None, int | None]:
    sites = [event for event in trace.tape.track("site") if event.word("what") == what]
    if not sites:
        return None, None
    return sites[-1].word("file") or None, int(sites[-1].number("line")) or None
