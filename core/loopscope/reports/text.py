"""Reports for a terminal."""

import textwrap
from collections.abc import Iterator

import loopscope_resources
from loopscope.analysis.advice import language_of
from loopscope.analysis.assessment import Assessment
from loopscope.analysis.baseline import FIGURES
from loopscope.analysis.findings import Finding, cannot_tell, cause_in_words
from loopscope.analysis.metrics import duration, summarise
from loopscope.errors import printable
from loopscope.estimates.account import account_of
from loopscope.replay.trace import Trace
from loopscope.reports import comparison, words
from loopscope.reports.report import Report

WIDTH = 88


def report_text(assessment: Assessment, compared: Report | None = None) -> Iterator[str]:
    """Lines with nothing in them that a terminal would obey, whatever the tape holds."""
    return map(printable, _report(assessment, compared))


def _report(assessment: Assessment, compared: Report | None) -> Iterator[str]:
    trace, tape = assessment.trace, assessment.trace.tape
    account = "" if cannot_tell(trace) else account_of(tape).words
    for text in (tape.name, tape.description, tape.stream, words.provenance(trace), account):
        yield from _wrapped(text)
    yield ""
    yield from (f"  {name:<20}{value}" for name, value in summarise(trace).rows().items())
    if compared and assessment.differences:
        yield from _compared(assessment, compared)
    if met := [outcome.text for outcome in assessment.budgets if outcome.met]:
        yield from ("", "Within budget", *(f"  {text}" for text in met))
    if verdict := words.verdict(trace, assessment.findings + assessment.ignored, assessment.doubt):
        yield from ("", *_wrapped(verdict))
    for finding in words.each_fix_once(assessment.findings):
        yield from ("", *_finding(finding, trace))
    if assessment.ignored:
        titles = "; ".join(f"{finding.title} ({finding.id})" for finding in assessment.ignored)
        yield from ("", *_wrapped(f"Ignored: {titles}"))


def _compared(assessment: Assessment, report: Report) -> Iterator[str]:
    yield from ("", *_wrapped(comparison.sentences(report)[0]), "", "Baseline → this run")
    for each in assessment.differences:
        yield f"  {FIGURES[each.figure].title:<20}{each.text}  {comparison.change_in(each)}"
    for name, values in comparison.setting_rows(report).items():
        yield f"  {name:<19} {' → '.join(values)}"
    changes = comparison.finding_changes(*report.in_order)
    yield from (f"  Gone: {finding.title}" for finding in changes.gone)
    yield from (f"  New: {finding.title}" for finding in changes.new)


def _finding(finding: Finding, trace: Trace) -> Iterator[str]:
    yield f"{finding.severity.upper()}  {finding.title}"
    kind = "what-if" if finding.what_if else ""
    about = finding.id, kind, words.frames_of(finding, trace.tape.first_frame)
    yield f"  {', '.join(filter(None, (*about, words.place_of(finding))))}"
    yield from _wrapped(finding.message, "  ")
    for cause in finding.causes if len(finding.causes) > 1 else ():
        yield f"  {duration(cause.ms):>8}  {cause_in_words(cause)}"
    if finding.code and finding.severity != "info" and language_of(trace.tape):
        yield from (f"    {line}".rstrip() for line in finding.code.splitlines())
    if finding.proof:
        changed = "an accumulator" if finding.cap else "the fix"
        yield from _wrapped(f"Replayed with {changed}: {finding.proof.text}", "  ")
    if finding.fix and finding.proof:
        yield "  Try it: " + " ".join(map(_as_option, finding.fix.items()))
    if finding.lesson in _lessons():
        yield f"  Why: loopscope lesson {finding.lesson}"


def _lessons() -> list[str]:
    files = (loopscope_resources.ROOT / "lessons").glob("*.md")
    return [file.stem.partition("-")[2] for file in files]


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(printable(text), WIDTH, initial_indent=indent, subsequent_indent=indent)


def _as_option(change: tuple[str, object]) -> str:
    name, value = change
    return f"--policy {value}" if name == "policy" else f"--set {name}={str(value).lower()}"
