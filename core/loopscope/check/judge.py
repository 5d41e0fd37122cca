"""The judge: from the numbers of several runs, what differs and what was shown to agree."""

from statistics import median
from typing import NamedTuple

import numpy as np

from loopscope.check import names
from loopscope.check.events import count_ratio, judge_events, sources
from loopscope.check.movement import judge_movement
from loopscope.check.pooled import POOLED_FIT, pooled_speeds
from loopscope.check.runs import Key
from loopscope.check.stretches import REST
from loopscope.check.trials import Suspicion, Trials


class Agreement(NamedTuple):
    """What one device had in common with the reference."""

    speeds: dict[str, float]
    """Of each variable that moved alike."""
    unsettled: list[str]
    """Positions that moved, but that neither agreed nor showed a fault."""

    @property
    def speed(self) -> float | None:
        return median(self.speeds.values()) if self.speeds else None


def suspicions(trials: Trials) -> list[Suspicion]:
    """At most one for each variable, those that a player would see first."""
    found = list(judge_events(trials))
    moving = (judge_movement(trials, variable) for variable in trials.variables)
    by_variable = {each.key[0]: each for each in found if not each.write}
    for each in filter(None, moving):
        # A lost press also looks like a movement that never began.
        only_stalls = all(each.ratios[name] == 0 for name in each.devices)
        if each.key[0] not in by_variable or not only_stalls:
            by_variable[each.key[0]] = each
    return sorted([*(each for each in found if each.write), *by_variable.values()], key=_priority)


def _priority(suspicion: Suspicion) -> tuple[object, ...]:
    variable = suspicion.key[0]
    is_seen = names.is_position(variable) or variable == "physics"
    return (
        suspicion.kind != "step-mismatch",
        suspicion.kind in ("frame-timer", "frame-odds"),
        round(suspicion.start, 1),
        not is_seen,
    )


def agreement(trials: Trials, device: str) -> Agreement:
    run = trials.devices[device]
    speeds, unsettled = {}, []
    for variable, keys in trials.variables.items():
        stretches = [each for key in keys for each in trials.stretches(trials.reference, key)]
        # That a clock or a count of frames agrees proves nothing about the game.
        is_count = names.is_counter(variable) and all(each.counts_frames for each in stretches)
        is_clock = is_count or all(each.is_clock for each in stretches)
        if is_clock and not names.is_position(variable):
            continue
        pairs = [pair for key in keys for pair in trials.pairs(run, key).values()]
        clean = [pair for pair in pairs if pair.clean] or pairs
        alike = [pair for pair in clean if not pair.differs]
        if alike and 2 * len(alike) >= len(clean):
            speeds[variable] = max(alike, key=lambda pair: pair.reference.seconds).speed
        elif names.is_position(variable):
            pooled = pooled_speeds(trials, variable).get(device, 0.0)
            if abs(pooled - 1) <= POOLED_FIT:
                speeds[variable] = pooled
            elif any(each.seconds > REST for each in stretches):
                unsettled.append(variable)
    if not speeds:  # a game that goes in hops, as a snake does
        for key, events in sources(trials):
            ratio = count_ratio(trials, run, events)
            if ratio and abs(ratio - 1) <= POOLED_FIT and not _is_flag_or_clock(trials, key):
                speeds[key[0]] = ratio
    return Agreement(speeds, [variable for variable in unsettled if variable not in speeds])


def _is_flag_or_clock(trials: Trials, key: Key) -> bool:
    if not (series := trials.reference.series.get(key)) or names.is_position(key[0]):
        return False
    pace = abs(np.diff(series.values[1:]) / np.diff(trials.reference.times[series.frames[1:]]))
    is_clock = any(np.allclose(pace, unit, POOLED_FIT) for unit in (1, 1000))
    return is_clock or len(np.unique(series.values)) <= 2
