"""The lessons' texts and goals, and the reading of lesson files."""

import random
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from loopscope import FileError, LoopscopeError, Tape, diagnose, examine
from loopscope.check.faults import KINDS
from loopscope_app.lessons import course, screen

# What each lesson tells the student, worked out apart from the code that fills it in.
CLAIMS = {
    "frames-are-not-time": ["144 Hz | 2.40×", "30 Hz | 0.50×", "none in 58%"],
    "sleeping-is-not-pacing": ["speed of 0.75×", "row B: 20.0 a second"],
    "multiplying-by-dt": ["reaches 159 px", "reaches 140 px", "50 ms in A", "runs at 0.50×"],
    "the-accumulator": ["now 155 px high", "are 153 px high"],
    "beats": ["17% of frames", "error is 5.", "60 Hz | 0.00 ms"],
    "sixty-on-sixty": ["And 23% run two"],
    "interpolation": ["still on 73%", "is 0.00 ms", "50 ms at 20 updates", "20 ms at the 50"],
    "spiral-of-death": ["up to 30 updates", "draws 15.", "at 0.75×"],
    "pauses": ["reaches 6.2", "with 5 updates", "2,900 ms of lost"],
    "smoothing-has-a-price": ["rises to 1.9", "runs at 0.98×"],
    "cap-the-drawing": ["a group of 4", "only 16.0 fps"],
    "mystery": ["which is 12.0 fps", "speed is 0.20×"],
    # A throw of 0.49 px/ms slides 0.49 × frame × (1 + 0.96) / 2 / 0.04.
    "damping-per-frame": ["slides 200 px, to", "it slides 397 px", "up to 25 px"],
    "lost-presses": ["58% of its frames", "13 of 24 presses", "24 of 24 presses", "Now 0 of 24"],
    "frames-made-and-shown": ["says 90.0 fps", "33% of them", "of 5.56 ms", "50% of"],
}
GUESSED = {
    "frames-are-not-time": 144 / 60,
    "sleeping-is-not-pacing": 60 / 4,
    "sixty-on-sixty": 0.25,
    "spiral-of-death": 2.8,
    "damping-per-frame": 83,
}


@cache
def filled(name):
    return course.find(name).filled()


def words(lesson):
    texts = [text for step in lesson.steps for text in (step.text, *step.hints)]
    texts += [lesson.question.text, *(option.reply for option in lesson.question.options)]
    return " ".join(" ".join(texts).replace("*", "").split())


def met(lesson, setup):
    return all(check.met for check in lesson.check(setup))


def test_the_lessons_keep_their_order_and_end_with_the_lab():
    assert list(course.files()) == [*CLAIMS, "lab"]


def test_every_kind_of_fault_that_a_check_finds_has_a_lesson():
    assert {kind.lesson for kind in KINDS.values()} - {None} <= set(CLAIMS)


@pytest.mark.parametrize(("cap", "fault"), [(90, "dropped-frames"), (50, "display-judder")])
def test_a_finding_links_to_the_lesson_that_shows_it(cap, fault):
    made = course.find("15").start.changed({"frame_cap": cap}).run(None).tape
    capture = examine(Tape(made.deltas, display=made.display))
    assert {each.id: each.lesson for each in diagnose(capture)}[fault] == "frames-made-and-shown"


@pytest.mark.parametrize("cap", [24, 50, 60, 61, 90, 144, 1000])
def test_a_screen_shows_the_newest_frame_at_each_refresh(cap):
    trace = course.find("15").start.changed({"frame_cap": cap}).run(None)
    refreshes = (np.arange(-1, 190) + screen.PHASE) * 1000 / 60
    newest = np.searchsorted(np.arange(1, len(trace) + 1) * 1000 / cap, refreshes) - 1
    assert set(np.flatnonzero(trace.drawn)) == set(newest) - {-1}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_goal_is_unmet_at_the_start_and_met_by_the_controls(name):
    lesson = filled(name)
    assert not met(lesson, lesson.start)
    assert met(lesson, lesson.solved)
    assert set(lesson.solution) <= set(lesson.controls)


