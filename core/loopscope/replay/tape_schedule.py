"""Works out the machine behind a tape, so that another loop's work can delay its frames."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from loopscope.devices.schedule import MAX_SLOTS, Schedule
from loopscope.errors import SettingError
from loopscope.estimates.display import fit_grid, waits_for_display
from loopscope.tapes.columns import Floats
from loopscope.tapes.tape import Tape

USUAL_PERIOD = 1000 / 60  # where the tape shows no grid and names no rate
WAITED_PERIODS = 1.25  # on a grid, work that ends this close to the next frame held it up
BUSY_SHARE = 0.8  # off a grid, work that fills this much of a frame did
NEIGHBOURS, STALL = 9, 1.5  # work that is this many times the median of so many frames is a hitch


def schedule_tape(tape: Tape, update_cost: float | None = None) -> Schedule:
    """The machine behind a tape: frames that its recorded work made long become free slots."""
    frames = len(tape)
    recorded = np.zeros(frames) if tape.mean_update_cost is None else tape.mean_update_cost
    updating = np.zeros(frames) if tape.results is None else recorded * tape.results.updates

    # Captures put their display intervals a pipeline later than their deltas, so these pace it.
    paced_by = tape.deltas
    if tape.display is not None and tape.results is not None and tape.display.all():
        paced_by = tape.display
    intervals, periods = fit_grid(paced_by)
    locked = bool(frames and np.mean(periods > 0) > 0.5)
    if (waits := waits_for_display(tape)) is not None:
        locked = waits
    render, stalls = _without_stalls(tape, _other_work(tape, updating, locked))
    intervals = intervals - (stalls := np.minimum(stalls, BUSY_SHARE * intervals))
    work = np.append(0.0, render + updating)[:frames]  # each frame waits for the one before
    if tape.results is not None and (drawn := tape.results.rendered).any():
        render = np.where(drawn, render, render[drawn].mean())
    if tape.hz:
        period = np.where((periods > 0) & (periods < 1010 / tape.hz), periods, 1000 / tape.hz)
    else:
        period = np.where((periods > 0) & (work < periods / 2), periods, USUAL_PERIOD)
    busy = work > np.where(locked, intervals - WAITED_PERIODS * period, BUSY_SHARE * intervals)
    slots = np.where(busy & (intervals > 1.5 * period), np.rint(intervals / period), 1).astype(int)
    if slots.sum() > MAX_SLOTS:
        raise SettingError(f"a reacting replay may span up to {MAX_SLOTS:,} refreshes")
    gaps = np.repeat(intervals / slots, slots)
    gaps[np.cumsum(slots) - 1] += stalls
    return Schedule(
        gaps,
        np.repeat(np.cumsum(tape.deltas - intervals - stalls), slots),
        np.repeat(recorded if update_cost is None else np.full(frames, update_cost), slots),
        np.repeat(render, slots),
        locked,
    )


def _other_work(tape: Tape, updating: Floats, locked: bool) -> Floats:
    """What each frame costs beside its updates, which no setting of the loop changes."""
    if tape.render_cost is not None:
        return tape.render_cost
    if tape.provenance.kind != "observed" or tape.cpu_time is None or len(tape) < 2:
        return np.zeros(len(tape))
    busy = tape.cpu_time
    if tape.present_time is not None and not locked:
        # A frame that is on time may have waited there, for a display or an imposed device.
        late = tape.deltas > WAITED_PERIODS * (1000 / tape.hz if tape.hz else USUAL_PERIOD)
        busy = busy + tape.present_time * late
    other: Floats = np.maximum(busy[1:] - updating[:-1], 0)
    return np.append(other, other[-1])


def _without_stalls(tape: Tape, work: Floats) -> tuple[Floats, Floats]:
    """A game's usual work, and what a hitch added to each delta. That comes once in any replay."""
    if tape.render_cost is not None or not work.any():
        return work, np.zeros(len(work))
    around = sliding_window_view(np.pad(work, NEIGHBOURS // 2, "symmetric"), NEIGHBOURS)
    usual = np.median(around, axis=1)
    extra = np.where(work > STALL * usual + USUAL_PERIOD, work - usual, 0.0)
    return work - extra, np.append(0.0, extra[:-1])
