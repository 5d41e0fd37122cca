"""The command that says whether a game plays the same on every machine."""

import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from click import Choice, argument, command, option

from loopscope_app.cli import options

if TYPE_CHECKING:
    from loopscope.check.result import CheckFinding, CheckResult

FOUND, UNKNOWN, INTERRUPTED = 1, 3, 130
SEVERITIES = ("note", "warning", "error")


_OPTIONS = (
    argument("game", nargs=-1, metavar="GAME"),
    option(
        "--hz", type=float, multiple=True, metavar="N", help="A display's rate; repeat for more."
    ),
    option("--device", multiple=True, metavar="NAME", help="A device; repeat for more."),
    options.seconds("How long to play on each device: 10, or as long as --input."),
    option(
        "--press", multiple=True, metavar="KEY@AT[-UNTIL]", help="Tap or hold a key, in seconds."
    ),
    option(
        "--input", "tape", type=options.PATH, metavar="TAPE", help="Play a tape's keys and mouse."
    ),
    options.as_json,
    option("--html", type=options.PATH, metavar="OUT", help="Also write a page, with pictures."),
    option("--fail-on", type=Choice(SEVERITIES), default="warning", help="What exits with 1."),
    option("--ignore", multiple=True, metavar="ID", help="Leave out a kind of finding."),
    option("--network", is_flag=True, help="Let the game go online."),
    options.force,
)


def check_options(function: Callable[..., int]) -> Callable[..., int]:
    """`fix` takes them too."""
    for decorate in reversed(_OPTIONS):
        function = decorate(function)
    return function


def prepare(html: Path | None, force: bool) -> None:
    """Refuse now what would otherwise fail after all the runs."""
    from loopscope.files import blame, refuse_existing

    if html:
        with blame(html):
            html.absolute().parent.stat()
        if not force:
            refuse_existing(html)
    # Being told to end unwinds as Ctrl-C does, which ends the games and clears their scratch.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


@command()
@check_options
def check(
    game: Sequence[str],
    hz: Sequence[float],
    device: Sequence[str],
    seconds: float | None,
    press: Sequence[str],
    tape: Path | None,
    as_json: bool,
    html: Path | None,
    fail_on: str,
    ignore: Sequence[str],
    network: bool,
    force: bool,
) -> int:
    """Does a game play the same on every machine?

    GAME is `-- COMMAND...`, a URL, an .html file or a folder. Each run is compared with one at
    the game's own rate. With no --hz or --device, it takes 30, 144 and 240 Hz and a slow laptop.
    """
    from loopscope.check import checking
    from loopscope.files import write_atomically
    from loopscope.reports.check_page import check_page

    prepare(html, force)
    partial: list[CheckResult] = []

    def so_far(result: "CheckResult") -> None:
        _print_new_lines(result, partial[-1] if partial else None)
        partial.append(result)

    try:
        with options.progress_bar("Checking") as progress:
            result = checking.check(
                game,
                hz=hz,
                devices=device,
                seconds=seconds,
                press=press,
                input=tape,
                ignore=ignore,
                pictures=html is not None,
                network=network,
                progress=progress,
                so_far=so_far,
            )
    except KeyboardInterrupt:
        if partial:
            _print(partial[-1], as_json)
        return INTERRUPTED
    if html:
        write_atomically(html, [check_page(result)], overwrite=force)
    _print(result, as_json)
    return exit_status(result.findings, fail_on, result.verdict == "unknown" or result.is_cut_short)


def exit_status(findings: Sequence["CheckFinding"], fail_on: str, is_unsure: bool) -> int:
    failing = SEVERITIES[SEVERITIES.index(fail_on) :]
    if any(finding.severity in failing for finding in findings):
        return FOUND
    return UNKNOWN if is_unsure else 0


def _print(result: "CheckResult", as_json: bool) -> None:
    from loopscope.reports.check_annotations import check_annotations
    from loopscope.reports.check_data import check_data
    from loopscope.reports.check_text import check_text

    print(json.dumps(check_data(result), indent=2) if as_json else "\n".join(check_text(result)))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in check_annotations(
            result, Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
        ):
            print(line, file=sys.stderr if as_json else sys.stdout)


def _print_new_lines(result: "CheckResult", earlier: "CheckResult | None") -> None:
    """For someone who is waiting. A log or a pipe gets only the report."""
    from loopscope.reports.check_text import found_text

    if sys.stderr.isatty() and (text := found_text(result, earlier)):
        print(text, file=sys.stderr)
