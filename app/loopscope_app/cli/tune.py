"""The command that searches for the best settings."""

import sys
from collections.abc import Sequence

from click import argument, command, option

import loopscope
from loopscope import Loop, SettingError
from loopscope_app.cli import options
from loopscope_app.cli.options import LoopOptions, Reader


@command()
@argument("files", nargs=-1, metavar="[FILE]...")
@options.loop
@option("--device", multiple=True, metavar="NAME", help="A device to suit; repeat for more.")
@option("--vary", multiple=True, metavar="NAME", help="Let a gameplay setting change, as delta.")
@options.as_json
@options.reader
def tune(
    files: Sequence[str],
    loop: LoopOptions,
    device: Sequence[str],
    vary: Sequence[str],
    as_json: bool,
    reader: Reader,
) -> None:
    """Find the settings with the best worst case.

    They must suit every FILE and device or, if none is given, every preset.
    """
    from loopscope.reports.tuning import tuning_json, tuning_text

    tapes = [reader.read(file) for file in files]
    base = _loop_to_tune(tapes, loop)
    with options.progress_bar("Tuning") as progress:
        tuning = loopscope.tune(
            base,
            [*tapes, *map(loopscope.Device.named, device)],
            update_cost=loop.update_cost,
            vary=vary,
            progress=progress,
        )
    if as_json:
        sys.stdout.buffer.write(tuning_json(tuning))
    else:
        print(*tuning_text(tuning), sep="\n")


def _loop_to_tune(tapes: Sequence["loopscope.Tape"], loop: LoopOptions) -> Loop:
    if not tapes:
        return loop.applied() or Loop.of()
    tape = next((tape for tape in tapes if loopscope.identify(tape).loop), tapes[0])
    if chosen := loop.on(tape) or loopscope.identify(tape).loop:
        return chosen
    raise SettingError(f"there is no loop to tune. {options.no_loop(tape)}")
