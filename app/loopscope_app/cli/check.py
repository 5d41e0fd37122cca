"""The command that says whether a game plays the same on every machine."""

import json
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from click import Choice, argument, command, option

from loopscope_app.cli import options

FOUND, UNKNOWN = 1, 3


@command()
@argument("game", nargs=-1, metavar="GAME")
@option("--hz", type=float, multiple=True, metavar="N", help="A display's rate; repeat for more.")
@option("--device", multiple=True, metavar="NAME", help="A device; repeat for more.")
@options.seconds("How long to play on each device: 10, or as long as --input.")
@option("--press", multiple=True, metavar="KEY@AT[-UNTIL]", help="Tap or hold a key, in seconds.")
@option("--input", "tape", type=options.PATH, metavar="TAPE", help="Play a tape's keys and mouse.")
@options.as_json
@option("--html", type=options.PATH, metavar="OUT", help="Also write a page, with pictures.")
@option(
    "--fail-on", type=Choice(["warning", "error"]), default="warning", help="What exits with 1."
)
@option("--ignore", multiple=True, metavar="ID", help="Leave out a kind of finding.")
@options.force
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
    force: bool,
) -> int:
    """Does a game play the same on every machine?

    GAME is `-- COMMAND...`, a URL, an .html file or a folder. Each run is compared with one at
    60 Hz. With no --hz or --device, it takes 30, 144 and 240 Hz and a slow laptop.
    """
    from loopscope.check import checking
    from loopscope.files import blame, refuse_existing, write_atomically
    from loopscope.reports.check_data import check_data
    from loopscope.reports.check_page import check_page
    from loopscope.reports.check_text import check_text

    if html:
        with blame(html):
            html.absolute().parent.stat()
        if not force:
            refuse_existing(html)
    # Being told to end unwinds as Ctrl-C does, which ends the games and clears their scratch.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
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
            progress=progress,
        )
    if html:
        write_atomically(html, [check_page(result)], overwrite=force)
    print(json.dumps(check_data(result), indent=2) if as_json else "\n".join(check_text(result)))
    if any(fail_on in ("warning", finding.severity) for finding in result.findings):
        return FOUND
    return UNKNOWN if result.verdict == "unknown" or result.is_cut_short else 0
