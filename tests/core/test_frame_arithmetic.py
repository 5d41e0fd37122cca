"""What the Frame panel prints adds up as it is printed, and is true to the record."""

import random
import re
from decimal import Decimal

import numpy as np
import pytest

from loopscope import Loop, Tape, play, policies
from loopscope.analysis.explain import explain

NUMBER = r"(−?\d+\.\d+)"
SUM = re.compile(rf"(.+): {NUMBER} ([+−]) {NUMBER}(?: lost)? = {NUMBER}$")
PRODUCT = re.compile(rf"(\d+) updates × {NUMBER} = {NUMBER}|1 update of {NUMBER}")
STAGE = re.compile(
    rf"(?:counted as |smoothed to |snapped to |used as ){NUMBER}|{NUMBER} ms arrived"
)
ROUNDING = 0.021


def number(text):
    return Decimal(text.replace("−", "-"))


def random_trace(policy, seed):
    chance, loop = random.Random(seed), Loop.of(policy)
    choices = {n: (True, False) if s.kind is bool else s.usual for n, s in loop.declared.items()}
    loop = loop.replace(**{n: chance.choice(each) for n, each in choices.items() if seed})
    period = 1000 / chance.choice([20, 59.94, 60, 144])
    deltas = [
        chance.choice([period, period, chance.uniform(0, 2 * period), chance.uniform(0, 600)])
        for _ in range(60)
    ]
    return play(Tape(np.array(deltas)), loop, update_cost=chance.choice([0, 3.3, 20]))


def follow(lines):
    """Check each line against those before it, as a reader would. Returns what they come to."""
    delta = first = buffer = None
    simulated = 0
    for line in lines:
        if found := STAGE.match(line):
            delta = number(found[1] or found[2])
        elif found := PRODUCT.match(line):
            simulated = number(found[3] or found[4])
            assert not found[1] or abs(int(found[1]) * number(found[2]) - simulated) < 0.005
        elif found := SUM.match(line):
            left, right, result = (number(found[group]) for group in (2, 4, 5))
            assert (left + right if found[3] == "+" else left - right) == result
            if found[1] == "too long":
                assert left == delta
                delta = result
                continue
            if buffer is None:
                first = left
                assert right == delta
            else:
                assert left == buffer
                assert found[1] != "buffer" or right == simulated
            buffer = result
        elif found := re.match(rf"stopped: buffer under {NUMBER}", line):
            assert buffer < number(found[1])
        else:
            assert "=" not in line
    return delta, simulated, first, buffer


@pytest.mark.parametrize("policy", policies.NAMES)
def test_the_printed_arithmetic_adds_up(policy):
    for seed in range(12):
        trace = random_trace(policy, seed)
        for index in range(len(trace)):
            frame, _, steps = explain(trace, index)
            delta, simulated, first, left = follow(step.text for step in steps)
            assert float(delta) == pytest.approx(frame.frame_delta, abs=0.0051)
            assert float(simulated) == pytest.approx(frame.simulated, abs=0.0051)
            if frame.threshold:
                assert float(left) == pytest.approx(frame.time_buffer, abs=ROUNDING)
            if frame.threshold and index:
                before = trace.results.time_buffer[index - 1]
                assert float(first) == pytest.approx(before, abs=ROUNDING)
