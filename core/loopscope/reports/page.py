"""A report on one run, or a comparison of several, as a page for someone who was not there."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from loopscope.analysis.advice import code_for, language_of
from loopscope.analysis.findings import IDS, Finding, cause_in_words
from loopscope.analysis.metrics import ONE_PERCENT_LOW, duration, summarise
from loopscope.charts.scale import clock
from loopscope.estimates.account import account_of
from loopscope.replay.trace import Trace
from loopscope.reports import about, comparison, words
from loopscope.reports.html import document
from loopscope.reports.plots import colour_of, plots
from loopscope.reports.report import Report, ReportedRun

MOST_EVENTS = 100
INTRODUCTION = (
    "Made with Loopscope, which measures how long each frame of a game takes. "
    "A smooth game has short frames of equal length: 16.7 ms each at 60 frames a second (fps)."
)
NOISE = "“Within noise” means that two runs of an unchanged game can differ by as much."
_CHANGE = "([Bb]etter|worse|within noise):"

_STYLE = """
h1 { font-size: 1.6rem } h2 { margin: 1.6rem 0 .4rem; font-size: 1.25rem } h3 { font-size: 1rem }
.lead { font-size: 1.15rem } .notes { white-space: pre-wrap } dt { opacity: .75 }
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(11rem, 1fr)); gap: .7rem }
dd { margin: 0; font-weight: 600 } dd, td { font-variant-numeric: tabular-nums }
.runs { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: 0 .8rem }
table { border-collapse: collapse; width: 100%; overflow-wrap: normal }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #8883; text-align: right }
tr > :first-child { text-align: left; padding-left: 0 } th small { font-weight: 400 }
.figures td { white-space: nowrap } .settings { table-layout: fixed; overflow-wrap: anywhere }
.settings :is(th, td) { text-align: left }
.better, .gone { --grade: var(--updates) } .worse { --grade: var(--lost) }
:is(td, b):is(.better, .worse) { color: var(--grade); font-weight: 600 }
 td.within { opacity: .65 }
