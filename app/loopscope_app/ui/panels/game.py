"""The settings of the user's running game: only those that reach it."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from loopscope import Loop, policies
from loopscope.hosts.protocol import Abilities
from loopscope.loops.settings import Setting, Value
from loopscope_app.model import loop_requests
from loopscope_app.model.session import Session
from loopscope_app.ui.dialogs import has_loop_code
from loopscope_app.ui.my_game import MyGameRequests
from loopscope_app.ui.panels.controls import automatic, main_settings
from loopscope_app.ui.widgets.parts import (
    Choice,
    boxed,
    button,
    checkbox,
    column,
    label,
    refill,
    row,
)
from loopscope_app.ui.widgets.setting import SettingControl

# Few games have a policy, the window stores no keys, and the sliders say why there is no loop.
UNMISSED = ("policy", "keys", "loop")
SPEEDS = (1.0, 0.5, 0.25, 0.1, 0.05)


def _as_offered(game: Abilities, setting: Setting) -> Setting:
    """A hand-written loop has no engine's names, and may lack a clamp or a cap."""
    if not game.loop_site or "policy" in game.controls:
        return setting
    return replace(setting, label=setting.title, unset=setting.unset or "none" * setting.is_a_limit)


def _about_the_loop(game: Abilities) -> str:
    site = PurePath(game.loop_site).name
    if game.borrowed:
        return f"Loopscope's runner now calls the step at {site}."
    if "borrow" in game.controls:
        return f"It steps once a frame, at {site}, so it has no buffer to tune."
    if site:
        return f"These controls move the game's own loop, at {site}."
    return game.cannot.get("loop") or "These controls move the game itself."


class GameSliders(QWidget):
    """With the switch that brings them, or the line that says why there are none."""

    def __init__(self, session: Session, *, main_only: bool = False) -> None:
        super().__init__()
        self._session, self._main_only = session, main_only
        self._about = label(role="muted")
        self._borrow = checkbox(
            "Borrow Loopscope's runner",
            "Call the game's step from a fixed-step loop, with all three sliders and plots. "
            "Switch it off to restore the game. No file changes.",
            partial(loop_requests.borrow, session),
        )
        self._policy = Choice(
            "policy",
            "The rules of the game's loop.",
            lambda name: loop_requests.use(session, Loop.of(name)),
        )
        self._controls: dict[Setting, SettingControl] = {}
        self._settings = column(spacing=4)
        self.setLayout(column(self._borrow, self._about, self._policy, self._settings))
        for signal in (session.adjusted, session.live_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        game = self._session.source.game
        self._about.setText(_about_the_loop(game) if game.controls else "Starting…")
        self._about.setVisible(not (self._main_only and game.policy))
        self._borrow.setVisible("borrow" in game.controls)
        self._borrow.setChecked(game.borrowed)
        offers = [(name, name, policies.named(name).summary) for name in policies.NAMES]
        self._policy.offer(offers, game.policy or "")
        self._policy.setVisible("policy" in game.controls and not self._main_only)
        declared = game.settings if "settings" in game.controls else {}
        names = dict.fromkeys([*main_settings(declared), *(() if self._main_only else declared)])
        settings = [_as_offered(game, declared[name]) for name in names]
        if settings != list(self._controls):
            self._controls = {s: SettingControl(s, partial(self._steer, s.name)) for s in settings}
            refill(self._settings, self._controls.values())
        for setting, control in self._controls.items():
            value = game.values[setting.name]
            lacking = setting.unset and value == setting.high
            control.show_value(None if lacking else value, automatic(setting, self._session.loop))

    def _steer(self, name: str, value: Value) -> None:
        setting = self._session.source.game.settings[name]
        loop_requests.steer(
            self._session, {name: setting.parse("none") if value is None else value}
        )


class GamePanel(QWidget):
    def __init__(self, session: Session, my_game: MyGameRequests) -> None:
        super().__init__()
        self._session = session
        title, self._cannot = label("Your game", "title", wrap=False), label(role="muted")
        self._code = button(
            "Code", "Keep these settings in the game's own code.", my_game.show_code
        )
        again = button("Run again", my_game.AGAIN_HELP, my_game.run_again)
        self._speed = Choice(
            "slow motion",
            "Slows the frames and the game's clocks alike, so the game cannot tell.",
            lambda speed: session.revise(slow_motion=float(speed)),
        )
        self._slowing = boxed(row(label("slow motion", wrap=False), None, self._speed))
        self._running = boxed(column(GameSliders(session), self._cannot, self._slowing))
        self.setLayout(column(row(title, None, again, self._code), self._running))
        for signal in (session.adjusted, session.live_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session, game = self._session, self._session.source.game
        self._running.setVisible(session.steering)
        why = " ".join(text for name, text in game.cannot.items() if name not in UNMISSED)
        self._cannot.setText(why)
        self._cannot.setVisible(bool(why))
        patchable = bool(game.loop_site and game.policy)
        steered = session.steering and "settings" in game.controls
        self._code.setVisible(patchable or (steered and has_loop_code(session)))
        speeds = [(str(each), "off" if each == 1 else f"{each:g}×", "") for each in SPEEDS]
        self._speed.offer(speeds, str(session.setup.slow_motion))
        self._slowing.setVisible("slow_motion" in game.controls)
