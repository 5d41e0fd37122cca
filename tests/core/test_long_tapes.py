"""A long tape is worked on in parts, to save memory. That must change no result."""

from dataclasses import replace

import numpy as np
import pytest

from deltas import even, jittered, joined, played, rough, simulated
from loopscope import Loop, Tape, diagnose, play, policies, reproduce, summarise
from loopscope.tapes.tape import Change


def in_small_parts(monkeypatch):
    monkeypatch.setattr("loopscope.replay.collector.SHORT_TAPE", 10)
    monkeypatch.setattr("loopscope.replay.collector.STRETCH", 97)
    monkeypatch.setattr("loopscope.replay.long_trace.PART", 400)
    monkeypatch.setattr("loopscope.analysis.findings._evidence.BATCH_FRAMES", 150)


def outcome(trace):
    return [column.tolist() for column in trace.results], diagnose(trace)


@pytest.mark.parametrize("policy", policies.NAMES)
def test_a_replay_in_parts_has_the_same_results_and_figures(policy, monkeypatch):
    deltas = joined(even(60, 3), rough(1), jittered(144, 3), jittered(25, 3))
    whole = played(deltas, policy)
    in_small_parts(monkeypatch)
    long = played(deltas, policy)
    assert np.array_equal(long.slice(900, 1000).results, whole.slice(900, 1000).results)
    assert summarise(long).speed == pytest.approx(summarise(whole).speed, rel=0.01)
    assert np.array_equal(long.results, whole.results)


def test_a_long_replay_is_judged_without_holding_its_results(monkeypatch):
    deltas = joined(jittered(60, 20), jittered(25, 30), jittered(60, 20), 300, jittered(60, 5))
    whole = diagnose(played(deltas, "accumulator", max_updates=2))
    in_small_parts(monkeypatch)
    long = played(deltas, "accumulator", max_updates=2)
    found = diagnose(long)
    assert [(f.id, f.fix) for f in found] == [(f.id, f.fix) for f in whole]
    assert (found[0].first_frame, found[0].last_frame) == pytest.approx((1200, 1950), abs=60)
    assert "other parts of the run" in found[0].message
    assert summarise(long).frames == len(deltas) and "results" not in vars(long)


def test_costs_and_changes_stay_with_their_frames(monkeypatch):
    tape = simulated("slow-laptop", seconds=8).to_tape()
    changes = (*tape.changes, Change(120, Loop.of("godot")), Change(len(tape), Loop.of()))
    tape = replace(tape, changes=changes, lead=np.arange(len(tape)) % 40.0)

    def outcomes():
        held = play(tape, Loop.of(), compiled=False)
        return outcome(held), outcome(reproduce(tape, compiled=False))

    whole = outcomes()
    in_small_parts(monkeypatch)
    assert outcomes() == whole


def test_columns_that_say_nothing_new_take_no_memory(monkeypatch):
    in_small_parts(monkeypatch)
    tape = Tape(jittered(60))
    results = play(tape, Loop.of("accumulator"), compiled=False).results
    assert results.accepted is tape.deltas
    assert results.step.strides == results.lost_cap.strides == (0,)
