"""Runs the tuner, and shows its advice."""

import os
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from loopscope import Device, Loop, Tape
from loopscope.analysis.tuner import Tuner, Tuning
from loopscope.devices import presets
from loopscope.loops.settings import Value
from loopscope.progress import Progress
from loopscope.reports.text import tuning_advice
from loopscope_app.jobs import Job
from loopscope_app.model import loop_requests
from loopscope_app.model.analysis import Analysis
from loopscope_app.model.session import Session
from loopscope_app.timers import timer
from loopscope_app.ui.panels.heat_map import Axis, Grid, HeatMap
from loopscope_app.ui.panels.no_loop import NoLoop
from loopscope_app.ui.panels.what_if import ASSUMED_COST
from loopscope_app.ui.widgets.figures import Figures
from loopscope_app.ui.widgets.grading import LEGEND
from loopscope_app.ui.widgets.parts import (
    Choice,
    boxed,
    button,
    card,
    checkbox,
    column,
    label,
    progress_bar,
    row,
)
from loopscope_app.ui.widgets.setting import SettingControl
from loopscope_app.ui.widgets.snippet import Code

SHORTEST_RUN = 1000.0  # ms; on less, advice that nobody asked for would be noise
_SUBJECTS = (
    ("run", "For this run", "The frames on screen, or the selection."),
    ("devices", "For every device", "The best worst case over the presets."),
    ("run devices", "For this run and every device", "The best worst case over them all."),
)


def _introduction(loop: Loop) -> str:
    free = [setting.label for setting in loop.declared.values() if not setting.gameplay]
    settings = f": {', '.join(free)}" if free else ""
    return (
        f"The tuner replays the frames under many settings of {loop.name}{settings}. It keeps "
        "those that hold the speed with the least judder, and maps the rest."
    )


