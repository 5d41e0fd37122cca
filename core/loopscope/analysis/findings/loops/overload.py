"""An update costs about as much as it simulates, so the loop cannot catch up."""

import math
from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import plural, rate
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._loop_evidence import LoopEvidence
from loopscope.analysis.findings._measures import PLAYABLE, SPEED, frame_rate
from loopscope.analysis.findings._remedies import Remedy
from loopscope.analysis.metrics import SWOLLEN_FRAME
from loopscope.loops.frame import CAPPED, OVER_BUDGET
from loopscope.loops.loop import Loop
from loopscope.tapes.columns import Ints

PLAYABLE_FPS = 25
ROOM_TO_DRAW = 1.3  # a step must be this many times its cost
KEEPS_UP = 0.97  # a spiral holds its speed to within this, all the way down
_ROUND_RATES = (240, 180, 144, 120, 90, 60, 50, 40, 30, 20, 15)  # any slower is no game
_ROUND_CAPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64)


def detect(evidence: LoopEvidence) -> Iterator[Symptom]:
    if not len(frames := evidence.frames(evidence.overloaded)):
        return
    trace = evidence.trace
    cost = evidence.typical(trace.update_cost, frames)
    step = evidence.typical(trace.results.step, frames) or cost
    speed, fps = evidence.speed_in(evidence.overloaded), evidence.fps(frames)
    hopeless = cost >= step
    symptom = Symptom(
        "error" if hopeless else "warning",
        frames,
        f"Overload: an update costs {cost / step:.0%} of its step",
        f"An update takes {cost:.1f} ms, which is {cost / step:.0%} of the {step:.1f} ms that it "
        "simulates. "
        + _outcome(evidence, frames, fps, speed)
        + (" No update cap can restore the speed." if hopeless else ""),
        impact=2 * math.sqrt(evidence.share(frames)),
        otherwise="Make the update cheaper, or the step longer.",
        explains=("low-rate", "hitch", "uneven-delivery", "slow-motion"),
    )
    loop = trace.loop_at(int(frames[0]))
    piles_up = cost * evidence.typical(trace.results.updates, frames) > max(SWOLLEN_FRAME, cost)
    if loop and piles_up and (limits := _limits(loop, cost, step)):
        yield symptom._replace(
            remedies=limits,
            measure=PLAYABLE,
            afterwards="That gives slow motion at a higher frame rate. For the right speed, make "
            "the update cheaper or the step longer: the tuner gives the figures of both choices.",
        )
        return
    longer = [1000 / hz for hz in _ROUND_RATES if 1000 / hz > max(ROOM_TO_DRAW * cost, step)]
    yield symptom._replace(
        remedies=[{"delta": each} for each in longer[:3]],
        measure=SPEED if speed < KEEPS_UP else frame_rate(PLAYABLE_FPS),
        afterwards="Or make the update cheaper.",
    )


def _limits(loop: Loop, cost: float, step: float) -> list[Remedy]:
    """Whichever setting this loop has to limit the updates in a frame."""
    caps = [cap for cap in _ROUND_CAPS if cap == 1 or cap * cost <= 2 * SWOLLEN_FRAME]
    if "max_updates" in loop.declared:
        return [{"max_updates": cap} for cap in caps]
    if "fixed_frame_cap" in loop.declared:
        return [{"fixed_frame_cap": cap - 1} for cap in caps]
    if "max_frame_delta" in loop.declared:
        return [{"max_frame_delta": cap * step} for cap in caps]
    return []


def _outcome(evidence: LoopEvidence, frames: Ints, fps: float, speed: float) -> str:
    results, figures = evidence.results, f"{rate(fps)} fps and {speed:.2f}× speed"
    updates = evidence.typical(results.updates, frames)
    for stop, names in (
        (OVER_BUDGET, ("max_frame_time",)),
        (CAPPED, ("max_updates", "fixed_frame_cap")),
    ):
        if np.mean(results.stop[frames] == stop) > 0.5:
            label = evidence.label(int(frames[0]), *names) or "update cap"
            return f"The {label} stops each frame after {plural(updates, 'update')}, at {figures}."
    if evidence.trace.mode in ("held", "assumed", "played") and speed > KEEPS_UP:
        return "It keeps up here only because frame times are held as recorded."
    if (most := results.updates[frames].max()) > 2:
        return f"Updates pile up to {most} a frame, a spiral of death, at {figures}."
    return f"The game runs at {figures}."


DETECTOR = Detector(
    detect, "overload", "spiral-of-death", lambda trace: bool(trace.update_cost.any())
)
