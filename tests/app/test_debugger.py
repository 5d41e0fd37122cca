"""The timeline, the inspector, what-if and files, through the window."""

import json
import os

import numpy as np
import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QLineEdit,
    QMenu,
    QMessageBox,
    QScrollArea,
    QScrollBar,
)

from loopscope import Loop, Tape, load, play, policies, save, simulate
from loopscope.formats.loading import built_in_tapes
from loopscope_app.sources.followed import FollowedSource
from loopscope_app.sources.setup import Setup
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import tab_stops
from user import pump, until

HITCH = int(load("one-slow-frame").deltas.argmax())
RIGHT = Qt.MouseButton.RightButton


def colour_rows(user, lane, quantity):
    """The rows of a plot's picture that hold a quantity's colour, as shares of its height."""
    area = user.window.plots.lanes[lane].area.toRect()
    image = user.window.plots.grab(area).toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    rows = np.flatnonzero((pixels == theme.now.colour(quantity).rgb()).any(axis=1))
    return 1 - rows / image.height()


@pytest.mark.parametrize("name", built_in_tapes())
def test_every_built_in_tape_opens_from_the_menu(user, name):
    title = name.replace("-", " ").capitalize().replace("hz", " Hz")
    user.pick(user.window.menus.sources, title)
    assert np.array_equal(user.settle().session.trace.raw_delta, load(name).deltas)


def test_a_slider_replays_the_tape_over_a_ghost_and_can_be_undone(user):
    recorded = user.open("sustained-overload").session.trace
    user.click("Show speed")
    assert len(colour_rows(user, "speed", "lost"))
    user.slide("maxUpdates", 4)
    user.settle().sees("frame times held as recorded")
    assert user.session.original is recorded
    assert user.session.trace.results.updates.max() > recorded.results.updates.max()
    assert not len(colour_rows(user, "speed", "lost"))

    user.press("Ctrl+Z")
    assert user.settle().session.trace is recorded
    user.press("Ctrl+Shift+Z")
    assert user.settle().session.trace.loop.values["max_updates"] == 4


def test_a_reacting_replay_is_labelled_and_slows_the_frames(user):
    user.open("jittery-clock").type("update cost value", "30")
    user.click("Work delays frames")
    user.settle().sees("work delaying the next")
    assert np.median(user.session.trace.raw_delta) > 30


@pytest.mark.parametrize("name", policies.NAMES)
def test_every_policy_has_its_controls_and_explains_a_frame(user, name):
    user.open("one-slow-frame").choose("policy", name)
    for setting in user.settle().session.loop.declared.values():
        assert user.find(setting.label).toolTip()
    user.press("Ctrl+2")
    user.window.transport.go_to(HITCH)
    user.sees("60.00 ms arrived")


def test_a_step_that_is_off_has_no_rate(user):
    user.session.show_tape(play(load("144hz"), Loop.stored("arcade", {})).to_tape())
    assert user.settle().find("update_rate value").text() == "off"
    assert user.find("update_rate Hz").text() == ""


def test_one_spike_in_a_million_frames_is_drawn(user):
    deltas = np.full(1_000_000, 10.0)
    deltas[654_321] = 35
    user.session.show_tape(Tape(deltas))
    user.settle()
    top = user.window.plots.lanes["delta"].range.top
    assert colour_rows(user, "delta", "used").max() == pytest.approx(35 / top, abs=0.04)


def test_zoom_pan_and_the_overview(user):
    whole = user.open("monitor-change").view.span
    user.wheel(5000, 5)
    assert user.view.span.length < whole.length / 2
    assert user.view.span.fraction(5000) == pytest.approx(whole.fraction(5000), abs=0.01)
    start = user.view.span.start
    user.drag_plots(6000, 5000)
    assert user.view.span.start == pytest.approx(start + 1000, abs=30)
    user.press("Shift+Left")
    assert user.view.span.start < start + 500
    user.click("Overview")
    assert user.view.span.start == 0
    user.press("0")
    assert user.view.span == whole


