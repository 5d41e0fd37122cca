import random
import re
from typing import get_args

import numpy as np
import pytest
from loopscope.check.runs import Kind
from PySide6.QtWidgets import QApplication

from loopscope import FileError, LoopscopeError, Tape, diagnose, examine
from loopscope.check.result import CheckFinding
from loopscope_app.lessons import course, screen
from loopscope_app.ui import theme
from user import cli, until

# What each lesson tells the student, worked out apart from the code that fills it in.
CLAIMS = {
    "frames-are-not-time": ["2.40× at 144 Hz", "1.00× at 60 Hz", "0.50× at 30 Hz", "none on 58%"],
    "sleeping-is-not-pacing": ["Only 15.0 a second", "manage 20.0 a second", "one: 20.0 a second"],
    "multiplying-by-dt": ["159 px high", "Lower: 140 px", "each step is 50 ms", "runs at 0.40×"],
    "the-accumulator": ["Both jumps are 155 px"],
    "beats": ["On 17% of frames", "of 5.", "leave 59%"],
    "sixty-on-sixty": ["24% stand still, 23% jump"],
    "interpolation": ["still on 73%", "is 0.00 ms", "step behind, 50 ms", "that is 17 ms"],
    "spiral-of-death": ["up to 25 updates", "draws 30.0 fps", "slow motion at 0.50×"],
    "pauses": ["at 6.2", "at 5 updates a frame", "2,900 ms are lost"],
    "smoothing-has-a-price": ["up to 1.9", "run at 0.98×"],
    "cap-the-drawing": ["bursts of 4", "only 16.0 fps"],
    "mystery": ["come at 12.0 fps", "speed is 0.20×"],
    # A throw of 0.49 px/ms slides 0.49 × frame × (1 + 0.96) / 2 / 0.04.
    "damping-per-frame": ["83 px at 144 Hz", "slides 200 px on each", "only 25 px", "by 60 px"],
    "lost-presses": ["58% of frames", "13 of 24 presses", "24 of 24 presses count", "0 of 24 are"],
    "frames-made-and-shown": ["says 90.0 fps", "33% are", "60.0 fps are", "of 5.56 ms", "50% of"],
}


def words(lesson):
    return " ".join(" ".join([*lesson.sections.values(), *lesson.options]).replace("*", "").split())


def met(lesson, setup):
    return all(check.met for check in lesson.check(setup))


def test_the_lessons_keep_their_order_and_end_with_the_lab():
    assert list(course.files()) == [*CLAIMS, "lab"]


def test_progress_saved_before_the_later_lessons_goes_on_with_them():
    for name in list(CLAIMS)[:12]:
        course.complete(name)
    assert course.next_up() == course.find("13").name == "damping-per-frame"


@pytest.mark.parametrize(("cap", "fault"), [(90, "dropped-frames"), (50, "display-judder")])
def test_a_finding_links_to_the_lesson_that_shows_it(cap, fault):
    made = course.find("15").start.changed({"frame_cap": cap}).run(None).tape
    capture = examine(Tape(made.deltas, display=made.display))
    assert {each.id: each.lesson for each in diagnose(capture)}[fault] == "frames-made-and-shown"


def test_every_kind_of_fault_that_a_check_finds_has_a_lesson():
    for kind in set(get_args(Kind)) - {"crash"}:
        assert CheckFinding(kind, "error", [], None, None, None, "", None).lesson in CLAIMS


@pytest.mark.parametrize("cap", [24, 50, 60, 61, 90, 144, 1000])
def test_a_screen_shows_the_newest_frame_at_each_refresh(cap):
    trace = course.find("15").start.changed({"frame_cap": cap}).run(None)
    refreshes = (np.arange(-1, 190) + screen.PHASE) * 1000 / 60
    newest = np.searchsorted(np.arange(1, len(trace) + 1) * 1000 / cap, refreshes) - 1
    assert set(np.flatnonzero(trace.drawn)) == set(newest) - {-1}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_goal_is_unmet_at_the_start_and_met_by_one_control(name):
    lesson = course.find(name)
    assert not met(lesson, lesson.start)
    assert met(lesson, lesson.solved)
    (changed,) = lesson.solution
    assert changed in lesson.controls
    assert all(lesson.sections.values())


@pytest.mark.parametrize("name", CLAIMS)
def test_the_figures_in_the_text_are_the_simulations(name):
    text = words(course.find(name).filled())
    assert "{{" not in text
    for claim in CLAIMS[name]:
        assert claim in text


