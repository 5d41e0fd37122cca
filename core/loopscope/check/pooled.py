"""The judge's rule for things too random to pair up: it takes all of a kind together."""

from loopscope.check.runs import Run
from loopscope.check.stretches import REST, TOLERANCE
from loopscope.check.trials import Suspicion, Trials, lifetime, path_length

FAR_RATE = 1.5  # frame rates this far apart tell distance per frame from distance per second
POOLED_FIT = 0.2
LEAST_POOLED_STEPS = 60


def judge_pooled(trials: Trials, variable: str) -> Suspicion | None:
    """They cover the same distance in a frame on every device."""
    speeds = pooled_speeds(trials, variable)
    rates = {name: trials.rate(trials.devices[name]) for name in speeds}
    if not any(max(rate, 1 / rate) > FAR_RATE for rate in rates.values()):
        return None
    if any(abs(speeds[name] / rate - 1) > POOLED_FIT for name, rate in rates.items()):
        return None
    key = max(
        trials.variables[variable], key=lambda each: len(trials.reference.series[each].frames)
    )
    start = float(trials.reference.times[trials.reference.series[key].frames[1] - 1])
    devices = [name for name, rate in rates.items() if abs(rate - 1) > TOLERANCE]
    return Suspicion("per-frame", key, start, start + 1, rates, devices, needs_source=True)


def pooled_speeds(trials: Trials, variable: str) -> dict[str, float]:
    """How fast a variable's instances move on average on each device, against the reference."""

    def speed(run: Run) -> float:
        found = [run.series[key] for key in trials.variables[variable] if key in run.series]
        if sum(len(each.frames) - 1 for each in found) < LEAST_POOLED_STEPS:
            return 0.0
        return sum(map(path_length, found)) / max(sum(lifetime(run, each) for each in found), REST)

    ours = speed(trials.reference)
    theirs = {name: speed(run) for name, run in trials.devices.items()} if ours else {}
    return {name: each / ours for name, each in theirs.items() if each}
