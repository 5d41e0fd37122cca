"""The loops that drive a policy over many frames. They run as they are, or compiled by Numba."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from loopscope.devices.schedule import Schedule
from loopscope.loops.frame import DRAINED, Frame
from loopscope.policies import Policy, State, close_frame
from loopscope.tapes.columns import LONGEST_DELTA, Floats, Ints, Results

OVERTIME = 10_000.0


class Work(NamedTuple):
    """What updates cost. A column that is shorter than the tape repeats its last value."""

    costs: Floats
    bounds: Ints
    """Frame i has costs[bounds[i] : bounds[i + 1]]; if this is empty, costs[i] for each update."""
    lead: Floats

    def rows(self, start: int, stop: int) -> "Work":
        """The work of frames `start` up to `stop`."""
        lead = self.lead[min(start, len(self.lead) - 1) :]
        if len(self.bounds):
            return Work(self.costs, self.bounds[start : stop + 1], lead)
        return Work(self.costs[min(start, len(self.costs) - 1) :], self.bounds, lead)


class Arrivals(NamedTuple):
    """The frames that a reacting machine delivered."""

    raw_delta: Floats
    display: Floats
    update_cost: Floats
    render_cost: Floats


class Drivers(NamedTuple):
    """Each takes state, settings, a frame to work in, and how many updates it may run.

    It returns the frames that it played and the updates that are left: under 0 if it ran out.
    """

    hold: Callable[[Any, Any, Any, int, Floats, Work, Results], tuple[int, int]]
    react: Callable[[Any, Any, Any, int, Schedule, Arrivals, Results], tuple[int, int]]


def reset(frame: Frame, raw_delta: float, lead: float) -> None:
    frame.raw_delta, frame.lead = raw_delta, lead
    frame.planned = frame.updates = frame.deferred = 0
    frame.update_time = frame.threshold = frame.adjustment = 0.0
    frame.lost_long = frame.lost_clamp = frame.lost_cap = 0.0
    frame.stop, frame.rendered, frame.alpha = DRAINED, True, 1.0


def store(results: Results, row: int, frame: Frame) -> None:
    results.accepted[row] = frame.accepted
    results.smoothed[row] = frame.smoothed
    results.frame_delta[row] = frame.frame_delta
    results.step[row] = frame.step
    results.threshold[row] = frame.threshold
    results.updates[row] = frame.updates
    results.time_buffer[row] = frame.time_buffer
    results.adjustment[row] = frame.adjustment
    results.rendered[row] = frame.rendered
    results.alpha[row] = frame.alpha
    results.shown[row] = frame.shown
    # These are nearly always zero already, and memory that is never written costs nothing.
    if frame.stop != DRAINED or frame.lost_long + frame.lost_clamp + frame.lost_cap != 0:
        results.stop[row] = frame.stop
        results.deferred[row] = frame.deferred
        results.lost_long[row] = frame.lost_long
        results.lost_clamp[row] = frame.lost_clamp
        results.lost_cap[row] = frame.lost_cap


def build(policy: Policy, helper: Callable[[Any], Any] = lambda function: function) -> Drivers:
    """Drivers for one policy. They are closures, which Numba caches and arguments it does not."""
    begin, due, end = policy.begin, policy.due, policy.end

    def plain_tick(
        state: State, settings: Any, frame: Frame, left: int, costs: Floats, first: int, last: int
    ) -> int:
        begin(state, settings, frame)
        while frame.updates <= left and due(state, settings, frame):
            frame.update_time += costs[min(first + frame.updates, last)]
            frame.updates += 1
            state.simulated += frame.step
        end(state, settings, frame)
        close_frame(state, frame)
        return left - frame.updates

    tick = helper(plain_tick)

    def hold(
        state: State,
        settings: Any,
        frame: Frame,
        left: int,
        deltas: Floats,
        work: Work,
        results: Results,
    ) -> tuple[int, int]:
        """Frames come as they were recorded, whatever the loop does."""
        costs, bounds, lead = work
        if state.ticks == 0:
            reset(frame, 0.0, 0.0)
            left = tick(state, settings, frame, left, costs, 0, 0)
        for row in range(len(deltas)):
            first = last = min(row, len(costs) - 1)
            if len(bounds):
                first, last = bounds[row], max(bounds[row + 1] - 1, 0)
            reset(frame, deltas[row], lead[min(row, len(lead) - 1)])
            left = tick(state, settings, frame, left, costs, first, last)
            if left < 0:
                return row, left
            store(results, row, frame)
        return len(deltas), left

    def react(
        state: State,
        settings: Any,
        frame: Frame,
        left: int,
        slots: Schedule,
        out: Arrivals,
        results: Results,
    ) -> tuple[int, int]:
        """Each frame's work delays the next."""
        gaps, noise, locked, grain = slots.gaps, slots.noise, slots.locked, slots.grain
        update_cost, render_cost = slots.update_cost, slots.render_cost
        if state.ticks == 0 and len(gaps):
            reset(frame, 0.0, 0.0)
            left = tick(state, settings, frame, left, update_cost, 0, 0)
        row = slot = 0
        work = overrun = time = last_stamp = last_noise = 0.0
        while slot < len(gaps):
            interval = gaps[slot]
            if locked:
                while interval < work and slot + 1 < len(gaps):
                    slot += 1
                    interval += gaps[slot]
                if interval < work and gaps[slot] > 1e-9:  # past the last slot, the grid goes on
                    interval += math.ceil((work - interval) / gaps[slot]) * gaps[slot]
            elif interval < work:
                overrun += work - interval
                while slot + 1 < len(gaps) and gaps[slot + 1] <= overrun:
                    slot += 1
                    overrun -= gaps[slot]
            interval = max(interval, work)
            if interval > LONGEST_DELTA or (slot + 1 == len(gaps) and work > time + OVERTIME):
                break  # a spiral of death, whose next frame would come long after the run

            time += interval
            raw_delta = max(interval + (noise[slot] - last_noise), 0.0)
            last_noise = noise[slot] if raw_delta > 0 else last_noise - interval
            if grain > 1e-9:
                stamp = math.floor((time + last_noise) / grain + 1e-6) * grain
                raw_delta, last_stamp = max(stamp - last_stamp, 0.0), stamp

            reset(frame, raw_delta, 0.0)
            left = tick(state, settings, frame, left, update_cost, slot, slot)
            if left < 0:
                break
            store(results, row, frame)
            out.raw_delta[row], out.display[row] = raw_delta, interval
            out.update_cost[row] = update_cost[slot]
            out.render_cost[row] = render_cost[slot] if frame.rendered else 0.0
            work = frame.update_time + out.render_cost[row]
            row += 1
            slot += 1
        return row, left

    return Drivers(hold, react)
