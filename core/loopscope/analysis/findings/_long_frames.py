"""How bad some long frames are, and where their time went if no cause was recorded."""

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings._evidence import Evidence
from loopscope.analysis.findings._finding import Severity
from loopscope.estimates.gaps import PAUSE
from loopscope.tapes.columns import Floats, Ints

NOTICED_PER_MINUTE = 1  # hitches; one missed refresh now and then goes unnoticed
SHORTEST_NOTICED = 20.0  # ms; a shorter frame is on time for most displays
BUSY = 0.7  # of a frame: a processor that worked this long is what held it up
IDLE = 0.5  # of a usual frame: work that is shorter cannot have made a frame late
MOST_TICKS, TICK_TOLERANCE = 3, 0.02
WORK_OR_WAIT = (
    "To tell slow work from a late timer or a wait for the display, log the time of each frame's "
    "work too: if that is long, use a profiler."
)


def severity_of(evidence: Evidence, frames: Ints) -> Severity:
    frames = frames[~evidence.is_loading(frames)]
    deltas = evidence.trace.raw_delta[frames]
    if deltas.max(initial=0) >= thresholds.NOTICED_HITCH:
        return "warning"
    if len(frames) < thresholds.FEWEST_REPEATS:
        return "info"
    bad = deltas > np.maximum(thresholds.HITCH_FACTOR * evidence.usual[frames], SHORTEST_NOTICED)
    often = int(bad.sum()) * 60_000 / evidence.tape.duration > NOTICED_PER_MINUTE
    common = len(frames) > thresholds.NOTICED_SHARE * len(evidence.trace)
    return "warning" if often or common else "info"


def work_says(evidence: Evidence, frames: Ints) -> str:
    """What the work that was measured says about some slow frames; nothing if it is no guide."""
    tape, deltas = evidence.tape, evidence.trace.raw_delta[frames]
    these = "that frame" if len(frames) == 1 else "these frames"

    def time_in(column: Floats) -> Floats:
        """A log may give a frame's work on the line before its delta."""
        return np.maximum(column[frames], column[np.maximum(frames - 1, 0)])

    if tape.gpu_time is not None and _mostly(tape.gpu_time[frames], BUSY * deltas):
        return f"The GPU was busy for most of {these}: look at what is drawn or uploaded there."
    if tape.cpu_time is not None and _mostly(time_in(tape.cpu_time), BUSY * deltas):
        return f"The game's own code took most of {these}: use a profiler there."
    if tape.present_time is not None and _mostly(time_in(tape.present_time), BUSY * deltas):
        return (
            f"Most of {these} went on presenting (the swap), which waits for the GPU, the driver "
            "or the display. The game's own code is not what took the time."
        )
    usual = np.minimum(deltas, evidence.usual[frames])
    if tape.cpu_time is not None and _mostly(IDLE * usual, work := time_in(tape.cpu_time)):
        return (
            f"The work that was measured is only {np.median(work):.1f} ms, so making it cheaper "
            "will not help. The rest goes to the timer or sleep that paces the loop, to a wait for "
            "the display or the GPU, or to code that was not measured."
        )
    return ""


def timer_says(frame: float) -> str:
    """Whether frames of this length look like a sleep on Windows."""
    ticks = frame / thresholds.WINDOWS_TICK
    if not (1 <= round(ticks) <= MOST_TICKS and abs(ticks / round(ticks) - 1) < TICK_TOLERANCE):
        return ""
    return (
        "Windows' timers tick every 15.6 ms by default, which fits this, so a sleep probably wakes "
        "late: raise the timer's resolution, or pace by vsync."
    )


def where_to_look(evidence: Evidence, frames: Ints) -> str:
    trace, tape = evidence.trace, evidence.tape
    these = "that frame" if len(frames) == 1 else "these frames"
    if known := work_says(evidence, frames):
        return known
    if trace.raw_delta[frames].max() > PAUSE:
        return f"If the game was hidden or paused, all is well. If not, use a profiler on {these}."
    if not evidence.is_the_games:
        return f"Frame times alone cannot say why: use a profiler on {these}, for work or a wait."
    if trace.mode != "held":  # there, its costs did not delay these frames
        before = np.maximum(frames - 1, 0)
        updating = trace.update_cost[before] * trace.results.updates[before]
        if _mostly(updating, trace.raw_delta[frames] / 2):
            return f"The updates before {these} took long: profile them, or limit them."
        drawing = 0.0 if tape.render_cost is None else tape.render_cost[before]
        if _mostly(updating + drawing, evidence.usual[frames]):
            return "It is not the loop: the work of the frame before missed a refresh. Profile it."
    return f"It is not the loop: use a profiler on {these}."


def _mostly(more: Floats, less: Floats) -> bool:
    return bool(np.mean(more > less) > 0.5)
