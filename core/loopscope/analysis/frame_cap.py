"""A game's own limit on its frame rate, which goes with it to every device."""

import math

from loopscope.analysis.advice import language_of
from loopscope.devices import Device
from loopscope.estimates.display import waits_for_display
from loopscope.tapes.tape import Tape

LOWEST_RATE = 1.0  # Hz; the least that a device can have


def own_cap(tape: Tape | None) -> float:
    """The frame cap of a game that was seen from outside, which its loop does not include."""
    if tape is None or tape.provenance.kind != "observed":
        return math.inf
    # A named loop is handed its frames, but Arcade's are the ticks of the game's own timer.
    if tape.loop and tape.engine != "arcade":
        return math.inf
    if changes := tape.track("rate"):
        return changes[-1].number("hz") or math.inf
    # A page's rate is its display's, and no cap.
    return tape.hz if tape.hz and language_of(tape) == "python" else math.inf


def capped(device: Device, cap: float) -> Device:
    return device.replace(hz=max(cap, LOWEST_RATE)) if cap < device.hz else device


def for_game(device: Device, tape: Tape | None, cap: float = math.inf) -> Device:
    """A device as the game of `tape` finds it: under its cap, and with vsync only if it asks."""
    device = capped(device, cap)
    return device.without_vsync() if tape and waits_for_display(tape) is False else device
