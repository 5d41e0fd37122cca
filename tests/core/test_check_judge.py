"""The judge's thresholds, from both sides, on a game that is only arithmetic."""

import numpy as np
import pytest

from loopscope.check.checking import check
from loopscope.check.runs import Advice, Run, Series


class Formula:
    """One variable, as a function of the times and the length of a frame."""

    name, language = "formula", "none"

    def __init__(self, formula, variable="ball.y"):
        self.formula, self.variable = formula, variable

    def run(self, request, pulse):
        frame = request.schedule.gaps[0] / 1000
        times = np.arange(0, request.seconds, frame)
        return Run(times, {(self.variable, 0): Series.sampled(0, self.formula(times, frame))})

    def advise(self, fault):
        return Advice()

    def close(self):
        pass


@pytest.mark.parametrize(("slower", "verdict"), [(0.04, "same"), (0.09, "differs")])
def test_speeds_agree_within_six_percent(slower, verdict):
    game = Formula(lambda times, frame: 90 * times * (1 - slower * (frame > 0.03)))
    assert check(game, hz=[30]).verdict == verdict


@pytest.mark.parametrize(("rise", "found"), [(1.1, []), (0.6, ["integration"])])
def test_a_jump_may_be_two_percent_off(rise, found):
    """At 30 Hz, Euler's method loses a sixtieth of a second's rise: 1.5% and 2.8% of these."""
    game = Formula(lambda times, frame: 500 * times * (1 - (times + frame) / 2 / rise))
    assert [each.id for each in check(game, hz=[30], seconds=2 * rise).findings] == found


def test_lag_that_adds_up_from_bounce_to_bounce_is_no_fault():
    game = Formula(lambda times, frame: 300 * abs(times % (1 + 2 * frame) - 0.5 - frame))
    assert check(game).verdict == "same"


@pytest.mark.parametrize(
    ("variable", "verdict"), [("ball.x", "differs"), ("frames", "unknown"), ("fps", "unknown")]
)
def test_counting_frames_is_a_fault_only_in_what_is_no_counter(variable, verdict):
    game = Formula(lambda times, frame: np.arange(len(times), dtype=float), variable)
    assert check(game, hz=[144]).verdict == verdict


def test_a_count_of_frames_earns_no_all_clear():
    game = Formula(lambda times, frame: np.arange(len(times), dtype=float), "frames")
    assert check(game, hz=[60]).verdict == "unknown"
