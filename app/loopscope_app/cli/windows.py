"""The commands that open the window."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from loopscope import SettingError
from loopscope_app.cli import options as o

Screenshot = Annotated[
    Path | None, Option(metavar="PNG", help="Run, save a picture of the window, and exit.")
]
Seconds = Annotated[float | None, Option(metavar="N", help="How long to run before exiting.")]


def dashboard(
    context: Context,
    hz: o.Hz = None,
    engine: Annotated[
        str | None, Option(metavar="MODULE:FACTORY", help="Run your own simulation.")
    ] = None,
    screenshot: Screenshot = None,
    seconds: Seconds = None,
) -> None:
    """Loopscope shows what a game loop does with its frames, says why the game stutters, and
    finds settings that fix it. With no command, it opens the live dashboard.
    """
    if context.invoked_subcommand:
        if (hz, engine, screenshot, seconds) != (None,) * 4:
            raise SettingError(f"put the options after `{context.invoked_subcommand}`")
        return
    from loopscope_app.launch import Launch

    Launch(screenshot, o.checked_seconds(seconds)).live(hz, engine)


def open_files(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Up to four, to compare.")],
    policy: o.Policy = None,
    settings: o.Settings = None,
    update_cost: o.UpdateCost = None,
    follow: Annotated[bool, Option("--follow", help="Follow a tape as it grows.")] = False,
    screenshot: Screenshot = None,
    seconds: Seconds = None,
    stream: o.Stream = None,
    column: o.Column = None,
    unit: o.Unit = None,
    kind: o.Kind = None,
) -> None:
    """Show tapes or captures in the dashboard."""
    from loopscope_app.launch import Launch

    launch = Launch(screenshot, o.checked_seconds(seconds))
    if len(files) > (1 if follow else 4):
        raise SettingError("up to four files can be compared, and one followed")
    if follow:
        launch.follow(Path(files[0]))
    else:
        tapes = {file: o.read(file, stream, column, unit, kind) for file in files}
        launch.tapes(tapes, o.chosen_loop(tapes[files[0]].loop, policy, settings), update_cost)


def lesson(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="A lesson's number, name or file.")
    ] = None,
    list_them: Annotated[bool, Option("--list", help="List the lessons.")] = False,
    screenshot: Screenshot = None,
    seconds: Seconds = None,
) -> None:
    """Take the course on game loops, from where you left off."""
    from loopscope_app.lessons import course

    if list_them:
        done = course.completed()
        for number, (each, title) in enumerate(course.titles().items(), 1):
            print(f"{number:>2}  {each:<22}{title}{'  (done)' * (each in done)}")
        return
    from loopscope_app.launch import Launch

    chosen = course.find(name or course.next_up())
    Launch(screenshot, o.checked_seconds(seconds)).lesson(chosen)
