"""What a page, a picture or a Markdown table is made from: some runs, and the part in view."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from loopscope.analysis.assessment import Assessment
from loopscope.analysis.findings import Finding, cannot_tell, diagnose
from loopscope.charts.scale import Span, clock
from loopscope.replay.trace import Trace
from loopscope.reports import words
from loopscope.reports.about import Moment
from loopscope.tapes.events import Marker
from loopscope.tapes.tape import Tape

LETTERS = "ABCD"


def timed(markers: Iterable[Marker], tape: Tape) -> list[Moment]:
    """Markers, numbered as the rows of `tape`, at the times where their frames begin."""
    return [Moment(float(tape.edges[min(each.frame, len(tape))]), each.text) for each in markers]


@dataclass(frozen=True, eq=False)
class ReportedRun:
    whole: Trace
    name: str
    notes: str = ""
    markers: Sequence[Moment] = ()
    selection: Span | None = None
    label: str = ""
    """What it is called beside other runs: Before, After or a letter."""
    assessment: Assessment | None = None
    """Given where it has been held to a budget, or some findings are ignored."""

    @classmethod
    def of(cls, trace: Trace, assessment: Assessment | None = None) -> Self:
        tape = trace.tape
        markers = timed(tape.markers, tape)
        return cls(trace, tape.name, tape.description, markers, assessment=assessment)

    @cached_property
    def trace(self) -> Trace:
        """The frames that the figures and the findings are about."""
        if self.selection is None:
            return self.whole
        edges = self.whole.tape.edges
        start = int(np.searchsorted(edges[1:], self.selection.start + 1e-6))
        stop = int(np.searchsorted(edges[:-1], self.selection.stop))
        return self.whole.slice(start, max(start, stop))

    @cached_property
    def findings(self) -> list[Finding]:
        return self.assessment.findings if self.assessment else diagnose(self.trace)

    @property
    def ignored(self) -> Collection[Finding]:
        return self.assessment.ignored if self.assessment else ()

    @cached_property
    def doubt(self) -> str:
        return cannot_tell(self.trace)

    @property
    def verdict(self) -> str:
        """The faults in a sentence, or the all-clear, or why there can be none."""
        faults = [finding.title for finding in self.findings if finding.severity != "info"]
        found = f"{len(faults)} fault{'s' * (len(faults) > 1)} found: {'; '.join(faults)}."
        rest = words.verdict(self.trace, [*self.findings, *self.ignored])
        return f"{found} {rest}".strip() if faults else rest


@dataclass(frozen=True, eq=False)
class Report:
    runs: Sequence[ReportedRun]
    """In the order that gives them their colours."""
    baseline: int = 0
    """The run that the others are compared with."""
    view: Span | None = None
    """The time that the plots show, if not all of it."""
    subject: str = ""
    """What the runs are about, if their names do not say."""

    @classmethod
    def of(
        cls,
        runs: Sequence[ReportedRun],
        before: int | None = None,
        selection: Span | None = None,
    ) -> Self:
        """`before` says which of two runs came first, if their dates are not to decide that."""
        before = _earlier(runs) if before is None else before
        labels: Sequence[str] = LETTERS
        if before is not None:
            labels = ("After", "Before") if before else ("Before", "After")
        labelled = (
            replace(run, label=label, selection=selection)
            for run, label in zip(runs, labels, strict=False)
        )
        return cls(tuple(labelled), before or 0)

    @property
    def in_order(self) -> list[ReportedRun]:
        """The baseline first."""
        return sorted(self.runs, key=lambda run: run is not self.runs[self.baseline])

    @property
    def title(self) -> str:
        names = list(dict.fromkeys(run.name for run in self.in_order))
        if len(names) < len(self.runs) == 2 and not self.subject:
            return f"{names[0]}: two runs compared"
        return self.subject or " vs. ".join(names)

    @property
    def selection(self) -> Span | None:
        return self.runs[0].selection

    @property
    def scope(self) -> str:
        """Which frames the figures are about, if not all."""
        if not (span := self.selection):
            return ""
        start, stop = (clock(time, 1) for time in span)
        return f"Figures and findings are for the selection, from {start} to {stop}."

    @property
    def bounds(self) -> Span:
        edges = [run.whole.tape.edges for run in self.runs]
        return Span(min(float(each[0]) for each in edges), max(float(each[-1]) for each in edges))


def _earlier(runs: Sequence[ReportedRun]) -> int | None:
    """Of two recordings that were made at different times, the first."""
    match [run.whole.tape.origin.began for run in runs]:
        case [first, second] if first and second and first != second:
            return int(second < first)
    return None
