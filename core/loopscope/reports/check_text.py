"""A check's result for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from loopscope.check import wording
from loopscope.check.result import CheckFinding, CheckResult, DeviceRun
from loopscope.errors import printable
from loopscope.source.model import Place

WIDTH = 100
MOST_CONSEQUENCES = 4
MOST_LINES, MOST_UNCHECKED = 40, 6


def check_text(result: CheckResult) -> Iterator[str]:
    return map(printable, _lines(result))


def speed_text(run: DeviceRun) -> str:
    return "–" if run.speed is None else f"{run.speed:.2f}×"


def consequences_text(finding: CheckFinding) -> str:
    named = ", ".join(finding.consequences[:MOST_CONSEQUENCES])
    rest = len(finding.consequences) - MOST_CONSEQUENCES
    return f"Differing with it: {named}{f' and {rest} more' if rest > 0 else ''}."


def found_text(result: CheckResult, earlier: CheckResult | None) -> str:
    """The faulty lines that are new since an earlier result of the same check."""
    known = {place for each in earlier.findings for place in each.lines} if earlier else set()
    new = [place for each in result.findings for place in each.lines if place not in known]
    return printable(f"Found: {wording.some([*map(wording.where, new)])}") if new else ""


def held_back_text(result: CheckResult) -> str:
    tried = [
        f"{each.kind} {each.target}" + (f" ({each.count} times)" if each.count > 1 else "")
        for each in result.held_back
    ]
    return f"Held back, so that nothing real changed: {wording.some(tried)}." if tried else ""


def presses_text(result: CheckResult) -> str:
    return f'To press the same again: --press "{" ".join(result.presses)}"' * bool(result.presses)


def unchecked_text(result: CheckResult) -> str:
    lines = wording.counted(len(result.unchecked), "line")
    return f"Not checked: {lines} that could move something, and never did in these runs."


def places_text(places: Sequence[Place], most: int) -> Iterator[str]:
    shown = places if len(places) <= most + 1 else places[:most]
    width = max((len(wording.where(each)) for each in shown), default=0)
    for each in shown:
        line = f"  {wording.where(each):<{width}}   {each.source}"
        yield line if len(line) <= WIDTH else line[: WIDTH - 1] + "…"
    if rest := len(places) - len(shown):
        yield f"  … and {rest} more, which --json lists"


def _lines(result: CheckResult) -> Iterator[str]:
    yield from _wrapped(f"{result.verdict.upper()}  {result.summary}", "")
    yield from _wrapped(result.next_step)
    for finding in result.findings:
        yield ""
        yield from _finding(finding, result)
    if any(each.id != "crash" for each in result.findings):
        yield ""
        yield "For a tested patch, run the same command with `fix` in place of `check`."
    yield ""
    width = max(len(run.device) for run in result.runs) + 2
    yield f"  {'device':<{width}}{'fps':>6}{'speed':>8}"
    for index, run in enumerate(result.runs):
        verdict = run.verdict if index or run.verdict == "differs" else ""
        yield f"  {run.device:<{width}}{run.fps:>6.1f}{speed_text(run):>8}  {verdict}".rstrip()
    yield ""
    if result.unchecked:
        yield unchecked_text(result)
        is_faulty = any(each.severity != "note" for each in result.findings)
        yield from () if is_faulty else places_text(result.unchecked, MOST_UNCHECKED)
    for note in (*result.notes, held_back_text(result), presses_text(result)):
        yield from _wrapped(note, "")


def _finding(finding: CheckFinding, result: CheckResult) -> Iterator[str]:
    message = "" if finding.message in result.summary else f" {finding.message}"
    yield from _wrapped(f"[{finding.severity}: {finding.id}]{message}", "")
    yield from places_text(finding.lines, MOST_LINES)
    yield from _wrapped(finding.explanation)
    if finding.consequences:
        yield from _wrapped(consequences_text(finding))
    if finding.lesson:
        yield f"  Why: loopscope lesson {finding.lesson}"


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent="  ", break_on_hyphens=False
    )
