"""The one plan for a run, and whether a later run keeps what it promised."""

from collections.abc import Collection
from typing import Any, NamedTuple

from loopscope.analysis.metrics import PLAYABLE_FRAME, score
from loopscope.analysis.outcomes import Outcome
from loopscope.analysis.tuner import Tuner
from loopscope.analysis.tuning import Tuning
from loopscope.devices import Device
from loopscope.errors import SettingError
from loopscope.loops.loop import Loop
from loopscope.progress import Progress
from loopscope.replay.trace import Trace

KEPT = 0.05  # a frame rate or a speed that is within this share of its promise has kept it
ERROR_SLACK = 1.0  # ms of animation error that nobody can see


class Promise(NamedTuple):
    figure: str
    promised: str
    achieved: str
    kept: bool
    """Doing better than promised keeps it too."""


def tuner_for(
    trace: Trace,
    *,
    loop: Loop | None = None,
    device: Device | None = None,
    only: Collection[str] | None = None,
    **options: Any,
) -> Tuner:
    """`device` is the model that made the run's frames, if one did. `options` are a `Tuner`'s."""
    if (loop := loop or trace.loop) is None:
        raise SettingError("there is no loop to tune")
    return Tuner(loop, [device or trace.to_tape()], only=only, run=trace, **options)


def plan(trace: Trace, *, progress: Progress | None = None, **options: Any) -> Tuning:
    """The findings' fix, with whatever else the tuner finds. It takes `tuner_for`'s options."""
    return tuner_for(trace, **options).search(progress)


def promised(outcome: Outcome, measured: Trace) -> list[Promise]:
    """An outcome's figures beside those of a run that was made with its settings."""
    real = Outcome(outcome.loop, {"": score(measured)})
    # A freeze and judder vary from run to run, so they are given more room.
    kept = (
        real.fps >= (1 - KEPT) * outcome.fps,
        max(real.speed_errors) <= max(outcome.speed_errors) + KEPT * outcome.speed,
        real.longest_ms <= 2 * outcome.longest_ms + PLAYABLE_FRAME,
        real.animation_error_ms <= 2 * outcome.animation_error_ms + ERROR_SLACK,
    )
    rows = zip(outcome.rows().items(), real.rows().values(), kept, strict=True)
    return [Promise(figure, said, achieved, is_kept) for (figure, said), achieved, is_kept in rows]
