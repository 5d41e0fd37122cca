"""The judge's rules for things that happen: births, ticks of a timer, rolls, presses and steps."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from loopscope.check import names
from loopscope.check.runs import Key, Kind, Run, Write
from loopscope.check.stretches import REST, SLACK_FRAMES, TOLERANCE
from loopscope.check.trials import Suspicion, Trials, is_still
from loopscope.tapes.columns import Ints

# The log of how much likelier the counts must be if they go by frames than if they go by time.
LEAST_EVIDENCE = 9.0
MOST_SIGMAS = 3.0
SETTLING_FRAMES = 1  # what appears by then was there from the start
FEWEST_EVENTS = 4
SPARSE = 3  # frames between changes, from which a variable ticks and does not move
FEWEST_ROLLS = 30
RATE_FIT = 0.25  # how near to the frame rate's ratio another must be, to be said to follow it
RESPONSE_FRAMES = 3  # in which a game answers a key press
QUIET = 0.3  # seconds either side of a press in which nothing else may explain the answer
FASTER = 1.2
# Further from real time than this, a step is in the game's own units and no slip.
SLOWEST_SLIP, FASTEST_SLIP = 0.4, 2.5

Events = Callable[[Run], Ints | None]
"""The frames on which something happens in a run."""


def judge_events(trials: Trials) -> Iterator[Suspicion]:
    yield from _physics(trials)
    yield from _rolls(trials)
    for key, events in sources(trials):
        if found := _counted_in_frames(trials, key, events):
            yield found
    yield from _lost_presses(trials)


def sources(trials: Trials) -> Iterator[tuple[Key, Events]]:
    """Births of each kind, and the changes of each variable that only changes now and then."""
    for name in trials.reference.births:
        yield (name, -1), partial(_happenings, (name, -1))
    for keys in trials.variables.values():
        frames = trials.reference.series[keys[0]].frames
        if len(frames) > FEWEST_EVENTS and np.median(np.diff(frames)) >= SPARSE:
            yield keys[0], partial(_happenings, keys[0])


def _happenings(key: Key, run: Run) -> Ints | None:
    if key[1] < 0:
        return run.births.get(key[0])
    return run.series[key].frames[1:] if key in run.series else None


def _later(frames: Ints | None) -> Ints:
    """Without those that were there from the start."""
    return np.zeros(0, np.int64) if frames is None else frames[frames > SETTLING_FRAMES]


def count_ratio(trials: Trials, run: Run, events: Events) -> float | None:
    ours, theirs = len(_later(events(trials.reference))), len(_later(events(run)))
    if ours < FEWEST_EVENTS or not run.seconds:
        return None
    return theirs / run.seconds / (ours / trials.reference.seconds)


def _counted_in_frames(trials: Trials, key: Key, events: Events) -> Suspicion | None:
    runs = [trials.reference, *trials.devices.values()]
    found = [_later(events(run)) for run in runs]
    if len(np.unique(found[0])) < FEWEST_EVENTS:
        return None
    is_timer = _same_interval(runs, found)
    if not (is_timer or _same_odds(trials, runs, found)):
        return None
    ratios = {name: trials.rate(run) for name, run in trials.devices.items()}
    devices = [name for name, ratio in ratios.items() if abs(ratio - 1) > TOLERANCE]
    first, second = np.unique(found[0])[:2]
    start = trials.reference.times[first - 1]
    stop = max(trials.reference.times[second], start + REST / 2)
    kind: Kind = (
        "frame-timer" if is_timer or trials.reference.first_random is None else "frame-odds"
    )
    found_so = Suspicion(kind, key, float(start), float(stop), ratios, devices, "count")
    return found_so._replace(needs_source=names.is_counter(key[0])) if devices else None


def _same_interval(runs: list[Run], found: list[Ints]) -> bool:
    """It comes every so many frames, which is a different time on some device."""
    gaps = [np.diff(np.unique(frames)) for frames in found]
    usual = int(np.sort(gaps[0])[len(gaps[0]) // 2])
    if usual < SPARSE or not all(len(each) and np.mean(each == usual) > 0.7 for each in gaps):
        return False
    times = (run.times[np.unique(frames)] for run, frames in zip(runs, found, strict=True))
    seconds = [float(np.median(np.diff(each))) for each in times]
    slack = SLACK_FRAMES * max(seconds) / usual
    return bool(max(seconds) - min(seconds) > slack + TOLERANCE * min(seconds))


def _same_odds(trials: Trials, runs: list[Run], found: list[Ints]) -> bool:
    """Its counts go by the runs' frames and not by their seconds."""
    frames = np.array([trials.rate(run) * run.seconds for run in runs])
    seconds = np.array([run.seconds for run in runs])
    frames, seconds = frames / frames.sum(), seconds / seconds.sum()
    # A burst of sparks is one event. But a correct emitter has one on every frame, too.
    bursts = np.array([len(np.unique(each)) for each in found])
    totals = np.array([len(each) for each in found]) * bursts[0] / len(found[0])
    for counts in (bursts, totals):
        expected = counts.sum() * frames
        allowed = MOST_SIGMAS * np.sqrt(expected) + TOLERANCE * expected
        if counts @ np.log(frames / seconds) < LEAST_EVIDENCE or np.any(
            abs(counts - expected) > allowed
        ):
            return False
    return True