@pytest.mark.parametrize("name", CLAIMS)
def test_the_figures_in_the_text_are_the_simulations(name):
    text = words(filled(name))
    assert "{{" not in text
    for claim in CLAIMS[name]:
        assert claim in text


@pytest.mark.parametrize("name", CLAIMS)
def test_a_prediction_is_a_real_question(name):
    lesson = filled(name)
    question, (asking, answering, *_) = lesson.question, lesson.steps
    assert all(option.reply for option in question.options)
    if guess := question.guess:
        assert question.result == pytest.approx(GUESSED[name], rel=0.05)
        assert not question.guessed((guess.min + guess.max) / 2).right
        for usual in (option for option in question.options if not option.right):
            assert question.guessed(float(usual.text))[1:] == (False, usual.reply)
        assert question.guessed(question.result + guess.within / 2).right
    else:
        assert not any(re.search(r"\d", option.text) for option in question.options if option.right)
    assert not lesson.plots_for(asking)
    assert lesson.setup_for(asking) != lesson.setup_for(answering) or lesson.plots_for(answering)


@pytest.mark.parametrize("name", CLAIMS)
def test_a_step_shows_each_plot_that_it_names(name):
    lesson = course.find(name)
    replies = " ".join(option.reply for option in lesson.question.options)
    for step in lesson.steps:
        text = replies if step.kind == "answer" else step.text
        assert set(re.findall(r"{{plot (\w+)}}", text)) <= set(lesson.plots_for(step)), step
        assert step.kind != "run" or step.view.point


@pytest.mark.parametrize("name", CLAIMS)
def test_the_code_is_in_either_language_and_follows_the_controls(name):
    lesson = filled(name)
    assert lesson.listing.languages == ["python", "js"]
    for language in lesson.listing.languages:
        before, after = (lesson.listing.text(s, language) for s in (lesson.start, lesson.solved))
        assert before != after
        assert "$" not in before + after
    compile(lesson.listing.text(lesson.solved, "python"), name, "exec")


@pytest.mark.parametrize(
    ("name", "changes", "passes"),
    [
        ("frames-are-not-time", {"policy": "throttle"}, False),
        ("sleeping-is-not-pacing", {"max_fps": 24}, False),
        ("multiplying-by-dt", {"max_frame_delta": 20}, False),
        ("multiplying-by-dt", {"max_frame_delta": 1000 / 30}, False),
        ("the-accumulator", {"policy": "accumulator"}, False),
        ("beats", {"delta": "180Hz"}, True),
        ("beats", {"delta": "1000Hz"}, False),
        ("interpolation", {"interpolate": True}, False),
        ("spiral-of-death", {"max_frame_delta": 50}, True),
        ("spiral-of-death", {"max_updates": 1}, False),
        ("pauses", {"max_frame_delta": 20}, False),
        ("smoothing-has-a-price", {"frame_delta_smoothing": False}, False),
        ("cap-the-drawing", {"hz": 1000}, False),
        ("cap-the-drawing", {"hz": 60, "max_fps": None}, False),
        ("mystery", {"max_updates": 64}, False),
        ("damping-per-frame", {"keep": 0.983}, False),
        ("lost-presses", {"delta": "144Hz"}, False),
        ("frames-made-and-shown", {"frame_cap": None}, True),
        ("frames-made-and-shown", {"frame_cap": 120}, False),
    ],
)
def test_other_answers_are_judged_on_their_merits(name, changes, passes):
    lesson = filled(name)
    assert met(lesson, lesson.start.changed(changes)) == passes


