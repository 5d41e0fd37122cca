"""The commands that read or make tapes with no window."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from click import Choice, argument, command, option

import loopscope
from loopscope import SettingError
from loopscope.files import refuse_existing, write_atomically
from loopscope_app.cli import options
from loopscope_app.cli.options import PATH, LoopOptions, Reader


@command()
@argument("file")
@options.loop
@options.reacting
@options.reader
def replay(file: str, loop: LoopOptions, reacting: bool, reader: Reader) -> None:
    """Play a file through a loop, and print it as CSV.

    FILE is a tape, a capture or the name of a built-in tape.
    """
    from loopscope.formats.csv_table import csv_lines
    from loopscope.reports.words import provenance

    tape = reader.read(file)
    chosen = loop.on(tape) if loop.policy else loop.applied(loopscope.identify(tape).loop)
    trace = loopscope.play(tape, chosen, update_cost=loop.update_cost, reacting=reacting)
    if trace.what_if and not (loop.policy or loopscope.identify(tape).loop):
        options.say(provenance(trace))
    sys.stdout.buffer.writelines(csv_lines(trace))
    sys.stdout.flush()


@command()
@argument("file")
@options.loop
@options.reacting
@options.as_json
@option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@option("--html", type=PATH, metavar="OUT", help="Also write a page with plots.")
@option(
    "--fail-on",
    type=Choice(["warning", "error"], case_sensitive=False),
    help="Exit with 1 on a finding this severe.",
)
@option("--target-fps", type=float, metavar="N", help="Exit with 1 if the mean rate misses this.")
@option("--min-fps", type=float, metavar="N", help="Exit with 1 if any second has fewer frames.")
@option("--max-frame", type=float, metavar="MS", help="Exit with 1 if any frame is longer.")
@option("--baseline", metavar="FILE", help="Compare with this run, and exit with 1 if worse.")
@option("--ignore", multiple=True, metavar="ID", help="Ignore a finding; repeat for more.")
@options.force
@options.reader
def report(
    file: str,
    loop: LoopOptions,
    reacting: bool,
    as_json: bool,
    markdown: bool,
    html: Path | None,
    fail_on: str | None,
    baseline: str | None,
    ignore: Sequence[str],
    force: bool,
    reader: Reader,
    **limits: float | None,
) -> int:
    """Say what is wrong with a run, and what fixes it.

    FILE is a tape, a capture, a log, the name of a built-in tape, or - for standard input. With
    --fail-on, a budget or a baseline, a run that is too short to judge exits with 3.
    """
    from loopscope.analysis.assessment import assess
    from loopscope.analysis.budgets import Budget
    from loopscope.reports import data, page, text
    from loopscope.reports.markdown import report_markdown
    from loopscope.reports.report import Report, ReportedRun

    if as_json and markdown:
        raise SettingError("--json and --markdown both print the report: choose one")
    budget = Budget(**limits).checked()
    if html and not force:
        refuse_existing(html)
    trace = _examined(reader.read(file), loop, reacting)
    earlier = None if baseline is None else _examined(reader.read(baseline), loop, reacting)
    found = assess(trace, budget, baseline=earlier, ignore=ignore)
    run = ReportedRun.of(trace, found)
    whole = Report.of([ReportedRun.of(earlier), run], before=0) if earlier else Report.of([run])
    if html:
        write_atomically(html, [page.page_of(whole)], overwrite=force)
    if as_json:
        sys.stdout.buffer.write(data.report_json(found))
    elif markdown:
        print(report_markdown(whole), end="")
    else:
        print(*text.report_text(found, whole), sep="\n")
    if found.over_budget or (fail_on and found.reaches(fail_on)):
        return options.FAULT
    guarding = fail_on or budget.is_set or earlier
    return options.UNKNOWN if guarding and found.doubt else 0


@command()
@options.out
@options.loop
@option("--device", metavar="NAME", help="A device; without one, a perfect display.")
@options.hz
@options.seconds("How long to run; 10 if not given.", 10)
@option("--jitter", type=float, metavar="MS", help="The error in timestamps.")
@option("--render-cost", type=float, metavar="MS", help="What drawing a frame costs.")
@option("--seed", type=int, metavar="N", help="For the device's noise.")
@options.force
def simulate(
    out: Path, loop: LoopOptions, device: str | None, seconds: float, force: bool, **given: object
) -> None:
    """Run a loop on a model of a machine, and write the tape."""
    from loopscope.tapes.origin import Origin
    from loopscope.tapes.setup import values_of

    if not force:
        refuse_existing(out)
    given["update_cost"] = loop.update_cost
    machine = loopscope.Device.named(device) if device else loopscope.Device(name=out.stem)
    machine = machine.replace(**{name: value for name, value in given.items() if value is not None})
    tape = loopscope.simulate(machine, loop.applied(), seconds=seconds).to_tape()
    _write(replace(tape, origin=Origin.now(device=values_of(machine))), out, force)


@command()
@argument("file")
@argument("out", type=PATH)
@options.force
@options.reader
def convert(file: str, out: Path, force: bool, reader: Reader) -> None:
    """Write a tape or a capture as .tape, .json or .csv."""
    if not force:
        refuse_existing(out)
    _write(reader.read(file), out, force)


def _examined(tape: "loopscope.Tape", loop: LoopOptions, reacting: bool) -> "loopscope.Trace":
    """What is known, or the what-if that was asked for. No loop is assumed."""
    chosen, costed = loop.on(tape), loop.update_cost is not None or reacting
    if chosen or (costed and loopscope.identify(tape).loop):
        return loopscope.play(tape, chosen, update_cost=loop.update_cost, reacting=reacting)
    if costed:
        options.say(f"--update-cost and --reacting need a loop to act on. {options.no_loop(tape)}")
    return loopscope.examine(tape)


def _write(tape: "loopscope.Tape", out: Path, force: bool) -> None:
    from loopscope.formats.saving import describe_dropped

    with options.progress_bar("Writing") as progress:
        dropped = loopscope.save(tape, out, overwrite=force, progress=progress)
    options.say(f"Wrote {len(tape):,} frames to {out}. {describe_dropped(dropped)}".strip())
