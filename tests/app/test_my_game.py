"""Real games, and a real page, run and steered from the real window."""

import os
import shlex
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QPlainTextEdit

import peers
import web
from loopscope import load
from loopscope_app.loop_process import recordings
from loopscope_app.model import loop_requests
from loopscope_app.model.my_game import MyGame
from loopscope_app.ui import my_game
from processes import words_of
from recording import ON_A_SCREEN, needs_screen
from user import COMMAND, until

EXAMPLES = Path(__file__).parents[2] / "examples"
PAGES = Path(__file__).parents[1] / "core" / "pages"

PYGAME = """\
import os, pathlib, time
import pygame, pymunk

def load_level():
    time.sleep(0.3)  # the slow line

pygame.display.set_mode((80, 60))
clock, space = pygame.time.Clock(), pymunk.Space()
print("<b>ready</b>", os.getpid())
while True:
    if os.path.exists("load"):
        os.remove("load")
        load_level()
    if os.path.exists("crash"):
        raise ValueError("no such level")
    space.step(1 / 60)
    pygame.display.flip()
    clock.tick(40)
"""
RUNNER = """\
import time
from loopscope import Runner

runner = Runner()
while True:
    time.sleep(0.05)
    runner.tick(lambda delta: None, time.perf_counter() * 1000)
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    (folder := tmp_path / "my game").mkdir()
    (folder / "game.py").write_text(PYGAME)
    return folder / "game.py"


def play(user, script):
    user.window.my_game.run(MyGame(str(script), sys.executable))
    until(lambda: user.session.source.game.controls and len(user.recorded) > 30)
    return user


def output(user):
    return user.window.dashboard.output.toPlainText()


def game_process(user):
    until(lambda: "ready" in output(user))
    return psutil.Process(int(output(user).split()[-1]))


def marks(user):
    return [event.text for event in user.recorded.tape.track("setting")]


def code_shown(user):
    dialog = next(each for each in user.window.findChildren(QDialog) if each.isVisible())
    text = dialog.findChild(QPlainTextEdit).toPlainText()
    dialog.close()
    return text


def test_the_dialog_offers_the_projects_python_and_remembers_both(user, new_user, script):
    (python := script.parent / ".venv" / "bin" / "python").parent.mkdir(parents=True)
    python.touch()
    seen = []

    def fill(dialog):
        dialog.findChild(QComboBox).setEditText(str(script))
        entry = next(e for e in dialog.findChildren(QLineEdit) if e.accessibleName() == "Python")
        seen.append(entry.text())
        entry.setText(sys.executable)
        dialog.accept()

    user.go_live().will_answer(fill)
    user.click("Run my game…")
    assert seen == [str(python)]
    process = game_process(user)
    assert "<b>ready</b>" in output(user)
    assert not user.all("Game output")
    user.leave()
    until(lambda: not process.is_running())

    later = new_user()
    later.will_answer(QDialog.accept)
    later.click("Run my game…")
    later.frames(5)
    later.drop(script).frames(5)
    assert later.session.source.title == "game.py"


def test_only_controls_that_reach_the_game_are_offered_and_they_do(user, script):
    play(user, script).sees("It steps once a frame")
    for absent in ("policy", "delta", "scene", "Switch tab", "Work delays frames", "refresh rate"):
        assert not user.all(absent)
    assert user.find("frame cap value").text() == "40 fps"
    user.slide("frame cap", 20)
    until(lambda: "frame cap = 20 fps" in marks(user))
    assert user.frames(8).raw_delta[-4:].mean() > 45
    assert not user.recorded.what_if
    user.click("Code")
    assert "tick(20)" in code_shown(user)
    user.window.do.undo.trigger()
    until(lambda: marks(user)[-1] == "frame cap = 40 fps")

    user.choose("device", "weak-phone")
    user.sees("as the device weak-phone would run it")
    until(lambda: marks(user)[-1] == "device = weak-phone")
    user.choose("device", "")
    until(lambda: marks(user)[-1] == "its own machine")
    user.choose("slow motion", "0.5")
    until(lambda: marks(user)[-1] == "slow motion = 0.5×")


def test_pause_step_and_breakpoints_stop_the_game(user, script):
    play(user, script).click("Run or pause")
    until(lambda: "paused" in marks(user))
    count = len(user.settle().recorded)
    user.click("Next frame")
    until(lambda: len(user.recorded) == count + 1)
    assert user.settle().session.frame == count

    user.press("Ctrl+2")
    user.find("is longer than limit").setValue(280)
    user.click("is longer than")
    user.click("Run or pause")
    (script.parent / "load").touch()
    user.sees("is longer than 280 ms")
    user.settle()
    assert user.session.source.state == "paused"
    assert user.recorded.raw_delta[user.session.frame] > 280


def test_a_long_frame_shows_its_time_its_stack_and_its_line(user, script):
    play(user, script)
    (script.parent / "load").touch()
    until(lambda: any(e.word("function") == "load_level" for e in user.recorded.tape.events))
    user.frames(40)
    user.click("Stop")
    user.sees("has ended")
    user.settle().sees("game.py:5")

    cause = next(e for e in user.recorded.tape.events if e.word("function") == "load_level")
    user.window.transport.go_to(cause.frame)
    user.press("Ctrl+2")
    user.sees("called by <module>, game.py:13")
    assert "# the slow line" in user.find("Source lines").toPlainText()
    parts = {name: length for name, _, length in user.find("Time spent").parts}
    assert parts["frame"] > 300
    assert parts["work"] + parts["present"] + parts["sleep"] == pytest.approx(parts["frame"], abs=1)


def test_apply_fix_sets_the_games_cap_and_code_is_python(user, script):
    play(user, script)
    until(lambda: user.all("Apply fix") and user.find("Apply fix").isEnabled())
    finding = next(each for each in user.window.analysis.latest.findings if each.cap)
    assert (finding.file, finding.line) == ("game.py", 18)
    assert "tick(60)" in finding.code
    user.click("Apply fix")
    until(lambda: "frame cap = 60 fps" in marks(user))


def test_a_game_that_dies_leaves_its_traceback_and_its_tape(user, script):
    play(user, script).mark(5, "mine")
    (script.parent / "crash").touch()
    user.sees("game.py died: ValueError: no such level")
    assert output(user).count("Traceback") == 1
    assert user.all("Game output")
    assert 'game.py", line 15' in output(user)
    user.click("Details")
    assert code_shown(user).startswith("Traceback")
    assert not user.all("frame cap")
    user.settle().slide("delta", 1000 / 120)
    user.settle().sees("WHAT-IF")

    kept = recordings.runs()[0].read()
    assert kept.name == "game.py"
    assert np.array_equal(kept.deltas, user.session.source.tape.deltas)
    assert [marker.text for marker in kept.markers] == ["mine"]
    (script.parent / "crash").unlink()
    user.click("Run again")
    user.frames(3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import no_such_engine", "died: ModuleNotFoundError: No module named 'no_such_engine'"),
        ("print('no loop')", "no frames were seen"),
    ],
)
def test_a_game_with_no_frames_says_why(user, script, text, message):
    script.write_text(text)
    user.window.my_game.run(MyGame(str(script), sys.executable))
    user.sees(message)


def test_a_game_that_floods_its_output_and_hangs_is_still_stopped(user, script):
    flood = 'print("x" * 10**7); print("y\\n" * 10**6); print("hanging"); time.sleep(999)'
    script.write_text(PYGAME.replace('raise ValueError("no such level")', flood))
    process = game_process(play(user, script))
    (script.parent / "crash").touch()
    until(lambda: "hanging" in output(user))
    assert len(output(user)) < 100_000
    user.sees("no frame for")
    user.click("Stop")
    user.sees("This is its tape")
    assert not process.is_running()
    user.settle().sees("game.py:15")


def test_closing_the_window_ends_a_paused_game_that_it_started(user, script):
    process = game_process(play(user, script))
    user.click("Run or pause")
    until(lambda: "paused" in marks(user))
    user.leave()
    assert not process.is_running()
    assert recordings.interrupted() is None


def test_a_command_that_cannot_start_leaves_the_window_as_it_was(user):
    before = user.open("144hz").session.source
    user.window.my_game.run(MyGame("no-such-program --fast"))
    user.sees("cannot run no-such-program")
    assert user.session.source is before


def test_a_game_on_our_runner_takes_any_setting_and_policy(user, script):
    script.write_text(RUNNER)
    play(user, script).slide("maxUpdates", 4)
    until(lambda: user.recorded.loop.values["max_updates"] == 4)
    user.choose("policy", "variable")
    until(lambda: user.recorded.loop.name == "variable" and not user.all("maxUpdates"))
    assert not user.recorded.what_if


@needs_screen
def test_arcades_rates_are_steered_and_given_as_code(user):
    python = peers.python_with("arcade==3.3.3")
    command = [*ON_A_SCREEN, str(python), str(EXAMPLES / "arcade_game.py")]
    user.window.my_game.run(MyGame(shlex.join(command)))
    until(lambda: user.all("update_rate") and len(user.recorded) > 30)
    user.slide("update_rate", 30)
    until(lambda: any(mark.endswith("= 30 Hz") for mark in marks(user)))
    user.click("Code")
    assert "update_rate=1 / 30" in code_shown(user)


def test_a_page_is_steered_like_any_game(user, tmp_path, monkeypatch):
    monkeypatch.setattr(my_game, "OPTIONS", replace(my_game.OPTIONS, headless=True))
    folder = web.bundle(PAGES / "matter.js", tmp_path / "site", web.MATTER_20)
    user.drop(folder)
    until(lambda: user.all("delta") and len(user.recorded))
    user.slide("delta", 1000 / 120)
    until(lambda: user.recorded.results.step[-1] == pytest.approx(1000 / 120))
    loop_requests.use(user.session, user.session.loop.replace(max_updates=7))
    until(lambda: user.recorded.loop.values["max_updates"] == 7)
    user.click("Code")
    assert "Matter.Runner" in code_shown(user)
    user.click("Run or pause")
    user.sees("Paused")
    user.click("Next frame")
    user.click("Stop")
    user.sees("has ended")


@pytest.fixture
def relayed(script):
    """`record --live` on the game, with the window's process and the game's."""
    command = [*COMMAND, "record", "-o", "a.tape", "--live", "--device", "75hz", "--"]
    with subprocess.Popen(
        [*command, sys.executable, script], cwd=script.parent, stdout=subprocess.PIPE, text=True
    ) as recording:
        game = psutil.Process(int(next(x for x in recording.stdout if "ready" in x).split()[-1]))
        children = psutil.Process(recording.pid).children
        (window,) = until(lambda: [child for child in children() if "--relayed" in words_of(child)])
        until(lambda: (script.parent / "a.tape").exists() and imposed(script))
        yield recording, window, game
        for process in (window, game):
            if process.is_running():
                process.kill()


def imposed(script):
    tape = script.parent / "a.tape"
    events = load(tape).track("setting") if tape.stat().st_size else []
    return [event.data["device"] for event in events if "device" in event.data]


def test_closing_the_window_of_record_live_lets_the_game_go(relayed, script):
    recording, window, game = relayed
    window.kill()
    until(lambda: imposed(script) == [True, False])
    assert game.is_running()
    assert recording.poll() is None


def test_ctrl_c_ends_the_game_and_leaves_the_window_open(relayed, script):
    recording, window, game = relayed
    assert os.getpgid(window.pid) != os.getpgid(recording.pid)
    recording.send_signal(signal.SIGINT)
    assert recording.wait(60) == 130
    assert not game.is_running()
    assert window.status() != psutil.STATUS_ZOMBIE
    assert imposed(script)
