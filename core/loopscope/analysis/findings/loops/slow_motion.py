"""The game runs slower than the wall clock, although its updates are cheap enough."""

import math
from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._remedies import (
    Remedy,
    another_loop,
    enough_updates,
    longest_usual,
    matching_cap,
)
from loopscope.analysis.metrics import duration
from loopscope.analysis.thresholds import WRONG_SPEED
from loopscope.loops.frame import CAPPED, OVER_BUDGET
from loopscope.loops.loop import Loop
from loopscope.tapes.columns import Ints, Mask

JITTER_LOSS = 0.5  # ms; a frame that loses less was only a hair over a limit
HEADROOM = 1.1  # over the longest usual frame, so that jitter does not reach a limit


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    slow, results = evidence.off_speed(-1), evidence.results
    if slow.any():
        lost_long = evidence.total(results.lost_long * evidence.playing)
        too_long = lost_long > evidence.total(evidence.trace.lost * evidence.playing) / 2
        yield from _symptom(evidence, slow & too_long, too_long=True)
        yield from _symptom(evidence, slow & ~too_long, too_long=False)


def _symptom(evidence: LoopEvidence, slow: Mask, too_long: bool) -> Iterator[Symptom]:
    if not len(frames := evidence.frames(slow)):
        return
    trace, speed = evidence.trace, evidence.speed_in(slow)
    # Where blocks are only partly slow, the cause is in the frames that lost time.
    limited = (trace.lost[frames] > JITTER_LOSS) | (trace.results.stop[frames] > 0)
    behind = frames[limited & evidence.calm[frames]]
    behind = behind if len(behind) else frames
    loop = trace.loop_at(int(behind[0]))
    cause, remedies = _cause(evidence, loop, behind, too_long)
    lasted = duration(trace.raw_delta[frames].sum())
    # Hitches have findings of their own, and no limit is to blame for the time that they take.
    usual = evidence.speed_in(slow, evidence.playing)
    aside = f", or {usual:.2f}× but for its long frames" if usual > speed + WRONG_SPEED else ""
    yield Symptom(
        evidence.severity_of(usual),
        frames,
        f"Slow motion: {speed:.2f}×",
        f"The game runs at {speed:.2f}× for {lasted}{aside}. {cause}",
        impact=(1 - speed) * math.sqrt(evidence.share(frames)) * 2,
        remedies=[*remedies, another_loop(evidence, behind)],
        otherwise="No setting restores the speed.",
        worst=int(behind[0]),
        cap=matching_cap(evidence, slow),
    )


def _cause(
    evidence: LoopEvidence, loop: Loop | None, frames: Ints, too_long: bool
) -> tuple[str, list[Remedy]]:
    trace, results, first = evidence.trace, evidence.results, int(frames[0])
    delta = evidence.typical(trace.raw_delta, frames) or 1.0
    step = evidence.typical(results.step, frames) or 1.0
    rate = f"At {1000 / delta:.3g} fps"
    longest = longest_usual(evidence, frames)
    if loop and too_long and "panic_max" in loop.values:  # with or without fixed steps
        return _long_frames(evidence, loop, rate, delta, longest, {})
    if loop is None or not trace.has_buffer:
        simulated = trace.simulated[frames].mean()
        cause = f"{rate} a frame takes {delta:.1f} ms and simulates only {simulated:.1f} ms."
        return cause, _higher_limits(loop, longest, step) if loop else []
    if loop.policy.slow_motion:
        return f"{rate} {loop.policy.slow_motion}.", [
            {"carry_remainder": True},
            {"delta_sample_size": 1},
        ]

    needed, cap = delta * loop.time_scale / step, enough_updates(loop, longest, step)
    if too_long:
        return _long_frames(evidence, loop, rate, delta, longest, cap)
    if np.mean(results.stop[frames] == OVER_BUDGET) > 0.5:
        work = (longest / step + 2) * trace.update_cost[frames].max()
        budget = _at_least(loop, "max_frame_time", work)
        cause = (
            f"{rate} a frame needs {needed:.3g} updates, and the "
            f"{evidence.label(first, 'max_frame_time')} stops it after "
            f"{evidence.typical(results.updates, frames):.0f}."
        )
        return cause, [budget, budget | cap, _at_least(loop, "max_frame_time", 2 * longest)]
    limit = loop.policy.update_cap(loop.settings) if loop.policy.update_cap else 0
    is_near_cap = 0 < limit < longest * loop.time_scale / step + 1
    if not is_near_cap or (needed <= limit and not np.any(results.stop[frames] == CAPPED)):
        return f"{rate} rounding or smoothing shortens each delta.", [
            {"frame_delta_snapping": False},
            {"delta_smoothing": False},
            {"delta_sample_size": 1},
            {"delta_sample_size": 1, "min_frame_delta": 1},
        ]
    label = f"the {evidence.label(first, 'max_updates', 'fixed_frame_cap') or 'loop'}"
    cause = f"{rate} a frame needs {needed:.3g} updates, and {label} allows {limit}."
    if needed <= limit:
        cause = f"{rate} the longer frames need more updates than the {limit} that {label} allows."
    roomier = enough_updates(loop, 2 * longest, step) | _at_least(
        loop, "max_frame_time", 2 * longest
    )
    return cause, [
        cap,
        cap | _at_least(loop, "max_frame_time", HEADROOM * longest),
        roomier,
        cap | {"frame_delta_smoothing": False},
    ]


def _higher_limits(loop: Loop, longest: float, step: float) -> list[Remedy]:
    """For a loop seen from outside, where it is not known which limit acted."""
    cap = enough_updates(loop, longest, step)
    clamp = _at_least(loop, "max_frame_delta", HEADROOM * longest)
    return [cap, clamp, cap | clamp]


def _long_frames(
    evidence: LoopEvidence, loop: Loop, rate: str, delta: float, longest: float, cap: Remedy
) -> tuple[str, list[Remedy]]:
    values = loop.values
    if "panic_max" in values:
        floor: Remedy = {"min": max(math.floor(1000 / (HEADROOM * longest)), 0.5)}
        if delta > 1000 / loop.settings.min:
            cause = f"{rate} every frame is slower than {evidence.describe(loop, 'min')}."
            return cause, [floor, floor | {"panic_max": 0}]
        cause = (
            f"{rate} {evidence.describe(loop, 'panic_max')} counts the first frames as too short."
        )
        return cause, [{"panic_max": 0}]
    name = "max_frame_delta" if "max_frame_delta" in values else "max_frame_time"
    limit = evidence.describe(loop, name) if name in values else "the loop"
    fate = f"rejected as too long for {limit}, so frameDelta looks healthy"
    if name == "max_frame_delta":
        fate = f"cut short by {limit}"
    room = _at_least(loop, name, HEADROOM * longest)
    cause = f"{rate} each delta of {delta:.0f} ms is {fate}."
    if name == "max_frame_time" and loop.values.get("max_updates", 0) is None:
        cap = {}  # the automatic cap grows with the budget
    everything = room | cap | _at_least(loop, "max_frame_time", HEADROOM * longest)
    return cause, [room, room | cap, everything, everything | {"frame_delta_smoothing": False}]


def _at_least(loop: Loop, name: str, value: float) -> Remedy:
    """A round value for a setting that is no less than `value`, or than it is now."""
    if name not in loop.declared or (loop.values[name] or 0) >= value:
        return {}
    round_values = (usual for usual in loop.declared[name].usual if usual >= value)
    return {name: next(round_values, math.ceil(value / 100) * 100)}


DETECTOR = Detector(detect, "speed", "the-accumulator")
