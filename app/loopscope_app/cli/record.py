"""The commands that get frames out of a running loop."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import loopscope_resources
from loopscope import Loop, SettingError
from loopscope_app.cli import options as o


def record(
    out: Annotated[Path, Option("--out", "-o", metavar="OUT", help="The tape to write.")],
    command: Annotated[
        list[str] | None, Argument(metavar="[-- COMMAND...]", help="A Python game to run.")
    ] = None,
    seconds: Annotated[
        float | None, Option(metavar="N", help="Stop after this long, and not only on Ctrl-C.")
    ] = None,
    hz: o.Hz = None,
    live: Annotated[bool, Option("--live", help="Watch it in the dashboard.")] = False,
    policy: o.Policy = None,
    settings: o.Settings = None,
    update_cost: o.UpdateCost = None,
    force: o.Force = False,
) -> None:
    """Record a Python game or, with no COMMAND, the built-in loop."""

    def watch() -> None:
        if live:
            # A process of its own, which outlives the game and leaves its output alone.
            follower = [sys.executable, "-Pm", "loopscope_app", "open", "--follow", "--", str(out)]
            subprocess.Popen(follower, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)

    seconds = o.checked_seconds(seconds)
    if command:
        from loopscope.probe.launch import record_command

        if (hz, policy, settings or None, update_cost) != (None,) * 4:
            raise SettingError("--hz and the loop options are for the built-in loop, not a COMMAND")
        raise Exit(record_command(command, out, seconds=seconds, overwrite=force, on_start=watch))

    from loopscope.devices import Device
    from loopscope_app.live.headless import record_built_in

    device = Device(hz=60 if hz is None else hz, update_cost=update_cost or 0)
    loop = o.chosen_loop(None, policy, settings) or Loop.of()
    frames = record_built_in(out, loop, device, seconds=seconds, overwrite=force, on_start=watch)
    o.say(f"Wrote {frames:,} frames to {out}")


def snippet() -> None:
    """Print the recorder to paste into a browser's console."""
    sys.stdout.buffer.write((loopscope_resources.ROOT / "browser" / "recorder.js").read_bytes())
