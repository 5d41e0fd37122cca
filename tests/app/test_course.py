"""Taking the course in the window: progress, presenting, handing in and collecting."""

import csv
import io
import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from loopscope import FileError
from loopscope_app.lessons import course, hand_in, progress
from loopscope_app.lessons.progress import Prediction, Record, Task
from loopscope_app.ui.lessons.results import ClassDialog
from user import cli, until

BY_TIME = "x = 0\nfor dt in frames():\n    x += 240 * dt\n    draw(x)"


def begin(user, name, kind="predict"):
    before = user.window.lessons.current
    user.window.lessons.go_to(name)
    until(lambda: user.window.lessons.current is not before)
    page = user.window.lessons.current
    page.go([step.kind for step in page.lesson.steps].index(kind))
    user.settle()
    return page


def run(user, page, code):
    page.panel.editor.replace_all(code)
    user.click("Run")
    user.settle()


def record(name):
    return progress.load().lessons[name]


def test_a_lesson_is_solved_by_predicting_writing_and_changing(user):
    page = begin(user, "1")
    assert len(user.session.runs) == 1
    assert not user.window.toolbar.isVisible()
    user.press("PgDown")
    assert page.index == 0
    line = user.find("Your guess")
    QTest.mouseClick(line, Qt.MouseButton.LeftButton, pos=QPoint(line.width() // 4 + 5, 30))
    user.click("That is my guess")
    user.sees("✗ You said: 1.00×")
    user.sees("nothing in this game looks at a clock")
    assert len(user.settle().session.runs) == 3

    user.press("PgDown", "PgDown", "PgDown", "PgDown")
    assert (page.panel.step.kind, page.panel.attempt) == ("write", None)
    run(user, page, BY_TIME.replace("240", "4"))
    user.sees("Fails on 7 of 7 machines")
    user.sees("It is wrong at 60")
    frame = page.panel.attempt.failures[0].frame
    user.click(f"Go to frame {frame}")
    assert user.session.frame == frame
    run(user, page, BY_TIME.replace("draw", "drew"))
    assert page.panel.editor.error_line == 4
    user.click("Hint")
    assert not user.find("Next").isEnabled()
    run(user, page, BY_TIME)
    user.sees("Passed on all 7 machines")
    assert all(page.display.stage.pictures())

    user.click("Next")
    user.choose("language", "js")
    user.choose("policy", "accumulator")
    assert "updatesDue" in user.find("Code").toPlainText()
    user.sees("✓ Solved")
    done = record("frames-are-not-time")
    assert (done.status, done.prediction.answer, done.passing_code) == ("solved", "1.00×", BY_TIME)
    assert done.tasks == {
        "write": Task("solved", 3, 1, ["wrong at 60 Hz too"]),
        "change": Task("solved", 1),
    }
    assert progress.load().language == "js"
    user.click("Leave")
    assert user.session.live
    assert user.window.toolbar.isVisible()


def test_options_are_shuffled_and_only_the_first_prediction_counts(user):
    page, orders = begin(user, "5"), set()
    for _ in range(30):
        page.go(0)
        orders.add([option.right for option in page.panel.options].index(True))
    assert orders == {0, 1, 2}
    user.click("Each frame moves five sixths as far")
    user.sees("That needs a fraction of an update")
    user.click("Back")
    user.click("Every sixth frame does not move at all")
    user.sees("✓ Right")
    assert record("beats").prediction.right is False


def test_copying_what_was_shown_is_not_solving_and_the_students_code_stays(user):
    page = begin(user, "1", "write")
    page.panel.editor.replace_all("# mine")
    user.click("Show me")
    assert page.panel.attempt is None
    user.click("Show me")
    assert user.find("Your code").toPlainText() == "# mine"
    run(user, page, page.lesson.exercise.solution)
    user.sees("Shown, not solved")
    assert record("frames-are-not-time").tasks["write"].result == "shown"


def test_a_later_exercise_starts_from_the_students_own_loop_and_gives_none_away(user):
    page = begin(user, "spiral-of-death", "write")
    assert not user.all("Your code")
    user.click("Write it first")
    user.sees("Lesson 4")
    page = begin(user, "the-accumulator", "write")
    run(user, page, own := page.lesson.exercise.solution.replace("buffer", "piggy_bank"))
    assert begin(user, "spiral-of-death", "write").panel.editor.toPlainText() == own


def test_a_ready_made_loop_counts_as_shown_for_the_exercise_that_it_answers(user):
    begin(user, "pauses", "write")
    user.click("Use a ready-made loop")
    assert "while buffer" in user.find("Your code").toPlainText()
    earlier = record("the-accumulator")
    assert (earlier.tasks["write"].result, earlier.status) == ("shown", "started")


def test_what_was_typed_outlasts_the_window(new_user):
    begin(first := new_user(), "1", "write")
    editor = first.find("Your code")
    editor.selectAll()
    QTest.keyClicks(editor, "if late:")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QTest.keyClicks(editor, "hurry = 0 + 1")  # each of l, h, r, 0 and + is a key of the dashboard
    first.leave()
    assert (
        begin(new_user(), "1", "write").panel.editor.toPlainText() == "if late:\n    hurry = 0 + 1"
    )


def test_a_clicker_presents_the_whole_course_and_every_step_fits(user):
    begin(user, "1")
    user.press("F5")
    assert user.window.isFullScreen()
    assert not any(bar.isVisible() for bar in (user.window.menus, user.window.toolbar))
    user.window.setWindowState(Qt.WindowState.WindowNoState)
    height = user.window.screen().size().height()
    user.window.resize(width := height * 16 // 9, height)
    while (page := user.settle().window.lessons.current).lesson.name != "lab":
        panel, step = page.panel, page.panel.step
        assert page.width() == width
        if step.kind != "write":
            assert all(page.display.stage.pictures())
            assert set(page.display.plots.lanes) == set(page.lesson.plots_for(step))
            assert panel.heightForWidth(panel.width()) <= panel.parentWidget().height()
            assert panel.prose.fontInfo().pixelSize() >= height // 40
        user.press("PgDown")
    assert set(progress.statuses().values()) == {"shown"}
    assert len(course.completed()) == 15
    user.press("Esc")
    assert user.window.menus.isVisible()


# As version 0.2 took it.
OWN = """+++
plots = ["speed"]
controls = ["hz"]
scenes = ["jump", "spring"]
findings = true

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

## Code

```js
wait($ms);
```

## Why

Because.
"""


def test_an_earlier_lesson_file_opens_and_its_markup_stays_text(user, tmp_path):
    (tmp_path / "own.md").write_text(OWN, "utf-16", newline="\r\n")
    page = begin(user, str(tmp_path / "own.md"))
    user.sees("It runs at 0.50×. &lt;img")
    assert "<img" not in user.text()
    user.click("Slow")
    user.click("Next")
    user.choose("scene", "spring")
    assert user.find("Code").toPlainText() == "wait($ms);"
    user.session.set({"hz": 60})
    user.sees("✓ Solved")
    assert page.display.stage.dots
    assert list(hand_in.write(tmp_path / "out.json", "Al").lessons) == ["Mine <script>"]


def test_earlier_progress_is_kept_and_not_called_solved(home):
    home.mkdir()
    (old := home / "lessons-done.txt").write_text(text := "frames-are-not-time\nbeats\n/a/b.md\n")
    assert course.next_up() == "sleeping-is-not-pacing"
    with progress.editing() as student:
        student.lessons["beats"].tasks["change"] = Task("solved")
    lines = cli("lesson", "--list").stdout.splitlines()
    assert [line.split()[-1] for line in lines if line.endswith(")")] == ["(done)", "(solved)"]
    assert (len(lines), old.read_text()) == (16, text)


def test_a_damaged_progress_file_is_named_and_left_alone(user, home):
    home.mkdir(exist_ok=True)
    (path := home / "lessons.json").write_text(text := '{"lessons": {"beats": {"code": "mine')
    begin(user, "5")
    user.click("Each frame moves five sixths as far")
    user.sees("✗ You said")
    assert "Progress is not saved" in user.text()
    assert path.read_text() == text
    with pytest.raises(FileError, match=r"lessons\.json: it is cut short"):
        progress.load()


def a_class(folder, trap):
    """Three hand-ins, one of which would do harm if its text were obeyed."""
    (folder / "late").mkdir(parents=True)
    for file, name, answer, task in (
        ("b.json", "Zoë, the second", "Slower", Task("solved", 3, 1, ["if for while"])),
        ("late/a.json", "=1+1", "Slower", Task("shown", 2, 2, ["if for while", "spiral"])),
        ("c.json", "<b>Cy", "Faster", Task("", 1)),
    ):
        with progress.editing() as student:
            student.lessons["pauses"] = Record(
                "Pauses",
                Prediction("How fast?", answer, answer == "Faster"),
                {"write": task},
                code=f"open({str(trap)!r}, 'w')",
            )
        hand_in.write(folder / file, name)
    (folder / "essay.txt").write_text("My essay")
    (folder / "cut.json").write_bytes((folder / "b.json").read_bytes()[:90])


def test_collecting_gives_a_row_for_each_student_and_names_what_it_skips(tmp_path):
    a_class(tmp_path / "class", trap := tmp_path / "trap")
    done = cli("lesson", "--collect", tmp_path / "class", encoding="utf-8")
    columns = ("name", "solved", "shown", "predicted right", "hints", "attempts", "pauses", "file")
    assert [[row[c] for c in columns] for row in csv.DictReader(io.StringIO(done.stdout))] == [
        ["<b>Cy", "0", "0", "1", "0", "1", "started", "c.json"],
        ["'=1+1", "0", "1", "0", "2", "2", "shown", "late/a.json"],
        ["Zoë, the second", "1", "0", "0", "1", "3", "solved", "b.json"],
    ]
    cut, essay = done.stderr.splitlines()
    assert "cut.json: it is damaged" in cut
    assert "essay.txt: it is not a hand-in" in essay
    assert not trap.exists()


def test_the_window_shows_the_class_and_what_it_got_wrong(user, tmp_path):
    a_class(tmp_path / "class", tmp_path / "trap")
    user.window.lessons.collect(str(tmp_path / "class"))
    dialog = until(lambda: user.settle().window.findChild(ClassDialog))
    assert [dialog.students.item(row, 0).text() for row in (0, 1)] == ["<b>Cy", "=1+1"]
    assert [dialog.questions.item(0, x).text() for x in (1, 2, 3)] == [
        "How fast?",
        "2 of 3",
        "Slower",
    ]
    dialog.students.setCurrentCell(1, 0)
    assert "write: shown; attempts: 2" in dialog.details.toPlainText()
    assert "open(" in dialog.details.toPlainText()
    assert hand_in.collect(tmp_path / "class").mistakes()[0][:4] == ("pauses", "if for while", 2, 3)


def test_handing_in_takes_the_typed_name_and_replaces_no_file(user, tmp_path):
    cli("lesson", "--hand-in", out := tmp_path / "out.json", input="Ada L\n")
    assert "exists already" in cli("lesson", "--hand-in", out, "--name", "Bo", status=2).stderr
    assert json.loads(out.read_text())["name"] == "Ada L"
    begin(user, "5")
    user.will_answer("Bo", other := tmp_path / "other.json")
    user.click("Hand in…")
    assert hand_in.read(other).name == "Bo"
