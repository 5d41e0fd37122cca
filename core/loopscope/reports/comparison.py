"""How runs differ, in the words and rows that the window, the page and Markdown share."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import structs

from loopscope.analysis.baseline import FIGURES, Difference, compare, measure
from loopscope.analysis.findings import IDS, Finding
from loopscope.analysis.metrics import Summary, duration, summarise
from loopscope.reports import about
from loopscope.reports.about import UNKNOWN
from loopscope.reports.report import Report, ReportedRun

Change = Literal["better", "worse", "within noise", ""]

UNEQUAL = 1.25  # one run is this much longer than another

_NOT_JUDGED: dict[str, tuple[str, Callable[[Summary], str | None]]] = {
    "p99 frame time": ("99% of frames are shorter", lambda s: f"{s.delta_ms.p99:.1f} ms"),
    "updates": (
        "Steps of the simulation in a second",
        lambda s: None if s.updates_per_second is None else f"{s.updates_per_second:.1f} /s",
    ),
    "lost time": (
        "Time that passed and was never simulated",
        lambda s: duration(s.lost_ms.total) if s.lost_ms else None,
    ),
    "length": ("", lambda s: duration(s.duration_ms)),
}


class Row(NamedTuple):
    title: str
    meaning: str
    values: list[str]
    changes: list[Change]
    """Both lists have the baseline first, and its change is always empty."""


class FindingChanges(NamedTuple):
    gone: list[Finding]
    new: list[Finding]
    stayed: list[Finding]
    """As they are in the later run."""

    def groups(self) -> Iterator[tuple[str, list[Finding]]]:
        titles = ("Gone", "New", "Still there")
        return ((title, found) for title, found in zip(titles, self, strict=True) if found)


def sentences(report: Report) -> list[str]:
    """For each run but the baseline: what got better, what got worse, and what is noise."""
    old, *others = report.in_order
    return [_sentence(old, new) for new in others]


def figure_rows(report: Report) -> list[Row]:
    old, *others = runs = report.in_order
    judged = [{}, *({each.figure: each for each in _differences(old, new)} for new in others)]
    measures = [measure(run.trace) if len(run.trace) else None for run in runs]
    rows = []
    for name, figure in FIGURES.items():
        numbers = (figure.of(each) if each else None for each in measures)
        values = [UNKNOWN if number is None else figure.show(number) for number in numbers]
        changes = [change_in(each[name]) if name in each else "" for each in judged]
        rows.append(Row(figure.title, figure.meaning, values, changes))
    summaries = [summarise(run.trace) if len(run.trace) else None for run in runs]
    for title, (meaning, show) in _NOT_JUDGED.items():
        values = [(each and show(each)) or UNKNOWN for each in summaries]
        rows.append(Row(title, meaning, values, [""] * len(runs)))
    return [row for row in rows if set(row.values) != {UNKNOWN}]


def setting_rows(report: Report) -> dict[str, list[str]]:
    return about.differing([run.trace for run in report.in_order])


def finding_changes(old: ReportedRun, new: ReportedRun) -> FindingChanges:
    """A run too short to judge has lost and gained none."""
    if old.doubt or new.doubt:
        return FindingChanges([], [], [])
    compared = set(IDS) - {finding.id for finding in new.ignored}
    before, after = ([each for each in run.findings if each.id in compared] for run in (old, new))
    gone = [was for was in before if not any(_same(was, now) for now in after)]
    changes = FindingChanges(gone, [], [])
    for now in after:
        titles = [was.title for was in before if _same(was, now)]
        if titles and now.title not in titles:
            now = structs.replace(now, title=f"{now.title} (was: {titles[0]})")
        (changes.stayed if titles else changes.new).append(now)
    return changes


def _same(one: Finding, other: Finding) -> bool:
    """By the function at fault where both name one, as its lines move. Or else by their kind."""
    if (one.severity == "info") != (other.severity == "info"):
        return False
    ours, theirs = ([(c.file, c.function) for c in f.causes if c.function] for f in (one, other))
    return ours[0] in theirs or theirs[0] in ours if ours and theirs else one.id == other.id


def caveats(report: Report) -> Iterator[str]:
    """What a reader must know so as not to be misled."""
    if report.scope:
        yield report.scope
    runs = report.in_order
    if what_ifs := [run.label for run in runs if run.trace.what_if]:
        yield f"What-if: {_listed(what_ifs)} came from a replay or a simulation, not a real run."
    lengths = [run.trace.tape.duration for run in runs]
    if max(lengths) > UNEQUAL * min(lengths) > 0:
        yield "The runs differ in length, so long frames are judged by how often they come."
    if delayed := sum(measure(run.trace).delayed_from_outside for run in runs if len(run.trace)):
        yield (
            f"Long frames and the longest frame leave out {delayed:,} frames that a busy computer "
            "or an imposed device delayed."
        )
    for run in runs:
        if shift := run.whole.tape.start_time - report.runs[0].whole.tape.start_time:
            way = "later" if shift > 0 else "earlier"
            yield f"{run.label} is shown {duration(abs(shift))} {way}, so that the markers meet."
        if not run.trace.has_updates and any(other.trace.has_updates for other in runs):
            yield f"{run.label} holds frame times alone, so faults of its loop cannot be seen."


def change_in(difference: Difference) -> Change:
    return "worse" if difference.worse else "better" if difference.better else "within noise"


def _differences(old: ReportedRun, new: ReportedRun) -> list[Difference]:
    return [] if old.doubt or new.doubt else compare(old.trace, new.trace)


def _sentence(old: ReportedRun, new: ReportedRun) -> str:
    for run in (old, new):
        if run.doubt:
            return f"Cannot tell what changed: in {run.label}, {run.doubt}."
    found = _differences(old, new)
    better = [f"{FIGURES[each.figure].title} ({each.text})" for each in found if each.better]
    worse = [f"{FIGURES[each.figure].title} ({each.text})" for each in found if each.worse]
    same = [FIGURES[each.figure].title for each in found if not (each.better or each.worse)]
    text = f"better: {_listed(better)}; worse: {_listed(worse)}; within noise: {_listed(same)}"
    text = text if old.label == "Before" else f"from {old.label} to {new.label}, {text}"
    return f"{text[0].upper()}{text[1:]}."


def _listed(names: Sequence[str]) -> str:
    *most, last = names or ["nothing"]
    return f"{', '.join(most)} and {last}" if most else last
