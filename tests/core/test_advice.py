"""Advice as code: it runs as pasted, and does what the loop that it was proven on does."""

import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from deltas import even, played, seen_from_outside
from loopscope import Loop, Runner, Tape, policies
from loopscope.analysis.advice import code_for, code_for_cap, policies_for
from loopscope.tapes.events import TapeEvent


def tape_of(engine, language="python", file="game.py"):
    sites = [
        TapeEvent(0, "site", data={"what": what, "file": file, "line": line})
        for what, line in (("cap", 9), ("step", 7))
    ]
    return Tape(np.full(9, 20.0), events=tuple(sites), engine=engine, language=language)


def pasted(code):
    names = {}
    exec(code, names)
    return names


@pytest.mark.parametrize(
    "loop",
    [
        Loop.of("accumulator"),
        Loop.of("accumulator", delta=7, max_updates=3, max_frame_delta=90, time_scale=0.5),
        Loop.of("accumulator", max_updates=2, keep_backlog=True, interpolate=False),
        Loop.of("accumulator", max_updates=100_000, max_frame_delta=1e6),
        Loop.of("variable"),
        Loop.of("variable", max_frame_delta=50),
    ],
    ids=str,
)
def test_the_code_steps_as_its_loop_does(loop, monkeypatch):
    code = code_for(loop, tape_of("pygame"))
    assert "game.py:7" in code and code.startswith("# Not tried on your game")
    advance, runner = pasted(code)["advance"], Runner(loop, clock=lambda: 0)
    for now in 1000 + np.random.default_rng(1).lognormal(3, 1.2, 300).cumsum():
        monkeypatch.setattr(time, "perf_counter", lambda now=now: now / 1000)
        theirs, ours = [], []
        frame, blend = runner.tick(theirs.append, now), advance(ours.append)
        assert np.multiply(ours, 1000).tolist() == pytest.approx(theirs)
        assert blend is None or blend == pytest.approx(frame.alpha, abs=1e-6)
    monkeypatch.undo()
    assert (blend is not None) == bool(loop.values.get("interpolate"))


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_a_game_with_its_own_accumulator_is_never_given_a_second(language):
    tape = seen_from_outside(played(even(50), "accumulator", delta=4), language=language)
    code = code_for(Loop.of("accumulator", delta=8, max_updates=6), tape)
    assert "STEP = 1 / 125" in code and "MAX_STEPS = 6" in code
    assert "while" not in code and "advance" not in code


def test_a_step_for_each_frame():
    assert pasted(code_for(Loop.of("per-frame", delta=20), tape_of("pyglet")))["STEP"] == 1 / 50


@pytest.mark.parametrize("name", policies.NAMES)
def test_a_runner_gets_exactly_the_loop(name):
    loop = Loop.of(name)
    setting = next(iter(loop.declared.values()))
    loop = loop.replace(**{setting.name: setting.usual[1]})
    assert pasted(code_for(loop, tape_of("Runner")))["runner"].settings == pytest.approx(
        loop.values
    )
    compile(code_for(loop, tape_of("pygame")), "never JavaScript", "exec")


def test_each_game_is_offered_what_it_can_use():
    assert policies_for(tape_of("pygame")) == ("accumulator", "variable", "per-frame")
    assert "arcade" in policies_for(tape_of("arcade"))
    assert "fixed_rate=1 / 50" in code_for(Loop.of("arcade", delta=20), tape_of("arcade"))
    page = tape_of("phaser 3.90", "javascript")
    assert code_for(Loop.of("phaser"), page).endswith(Loop.of("phaser").snippet())
    assert "limit: 30" in code_for_cap(30, page)
    assert code_for_cap(30, tape_of("", "")) == ""


@pytest.mark.parametrize("engine", ["pygame", "pyglet", "arcade", "pyxel", "raylib", "panda3d", ""])
def test_a_cap_is_python_with_or_without_a_site(engine):
    for tape in (tape_of(engine), replace(tape_of(engine), events=())):
        code = code_for_cap(60, tape)
        assert "60" in code
        compile(code, engine, "exec")
    assert "\nclock.tick(60)  # at game.py:9" in code_for_cap(60, tape_of("pygame"))


def test_a_loop_with_no_engine_gets_a_limiter_that_allows_for_its_work(monkeypatch):
    wait_for_frame, now = pasted(code_for_cap(50, tape_of("")))["wait_for_frame"], [5.0]
    monkeypatch.setattr(time, "perf_counter", lambda: sum(now))
    monkeypatch.setattr(time, "sleep", now.append)
    for _ in range(51):
        wait_for_frame()
        now.append(0.004)
    assert sum(now) == pytest.approx(6.004)


def test_a_tape_cannot_put_code_into_advice():
    tape = tape_of("pygame", file="{x}.py\nimport sys; sys.tampered = 1 #\r")
    pasted(code_for(Loop.of("accumulator"), tape))
    assert code_for_cap(60, tape).count("\n") == 1 and not hasattr(sys, "tampered")
