"""What is wrong, where, and the fix."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from loopscope import Finding, Trace
from loopscope.analysis.findings import cannot_tell, cause_in_words
from loopscope.analysis.metrics import duration
from loopscope.charts.lanes import lanes_for
from loopscope.charts.scale import Span
from loopscope.reports import words
from loopscope_app.lessons import course
from loopscope_app.model import loop_requests
from loopscope_app.model.analysis import Analysed, Analysis
from loopscope_app.model.planning import Planning
from loopscope_app.model.session import Session
from loopscope_app.timers import timer
from loopscope_app.ui.panels.plan import PlanCard
from loopscope_app.ui.widgets.parts import button, card, column, label, refill, row
from loopscope_app.ui.widgets.snippet import show_code
from loopscope_app.ui.widgets.source_lines import SourceLines, find_source

MOST_CAUSES = 4
LEAST_MARGIN = 400.0  # ms on each side of a finding that is shown
NEIGHBOURS = 2  # frames on each side, which give a close-up the usual level to compare with
RETRY = 300  # ms, after which it is seen whether the pointer has left a card
LONGEST_UNASKED = 50_000  # frames; the plan for more takes long enough to be asked for
PLAN_WAITS = "Move off the card to see the plan"


class FindingCard(QWidget):
    """Its words change in place, so that a button does not vanish under the pointer."""

    def __init__(
        self,
        session: Session,
        severity: str,
        show: Callable[[], None],
        learn: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._session = session
        self._finding: Finding
        self._title, self._message, self._detail = label(role="title"), label(), label(role="muted")
        self._causes, self._source = label(), SourceLines(around=0)
        self._apply = button(
            "Apply fix",
            "Set the controls. Undo takes it back.",
            lambda: loop_requests.use(session, self._finding.fixed_loop, self._finding.cap),
            primary=True,
        )
        self._code = button("Code", "The fix, in the game's own language.", self._show_code)
        self._lesson = button(
            "Why?", "Take the lesson that explains this.", lambda: learn(self._finding.lesson or "")
        )
        zoom = button("Show", "Zoom to these frames.", show)
        buttons = row(zoom, self._apply, self._code, self._lesson, None, spacing=4)
        parts = self._title, self._message, self._source, self._causes, self._detail, buttons
        self.setLayout(column(card(severity, *parts)))

    def tell(self, finding: Finding, trace: Trace) -> None:
        session, self._finding = self._session, finding
        self._title.setText(finding.title)
        self._message.setText(finding.message)
        path = find_source(session.source.folder, finding.file)
        self._source.show_line(finding.file, finding.line, path)
        self._causes.setText(
            "\n".join(
                f"{duration(each.ms)}: {cause_in_words(each)}"
                for each in finding.causes[:MOST_CAUSES]
            )
        )
        self._causes.setVisible(len(finding.causes) > 1)  # the title names the first
        kind = "what-if" if finding.what_if else finding.severity
        proof = (
            f"\nThese frames, replayed with the fix: {finding.proof.text}" if finding.proof else ""
        )
        self._detail.setText(f"{kind}, {words.frames_of(finding, trace.tape.first_frame)}{proof}")
        # The plan above the cards has the only Apply, unless it is about another loop or none.
        then, now = trace.loop_at(finding.first_frame), session.loop
        planned = now is not None and (then is None or then.name == now.name)
        self._apply.setVisible(
            not planned and loop_requests.can_use(session, finding.fixed_loop, finding.cap)
        )
        self._code.setVisible(bool(finding.code))
        # A lesson takes the window over, which would end the user's game.
        self._lesson.setVisible(finding.lesson in course.files() and not session.steering)

    def _show_code(self) -> None:
        finding = self._finding
        place = f"At {words.place_of(finding)}. " if finding.file else ""
        show_code(self.window(), finding.title, f"{place}{finding.message}", finding.code or "")


class FindingsPanel(QWidget):
    def __init__(
        self,
        session: Session,
        analysis: Analysis,
        learn: Callable[[str], object],
        plan: tuple[Planning, PlanCard] | None = None,
    ) -> None:
        """`learn` opens a lesson by name."""
        super().__init__()
        self._session, self._analysis, self._learn, self._plan = session, analysis, learn, plan
        self._scope, self._all_clear, self._doubt = (
            label(role="muted", wrap=False),
            label(),
            label(),
        )
        self._verdicts = card("good", self._all_clear), card("plain", self._doubt)
        self._list = column(spacing=8)
        self._cards: list[FindingCard] = []
        self._kinds: object = None
        self._shown: Analysed | None = None
        self._greyed = True
        self._retry = timer(self, self._refresh)
        self._ask = button(
            "Find the fix",
            "Search the settings as a whole.",
            lambda: plan[0].search() if plan else None,
        )
        parts = self._scope, self._ask, *(plan[1:] if plan else ()), *self._verdicts, self._list
        self.setLayout(column(*parts, None, margin=9, spacing=8))
        for signal in (
            analysis.changed,
            session.live_changed,
            *([plan[0].changed] if plan else []),
        ):
            signal.connect(self._refresh)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        latest, stale = self._analysis.latest, self._analysis.stale
        if not (stale or self._greyed) and self._under_pointer():
            waiting = self._plan and self._plan[0].tuning and not self._plan[1].offering
            self._scope.setText(PLAN_WAITS if waiting else "Paused while the pointer is on a card")
            self._retry.start(RETRY)
            return
        self._greyed = stale
        if latest is None or not stale:
            self._show_findings(latest)
        for each in (*self._verdicts, *self._cards):
            each.setEnabled(not stale)
        self._scope.setText("Watching…" if stale or not latest else latest.scope)
        self._show_plan(None if stale else latest)

    def _under_pointer(self) -> bool:
        """Whether a change now would move a button that the user may be about to press."""
        if self._plan and self._plan[1].underMouse():
            return (
                self._plan[1].offering and not self._plan[0].trial and self._session.source.growing
            )
        return any(each.underMouse() for each in self._cards)

    def _show_findings(self, latest: Analysed | None) -> None:
        self._shown, findings = latest, latest.findings if latest else []
        verdict = words.verdict(latest.trace, findings) if latest else ""
        doubtful = bool(latest and cannot_tell(latest.trace))
        for text in (self._all_clear, self._doubt):
            text.setText(verdict)
        for each, fits in zip(self._verdicts, (not doubtful, doubtful), strict=True):
            each.setVisible(bool(verdict) and fits)
        if (kinds := [(finding.id, finding.severity) for finding in findings]) != self._kinds:
            self._kinds = kinds
            self._cards = [
                FindingCard(self._session, severity, partial(self._zoom_to, index), self._learn)
                for index, (_, severity) in enumerate(kinds)
            ]
            refill(self._list, self._cards)
        if latest:
            for shown, finding in zip(self._cards, findings, strict=True):
                shown.tell(finding, latest.trace)

    def _show_plan(self, latest: Analysed | None) -> None:
        if not self._plan:
            self._ask.hide()
            return
        planning, plan_card = self._plan
        findings = latest.findings if latest and self._session.loop else []
        fixable = [each for each in findings if each.fix or each.cap or each.id == "overload"]
        plan_card.show_plan(planning.tuning if fixable and planning.holds else None)
        if latest and planning.job.busy and not planning.tuning:
            self._scope.setText("Working out the plan…")
        # The search takes a core for a while, so it starts unasked only for a real fault.
        quick = latest is not None and len(latest.trace) <= LONGEST_UNASKED
        unasked = quick and any(each.severity != "info" for each in fixable)
        self._ask.setVisible(bool(fixable) and not (unasked or planning.holds or planning.trial))
        due = not planning.holds or (planning.outgrown and not planning.job.busy)
        if unasked and due and not planning.trial and self.isVisible():
            planning.search()

    def _zoom_to(self, index: int) -> None:
        assert self._shown
        trace, finding, view = self._shown.trace, self._shown.findings[index], self._session.view
        edges, first, stop = trace.tape.edges, finding.first_frame, finding.last_frame + 1
        span = Span(float(edges[first]), float(edges[stop]))
        margin = max(span.length / 10, LEAST_MARGIN)
        view.show(Span(span.start - margin, span.stop + margin))
        near = max(first - NEIGHBOURS, 0), stop + NEIGHBOURS
        view.show_ranges({n: lane.close_up(trace, *near) for n, lane in lanes_for(trace).items()})
        view.point(float(edges[first] + edges[first + 1]) / 2)
