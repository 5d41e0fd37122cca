"""A check's result for a terminal."""

import textwrap
from collections.abc import Iterator

from loopscope.check.result import CheckFinding, CheckResult, DeviceRun
from loopscope.errors import printable

WIDTH = 100
MOST_CONSEQUENCES = 4


def check_text(result: CheckResult) -> Iterator[str]:
    return map(printable, _lines(result))


def speed_text(run: DeviceRun) -> str:
    return "–" if run.speed is None else f"{run.speed:.2f}×"


def consequences_text(finding: CheckFinding) -> str:
    named = ", ".join(finding.consequences[:MOST_CONSEQUENCES])
    rest = len(finding.consequences) - MOST_CONSEQUENCES
    return f"Differing with it: {named}{f' and {rest} more' if rest > 0 else ''}."


def _lines(result: CheckResult) -> Iterator[str]:
    yield from _wrapped(f"{result.verdict.upper()}  {result.summary}", "")
    yield from _wrapped(result.next_step)
    for index, finding in enumerate(result.findings):
        if index:
            yield ""
            yield from _wrapped(f"ALSO  {finding.message}", "")
        is_new = all(each.explanation != finding.explanation for each in result.findings[:index])
        yield from _finding(finding, is_new)
    yield ""
    width = max(len(run.device) for run in result.runs) + 2
    yield f"  {'device':<{width}}{'fps':>6}{'speed':>8}"
    for index, run in enumerate(result.runs):
        verdict = run.verdict if index or run.verdict == "differs" else ""
        yield f"  {run.device:<{width}}{run.fps:>6.1f}{speed_text(run):>8}  {verdict}".rstrip()
    if result.notes:
        yield ""
    for note in result.notes:
        yield from _wrapped(note, "")


def _finding(finding: CheckFinding, is_new: bool) -> Iterator[str]:
    """Each has its fix, as a game needs them all. The reason is given once."""
    if finding.file:
        yield f"  {finding.file}:{finding.line}   {finding.source[: 2 * WIDTH]}"
    if is_new or not finding.code:
        yield from _wrapped(finding.explanation)
    for line in (finding.code or "").splitlines():
        yield f"      {line}"
    if finding.consequences:
        yield from _wrapped(consequences_text(finding))
    why = f" Why: loopscope lesson {finding.lesson}" if is_new and finding.lesson else ""
    yield f"  [{finding.severity}: {finding.id}]{why}"


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent="  ", break_on_hyphens=False
    )