def test_anomalies_lead_to_the_hitch_and_the_inspector_says_why(user):
    user.open("one-slow-frame").press("Ctrl+2", "N")
    until(lambda: user.session.frame == HITCH)
    user.sees("stopped: buffer under 25.00")
    user.press("N")
    until(lambda: user.session.frame > HITCH)
    user.press("P", "Left")
    assert user.session.frame == HITCH - 1


def test_a_selection_has_its_own_figures_and_saves_as_a_tape(user, tmp_path):
    user.open("sustained-overload").press("Ctrl+3")
    user.drag_plots(6000, 8000, RIGHT)
    user.settle().sees("The selection")
    assert user.window.analysis.latest.summary.delta_ms.median == 50
    rows = slice(*user.session.selected_rows())
    user.will_answer(tmp_path / "part.tape")
    user.press("Ctrl+Shift+S")
    user.sees("Saved")
    part, whole = play(load(tmp_path / "part.tape")), user.session.trace
    assert np.array_equal(part.results.time_buffer, whole.results.time_buffer[rows])


def test_playback_moves_the_cursor_and_stops_at_a_breakpoint(user):
    user.open("one-slow-frame").press("Ctrl+2")
    user.click("is longer than")
    user.choose("playback rate", "8.0")
    user.press("Space")
    user.sees(f"Breakpoint: frame {HITCH} is longer than 30 ms")
    assert user.session.frame == HITCH
    user.press("Space")
    until(lambda: not user.window.transport.moving)
    assert user.session.frame == len(user.session.trace) - 1


def test_show_zooms_to_a_finding(user):
    user.open("sustained-overload").click("Show")
    finding = user.window.analysis.latest.findings[0]
    assert user.session.frame == finding.first_frame
    assert user.view.span.length < user.view.bounds.length


def test_markers_and_notes_are_text_and_are_not_dropped_unasked(user, tmp_path):
    user.open("144hz").click_plots(2000)
    frame = user.session.frame
    user.will_answer("<b>here</b>")
    user.click("Marker…")
    user.describe("<h1>Name</h1>", "<img src=x>")

    user.will_answer(QMessageBox.StandardButton.Cancel)
    assert user.open("tab-switch").session.source.title == "<h1>Name</h1>"
    user.will_answer(QMessageBox.StandardButton.Save, tmp_path / "kept.tape")
    user.open("tab-switch").sees("Saved")
    kept = load(tmp_path / "kept.tape")
    assert (kept.name, kept.description) == ("<h1>Name</h1>", "<img src=x>")
    assert [(marker.frame, marker.text) for marker in kept.markers] == [(frame, "<b>here</b>")]


@pytest.mark.parametrize("name", ["kept.csv", "blocked.tape"])
def test_a_save_that_does_not_keep_the_markers_asks_again(user, tmp_path, name):
    (tmp_path / f".blocked.tape.{os.getpid()}.part").symlink_to(tmp_path / "gone" / "draft")
    source = user.open("144hz").session.source
    user.will_answer("mine")
    user.click("Marker…")
    buttons = QMessageBox.StandardButton
    user.will_answer(buttons.Save, tmp_path / name, buttons.Cancel)
    assert user.open("tab-switch").session.source is source
    assert source.unsaved


def test_a_bad_file_is_refused_and_the_run_stays(user, tmp_path):
    (tmp_path / "bad.json").write_text('{"deltas": [16, -1]}')
    before = user.open("144hz").session.trace
    user.open(tmp_path / "bad.json").sees("negative")
    assert user.session.trace is before


def test_an_ambiguous_log_asks(user, tmp_path):
    (tmp_path / "log.csv").write_text("left,right\n" + "16.5,33.5\n17.5,32.5\n" * 20)
    user.open(tmp_path / "log.csv").sees("Which column")
    user.click("right")
    assert user.settle().session.trace.raw_delta[0] == 33.5


def test_a_stream_can_be_chosen(user, tmp_path):
    rows = ["game.exe,1,0x1,16.5"] * 40 + ["dwm.exe,2,0x2,8.5"] * 80
    header = "Application,ProcessID,SwapChainAddress,MsBetweenPresents"
    (tmp_path / "c.csv").write_text("\n".join([header, *rows]))
    tape = user.open(tmp_path / "c.csv").session.trace.tape
    assert len(tape) == 40
    user.choose("stream", tape.streams[1])
    assert len(user.settle().session.trace) == 80


