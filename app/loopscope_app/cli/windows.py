"""The commands that open the window."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from click import argument, command, get_current_context, group, option, version_option

from loopscope import FileError, SettingError
from loopscope.errors import printable
from loopscope_app.cli import options
from loopscope_app.cli.options import PATH, LoopOptions, Reader

_screenshot = option(
    "--screenshot", type=PATH, metavar="PNG", help="Run, save a picture of the window, and exit."
)
_seconds = options.seconds("How long to run before exiting.")


@group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@options.hz
@option("--engine", metavar="MODULE:FACTORY", help="Run your own simulation.")
@_screenshot
@_seconds
@version_option(package_name="loopscope")
def dashboard(
    hz: float | None, engine: str | None, screenshot: Path | None, seconds: float | None
) -> None:
    """Loopscope shows what a game loop does with its frames, says why the game stutters, and
    finds settings that fix it. With no command, it opens the live dashboard.
    """
    if subcommand := get_current_context().invoked_subcommand:
        if (hz, engine, screenshot, seconds) != (None,) * 4:
            raise SettingError(f"put the options after `{subcommand}`")
        if subcommand != "record":  # a user's game or engine gets the environment as it was
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more only slow NumPy's start
        return
    from loopscope_app.ui.launch import Launch

    Launch(screenshot, seconds).live(hz, engine)


@command("open")
@argument("files", nargs=-1, required=True, metavar="FILE...")
@options.loop
@option("--follow", is_flag=True, help="Follow a tape as it grows.")
@option("--relayed", is_flag=True, hidden=True)
@_screenshot
@_seconds
@options.reader
def open_files(
    files: Sequence[str],
    loop: LoopOptions,
    follow: bool,
    relayed: bool,
    screenshot: Path | None,
    seconds: float | None,
    reader: Reader,
) -> None:
    """Show tapes or captures in the dashboard. Up to four are compared."""
    from loopscope_app.ui.launch import Launch

    if len(files) > (1 if follow else 4):
        raise SettingError("up to four files can be compared, and one followed")
    launch = Launch(screenshot, seconds)
    if relayed:
        launch.relayed()
    elif follow:
        launch.follow(Path(files[0]))
    else:
        tapes = {file: reader.read(file) for file in files}
        launch.tapes(tapes, loop.on(tapes[files[0]]), loop.update_cost)


@command()
@argument("name", required=False)
@option("--list", "list_them", is_flag=True, help="List the lessons.")
@option("--hand-in", type=PATH, metavar="OUT", help="Write your results and code to one file.")
@option("--name", "student", metavar="TEXT", help="Your name, for --hand-in. Else it is asked for.")
@options.force
@option("--collect", type=PATH, metavar="DIR", help="Print a CSV row for each hand-in in a folder.")
@_screenshot
@_seconds
def lesson(
    name: str | None,
    list_them: bool,
    hand_in: Path | None,
    student: str | None,
    force: bool,
    collect: Path | None,
    screenshot: Path | None,
    seconds: float | None,
) -> None:
    """Take the course on game loops.

    NAME is a lesson's number, name or file. Without it, go on from where you left off.
    """
    from loopscope_app.lessons import course

    if sum(map(bool, (name, list_them, hand_in, collect))) > 1:
        raise SettingError("give only one of a lesson, --list, --hand-in and --collect")
    if list_them:
        for number, (each, title) in enumerate(course.listing().items(), 1):
            print(f"{number:>2}  {each:<24}{title}")
    elif hand_in:
        _hand_in(hand_in, student, overwrite=force)
    elif collect:
        _collect(collect)
    else:
        from loopscope_app.ui.launch import Launch

        chosen = course.find(name or course.next_up())
        Launch(screenshot, seconds).lesson(chosen)


def _hand_in(path: Path, name: str | None, *, overwrite: bool) -> None:
    from loopscope.files import refuse_existing
    from loopscope_app.lessons import hand_in, progress

    if not overwrite:
        refuse_existing(path)
    if name is None:
        usual = progress.load().name or path.stem
        if sys.stdin.isatty():
            print(f"Your name [{printable(usual)}]: ", end="", file=sys.stderr, flush=True)
        name = sys.stdin.readline().strip() or usual
    print(printable(f"Wrote {path} for {hand_in.write(path, name, overwrite=overwrite).summary}"))


def _collect(folder: Path) -> None:
    from loopscope_app.lessons import hand_in

    results = hand_in.collect(folder)
    for reason in results.skipped:
        print(f"loopscope: skipped {printable(reason)}", file=sys.stderr)
    if not results.students:
        raise FileError(f"{folder} holds no hand-in; students make one with `lesson --hand-in`")
    print(results.csv(), end="")
