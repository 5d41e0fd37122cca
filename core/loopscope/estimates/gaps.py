"""The stretches of a tape that say nothing about its loop's speed."""

import numpy as np

from loopscope.estimates.per_tape import PerTape
from loopscope.tapes.columns import Ints
from loopscope.tapes.tape import Tape

PAUSE = 2000.0  # ms; no game that is running takes this long over one frame
AT_REST = "at rest"  # the text of a hidden frame before which an app had nothing to draw
ISOLATED = 4  # a gap this many times its neighbours is not just one of many slow frames
SHORTEST_STOP = 60.0  # ms over a step without an update, which no fixed-step loop waits
STOP_SPACINGS = 3  # nor is it a stop if updates always come that far apart


@PerTape
def hidden_frames(tape: Tape) -> Ints:
    """The frames that the tape says were spent hidden or paused."""
    frames = {event.frame for event in tape.track("hidden") if event.frame < len(tape)}
    return np.array(sorted(frames), np.int64)


@PerTape
def pauses(tape: Tape) -> Ints:
    """The hidden frames, and isolated gaps of over two seconds."""
    gaps, hidden = _isolated_gaps(tape), hidden_frames(tape)
    return np.union1d(gaps, hidden) if len(hidden) else gaps


def _isolated_gaps(tape: Tape) -> Ints:
    deltas, long = tape.deltas, np.flatnonzero(tape.deltas > PAUSE)
    if len(tape) < 2 or not len(long):
        return long[:0]
    before = deltas[np.where(long > 0, long - 1, long + 1)]
    after = deltas[np.where(long + 1 < len(tape), long + 1, long - 1)]
    # A loop that owes the time has a long frame after the gap too, so one side is enough,
    # unless long frames go on.
    later = deltas[np.minimum(long + 3, len(tape) - 1)]
    neighbours = np.maximum(before, np.minimum(after, later))
    long = long[neighbours < deltas[long] / ISOLATED]
    if len(long) and tape.results is not None and tape.mean_update_cost is not None:
        # A gap that the frame before spent on updates is an overload.
        work = tape.mean_update_cost[long - 1] * tape.results.updates[long - 1]
        return long[work < deltas[long] / 2]
    return long


@PerTape
def stops(tape: Tape) -> list[tuple[int, int]]:
    """Where a game seen from outside drew on but ran no update: a menu, a pause or a hit-stop."""
    if tape.provenance.kind != "observed" or tape.results is None:
        return []
    ran = np.flatnonzero(tape.results.updates)
    if not len(ran):
        return []
    starts, ends = np.append(0, ran + 1), np.append(ran, len(tape))
    spacing = float(np.median(np.diff(tape.edges[ran + 1]))) if len(ran) > 1 else 0.0
    step = float(np.median(tape.results.step[ran]))
    shortest = max(step + SHORTEST_STOP, STOP_SPACINGS * spacing)
    stopped = (tape.edges[ends] - tape.edges[starts] > shortest) & (ends - starts > 1)
    return list(zip(starts[stopped].tolist(), ends[stopped].tolist(), strict=True))
