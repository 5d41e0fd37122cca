"""The proof of a fix, for a terminal and for `--json`. The diff is printed apart."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from loopscope.check.result import CheckFinding, DeviceRun
from loopscope.errors import printable
from loopscope.fix.result import FixResult
from loopscope.reports.check_data import finding_data
from loopscope.reports.check_text import WIDTH, speed_text
from loopscope.source.model import Place

MOST_PLACES = 8


def places_text(places: Sequence[Place]) -> str:
    """Such as `game.py:3, 7; hero.py:12`."""
    by_file: dict[str, list[str]] = {}
    for place in sorted(places)[:MOST_PLACES]:
        by_file.setdefault(place.file, []).append(str(place.line))
    more = f" and {len(places) - MOST_PLACES} more" if len(places) > MOST_PLACES else ""
    return "; ".join(f"{file}:{', '.join(lines)}" for file, lines in by_file.items()) + more


def sections(result: FixResult) -> dict[str, list[str]]:
    """All that is said beside the diff, under headings."""
    never = [f"{place.file}:{place.line}  {place.source}" for place in result.never_ran]
    found = {
        "Proof": list(result.proof),
        "Fixed": [_finding(each) for each in result.fixed],
        "Left": [f"{_finding(each)} {each.explanation}".strip() for each in result.left],
        "Limits": list(result.limits),
        "Patched lines that never ran": never,
        "Tried and rejected": list(result.rejected),
    }
    return {heading: lines for heading, lines in found.items() if lines}


def device_rows(result: FixResult) -> list[tuple[str, str, str]]:
    """Each device, with how the game played on it before and after."""

    def cell(run: DeviceRun) -> str:
        return f"{speed_text(run)} {run.verdict}" if run.speed is not None else run.verdict

    pairs = zip(result.check_before.runs[1:], result.check_after.runs[1:], strict=True)
    return [(old.device, cell(old), cell(new)) for old, new in pairs] if result.change else []


def fix_text(result: FixResult) -> Iterator[str]:
    return map(printable, _lines(result))


def fix_data(result: FixResult) -> dict[str, Any]:
    return {
        "patch": result.patch,
        "fixed": [*map(finding_data, result.fixed)],
        "left": [*map(finding_data, result.left)],
        "before": result.before,
        "after": result.after,
        "summary": result.summary,
        "proof": list(result.proof),
        "limits": list(result.limits),
        "never_ran": [
            {"file": p.file, "line": p.line, "source": p.source} for p in result.never_ran
        ],
        "rejected": list(result.rejected),
        "undo": result.undo or None,
    }


def _finding(finding: CheckFinding) -> str:
    note = "Only a note: " if finding.severity == "note" else ""
    return f"{note}{finding.message}" + (
        f" ({places_text(finding.lines)})" if finding.lines else ""
    )


def _lines(result: FixResult) -> Iterator[str]:
    yield from textwrap.wrap(
        f"{result.headline.upper()}  {result.summary}", WIDTH, subsequent_indent="  "
    )
    if rows := device_rows(result):
        width = max(len(row[0]) for row in rows) + 2
        yield ""
        yield from (
            f"  {a:<{width}}{b:<16}{c}" for a, b, c in [("device", "before", "after"), *rows]
        )
    for heading, lines in sections(result).items():
        yield from ("", heading)
        for line in lines:
            yield from textwrap.wrap(
                line, WIDTH, break_on_hyphens=False, initial_indent="  - ", subsequent_indent="    "
            )
    if result.undo:
        names = ", ".join(map(result.change.name, result.change.after))
        yield from ("", f"Changed {names}. To go back: {result.undo}")
    elif result.change:
        there = "" if result.change.folder == Path.cwd() else f" in {result.change.folder}"
        yield from (
            "",
            f"No file was changed. Add --write, or pass the diff to `git apply`{there}.",
        )
