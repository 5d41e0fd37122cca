import threading

import numpy as np
import pytest
from PySide6.QtTest import QTest

from loopscope import Device, Loop, load, play, simulate, summarise
from loopscope.charts.scale import Span
from loopscope.devices import presets
from loopscope_app.model.layout import Tab
from loopscope_app.sources import preview, replayed
from loopscope_app.ui.stage.motion import trail
from user import LEFT, until


def test_up_to_four_loops_are_compared(user):
    user.open("144hz")
    for name in ("steady", "per-frame", "unity", "godot"):
        user.pick(user.window.menus.comparisons, name)
    user.settle().sees("Up to four")
    assert [run.label for run in user.session.runs] == ["matter", "steady", "per-frame", "unity"]
    user.sees("2.400")
    user.click("Remove C")
    assert [run.label for run in user.settle().session.runs] == ["matter", "steady", "unity"]


def test_pinned_settings_stay_while_the_sliders_move(user):
    user.open("sustained-overload").pick(user.window.menus.comparisons, "These settings")
    user.slide("maxUpdates", 4)
    moved, pinned = (summarise(run.trace).speed for run in user.settle().session.runs)
    assert moved > pinned == summarise(play(load("sustained-overload"))).speed
    user.sees("update cap (maxUpdates): 4 → ")


def test_a_long_tape_shows_a_marked_preview_until_all_of_it_is_played(user, monkeypatch):
    monkeypatch.setattr(preview, "LONG_TAPE", 1000)
    user.session.show_tape(simulate("60hz", seconds=60).to_tape())
    user.settle().view.show(Span(50_000, 52_000))
    user.session.set({"delta": 20})
    user.settle()
    may_finish = threading.Event()
    monkeypatch.setattr(replayed, "prepared", lambda trace: may_finish.wait(60) and trace)
    user.session.set({"delta": 10})
    user.sees("A preview")
    shown, whole = user.session.trace, user.session.whole
    may_finish.set()
    assert shown.tape.edges[0] < 50_000 < 52_000 <= shown.tape.edges[-1] < 53_000
    assert (shown.results.step[-1], whole.results.step[-1]) == (10, 20)
    assert user.settle().session.trace is user.session.whole
    assert user.session.whole.results.step[-1] == 10
    assert "A preview" not in user.text()


def test_two_recordings_share_the_axis(user):
    user.open("144hz", "59.94hz")
    assert [run.label for run in user.session.runs] == ["144 Hz", "59.94 Hz"]
    assert user.view.bounds.stop == pytest.approx(load("59.94hz").duration)


def test_comparing_a_live_run_turns_it_into_a_tape(user):
    user.go_live().frames(20)
    user.pick(user.window.menus.comparisons, "steady")
    main, comparison = user.settle().session.runs
    assert np.array_equal(main.trace.raw_delta, comparison.trace.raw_delta)


def test_a_scene_runs_under_two_loops(user):
    user.open("144hz").pick(user.window.menus.comparisons, "per-frame")
    user.choose("scene", "falling")
    user.settle().click_plots(4900)
    right, fast = (int(picture.caption.split()[-2]) for picture in user.window.stage.pictures())
    assert fast > 2 * right > 0


def test_the_motion_lane_shows_judder_as_uneven_spacing():
    tape = load("144hz")
    matter, steady = (trail(play(tape, Loop.of(name)), 2000, 2200) for name in ("matter", "steady"))
    assert np.diff(steady.shown) == pytest.approx(np.diff(steady.ideal), abs=0.01)
    assert set(np.diff(matter.shown).round(1)) == {0, 16.7}


def test_the_device_grid_follows_the_loop_and_opens_a_run(user):
    user.open("144hz").press("Ctrl+4")
    cells = user.settle().window.panels[Tab.COMPARE].everywhere.cells
    assert set(cells) == {device.name for device in presets()}
    assert "0.67×" in cells["weak-phone"].text()
    user.slide("maxUpdates", 4)
    until(lambda: float(cells["weak-phone"].text().split()[1][:4]) > 0.98)
    user.click("weak-phone")
    assert user.settle().session.trace.mode == "simulated"
    assert user.session.trace.loop.values["max_updates"] == 4
    assert user.find("render cost value").text() == "38 ms"
    user.slide("update cost", 30)
    until(lambda: float(cells["60hz"].text().split()[1][:4]) < 0.6)


def test_a_device_of_ones_own_is_saved_and_offered(user):
    user.session.simulate(Device())
    user.type("refresh rate value", "48")
    user.click("More")
    user.will_answer("Old Projector")
    user.click("Save device…")
    assert Device.named("old-projector").hz == 48
    assert user.find("device").currentText() == "old-projector"


def test_the_tuner_advises_previews_applies_and_undoes(user):
    user.open("sustained-overload").press("Ctrl+5")
    user.click("Find settings")
    panel = user.settle().window.panels[Tab.TUNE]
    best, heat_map = user.window.planning.tuning.best, panel.heat_map
    assert best.speed == pytest.approx(1, abs=0.01)

    QTest.mouseClick(heat_map, LEFT, pos=heat_map.cell(2, 1).center().toPoint())
    assert user.settle().session.trace.loop == heat_map.grid.at(2, 1).loop
    user.click("Try fix")
    user.sees("It did as promised")
    assert summarise(user.settle().session.trace).speed == pytest.approx(best.speed)
    user.click("Undo")
    assert user.settle().session.trace.loop == heat_map.grid.at(2, 1).loop


def test_a_tune_is_cancelled_and_never_outlives_its_source(user):
    user.open("sustained-overload").press("Ctrl+5")
    panel = user.window.panels[Tab.TUNE]
    user.choose("tune for", "run devices")
    user.click("The step may change")
    panel.start()
    user.session.show_tape(load("144hz"))
    assert user.settle().window.planning.tuning is None
    panel.start()
    user.all("Cancel")[0].click()
    assert user.settle().window.planning.tuning is None
