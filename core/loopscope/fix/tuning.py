"""Turns the sliders' values into a patch of the game's own loop, and plays it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from loopscope.check.checking import plan
from loopscope.devices import Device
from loopscope.errors import LoopscopeError
from loopscope.fix.fixing import Folder, patchers, proving
from loopscope.fix.patch import Patch
from loopscope.fix.patcher import Tuning
from loopscope.fix.proof import Prover
from loopscope.fix.result import FixResult
from loopscope.hosts.runs import Run
from loopscope.hosts.target import GameWords, Target
from loopscope.progress import Progress
from loopscope.tapes.columns import Floats

SLOW_HZ = 3  # slow enough to meet any usual clamp or cap
USUAL_RATES = (30, 144)
OFF_STEP = 0.01  # of a step


def patch_loop(
    game: Target | GameWords,
    tuning: Tuning,
    *,
    device: Device | None = None,
    press: Sequence[str] = (),
    seconds: float | None = None,
    source: Folder = None,
    cwd: Folder = None,
    progress: Progress | None = None,
) -> FixResult:
    """Raises LoopscopeError if the loop cannot be patched, or does not then do as it was set to.

    Another step is meant to change the game a little, so such a change is told and not refused.
    """
    chosen = plan(USUAL_RATES, [device] if device else [], seconds, press, None)
    with proving(game, chosen, (), False, source, cwd, progress) as prover:
        before = prover.original.result
        tuning = tuning._replace(path=_own_path(prover, tuning.path))
        candidate = patchers(before.language)[1](prover.sources, tuning)
        patch = prover.patch(candidate.files)
        likeness = prover.compare_at_home(patch)
        if likeness.is_broken:
            raise LoopscopeError(f"the patch failed its proof: at home, {likeness.difference}")
        obeyed = _prove_limits(prover, patch, tuning)
        checked = prover.check(patch)
        never_ran = prover.never_ran(checked)
    proof = [obeyed, checked.in_words()]
    limits = [candidate.limits] if candidate.limits else []
    if likeness.difference:
        limits.append(f"These settings change the game at home: {likeness.difference}.")
    else:
        proof.insert(0, likeness.in_words(before.home_fps))
    if any(each.id == "crash" for each in checked.result.findings) > any(
        each.id == "crash" for each in before.findings
    ):
        raise LoopscopeError(f"the patch failed its proof: {checked.result.findings[0].message}")
    result = FixResult(
        patch, [], checked.result.findings, before, checked.result, "Played", candidate.summary
    )
    return replace(result, proof=proof, limits=limits, never_ran=never_ran)


def _own_path(prover: Prover, named: str) -> str:
    """A running game may name its file from its own folder, or from a server's root."""
    ending = Path(named.lstrip("/")).parts
    found = [path for path in prover.sources if Path(path).parts[-len(ending) :] == ending]
    return named if named in prover.sources else min(found, key=len, default=named)


def _prove_limits(prover: Prover, patch: Patch, tuning: Tuning) -> str:
    """Play it on a very slow machine, and count its steps."""
    request = prover.original.procedure.request(Device(hz=SLOW_HZ))
    [run] = prover.play([request._replace(patch=patch.after)])
    frame = min(1000 / SLOW_HZ, tuning.clamp or np.inf)
    due = min(frame / tuning.step, tuning.cap or np.inf)
    counts = [each for each in _step_counts(run, tuning.step) if abs(np.median(each) - due) <= 1]
    if run.crash or not counts:
        why = f"it crashes: {run.crash.message}" if run.crash else "its steps were not seen to obey"
        raise LoopscopeError(f"the patch failed its proof: at {SLOW_HZ} fps, {why}")
    return (
        f"At {SLOW_HZ} fps it runs {np.median(counts[0]):.0f} steps of {tuning.step:.4g} ms in a "
        "frame, as these settings call for."
    )


def _step_counts(run: Run, step: float) -> list[Floats]:
    """The steps in each frame, from each statement that counts in steps, in seconds or in ms."""
    counts = (np.abs(t.change) / length for t in run.tracks for length in (step / 1000, step))
    return [each for each in counts if each.any() and np.abs(each - each.round()).max() < OFF_STEP]
