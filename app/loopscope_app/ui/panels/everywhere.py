"""The current loop on every device."""

import math
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from loopscope import Device, Loop, Tape
from loopscope.analysis.frame_cap import for_game
from loopscope.analysis.metrics import Score
from loopscope.analysis.trials import Case, sweep
from loopscope.devices import library
from loopscope.progress import Progress
from loopscope_app.jobs import Job
from loopscope_app.model.session import Session
from loopscope_app.ui import theme
from loopscope_app.ui.panels.heat_map import SPIRAL_STRENGTH
from loopscope_app.ui.panels.no_loop import NoLoop
from loopscope_app.ui.widgets.grading import LEGEND, grade
from loopscope_app.ui.widgets.parts import boxed, button, column, label, literal, tooltip

COLUMNS = 2


def score_everywhere(
    loop: Loop, least_cost: float, cap: float, tape: Tape | None, progress: Progress
) -> dict[Device, Score]:
    devices = [
        for_game(device, tape, cap).replace(update_cost=max(device.update_cost, least_cost))
        for device in sorted(map(Device.named, library()), key=lambda device: device.hz)
    ]
    (scores,) = sweep([loop], map(Case, devices), progress=progress)
    return dict(zip(devices, scores, strict=True))


class EverywherePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.job = Job(session.notices.refuse)
        self._asked: object = None
        self._devices: dict[str, Device] = {}
        self.cells: dict[str, QPushButton] = {}
        self._legend = label(role="muted")
        self._grid = QGridLayout()
        self._grid.setSpacing(3)
        title = label("Will it run everywhere?", "title")
        self._results = boxed(column(self._grid, self._legend))
        self.setLayout(
            column(title, NoLoop(session, "The grid runs a loop on each device."), self._results)
        )
        for signal in (session.adjusted, session.live_changed):
            signal.connect(self._refresh)
        theme.changes().changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        loop, cost = self._session.loop, self._session.update_cost
        self._results.setVisible(loop is not None)
        cap = self._session.frame_cap
        asked = loop, cost, cap, theme.now, list(library()) if self.isVisible() else []
        if loop and self.isVisible() and asked != self._asked:
            self._asked = asked
            self.job.follow(
                partial(score_everywhere, loop, cost, cap, self._session.source.tape),
                partial(self._show, loop),
            )
            click = "Click to play on one." if self._session.steering else "Click to open a run."
            costs = f"Updates cost at least {cost:g} ms. " if cost > 0 else ""
            costs += f"The game caps itself at {cap:g} fps. " if cap < math.inf else ""
            self._legend.setText(
                f"What-if: {loop.name}, as it is set, on simulated devices. {costs}{LEGEND} {click}"
            )

    def _show(self, loop: Loop, scores: dict[Device, Score]) -> None:
        self._devices = {device.name: device for device in scores}
        for name, cell in self.cells.items():
            cell.setVisible(name in self._devices)
        for place, (device, score) in enumerate(scores.items()):
            if (name := device.name) not in self.cells:
                self.cells[name] = button(name, "", partial(self._open, name))
                self.cells[name].setMinimumWidth(1)
            speed, error = score.speed / (loop.time_scale or 1), score.animation_error_ms
            colour, verdict = grade(speed, error)
            if score.spirals:
                colour, verdict = theme.now.faded("lost", SPIRAL_STRENGTH), "a spiral of death"
            cell = self.cells[name]
            cell.setText(f"{literal(name)}\n{speed:.2f}×, {score.fps:.0f} fps, {error:.1f} ms")
            cell.setToolTip(
                tooltip(f"{device.description} Speed, frame rate and animation error: {verdict}.")
            )
            cell.setStyleSheet(f"QPushButton {{ background: {colour.name()}; padding: 2px }}")
            self._grid.addWidget(cell, *divmod(place, COLUMNS))

    def _open(self, name: str) -> None:
        if self._session.steering and self._session.takes_device:
            self._session.set({"device": name})
        else:
            self._session.simulate(self._devices[name])
