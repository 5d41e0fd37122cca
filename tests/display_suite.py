"""The displays that `steady` is judged on, for the tests and the benchmarks."""

from dataclasses import replace

import numpy as np

from loopscope import Device, Loop, play, policies, simulate
from loopscope.analysis.metrics import score

# It was tuned on seeds 0 to 11, at 30, 60, 120, 144 and 240 Hz. Keep these out of any tuning.
HELD_OUT_RATES = ((50, 100), (75, 165), (90, 48), (165, 72))
HELD_OUT_SEEDS = (101, 102, 103)


def displays(hz, other_hz, seed):
    """The suite at one pair of refresh rates."""
    base = Device(hz=hz, seed=seed)
    return {
        "perfect clock": base,
        "jitter 0.3 ms": base.replace(jitter=0.3),
        "jitter 1 ms": base.replace(jitter=1),
        "1 ms clock": base.replace(grain=1),
        "1 ms clock, jitter": base.replace(grain=1, jitter=0.3),
        "missed refreshes": base.replace(jitter=0.5, miss_chance=3),
        "late timestamps": base.replace(jitter=0.2, late_chance=5, late_by=4),
        "hitches": base.replace(jitter=0.5, hitch_every=4),
        "59.94 Hz": base.replace(hz=59.94, jitter=0.5),
        "25 fps": base.replace(hz=25, jitter=0.5),
        "25 fps on 60 Hz": base.replace(hz=60, jitter=0.5, render_cost=34, cost_spread=20),
        "monitor change": base.replace(jitter=0.5, switch_at=7, switch_hz=other_hz),
        "variable refresh": base.replace(
            vsync="variable", hz=240, jitter=0.1, render_cost=1000 / hz, cost_spread=25
        ),
        "variable, at its cap": base.replace(
            vsync="variable", jitter=0.1, render_cost=800 / hz, cost_spread=40
        ),
    }


def ideally_interpolated(trace):
    """The mean error that a loop would have if it drew every frame, blended by its buffer."""
    results = trace.results._replace(
        shown=np.cumsum(trace.simulated) + trace.results.time_buffer,
        rendered=np.ones(len(trace), bool),
    )
    return score(replace(trace, results=results)).animation_error_ms


def judge(tape, rivals=policies.NAMES):
    """Mean animation error by policy, each rival at its best, and the speed of `steady`."""
    ours = score(play(tape, Loop.of("steady"), update_cost=0))
    errors = {}
    for name in rivals:
        trace = play(tape, Loop.of(name), update_cost=0)
        errors[name] = min(score(trace).animation_error_ms, ideally_interpolated(trace))
    return errors | {"steady": ours.animation_error_ms}, ours.speed


def record_display(device, seconds):
    return simulate(device, Loop.of("variable"), seconds=seconds).tape
