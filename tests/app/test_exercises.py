"""Each exercise is judged by behaviour: unlike solutions pass, and each usual mistake is named."""

import random
from functools import cache

import psutil
import pytest

from loopscope_app.lessons import course
from loopscope_app.lessons.exercises.playing import HARNESS
from processes import words_of


def loop(add="buffer += dt", test="while buffer >= STEP", body="", draw="ball.x", **more):
    """An accumulator with some of its parts replaced."""
    return f"""
STEP = {more.get("step", "1 / 60")}
buffer = old = key = 0
for dt in frames():
    n = 0
    {add}
    {test}:
        {body or "old = ball.x; update(STEP); buffer -= STEP; n += 1"}
    {more.get("after", "")}
    draw({draw})
"""


def moving(line):
    return f"x = t = 0\nfor dt in frames():\n    t += dt\n    {line}\n    draw(x)"


CAPPED = "while buffer >= STEP and n < 4"
BLEND = "old + (ball.x - old) * buffer / STEP"
BY_THE_CLOCK = """
import time
start, done = time.perf_counter(), 0
for _ in frames():
    due = int((time.perf_counter() - start) * 60)
    for _ in range(due - done):
        update(1 / 60)
    done = due
    draw(ball.x)
"""
A_STEP_AHEAD = """
owed, old = 0, 0
for dt in frames():
    owed += dt * 60
    while owed > 0:
        old, owed = ball.x, owed - 1
        update(1 / 60)
    draw(ball.x + (ball.x - old) * owed)
"""
TIME_BUDGET = loop(
    "buffer += dt; import time; began = time.time()",
    "while buffer >= STEP and time.time() - began < 0.05",
)
USE_KEY = "update(STEP, jump=key); buffer -= STEP"

# For each lesson: right solutions, besides its own, and wrong ones by the mistake that they make.
SOLUTIONS = {
    "frames-are-not-time": (
        [moving("x = 240 * t"), "x = 0\nfor dt in frames():\n    draw(x)\n    x += dt * 60 * 4"],
        {
            moving("x += 4 * 60 / 144"): "tuned constant",
            moving("x += 4 * dt"): "wrong at 60 Hz too",
            moving("x += {7: 4 / 2.4, 17: 4, 33: 8}.get(round(dt * 1000), 4)"): "tuned to screens",
            moving("x += int(240 * dt + 1e-6)"): "rounded position",
        },
    ),
    "the-accumulator": (
        [BY_THE_CLOCK, loop(test="while buffer >= 1.5 * STEP"), A_STEP_AHEAD],
        {
            loop(test="if buffer >= STEP"): "if for while",
            loop(body="update(STEP); buffer = 0"): "buffer set to zero",
            loop(test="if buffer >= STEP", body="update(STEP); buffer = 0"): "buffer set to zero",
            loop(add="buffer = dt"): "buffer reset on each frame",
            loop(test="if True"): "one update a frame",
            loop(body="update(dt); buffer -= STEP"): "step is dt",
            loop(step="1000 / 60"): "milliseconds",
            loop(test="while buffer >= STEP and n < 2"): "limit too low",
        },
    ),
    "interpolation": (
        [A_STEP_AHEAD, loop(draw="ball.x - (ball.x - old) * (1 - buffer * 60)")],
        {
            loop(): "no interpolation",
            loop("buffer += dt; old = ball.x", body=USE_KEY, draw=BLEND): "previous on each frame",
            loop(draw="ball.x + (old - ball.x) * buffer / STEP"): "reversed blend",
            loop(draw="(old + ball.x) / 2"): "constant blend",
            loop(draw="ball.x + (ball.x - old) * buffer / STEP"): "extrapolation",
            loop("buffer += dt; key += dt", draw="240 * max(key - STEP, 0)"): "ball ignored",
        },
    ),
    "spiral-of-death": (
        [loop("buffer += min(dt, 0.1)"), loop(test=CAPPED, after="buffer %= STEP"), TIME_BUDGET],
        {
            loop("buffer += min(dt, 0.25)"): "spiral",
            loop(test="if buffer >= STEP"): "if for while",
            loop(test="while buffer >= STEP and n < 2"): "limit too low",
            loop(test=CAPPED, draw=BLEND): "blend over 1",
            loop(body="update(buffer); buffer = 0"): "uneven steps",
        },
    ),
    "pauses": (
        [loop("buffer += dt if dt < 0.5 else 0", CAPPED), loop("buffer += min(dt, 0.25)", CAPPED)],
        {
            loop(): "pause in one frame",
            loop(test=CAPPED): "fast forward",
            loop("buffer += dt if dt < 2.5 else 0", CAPPED): "fast forward",
            loop("buffer += min(dt, 0.1)"): "hitch dropped",
            loop(test=CAPPED, after="buffer %= STEP"): "hitch dropped",
            loop("buffer += min(dt, 0.25)"): "spiral",
        },
    ),
    "damping-per-frame": (
        [
            moving("import math; x = 400 - (400 - x) * math.exp(-3.08 * dt)"),
            loop(body="old += (400 - old) * 0.05; buffer -= STEP", draw="old"),
        ],
        {
            moving("x += (400 - x) * 0.021"): "tuned constant",
            moving("x += (400 - x) * 3 * dt"): "wrong on long frames",
            moving("x += (400 - x) * (1 - 0.95**dt)"): "wrong at 60 Hz too",
            moving("x += (400 - x) * 0.05 ** (dt * 60)"): "wrong use of dt",
        },
    ),
    "lost-presses": (
        [
            loop("buffer += dt; key += pressed()", body=USE_KEY, after="").replace(
                "buffer -= STEP", "buffer -= STEP; key = max(key - 1, 0)"
            ),
            loop(
                "buffer += dt; key |= pressed()",
                body="update(STEP, key and not n); buffer -= STEP; n += 1",
                after="key &= not n",
            ),
        ],
        {
            loop(): "no jump",
            loop("buffer += dt; key = pressed()", body=f"{USE_KEY}; key = 0"): "press lost",
            loop(
                "buffer += dt; key |= pressed()", body=f"{USE_KEY}; n = 1", after="key &= not n"
            ): "press doubled",
            loop(body=f"{USE_KEY}; key = 0", after="key |= pressed()"): "press late",
        },
    ),
}


