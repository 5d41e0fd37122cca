"""Decides which of the things that a game does marks the start of a frame."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

# The signs that a frame has begun, from the least sure. A game is timed by its surest.
# A loop may read its events in several places, or update the screen a patch at a time.
POLLED, TIMER, PATCHED, PRESENTED, TICKED, DISPATCHED, CALLED, RUNNER = range(8)


class Signs:
    """A sign comes from a site: one of the game's windows, or a place in its code."""

    def __init__(self) -> None:
        self.sign = -1
        self.site: object = None
        self._others: Counter[object] = Counter()
        """How often each other site gave a sign in this frame."""

    def begins_frame(
        self, sign: int, site: object, drawn: bool, has_gone_silent: Callable[[int, int], bool]
    ) -> bool:
        """Whether a sign begins a frame, or is one more within the frame.

        A lesser sign takes over once the surest `has_gone_silent`, given it and its repeats.
        """
        if sign != self.sign or site != self.site:
            repeats = self._others[site]
            self._others[site] += 1
            if sign < self.sign or sign == POLLED:
                takes_over = bool(repeats) and has_gone_silent(sign, repeats)
            else:
                takes_over = sign > self.sign or bool(repeats) or (sign == TICKED and drawn)
            if not takes_over:
                return False
            self.sign, self.site = sign, site
        self._others.clear()
        return True
