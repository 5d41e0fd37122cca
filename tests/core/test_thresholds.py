"""Each threshold that docs/findings.md gives, from just under it and just over it."""

import numpy as np
import pytest

from deltas import even, joined, measured, played, seen_from_outside, verdicts, with_gap
from loopscope import Loop, diagnose, examine, summarise
from loopscope.analysis.findings import cannot_tell
from loopscope.analysis.findings._finding import Symptom
from loopscope.analysis.findings._proof import prove_together


def capture(deltas, **known):
    return measured(deltas, "a tool", **known)


def some(count, length, frames=3000, usual=10.0):
    """Even frames, with some of another length spread among them at no regular spacing."""
    deltas = np.full(frames, usual)
    places = np.random.default_rng(0).choice(np.arange(10, frames - 10, 5), count, replace=False)
    deltas[places] = length
    return deltas


def at_speed(speed):
    return played(even(50, 20), "per-frame", delta=20 * speed)


def alternating(swing):
    return capture([10 + swing / 2, 10 - swing / 2] * 200)


def judder(error):
    return capture(even(50), display=20 + np.tile([error, -error], 250))


def stall(length):
    display = np.full(500, 10.0)
    display[200] = length
    return capture(np.full(500, 10.0), display=display)


def bound(share):
    return capture(even(50), cpu_time=np.full(500, 2.0), gpu_time=np.full(500, 20 * share))


def steps_between(low, high):
    deltas = np.random.default_rng(0).choice([low, high], 600)
    return examine(seen_from_outside(played(deltas, "variable")))


def undrawn(every):
    return capture(even(60, 20), rendered=np.arange(1200) % every != 1)


