"""What Loopscope and a running game say to each other, be it Python or a page.

Commands go in, as JSON objects whose `type` is their tag. Tape lines and reports come out.
The code inside the game observes and obeys, and judges nothing. Times are in milliseconds.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Struct

from loopscope.analysis.breakpoints import Breakpoints
from loopscope.devices import Device
from loopscope.devices.schedule import Schedule, schedule_device, slot_rate
from loopscope.errors import SettingError
from loopscope.loops.frame import Frame
from loopscope.loops.loop import Loop
from loopscope.loops.settings import Setting, Value, declared
from loopscope.tapes.setup import change_data

SCHEDULE_SECONDS = 20.0  # long enough that a player does not notice it repeat
SCHEDULE_HITCHES = 5  # a device's rare hitches must be in it too
SCHEDULE_SLOTS = 100_000  # the game reads a schedule between two frames
SLOWEST = 0.01

Control = Literal[
    "settings", "policy", "borrow", "device", "hitch", "pause", "slow_motion", "breakpoints"
]


class _Message(Struct, tag_field="type"):
    pass


class SetLoop(_Message, tag="loop"):
    """Change some of `Abilities.settings`, or with `policy` the whole loop."""

    settings: dict[str, Value] = {}
    policy: str | None = None


class Borrow(_Message, tag="borrow"):
    """Drive a game that steps once a frame with our runner, or give it its own loop back."""

    on: bool


class Pacing(Struct, frozen=True):
    """A device as a finished schedule. A column with one value holds for every slot.

    A frame waits for the next slot. A late frame starts at once, unless the device is `locked`
    and the game waits for the display. The slots that a busy frame misses are skipped. After the
    last slot, it goes on from `repeat_from`.
    """

    name: str
    hz: float
    gaps: list[float]
    """The time from the slot before. A hitch or a missed refresh is a long gap."""
    noise: list[float]
    """What is added to the game's clocks during the slot's frame."""
    update_cost: list[float]
    render_cost: list[float]
    locked: bool
    grain: float
    """The game's clocks are rounded down to this."""
    repeat_from: int

    @classmethod
    def of(cls, device: Device) -> Self:
        # A pause and a change of monitor happen once, so the part that repeats comes after them.
        once = max(device.switch_at, device.pause_at)
        wanted = once + max(SCHEDULE_SECONDS, SCHEDULE_HITCHES * device.hitch_every)
        fastest = max(device.hz, device.switch_hz) if device.switch_at else device.hz
        seconds = min(wanted, SCHEDULE_SLOTS / slot_rate(device, fastest))
        schedule = schedule_device(device, seconds)
        starts = schedule.gaps.cumsum() - schedule.gaps
        repeat_from = int(starts.searchsorted(once * 1000)) + 1 if 0 < once < seconds else 0
        return cls.of_schedule(device.name, device.hz, schedule, min(repeat_from, len(starts) - 1))

    @classmethod
    def of_schedule(cls, name: str, hz: float, schedule: Schedule, repeat_from: int = 0) -> Self:
        gaps, noise, update_cost, render_cost = (
            column[: 1 if (column == column[0]).all() else None].round(6).tolist()
            for column in schedule[:4]
        )
        locked, grain = schedule.locked, schedule.grain
        return cls(name, hz, gaps, noise, update_cost, render_cost, locked, grain, repeat_from)


class SetDevice(_Message, tag="device"):
    pacing: Pacing | None
    """None gives the game its own machine back."""
    data: dict[str, Any] = {}
    """For the `setting` event that marks it."""

    @classmethod
    def of(cls, device: Device | None) -> Self:
        return cls(None if device is None else Pacing.of(device), change_data("device", device))


class Hitch(_Message, tag="hitch"):
    """Hold up one frame. The game sees this time pass."""

    ms: float


class Pause(_Message, tag="pause"):
    """Stop between two frames. The game's clocks stop too."""


class Resume(_Message, tag="resume"):
    pass


class Step(_Message, tag="step"):
    """Run one frame, and pause."""


class SlowMotion(_Message, tag="slow_motion"):
    """Run the frames and the game's clocks at `speed`, over 0 and up to 1."""

    speed: float


class SetBreakpoints(_Message, tag="breakpoints"):
    breakpoints: Breakpoints


class Release(_Message, tag="release"):
    """Resume, lift the device, slow motion and breakpoints, and restore the game's own settings."""


Command = (
    SetLoop
    | Borrow
    | SetDevice
    | Hitch
    | Pause
    | Resume
    | Step
    | SlowMotion
    | SetBreakpoints
    | Release
)


class TapeText(_Message, tag="tape"):
    """More of the tape, from its header on, to feed to a TapeReader."""

    text: str


