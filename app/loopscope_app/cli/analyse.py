"""The commands that read or make tapes with no window."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import loopscope
from loopscope import Loop
from loopscope.disk import refuse_existing, write_atomically
from loopscope_app.cli import options as o


class Level(StrEnum):
    warning = "warning"
    error = "error"


def replay(
    file: o.File,
    policy: o.Policy = None,
    settings: o.Settings = None,
    update_cost: o.UpdateCost = None,
    reacting: o.Reacting = False,
    stream: o.Stream = None,
    column: o.Column = None,
    unit: o.Unit = None,
    kind: o.Kind = None,
) -> None:
    """Play a file through a loop, and print a CSV row for each frame."""
    from loopscope.reports.table import csv_lines

    tape = o.read(file, stream, column, unit, kind)
    loop = o.chosen_loop(tape.loop, policy, settings)
    trace = loopscope.play(tape, loop, update_cost=update_cost, reacting=reacting)
    sys.stdout.buffer.writelines(csv_lines(trace))
    sys.stdout.flush()


def report(
    file: o.File,
    policy: o.Policy = None,
    settings: o.Settings = None,
    update_cost: o.UpdateCost = None,
    reacting: o.Reacting = False,
    as_json: o.AsJson = False,
    html: Annotated[Path | None, Option(metavar="OUT", help="Also write a page.")] = None,
    fail_on: Annotated[
        Level | None, Option(help="Exit with 1 on a finding this severe.", case_sensitive=False)
    ] = None,
    force: o.Force = False,
    stream: o.Stream = None,
    column: o.Column = None,
    unit: o.Unit = None,
    kind: o.Kind = None,
) -> None:
    """Say what is wrong with a run, and what fixes it."""
    from loopscope.analysis.findings import SEVERITIES
    from loopscope.reports import data, page, text

    if html and not force:
        refuse_existing(html)
    tape = o.read(file, stream, column, unit, kind)
    loop = o.chosen_loop(tape.loop, policy, settings)
    trace = loopscope.play(tape, loop, update_cost=update_cost, reacting=reacting)
    findings = loopscope.diagnose(trace)
    if html:
        write_atomically(html, [page.report_page(trace, findings)], overwrite=force)
    if as_json:
        sys.stdout.buffer.write(data.report_json(trace, findings))
    else:
        print(*text.report_text(trace, findings), sep="\n")
    failing = SEVERITIES[SEVERITIES.index(fail_on.value) :] if fail_on else ()
    raise Exit(any(finding.severity in failing for finding in findings))


def tune(
    files: Annotated[list[str] | None, Argument(metavar="[FILE]...", help="Tapes.")] = None,
    policy: o.Policy = None,
    settings: o.Settings = None,
    update_cost: o.UpdateCost = None,
    device: Annotated[
        list[str] | None, Option(metavar="NAME", help="A device to suit; repeat for more.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Also search a setting that changes gameplay, such as delta."),
    ] = None,
    as_json: o.AsJson = False,
    stream: o.Stream = None,
    column: o.Column = None,
    unit: o.Unit = None,
    kind: o.Kind = None,
) -> None:
    """Find the settings with the best worst case: on tapes, devices, or else every preset."""
    from loopscope.reports import data, text

    tapes = [o.read(file, stream, column, unit, kind) for file in files or ()]
    base = next((tape.loop for tape in tapes if tape.loop), Loop.of())
    with o.progress_bar("Tuning") as progress:
        tuning = loopscope.tune(
            o.chosen_loop(base, policy, settings) or base,
            [*tapes, *map(loopscope.Device.named, device or ())],
            update_cost=update_cost,
            vary=vary or (),
            progress=progress,
        )
    if as_json:
        sys.stdout.buffer.write(data.tuning_json(tuning))
    else:
        print(*text.tuning_text(tuning), sep="\n")


def simulate(
    out: Annotated[Path, Option("--out", "-o", metavar="OUT", help="The tape to write.")],
    policy: o.Policy = None,
    settings: o.Settings = None,
    update_cost: o.UpdateCost = None,
    device: Annotated[
        str | None, Option(metavar="NAME", help="A device; without one, a perfect display.")
    ] = None,
    hz: o.Hz = None,
    seconds: Annotated[float, Option(metavar="N", help="How long to run.")] = 10,
    jitter: Annotated[float | None, Option(metavar="MS", help="Timestamp error.")] = None,
    render_cost: Annotated[float | None, Option(metavar="MS", help="Cost of drawing.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="For the device's noise.")] = None,
    force: o.Force = False,
) -> None:
    """Run a loop on a model of a machine, and write the tape."""
    if not force:
        refuse_existing(out)
    given = {"hz": hz, "jitter": jitter, "seed": seed}
    given |= {"update_cost": update_cost, "render_cost": render_cost}
    machine = loopscope.Device.named(device) if device else loopscope.Device(name=out.stem)
    machine = machine.replace(**{name: v for name, v in given.items() if v is not None})
    trace = loopscope.simulate(machine, o.chosen_loop(None, policy, settings), seconds=seconds)
    _write(trace.to_tape(), out, force)


def convert(
    file: o.File,
    out: Annotated[Path, Argument(metavar="OUT", help="A .tape, .json or .csv file.")],
    force: o.Force = False,
    stream: o.Stream = None,
    column: o.Column = None,
    unit: o.Unit = None,
    kind: o.Kind = None,
) -> None:
    """Write a tape or a capture as a .tape, a .json frame tape or a .csv table."""
    if not force:
        refuse_existing(out)
    _write(o.read(file, stream, column, unit, kind), out, force)


def _write(tape: "loopscope.Tape", out: Path, force: bool) -> None:
    with o.progress_bar("Writing") as progress:
        loopscope.save(tape, out, overwrite=force, progress=progress)
    o.say(f"Wrote {len(tape):,} frames to {out}")
