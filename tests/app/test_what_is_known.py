"""The window says only what was measured or identified, and marks the rest as a what-if."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton

from loopscope import Loop, Tape, load, play, save
from loopscope.tapes.columns import Results
from loopscope.tapes.provenance import Provenance
from loopscope.tapes.tape import Change
from loopscope_app.model.layout import Tab
from loopscope_app.ui import theme
from user import until

LOOP_WORDS = re.compile(
    r"matter|maxUpdates|maxFrameTime|updates/s|\d\.\d\d+×|timeBuffer", re.IGNORECASE
)


def capture():
    deltas = np.full(300, 10.0)
    deltas[100] = 120
    display = deltas.copy()
    display[50], display[51] = 0, 20
    work = {"cpu_time": deltas / 2, "gpu_time": deltas * 0.9}
    return Tape(deltas, "Game", provenance=Provenance(tool="PresentMon"), display=display, **work)


def observed(deltas, updates, step):
    results = Results.of(deltas)._replace(updates=updates, step=np.full(len(deltas), step))
    results = results._replace(shown=np.cumsum(updates * step))
    return Tape(deltas, "Game", provenance=Provenance("observed"), results=results)


def one_step_a_frame(delta):
    return observed(np.full(400, delta), np.ones(400, np.int64), 1000 / 60)


def everything(user):
    """All the words on every tab, with a frame under the cursor."""
    user.window.transport.go_to(100)
    texts = []
    for number in range(1, 6):
        user.press(f"Ctrl+{number}")
        user.settle().window.status.refresh()
        buttons = user.window.findChildren(QAbstractButton)
        texts += [user.text(), *(button.text() for button in buttons if button.isVisible())]
    return "\n".join(texts)


def test_frames_with_no_loop_show_only_what_was_measured(user):
    user.session.show_tape(capture())
    words = everything(user.settle())
    assert not LOOP_WORDS.findall(words)
    assert "1 dropped" in words
    assert list(user.window.plots.lanes) == ["delta", "display", "work", "error"]
    assert not user.window.stage.isVisible()
    assert not user.all("policy")
    assert not user.all("scene")
    assert user.window.planning.tuning is None
    assert not user.window.panels[Tab.COMPARE].everywhere.cells
    user.press("Ctrl+2")
    assert user.all("is longer than")
    assert not user.all("runs no update")


def test_a_breakpoint_on_updates_does_not_stop_frames_that_have_none(user):
    user.open("144hz").press("Ctrl+2")
    user.click("runs no update")
    user.session.show_tape(capture())
    user.settle().choose("playback rate", "8.0")
    user.press("Space")
    until(lambda: not user.window.transport.moving)
    assert user.session.frame == 299


def test_a_tried_loop_is_marked_wherever_it_appears(user, tmp_path):
    user.session.show_tape(capture())
    user.settle().click("Try a loop on these frames")
    user.settle().window.transport.go_to(100)
    user.window.status.refresh()
    assert "speed" in user.window.plots.known
    assert "(what-if)" in user.window.windowTitle()
    for words in ("WHAT-IF", "What-if · The whole run"):
        user.sees(words)
    user.press("Ctrl+2")
    user.sees("(what-if)")

    user.will_answer(tmp_path / "plots")
    user.window.do.export_plots.trigger()
    user.sees("plots.png")
    corner = user.window.dashboard.caption.tag.geometry().topLeft()
    picture = QImage(tmp_path / "plots.png")
    assert picture.pixel(corner.x() + 3, corner.y() + 3) == theme.now.colour("buffer").rgb()
    user.will_answer(tmp_path / "report")
    user.window.do.export_report.trigger()
    user.sees("report.html")
    assert "What-if" in (tmp_path / "report.html").read_text("utf-8")

    user.click("Back to as recorded")
    assert not LOOP_WORDS.findall(everything(user.settle()))


def test_a_loop_compared_with_measured_frames_is_a_what_if_beside_them(user):
    user.session.show_tape(capture())
    user.settle().pick(user.window.menus.comparisons, "godot")
    user.settle().sees("B: what-if: godot")
    user.window.grab()
    cells = user.window.panels[Tab.COMPARE].table.cells
    until(lambda: cells)
    (speed,) = (row for (row, _), cell in cells.items() if cell.text() == "speed")
    assert cells[speed, 1].text() == "–"


def test_every_panel_uses_the_identified_loop(user):
    user.session.show_tape(one_step_a_frame(20.0))
    assert user.settle().find("policy").currentText() == "per-frame"
    assert "buffer" not in user.window.plots.known
    user.sees("speed 0.83×")
    user.press("Ctrl+4")
    assert "2.40×" in user.settle().window.panels[Tab.COMPARE].everywhere.cells["144hz"].text()
    user.press("Ctrl+5")
    assert user.settle().window.planning.tuning.current.loop.name == "per-frame"


def test_the_grid_and_the_tuner_keep_to_a_games_own_frame_cap(user):
    user.session.show_tape(replace(one_step_a_frame(20.0), hz=50, language="python"))
    user.settle().press("Ctrl+4")
    cells = user.settle().window.panels[Tab.COMPARE].everywhere.cells
    assert "0.83×" in cells["144hz"].text()
    user.sees("caps itself at 50 fps")
    user.press("Ctrl+5")
    user.settle().choose("tune for", "devices")
    user.click("Find settings")
    scores = user.settle().window.planning.tuning.current.scores
    assert scores["144hz"].speed == pytest.approx(50 / 60, abs=0.005)
    user.sees("no device runs it faster")


def test_where_several_loops_fit_the_user_picks_one(user, tmp_path):
    user.session.show_tape(one_step_a_frame(1000 / 60))
    user.settle().press("Ctrl+4")
    user.sees("Several loops fit")
    assert user.all("It is accumulator")
    assert not user.window.panels[Tab.COMPARE].everywhere.cells
    user.click("It is per-frame")
    assert "2.40×" in user.settle().window.panels[Tab.COMPARE].everywhere.cells["144hz"].text()
    assert not user.session.trace.what_if
    user.choose("the game's loop", "accumulator")
    assert user.settle().find("maxStepsPerFrame value").text() == "not seen"
    user.window.saving.save(tmp_path / "game.tape")
    user.sees("Saved")
    assert load(tmp_path / "game.tape").loop is None


def test_a_fix_goes_to_the_loop_that_it_was_proven_on(user):
    slow = np.full(300, 50.0)
    changes = Change(0, Loop.of("matter")), Change(300, Loop.of("variable"))
    user.session.show_tape(
        play(Tape(np.append(slow, np.full(300, 16.0)), changes=changes)).to_tape()
    )
    finding = next(each for each in user.settle().window.analysis.latest.findings if each.fix)
    user.click("Apply fix")
    assert user.session.loop == finding.fixed_loop
    assert user.session.loop.name == "matter"


@pytest.mark.parametrize(("name", "loss"), [("a.csv", "dropped frames"), ("a.json", "spent on")])
def test_saving_says_what_a_format_drops(user, tmp_path, name, loss):
    save(capture(), tmp_path / "game.tape")
    user.open(tmp_path / "game.tape").window.saving.save(tmp_path / name)
    user.sees(loss)


def test_a_pasted_log_opens(user):
    user.paste("dt=0.016\ndt=0.017\n" * 30).settle()
    assert user.session.trace.raw_delta[:2].tolist() == pytest.approx([16, 17])
    assert not user.session.trace.has_updates


def test_an_ambiguous_paste_asks(user):
    user.paste("left,right\n" + "16.5,33.5\n17.5,32.5\n" * 20).sees("Which column")
    user.click("right")
    assert user.settle().session.trace.raw_delta[0] == 33.5


def test_an_empty_clipboard_is_said_to_be(user):
    user.paste("").sees("nothing to paste")
