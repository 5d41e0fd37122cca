"""The game runs slower than the wall clock, although its updates are cheap enough."""

import math
from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import Evidence, by_speed
from loopscope.analysis.findings._finding import Symptom
from loopscope.analysis.findings._remedies import Remedy, another_loop
from loopscope.analysis.metrics import duration
from loopscope.frame import OVER_BUDGET
from loopscope.loop import Loop
from loopscope.tapes.columns import Ints


def detect(evidence: Evidence) -> Iterator[Symptom]:
    slow = evidence.off_speed(-1)
    if not len(frames := evidence.frames(slow)):
        return
    trace, speed = evidence.trace, evidence.speed_in(slow)
    # Where blocks are only partly slow, the cause is in the frames that lost time.
    behind = frames[(trace.lost[frames] > 0) | (trace.results.stop[frames] > 0)]
    behind = behind if len(behind) else frames
    loop = trace.loop_at(int(behind[0]))
    cause, remedies = _cause(evidence, loop, behind)
    yield Symptom(
        by_speed(speed),
        frames,
        f"Slow motion: {speed:.2f}×",
        f"The game runs at {speed:.2f}× for {duration(trace.raw_delta[frames].sum())}. {cause}",
        impact=(1 - speed) * math.sqrt(evidence.share(frames)) * 2,
        remedies=[*remedies, another_loop(evidence, behind)],
        otherwise="No setting restores the speed.",
        worst=int(behind[0]),
    )


def _cause(evidence: Evidence, loop: Loop | None, frames: Ints) -> tuple[str, list[Remedy]]:
    trace, results, first = evidence.trace, evidence.results, int(frames[0])
    delta = evidence.typical(trace.raw_delta, frames) or 1.0
    step = evidence.typical(results.step, frames) or 1.0
    rate = f"At {1000 / delta:.3g} fps"
    if loop is None:
        simulated = trace.simulated[frames].mean()
        return f"{rate} a frame takes {delta:.1f} ms and simulates only {simulated:.1f} ms.", []
    if loop.policy.slow_motion:
        return loop.policy.slow_motion, [{"carry_remainder": True}]

    longest = float(np.percentile(trace.raw_delta[frames], 95))
    needed = math.ceil(longest * loop.time_scale / step - 0.05) + 1
    cap: Remedy = {n: needed for n in ("max_updates", "fixed_frame_cap") if n in loop.declared}
    if results.lost_long[frames].sum() > trace.lost[frames].sum() / 2:
        return _long_frames(loop, rate, delta, longest, cap)
    if np.mean(results.stop[frames] == OVER_BUDGET) > 0.5:
        budget = _at_least(loop, "max_frame_time", (needed + 1) * trace.update_cost[frames].max())
        cause = (
            f"{rate} a frame needs {delta / step:.2g} updates, and "
            f"{evidence.label(first, 'max_frame_time')} stops it after "
            f"{evidence.typical(results.updates, frames):.0f}."
        )
        return cause, [budget, budget | cap, _at_least(loop, "max_frame_time", 2 * longest)]
    limit = loop.policy.update_cap(loop.settings) if loop.policy.update_cap else 0
    if not 0 < limit < needed:
        return f"{rate} rounding or smoothing shortens each delta.", [
            {"frame_delta_snapping": False},
            {"delta_smoothing": False},
        ]
    label = evidence.label(first, "max_updates", "fixed_frame_cap") or "the loop"
    cause = f"{rate} a frame needs {delta / step:.3g} updates, and {label} allows {limit}."
    roomier = {name: 2 * needed for name in cap} | _at_least(loop, "max_frame_time", 2 * longest)
    return cause, [cap, cap | _at_least(loop, "max_frame_time", 1.1 * longest), roomier]


def _long_frames(
    loop: Loop, rate: str, delta: float, longest: float, cap: Remedy
) -> tuple[str, list[Remedy]]:
    values = loop.values
    if "panic_max" in values:
        floor: Remedy = {"min": max(math.floor(900 / longest), 0.5)}
        if delta > 1000 / loop.settings.min:
            cause = f"{rate} every frame is slower than {loop.advise({'min': values['min']})}."
            return cause, [floor, floor | {"panic_max": 0}]
        cool_down = loop.advise({"panic_max": values["panic_max"]})
        cause = (
            f"{rate} the start-up cool-down ({cool_down}) counts frames as shorter than they are."
        )
        return cause, [{"panic_max": 0}]
    name = "max_frame_delta" if "max_frame_delta" in values else "max_frame_time"
    fate = "clamped by" if name == "max_frame_delta" else "rejected as too long for"
    label = loop.declared[name].label if name in values else "the loop"
    room = _at_least(loop, name, 1.1 * longest)
    cause = f"{rate} each delta of {delta:.0f} ms is {fate} {label}, so frameDelta looks healthy."
    return cause, [room, room | cap, room | cap | _at_least(loop, "max_frame_time", longest)]


def _at_least(loop: Loop, name: str, value: float) -> Remedy:
    """A round value for a setting that is no less than `value`, or than it is now."""
    if name not in loop.declared or (loop.values[name] or 0) >= value:
        return {}
    round_values = (usual for usual in loop.declared[name].usual if usual >= value)
    return {name: next(round_values, math.ceil(value / 100) * 100)}
