"""The verdict on each device and on the game, with its reason."""

from collections.abc import Collection, Sequence
from math import inf
from typing import NamedTuple

from loopscope.check import names, wording
from loopscope.check.findings import REFERENCE, Explained, crashes, finding, lead_with_causes
from loopscope.check.judge import Agreement, agreement
from loopscope.check.result import CheckResult, DeviceRun, Verdict
from loopscope.check.runs import Run
from loopscope.check.stretches import TOLERANCE
from loopscope.check.trials import Trials
from loopscope.devices import Device

MOST_NAMED = 3
PLAINLY_OFF = 0.12  # of the reference's speed
ENDS_APART = 1.0  # seconds between the last frames of two runs, beyond which one was cut short
GIVE_INPUT = (
    "Give it input with --press, as in --press click:320,240@1 --press right@2-4. Or play it once "
    "under `loopscope record --keys`, and give that tape to --input."
)


class Doubt(NamedTuple):
    reason: str
    next_step: str


def conclude(
    trials: Trials,
    devices: dict[str, Device],
    runs: dict[str, Run],
    explained: list[Explained],
    ignore: Collection[str],
) -> CheckResult:
    """`runs` has the reference and every device, even one on which the game gave no frames."""
    groups = lead_with_causes(trials, explained)
    found = [*crashes(runs), *(finding(trials, *group) for group in groups)]
    kept = [each for each in found if each.id not in ignore]
    agreed = {name: agreement(trials, name) for name in trials.devices}
    others = [name for name in devices if name != REFERENCE]
    doubts = {name: _doubt(trials, name, runs[name], agreed.get(name)) for name in others}
    doubt = next(filter(None, doubts.values()), None)
    doubts[REFERENCE] = None if found else doubt

    differing = {name for each in found for name in each.devices}
    differing.update(name for each in explained for name in each.suspicion.devices)
    speeds = _speeds([cause for cause, _ in groups], agreed)
    # A fault is not absent from a device on which it could not be measured.
    unmeasured = {n for each, _ in groups for n in others if n not in each.suspicion.ratios}
    grid = []
    for name, device in devices.items():
        # Its movements may be too brief to convict a device, and yet not clear it.
        error = abs((speeds.get(name) or 1) - 1)
        is_open = doubts[name] or name in unmeasured or (groups and error > PLAINLY_OFF)
        own: Verdict = "differs" if name in differing else "unknown" if is_open else "same"
        # What agrees only to within a frame or two is too brief to be timed.
        is_timed = own != "unknown" and (groups or error <= TOLERANCE)
        speed = speeds.get(name) if is_timed else None
        grid.append(DeviceRun(name, device.hz, runs[name].fps, speed, own))

    alike = {variable for each in agreed.values() for variable in each.speeds}
    unsettled = {variable for each in agreed.values() for variable in each.unsettled}
    compared = sorted(
        alike - unsettled or alike, key=lambda name: (not names.is_position(name), name)
    )
    notes = list(trials.reference.notes)
    if found:
        if ignored := sorted({each.id for each in found if each.id in ignore}):
            notes.append(f"Ignored as asked: {', '.join(ignored)}.")
        is_cut_short = all(run.crash for run in runs.values())
        if doubt and is_cut_short and not any(each.id == "crash" for each in kept):
            notes.append(doubt.reason)
        summary = (kept or found)[0].message
        return CheckResult("differs", grid, kept, summary, "", notes, compared, is_cut_short)
    if doubt:
        return CheckResult("unknown", grid, [], doubt.reason, doubt.next_step, notes, compared)
    if unsettled:
        notes.append(f"Too random to compare on every device: {_some(sorted(unsettled))}.")
    if trials.reference.unseen:
        notes.append(f"Never appeared, and so not checked: {_some(trials.reference.unseen)}.")
    summary = f"{_some(compared)} moved as at 60 Hz on every device: {wording.listed(others)}."
    return CheckResult("same", grid, [], summary, "", notes, compared)


def _speeds(causes: list[Explained], agreed: dict[str, Agreement]) -> dict[str, float | None]:
    """Those of the first fault that has a speed, or else those of what agreed."""
    speeds = {name: each.speed for name, each in agreed.items()}
    for cause in causes:
        if cause.suspicion.measure in ("speed", "count") and cause.kind != "step-mismatch":
            speeds = {name: each for name, each in cause.suspicion.ratios.items() if each < inf}
            break
    return {**speeds, REFERENCE: 1.0}


def _doubt(trials: Trials, name: str, run: Run, agreed: Agreement | None) -> Doubt | None:
    """Why "same" has not been earned on a device."""
    if crash := run.crash:
        place = f" at {crash.place.file}:{crash.place.line}" if crash.place else ""
        reason = f"The game {'hangs' if crash.hung else 'crashes'}{place}, {run.seconds:.1f} s in"
        return Doubt(f"{reason}: {crash.message}", "Mend that, or check fewer --seconds.")
    shorter, longer = sorted((run, trials.reference), key=lambda each: each.seconds)
    if shorter.has_quit and longer.seconds - shorter.seconds > ENDS_APART:
        reason = f"The game's last frame came after {run.seconds:.1f} s {wording.on(name)}"
        return Doubt(
            f"{reason}, and after {trials.reference.seconds:.1f} s at 60 Hz.",
            "Find out why it quits, or check fewer --seconds.",
        )
    if clocks := sorted({*trials.reference.uncontrolled, *run.uncontrolled}):
        reason = f"The game keeps time by {wording.listed(clocks)}, which a check cannot control."
        return Doubt(reason, "Record it on each device instead, with `loopscope record --device`.")
    if trials.unrepeatable:
        reason = f"{_some(sorted(trials.unrepeatable))} differed between two identical runs"
        return Doubt(
            f"{reason}, so the game reads a clock or dice that a check cannot control.",
            "Take time from the engine's clock and chance from its usual random numbers.",
        )
    if agreed and len(agreed.unsettled) > sum(map(names.is_position, agreed.speeds)):
        reason = f"The game is too random to compare: {_some(agreed.unsettled)} took other paths."
        return Doubt(reason, "Check more --seconds, or a scene with less left to chance.")
    if agreed and agreed.speeds and trials.is_input_a_guess and _player_never_moved(trials):
        reason = "The player never moved, so the usual keys may not have got past a menu."
        return Doubt(reason, GIVE_INPUT)
    if not (agreed and agreed.speeds):
        return Doubt("Nothing moved that could be compared.", GIVE_INPUT)
    return None


def _player_never_moved(trials: Trials) -> bool:
    """A title screen may have an animation that agrees everywhere, with the game behind it."""
    positions = [name for name, _ in trials.reference.series if names.is_position(name)]
    has_player = any(map(names.is_player, [*positions, *trials.reference.unseen]))
    return has_player and not any(map(names.is_player, trials.variables))


def _some(variables: Sequence[str]) -> str:
    rest = len(variables) - MOST_NAMED
    return wording.listed([*variables[:MOST_NAMED], f"{rest} more"] if rest > 0 else variables)
