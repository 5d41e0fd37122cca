"""Asks the tuner other questions than the findings do, and maps the settings round its plan."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from loopscope import Loop
from loopscope.analysis.tuning import Tuning
from loopscope.loops.settings import Value
from loopscope_app.jobs import Job
from loopscope_app.model import loop_requests
from loopscope_app.model.planning import Planning, Question
from loopscope_app.model.session import Session
from loopscope_app.timers import timer
from loopscope_app.ui.panels.heat_map import Axis, Grid, HeatMap
from loopscope_app.ui.panels.no_loop import NoLoop
from loopscope_app.ui.panels.plan import PlanCard
from loopscope_app.ui.panels.what_if import ASSUMED_COST
from loopscope_app.ui.widgets.grading import LEGEND
from loopscope_app.ui.widgets.parts import (
    Choice,
    boxed,
    button,
    checkbox,
    column,
    label,
    progress_bar,
    row,
)
from loopscope_app.ui.widgets.setting import SettingControl

SHORTEST_RUN = 1000.0  # ms; on less, advice that nobody asked for would be noise
_SUBJECTS = (
    ("run", "For this run", "The frames on screen, or the selection."),
    ("devices", "For every device", "The best worst case over the presets."),
    ("run devices", "For this run and every device", "The best worst case over them all."),
)


def _introduction(loop: Loop) -> str:
    return (
        f"The tuner replays the frames under many settings of {loop.name}. It judges them as a "
        "player would: by speed, frame rate, the longest freeze and smoothness."
    )


class TunePanel(QWidget):
    def __init__(self, session: Session, planning: Planning, plan: PlanCard) -> None:
        super().__init__()
        self._session, self._planning, self._plan = session, planning, plan
        self._mapping = Job(session.notices.refuse)
        self._mapped: Tuning | None = None
        self._update_cost: float | None = None
        self._timer = timer(self, self._show_progress, 100)
        self._question, self._map_section = self._question_section(), self._heat_map_section()
        self._notes = label(role="muted")
        no_loop = NoLoop(session, "The tuner searches the settings of a loop.")
        parts = no_loop, self._question, plan, self._notes, self._map_section
        self.setLayout(column(*parts, None, margin=9, spacing=8))
        planning.changed.connect(self._refresh)

    def _question_section(self) -> QWidget:
        self._subjects = Choice("tune for", "What the settings must suit.", lambda _: None)
        self._subjects.offer(_SUBJECTS)
        self._cost = SettingControl(ASSUMED_COST, self._set_cost)
        self._cost.show_value(None)
        self._vary = checkbox(
            "The step may change",
            "A different step changes gameplay, so it needs a play-test.",
            lambda _: None,
        )
        start = button("Find settings", "Search this policy's settings.", self.start, primary=True)
        self._bar = progress_bar()
        cancel = button("Cancel", "Stop the search.", self._planning.forget)
        self._working = boxed(row(self._bar, cancel))
        return boxed(
            column(self._subjects, self._cost, row(self._vary, None, start), self._working)
        )

    def _heat_map_section(self) -> QWidget:
        session = self._session
        self._axes = [
            Choice(
                f"heat map {side}", f"The setting that runs {side} the map.", lambda _: self._map()
            )
            for side in ("across", "up")
        ]
        self.heat_map = HeatMap(lambda: session.loop, partial(loop_requests.use, session))
        axes = row(label("↑", wrap=False), self._axes[1], label("→", wrap=False), self._axes[0])
        for axis in self._axes:
            axes.setStretchFactor(axis, 1)
        legend = label(f"★ is the best, and the frame is where the controls are. {LEGEND}", "muted")
        return boxed(column(axes, self.heat_map, legend))

    def showEvent(self, event: QShowEvent) -> None:
        """Opening the tab is question enough, unless the search would slow the user's game."""
        source, planning = self._session.source, self._planning
        disturbs = source.growing and not self._session.own_loop
        answered = planning.tuning or planning.trial or planning.job.busy
        if not (answered or disturbs) and source.trace.tape.duration >= SHORTEST_RUN:
            self.start()
        self._refresh()

    def start(self) -> None:
        wanted = self._subjects.currentData().split()
        self._planning.search(
            Question(
                "run" in wanted, "devices" in wanted, self._update_cost, self._vary.isChecked()
            )
        )

    def _set_cost(self, cost: Value) -> None:
        self._update_cost = cost
        self._cost.show_value(cost)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        loop, tuning = self._session.loop, self._planning.tuning
        self._question.setVisible(loop is not None)
        self._plan.show_plan(tuning)
        self._notes.setText(
            " ".join(tuning.notes) if tuning else _introduction(loop) if loop else ""
        )
        self._notes.setVisible(bool(self._notes.text()))
        self._show_progress()
        if tuning is not self._mapped:
            self._mapped, self.heat_map.grid = tuning, None
            self._mapping.cancel()
            self._choose_axes()
        self._map_section.setVisible(bool(tuning) and self._axes[0].count() > 1)
        self.heat_map.update()

    def _show_progress(self) -> None:
        job = self._planning.job
        searching = job.busy and self._planning.tuning is None
        self._working.setVisible(searching)
        self._bar.setValue(round(100 * job.progress))
        self._timer.start() if searching else self._timer.stop()

    def _choose_axes(self) -> None:
        if not (tuner := self._planning.tuner):
            return
        only = self._session.reachable
        settings = [s for s in tuner.loop.declared.values() if only is None or s.name in only]
        settings.sort(key=lambda s: (s not in tuner.settings, s.kind is bool))
        for axis, setting in zip(self._axes, settings, strict=False):
            axis.offer([(s.name, s.named, s.help) for s in settings], setting.name)
        if len(settings) > 1:
            self._map()

    def _map(self) -> None:
        tuner, tuning = self._planning.tuner, self._planning.tuning
        assert tuner and tuning
        across, up = self._axes
        if across.currentData() == up.currentData():
            up.setCurrentIndex((across.currentIndex() + 1) % up.count())
        best = tuning.best.loop
        axes = [
            Axis(s := best.declared[axis.currentData()], tuner.values(s)) for axis in self._axes
        ]
        loops = tuner.around(best, *(axis.setting for axis in axes))
        self._mapping.start(
            partial(tuner.outcomes, loops),
            lambda found: self._draw(Grid(axes[0], axes[1], found, best)),
        )

    def _draw(self, grid: Grid) -> None:
        self.heat_map.grid = grid
        self.heat_map.update()