@pytest.mark.parametrize(
    ("name", "changes", "passes"),
    [
        ("frames-are-not-time", {"policy": "throttle"}, False),
        ("the-accumulator", {"policy": "per-frame"}, False),
        ("beats", {"delta": "60Hz"}, True),
        ("beats", {"delta": "90Hz"}, False),
        ("spiral-of-death", {"max_updates": 2}, True),
        ("smoothing-has-a-price", {"frame_delta_smoothing": False}, True),
        ("cap-the-drawing", {"hz": 60, "max_fps": None}, False),
        ("mystery", {"max_updates": 64}, False),
        ("damping-per-frame", {"keep": 0.983}, False),
        ("damping-per-frame", {"keep": 0.9, "keep_by_time": True}, False),
        ("damping-per-frame", {"policy": "accumulator"}, True),
        ("lost-presses", {"delta": "144Hz"}, False),
        ("lost-presses", {"delta": "30Hz"}, False),
        ("frames-made-and-shown", {"frame_cap": None}, True),
        ("frames-made-and-shown", {"frame_cap": 120}, False),
        ("frames-made-and-shown", {"frame_cap": 30}, False),
    ],
)
def test_other_answers_are_judged_on_their_merits(name, changes, passes):
    lesson = course.find(name)
    assert met(lesson, lesson.start.changed(changes)) == passes


def test_the_whole_course_can_be_taken_in_the_window(user):
    user.press("Ctrl+L")
    for name in CLAIMS:
        user.sees(course.titles()[name])
        panel = user.settle().window.lessons.panel
        assert not user.window.plots.isVisible()
        assert all(user.window.stage.pictures())
        panel.options[panel.lesson.answer].click()
        user.sees("✗")
        assert set(user.window.plots.lanes) == set(panel.lesson.plots)
        assert user.view.span.length == pytest.approx(
            1000 * panel.lesson.zoom if panel.lesson.zoom else user.view.bounds.length
        )
        assert name not in course.completed()
        user.click("Show me")
        until(lambda panel=panel: panel.met)
        user.click("Next lesson")
    assert course.completed() == set(CLAIMS)
    user.sees("Lab: mend a real game")
    user.click("Leave")
    assert user.session.live
    assert user.window.sidebar.isVisible()


def test_the_spiral_is_taught_by_keyboard_in_presentation_mode(user):
    usual = QApplication.font().pointSizeF()
    user.window.lessons.go_to("8")
    user.sees("Lesson 8")
    user.press("F5", "Space")
    user.sees("Not quite")
    assert QApplication.font().pointSizeF() > usual
    assert user.window.transport.rate < 1
    user.press(*["Left"] * 6)
    user.sees("No limit can bring back")
    assert theme.now.colour("speed").name() in user.text()
    assert (user.window.width(), user.window.height()) == (1280, 720)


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
+++

# Mine <script>

It runs at {{speed}}. <img src="x"> ![y](y.png)

## Predict

- [ ] Fast
- [x] Slow

## Change

Speed it up.

## Why

Because.
"""


def test_a_teachers_own_lesson_opens_and_its_markup_stays_text(user, tmp_path):
    (tmp_path / "own.md").write_text(OWN, "utf-16", newline="\r\n")
    user.window.lessons.go_to(str(tmp_path / "own.md"))
    user.sees("It runs at 0.50×. &lt;img")
    assert "<img" not in user.text()


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ('["speed"]', '["sped"]', 2, "'sped' is not one of"),
        ('["hz"]', '["hurts"]', 3, "no setting 'hurts'"),
        ("controls", "knobs", 3, "unknown field `knobs`"),
        ('"per-frame"', '"nope"', 6, "no policy 'nope'"),
        ("hz = 30", "hz = 30 30", 7, "Expected newline"),
        ("hz = 30", "hz = -1", 7, "from 1 to 1000"),
        ("speed = {", "haste = {", 10, "'haste' is not one of"),
        ("hz = 60", "hz = \"__import__('os')\"", 13, "must be a number"),
        ("{{speed}}", "{{speed.__class__}}", 18, "no figure"),
        ("{{speed}}", "{{speed | hz=0}}", 18, "from 1 to 1000"),
        ("[x]", "[ ]", 20, "the right one"),
        ("## Change", "## Chnage", 25, "the sections are"),
        ("+++\nplots", "plots", 1, "begins with its set-up"),
    ],
)
def test_a_mistake_is_reported_by_line(tmp_path, right, wrong, line, cause):
    (path := tmp_path / "own.md").write_text(OWN.replace(right, wrong))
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
    for _ in range(250):
        pieces = re.split(r"(\W)", rng.choice(texts))
        for _ in range(rng.randint(1, 2)):
            pieces[rng.randrange(len(pieces) // rng.choice([1, 4]))] = rng.choice(junk)
        path.write_text("".join(pieces), "utf-8")
        try:
            lesson = course.find(str(path)).filled()
            assert lesson.check(lesson.start)
        except LoopscopeError as error:
            assert "\n" not in str(error)
            refused += 1
    assert 0 < refused < 250


def test_the_list_shows_progress():
    course.complete("beats")
    lines = cli("lesson", "--list").stdout.splitlines()
    assert [line.split()[1] for line in lines if "(done)" in line] == ["beats"]
    assert len(lines) == 16
