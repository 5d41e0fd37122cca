"""The settings of the user's running game: only those that reach it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from loopscope import Loop, policies
from loopscope.loops.settings import Setting, Value
from loopscope_app.model import loop_requests
from loopscope_app.model.session import Session
from loopscope_app.ui.dialogs import has_loop_code, show_loop_code
from loopscope_app.ui.panels.controls import automatic
from loopscope_app.ui.widgets.parts import Choice, Tag, boxed, button, column, label, refill, row
from loopscope_app.ui.widgets.setting import SettingControl

UNMISSED = ("policy", "keys")  # few games have a policy, and the window stores no keys
SPEEDS = (1.0, 0.5, 0.25, 0.1, 0.05)


class GamePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        tag, self._engine, self._cannot = Tag(), label(role="muted"), label(role="muted")
        tag.say("LIVE", "updates")
        self._code = button(
            "Code",
            "These settings, to keep in the game's own code.",
            lambda: show_loop_code(self, session),
        )
        head = row(label("Your game", "title", wrap=False), tag, None, self._code)
        self._policy = Choice(
            "policy",
            "The rules of the game's loop.",
            lambda name: loop_requests.use(session, Loop.of(name)),
        )
        self._controls: dict[Setting, SettingControl] = {}
        self._settings = column(spacing=4)
        self._speed = Choice(
            "slow motion",
            "Slows the frames and the game's clocks alike, so the game cannot tell.",
            lambda speed: session.revise(slow_motion=float(speed)),
        )
        self._slowing = boxed(row(label("slow motion", wrap=False), None, self._speed))
        parts = self._engine, self._policy, self._settings, self._cannot, self._slowing
        self.setLayout(column(head, *parts))
        for signal in (session.adjusted, session.live_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session, source = self._session, self._session.source
        game = source.game
        settings = game.settings if "settings" in game.controls else {}
        if list(settings.values()) != list(self._controls):
            self._controls = {
                each: SettingControl(each, partial(self._steer, name))
                for name, each in settings.items()
            }
            refill(self._settings, self._controls.values())
        for name, setting in settings.items():
            self._controls[setting].show_value(game.values[name], automatic(setting, session.loop))
        engine = f"{game.engine}. " if game.engine else ""
        ready = f"{engine}These controls move the game itself."
        self._engine.setText(ready if game.controls else "Starting…")
        why = " ".join(text for name, text in game.cannot.items() if name not in UNMISSED)
        self._cannot.setText(why)
        self._cannot.setVisible(bool(why))
        self._code.setVisible(bool(settings) and has_loop_code(session))
        offers = [(name, name, policies.named(name).summary) for name in policies.NAMES]
        self._policy.offer(offers, game.policy or "")
        self._policy.setVisible("policy" in game.controls)
        speeds = [(str(each), "off" if each == 1 else f"{each:g}×", "") for each in SPEEDS]
        self._speed.offer(speeds, str(session.setup.slow_motion))
        self._slowing.setVisible("slow_motion" in game.controls)

    def _steer(self, name: str, value: Value) -> None:
        loop_requests.steer(self._session, {name: value})
