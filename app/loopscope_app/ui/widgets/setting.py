"""The control for one declared setting: a switch, or a slider with typed entry."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QSlider, QWidget

from loopscope import SettingError
from loopscope.loops.settings import Setting, Value
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import checkbox, column, describe, label, row, tooltip

NOTCH = 20  # slider positions from one detent to the next
PULL = 4  # a detent catches a drag from this far


class DetentSlider(QSlider):
    """The setting's usual values are evenly spaced detents. Arrow keys go from one to the next."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._setting = setting
        self._detents = np.arange(len(setting.usual)) * NOTCH
        self.setRange(0, int(self._detents[-1]))
        self.setPageStep(NOTCH)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def position_of(self, value: float) -> int:
        return round(float(np.interp(value, self._setting.usual, self._detents)))

    def value_at(self, position: int) -> float:
        setting, nearest = self._setting, round(position / NOTCH)
        if abs(position - nearest * NOTCH) <= PULL:
            return setting.usual[nearest]
        value = float(np.interp(position, self._detents, setting.usual))
        if is_step(setting):
            return 1000 / round(1000 / value)  # a whole Hz
        return round(value) if setting.kind is int else float(f"{value:.3g}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Right, Qt.Key.Key_Up):
            self.setValue((self.value() // NOTCH + 1) * NOTCH)
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Down):
            self.setValue((self.value() - 1) // NOTCH * NOTCH)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for x in np.linspace(6, self.width() - 7, len(self._detents)).round().tolist():
                painter.fillRect(int(x), self.height() // 2 + 4, 1, 3, theme.now.colour("scenery"))
        super().paintEvent(event)


def is_step(setting: Setting) -> bool:
    return setting.gameplay and setting.unit == "ms"


class _EngineName(QWidget):
    """The engine's own name for a setting. A long one is shortened to fit."""

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.text = "" if setting.label == setting.title else setting.label
        self.setToolTip(tooltip(self.text))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.font(0.88))
            painter.setPen(theme.now.colour("muted"))
            elide = Qt.TextElideMode.ElideMiddle
            text = painter.fontMetrics().elidedText(self.text, elide, self.width() - 2)
            painter.drawText(self.rect().adjusted(2, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)


class SettingControl(QWidget):
    """Calls `act` with each valid value that the user gives. It shows only what it is told to."""

    def __init__(self, setting: Setting, act: Callable[[Value], object]) -> None:
        super().__init__()
        self.setting, self._act = setting, act
        self._value: Any = None
        self._automatic: float | None = None
        name, help = setting.label, f"{setting.help} It is {setting.allowed()}."
        if setting.kind is bool:
            self.switch = checkbox(setting.title, setting.help, act)
            self.switch.setAccessibleName(name)
            self.setLayout(row(self.switch, _EngineName(setting), spacing=3))
            return

        self.slider = describe(DetentSlider(setting), name, help)
        self.slider.valueChanged.connect(lambda position: act(self.slider.value_at(position)))
        units = ("", "Hz") if is_step(setting) else ("",)
        self.entries = {unit: self._entry(unit, help) for unit in units}
        self._complaint = label(role="wrong")
        self._complaint.hide()
        title = describe(label(setting.title, wrap=False), name, help)
        title.setMinimumWidth(1)
        below = row(self.slider)
        if setting.unset:
            self.switch = checkbox(setting.unset, help, self._unset)
            self.switch.setAccessibleName(f"{name} {setting.unset}")
            below.addWidget(self.switch)
        above = row(title, _EngineName(setting), *self.entries.values(), spacing=3)
        self.setLayout(column(above, below, self._complaint, spacing=0))
        theme.changes().changed.connect(self._fit)
        self._fit()

    def show_value(self, value: Any, automatic: float | None = None) -> None:
        """`automatic` is what None comes to, if that is a number."""
        setting, self._value, self._automatic = self.setting, value, automatic
        if setting.kind is bool:
            self.switch.setChecked(value)
            return
        if setting.unset:
            self.switch.setChecked(value is None)
        number = automatic if value is None else value
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            unlimited = self.slider.maximum() if setting.unset == "none" else 0
            self.slider.setValue(unlimited if number is None else self.slider.position_of(number))
            self.slider.blockSignals(False)
        for unit, entry in self.entries.items():
            text = setting.show(value) if not unit else f"{1000 / value:.5g} Hz" if value else ""
            entry.setText(f"{text}: {automatic}" if value is None and automatic else text)
            entry.setCursorPosition(0)
        self._complaint.hide()

    def show_unseen(self) -> None:
        """The setting has no value that the frames bear out."""
        for entry in self.entries.values():
            entry.setText("not seen")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.setting.kind is not bool:
            self.show_value(self._value, self._automatic)
            self._release_keys()
        else:
            event.ignore()

    def _fit(self) -> None:
        for entry in self.entries.values():
            entry.setFixedWidth(theme.em(5.6))

    def _entry(self, unit: str, help: str) -> QLineEdit:
        entry = describe(QLineEdit(), f"{self.setting.label} {unit or 'value'}", help)
        entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        entry.editingFinished.connect(lambda: self._typed(entry, unit))
        entry.returnPressed.connect(self._release_keys)
        return entry

    def _typed(self, entry: QLineEdit, unit: str) -> None:
        if not entry.isModified():
            return  # what is shown is rounded, and must not replace the value
        text = entry.text().strip()
        if text.count(",") == 1 and len(text.split(",")[1].split(" ")[0]) != 3:
            text = text.replace(",", ".")  # a decimal comma, and not one for thousands
        try:
            value = self.setting.parse(text + unit if text[-1:].isdigit() else text)
        except SettingError as error:
            self._complaint.setText(str(error).replace(self.setting.name, self.setting.title, 1))
            self._complaint.show()
        else:
            self.show_value(self._value, self._automatic)
            self._act(value)

    def _release_keys(self) -> None:
        """The slider lets letters and the space bar through to the window."""
        if self._complaint.isHidden():
            self.slider.setFocus()

    def _unset(self, on: bool) -> None:
        usual = self.setting.usual
        self._act(None if on else min(self._automatic or usual[len(usual) // 2], self.setting.high))
