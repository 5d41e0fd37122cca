"""Turns tapes and devices into traces."""

from dataclasses import replace

import numpy as np

from loopscope.devices import Device
from loopscope.devices.schedule import Schedule, schedule_device
from loopscope.estimates.identification import identify
from loopscope.loops.loop import Loop
from loopscope.loops.settings import declared
from loopscope.policies import State
from loopscope.replay import collector
from loopscope.replay.drivers import Arrivals, Work
from loopscope.replay.long_trace import LongTrace
from loopscope.replay.player import Player
from loopscope.replay.tape_schedule import schedule_tape
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import Floats, Results
from loopscope.tapes.events import MARKER, TapeEvent
from loopscope.tapes.origin import Origin
from loopscope.tapes.provenance import Kind, Provenance
from loopscope.tapes.setup import values_of
from loopscope.tapes.tape import Change, Tape

FIRST_FRAMES = 30  # enough to tell the usual delta at the start of a tape
_NO_BOUNDS = np.zeros(0, np.int64)


def examine(tape: Tape, *, compiled: bool | None = None) -> Trace:
    """What is known about a tape. No loop is assumed: frames with none have no updates."""
    kind = tape.checked().provenance.kind
    if tape.results is not None and kind == "observed":
        return _observed(tape, tape.results, compiled)
    if tape.results is not None:
        return Trace(tape, tape.results, tape.changes, "recorded" if kind == "measured" else kind)
    if tape.loop is None:
        drawn = {} if tape.rendered is None else {"rendered": tape.rendered}
        # A game moves on by the delta that it saw, as far as anyone outside can tell.
        results = Results.of(tape.deltas, shown=tape.edges[1:], **drawn)
        return Trace(tape, results, (), "measured")
    mode = kind if tape.provenance.what_if else "played"
    if len(tape.changes) > 1:
        return replace(reproduce(tape, compiled=compiled), mode=mode)
    return _held(tape, tape.loop, None, compiled, mode)


def play(
    tape: Tape,
    loop: Loop | None = None,
    *,
    update_cost: float | None = None,
    reacting: bool = False,
    compiled: bool | None = None,
) -> Trace:
    """Show a tape as recorded or, given a loop or a cost, what would have happened with those.

    Frame times are held as recorded, unless `reacting` lets each frame's work delay the next.
    Where no loop is given or known it plays `matter`, and the trace's mode is `assumed`.
    """
    untouched = loop is None and update_cost is None and not reacting
    if untouched and (tape.results is not None or tape.loop):
        return examine(tape, compiled=compiled)
    known = loop or identify(tape.checked()).loop
    cost = None if update_cost is None else checked_cost(update_cost)
    if not reacting:
        return _held(
            tape.checked(), known or Loop.of(), cost, compiled, "held" if known else "assumed"
        )
    trace = _reacting(tape.checked(), known or Loop.of(), cost, compiled)
    return trace if known else replace(trace, mode="assumed")


def reproduce(tape: Tape, *, compiled: bool | None = None) -> Trace:
    """Replay a recording from its inputs alone: every setting change, and each update's cost."""
    results, _ = _follow(tape, compiled)
    if not tape.changes:
        return Trace(tape, results, (Change(0, Loop.of()),), "assumed")
    kind = tape.provenance.kind
    return Trace(
        tape, results, tape.changes, "played" if kind in ("measured", "observed") else kind
    )


def simulate(
    device: Device | str = "60hz",
    loop: Loop | None = None,
    *,
    seconds: float = 10.0,
    compiled: bool | None = None,
) -> Trace:
    """Run a loop on a model of a machine."""
    device = Device.named(device) if isinstance(device, str) else device
    loop = loop or Loop.of()
    schedule = schedule_device(device, seconds)
    player = Player(loop.policy, len(schedule.gaps), compiled)
    trace = _react_reproducibly(player, loop, schedule)
    description = f"{loop} on a simulated device. {device.description}".strip()
    tape = replace(
        trace.tape,
        name=device.name,
        description=description,
        events=_pause_of(device, trace.tape),
        provenance=Provenance("simulated"),
        hz=device.hz,
        origin=Origin(device=values_of(device)),
    )
    return replace(trace, tape=tape, mode="simulated")


def excerpt(tape: Tape, start: int, stop: int) -> Tape:
    """Some frames as a tape of their own, which stores the loop's state at its start."""
    part = replace(tape.slice(start, stop), first_frame=0, start_time=0.0)
    if start == 0 or not part.changes or part.changes[0].state is not None:
        return part
    known = max((c.frame for c in tape.changes if c.state and c.frame <= start), default=0)
    before = tape.slice(known, start)
    _, state = _follow(before, None)
    first = part.changes[0]
    same = before.loop is not None and before.loop.policy is first.loop.policy
    return replace(part, changes=(first._replace(state=state if same else None), *part.changes[1:]))


def checked_cost(update_cost: float) -> float:
    return float(declared(Device)["update_cost"].parse(update_cost) or 0)


def starting_state(tape: Tape, loop: Loop) -> State | None:
    """The state of a tape that starts in mid-run, if `loop` can go on from it."""
    first = tape.changes[0] if tape.changes else None
    if first and first.state and first.loop.policy is loop.policy:
        # A state that is only the priming frame's is made anew under other settings.
        return first.state if first.state.ticks > 1 or first.loop == loop else None
    if tape.provenance.tool and loop.policy.mid_game and len(tape):
        # A tool measured these frames in a game that was already running.
        return loop.policy.mid_game(loop.settings, float(np.median(tape.deltas[:FIRST_FRAMES])))
    return None


def what_if_work(tape: Tape, update_cost: float | None) -> Work:
    costs = tape.mean_update_cost if update_cost is None else np.array([update_cost], float)
    return Work(_or_zero(costs), _NO_BOUNDS, _or_zero(tape.lead))


