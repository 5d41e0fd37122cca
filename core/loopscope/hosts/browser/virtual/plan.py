"""A request, as the `Plan` that virtual/player.js follows."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from loopscope.devices.device import Device
from loopscope.devices.schedule import schedule_device
from loopscope.errors import SettingError
from loopscope.hosts.runs import Input, Request
from loopscope.source.javascript.keys import KEYS

HOME = Device(hz=60)
REPEAT_DELAY_MS = 500.0  # the default of Windows and of macOS
REPEAT_GAP_MS = 1000 / 30
BUTTONS = {"middle": 1, "right": 2}


def plan(request: Request) -> dict[str, Any]:
    events = sorted(request.input, key=lambda each: each.at)
    pressed = [_input(each) for each in events]
    repeats = [_input(each, repeat=True) for each in _repeats(events, request.seconds * 1000)]
    return {
        "slots": _slots(request),
        "input": sorted(pressed + repeats, key=lambda each: each["at"]),
        "seed": request.seed,
        "pictureGap": 1000 / request.pictures if request.pictures else 0,
    }


def _slots(request: Request) -> dict[str, Any]:
    schedule = request.schedule or schedule_device(HOME, request.seconds + 1)
    gaps, noise = schedule.gaps, schedule.noise
    costs, stopped = schedule.update_cost + schedule.render_cost, np.zeros(len(gaps), bool)
    if stops := request.stops:
        at = np.arange(stops.every, len(gaps), stops.every).repeat(stops.frames)
        gaps, stopped = np.insert(gaps, at, stops.seconds * 1000), np.insert(stopped, at, True)
        noise, costs = np.insert(noise, at, noise[at - 1]), np.insert(costs, at, 0)
    return {
        "times": [0, *np.cumsum(gaps).tolist()],
        "noise": [0, *noise.tolist()],
        "costs": [0, *costs.tolist()],
        "stopped": [False, *stopped.tolist()],
        "locked": schedule.locked,
        "grain": schedule.grain,
        "timerGrain": schedule.timer_grain,
    }


def _repeats(events: Sequence[Input], end: float) -> Iterator[Input]:
    """A held key repeats until it is let go, or another is pressed."""
    keys = [each for each in events if each.type == "key"]
    for index, press in enumerate(keys):
        later = (each.at for each in keys[index + 1 :] if each.down or each.name == press.name)
        until = min(next(later, end), end) if press.down else 0
        for at in np.arange(press.at + REPEAT_DELAY_MS, until, REPEAT_GAP_MS):
            yield msgspec.structs.replace(press, at=float(at))


def _input(event: Input, repeat: bool = False) -> dict[str, Any]:
    key = _key(event.name) if event.type == "key" else None
    more = {"key": key, "button": BUTTONS.get(event.name, 0), "repeat": repeat}
    return msgspec.structs.asdict(event) | more


def _key(name: str) -> dict[str, Any]:
    """It may have pygame's name, or a browser's."""
    plain = name.lower() if len(name) == 1 else name.lower().replace(" ", "").replace("_", "")
    if key := KEYS.get(plain):
        return {"key": key.key, "code": key.code, "keyCode": key.number}
    if len(name) == 1:
        return {"key": name, "code": "", "keyCode": 0}
    raise SettingError(f"a page has no key called {name!r:.40}: try space, enter, left, a or 1")
