"""What the probe needs to know of an engine, beyond the frames that its hooks report."""

from __future__ import annotations

from typing import Any

NO_KEYS = "Keys and mouse are recorded only in pygame, pyglet and arcade games."


class Engine:
    """As it stands, an engine with nothing to steer and no clock of its own.

    `cannot` says, for each feature that does not work on it, why. The game's own loop has no name.
    """

    policy: str | None = None
    """The policy that its settings belong to."""
    takes_any_policy = False

    def __init__(self, name: str, **cannot: str) -> None:
        self.name, self.cannot = name, cannot
        self.source = name or "Python probe"

    def settings(self) -> dict[str, Any]:
        """The present value of each setting that can be changed."""
        return {}

    def change(self, settings: dict[str, Any], policy: str | None) -> None:
        """Take those of the settings that are this engine's."""

    def restore(self, settings: dict[str, Any], policy: str | None) -> None:
        """Go back to the game's own settings, which were these before the first change."""
        self.change(settings, policy)

    def borrow(self, is_on: bool) -> None:
        """Put the game's once-a-frame step in an accumulator, or take it out again."""

    def describe(self, abilities: dict[str, Any]) -> None:
        """Add what only this engine can tell of the game's loop."""

    def timer_rate(self) -> float:
        """The rate of the timer that is now running the game's code, if it is not the frames'."""
        return 0

    def after_hold(self, nanoseconds: int) -> None:
        """The game was held for this long, which its clocks must not show."""

    def is_closing(self) -> bool:
        """Keep a paused game's window answering, and say whether the player is closing it."""
        return False
