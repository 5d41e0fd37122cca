"""Fixes as code for a game of which there is only a tape. With its source, `fix` does better."""

from loopscope import policies
from loopscope.analysis.advice import _caps, _own_loop, _phaser, _python
from loopscope.estimates.identification import identify
from loopscope.loops.loop import Loop
from loopscope.tapes.tape import Tape

__all__ = ["code_for", "code_for_cap", "has_own_loop", "language_of", "policies_for"]

NOT_TRIED = "Not tried on your game. `loopscope fix` plays a patch before it offers it."
# Version 1 tapes name only the tool that recorded them.
PYTHON_TOOLS = ("pygame", "pyglet", "arcade", "Python probe")


def language_of(tape: Tape) -> str:
    """Either "python" or "javascript", or empty if the tape does not tell."""
    return tape.language or ("python" if tape.provenance.tool in PYTHON_TOOLS else "")


def policies_for(tape: Tape) -> tuple[str, ...]:
    """The policies that this game can be told to use without taking on a library."""
    if language_of(tape) != "python" or _engine(tape) == "runner":
        return policies.NAMES
    return (*_python.WRITERS, "arcade") if _engine(tape) == "arcade" else tuple(_python.WRITERS)


def has_own_loop(tape: Tape | None) -> bool:
    """Whether the game wrote its loop itself, so that it has no engine's settings."""
    if tape is None or tape.provenance.kind != "observed" or _engine(tape) == "runner":
        return False
    return tape.loop is None or tape.loop.name == "accumulator"  # as the sliders name it


def code_for(loop: Loop, tape: Tape) -> str:
    """Code that gives the game of `tape` this loop. By default, the policy's snippet."""
    return _not_tried(_loop_code(loop, tape), tape)


def code_for_cap(hz: float, tape: Tape) -> str:
    """Code that caps the game at `hz` frames a second, or "" if its language is not known."""
    if language_of(tape) == "python":
        return _not_tried(_caps.python(hz, _engine(tape), _site(tape, "cap")), tape)
    is_page = language_of(tape) == "javascript"
    return _not_tried(_caps.javascript(hz, _engine(tape)), tape) if is_page else ""


def _loop_code(loop: Loop, tape: Tape) -> str:
    if loop.name == "accumulator" and language_of(tape) and _may_have_an_accumulator(tape):
        return _own_loop.edits(loop, language_of(tape), _site(tape, "step"))
    if _engine(tape) == "phaser" and loop.name == "matter":
        return _phaser.matter_world(loop)
    if language_of(tape) != "python":
        return loop.snippet()
    if _engine(tape) == "runner" or loop.name not in policies_for(tape):
        return _python.runner(loop)
    if loop.name == "arcade":
        return _python.arcade(loop)
    return _python.WRITERS[loop.name](loop, _python.Game(_engine(tape), _site(tape, "step")))


def _may_have_an_accumulator(tape: Tape) -> bool:
    """A second one inside the game's own would run each of its steps again."""
    identity = identify(tape)
    if identity.named:
        return identity.named.name == "accumulator" and _engine(tape) != "runner"
    if identity.fits or tape.results is None:
        return any(fit.loop.name == "accumulator" for fit in identity.fits)
    on_a_timer = any(site.number("timer") for site in tape.track("site"))
    return bool(tape.results.updates.max(initial=0) > 1) and not on_a_timer


def _not_tried(code: str, tape: Tape) -> str:
    comment = {"python": "#", "javascript": "//"}.get(language_of(tape))
    return f"{comment} {NOT_TRIED}\n{code}" if comment else code


def _engine(tape: Tape) -> str:
    """Its name without a version."""
    return (tape.engine or tape.provenance.tool).lower().partition(" ")[0]


def _site(tape: Tape, what: str) -> str:
    """As in "game.py:41", and fit for a comment, whatever a tape has in it."""
    sites = [site for site in tape.track("site") if site.word("what") == what and site.word("file")]
    if not sites:
        return ""
    file = "".join(filter(str.isprintable, sites[-1].word("file")[-200:]))
    return f"{file}:{sites[-1].number('line'):.0f}"
