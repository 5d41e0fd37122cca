"""A game that is being recorded, as the window and `record` see it, whatever its kind."""

from dataclasses import dataclass
from typing import Literal, Protocol

from loopscope.devices import Device
from loopscope.errors import SettingError
from loopscope.hosts.protocol import Command, Report


@dataclass(frozen=True)
class GameOptions:
    seconds: float | None = None
    """End the game this long after its first frame."""
    overwrite: bool = False
    keys: bool = False
    """Store keys and mouse in the tape."""
    device: Device | None = None
    """Imposed from the first frame."""
    headless: bool = False
    live: bool = False
    """Someone is watching: report the tape as it grows, and without delay."""
    output: Literal["terminal", "reports", "both"] = "terminal"
    """Where what the game prints goes."""
    place: tuple[int, int, int, int] | None = None
    """The free part of the screen, for the game's window: x, y, width and height."""

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 < self.seconds < float("inf"):
            raise SettingError(f"seconds must be a number above 0, not {self.seconds!r}")


class RunningGame(Protocol):
    """Use it from one thread. Only `close` waits for the game."""

    def poll(self) -> list[Report]:
        """What has happened since the last call, in order. Call it every 50 ms or so."""

    def send(self, command: Command) -> None:
        """It acts within two frames. A value out of range raises SettingError."""

    def send_signal(self, number: int) -> None:
        """Pass on a signal that we were sent, such as Ctrl-C. The game decides what it means."""

    def stop(self) -> None:
        """Ask the game to end, and make it if it will not. Ended follows from `poll`."""

    def close(self) -> None:
        """Stop, and wait until no process is left and the tape is in its place."""