def _rolls(trials: Trials) -> Iterator[Suspicion]:
    """A condition that is tried on every frame, with odds that ignore the frame's time."""
    for ours in trials.reference.rolls:
        ratios, devices = {}, []
        for name, run in trials.devices.items():
            rate = trials.rate(run)
            for theirs in (roll for roll in run.rolls if roll.place == ours.place):
                if min(ours.frames, theirs.frames) < FEWEST_ROLLS:
                    continue
                ratios[name] = rate
                lengths = run.seconds / trials.reference.seconds
                terms = [
                    theirs.terms.get(term, 0) / mean for term, mean in ours.terms.items() if mean
                ]
                follows = (
                    math.log(theirs.count / ours.count / lengths) / math.log(rate)
                    if rate != 1
                    else 0
                )
                is_scaled = any(_is_power(term, rate) for term in terms)
                if abs(rate - 1) > TOLERANCE and follows > 0.5 and not is_scaled:
                    devices.append(name)
        # A device near the reference's rate cannot tell scaled odds from others.
        far = [name for name, rate in ratios.items() if abs(math.log(rate)) > RATE_FIT]
        if far and set(far) <= set(devices):
            devices = [name for name, rate in ratios.items() if abs(rate - 1) > TOLERANCE]
            start = trials.reference.first_random or 0.0
            write = Write("", ours.place, ours.count, ours.delta_name)
            yield Suspicion(
                "frame-odds", ("", 0), start, start, ratios, devices, "count", write=write
            )


def _is_power(ratio: float, rate: float) -> bool:
    """Whether a term grew or shrank with the frame rate."""
    return ratio > 0 and (
        abs(abs(math.log(ratio) / math.log(rate)) - 1) < 2 * RATE_FIT if rate != 1 else False
    )


def _lost_presses(trials: Trials) -> Iterator[Suspicion]:
    """Something that answers a press in the reference, and does not stir on a faster device."""
    presses = [event.at / 1000 for event in trials.input if event.down]
    fast = {name: run for name, run in trials.devices.items() if trials.rate(run) > FASTER}
    keys = [keys[0] for keys in trials.variables.values()]
    for key in [*keys, *((name, -1) for name in trials.reference.births)] if fast else []:
        answered = [at for at in sorted(set(presses)) if _answers(trials.reference, key, at)]
        if trials.controls:
            answered = [at for at in answered if _answers(trials.controls[0], key, at)]
        lost = {
            name: [at for at in answered if _ignores(run, key, at)] for name, run in fast.items()
        }
        if devices := [name for name in fast if lost[name]]:
            # A player who has died answers no more presses either.
            recovers = any(
                at > lost[name][0] and _answers(fast[name], key, at)
                for name in devices
                for at in answered
            )
            is_certain = recovers and sum(map(len, lost.values())) > 2
            ratios = {name: len(lost[name]) / len(answered) for name in devices}
            start = min(lost[name][0] for name in devices)
            found = Suspicion(
                "lost-press", key, start - REST, start + REST, ratios, devices, "presses"
            )
            yield found._replace(needs_source=not is_certain)


def _first_after(run: Run, key: Key, time: float) -> float:
    """When something next happens, or never."""
    frames = _happenings(key, run)
    frame = max(int(np.searchsorted(run.times, time)), SETTLING_FRAMES + 1)
    if frames is None or (index := np.searchsorted(frames, frame)) == len(frames):
        return math.inf
    return float(run.times[frames[index]])


def _answers(run: Run, key: Key, at: float) -> bool:
    soon = at + max(RESPONSE_FRAMES / run.fps, REST / 2)
    return at <= _first_after(run, key, at - QUIET) <= soon


def _ignores(run: Run, key: Key, at: float) -> bool:
    if key[1] < 0:
        return run.seconds > at + QUIET and _first_after(run, key, at - QUIET) > at + QUIET
    return key in run.series and is_still(run, run.series[key], at - QUIET, at + QUIET)


def _physics(trials: Trials) -> Iterator[Suspicion]:
    """A physics engine says how much time it has simulated, however chaotic its bodies are."""

    def speed(run: Run) -> float | None:
        is_steady = run.stepping and run.stepping.frames > 0.9 * len(run.times)
        return run.stepping.simulated / run.seconds if run.stepping and is_steady else None

    reference = trials.reference
    ours, stepping, cap = speed(reference), reference.stepping, reference.cap
    if not ours or not stepping:
        return
    key = ("physics", 0)
    speeds = {name: each / ours for name, run in trials.devices.items() if (each := speed(run))}
    if cap and stepping.step and SLOWEST_SLIP < ours < FASTEST_SLIP:
        step = stepping.simulated / stepping.frames
        if min(abs(ours - 1), abs(step * cap.fps - 1)) > TOLERANCE:
            devices, write = list(trials.devices), Write(key[0], cap.place, stepping.frames)
            yield Suspicion("step-mismatch", key, 0, 0, {"": ours}, devices, write=write, step=step)
    if devices := [name for name, each in speeds.items() if abs(each - 1) > TOLERANCE]:
        write = Write(key[0], stepping.place, stepping.frames)
        follows = all(
            abs(speeds[name] / trials.rate(trials.devices[name]) - 1) < TOLERANCE
            for name in devices
        )
        kind: Kind = "per-frame" if follows else "rate-dependent"
        yield Suspicion(kind, key, 0, 0, speeds, devices, write=write)
