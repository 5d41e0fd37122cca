from statistics import fmean

import numpy as np
import pytest

from deltas import even, jittered, joined, played, simulated
from display_suite import HELD_OUT_RATES, displays, judge, record_display
from loopscope import policies, summarise


@pytest.fixture(scope="module")
def verdicts():
    return {
        f"{name} at {hz} Hz": judge(record_display(device, 120))
        for hz, other_hz in HELD_OUT_RATES[:2]
        for name, device in displays(hz, other_hz, seed=200).items()
    }


def test_it_has_a_third_of_the_error_of_the_best_other_policy(verdicts):
    mean = {name: fmean(each[name] for each, _ in verdicts.values()) for name in policies.NAMES}
    assert mean.pop("steady") <= min(mean.values()) / 3


def test_it_is_nowhere_worse_than_an_interpolated_accumulator(verdicts):
    for display, (errors, _) in verdicts.items():
        assert errors["steady"] <= errors["accumulator"] + 0.05, display


def test_it_does_not_drift(verdicts):
    for display, (_, speed) in verdicts.items():
        assert speed == pytest.approx(1, abs=0.0002), display


def test_a_missed_refresh_counts_as_two_at_once():
    deltas = jittered(60)
    deltas[300] += 1000 / 60
    assert played(deltas, "steady").results.frame_delta[300] == pytest.approx(2000 / 60, abs=0.03)


def test_it_locks_on_to_a_new_monitor():
    trace = simulated({"jitter": 0.5, "switch_at": 5, "switch_hz": 144}, "steady")
    assert np.abs(trace.animation_error).max() < 2
    assert np.abs(trace.animation_error[330:]).mean() < 0.05


def test_under_overload_it_slows_down_and_goes_on_drawing():
    summary = summarise(simulated({"update_cost": 20, "render_cost": 2}, "steady"))
    assert summary.speed > 0.6
    assert summary.fps > 18


def test_a_pause_does_not_end_in_a_sprint():
    assert played(joined(even(60, 2), 90_000, even(60, 2)), "steady").simulated.max() < 270
