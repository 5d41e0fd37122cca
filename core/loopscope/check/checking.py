"""`check`: runs a game on each device, has the runs judged, and finds the lines at fault."""

import os
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, cast, get_args

from loopscope.check import inputs
from loopscope.check.findings import REFERENCE
from loopscope.check.opening import open_game
from loopscope.check.procedure import Procedure
from loopscope.check.result import CheckResult
from loopscope.check.runs import Game, Kind
from loopscope.devices import Device
from loopscope.errors import SettingError
from loopscope.hosts.target import GameWords, Target
from loopscope.progress import Progress
from loopscope.tapes.tape import Tape

USUAL_RATES = (30, 144, 240)
UNEVEN_DEVICE = "slow-laptop"
USUAL_SECONDS = 10.0
MOST_SECONDS = 3600.0
MOST_DEVICES = 32


def check(
    game: Target | GameWords | Game,
    *,
    hz: Sequence[float] = (),
    devices: Sequence[str | Device] = (),
    seconds: float | None = None,
    press: Sequence[str] = (),
    input: Tape | str | os.PathLike[str] | None = None,
    ignore: Collection[str] = (),
    pictures: bool = False,
    cwd: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """Does a game play the same on every device as it does at 60 Hz?

    `game` is a command, a script, a URL or a page. It runs for `seconds`: by default 10, or as
    long as the `input` tape. Raise from `progress` to cancel.
    """
    if input is not None and not isinstance(input, Tape):
        from loopscope.formats.loading import load

        input = load(Path(input))
    if seconds is None:
        seconds = USUAL_SECONDS if input is None else min(input.duration / 1000, MOST_SECONDS)
    script = inputs.scripted(_several(press), input)
    if not 0 < seconds <= MOST_SECONDS:
        raise SettingError(f"a check lasts over 0 and up to {MOST_SECONDS:g} s, not {seconds:g}")
    ignore = _several(ignore)
    if unknown := set(ignore) - set(get_args(Kind)):
        raise SettingError(
            f"a check has no finding {unknown.pop()!r:.40}; it has {', '.join(get_args(Kind))}"
        )
    chosen = _devices(_several(hz), _several(devices))
    is_open = hasattr(game, "advise")
    opened = (
        cast(Game, game) if is_open else open_game(cast(Target, game), Path(cwd) if cwd else None)
    )
    with closing(opened):
        return Procedure(opened, chosen, seconds, script, progress).result(ignore, pictures)


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | float | int | Device) else list(given)


def _devices(rates: Sequence[float], devices: Sequence[str | Device]) -> dict[str, Device]:
    if not rates and not devices:
        rates, devices = USUAL_RATES, [UNEVEN_DEVICE]
    if len(rates) + len(devices) > MOST_DEVICES:
        raise SettingError(f"a check takes up to {MOST_DEVICES} devices")
    found = {REFERENCE: Device()}
    for device in (Device(hz=rate) for rate in rates):
        found[f"{device.hz:g} Hz"] = device
    for each in devices:
        device = each if isinstance(each, Device) else Device.named(each)
        is_taken = found.get(device.name, device) != device
        found[f"{device.name} {len(found)}" if is_taken else device.name] = device
    return found
