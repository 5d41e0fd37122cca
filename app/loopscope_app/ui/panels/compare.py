"""The runs that are compared, and how they differ in the selection."""

from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from loopscope import Tape
from loopscope.analysis.baseline import FIGURES
from loopscope.reports import comparison
from loopscope.reports.about import Moment
from loopscope.reports.report import LETTERS, Report, timed
from loopscope_app.jobs import Job
from loopscope_app.model.recordings import on_screen
from loopscope_app.model.session import Session
from loopscope_app.timers import timer
from loopscope_app.ui import theme
from loopscope_app.ui.panels.everywhere import EverywherePanel
from loopscope_app.ui.widgets.figures import Figures
from loopscope_app.ui.widgets.parts import Choice, boxed, button, column, label, refill, row

REST, LIVE_REST = 100, 1000  # ms; figures must hold still to be read
MOST_MARKERS, MOST_PAIRS = 100, 30
CHANGE_COLOURS = {"better": "updates", "worse": "lost"}
CHANGE_SIGNS = {"better": "✓ ", "worse": "✗ "}


class _Compared(NamedTuple):
    labels: list[str]
    sentences: list[str]
    figures: list[comparison.Row]
    settings: dict[str, list[str]]
    findings: list[str]
    caveats: list[str]


def _compared(report: Report) -> _Compared:
    old, *others = report.in_order
    findings = [
        f"{title}{f' in {new.label}' if len(others) > 1 else ''}: {finding.title}"
        for new in others
        for title, found in comparison.finding_changes(old, new).groups()
        for finding in found
    ]
    return _Compared(
        [run.label for run in report.in_order],
        comparison.sentences(report),
        comparison.figure_rows(report),
        comparison.setting_rows(report),
        findings,
        list(comparison.caveats(report)),
    )


def _alignments(ours: list[Moment], tape: Tape) -> list[tuple[str, float]]:
    """The ways to lay a recording over the main run, and the time at which each starts it."""
    theirs = timed(tape.markers[:MOST_MARKERS], tape)
    pairs = sorted(product(ours[:MOST_MARKERS], theirs), key=lambda p: p[0].text != p[1].text)
    ways = [("at the start", 0.0)]
    for mine, other in islice(pairs, MOST_PAIRS):
        both = f"“{mine.text}”" + ("" if mine.text == other.text else f" and “{other.text}”")
        ways.append((f"at {both}", mine.time - (other.time - tape.start_time)))
    return ways


class ComparePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job, self._timer = Job(session.notices.refuse), timer(self, self._compare)
        self._shown: object = None
        self._listed: object = None
        self._runs, self._sentences = column(spacing=3), label()
        meanings = {figure.title: figure.meaning for figure in FIGURES.values()}
        self.table = Figures("Differences", meanings)
        self._settings, self._findings, self._caveats = label(), label(), label(role="muted")
        self._result = boxed(
            column(
                *(self._sentences, label("What is different", "title"), self._settings),
                *(self.table, self._caveats),
                *(label("Findings", "title"), self._findings),
                spacing=6,
            )
        )
        self._result.hide()
        self.add = button("Add a run", "Overlay another loop, or another recording.", lambda: None)
        self.everywhere = EverywherePanel(session)
        head = row(label("Side by side", "title", wrap=False), None, self.add)
        self.setLayout(
            column(head, self._runs, self._result, self.everywhere, None, margin=9, spacing=8)
        )
        for signal in (session.updated, session.view.selected, theme.changes().changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        session, source = self._session, self._session.source
        showing = source.runs, session.view.selection, source.annotations, theme.now
        if not self.isVisible() or showing == self._shown:
            return
        self._shown = showing
        if len(source.runs) == 1:
            self._job.cancel()
            self._result.hide()
            self._list_runs(None)
        elif not self._timer.isActive():
            self._timer.start(LIVE_REST if source.growing and self._listed else REST)

    def _compare(self) -> None:
        if len(self._session.source.runs) > 1:
            report = on_screen.report(self._session)
            self._list_runs(report)
            self._job.follow(lambda _: _compared(report), self._show)

    def _list_runs(self, report: Report | None) -> None:
        runs, comparisons = report.runs if report else (), self._session.setup.comparisons
        names = [(run.label, run.name) for run in runs]
        listing = (names, runs[0].markers, comparisons, theme.now) if runs else None
        if listing != self._listed:
            self._listed = listing
            refill(self._runs, [self._entry(index, *each) for index, each in enumerate(names)])

    def _entry(self, index: int, role: str, name: str) -> QWidget:
        letter = LETTERS[index]
        title = label(f"{letter}  {name}" if role == letter else f"{letter}  {role}: {name}")
        title.setStyleSheet(f"QLabel {{ color: {theme.now.runs[index]} }}")
        layout = column(first := row(title), spacing=2)
        first.setStretchFactor(title, 1)
        if index:
            remove = button("×", "Take this run out.", partial(self._remove, index - 1))
            remove.setAccessibleName(f"Remove {letter}")
            first.addWidget(remove)
            if tape := self._session.setup.comparisons[index - 1].tape:
                layout.addWidget(self._aligner(index, tape))
        return boxed(layout)

    def _aligner(self, index: int, tape: Tape) -> QWidget:
        ways = _alignments(on_screen.markers(self._session), tape)
        help = "Move this run in time, so that its marker meets a marker of A. M adds a marker."
        choice = Choice(
            f"Align {LETTERS[index]}", help, lambda way: self._align(index - 1, ways[int(way)][1])
        )
        if not any(abs(start - tape.start_time) < 1e-3 for _, start in ways):
            ways.append(("at a marker that has gone", tape.start_time))
        now = min(range(len(ways)), key=lambda way: abs(ways[way][1] - tape.start_time))
        choice.offer([(str(way), text, "") for way, (text, _) in enumerate(ways)], str(now))
        choice.setEnabled(len(ways) > 1)
        layout = row(label("Align", "muted", wrap=False), choice)
        layout.setStretchFactor(choice, 1)
        return boxed(layout)

    def _show(self, compared: _Compared) -> None:
        labels, figures = compared.labels, compared.figures
        self._sentences.setText("\n".join(compared.sentences))
        rows = [["", *labels]]
        for figure in figures:
            cells = zip(figure.changes, figure.values, strict=True)
            rows.append([figure.title, *(CHANGE_SIGNS.get(c, "") + value for c, value in cells)])
        self.table.show_rows(rows)
        for at, figure in enumerate(figures, 1):
            for place, change in enumerate(figure.changes, 1):
                colour = theme.now.colour(CHANGE_COLOURS.get(change, "text")).name()
                self.table.cells[at, place].setStyleSheet(f"QLabel {{ color: {colour} }}")
        settings = (f"{name}: {' → '.join(values)}" for name, values in compared.settings.items())
        self._settings.setText("\n".join(settings) or "No recorded setting differs.")
        self._findings.setText("\n".join(compared.findings) or "There are none to compare.")
        self._caveats.setText(
            " ".join(compared.caveats) or "Shift+drag on the plots to compare a part."
        )
        self._result.show()

    def _align(self, index: int, start: float) -> None:
        comparisons = list(self._session.setup.comparisons)
        if tape := comparisons[index].tape:
            comparisons[index] = comparisons[index]._replace(tape=replace(tape, start_time=start))
            self._session.revise(comparisons=tuple(comparisons))

    def _remove(self, index: int) -> None:
        comparisons = self._session.setup.comparisons
        self._session.revise(comparisons=comparisons[:index] + comparisons[index + 1 :])
