"""A real game, checked through the real window."""

import sys

import psutil
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from deltas import even
from loopscope import Loop, Tape, save
from loopscope.hosts.protocol import Abilities
from loopscope.tapes.events import TapeEvent
from loopscope_app.model.my_game import MyGame
from loopscope_app.ui.check.curves import value_at
from loopscope_app.ui.fix.dialog import FixDialog
from loopscope_app.ui.fix.tuning import show_loop_patch
from processes import is_alive
from user import LEFT, until

GAME = """\
import pygame

screen = pygame.display.set_mode((320, 100))
clock = pygame.time.Clock()
x = 0.0
while True:
    dt = clock.tick() / 1000
    x += 0.5  # <b>fault</b>
    screen.fill("black")
    pygame.draw.circle(screen, "white", (x, 50), 9)
    pygame.display.flip()
"""
PAGE = """\
<canvas></canvas><script>
const context = document.querySelector("canvas").getContext("2d");
const ball = { x: 0 };
(function frame() {
  ball.x += 0.5;
  context.clearRect(0, 0, 300, 150);
  context.fillRect(ball.x, 50, 20, 20);
  requestAnimationFrame(frame);
})();
</script>
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    return MyGame(str(tmp_path / "game.py"), sys.executable, seconds=2)


def running():
    children = psutil.Process().children(recursive=True)
    return [each for each in children if is_alive(each)]


def result_of(user):
    until(lambda: not user.window.checking.job.busy)
    assert not user.window.checking.problem
    return user.window.checking.result


def test_a_fault_is_shown_exported_and_then_seen_to_be_fixed(user, game, tmp_path):
    user.window.my_game.check(game)
    assert user.find("Progress").isVisible()
    result = result_of(user)
    for words in ("DIFFERS", "2.40×", "game.py:8"):
        user.sees(words)
    assert all(user.all(f"{run.device}: {run.verdict}") for run in result.runs[1:])
    assert "8      x += 0.5  # <b>fault</b>" in user.find("Source lines").toPlainText()

    curves, pictures = user.find("Variable"), user.find("Pictures")
    assert [curve.device for curve in curves.curves] == [run.device for run in result.runs]
    shots = []
    for share in (0.25, 0.75):
        x = curves.area.left() + share * curves.area.width()
        QTest.mouseClick(curves, LEFT, pos=QPoint(round(x), 50))
        assert user.window.checking.cursor == pytest.approx(2 * share, abs=0.01)
        shots.append(pictures.grab(pictures.rect().adjusted(0, 30, 0, 0)).toImage())
    assert shots[0] != shots[1]
    assert value_at(curves.curves[0], 1.5) == pytest.approx(45, abs=2)

    user.will_answer(tmp_path / "report")
    user.click("Export report…")
    user.sees("Saved")
    assert "game.py:8" in (tmp_path / "report.html").read_text("utf-8")

    (tmp_path / "game.py").write_text(GAME.replace("x += 0.5", "x += 30 * dt"))
    user.click("Check again")
    assert result_of(user).verdict == "same"
    user.sees("Fixed: game.py:8")


def test_lines_are_grouped_by_cause_and_unchecked_ones_are_listed(user, game, tmp_path):
    more = """\
    y -= 2
    z *= 0.99
    if x < -5:
        far += 1
    pygame.draw.rect(screen, "red", (y, z, far, 2))
    screen.fill"""
    text = GAME.replace("x = 0.0", "x, y, z, far = 0.0, 0.0, 99.0, 1")
    (tmp_path / "game.py").write_text(text.replace("    screen.fill", more))
    user.window.my_game.check(game)
    findings = result_of(user).findings
    assert [each.id for each in findings] == ["per-frame", "damping"]
    assert "y -= 2" in user.find("Faulty lines").toPlainText()
    assert "far += 1" in user.find("Unchecked lines").toPlainText()
    user.click("Next")
    user.sees("game.py:10")
    assert user.find("Variable").curves[0] is findings[1].curves[0]


def test_a_fix_is_shown_played_applied_and_undone(user, game, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    user.window.my_game.check(game)
    result_of(user)
    user.click("Fix it")
    fixing = user.window.findChild(FixDialog).fixing
    until(lambda: not fixing.job.busy)
    user.sees("plays as before")
    assert "lag_ms" in user.find("Diff").toPlainText() and len(fixing.runs) == 2
    user.click("Copy the patch")
    assert QApplication.clipboard().text() == fixing.result.patch

    user.click("Play the fixed game")
    until(running)
    user.click("End the game")
    until(lambda: not running())
    assert (tmp_path / "game.py").read_text() == GAME

    user.click("Apply")
    assert "lag_ms" in (tmp_path / "game.py").read_text()
    user.click("Undo")
    assert (tmp_path / "game.py").read_text() == GAME
    user.click("Close")
    user.will_answer(tmp_path / "report")
    user.click("Export report…")
    until((tmp_path / "report.html").exists)
    assert "lag_ms" in (tmp_path / "report.html").read_text("utf-8")


def test_findings_show_as_they_come_and_stop_keeps_them(user, game):
    user.window.my_game.check(replace(game, seconds=600))
    until(lambda: user.all("Found so far"))
    assert "x += 0.5" in user.find("Found so far").toPlainText()
    user.click("Stop")
    assert result_of(user).is_cut_short
    user.sees("game.py:8")
    until(lambda: not running())


def test_the_dialog_takes_devices_and_a_tape_of_input(user, game, tmp_path):
    held = GAME.replace("x += 0.5", "pygame.event.pump(); x += pygame.key.get_pressed()[113]")
    (tmp_path / "game.py").write_text(held)
    press = TapeEvent(0, "input", data={"type": "key", "name": "q", "down": True, "at": 200})
    save(Tape(even(60, 2), events=(press,)), tmp_path / "keys.tape")
    typed = {"Python": game.python, "Devices": "120Hz, weak-phone"}
    typed["Input from"] = str(tmp_path / "keys.tape")

    def fill(dialog):
        dialog.findChild(QComboBox).setEditText(game.text)
        for entry in dialog.findChildren(QLineEdit):
            if text := typed.get(entry.accessibleName()):
                entry.setText(text)
        dialog.accept()

    user.will_answer(fill)
    user.window.my_game.ask_to_check()
    runs = result_of(user).runs[1:]
    assert [run.device for run in runs] == ["120 Hz", "weak-phone"]
    assert runs[0].speed == pytest.approx(2, abs=0.05)


def test_a_page_is_checked_like_any_game(user, tmp_path):
    (tmp_path / "index.html").write_text(PAGE)
    user.window.my_game.check(MyGame(str(tmp_path), seconds=2))
    assert result_of(user).verdict == "differs"
    user.sees("2.40×")


def test_a_check_is_cancelled_and_leaves_no_process(user, game, tmp_path):
    (tmp_path / "game.py").write_text("import time\nwhile True:\n    pass\n")
    user.open("144hz").window.my_game.check(game)

    until(running)
    assert not user.window.do.marker.isEnabled()
    user.click("Stop")
    user.sees("was stopped")
    until(lambda: not running())
    user.click("← Dashboard")
    assert user.window.plots.isVisible()
    assert user.window.do.marker.isEnabled()


def test_a_game_that_will_not_start_says_why(user, game, tmp_path):
    (tmp_path / "game.py").write_text("import no_such_engine\n")
    user.window.my_game.check(game)
    user.sees("no_such_engine")
    assert not user.find("Export report…").isEnabled()


def test_a_game_in_which_nothing_moves_gets_its_next_step(user, game, tmp_path):
    (tmp_path / "game.py").write_text(GAME.replace("x += 0.5", "pass"))
    user.window.my_game.check(game)
    result = result_of(user)
    user.sees("UNKNOWN")
    user.sees(result.next_step.partition("`")[0])


def test_the_sliders_become_a_patch_that_is_applied_and_run_again(user, game, tmp_path):
    own = "lag += dt\n    while lag >= STEP:\n        lag -= STEP\n        x += 30 * STEP"
    text = GAME.replace("x = 0.0", "x = lag = 0.0\nSTEP = 1 / 240").replace("x += 0.5", own)
    (tmp_path / "game.py").write_text(text)
    loop = Loop.of("accumulator", delta=10, max_frame_delta=1e6, max_updates=3)
    abilities, runs = Abilities(loop_site="game.py:10"), []
    dialog = show_loop_patch(user.window, game, abilities, loop, None, lambda: runs.append(1))
    until(lambda: not dialog.fixing.job.busy)
    user.sees("runs 3 steps of 10 ms")
    user.click("Apply")
    patched = (tmp_path / "game.py").read_text()
    assert "STEP = 0.01" in patched and "MAX_FRAME_TIME" not in patched
    user.click("Run again")
    assert runs == [1]
