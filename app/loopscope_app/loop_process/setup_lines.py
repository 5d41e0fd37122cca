"""What a tape of the built-in loop says about its device and its scene."""

import platform
import sys

from msgspec import structs

from loopscope.devices import Device
from loopscope.loops.settings import declared
from loopscope.tapes.origin import Origin
from loopscope.tapes.setup import Values, change_data, values_of
from loopscope_app.scenes import SceneSettings, named


def live_origin(device: Device, scene: SceneSettings, engine: str = "") -> Origin:
    """`engine` is the user's own simulation, as MODULE:FACTORY, if it runs in the scene's place."""
    versions = {"Python": platform.python_version()}
    if pymunk := sys.modules.get("pymunk"):
        versions["pymunk"] = pymunk.version
    # MODULE may be the path of a file, whose folders must stay off the tape.
    game = engine.replace("\\", "/").rpartition("/")[2]
    scene_values = {} if engine else _scene_values(scene)
    return Origin.now(game=game, versions=versions, device=values_of(device), scene=scene_values)


def _scene_values(scene: SceneSettings) -> Values:
    return {name: getattr(scene, name) for name in ("scene", *named(scene.scene).settings)}


def described_change(
    before: Device | SceneSettings, after: Device | SceneSettings
) -> tuple[str, Values]:
    """The text and the data of the `setting` event for a new device, or new scene settings."""
    old, settings = structs.asdict(before), declared(type(after))
    text = ", ".join(
        settings[name].advise(value) if name in settings else f"{name} = {value}"
        for name, value in structs.asdict(after).items()
        if value != old[name] and name not in ("name", "description")
    )
    if isinstance(after, SceneSettings):
        return text, {"what": "scene", "values": _scene_values(after)}
    is_preset = after.name not in ("custom", old["name"])
    return f"device = {after.name}" if is_preset else text, change_data("device", after)