def test_a_dropped_file_opens_and_is_remembered(user, new_user, tmp_path):
    save(load("144hz"), path := tmp_path / "dropped, twice.tape")
    user.drop(path)
    assert user.settle().session.source.title == "144 Hz"
    user.press("Ctrl+D")
    user.leave()
    later = new_user()
    assert later.window.preferences.recent_files() == [str(path)]
    assert theme.now == theme.LIGHT


def test_plots_and_reports_are_exported(user, tmp_path):
    user.open("sustained-overload").will_answer(tmp_path / "plots")
    user.window.do.export_plots.trigger()
    user.sees("plots.png")
    assert QImage(tmp_path / "plots.png").width() == user.window.plots.width()
    user.will_answer(tmp_path / "report")
    user.window.do.export_report.trigger()
    user.sees("report.html")
    assert "Slow motion" in (tmp_path / "report.html").read_text("utf-8")


def test_a_failed_save_says_why(user, tmp_path):
    user.open("144hz").window.saving.save(tmp_path / "absent" / "a.tape")
    user.sees("No such file or directory")


def test_a_growing_tape_is_followed(user, tmp_path):
    path = tmp_path / "growing.tape"
    user.session.open(lambda: FollowedSource(path, user.session.notices), Setup())
    user.sees("no frames yet")
    columns = {"raw_delta": [20] * 50, "step": [25] * 50, "updates": [1] * 50}
    line = json.dumps({"type": "frames", **columns}) + "\n"
    with path.open("w", buffering=1) as file:
        file.write(json.dumps({"format": "loopscope-tape", "version": 1}) + "\n" + line + line[:40])
        file.flush()
        until(lambda: len(user.session.whole) == 50)
        file.write(line[40:])
        until(lambda: len(user.session.whole) == 100)
    assert user.find("delta Hz").text() == "40 Hz"
    user.sees("stopped growing")
    assert str(path) not in [file.path for file in psutil.Process().open_files()]

    save(Tape(np.full(300, 10.0)), path, overwrite=True)
    until(lambda: user.session.whole.raw_delta.tolist() == [10] * 300)


def test_no_menu_item_is_left_for_macos_to_take_as_its_own(user):
    menus = user.window.menus.findChildren(QMenu)
    items = [item for menu in menus for item in menu.actions() if not item.isSeparator()]
    special = [item.text() for item in items if item.menuRole() != QAction.MenuRole.NoRole]
    assert special == ["Quit"]


@pytest.mark.parametrize("frames", [0, 1, 2])
def test_tiny_tapes_survive_every_tab(user, frames):
    user.session.show_tape(Tape(np.full(frames, 16.0)))
    for key in ("Ctrl+1", "Ctrl+2", "Right", "N", "Space", "Ctrl+3", "Ctrl+4", "Ctrl+5", "+", "0"):
        user.settle().press(key)
        user.window.grab()
    assert user.window.analysis.latest.summary.frames == frames


def test_every_control_has_a_name_a_tooltip_and_a_keyboard_path(user):
    user.go_live().click("More")
    for number in range(1, 6):
        user.press(f"Ctrl+{number}")
        stops = list(tab_stops(user.window))
        for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit):
            for control in user.window.findChildren(kind):
                inner = isinstance(control, QScrollBar) or control.objectName().startswith("qt_")
                if control.isVisible() and control.isEnabled() and not inner:
                    assert control.accessibleName()
                    assert control.toolTip()
                    assert control in stops


def test_nothing_is_clipped_at_1280_by_720(user):
    user.session.show_tape(simulate("weak-phone").to_tape())
    user.settle().window.resize(1280, 720)
    for number in range(1, 6):
        user.press(f"Ctrl+{number}")
        user.settle()
        assert (user.window.width(), user.window.height()) == (1280, 720)
        for area in user.window.findChildren(QScrollArea):
            if area.isVisible():
                assert area.widget().layout().minimumSize().width() <= area.viewport().width()
    pump()
    assert all(button.isVisible() for button in user.window.toolbar.buttons)
