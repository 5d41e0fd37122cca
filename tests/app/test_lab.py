from contextlib import suppress

import psutil
import pytest

from loopscope import LoopscopeError
from loopscope_app.lessons import course, lab, progress
from loopscope_app.lessons.marking import mark
from user import until

STARS = ("self.y += 2.5", "self.y += 150 * dt")
BOAT = ("* 0.08", "* (1 - 0.92 ** (dt * 60))")
TIMER = ("self.star_timer += 1", "self.star_timer += dt * 60")


def edit(*changes):
    copy = lab.hand_out()
    text = copy.read_text("utf-8")
    for old, new in changes:
        assert text.count(old) == 1
        text = text.replace(old, new)
    copy.write_text(text, "utf-8")
    return copy


def line_of(words):
    text = lab.ORIGINAL.read_text("utf-8")
    return text.count("\n", 0, text.index(words)) + 1


def games():
    """The command of each run of the game that is going on."""
    commands = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            commands.append(child.cmdline())
    return [command for command in commands if "starfall.py" in command]


@pytest.fixture
def student(user):
    user.window.lessons.go_to("lab")
    user.sees("Lesson 16 of 16")
    yield user
    user.leave()
    until(lambda: not games())


def test_the_students_copy_is_never_replaced_but_comes_back_if_deleted():
    edit(STARS)
    assert STARS[1] in lab.hand_out().read_text("utf-8")
    lab.students_copy().unlink()
    assert lab.hand_out().read_bytes() == lab.ORIGINAL.read_bytes()


def test_the_lab_is_passed_one_fault_at_a_time(student):
    student.sees(str(lab.students_copy()))
    student.click("Mark it")
    student.sees("3 lines are left")
    student.sees("144 Hz: differs")
    for old, _ in (STARS, BOAT, TIMER):
        student.sees(f"starfall.py:{line_of(old)}")
    student.click("Hint")

    student.click("Lesson: Damping per frame")
    student.sees("Lesson 13 of 16")
    student.window.lessons.go_to("16")
    student.sees("3 lines are left")

    edit(STARS, BOAT, TIMER)
    student.click("Mark it")
    student.sees("Passed")
    student.sees("Fixed since last time: ")
    record = progress.load().lessons["lab"]
    assert record.tasks["lab"] == progress.Task("solved", attempts=2, hints=1)
    assert STARS[1] in record.passing_code
    student.click("Finish")
    assert student.session.live
    assert student.window.toolbar.isVisible()


def test_show_me_gives_a_patch_and_changes_no_file(student):
    before = edit(BOAT, TIMER).read_bytes()
    student.click("Show me")
    patch = until(lambda: student.settle().all("Code"))[0].toPlainText()
    assert f"-        {STARS[0]}" in patch
    assert lab.students_copy().read_bytes() == before
    assert progress.statuses() == {"lab": "shown"}


def test_a_line_cannot_be_hidden_from_the_marking():
    with pytest.raises(LoopscopeError, match=f"starfall.py:{line_of(STARS[0])}: the lab checks"):
        mark(edit((STARS[0], f"{STARS[0]}  # loopscope: ignore")))


def test_fixed_steps_pass_too():
    assert mark(edit(('Runner("variable", max_frame_delta=100)', 'Runner("accumulator")'))).passed


@pytest.mark.parametrize(
    ("changes", "complaints"),
    [
        ([("game.update(ms / 1000)", "None")], ["Star.y never changed", "Boat.x never changed"]),
        (
            [
                (STARS[0], "self.y += 2.5 * dt"),
                ("* 0.08", "* 1"),
                (TIMER[0], "self.star_timer += dt * 20"),
            ],
            ["0.02× that", "The boat", "must come as often"],
        ),
        ([(STARS[0], "self.y += oops")], [f"crashes at line {line_of(STARS[0])}: NameError"]),
    ],
)
def test_a_game_that_is_stopped_or_changed_has_not_passed(changes, complaints):
    marks = mark(edit(*changes))
    assert not marks.passed
    for complaint, said in zip(complaints, marks.changed, strict=True):
        assert complaint in said


def test_a_typing_mistake_is_named_by_line_when_playing_and_when_marking(student):
    edit((STARS[0], "self.y += oops"))
    student.click("Play at 144 Hz")
    student.sees(f"line {line_of(STARS[0])}, in update: NameError")
    edit(("+= oops", "+= = 1"))
    student.click("Mark it")
    student.sees("It could not be marked")
    student.sees(f"starfall.py:{line_of(STARS[0])}")


def test_cancelling_and_leaving_end_every_run_of_the_game(student):
    student.click("Mark it")
    until(games)
    student.click("Cancel")
    until(lambda: not games())
    assert student.find("Mark it").isEnabled()
    student.click("Play at 30 Hz")
    student.click("Play at 60 Hz")
    until(lambda: [command[-1] for command in games()] == ["60"])
    student.click("Leave")
    assert not games()
    assert not course.completed()


def test_closing_the_window_ends_the_game(student):
    student.click("Play at 30 Hz")
    until(games)
    student.leave()
    assert not games()


def test_a_folder_that_cannot_be_made_is_reported(user):
    folder = lab.students_copy().parent
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.write_text("a file in its place")
    user.window.lessons.go_to("lab")
    user.sees(f"{lab.students_copy()}: ")
