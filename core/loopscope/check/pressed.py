"""The judge's rule for what a key adds to something that already moves, such as a bobbing ship.

Its answer to the key is then part of a longer stretch, and is outvoted by those that agree.
"""

import numpy as np

from loopscope.check import names
from loopscope.check.inputs import TAP
from loopscope.check.pooled import FAR_RATE
from loopscope.check.runs import Key, Run
from loopscope.check.stretches import FEWEST_STEPS, TOLERANCE
from loopscope.check.trials import Suspicion, Trials

MOST_PLAYERS = 4  # in a crowd, one would fit by chance


def judge_pressed(trials: Trials, variable: str) -> Suspicion | None:
    """Just after a press, it goes as far in a frame on every device."""
    keys = trials.variables[variable]
    rates = {name: trials.rate(run) for name, run in trials.devices.items()}
    is_telling = any(max(rate, 1 / rate) > FAR_RATE for rate in rates.values())
    if not (is_telling and names.is_position(variable) and len(keys) <= MOST_PLAYERS):
        return None
    others = [*trials.devices.values(), *trials.controls[:1]]
    for at in sorted({event.at / 1000 for event in trials.input if event.down}):
        for key in keys:
            ours = _step(trials.reference, key, at)
            if ours and all(abs(_step(run, key, at) / ours - 1) <= TOLERANCE for run in others):
                devices = [name for name, rate in rates.items() if abs(rate - 1) > TOLERANCE]
                return Suspicion("per-frame", key, at, at + TAP, rates, devices, needs_source=True)
    return None


def _step(run: Run, key: Key, at: float) -> float:
    """The usual change in a frame, in the time of a tap; 0 unless most frames have one."""
    first, stop = np.searchsorted(run.times, (at, at + TAP))
    series = run.series.get(key)
    if not series or stop - first <= FEWEST_STEPS or series.frames[0] > first or series.end < stop:
        return 0.0
    return float(np.median(np.diff(series.at(np.arange(first, stop)))))
