"""A schedule: the frames that a machine would deliver to a loop that did no work.

A loop that does work skips slots until it has finished, which is all that reacting means.
"""

import math
from typing import NamedTuple

import numpy as np

from loopscope.devices.device import Device
from loopscope.errors import SettingError
from loopscope.tapes.columns import Floats

FASTEST_HZ = 1000.0  # with vsync off
MAX_SLOTS = 50_000_000


class Schedule(NamedTuple):
    """A row for each slot."""

    gaps: Floats
    noise: Floats
    """The error in the slot's timestamp."""
    update_cost: Floats
    render_cost: Floats
    locked: bool
    """Whether a late frame waits for the next slot."""
    grain: float = 0.0
    timer_grain: float = 0.0


def slot_rate(device: Device, hz: float) -> float:
    return FASTEST_HZ if device.vsync == "off" else hz


def draw_slots(device: Device, hz: float, count: int, random: np.random.Generator) -> Schedule:
    """`count` slots at one refresh rate. A missed refresh or a hitch is a long slot."""
    period = 1000 / slot_rate(device, hz)
    jitter, late, lateness, missed, hitch, update, render = random.random((count, 7)).T
    gaps = np.where(missed < device.miss_chance / 100, 2 * period, period)
    if device.hitch_every:
        gaps[hitch < period / 1000 / device.hitch_every] = _wait(
            device, period, device.hitch_length
        )
    noise = device.jitter * (2 * jitter - 1)
    noise += (late < device.late_chance / 100) * lateness * device.late_by
    spread = device.cost_spread / 100
    return Schedule(
        gaps,
        noise,
        device.update_cost * (1 + spread * (2 * update - 1)),
        device.render_cost * (1 + spread * (2 * render - 1)),
        device.vsync == "on",
        device.grain,
        device.timer_grain,
    )


def _wait(device: Device, period: float, length: float) -> float:
    if device.vsync == "on":
        return math.ceil(length / period - 1e-9) * period
    return max(length, period)


def schedule_device(device: Device, seconds: float) -> Schedule:
    if not 0 < seconds * slot_rate(device, max(device.hz, device.switch_hz)) <= MAX_SLOTS:
        longest = MAX_SLOTS / slot_rate(device, max(device.hz, device.switch_hz))
        raise SettingError(f"seconds must be over 0 and at most {longest:,.0f}, not {seconds:g}")
    random = np.random.default_rng(device.seed)
    switch = device.switch_at if 0 < device.switch_at < seconds else seconds
    parts = []
    for hz, length in ((device.hz, switch), (device.switch_hz, seconds - switch)):
        part = draw_slots(device, hz, math.ceil(length * slot_rate(device, hz)), random)
        half_slot = 500 / slot_rate(device, hz)
        count = np.searchsorted(np.cumsum(part.gaps) - part.gaps, length * 1000 - half_slot)
        parts.append([column[: max(int(count), 1)] for column in part[:4]])
    gaps, noise, update_cost, render_cost = map(np.concatenate, zip(*parts, strict=True))
    if 0 < device.pause_at < seconds:
        slot = min(int(np.searchsorted(np.cumsum(gaps), device.pause_at * 1000)), len(gaps) - 1)
        gaps[slot] = _wait(device, float(gaps[slot]), device.pause_length * 1000)
    return part._replace(gaps=gaps, noise=noise, update_cost=update_cost, render_cost=render_cost)
