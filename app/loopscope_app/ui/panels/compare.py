"""The runs that are compared, and how they differ."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from loopscope import summarise
from loopscope.analysis.metrics import duration
from loopscope_app.jobs import Job
from loopscope_app.model.session import Session
from loopscope_app.sources.source import LabelledTrace
from loopscope_app.ui import theme
from loopscope_app.ui.panels.everywhere import EverywherePanel
from loopscope_app.ui.widgets.figures import Figures
from loopscope_app.ui.widgets.parts import boxed, button, column, label, refill, row

UNKNOWN = "–"


def _known(figure: float | None, style: str) -> str:
    return UNKNOWN if figure is None else format(figure, style)


def differences(runs: Sequence[LabelledTrace]) -> list[list[str]]:
    """A row for each figure, and for each setting on which the runs that have it disagree."""
    summaries = [summarise(run.trace) for run in runs]
    figures = {
        "speed, ×": [_known(s.speed, ".3f") for s in summaries],
        "anim. error, ms": [_known(s.animation_error_ms, ".2f") for s in summaries],
        "drawn, fps": [f"{s.fps:.1f}" for s in summaries],
        "1% low, fps": [f"{s.one_percent_low_fps:.1f}" for s in summaries],
        "p99 delta, ms": [f"{s.delta_ms.p99:.1f}" for s in summaries],
        "max delta, ms": [f"{s.delta_ms.max:.1f}" for s in summaries],
        "dropped": [_known(s.dropped_frames, ",") for s in summaries],
        "updates, /s": [_known(s.updates_per_second, ".1f") for s in summaries],
        "lost": [duration(s.lost_ms.total) if s.lost_ms else UNKNOWN for s in summaries],
    }
    figures = {name: values for name, values in figures.items() if set(values) != {UNKNOWN}}
    loops = [run.trace.loop for run in runs]
    shown = [
        {n: loop.declared[n].show(v) for n, v in loop.values.items()} if loop else {}
        for loop in loops
    ]
    for name in dict.fromkeys(name for each in shown for name in each):
        if len({each[name] for each in shown if name in each}) > 1:
            figures[name] = [each.get(name, UNKNOWN).removesuffix(" ms") for each in shown]
    return [["", *"ABCD"[: len(runs)]], *([name, *values] for name, values in figures.items())]


class ComparePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job = Job(session.notices.refuse)
        self._shown: object = None
        self._labels: object = None
        self._runs, self.table = column(spacing=3), Figures("Differences")
        self.add = button("Add a run", "Overlay another loop, or another recording.", lambda: None)
        self.everywhere = EverywherePanel(session)
        head = row(label("Side by side", "title", wrap=False), None, self.add)
        self.setLayout(
            column(head, self._runs, self.table, self.everywhere, None, margin=9, spacing=8)
        )
        session.updated.connect(self._refresh)
        theme.changes().changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        runs = self._session.source.runs
        runs = runs if len(runs) > 1 else ()
        if not self.isVisible() or (runs, theme.now) == self._shown:
            return
        self._shown = runs, theme.now
        if (labels := ([run.title for run in runs], theme.now)) != self._labels:
            self._labels = labels
            refill(self._runs, [self._entry(*each) for each in enumerate(labels[0])])
        self.table.setVisible(bool(runs))
        self._job.start(lambda _: differences(runs), self.table.show_rows)

    def _entry(self, index: int, text: str) -> QWidget:
        name = label(f"{'ABCD'[index]}  {text}")
        name.setStyleSheet(f"QLabel {{ color: {theme.now.runs[index]} }}")
        layout = row(name)
        layout.setStretchFactor(name, 1)
        if index:
            remove = button("×", "Take this run out.", partial(self._remove, index - 1))
            remove.setAccessibleName(f"Remove {'ABCD'[index]}")
            layout.addWidget(remove)
        return boxed(layout)

    def _remove(self, index: int) -> None:
        comparisons = self._session.setup.comparisons
        self._session.revise(comparisons=comparisons[:index] + comparisons[index + 1 :])
