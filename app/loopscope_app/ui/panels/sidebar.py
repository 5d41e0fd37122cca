"""The left column: the loop, then the device or the tape, then the scene."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from loopscope_app import scenes
from loopscope_app.model.session import Session
from loopscope_app.ui.my_game import MyGameRequests
from loopscope_app.ui.panels.controls import SceneChoice, SettingList
from loopscope_app.ui.panels.device import DevicePanel
from loopscope_app.ui.panels.game import GamePanel
from loopscope_app.ui.panels.loop import LoopPanel
from loopscope_app.ui.panels.what_if import WhatIfPanel
from loopscope_app.ui.widgets.parts import boxed, column, label, row


class Sidebar(QWidget):
    def __init__(
        self, session: Session, choose_stream: Callable[[str], object], my_game: MyGameRequests
    ) -> None:
        super().__init__()
        self._session = session
        self.loop, self.device = LoopPanel(session), DevicePanel(session)
        self._game = GamePanel(session, my_game)
        self._what_if = WhatIfPanel(session, choose_stream)
        head = row(label("Scene", "title", wrap=False), choice := SceneChoice(session))
        head.setStretchFactor(choice, 1)
        self._scene = boxed(column(head, SettingList(session, self._scene_settings)))
        self.setLayout(
            column(
                self._game,
                self.loop,
                self.device,
                self._what_if,
                self._scene,
                None,
                margin=9,
                spacing=14,
            )
        )
        for signal in (session.adjusted, session.live_changed):
            signal.connect(self._refresh)

    def _scene_settings(self) -> tuple[str, ...]:
        session, setup = self._session, self._session.setup
        staged = session.takes_scene and (session.live or setup.with_scene)
        return scenes.named(setup.scene_settings.scene).settings if staged else ()

    def _refresh(self) -> None:
        self._game.setVisible(self._session.game is not None)
        self.loop.setVisible(not self._session.steering)
        self.device.setVisible(self._session.takes_device)
        self._what_if.setVisible(self._session.on_tape)
        self._scene.setVisible(self._session.shows_motion)
