"""What can act on a page, and each command as the page is to be told it."""

from pathlib import Path
from typing import Any

import msgspec

from loopscope.analysis.breakpoints import Breakpoints
from loopscope.hosts import protocol
from loopscope.hosts.browser.recording.messages import About, loop_of
from loopscope.hosts.protocol import (
    Abilities,
    Command,
    Control,
    Release,
    SetBreakpoints,
    SetDevice,
    SetLoop,
    SlowMotion,
)
from loopscope.tapes.events import TapeEvent

PACED: tuple[Control, ...] = ("device", "hitch", "pause", "slow_motion", "breakpoints")
NO_POLICY = "The page runs its own loop, which only a change to its code can replace."
NO_SETTINGS = "No engine's loop or fixed step is running, so there are no settings."
NO_LOOP = "The page has no fixed step, and hands the frame's time to no update that could get one."
NOT_PACED = "The page's frames come from a worker or from events, which cannot be held back."

Order = dict[str, Any]


def abilities_of(about: About, folder: Path | None, loop_site: str) -> Abilities:
    controls: list[Control] = []
    cannot: dict[str, str] = {"policy": NO_POLICY}
    loop = loop_of(about.policy, about.values)
    values = {name: v for name, v in loop.values.items() if name in about.values} if loop else {}
    if values:
        controls.append("settings")
    else:
        cannot["settings"] = NO_SETTINGS
    own_loop = about.own_loop.kind if about.own_loop else ""
    if own_loop in ("update", "borrowed"):
        controls.append("borrow")
    elif not values:
        cannot["loop"] = NO_LOOP
    if about.driver == "other":
        cannot |= dict.fromkeys(PACED, NOT_PACED)
    else:
        controls += PACED
    policy = loop.name if loop and values else None
    breakpoints = ("longer_than", *about.breakpoints) if "breakpoints" in controls else ()
    return Abilities(
        about.engine,
        tuple(controls),
        values,
        policy,
        breakpoints,
        cannot,
        str(folder or ""),
        borrowed=own_loop == "borrowed",
        loop_site=loop_site,
    )


class Controls:
    """Remembers what is imposed, which a document that comes later must be told too."""

    def __init__(self, device: SetDevice) -> None:
        self.first_order: Order = msgspec.to_builtins(device)
        """What each document starts under."""
        self._device = self._first_device = device
        self._slow_motion = SlowMotion(1.0)
        self._breakpoints = SetBreakpoints(Breakpoints())

    def standing(self) -> list[Order]:
        """What brings a new document up to date."""
        device = [] if self._device is self._first_device else [self._device]
        return list(map(msgspec.to_builtins, (*device, self._slow_motion, self._breakpoints)))

    def standing_mark(self, frame: int) -> TapeEvent | None:
        """The event that says what a new document runs under, if that is not just its machine."""
        command = self._device if self._device.pacing else self._slow_motion
        text = protocol.describe(command, Abilities())
        data = {**self._device.data, "device": True}
        return TapeEvent(frame, "setting", text, data) if self._imposed else None

    def order(self, command: Command, abilities: Abilities) -> Order:
        """Raises SettingError for a command that the page cannot obey."""
        if isinstance(command, SetLoop) and command.policy:
            # A whole loop also holds settings that are the page's to decide, such as its version.
            settings = {name: v for name, v in command.settings.items() if name in abilities.values}
            command = SetLoop(settings, command.policy)
        command = protocol.checked(command, abilities)
        text, was_imposed = protocol.describe(command, abilities), self._imposed
        match command:
            case SetDevice():
                self._device = command
            case SlowMotion():
                self._slow_motion = command
            case SetBreakpoints():
                self._breakpoints = command
            case Release():
                self._device, self._slow_motion = SetDevice(None), SlowMotion(1.0)
                self._breakpoints = SetBreakpoints(Breakpoints())
                text = protocol.describe(self._device, abilities) if was_imposed else ""
        imposes = isinstance(command, SetDevice | SlowMotion | Release)
        data = {**self._device.data, "device": self._imposed} if imposes else {}
        mark = {"text": text, "data": data}
        order: Order = msgspec.to_builtins(command)
        return order | {"mark": mark} if text else order

    def reason(self, name: str) -> str:
        """The words for the breakpoint that a page says it hit."""
        return protocol.breakpoint_wording(self._breakpoints.breakpoints).get(name, "")

    @property
    def _imposed(self) -> bool:
        return self._device.pacing is not None or self._slow_motion.speed < 1