def hold(
    player: Player, loop: Loop, tape: Tape, work: Work, results: Results, state: State | None = None
) -> Trace:
    player.hold(loop, tape.deltas, work, results)
    return Trace(tape, results, (Change(0, loop, state),), "held", work.costs)


def react(player: Player, loop: Loop, schedule: Schedule, state: State | None = None) -> Trace:
    slots = len(schedule.gaps)
    arrivals, results = Arrivals._make(np.empty((4, slots))), Results.zeros(slots)
    frames = player.react(loop, schedule, arrivals, results)
    deltas, display, update_cost, render_cost = (column[:frames] for column in arrivals)
    changes = (Change(0, loop, state),)
    tape = Tape(deltas, changes=changes, display=display, render_cost=render_cost)
    return Trace(tape, results.rows(0, frames), changes, "reacting", update_cost)


def _react_reproducibly(player: Player, loop: Loop, schedule: Schedule) -> Trace:
    """React, storing the state after the priming frame so that the run can be reproduced."""
    work = Work(_or_zero(schedule.update_cost), _NO_BOUNDS, _or_zero(None))
    player.hold(loop, np.zeros(0), work, Results.zeros(0))
    return react(player, loop, schedule, player.state)


def _pause_of(device: Device, tape: Tape) -> tuple[TapeEvent, ...]:
    """A device's pause is a hidden tab, and no freeze."""
    if not device.pause_at or tape.display is None:
        return ()
    ends = np.cumsum(tape.display)
    paused = (ends >= device.pause_at * 1000) & (tape.display >= device.pause_length * 1000 - 1e-6)
    return tuple(TapeEvent(frame, "hidden") for frame in np.flatnonzero(paused)[:1].tolist())


def _held(tape: Tape, loop: Loop, cost: float | None, compiled: bool | None, mode: Kind) -> Trace:
    change, work = Change(0, loop, starting_state(tape, loop)), what_if_work(tape, cost)
    if len(tape) > collector.SHORT_TAPE and len(work.costs) == 1:
        return LongTrace(tape, change, work, mode)
    player, results = Player(loop.policy, len(tape), compiled), Results.zeros(len(tape))
    player.start(change.state)
    player.hold(loop, tape.deltas, work, results)
    return Trace(tape, results, (change,), mode, work.costs)


def _reacting(tape: Tape, loop: Loop, cost: float | None, compiled: bool | None) -> Trace:
    player = Player(loop.policy, len(tape), compiled)
    player.start(starting_state(tape, loop))
    trace = _react_reproducibly(player, loop, schedule_tape(tape, cost))
    return replace(trace, tape=_like(tape, trace.tape))


def _like(original: Tape, reacted: Tape) -> Tape:
    """Give reacted frames the name of their tape, and its markers at the same times."""
    # Other events, such as the cause of a long frame, are about frames that are not these.
    events = [event for event in original.events if event.kind in (MARKER, "hidden")]
    rows = np.array([min(event.frame, len(original)) for event in events], np.int64)
    middles = (original.edges[rows] + original.edges[np.minimum(rows + 1, len(original))]) / 2
    frames = np.searchsorted(reacted.edges[1:] + original.start_time, middles).tolist()
    return replace(
        reacted,
        name=original.name,
        description=original.description,
        events=tuple(event.at(frame) for event, frame in zip(events, frames, strict=True)),
        provenance=Provenance("reacting", original.provenance.tool),
        hz=original.hz,
        engine=original.engine,
        language=original.language,
        origin=original.origin,
        first_frame=original.first_frame,
        start_time=original.start_time,
    )


def _observed(tape: Tape, seen: Results, compiled: bool | None) -> Trace:
    """The updates that were seen, with what their loop adds if it is known."""
    if (loop := identify(tape).loop) is None:
        return Trace(tape, seen, (), "observed")
    changes = tape.changes or (Change(0, loop),)
    modelled = reproduce(replace(tape, changes=changes), compiled=compiled).results
    if tape.changes and np.array_equal(modelled.updates, seen.updates):
        # Our model of the named loop runs the same updates, so it can fill in the rest.
        ran = seen.updates > 0
        if np.allclose(modelled.step[ran], seen.step[ran]):
            results = modelled._replace(rendered=modelled.rendered & seen.rendered)
            return Trace(tape, results, changes, "observed")
    results = seen._replace(
        lost_long=modelled.lost_long, lost_clamp=modelled.lost_clamp, lost_cap=modelled.lost_cap
    )
    return Trace(tape, results, changes, "observed")


def _follow(tape: Tape, compiled: bool | None) -> tuple[Results, State]:
    """Play a tape under its own changes, and give the state at its end too."""
    changes = tape.changes or (Change(0, Loop.of()),)
    exact = tape.update_costs is not None and len(tape.update_costs) > 0
    bounds = tape.cost_bounds if exact else _NO_BOUNDS
    work = Work(_or_zero(tape.update_costs), bounds, _or_zero(tape.lead))
    gathered = collector.Collector(tape.deltas)
    policies = {change.loop.policy for change in changes}
    players = {policy: Player(policy, len(tape) // len(policies), compiled) for policy in policies}
    player = players[changes[0].loop.policy]
    for change, end in zip(changes, [*(c.frame for c in changes[1:]), len(tape)], strict=True):
        previous, player = player, players[change.loop.policy]
        if change.state or player is not previous:
            player.start(change.state)
        for start, stop, results in gathered.stretches(change.frame, end):
            player.hold(change.loop, tape.deltas[start:stop], work.rows(start, stop), results)
    return gathered.results, player.state


def _or_zero(column: Floats | None) -> Floats:
    return np.zeros(1) if column is None or not len(column) else column
