"""The judge's rule for what trails something that keeps moving, as a camera trails a runner.

It ends up as fast as its target on every device. Only the gap between them differs.
"""

import numpy as np

from loopscope.check import names
from loopscope.check.pooled import FAR_RATE
from loopscope.check.runs import Key, Run
from loopscope.check.stretches import TOLERANCE, Stretch
from loopscope.check.trials import Suspicion, Trials
from loopscope.tapes.columns import Floats

MOST_TARGETS = 32
MOST_TRIES = 3  # of a follower's stretches; one may be cut short by the edge of the level
FEWEST_FRAMES, MOST_FRAMES = 8, 16  # from the start of a stretch, while the gap still changes
LEAST_SHARE, MOST_SHARE = 0.002, 0.5  # with a larger share, it is less than a frame behind
FIT = 0.01
ROUNDING = 1e-9


def judge_following(trials: Trials, variable: str) -> Suspicion | None:
    """On every device, each frame closes the same share of the gap to another variable."""
    key = trials.variables[variable][0]
    rates = {name: trials.rate(run) for name, run in trials.devices.items()}
    stretches = _tried(trials, trials.reference, key)
    if not stretches or not any(max(rate, 1 / rate) > FAR_RATE for rate in rates.values()):
        return None
    moving = [
        keys[0]
        for name, keys in trials.variables.items()
        if name != variable and trials.stretches(trials.reference, keys[0])
    ]
    targets = sorted(moving, key=lambda each: not names.is_position(each[0]))[:MOST_TARGETS]

    def closes(run: Run, share: float) -> bool:
        found = (_shares(run, key, each, targets) for each in _tried(trials, run, key))
        return any(np.any(abs(shares / share - 1) < FIT) for shares in found)

    for stretch in stretches:
        for share in _shares(trials.reference, key, stretch, targets):
            if all(closes(run, share) for run in trials.devices.values()):
                devices = [name for name, rate in rates.items() if abs(rate - 1) > TOLERANCE]
                return Suspicion("damping", key, stretch.start, stretch.stop, rates, devices)
    return None


def _tried(trials: Trials, run: Run, key: Key) -> list[Stretch]:
    long = (each for each in trials.stretches(run, key) if len(each.frames) > FEWEST_FRAMES + 2)
    return [each for each in long if not each.whole][:MOST_TRIES]


def _shares(run: Run, key: Key, stretch: Stretch, targets: list[Key]) -> Floats:
    """Each share for which `step = scale * target + offset - share * value` holds throughout."""
    first = int(np.searchsorted(run.times, stretch.start)) + 1
    frames = first + np.arange(min(int(stretch.frames[-1]) - 1, MOST_FRAMES))
    own = run.series[key].at(frames)
    # The target may move before the follower does in a frame, or after.
    goals = [
        run.series[each].at(moments)
        for each in targets
        if each in run.series
        for moments in (frames[:-1], frames[1:])
    ]
    columns = np.column_stack([np.diff(own), *goals])
    columns -= columns.mean(axis=0)
    values = own[:-1] - own[:-1].mean()
    if not values.any():
        return np.zeros(0)
    # Least squares for all targets at once: take out what the value explains, and fit the rest.
    slopes = values @ columns / (values @ values)
    rests = columns - np.outer(values, slopes)
    sizes = np.linalg.norm(rests, axis=0)
    usable = np.flatnonzero(sizes > ROUNDING * abs(own).max())
    if 0 not in usable:
        return np.zeros(0)
    scales = rests[:, 0] @ rests[:, usable] / sizes[usable] ** 2
    errors = np.linalg.norm(rests[:, :1] - rests[:, usable] * scales, axis=0)
    shares = (scales * slopes[usable] - slopes[0])[errors < FIT * sizes[0]]
    return np.asarray(shares[(shares > LEAST_SHARE) & (shares <= MOST_SHARE * (1 + FIT))])