.selection { fill: var(--used); opacity: .13 } .view { fill: none; stroke: currentColor }
.flag { stroke-dasharray: 3; opacity: .7 } polyline { opacity: .9 }
"""


def page_of(report: Report) -> bytes:
    body = _compared(report) if len(report.runs) > 1 else _alone(report)
    return document(report.title, _STYLE, [f"<h1>{escape(report.title)}</h1>", *body])


def _alone(report: Report) -> Iterator[str]:
    (run,) = report.runs
    trace = run.trace
    yield f'<p class="lead">{_prose(run.verdict)}</p>'
    yield _notes(run)
    yield f"<p><small>{escape(words.provenance(trace))} {report.scope} {INTRODUCTION}</small></p>"
    if run.findings:
        yield "<h2>Findings</h2>"
    for finding in words.each_fix_once(run.findings):
        yield from _finding(finding, trace)
    yield _ignored(run)
    account = "" if run.doubt else account_of(trace.tape).words
    yield f"<h2>Figures</h2><p>{account}</p>{_terms(summarise(trace).rows())}"
    yield f"<small>A delta is the time from one frame to the next. 1% low is {ONE_PERCENT_LOW}."
    yield "</small>"
    yield from _plots_and_markers(report)
    if made := about.facts(trace.tape) | about.settings(trace):
        yield f"<h2>How it was made</h2>{_settings(report, {n: [v] for n, v in made.items()})}"
    yield from _code(trace, "The settings as code")


def _compared(report: Report) -> Iterator[str]:
    old, *others = runs = report.in_order
    for sentence in comparison.sentences(report):
        marked = re.sub(
            _CHANGE, lambda m: f'<b class="{m[1].lower()}">{m[0]}</b>', escape(sentence)
        )
        yield f'<p class="lead">{marked}</p>'
    yield f"<p>{escape(' '.join(comparison.caveats(report)))}</p>"
    yield '<div class="runs">'
    for run in runs:
        date = about.facts(run.whole.tape).get("date", "")
        yield f'<article style="--grade:{colour_of(report, run)}">'
        yield f"<h3>{_label(report, run)}: {escape(run.name)}</h3>{_notes(run)}"
        yield f"<small>{date}</small></article>"
    yield f"</div><p><small>{INTRODUCTION}</small></p>"
    yield "<h2>What is different</h2>"
    if differing := comparison.setting_rows(report):
        yield _settings(report, differing)
    else:
        yield "<p>No recorded setting differs between the runs.</p>"
    yield from _figures(report)
    yield from _plots_and_markers(report)
    for new in others:
        yield from _findings_compared(old, new)
    made = [
        {"source": words.provenance(run.trace)}
        | about.facts(run.whole.tape)
        | about.settings(run.trace)
        for run in runs
    ]
    names = dict.fromkeys(name for each in made for name in each)
    rows = {name: [each.get(name, about.UNKNOWN) for each in made] for name in names}
    yield f"<h2>How the runs were made</h2>{_settings(report, rows)}"
    for run in others:
        if run.trace.what_if:
            yield from _code(run.trace, f"The settings of {run.label} as code")


def _code(trace: Trace, title: str) -> Iterator[str]:
    if trace.loop and trace.mode not in ("assumed", "observed"):
        yield f"<h2>{title}</h2><pre>{escape(code_for(trace.loop, trace.tape))}</pre>"


def _figures(report: Report) -> Iterator[str]:
    old, *others = report.in_order
    heads = "".join(f"<th>{_label(report, run)}<th>Change" for run in others)
    yield f'<h2>Figures</h2><table class="figures"><tr><td><th>{_label(report, old)}{heads}'
    for title, meaning, (first, *values), (_, *changes) in comparison.figure_rows(report):
        yield f"<tr><th>{title} <small>&ensp;{meaning}</small><td>{first}"
        for value, change in zip(values, changes, strict=True):
            yield f'<td>{value}<td class="{change}">{change}'
    yield f"</table><p><small>{NOISE}</small></p>"


def _settings(report: Report, rows: Mapping[str, Sequence[str]]) -> str:
    heads = "".join(f"<th>{_label(report, run)}" for run in report.in_order)
    lines = ("<td>".join(map(escape, [name, *values])) for name, values in rows.items())
    head = f"<tr><td>{heads}" if len(report.runs) > 1 else ""
    return f'<table class="settings">{head}<tr><td>{"<tr><td>".join(lines)}</table>'


def _findings_compared(old: ReportedRun, new: ReportedRun) -> Iterator[str]:
    between = "" if old.label == "Before" else f", from {old.label} to {new.label}"
    yield f"<h2>Findings{between}</h2>"
    groups = list(comparison.finding_changes(old, new).groups())
    if over_budget := [each for each in new.findings if each.id not in (*IDS, "regression")]:
        groups.insert(0, ("Over budget", over_budget))
    for title, findings in groups:
        for finding in words.each_fix_once(findings):
            yield from _finding(finding, (old if title == "Gone" else new).trace, title)
    if not groups:
        too_short = old.doubt or new.doubt
        yield f"<p>{'There are too few frames to compare' if too_short else 'Neither run has any'}."
    yield _ignored(new)


def _plots_and_markers(report: Report) -> Iterator[str]:
    if report.bounds.length:
        shaded = "<small>The shaded part is the selection.</small>" if report.selection else ""
        yield f"<h2>Plots</h2>{shaded}"
        yield from plots(report)
    events = [
        (time, text, f"{_label(report, run)}, " if len(report.runs) > 1 else "")
        for run in report.in_order
        for time, text in sorted([*run.markers, *about.changes(run.whole)])
    ]
    if events:
        yield "<h2>Markers and setting changes</h2><ul>"
        for time, text, which in events[:MOST_EVENTS]:
            yield f"<li>{which}{clock(time, 1)}: {escape(text)}</li>"
        if len(events) > MOST_EVENTS:
            yield f"<li>and {len(events) - MOST_EVENTS:,} more</li>"
        yield "</ul>"


def _finding(finding: Finding, trace: Trace, change: str = "") -> Iterator[str]:
    gone = change == "Gone"
    title = f"{change}: {finding.title}" if change else finding.title
    yield f'<article class="{"gone" if gone else finding.severity}"><h3>{_prose(title)}</h3>'
    yield f"<p>{_prose(finding.message)}</p>"
    for cause in finding.causes if len(finding.causes) > 1 else ():
        yield f"<p>{duration(cause.ms)}: {_prose(cause_in_words(cause))}</p>"
    if finding.code and language_of(trace.tape) and not gone:
        yield f"<pre>{escape(finding.code)}</pre>"
    details = (
        finding.severity,
        "what-if" if finding.what_if else "",
        finding.id,
        words.frames_of(finding, trace.tape.first_frame),
        words.place_of(finding),
        f"replayed with the fix: {finding.proof.text}" if finding.proof else "",
    )
    yield f"<small>{escape(' · '.join(filter(None, details)))}</small></article>"


def _label(report: Report, run: ReportedRun) -> str:
    return f'<b style="color:{colour_of(report, run)}">{run.label}</b>'


def _notes(run: ReportedRun) -> str:
    return f'<p class="notes">{escape(run.notes)}</p>' if run.notes else ""


def _ignored(run: ReportedRun) -> str:
    titles = "; ".join(finding.title for finding in run.ignored)
    return f"<p>Ignored: {_prose(titles)}</p>" if titles else ""


def _terms(terms: Mapping[str, str]) -> str:
    pairs = (f"<div><dt>{escape(a)}</dt><dd>{escape(b)}</dd></div>" for a, b in terms.items())
    return f"<dl>{''.join(pairs)}</dl>"


def _prose(text: str) -> str:
    """Our messages put code between backticks."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
