"""How a tape is replayed."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from loopscope import Device, Tape
from loopscope.analysis.metrics import duration
from loopscope.loops.settings import Value, declared
from loopscope_app.model.session import Session
from loopscope_app.ui.widgets.figures import Figures
from loopscope_app.ui.widgets.parts import Choice, button, checkbox, column, label
from loopscope_app.ui.widgets.setting import SettingControl

LONGEST_DESCRIPTION = 400
ASSUMED_COST = replace(declared(Device)["update_cost"], unset="as is")


def _facts(tape: Tape) -> list[tuple[str, str]]:
    facts = {
        "from": tape.provenance.tool,
        "engine": "" if tape.engine == tape.provenance.tool else tape.engine,
        "length": f"{len(tape):,} frames, {duration(tape.duration)}",
    }
    return [(name, fact) for name, fact in facts.items() if fact]


class WhatIfPanel(QWidget):
    def __init__(self, session: Session, choose_stream: Callable[[str], object]) -> None:
        super().__init__()
        self._session = session
        self._stream = Choice(
            "stream", "The capture has frames of several programs.", choose_stream
        )
        self._about = label(role="muted")
        self._cost = SettingControl(ASSUMED_COST, self._set_cost)
        self._reacting = checkbox(
            "Work delays frames",
            "A reacting replay: when updates take long, the next frame comes late, so a spiral of "
            "death can arise. Otherwise frame times stay as recorded.",
            lambda on: session.revise(reacting=on),
        )
        self._back = button(
            "Back to as recorded",
            "Drop every change, and show the tape as it is.",
            lambda: session.revise(loop=None, update_cost=None, reacting=False),
        )
        self._facts = Figures("What was recorded")
        parts = self._about, self._facts, self._stream, self._cost, self._reacting, self._back
        self.setLayout(column(label("Tape", "title"), *parts))
        session.adjusted.connect(self._refresh)
        session.renamed.connect(self._refresh)

    def _set_cost(self, cost: Value) -> None:
        self._session.adjust(replace(self._session.setup, update_cost=cost), gesture="cost")

    def _refresh(self) -> None:
        setup, source = self._session.setup, self._session.source
        if tape := source.tape:
            description = source.annotations.description or tape.description
            self._about.setText(description[:LONGEST_DESCRIPTION])
            self._about.setVisible(bool(description))
            self._stream.offer([(name, name, name) for name in tape.streams], tape.stream)
            self._stream.setVisible(bool(tape.stream))
            self._cost.show_value(setup.update_cost)
            self._reacting.setChecked(setup.reacting)
            self._back.setEnabled(setup.what_if)
            for control in (self._cost, self._reacting, self._back):
                control.setVisible(self._session.loop is not None)
            self._facts.show_rows(_facts(tape))
