"""The sliders reach a Python game's own accumulator, and a once-a-frame step can borrow ours."""

from pathlib import Path

import pytest

from loopscope import examine
from loopscope.hosts.protocol import Borrow, Hitch, Release, SetLoop
from recording import PYGAME, game, in_a_scratch_folder, steered, until  # noqa: F401

WORLD = """
STEP = {step}
log = open("steps", "w", buffering=1)
def advance(step=None):
    print(step or STEP, file=log)
"""
# Each has a step of 5 ms, and comes with the clamp and the cap that it should be seen to have.
ACCUMULATORS = {
    "bare": (
        0.005,
        """
        buffer += clock.tick(50) / 1000
        while buffer >= STEP:
            advance()
            buffer -= STEP
        """,
        (1e6, 100_000),
    ),
    "in milliseconds, with limits": (
        5,
        """
        buffer += min(clock.tick(50), 40)
        count = 0
        while buffer >= STEP:
            count += 1
            if count > 6:
                buffer = 0
                break
            advance(STEP)
            buffer -= STEP
        """,
        (40, 6),
    ),
    "as a patch leaves it": (
        0.005,
        """
        buffer += min(clock.tick(50) / 1000, 0.04)
        buffer = min(buffer, (6 + 0.5) * STEP)
        while buffer >= STEP:
            buffer -= STEP
            advance(STEP)
        """,
        (40, 6),
    ),
}


def looping(step, frame):
    Path("world.py").write_text(WORLD.format(step=step))
    head = "from world import *\nbuffer = 0\nwhile True:"
    return game(PYGAME, head + frame.rstrip() + "\n        pygame.display.flip()")


def last_step():
    return float(Path("steps").read_text().split()[-2])


def after_a_hitch(running, **settings):
    """The updates in a frame of over 300 ms."""
    running.send(SetLoop(settings))
    until(lambda: settings.items() <= running.abilities.values.items())
    known = len(running.tape)
    running.send(Hitch(300))
    until(lambda: (running.tape.deltas[known:] > 300).any())
    trace = examine(running.tape)
    assert trace.has_buffer
    return trace.results.updates[known:].max()


@pytest.mark.parametrize("kind", ACCUMULATORS)
def test_the_sliders_set_a_games_own_step_clamp_and_cap(out, kind):
    step, frame, limits = ACCUMULATORS[kind]
    with steered(looping(step, frame), out) as running:
        until(lambda: running.abilities.policy == "accumulator")
        own = running.abilities.values
        assert (own["delta"], own["max_frame_delta"], own["max_updates"]) == (5, *limits)
        file, line = running.abilities.loop_site.split(":")
        assert "while buffer" in Path(file).read_text().splitlines()[int(line) - 1]
        assert after_a_hitch(running, delta=10.0, max_frame_delta=100.0, max_updates=50) == 10
        assert last_step() == 2 * step
        assert after_a_hitch(running, max_updates=3) == 3
        running.send(Release())
        until(lambda: running.abilities.values == own and last_step() == step)


def test_a_step_that_runs_once_a_frame_borrows_our_runner(out):
    frame = """
        dt = clock.tick(50) / 1000
        update = advance
        update(dt)
    """
    with steered(looping(0, frame), out) as running:
        until(lambda: "borrow" in running.abilities.controls)
        running.send(Borrow(True))
        until(lambda: running.abilities.borrowed)
        assert after_a_hitch(running, delta=4.0, max_frame_delta=40.0, max_updates=50) == 10
        assert last_step() == 0.004
        running.send(Borrow(False))
        until(lambda: not running.abilities.policy and last_step() > 0.015)


def test_a_game_with_neither_is_told_why(out):
    with steered(looping(0, "\n        clock.tick(50)"), out) as running:
        assert "No accumulator" in running.abilities.cannot["loop"]