@cache
def exercise(name):
    return course.find(name).exercise


def test_these_are_all_of_the_exercises():
    lessons = [name for name in course.files() if name != "lab"]
    assert [name for name in lessons if exercise(name)] == list(SOLUTIONS)


@pytest.mark.parametrize("name", SOLUTIONS)
def test_every_right_solution_passes(name):
    for code in (exercise(name).solution, *SOLUTIONS[name][0]):
        attempt = exercise(name).attempt(code)
        assert attempt.passed, (code, attempt.error, [each.words for each in attempt.failures])


@pytest.mark.parametrize("name", SOLUTIONS)
def test_each_wrong_solution_fails_with_its_own_hint(name):
    assert exercise(name).attempt(exercise(name).start).failures
    wrong = SOLUTIONS[name][1]
    assert {code: exercise(name).attempt(code).mistake for code in wrong} == wrong


def test_a_failure_names_the_machine_the_frame_and_what_happened():
    first = exercise("the-accumulator").attempt(loop(test="if buffer >= STEP")).failures[0]
    # Each frame of 33.3 ms falls 16.7 ms further behind, and 35 ms are allowed.
    assert (first.play.machine.name, first.frame) == ("30 Hz", 3)
    assert "dt was 33.3 ms, and 1 update ran. The game is 50 ms behind" in first.words


def test_other_code_meets_other_unseen_machines():
    first, again, second = (
        exercise("pauses").draw_machines(random.Random(code)) for code in ("a", "a", "b")
    )
    assert first == again
    assert [a == b for a, b in zip(first, second, strict=True)] == [not m.unseen for m in first]


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("for dt in frames()\n    pass", 1, "SyntaxError"),
        ("for dt in frames():\n    draw(x)", 2, "(on 144 Hz, frame 0): NameError"),
        ("for dt in frames():\n    draw(1 / int(0.03 / dt))", 2, "(on 30 Hz, frame 0): ZeroDiv"),
        ("for dt in frames():\n    draw('far')", 2, "draw() needs a number, not str"),
        ("for dt in frames():\n    draw(float('nan'))", 2, "not a number"),
        ("for dt in frames():\n    ball.x = 3", 2, "only update(step) moves the ball"),
        ("größe", 1, "name 'größe' is not defined"),
        ("draw(1)", 1, "inside the loop"),
        ("\nwhile True: pass", 2, "never ends"),
        ("while 1:\n  try:\n    while 1: pass\n  except BaseException: pass", 3, "never ends"),
        ("def f(): f()\nf()", 1, "RecursionError"),
        ("input()", 1, "EOFError"),
        ("import os\nos._exit(0)", None, "ended its own process"),
        ("", None, "No frame ran"),
        ("for dt in frames():\n    break", None, "nothing ran after frame 0"),
    ],
)
def test_an_error_is_given_at_its_line(code, line, words):
    attempt = exercise("frames-are-not-time").attempt(code)
    assert (attempt.passed, attempt.line) == (False, line)
    assert words in attempt.error


def test_what_is_endless_within_one_line_is_stopped_too(tmp_path, monkeypatch):
    quick = tmp_path / "harness.py"
    quick.write_text(HARNESS.read_text("utf-8").replace("MOST_SECONDS = 4", "MOST_SECONDS = 1"))
    monkeypatch.setattr("loopscope_app.lessons.exercises.playing.HARNESS", quick)
    attempt = exercise("frames-are-not-time").attempt("x = 1\nsum(range(10**15))")
    assert (attempt.line, "never ends" in attempt.error) == (2, True)
    assert not [p for p in psutil.Process().children() if str(quick) in words_of(p)]


def test_printing_is_shown_from_the_first_machine_and_limited():
    printed = exercise("frames-are-not-time").attempt(moving("print(round(dt, 3))")).printed
    assert set(printed.split()[:-1]) == {"0.007"}
    assert len(printed) <= 2000
