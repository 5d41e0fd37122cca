"""The one set of figures and findings: of the selection, a live run's recent past, or a tape."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from loopscope import Finding, Summary, Trace, diagnose, summarise
from loopscope.analysis.metrics import counted, duration
from loopscope.tapes.columns import Floats, Ints
from loopscope_app.jobs import Job
from loopscope_app.model.session import Session
from loopscope_app.sources.steering import FRAMES_TO_ACT, last_change
from loopscope_app.timers import timer

RECENT = 30_000.0
SETTLING = 2000.0  # after a live change, before it is judged
BINS = 40
FIRST_WAIT, NEXT_WAIT = 250, 1000  # ms; a live run's findings must hold still to be read
DRAG_REST = 120  # ms; until a drag pauses, the plots get the processor


class Analysed(NamedTuple):
    scope: str
    trace: Trace
    summary: Summary
    findings: list[Finding]
    histogram: tuple[Ints, Floats]
    """Of the raw deltas: counts, and the edges of their bins."""


class Analysis(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.latest: Analysed | None = None
        self.figures: Analysed | None = None
        """The same, but of a live run it never waits for the findings, and may have none."""
        self.stale = True
        """The findings are out of date, or the run is too young to have any."""
        self._session = session
        self._job, self._counting = Job(session.notices.refuse), Job(session.notices.refuse)
        self._changed_at, self._setup = 0, session.setup
        self._timer = timer(self, self._analyse)
        session.opened.connect(self._forget)
        session.adjusted.connect(self._on_adjusted)
        session.updated.connect(self._on_updated)
        session.view.selected.connect(self._outdate)

    def scope(self) -> tuple[str, Trace]:
        session = self._session
        if session.view.selection:
            return "The selection", session.whole.slice(*session.selected_rows())
        if not session.source.growing:
            return "The whole run", session.whole
        recent = session.recent(RECENT)
        start = min(max(self._first_since_change() - recent.tape.first_frame, 0), len(recent))
        recent = recent.slice(start, len(recent))
        since = ", since the change" if start > 0 else ""
        return f"The last {duration(recent.tape.duration)}{since}", recent

    def _first_since_change(self) -> int:
        """The window lags a little behind a game, whose tape says when a change really came."""
        tape = self._session.source.trace.tape
        if not self._changed_at:
            return 0
        return max(self._changed_at, tape.first_frame + last_change(tape))

    def cancel(self) -> None:
        self._timer.stop()
        self._job.cancel()
        self._counting.cancel()

    def _forget(self) -> None:
        self.latest, self.figures, self._changed_at = None, None, 0
        self._outdate()

    def _on_adjusted(self) -> None:
        changed, self._setup = self._session.setup is not self._setup, self._session.setup
        if self._session.live and not changed:
            return  # more is known of a game's loop, and the next analysis will see that
        if self._session.live:
            tape = self._session.source.trace.tape
            self._changed_at = tape.first_frame + len(tape) + (FRAMES_TO_ACT if len(tape) else 0)
        self._outdate()

    def _on_updated(self) -> None:
        session = self._session
        if not session.source.growing:
            if not (self.latest and self.latest.trace is session.whole):
                self._outdate()
        elif session.view.live and not self._timer.isActive() and not self._counting.busy:
            self._timer.start(FIRST_WAIT if self.stale else NEXT_WAIT)

    def _outdate(self) -> None:
        self.cancel()
        self._timer.start(DRAG_REST)
        if not self.stale or self.latest is None:
            self.stale = True
            self.changed.emit()

    def _analyse(self) -> None:
        scope, trace = self.scope()
        if trace.what_if:
            scope = f"What-if · {scope}"
        session = self._session
        young = session.view.live and trace.tape.duration < SETTLING
        only = session.reachable
        if session.source.busy and not len(trace):
            return
        if session.view.live:  # findings can wait seconds for a policy to be compiled
            self._counting.start(lambda _: _analysed(scope, trace), self._take_figures)
        if not (young or (session.view.live and self._job.busy)):
            self._job.start(
                lambda _: _analysed(scope, trace, diagnose(trace, only=only)), self._take
            )

    def _take_figures(self, analysed: Analysed) -> None:
        self.figures = analysed
        self.changed.emit()

    def _take(self, analysed: Analysed) -> None:
        self.latest, self.stale = analysed, False
        if not (self._session.view.live and self.figures):
            self.figures = analysed
        self.changed.emit()


def _analysed(scope: str, trace: Trace, findings: Iterable[Finding] = ()) -> Analysed:
    deltas = counted(trace, trace.raw_delta) if trace.has_updates else trace.raw_delta
    low, high = (float(deltas.min()), float(deltas.max())) if len(deltas) else (0.0, 1.0)
    histogram = np.histogram(deltas, BINS, (max(np.ceil(low) - 1, 0), np.floor(high) + 1))
    return Analysed(scope, trace, summarise(trace), list(findings), histogram)