def rounding(hz):
    return played([float(1000 // hz)] * 1500, "per-frame", delta=1000 / hz)


CASES = {
    "a hitch is 45 ms": ("hitch", lambda ms: capture(some(1, ms)), 44, None, 46, "info"),
    "and 2.4 frames": ("hitch", lambda ms: capture(some(1, ms, usual=25)), 59, None, 61, "info"),
    "noticed at 100 ms": ("hitch", lambda ms: capture(some(1, ms)), 99, "info", 100, "warning"),
    "a step of 55 ms": (
        "hitch",
        lambda ms: played(some(1, ms), "variable"),
        54,
        "info",
        56,
        "warning",
    ),
    "a step of 250 ms": (
        "hitch",
        lambda ms: played(some(1, ms), "variable"),
        249,
        "warning",
        251,
        "error",
    ),
    "loading": (
        "hitch",
        lambda n: capture(joined(even(60)[:n], 500, even(60))),
        5,
        "info",
        6,
        "warning",
    ),
    "a freeze is 2 s": ("pause", lambda ms: capture(with_gap(ms)), 1999, None, 2001, "warning"),
    "a long frame": ("uneven-delivery", lambda ms: capture(some(5, ms)), 17.9, None, 18.1, "info"),
    "three of them": ("uneven-delivery", lambda n: capture(some(n, 23)), 2, None, 3, "info"),
    "1% of them": ("uneven-delivery", lambda n: capture(some(n, 23)), 30, "info", 31, "warning"),
    "one bad one a minute": (
        "uneven-delivery",
        lambda n: capture(some(n, 35, 30_000)),
        5,
        "info",
        6,
        "warning",
    ),
    "a short frame": ("short-frames", lambda ms: capture(some(5, ms)), 4.8, None, 4.6, "info"),
    "1% short": ("short-frames", lambda n: capture(some(n, 2)), 30, "info", 31, "warning"),
    "a swing of 3 ms": ("cycle", alternating, 2.9, None, 3.1, "warning"),
    "5% under target": (
        "low-rate",
        lambda hz: capture(even(hz), hz=60),
        57.1,
        None,
        56.9,
        "warning",
    ),
    "plainly low": ("low-rate", lambda hz: capture(even(hz)), 22.9, None, 22.7, "warning"),
    "a fall to 80%": (
        "low-rate",
        lambda hz: capture(joined(even(60), even(hz, 3), even(60))),
        48.2,
        None,
        47.8,
        "warning",
    ),
    "a slow speed": ("slow-motion", at_speed, 0.976, None, 0.974, "warning"),
    "very slow": ("slow-motion", at_speed, 0.851, "warning", 0.849, "error"),
    "a fast speed": ("fast-forward", at_speed, 1.024, None, 1.026, "warning"),
    "a game's timer": (
        "slow-motion",
        lambda speed: examine(seen_from_outside(at_speed(speed))),
        0.951,
        "info",
        0.949,
        "warning",
    ),
    "very fast": ("fast-forward", at_speed, 1.149, "warning", 1.151, "error"),
    "overload": (
        "overload",
        lambda ms: played(even(50), "bevy", delta=20, update_cost=ms),
        19.9,
        None,
        20,
        "error",
    ),
    "fine steps": (
        "beat",
        lambda hz: played(even(144), "unity", delta=1000 / hz),
        240,
        "info",
        230,
        "warning",
    ),
    "rounding by 5%": ("timer-rounding", rounding, 120, "info", 144, "warning"),
    "judder of 2 ms": ("display-judder", judder, 1.9, None, 2.1, "warning"),
    "a stall of 45 ms": ("display-stall", stall, 44, None, 46, "info"),
    "a stall of 100 ms": ("display-stall", stall, 99, "info", 100, "warning"),
    "85% busy": ("bottleneck", bound, 0.84, None, 0.86, "info"),
    "steps 25% apart": (
        "varying-step",
        lambda ms: steps_between(16.0, ms),
        19.9,
        None,
        20.1,
        "warning",
    ),
    "5% of draws": ("separate-timers", undrawn, 22, None, 20, "warning"),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_both_sides(case):
    id, run, under, mild, over, severe = case
    assert [verdicts(run(value)).get(id) for value in (under, over)] == [mild, severe]


@pytest.mark.parametrize(
    ("enough", "too_little"),
    [
        ([100] * 10, [200] * 9),
        ([18] * 50, [17.9] * 50),
        ([4] * 100, [3.9] * 100),
        ([5] * 100, [5] * 99),
    ],
)
def test_the_shortest_run(enough, too_little):
    assert not cannot_tell(capture(enough))
    assert cannot_tell(capture(too_little))


@pytest.mark.parametrize(("speed", "offered"), [(0.64, False), (0.66, True)])
def test_a_fix_must_remove_30_percent_of_the_fault(speed, offered):
    trace = played(even(50), "per-frame", delta=10)
    symptom = Symptom("error", np.arange(500), "", "", 1, [{"delta": 20 * speed}])
    (fix,) = prove_together(trace, [symptom])
    assert (fix.loop if fix else None) == (
        Loop.of("per-frame", delta=20 * speed) if offered else None
    )


@pytest.mark.parametrize(("frames", "low"), [(199, 1000 / 50), (200, 1000 / 40)])
def test_the_one_percent_low_takes_a_second_frame_at_200(frames, low):
    deltas = joined(50, 30, [10] * (frames - 2))
    assert summarise(capture(deltas)).one_percent_low_fps == low


@pytest.mark.parametrize(("hz", "words"), [(61.1, "as the two drift apart"), (61.4, "Hz beat")])
def test_steps_that_gain_2_percent_on_the_frames_are_a_beat_and_no_slow_drift(hz, words):
    (finding,) = diagnose(played(even(hz), "unity", delta=1000 / 60))
    assert finding.id == "beat" and words in finding.message


@pytest.mark.parametrize(("step_hz", "severity"), [(60, "info"), (57, "warning")])
def test_each_step_shown_twice_is_smooth_from_60_hz(step_hz, severity):
    assert verdicts(played(even(2 * step_hz), "unity", delta=1000 / step_hz)) == {"beat": severity}


@pytest.mark.parametrize(("noise", "found"), [(2.0, {}), (2.2, {"timestamp-noise": "warning"})])
def test_timestamps_that_are_2_ms_late(noise, found):
    deltas = even(60)
    late = np.cumsum(np.random.default_rng(0).integers(5, 20, 40))
    deltas[late] += noise
    deltas[late + 1] -= noise
    assert verdicts(capture(deltas)) == found
