"""The description of a machine, its presets, and the user's own."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import msgspec
from msgspec import Struct

import loopscope_resources
from loopscope.errors import FileError, SettingError, explain_json
from loopscope.files import blame, data_folder, read_text, write_atomically
from loopscope.loops.settings import Setting, declared, find

Vsync = Literal["on", "off", "variable"]

_RATES = (1, 10, 20, 25, 30, 50, 59.94, 60, 75, 90, 120, 144, 165, 240, 360, 500, 1000)
_COSTS = (0, 0.5, 1, 2, 4, 6, 8, 12, 16, 20, 30, 50)
_NOISE = (0, 0.1, 0.25, 0.5, 1, 2, 4, 8)
_CHANCES = (0, 0.5, 1, 2, 5, 10, 20, 50)
_MOMENTS = (0, 1, 2, 5, 10, 30, 60)


class Device(Struct, frozen=True, omit_defaults=True):
    name: str = "custom"
    description: str = ""
    vsync: Vsync = "on"
    hz: Annotated[
        float, Setting("refresh rate", "How often the display refreshes.", 1, 1000, "Hz", _RATES)
    ] = 60.0
    update_cost: Annotated[
        float,
        Setting(
            "update cost",
            "Work in each update. Once it is more than the step, the loop can never catch up.",
            high=1000,
            unit="ms",
            usual=_COSTS,
        ),
    ] = 0.0
    render_cost: Annotated[
        float, Setting("render cost", "Work in drawing each frame.", 0, 1000, "ms", _COSTS)
    ] = 0.0
    jitter: Annotated[
        float,
        Setting(
            "jitter",
            "Timestamps are off by up to this much either way, while the display stays even.",
            high=100,
            unit="ms",
            usual=_NOISE,
        ),
    ] = 0.0
    grain: Annotated[
        float, Setting("clock grain", "Timestamps are rounded down to this.", 0, 100, "ms", _NOISE)
    ] = 0.0
    cost_spread: Annotated[
        float, Setting("cost spread", "Costs vary by up to this much.", 0, 100, "%", _CHANCES)
    ] = 0.0
    miss_chance: Annotated[
        float, Setting("missed", "How many refreshes are missed.", 0, 50, "%", _CHANCES)
    ] = 0.0
    late_chance: Annotated[
        float, Setting("late", "How many timestamps are read late.", 0, 50, "%", _CHANCES)
    ] = 0.0
    late_by: Annotated[
        float, Setting("late by", "How late they are, at most.", 0, 100, "ms", _NOISE)
    ] = 4.0
    hitch_every: Annotated[
        float,
        Setting(
            "hitch every", "The mean time between hitches; 0 for none.", 0, 3600, "s", _MOMENTS
        ),
    ] = 0.0
    hitch_length: Annotated[
        float,
        Setting("hitch length", "How long a hitch is.", 1, 2000, "ms", (20, 60, 100, 250, 1500)),
    ] = 100.0
    pause_at: Annotated[
        float,
        Setting("pause at", "When frames stop for a while; 0 for never.", 0, 86400, "s", _MOMENTS),
    ] = 0.0
    pause_length: Annotated[
        float, Setting("pause length", "How long a pause is.", 0.1, 3600, "s", (1, 3, 5, 30, 90))
    ] = 3.0
    switch_at: Annotated[
        float,
        Setting(
            "new monitor at", "When the monitor changes; 0 for never.", 0, 86400, "s", _MOMENTS
        ),
    ] = 0.0
    switch_hz: Annotated[
        float, Setting("new monitor", "The new monitor's refresh rate.", 1, 1000, "Hz", _RATES)
    ] = 144.0
    seed: Annotated[
        int, Setting("seed", "The same seed gives the same run.", 0, 2**32 - 1, "", (0, 10))
    ] = 0
    timer_grain: Annotated[
        float,
        Setting(
            "timer grain",
            "A page's repeating timers fire only on multiples of this.",
            high=1000,
            unit="ms",
            usual=(0, 4, 30, 1000),
        ),
    ] = 0.0

    def __post_init__(self) -> None:
        if self.vsync not in get_args(Vsync):
            raise SettingError(f"vsync must be on, off or variable, not {self.vsync!r:.40}")
        for name, setting in declared(Device).items():
            msgspec.structs.force_setattr(self, name, setting.parse(getattr(self, name)))

    def replace(self, /, **changes: Any) -> Self:
        """This device with some settings changed."""
        fields = msgspec.structs.asdict(self)
        for spelling, value in changes.items():
            setting = find(declared(Device).values(), spelling)
            name = setting.name if setting else spelling.lower()
            if name not in fields:
                raise SettingError(f"a device has no {spelling!r:.40}; it has {', '.join(fields)}")
            if name == "vsync":
                value = ("off", "on")[value] if isinstance(value, bool) else str(value).lower()
            fields[name] = value if setting else str(value or "")
        return type(self)(**fields)

    def without_vsync(self) -> Self:
        """As a game that does not wait for the display finds it: it reaches `hz` fps at most."""
        return self.replace(vsync="variable") if self.vsync == "on" else self

    @staticmethod
    def named(name: str) -> "Device":
        """A preset, one of the user's own, or the device in a file."""
        known = library()
        path = known.get(_slug(name), Path(name))
        with blame(path):
            if not path.is_file():
                raise SettingError(f"there is no device {name!r:.60}; there are {', '.join(known)}")
            text = read_text(path, 2**20, "a device")
            try:
                fields = msgspec.json.decode(text, type=dict[str, Any])
                return Device(name=path.stem).replace(**fields)
            except (msgspec.DecodeError, SettingError) as error:
                raise FileError(explain_json(text, error)) from None

    def save(self, *, overwrite: bool = False) -> Path:
        """Add this device to the user's own, under its name."""
        name = _slug(self.name)
        if not name or name in loopscope_resources.named("devices"):
            raise SettingError(f"a device needs a name of its own, not {self.name!r:.40}")
        path = data_folder() / "devices" / f"{name}.json"
        with blame(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        text = msgspec.json.format(msgspec.json.encode(self.replace(name=name)))
        write_atomically(path, [text, b"\n"], overwrite=overwrite)
        return path


def presets() -> list[Device]:
    """The built-in devices, slowest display first."""
    return sorted(map(Device.named, loopscope_resources.named("devices")), key=lambda d: d.hz)


def library() -> dict[str, Path]:
    """The file of every preset and every device that the user saved, by name."""
    own = sorted((data_folder() / "devices").glob("*.json"))
    return {_slug(path.stem): path for path in own} | loopscope_resources.named("devices")


def _slug(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name.lower()).strip("-.")[:80]
