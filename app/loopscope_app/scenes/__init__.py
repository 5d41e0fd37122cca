"""Small games that each make one effect of timing plain. Each public module here is one scene."""

import pkgutil
from importlib import import_module
from typing import Annotated

from msgspec import Struct

from loopscope import SettingError
from loopscope.loops.settings import Setting
from loopscope_app.scenes._player import Picture, ScenePlayer, picture_frames
from loopscope_app.scenes._scene import Outline, Scene, Shapes, Sound

__all__ = [
    "NAMES",
    "Outline",
    "Picture",
    "Scene",
    "ScenePlayer",
    "SceneSettings",
    "Shapes",
    "Sound",
    "load_engine",
    "named",
    "picture_frames",
]

NAMES = tuple(m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_"))


class SceneSettings(Struct, frozen=True):
    """A scene by name, and the settings that scenes have."""

    scene: str = "pile"
    bodies: Annotated[
        int,
        Setting(
            "bodies",
            "How many bodies pymunk simulates. Their cost is real, and enough overload the loop.",
            low=1,
            high=4000,
            usual=(1, 20, 70, 150, 300, 600, 1000, 2000, 4000),
        ),
    ] = 70
    fps: Annotated[
        float,
        Setting(
            "written for",
            "The frame rate that the scene's author assumed. It sets how fast the fall speeds up.",
            low=1,
            high=1000,
            unit="fps",
            usual=(1, 5, 30, 60, 144),
        ),
    ] = 60.0
    keep: Annotated[
        float,
        Setting(
            "keep",
            "The share of the stone's speed, or of the camera's gap, that an update leaves.",
            high=1,
            usual=(0.9, 0.92, 0.94, 0.96, 0.97, 0.98, 0.983, 0.99),
        ),
    ] = 0.96
    keep_by_time: Annotated[
        bool,
        Setting(
            "keep ** (dt * 60)",
            "Raise the share to the power of how many sixtieths of a second the update lasts.",
        ),
    ] = False
    hold_presses: Annotated[
        bool,
        Setting(
            "clear a press in the update",
            "Keep a press until an update has acted on it, and not until its frame ends.",
        ),
    ] = False

    def build(self) -> Scene:
        kind = named(self.scene)
        return kind(**{name: getattr(self, name) for name in kind.settings})


def named(name: str) -> type[Scene]:
    if name not in NAMES:
        raise SettingError(f"there is no scene {name!r:.40}; there are {', '.join(NAMES)}")
    kind: type[Scene] = import_module(f"{__name__}.{name}").SCENE
    return kind


def load_engine(name: str) -> Scene:
    """The user's own simulation, named as MODULE:FACTORY."""
    from loopscope_app.scenes import _engine  # pymunk is slow to import

    return _engine.load_engine(name)
