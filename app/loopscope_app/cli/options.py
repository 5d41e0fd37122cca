"""Options that several commands share, and what they turn into."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import loopscope
from loopscope import Loop, SettingError, policies

if TYPE_CHECKING:
    from loopscope.tapes.reader import Progress

File = Annotated[str, Argument(metavar="FILE", help="A tape, a capture or a built-in tape's name.")]
Policy = Annotated[
    str | None, Option(metavar="NAME", help=f"The loop's rules: {', '.join(policies.NAMES)}.")
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="NAME=VALUE",
        help="A setting, under our name or the engine's; repeat for more. matter has "
        f"{', '.join(Loop.of().declared)}. `loopscope policies NAME` lists any policy's.",
    ),
]
UpdateCost = Annotated[float | None, Option(metavar="MS", help="What each update costs.")]
Reacting = Annotated[bool, Option("--reacting", help="Let each frame's work delay the next.")]
Stream = Annotated[str | None, Option(metavar="PID|NAME", help="Which stream of a capture.")]
Column = Annotated[str | None, Option(metavar="NAME", help="Which column of a frame log.")]
Unit = Annotated[str | None, Option(metavar="s|ms|us|ns", help="The unit of a frame log.")]
Kind = Annotated[str | None, Option(metavar="deltas|timestamps|bursts", help="A log's rows.")]
Force = Annotated[bool, Option("--force", help="Overwrite the output if it exists.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Hz = Annotated[float | None, Option(metavar="N", help="The refresh rate, from 1 to 1000.")]


def chosen_loop(base: Loop | None, policy: str | None, settings: list[str] | None) -> Loop | None:
    """`base` with the options applied, or None if none was given."""
    if policy is None and not settings:
        return None
    changes = {} if policy is None else {"policy": policy}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise SettingError(f"--set takes NAME=VALUE, not {setting!r:.40}")
        changes[name.strip()] = value
    return (base or Loop.of()).changed(changes)


def read(file: str, *choices: str | None) -> "loopscope.Tape":
    """Load a file, and say how it was read if that was a choice."""
    from loopscope.captures import Choices
    from loopscope.reports.words import printable

    with progress_bar("Reading") as progress:
        tape = loopscope.load(file, progress=progress, **Choices(*choices)._asdict())
    if len(tape.streams) > 1:
        others = len(tape.streams) - 1
        say(printable(f"Stream: {tape.stream}. --stream chooses one of the {others} others."))
    if tape.source and tape.description:
        say(printable(tape.description))
    return tape


def checked_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= 1_000_000:
        raise SettingError(f"--seconds must be over 0 and at most 1,000,000, not {seconds:g}")
    return seconds


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator["Progress | None"]:
    """A bar on a terminal. It appears only once there is progress short of the end."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(label, total=1)

    def advance(done: float) -> None:
        if 0 < done < 1:
            bar.start()
            bar.update(task, completed=done)

    try:
        yield advance
    finally:
        bar.stop()
