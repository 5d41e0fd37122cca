"""Phrases that the reports and the window share."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from loopscope.analysis.advice import language_of
from loopscope.analysis.findings import Finding, cannot_tell, checked
from loopscope.estimates.identification import Identity, identify
from loopscope.loops.loop import Loop
from loopscope.replay.trace import Trace


def provenance(trace: Trace) -> str:
    """What was measured and what was calculated."""
    imposed = any(event.data.get("device") for event in trace.tape.track("setting"))
    note = " Loopscope imposed a device or slow motion on some of it." if imposed else ""
    return _origin(trace) + note


def _origin(trace: Trace) -> str:
    loop, tool = trace.loop, trace.tape.provenance.tool
    match trace.mode:
        case "measured" if trace.what_if:
            return "What-if: frame times that were saved from a replay or a simulation."
        case "measured":
            by = f" ({tool})" if tool else ""
            return f"Measured frame times{by}. The loop is unknown, so there is no speed to give."
        case "recorded":
            return f"As recorded, under {loop}." if loop else "As recorded, by the game's own loop."
        case "observed":
            return f"As recorded, from outside the game. {identity(identify(trace.tape), loop)}"
        case "played":
            default = " This is the default for a frame tape." if loop == Loop.of() else ""
            return f"These frame times, played by the tape's loop: {loop}.{default}"
        case "assumed":
            return f"What-if: the loop is unknown, and this is what the default, {loop}, would do."
        case "held":
            return f"What-if: what {loop} would do, with frame times held as recorded."
        case "reacting":
            return f"What-if: {loop}, with each frame's work delaying the next."
        case "simulated":
            return f"What-if: {loop} on a simulated device."


def identity(found: Identity, loop: Loop | None = None) -> str:
    """Which loop a game has, or why that cannot be said."""
    fits = [f"{fit.loop.name} ({fit.words})" for fit in found.fits]
    if found.named:
        return f"Its loop is {found.named}."
    if loop:  # a part of a run may fit more loops than the whole did
        fits = [text for text in fits if text.startswith(loop.name)] or [loop.name]
    if len(fits) == 1:
        return f"Its loop is identified as {fits[0]}."
    if fits:
        return f"Several loops fit: {' or '.join(fits)}. A run at another frame rate would tell."
    if found.tried:
        return "Its loop is unknown: none that was tried fits its updates."
    return "Its loop is unknown: there are too few updates to tell."


def verdict(trace: Trace, findings: Sequence[Finding], doubt: str = "") -> str:
    """The all-clear if it is earned, or why there can be none; nothing beside a fault."""
    faults = any(finding.severity != "info" for finding in findings)
    if doubt := doubt or cannot_tell(trace):
        return f"Cannot tell{' what else is wrong' if faults else ''}: {doubt}."
    if faults:
        return ""
    good = "No warnings, only notes." if findings else "No faults found."
    words = f"{good} Checked: {', '.join(checked(trace))}."
    if not trace.has_updates:
        words += " Not checked: the game's speed, which frame times do not show."
    elif trace.mode == "observed":
        words += " Not checked: other frame rates."
    if language_of(trace.tape) and not trace.what_if and trace.mode != "recorded":
        words += " `loopscope check` does that."
    return words


def each_fix_once(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Findings that share one plan have the same fix and code, which only the first keeps."""
    for index, finding in enumerate(findings):
        earlier = [each for each in findings[:index] if each.severity != "info"]
        fix = None if finding.fix in (each.fix for each in earlier) else finding.fix
        code = None if finding.code in (each.code for each in earlier) else finding.code
        yield structs.replace(finding, fix=fix, code=code)


def without_backticks(message: str) -> str:
    return message.replace("`", "")


def place_of(finding: Finding) -> str:
    """The line that a finding is about, as in game.py:12, if that is known."""
    return ":".join(str(part) for part in (finding.file, finding.line) if part and finding.file)


def frames_of(finding: Finding, offset: int) -> str:
    first, last = finding.first_frame + offset, finding.last_frame + offset
    return f"frame {first:,}" if first == last else f"frames {first:,}–{last:,}"
