"""The verdict on each device and on the game, with its reason."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from loopscope.check import wording
from loopscope.check.coverage import Coverage
from loopscope.check.findings import figures, findings
from loopscope.check.observations import SPEED_TOLERANCE
from loopscope.check.result import CheckFinding, CheckResult, DeviceRun, Verdict
from loopscope.check.trials import Trials
from loopscope.hosts.runs import HeldBack
from loopscope.source.model import ENGINE, Statement

ENDS_APART = 1.0  # seconds between the last frames of two runs, beyond which one was cut short
STOPPED_ENOUGH = 0.3  # of the run, if that with the clock stopped ends in a crash
MOSTLY_FRAMES = 4  # statements that count frames, for each one that goes by time
RECORD_KEYS = "play it once with `loopscope record --keys`, and give that tape to --input."
GIVE_INPUT = f"Give it input, as in --press click:320,240@1 --press right@2-4. Or {RECORD_KEYS}"


class Doubt(NamedTuple):
    reason: str
    next_step: str


def conclude(trials: Trials, ignore: Collection[str]) -> CheckResult:
    found, coverage = findings(trials), Coverage(trials)
    kept = [each for each in found if each.id not in ignore]
    doubts = {name: _doubt(trials, name, coverage) for name in trials.runs}
    doubt = next(filter(None, doubts.values()), None)
    if not trials.is_complete:
        doubt = Doubt("The check was stopped before its end.", "")
    crashed = all(each.run.crash for each in trials.by_device.values())
    notes = list(_notes(trials, found, ignore))
    counts_frames = _counts_frames(trials, coverage)

    verdict: Verdict
    # A look that differs does not show that the play was reached.
    if any(each.severity != "note" for each in found) or (found and not doubt):
        verdict, next_step = "differs", ""
        summary = _on_faults(trials, kept or found, counts_frames)
        if doubt and (crashed or not trials.is_complete):
            notes.append(doubt.reason)
    elif doubt:
        verdict, (summary, next_step) = "unknown", doubt
    else:
        verdict, next_step = "same", ""
        summary = _on_agreement(trials, coverage, counts_frames)
    if coverage.suspicious and verdict != "unknown" and all(e.severity == "note" for e in found):
        places = [wording.where(each.place) for each in coverage.suspicious]
        summary += f" Not reached: {wording.some(places)}, which may count frames."
        next_step = f"To reach those lines, {RECORD_KEYS}"
    run = trials.home.run
    return CheckResult(
        verdict,
        list(_grid(trials, found, doubts, is_unknown=verdict == "unknown")),
        kept,
        summary,
        next_step,
        notes,
        compared=_names(trials, coverage.moved),
        is_cut_short=crashed or not trials.is_complete,
        unchecked=list(dict.fromkeys(e.place for e in (*coverage.suspicious, *coverage.unchecked))),
        held_back=_held_back(trials),
        home_fps=run.fps,
        follows_display=run.follows_display,
        cap=run.cap,
        counts_frames=counts_frames,
        engine=run.engine,
    )


def _counts_frames(trials: Trials, coverage: Coverage) -> bool:
    counting = [
        each.statement
        for each in trials.faults
        if each.is_same_each_frame and trials.effects.get(each.statement) != "look"
    ]
    by_time = [each for each in trials.by_time if each in coverage.moved]
    by_time += filter(trials.program.reads_time, coverage.unchecked)
    return len(counting) > MOSTLY_FRAMES * len(by_time) and not {*by_time} >= {*counting}


def _on_faults(trials: Trials, found: list[CheckFinding], counts_frames: bool) -> str:
    first = found[0]
    suspect = next((each for each in trials.faults if each.statement in first.statements), None)
    if not (suspect and suspect.devices) or suspect.measure == "step":
        return first.message
    if counts_frames:
        cap = trials.home.run.cap
        fps = f"{min(cap.fps, trials.home_hz) if cap else trials.home_hz:g} fps"
        is_capped = all(each.severity != "error" for each in found)
        right = f"wherever {fps} is reached" if is_capped else f"only at {fps}"
        speeds = figures(trials, suspect, "runs {} as fast")
        return f"The whole game counts frames. It is right {right}, and {speeds}."
    lines = len({place for each in found if each.severity != "note" for place in each.lines})
    if not lines:
        return f"The game plays the same, but its look does not: {first.message}"
    start = "The game goes by time, but " if trials.by_time else ""
    verb = "depends" if lines == 1 else "depend"
    return f"{start}{wording.counted(lines, 'line')} {verb} on the frame rate: {first.message}"


def _on_agreement(trials: Trials, coverage: Coverage, counts_frames: bool) -> str:
    devices = wording.listed(trials.runs)
    if counts_frames:
        cap = trials.home.run.cap
        fps = f"its cap of {cap.fps:g}" if cap else f"{trials.home.run.fps:.0f}"
        return (
            f"The whole game counts frames, but {fps} fps is reached on every device: "
            f"{devices}. It would slow down on a machine that did not."
        )
    return f"{wording.some(_names(trials, coverage.moved))} moved alike on every device: {devices}."


def _names(trials: Trials, statements: list[Statement]) -> list[str]:
    """What is drawn comes first."""
    drawn = sorted(statements, key=lambda each: ENGINE not in trials.program.sinks(each))
    return list(dict.fromkeys(each.name for each in drawn if each.name))


def _notes(trials: Trials, found: list[CheckFinding], ignore: Collection[str]) -> Iterator[str]:
    yield from trials.home.run.notes
    if ignored := sorted({each.id for each in found if each.id in ignore}):
        yield f"Ignored as asked: {', '.join(ignored)}."
    others = {
        "Accepted by a comment": [each for each in trials.suspects if each.statement.ignored],
        "Counts frames, but changes nothing else": [
            each for each in trials.suspects if trials.effects.get(each.statement) == "none"
        ],
        "Counts frames, but every device reached the game's own rate": [
            each for each in trials.faults if not each.devices and trials.is_complete
        ],
    }
    for label, suspects in others.items():
        if suspects:
            yield f"{label}: {wording.some([wording.where(e.statement.place) for e in suspects])}."
    program = trials.program
    timed = [each for each in program.steps if program.reads_time(each)]
    if caps := sorted({cap.rpartition(":")[2] for each in timed for cap in program.caps_in(each)}):
        yield f"The game's speed follows its own cap: changing {caps[0]} changes how fast it plays."
    if trials.too_random:
        yield f"Too random to compare between devices: {wording.some(trials.too_random)}."


def _grid(
    trials: Trials, found: list[CheckFinding], doubts: dict[str, Doubt | None], is_unknown: bool
) -> Iterator[DeviceRun]:
    differing = {name for each in found for name in each.devices}
    timed = [
        each
        for each in trials.faults
        if each.measure in ("frames", "speed") and trials.effects.get(each.statement) != "look"
    ]
    speeds = {**(timed[0].ratios if timed else trials.speeds), trials.reference: 1.0}
    for name, played in trials.by_device.items():
        speed = speeds.get(name)
        # Its movements may be too brief to convict a device, and yet not clear it.
        is_off = speed is not None and abs(speed - 1) > 2 * SPEED_TOLERANCE
        is_open = doubts.get(name, is_unknown) or (timed and is_off)
        verdict: Verdict = "differs" if name in differing else "unknown" if is_open else "same"
        is_timed = verdict != "unknown" and speed != float("inf") and (timed or not is_off)
        hz = trials.devices[name].hz if name in trials.runs else trials.home_hz
        yield DeviceRun(name, hz, played.run.fps, speed if is_timed else None, verdict)


def _held_back(trials: Trials) -> list[HeldBack]:
    """Each with the count of the run that tried it most often."""
    most: Counter[tuple[str, str]] = Counter()
    for played in trials.by_device.values():
        most |= Counter({(each.kind, each.target): each.count for each in played.run.held_back})
    return [HeldBack(kind, target, count) for (kind, target), count in most.most_common()]


def _doubt(trials: Trials, name: str, coverage: Coverage) -> Doubt | None:
    """Why "same" has not been earned on a device."""
    run, home = trials.runs[name].run, trials.home.run
    if crash := run.crash:
        place = f" at {wording.where(crash.place)}" if crash.place else ""
        reason = f"The game {'hangs' if crash.hung else 'crashes'}{place}, {run.seconds:.1f} s in"
        return Doubt(f"{reason}: {crash.message}", "Fix that, or check fewer --seconds.")
    shorter, longer = sorted((run, home), key=lambda each: each.seconds)
    if shorter.has_quit and longer.seconds - shorter.seconds > ENDS_APART:
        reason = f"The game's last frame came after {run.seconds:.1f} s {trials.machines.on(name)}"
        return Doubt(
            f"{reason}, and after {home.seconds:.1f} s {trials.machines.on(trials.reference)}.",
            "Find out why it quits, or check fewer --seconds.",
        )
    if clocks := sorted({*home.uncontrolled, *run.uncontrolled}):
        reason = f"The game keeps time by {wording.listed(clocks)}, which a check cannot control."
        return Doubt(reason, "Record it on each device instead, with `loopscope record --device`.")
    stopped = trials.stopped.run
    if stopped.crash and stopped.seconds < STOPPED_ENOUGH * home.seconds:
        return Doubt(
            f"The game cannot run with the clock stopped: {stopped.crash.message}",
            "That experiment uses frames of 1 ms. Let the game survive them, and check again.",
        )
    if trials.unrepeatable:
        reason = f"{wording.some(trials.unrepeatable)} differed between two identical runs"
        return Doubt(
            f"{reason}, so the game reads a clock or random numbers that a check cannot control.",
            "Take time from the engine's clock, and random numbers from the usual generator.",
        )
    if not coverage.moved:
        return Doubt("Nothing moved that could be compared.", GIVE_INPUT)
    if not stopped.stopped and name not in trials.speeds:
        reason = "The game's clock could not be stopped, and nothing moved for long enough to time."
        return Doubt(reason, "Check more --seconds, or hold a key for longer with --press.")
    if coverage.is_still_at_a_menu:
        never = wording.counted(len(coverage.unchecked), "moving line")
        return Doubt(f"The check may not have got past a menu: {never} never ran.", GIVE_INPUT)
    if len(trials.too_random) > len(coverage.moved) / 2:
        reason = f"The game is too random to compare: {wording.some(trials.too_random)}."
        return Doubt(reason, "Check more --seconds, or a scene with less left to chance.")
    return None
