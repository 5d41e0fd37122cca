"""The command that patches a game so that it plays the same on every machine."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from click import command, option

from loopscope_app.cli import options
from loopscope_app.cli.check import check_options, exit_status, prepare


@command()
@check_options
@option("--source", type=options.PATH, metavar="DIR", help="The folder behind a URL.")
@option("--write", is_flag=True, help="Change the files, and print the way back.")
def fix(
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
    source: Path | None,
    write: bool,
) -> int:
    """Print a patch that has been played, and its proof.

    GAME is as for `check`. The diff goes to standard output, for `git apply` or `patch -p1`, and
    the proof to standard error. No file changes without --write.
    """
    from loopscope.files import write_atomically
    from loopscope.fix.fixing import fix
    from loopscope.reports.fix_page import fix_page
    from loopscope.reports.fix_text import fix_data, fix_text

    prepare(html, force)
    with options.progress_bar("Fixing") as progress:
        result = fix(
            game,
            hz=hz,
            devices=device,
            seconds=seconds,
            press=press,
            input=tape,
            ignore=ignore,
            pictures=html is not None,
            network=network,
            source=source,
            write=write,
            progress=progress,
        )
    if as_json:
        print(json.dumps(fix_data(result), indent=2), flush=True)
    else:
        sys.stdout.buffer.write(result.change.diff)  # text mode would change its line endings
        sys.stdout.buffer.flush()
    print("\n".join(fix_text(result)), file=sys.stderr)
    if html:
        write_atomically(html, [fix_page(result)], overwrite=force)
    is_unsure = result.after == "unknown" or result.check_after.is_cut_short
    return exit_status(result.left, fail_on, is_unsure)