class TunePanel(QWidget):
    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__()
        self._session, self._analysis = session, analysis
        self.job = Job(session.notices.refuse)
        self._tuner: Tuner | None = None
        self.tuning: Tuning | None = None
        self._policy = ""
        self._update_cost: float | None = None
        self._timer = timer(self, self._show_progress, 100)
        self._result = self._result_section()
        self._question, self._intro = self._question_section(), label(role="muted")
        no_loop = NoLoop(session, "The tuner searches the settings of a loop.")
        parts = no_loop, self._question, self._intro, self._result
        self.setLayout(column(*parts, None, margin=9, spacing=8))
        session.opened.connect(self._forget)
        session.adjusted.connect(self._on_adjusted)
        self._forget()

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
        self._start = button(
            "Find settings", "Search this policy's settings.", self.start, primary=True
        )
        self._bar = progress_bar()
        self._working = boxed(row(self._bar, button("Cancel", "Stop the search.", self._forget)))
        last = row(self._vary, None, self._start)
        return boxed(column(self._subjects, self._cost, last, self._working))

    def _result_section(self) -> QWidget:
        session = self._session
        self._advice, self._notes = label(role="title"), label()
        self._figures, self._code = Figures("Before and after"), Code()
        self._apply_button = apply = button(
            "Apply", "Set the controls. Undo takes it back.", self._apply, primary=True
        )
        copy = button("Copy code", "Copy these settings for the engine.", self._code.copy_all)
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
        self._map_section = boxed(column(axes, self.heat_map, legend))
        verdict = card("info", self._advice, self._figures, self._notes, row(apply, copy, None))
        return boxed(column(verdict, self._map_section, self._code, spacing=8))

    def showEvent(self, event: QShowEvent) -> None:
        """Opening the tab is question enough, unless the search would slow the user's game."""
        source = self._session.source
        disturbs = source.growing and not self._session.own_loop
        if (
            not (self.tuning or self.job.busy or disturbs)
            and source.trace.tape.duration >= SHORTEST_RUN
        ):
            self.start()

    def start(self) -> None:
        session, wanted = self._session, self._subjects.currentData().split()
        self._forget()
        loop, trace = session.loop, self._analysis.scope()[1]
        if loop is None:
            return
        simulated = session.simulated
        device = session.setup.device if simulated and not session.view.selection else None
        vary = [n for n in ("delta", "interval") if n in loop.declared and self._vary.isChecked()]
        workers = max((os.cpu_count() or 1) - session.source.growing, 1)
        cost = session.setup.update_cost if self._update_cost is None else self._update_cost

        cap = session.frame_cap

        def search(progress: Progress) -> tuple[Tuner, Tuning]:
            subjects: list[Tape | Device] = [device or trace.to_tape()] if "run" in wanted else []
            subjects += presets() if "devices" in wanted else []
            tuner = Tuner(
                loop, subjects, update_cost=cost, vary=vary, workers=workers, frame_cap=cap
            )
            return tuner, tuner.search(progress)

        self._policy = loop.name
        self.job.start(search, self._show)
        self._timer.start()
        self._show_progress()

    def _set_cost(self, cost: Value) -> None:
        self._update_cost = cost
        self._cost.show_value(cost)

    def _forget(self) -> None:
        self.job.cancel()
        self._tuner = self.tuning = self.heat_map.grid = None
        self._result.hide()
        self._intro.show()
        self._show_progress()

    def _on_adjusted(self) -> None:
        loop = self._session.loop
        self._question.setVisible(loop is not None)
        self._intro.setText(_introduction(loop) if loop else "")
        if loop is None or loop.name != self._policy:
            self._forget()
        self.heat_map.update()

    def _show_progress(self) -> None:
        self._working.setVisible(searching := self.job.busy and self.tuning is None)
        self._bar.setValue(round(100 * self.job.progress))
        if not searching:
            self._timer.stop()

    def _show(self, found: tuple[Tuner, Tuning]) -> None:
        self._tuner, self.tuning = tuner, tuning = found
        self._advice.setText(tuning_advice(tuning))
        self._notes.setText(" ".join(tuning.notes))
        self._notes.setVisible(bool(tuning.notes))
        both = tuning.current, tuning.best
        self._figures.show_rows(
            [
                ["what-if, at worst", "before", "after"],
                ["speed", *(f"{each.speed:.3f}×" for each in both)],
                ["animation error", *(f"{each.animation_error_ms:.2f} ms" for each in both)],
                ["updates take", *(f"{each.work_ms:.1f} ms" for each in both)],
            ]
        )
        self._code.setPlainText(loop_requests.code_for(self._session, tuning.best.loop))
        self._apply_button.setVisible(loop_requests.can_use(self._session, tuning.best.loop))
        settings = list(tuner.loop.declared.values())
        ranked = sorted(settings, key=lambda s: (s not in tuner.settings, s.kind is bool))
        for axis, setting in zip(self._axes, ranked, strict=False):
            axis.offer([(s.name, s.label, s.help) for s in settings], setting.name)
        self._map_section.setVisible(len(settings) > 1)
        self._result.show()
        self._intro.hide()
        self._show_progress()
        if len(settings) > 1:
            self._map()

    def _map(self) -> None:
        assert self._tuner and self.tuning
        tuner, best = self._tuner, self.tuning.best.loop
        across, up = (axis.currentData() for axis in self._axes)
        if across == up:
            self._axes[1].setCurrentIndex(
                (self._axes[0].currentIndex() + 1) % self._axes[1].count()
            )
        axes = [
            Axis(s := best.declared[axis.currentData()], tuner.values(s)) for axis in self._axes
        ]
        loops = tuner.around(best, *(axis.setting for axis in axes))
        self.job.start(
            partial(tuner.outcomes, loops),
            lambda found: self._draw(Grid(axes[0], axes[1], found, best)),
        )

    def _draw(self, grid: Grid) -> None:
        self.heat_map.grid = grid
        self.heat_map.update()

    def _apply(self) -> None:
        if self.tuning:
            loop_requests.use(self._session, self.tuning.best.loop)