class Abilities(_Message, tag="abilities"):
    """What can act on this game. It comes with the first frames, and again when any of it changes.

    `pause` stands for Pause, Resume and Step.
    """

    engine: str = ""
    controls: tuple[Control, ...] = ()
    values: dict[str, Value] = {}
    """The present value of each setting that SetLoop can change."""
    policy: str | None = None
    """The policy that those settings belong to, unless they are RateSettings."""
    breakpoints: tuple[str, ...] = ()
    """The fields of Breakpoints that can be tested on this game."""
    cannot: dict[str, str] = {}
    """Why a control, or a feature such as `causes` or `keys`, is missing: a sentence for each."""
    folder: str = ""
    """Where the game's files are. The paths on its tape are relative to this."""
    borrowed: bool = False
    """Our runner is driving the game's step."""
    loop_site: str = ""
    """Where the game's own accumulator, or its one step in each frame, is: `game.py:41`."""
    follows_display: bool = True
    """It waits for the display. If not, a device only limits the rate that it reaches."""

    @property
    def settings(self) -> dict[str, Setting]:
        """The declaration of each of `values`."""
        own = Loop.of(self.policy).declared if self.policy else {}
        rates = declared(RateSettings)
        # A Runner's settings are all its policy's. Arcade's own timers are given as rates.
        known = rates | own if "policy" in self.controls else own | rates
        return {name: known[name] for name in self.values if name in known}


class Halted(_Message, tag="halted"):
    """The game has stopped, and its tape is complete up to there."""

    reason: str = ""
    """The breakpoint that the last frame hit, such as "runs no update". Empty if it was told to."""


class Resumed(_Message, tag="resumed"):
    pass


class Output(_Message, tag="output"):
    """What the game printed. Of a flood, only the end is reported."""

    text: str


class Crashed(_Message, tag="crashed"):
    """An exception that the game did not catch."""

    traceback: str


class Unwritten(_Message, tag="unwritten"):
    """The recording cannot go on. The game does."""

    cause: str


class Ended(_Message, tag="ended"):
    """The last report: no process is left, and the tape is in its place."""

    status: int
    """The game's own, or 0 if we ended it."""
    tape: str | None = None
    """The path of the tape, if any frame was recorded."""
    problem: str = ""
    """Why there is no tape, or not a whole one."""
    failed: bool = False
    """The problem is one that a command exits with 2 for, as a full disk is."""


Report = TapeText | Abilities | Halted | Resumed | Output | Crashed | Unwritten | Ended

_RATES = (10, 15, 20, 25, 30, 40, 50, 60, 75, 90, 120, 144, 165, 240)


class RateSettings(Struct):
    """The settings that games have and policies do not."""

    frame_cap: Annotated[
        float,
        Setting("frame cap", "The most frames in a second.", 1, 1000, "fps", _RATES, unset="none"),
    ] = 60
    update_rate: Annotated[
        float, Setting("update_rate", "How often on_update runs.", 1, 1000, "Hz", _RATES)
    ] = 60
    draw_rate: Annotated[
        float, Setting("draw_rate", "How often on_draw runs.", 1, 1000, "Hz", _RATES)
    ] = 60


def describe_change(settings: Mapping[str, Setting], values: Mapping[str, Value]) -> str:
    """The text of the `setting` event that marks a change, such as "frame cap = 30 fps"."""
    return ", ".join(settings[name].advise(value) for name, value in values.items())


def checked(command: Command, abilities: Abilities) -> Command:
    """The command with valid values, or else a SettingError."""
    if isinstance(command, SlowMotion) and not SLOWEST <= command.speed <= 1:
        raise SettingError(f"slow motion must be from {SLOWEST} to 1, not {command.speed}")
    if isinstance(command, Hitch):
        return Hitch(Device(hitch_length=command.ms).hitch_length)
    if not isinstance(command, SetLoop):
        return command
    if command.policy not in (None, abilities.policy) and "policy" not in abilities.controls:
        raise SettingError("this game's policy cannot be changed")
    known, values = _settings_after(command, abilities), {}
    for name, value in command.settings.items():
        if name not in known:
            raise SettingError(f"this game has no setting {name!r:.40}")
        values[name] = known[name].parse(value)
    return SetLoop(values, command.policy)


def describe(command: Command, abilities: Abilities) -> str:
    """The text of the `setting` event that marks a command, if it is marked."""
    match command:
        case SetLoop(values, policy):
            settings = _settings_after(command, abilities)
            if policy not in (None, abilities.policy):
                return f"policy = {policy}"
            changed = {n: value for n, value in values.items() if value != abilities.values.get(n)}
            return describe_change(settings, changed or values)
        case Borrow(on):
            return "Loopscope's runner" if on else "its own loop"
        case SetDevice(pacing):
            return f"device = {pacing.name}" if pacing else "its own machine"
        case SlowMotion(speed):
            return f"slow motion = {speed:g}×" if speed < 1 else "full speed"
        case Hitch(ms):
            return f"a hitch of {ms:g} ms"
        case Pause():
            return "paused"
    return ""


def breakpoint_wording(breakpoints: Breakpoints) -> dict[str, str]:
    """`Halted.reason` for each of the fields that is on."""
    fields = msgspec.structs.asdict(breakpoints).items()
    alone = {name: Breakpoints(**{name: value}).hits(0, Frame()) for name, value in fields}
    return {name: words for name, hits in alone.items() for words in hits}


def _settings_after(command: SetLoop, abilities: Abilities) -> dict[str, Setting]:
    if command.policy and "policy" in abilities.controls:
        return abilities.settings | Loop.of(command.policy).declared
    return abilities.settings


def encode(command: Command) -> bytes:
    return msgspec.json.encode(command) + b"\n"


decode_report = msgspec.json.Decoder(Report).decode
