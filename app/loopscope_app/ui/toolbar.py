"""The transport, the source and the playback rate."""

import qtawesome
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from loopscope_app.model.session import Session
from loopscope_app.model.transport import RATES, Transport
from loopscope_app.ui import theme
from loopscope_app.ui.actions import Actions
from loopscope_app.ui.menus import MenuBar
from loopscope_app.ui.widgets.parts import Choice, describe, literal, title_of

LONGEST_TITLE = 20  # characters; more would push buttons off a small screen


class Toolbar(QToolBar):
    def __init__(
        self, session: Session, transport: Transport, actions: Actions, menus: MenuBar
    ) -> None:
        super().__init__("Toolbar")
        self._session, self._transport, self._actions = session, transport, actions
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self.buttons: list[QToolButton] = []
        self._icons: dict[QAction, str] = {}
        self._rate = Choice("playback rate", "How fast a recording is played.", self._set_rate)
        self._rate.setMinimumContentsLength(2)

        self._add(actions.run_game, "gamepad-variant", named=True)
        self._add(actions.check_game, "monitor-cellphone", named=True)
        for button in self.buttons:
            button.setProperty("primary", True)
        self.addSeparator()
        self._add(actions.run, "play")
        self._add(actions.previous_frame, "skip-previous")
        self._add(actions.next_frame, "skip-next")
        self._add(actions.stop, "stop")
        self.addWidget(self._rate)
        self.addSeparator()
        self._add(actions.previous_anomaly, "chevron-double-left")
        self._add(actions.next_anomaly, "chevron-double-right")
        self._add(actions.marker, "flag-outline")
        self.addSeparator()
        self._add(actions.open, "folder-open-outline")
        self._add(actions.recordings, "format-list-bulleted", named=True)
        self._add_menu("Export", "Save what is on screen, to send it to someone.", menus.exports)
        self.addSeparator()
        self._source = self._add_menu("Source", "Choose what is shown.", menus.sources)
        self._add_menu("+ Compare", "Overlay another loop or recording.", menus.comparisons)
        self._add(actions.back_to_live, "access-point", named=True)

        self._shown: object = None
        for signal in (session.updated, session.adjusted, session.view.moved, transport.changed):
            signal.connect(self._refresh)
        theme.changes().changed.connect(self._refresh)

    def _add(self, action: QAction, icon: str, *, named: bool = False) -> None:
        self._icons[action] = icon
        action.setIconVisibleInMenu(False)
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        self.buttons.append(button)
        button.setAccessibleName(title_of(action))
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if named:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def _add_menu(self, name: str, help: str, menu: QMenu) -> QToolButton:
        button = describe(QToolButton(), name, help)
        button.setText(name)
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.addWidget(button)
        return button

    def _set_rate(self, rate: str) -> None:
        self._transport.set_rate(float(rate))

    def _refresh(self) -> None:
        session, transport, actions = self._session, self._transport, self._actions
        title = session.source.badge
        title = title if len(title) <= LONGEST_TITLE else f"{title[: LONGEST_TITLE - 1]}…"
        showing = title, transport.moving, transport.rate, session.view.live, theme.now
        if showing == self._shown:
            return
        self._shown = showing
        self._source.setText(literal(title))
        self._rate.offer([(str(rate), f"{rate:g}×", "") for rate in RATES], str(transport.rate))
        actions.back_to_live.setEnabled(not session.view.live)
        self.setIconSize(QSize(theme.em(1.6), theme.em(1.6)))
        self._icons[actions.run] = "pause" if transport.moving else "play"
        colour, faint = theme.now.colour("text"), theme.now.faded("muted", 0.5)
        for action, icon in self._icons.items():
            action.setIcon(qtawesome.icon(f"mdi6.{icon}", color=colour, color_disabled=faint))
