"""Controls made from declared settings, and kept in step with the session."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from loopscope import Loop, SettingError, policies
from loopscope.loops.settings import Setting, Value
from loopscope_app import scenes
from loopscope_app.model.session import Session
from loopscope_app.ui.widgets.parts import Choice, column, refill
from loopscope_app.ui.widgets.setting import SettingControl

MAIN_SETTINGS = ("step", "clamp", "time budget", "update cap")


def main_settings(settings: Mapping[str, Setting]) -> list[str]:
    """The names of the three sliders that matter most."""
    sliders = [name for name, setting in settings.items() if setting.kind is not bool]
    return sorted(sliders, key=lambda name: settings[name].title not in MAIN_SETTINGS)[:3]


def automatic(setting: Setting, loop: Loop | None) -> int | None:
    """What a cap on updates comes to when it is left to the loop."""
    cap = loop.policy.update_cap if loop and setting.unset == "auto" else None
    return cap(loop.settings) if loop and cap else None


class SettingList(QWidget):
    """A control for each of `names` that the loop, the device or the scene now has."""

    def __init__(self, session: Session, names: Callable[[], Iterable[str]]) -> None:
        super().__init__()
        self._session, self._names = session, names
        self.controls: dict[Setting, SettingControl] = {}
        self._column = column(spacing=4)
        self.setLayout(self._column)
        session.adjusted.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        loop = self._session.loop
        setup, values = replace(self._session.setup, loop=loop), {}
        for name in self._names():
            with suppress(SettingError):
                setting, value = setup.setting(name)
                values[setting] = value
        if list(values) != list(self.controls):
            self.controls = {s: SettingControl(s, partial(self._set, s.name)) for s in values}
            refill(self._column, self.controls.values())
        for setting, value in values.items():
            self.controls[setting].show_value(value, automatic(setting, loop))
            # Identification leaves a limit that was never reached at its highest.
            if self._session.source.identity.fits and setting.is_a_limit and value == setting.high:
                self.controls[setting].show_unseen()

    def _set(self, name: str, value: Value) -> None:
        self._session.set({name: value})


class PolicyChoice(Choice):
    def __init__(self, session: Session, names: Iterable[str] = policies.NAMES) -> None:
        help = "The rules that turn the time between frames into updates."
        super().__init__("policy", help, lambda name: session.set({"policy": name}))
        self._session = session
        self._items = [(name, name, policies.named(name).summary) for name in names]
        session.adjusted.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if loop := self._session.loop:
            self.offer(self._items, loop.name)


class SceneChoice(Choice):
    def __init__(self, session: Session, names: Iterable[str] = ()) -> None:
        """With no names it offers every scene, and none."""
        super().__init__("scene", "The small game that the loop runs on the stage.", self._pick)
        self._session, self._optional = session, not names
        kinds = {name: scenes.named(name) for name in names or scenes.NAMES}
        self._items = [(name, kind.title, kind.about) for name, kind in kinds.items()]
        session.adjusted.connect(self._refresh)
        self._refresh()

    def _pick(self, name: str) -> None:
        setup = self._session.setup
        setup = setup.changed({"scene": name}) if name else setup
        self._session.adjust(replace(setup, with_scene=bool(name) and not self._session.live))

    def _refresh(self) -> None:
        session, setup = self._session, self._session.setup
        ours = session.takes_scene
        self.setEnabled(ours)
        if not ours:
            self.offer([("", session.engine, "")])
        elif session.live:
            self.offer(self._items, setup.scene_settings.scene)
        else:
            none = [("", "None", "Only the motion lanes.")] if self._optional else []
            self.offer(
                [*none, *self._items], setup.scene_settings.scene if setup.with_scene else ""
            )
