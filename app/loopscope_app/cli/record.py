"""The command that gets frames out of a running loop."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from click import argument, command, option

from loopscope import FileError, Loop, LoopscopeError, SettingError
from loopscope_app.cli import options
from loopscope_app.cli.options import LoopOptions

if TYPE_CHECKING:
    from loopscope.devices import Device
    from loopscope.hosts.protocol import Ended
    from loopscope.hosts.running import GameOptions


@command()
@argument("game", nargs=-1, metavar="[GAME]")
@options.out
@options.seconds("Stop after this long, and not only on Ctrl-C.")
@option("--live", is_flag=True, help="Watch and steer it in the window.")
@option("--keys", is_flag=True, help="Store keys and mouse too, for `check --input`.")
@option("--device", metavar="NAME", help="Run it as this device would.")
@option("--headless", is_flag=True, help="Open no window: for a page, or a pygame game.")
@options.hz
@options.loop
@options.force
def record(
    game: Sequence[str],
    out: Path,
    seconds: float | None,
    live: bool,
    keys: bool,
    device: str | None,
    headless: bool,
    hz: float | None,
    loop: LoopOptions,
    force: bool,
) -> int:
    """Record a game, or else the built-in loop.

    GAME is `-- python game.py` or another command, a URL, an .html file, or a folder with an
    index.html.
    """
    from loopscope.devices import Device
    from loopscope.hosts.running import GameOptions

    machine = None if device is None else Device.named(device)
    chosen = GameOptions(seconds, force, keys, machine, headless)
    if game:
        if hz is not None or loop != LoopOptions(None, (), None):
            raise SettingError("--hz and the loop options are for the built-in loop, not a GAME")
        ended = _record_game(game, out, chosen, live)
    else:
        if keys:
            raise SettingError("--keys is for a GAME, as the built-in loop takes no input")
        given = {"hz": hz, "update_cost": loop.update_cost}
        changes = {name: value for name, value in given.items() if value is not None}
        machine = (machine or Device()).replace(**changes)
        ended = _record_built_in(out, loop.applied() or Loop.of(), machine, chosen, live)
    if ended.failed:
        raise LoopscopeError(ended.problem)
    if ended.problem:
        options.say(f"loopscope: {ended.problem}")
    return ended.status


def _record_game(game: Sequence[str], out: Path, chosen: "GameOptions", live: bool) -> "Ended":
    from loopscope.games.launch import start_game, wait_for
    from loopscope.hosts.protocol import Abilities, Report
    from loopscope_app.sources.relay import start_watched

    warned: set[str] = set()

    def warn(report: Report) -> None:
        why = report.cannot.get("keys") if isinstance(report, Abilities) else None
        if chosen.keys and why and why not in warned:
            warned.add(why)
            options.say(f"loopscope: {why}")

    return wait_for((start_watched if live else start_game)(game, out, chosen), warn)


def _record_built_in(
    out: Path, loop: Loop, device: "Device", chosen: "GameOptions", live: bool
) -> "Ended":
    from loopscope.hosts.destination import Destination
    from loopscope_app.loop_process.headless import record_built_in

    destination = Destination(out, overwrite=chosen.overwrite)
    try:
        frames = record_built_in(
            destination.path,
            loop,
            device,
            name=out.stem,
            seconds=chosen.seconds,
            overwrite=False,
            on_start=lambda: live and _follow(destination.path),
        )
    except FileError as error:
        return destination.finish(failure=str(error).removeprefix(f"{destination.path}: "))
    ended = destination.finish()
    if not ended.problem:
        options.say(f"Wrote {frames:,} frames to {out}")
    return ended


def _follow(tape: Path) -> object:
    """A window in a process of its own, which outlives the recording."""
    follower = [sys.executable, "-Pm", "loopscope_app", "open", "--follow", "--", str(tape)]
    return subprocess.Popen(
        follower,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        # Out of the reach of the Ctrl-C that ends the recording, on POSIX and on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
