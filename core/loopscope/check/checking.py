"""`check`: reads its options, opens the game, and runs the experiments."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, cast

from loopscope.check import inputs
from loopscope.check.faults import KINDS
from loopscope.check.opening import open_game
from loopscope.check.procedure import Procedure
from loopscope.check.result import CheckResult
from loopscope.devices import Device
from loopscope.errors import SettingError
from loopscope.hosts.runs import Game, Input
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
    network: bool = False,
    cwd: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    so_far: Callable[[CheckResult], object] | None = None,
) -> CheckResult:
    """Does a game play the same on every device as it does at home?

    `game` is a command, a script, a URL or a page. It runs for `seconds`: by default 10, or as
    long as the `input` tape. `so_far` is given findings as they come. Raise from `progress` to
    cancel.
    """
    chosen, ignore = plan(hz, devices, seconds, press, input), ignored_kinds(ignore)
    if not hasattr(game, "code"):
        game = open_game(cast(Target, game), Path(cwd) if cwd else None, network=network)
    with closing(cast(Game, game)) as opened:
        return Procedure(opened, *chosen, progress).result(ignore, pictures, so_far)


class Plan(NamedTuple):
    devices: dict[str, Device]
    seconds: float
    input: list[Input] | None


def plan(
    hz: Sequence[float],
    devices: Sequence[str | Device],
    seconds: float | None,
    press: Sequence[str],
    tape: Tape | str | os.PathLike[str] | None,
) -> Plan:
    """What a check's options ask for."""
    if tape is not None and not isinstance(tape, Tape):
        from loopscope.formats.loading import load

        tape = load(Path(tape))
    if seconds is None:
        seconds = USUAL_SECONDS if tape is None else min(tape.duration / 1000, MOST_SECONDS)
    events = inputs.events(inputs.parsed(_several(press)), tape)
    if not 0 < seconds <= MOST_SECONDS:
        raise SettingError(f"a check lasts over 0 and up to {MOST_SECONDS:g} s, not {seconds:g}")
    return Plan(_devices(_several(hz), _several(devices)), seconds, events or None)


def ignored_kinds(ignore: Collection[str]) -> list[str]:
    kinds = _several(ignore)
    if unknown := set(kinds) - set(KINDS):
        raise SettingError(
            f"a check has no finding {unknown.pop()!r:.40}; it has {', '.join(KINDS)}"
        )
    return kinds


def _several(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | float | int | Device) else list(given)


def _devices(rates: Sequence[float], devices: Sequence[str | Device]) -> dict[str, Device]:
    if not rates and not devices:
        rates, devices = USUAL_RATES, [UNEVEN_DEVICE]
    if len(rates) + len(devices) > MOST_DEVICES:
        raise SettingError(f"a check takes up to {MOST_DEVICES} devices")
    found: dict[str, Device] = {}
    for device in (Device(hz=rate) for rate in rates):
        found[f"{device.hz:g} Hz"] = device
    for each in devices:
        device = each if isinstance(each, Device) else Device.named(each)
        is_taken = found.get(device.name, device) != device
        found[f"{device.name} {len(found)}" if is_taken else device.name] = device
    return found