def test_the_teachers_page_has_an_exercise_that_works(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text("utf-8")
    (tmp_path / "own.md").write_text(re.search(r"```md\n(.*?)```", page, re.DOTALL)[1], "utf-8")
    exercise = course.find(str(tmp_path / "own.md")).filled().exercise
    assert exercise.attempt(exercise.start).failures
    assert exercise.attempt(exercise.solution).passed


OWN = """+++
plots = ["speed"]
controls = ["hz"]

[start]
policy = "per-frame"
hz = 30

[goal]
speed = { min = 0.9 }

[solution]
hz = 60

[[show.run]]
dots = false

[[show.run]]
point = "speed"

[exercise]
start = '''
for dt in frames():
    draw(0)
'''
solution = "pass"
machines = { "mine" = { hz = 50 } }

[exercise.unseen]
"a" = { hz = 70 }
"b" = { hz = [20, 25] }

[exercise.goal]
judder = { max = 1 }
+++

# Mine

It runs at {{speed}}.

## Predict

- [ ] Fast
- [x] Slow

## Run

First.

## Run

| Screen | Speed |
|---|---|
| 90 Hz | {{speed | hz=90}} |

## Write

## Change

Move the {{control hz}}.

## Code

```python hz=30
wait($hz)
```

## Why
"""


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('["speed"]', '["sped"]', "'sped' is not one of"),
        ('["hz"]', '["hurts"]', "no setting 'hurts'"),
        ("controls", "knobs", "unknown field `knobs`"),
        ('"per-frame"', '"nope"', "no policy 'nope'"),
        ("hz = 30", "hz = 30 30", "Expected newline"),
        ("hz = 30", "hz = -1", "from 1 to 1000"),
        ("speed = {", "haste = {", "'haste' is not one of"),
        ("min = 0.9", "least = 0.9", "unknown field `least`"),
        ("hz = 60", "hz = \"__import__('os')\"", "must be a number"),
        ('point = "speed"', 'point = "buffer"', "'buffer' is not one of stage, dots, speed"),
        ('point = "speed"', "point = 3", "Expected `str`"),
        ("draw(0)", "draw(0", "never closed"),
        ("[20, 25]", "[20, 2500]", "from 1 to 1000"),
        ("hz = 70", "hurts = 70", "a device has no 'hurts'"),
        ("judder = {", "shake = {", "'shake' is not one of"),
        ("{{speed}}", "{{speed.__class__}}", "no figure"),
        ("{{speed}}", "{{speed | hz=0}}", "from 1 to 1000"),
        ("- [ ] Fast", "- [2] Fast", "a space or an x"),
        ("| 90 Hz |", "| 90 | Hz |", "heading has 2 cells, and this row 3"),
        ("|---|---|", "|---|", "heading has 2 cells, and this row 1"),
        ("hz=90", "hurts=90", "no setting 'hurts'"),
        ("{{control hz}}", "{{control jitter}}", "no control 'jitter'"),
        ("python hz=30", "python hz=fast", "must be a number"),
        ("## Change", "## Chnage", "the sections are"),
        ("+++\nplots", "plots", "begins with its set-up"),
    ],
)
def test_a_mistake_is_reported_by_line(tmp_path, right, wrong, cause):
    (path := tmp_path / "own.md").write_text(OWN.replace(right, wrong))
    line = OWN.count("\n", 0, OWN.index(right)) + 1
    with pytest.raises(FileError, match=rf"own.md: line {line}: .*{re.escape(cause)}"):
        course.find(str(path))


def test_any_damaged_lesson_works_or_is_refused_in_one_line(tmp_path):
    rng, path, refused = random.Random(7), tmp_path / "fuzz.md", 0
    texts = [file.read_text("utf-8") for name, file in course.files().items() if name != "lab"]
    junk = [
        "",
        "0",
        "-1",
        "1e999",
        "nan",
        "true",
        '"x"',
        "[]",
        "{}",
        "[[",
        "\n",
        "#",
        "{{",
        "\0",
        "9" * 5000,
    ]
    for _ in range(120):
        pieces = re.split(r"(\W)", rng.choice(texts))
        for _ in range(rng.randint(1, 2)):
            pieces[rng.randrange(len(pieces) // rng.choice([1, 4]))] = rng.choice(junk)
        path.write_text("".join(pieces), "utf-8")
        try:
            lesson = course.find(str(path)).filled()
            assert lesson.check(lesson.start)
            assert all(lesson.setup_for(step) for step in lesson.steps)
        except LoopscopeError as error:
            assert "\n" not in str(error)
            refused += 1
    assert 0 < refused < 120
