"""A report as Markdown, for a pull request or an issue."""

import re
from collections.abc import Iterator, Sequence

from loopscope.analysis.findings import IDS
from loopscope.analysis.metrics import summarise
from loopscope.charts.scale import clock
from loopscope.errors import printable
from loopscope.reports import about, comparison, words
from loopscope.reports.report import Report, ReportedRun
from loopscope.reports.words import without_backticks

MOST_MARKERS = 20
_HARMLESS = re.compile(
    r"(?!.*www\.)[(“]*([^\W_]|[-+=.,;%×÷→–−'’/]|(?<=\d):(?=\d\d\b))*[)”]*[:.,;]?"
)
_ENTITIES = {"|": "&#124;", "`": "&#96;"}
_SHOWN: dict[comparison.Change, str] = {"better": "✅ better", "worse": "❌ **worse**"}


def report_markdown(report: Report) -> str:
    blocks = _compared(report) if len(report.runs) > 1 else _alone(report)
    return "\n\n".join(filter(None, blocks)) + "\n"


def literal(text: str) -> str:
    """Text on one line, with each word that could be markup, a link or a mention as code.

    A backslash would not do: GitHub still turns an escaped @name or #12 into a link.
    """
    return " ".join(map(_word, printable(text).split()))


def _ours(text: str) -> str:
    """One of our own messages, which may quote the user's names."""
    return literal(without_backticks(text))


def _word(word: str) -> str:
    if _HARMLESS.fullmatch(word):
        return word
    # These two would end a table's cell or the code, so they stand outside it.
    pieces = filter(None, re.split("([|`])", word))
    return "".join(_ENTITIES.get(piece, f"`{piece}`") for piece in pieces)


def _alone(report: Report) -> Iterator[str]:
    (run,) = report.runs
    yield f"### {literal(run.name)}"
    yield _paragraph("Result", without_backticks(f"{run.verdict} {report.scope}"))
    yield _paragraph("Source", words.provenance(run.trace))
    yield _table(["Figure", "Value"], list(summarise(run.trace).rows().items()))
    yield "\n".join(
        f"- **{each.severity.capitalize()}:** {_ours(f'{each.title}. {each.message}')}"
        for each in run.findings
    )
    yield from _annotations(run, "")
    made = about.facts(run.whole.tape) | about.settings(run.trace)
    if made:
        table = _table(["Setting", "Value"], [tuple(map(literal, row)) for row in made.items()])
        yield f"<details><summary>How it was made</summary>\n\n{table}\n\n</details>"


def _compared(report: Report) -> Iterator[str]:
    old, *others = runs = report.in_order
    labels = [run.label for run in runs]
    yield from comparison.sentences(report)
    yield "\n".join(f"- **{run.label}:** {literal(run.name)}" for run in runs)
    yield _figures(report)
    yield " ".join(comparison.caveats(report))
    if rows := comparison.setting_rows(report):
        cells = [list(map(literal, [name, *values])) for name, values in rows.items()]
        yield _table(["What differs", *labels], cells)
    for new in others:
        where = f" in {new.label}" if len(others) > 1 else ""
        lines = [
            f"- **{title}{where}:** {_ours(finding.title)}"
            for title, findings in comparison.finding_changes(old, new).groups()
            for finding in findings
        ]
        budgets = (each for each in new.findings if each.id not in (*IDS, "regression"))
        yield "\n".join([*lines, *(f"- **Over budget:** {literal(b.message)}" for b in budgets)])
    for run in runs:
        yield from _annotations(run, f" ({run.label})")


def _figures(report: Report) -> str:
    old, *others = report.in_order
    heads = [head for run in others for head in (run.label, "Change")]
    rows = []
    for title, _, (first, *values), (_, *changes) in comparison.figure_rows(report):
        cells = zip(values, (_SHOWN.get(change, change) for change in changes), strict=True)
        rows.append([title, first, *(cell for pair in cells for cell in pair)])
    return _table(["Figure", old.label, *heads], rows)


def _annotations(run: ReportedRun, which: str) -> Iterator[str]:
    yield _paragraph(f"Notes{which}", run.notes)
    markers = [f"{text} at {clock(time, 1)}" for time, text in run.markers[:MOST_MARKERS]]
    more = [f"and {len(run.markers) - MOST_MARKERS:,} more"] * (len(run.markers) > MOST_MARKERS)
    yield _paragraph(f"Markers{which}", "; ".join(markers + more))


def _paragraph(title: str, text: str) -> str:
    """The title also keeps a user's first word, such as "1.", from starting a list."""
    return f"**{title}:** {literal(text)}" if text.strip() else ""


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = [":--" if index == 0 or head == "Change" else "--:" for index, head in enumerate(heads)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, rule, *rows))
