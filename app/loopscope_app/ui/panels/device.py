"""The machine that the loop runs on, live or simulated."""

from typing import get_args

from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from loopscope import Device, FileError, LoopscopeError
from loopscope.devices import library
from loopscope.devices.device import Vsync
from loopscope.loops.settings import declared
from loopscope_app.loop_process.messages import Action
from loopscope_app.model.session import Session
from loopscope_app.ui.panels.controls import SettingList
from loopscope_app.ui.widgets.parts import Choice, boxed, button, column, label, row

OWN_MACHINE = ""
MAIN = ("hz", "update_cost", "render_cost", "jitter")
CHOOSE = "Choose a device to play the game as that would run it."
NO_VSYNC = (
    "This game does not wait for the display, so the refresh rate only limits its frame rate."
)


def _by_rate(name: str) -> tuple[bool, int, str]:
    """Named machines first, then 60hz before 120hz."""
    return name[0].isdigit(), len(name) if name[0].isdigit() else 0, name


class DevicePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._library = list(library())
        self._preset = Choice("device", "Take every setting from a described machine.", self._pick)
        self._vsync = Choice(
            "vsync",
            "On: a late frame waits for the next refresh. Variable: the display waits for it. "
            "Off: frames come as fast as they can.",
            lambda vsync: session.set({"vsync": vsync}),
        )
        self._more = button("More", "Show the device's other settings.", self._unfold)
        self._more.setCheckable(True)
        self._events: dict[Action, QWidget] = {
            "hitch": button("Hitch", "Make one frame very long.", lambda: session.provoke("hitch")),
            "switch_tab": button(
                "Switch tab",
                "Stop delivering frames for a few seconds, as a hidden browser tab does.",
                lambda: session.provoke("switch_tab"),
            ),
        }
        self._rest = SettingList(session, self._other_names)
        save = button("Save device…", "Keep this device under a name of your own.", self._save)
        self._folded = boxed(column(row(label("vsync", wrap=False), self._vsync), self._rest, save))
        self._folded.hide()
        head = row(label("Device", "title", wrap=False), self._preset, self._more)
        head.setStretchFactor(self._preset, 1)
        self._hint = label(role="muted")
        self._main = SettingList(session, lambda: MAIN)
        self.setLayout(
            column(head, self._hint, self._main, row(*self._events.values()), self._folded)
        )
        session.adjusted.connect(self._refresh)
        session.live_changed.connect(self._refresh)

    def _other_names(self) -> list[str]:
        return [name for name in declared(Device) if name not in MAIN and self._more.isChecked()]

    def _unfold(self) -> None:
        self._folded.setVisible(self._more.isChecked())
        self._rest.refresh()

    def _refresh(self) -> None:
        device, source = self._session.setup.device, self._session.source
        names = dict.fromkeys([*sorted(self._library, key=_by_rate), device.name])
        offers = [(name, name, "") for name in names]
        own = self._session.steering and not self._session.setup.imposed
        if self._session.steering:
            offers.insert(0, (OWN_MACHINE, "this machine", "Leave the game as it is."))
        self._preset.offer(offers, OWN_MACHINE if own else device.name)
        for part in (self._main, self._more):
            part.setVisible(not own)
        self._folded.setVisible(self._more.isChecked() and not own)
        ignores_display = self._session.steering and not source.game.follows_display
        self._hint.setText(CHOOSE if own else NO_VSYNC)
        self._hint.setVisible(own or ignores_display)
        self._vsync.offer([(mode, mode, "") for mode in get_args(Vsync)], device.vsync)
        for action, event in self._events.items():
            event.setVisible(self._session.can(action))
            event.setEnabled(source.state == "running")

    def _pick(self, name: str) -> None:
        try:
            if name in self._library:
                self._session.set({"device": name})
            elif self._session.steering:
                self._session.revise(imposed=name != OWN_MACHINE)
        except LoopscopeError as error:
            self._session.notices.refuse(error)
            self._refresh()

    def _save(self) -> None:
        name, given = QInputDialog.getText(self, "Save device", "Name:")
        try:
            if given:
                saved = self._write(self._session.setup.device.replace(name=name))
                self._library = list(library())
                self._pick(saved)
        except LoopscopeError as error:
            self._session.notices.refuse(error)

    def _write(self, device: Device) -> str:
        try:
            return device.save().stem
        except FileError as error:
            if error.__cause__:  # the disk's fault, and not a name that is taken
                raise
        answer = QMessageBox.question(self, "Save device", "Replace your device of that name?")
        return device.save(overwrite=True).stem if answer == QMessageBox.StandardButton.Yes else ""
