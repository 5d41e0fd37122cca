"""Real sliders, and the real loop process at the other end."""

import numpy as np
import psutil
import pytest

from loopscope import load, reproduce
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.loops.frame import CAPPED, OVER_BUDGET
from loopscope_app.loop_process import recordings
from user import until


def test_the_delta_slider_changes_the_step_and_leaves_a_mark(user):
    user.go_live().slide("delta", 1000 / 120)
    until(lambda: user.recorded.results.step[-1] == 1000 / 120)
    assert user.find("delta Hz").text() == "120 Hz"
    assert user.find("maxUpdates value").text() == "auto: 4"
    assert [change.loop.values["delta"] for change in user.recorded.changes][-1] == 1000 / 120


@pytest.mark.parametrize(
    ("entry", "text", "step"),
    [
        ("delta value", "1000/240", 1000 / 240),
        ("delta Hz", "50", 20),
        ("delta value", "12,5", 12.5),
    ],
)
def test_a_delta_can_be_typed_in_several_ways(user, entry, text, step):
    user.go_live().type(entry, text)
    until(lambda: user.recorded.results.step[-1] == step)


def test_a_bad_entry_is_refused_by_name_range_and_value(user):
    user.go_live().type("maxFrameTime value", "-3")
    user.sees("time budget must be a number from 0.1 to")
    user.sees("'-3'")
    assert user.session.loop.values["max_frame_time"] == 1000 / 30


def test_a_spiral_is_provoked_and_tamed(user):
    user.go_live().click("frameDeltaSmoothing")
    user.slide("maxFrameTime", 250)
    user.slide("update cost", 30)
    until(lambda: user.recorded.results.updates[-1] >= 6)
    assert user.recorded.tape.update_costs[-1] >= 30

    user.slide("maxUpdates", 2)
    until(lambda: user.recorded.results.updates[-1] == 2)
    assert user.recorded.results.stop[-1] == CAPPED
    user.slide("maxFrameTime", 50)
    until(lambda: user.recorded.results.stop[-1] == OVER_BUDGET)
    user.sees("Overload")

    user.click("Reset")
    until(lambda: user.recorded.loop.values["max_updates"] is None)


def test_a_slow_display_is_diagnosed_and_the_fix_applied_and_undone(user):
    user.go_live().click("frameDeltaSmoothing")
    user.slide("refresh rate", 20)
    until(lambda: user.all("Apply fix"))
    user.click("Apply fix")
    until(lambda: user.recorded.results.updates[-1] == 3)
    user.press("Ctrl+Z")
    until(lambda: user.recorded.loop.values["max_updates"] is None)


def test_a_hitch_and_a_hidden_tab_show_in_the_deltas(user):
    user.go_live().click("Hitch")
    until(lambda: user.recorded.raw_delta.max() > 90)
    user.session.set({"pause_length": 0.5})
    user.click("Switch tab")
    (hidden,) = until(lambda: user.recorded.tape.track("hidden"))
    user.frames(2)
    assert user.recorded.raw_delta[hidden.frame] > 490
    user.click("Stop")
    assert recordings.runs()[0].read().track("hidden") == [hidden]


def test_pause_step_and_resume_leave_no_gap(user):
    user.go_live().click("Run or pause")
    user.settle()
    count = len(user.recorded)
    for more in (1, 2):
        user.click("Next frame")
        until(lambda more=more: len(user.recorded) == count + more)
        user.settle()
        assert user.session.frame == count + more - 1
    user.press("Space")
    user.frames(3)
    assert user.recorded.tape.display[count : count + 3] == pytest.approx(1000 / 60)


def test_scrubbing_shows_stored_poses(user):
    user.go_live().frames(40)
    user.press("Space")
    user.settle()
    (latest,) = user.window.stage.pictures()
    user.press(*["Left"] * 20)
    (earlier,) = user.window.stage.pictures()
    assert not np.array_equal(earlier.poses, latest.poses)
    user.press(*["Right"] * 20)
    assert np.array_equal(user.window.stage.pictures()[0].poses, latest.poses)


def test_a_held_view_stays_still_while_the_loop_goes_on(user):
    user.go_live().frames(30)
    user.click_plots(user.view.bounds.stop - 100)
    held = user.session.trace
    user.frames(10)
    assert user.session.trace is held
    user.press("L")
    assert user.view.live


def test_stop_keeps_the_data_and_run_starts_afresh(user):
    user.go_live().frames(40)
    moving = user.window.stage.pictures()[0].poses
    user.click("Stop")
    user.sees("Stopped")
    assert len(user.session.trace) >= 45
    assert user.window.stage.pictures()[0].poses[2:, 1].max() < moving[2:, 1].max()
    user.press("Space")
    assert len(user.recorded) == 0
    user.frames(3)


def test_a_breakpoint_stops_the_loop_on_its_frame(user):
    user.go_live().press("Ctrl+2")
    user.find("is longer than limit").setValue(400)
    user.click("is longer than")
    user.session.set({"hitch_length": 500})
    user.click("Hitch")
    user.sees("is longer than 400 ms.")
    user.settle()
    assert user.recorded.raw_delta[-1] > 400
    user.sees("too long: ")


def test_a_saved_run_reproduces_bit_for_bit(user, tmp_path):
    user.go_live().slide("delta", 1000 / 240)
    user.slide("update cost", 12)
    until(lambda: user.recorded.results.stop[-1] == OVER_BUDGET)
    user.choose("policy", "steady")
    until(lambda: user.recorded.loop.name == "steady")
    user.will_answer(tmp_path / "run")
    user.press("Ctrl+S")
    user.sees("Saved")

    tape = load(tmp_path / "run.tape")
    assert tape.name == "pile on 60 Hz with 12 ms updates"
    assert "update cost = 12 ms" in [event.text for event in tape.track("setting")]
    for recorded, replayed in zip(tape.results, reproduce(tape).results, strict=True):
        assert np.array_equal(recorded, replayed)


def test_a_killed_loop_is_reported_restarted_and_recovered(user, new_user):
    user.go_live().frames(60)
    psutil.Process(user.session.source.link.pid).kill()
    user.sees("The loop process ended")
    seen = user.session.whole.tape
    assert len(seen) >= 60
    user.click("Restart")
    user.frames(3)
    user.leave()

    later = new_user()
    later.window.opening.offer_recovery()
    later.click("Open it")
    recovered = later.settle().session.trace.tape
    assert seen.duration - recovered.duration < 500
    assert np.array_equal(recovered.deltas[:30], seen.deltas[:30])
    later.window.opening.offer_recovery()
    assert not later.all("Open it")


def test_an_unwritable_home_is_reported_and_the_loop_runs(new_user, home):
    home.write_text("a file where the folder should be")
    user = new_user().go_live()
    user.sees("no longer backed up")
    user.frames(5)


ENGINES = """
import pymunk

def space():
    space = pymunk.Space()
    space.gravity = 0, -100
    body = pymunk.Body(1, 1)
    floor = pymunk.Segment(space.static_body, (-90, -90), (90, -90), 1)
    space.add(body, pymunk.Circle(body, 5), floor)
    return space

def function():
    return lambda delta: print("what an engine prints is not taken for data")

def failing():
    calls = iter(range(30))
    return lambda delta: 1 / (29 - next(calls))

def wrong():
    return 7
"""


@pytest.fixture
def engines(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(ENGINES)
    monkeypatch.chdir(tmp_path)


def test_a_users_space_is_stepped_and_drawn(new_user, engines):
    user = new_user("mine:space").go_live()
    user.frames(20)
    (picture,) = user.window.stage.pictures()
    assert sorted(len(outline.points) for outline in picture.shapes.outlines) == [1, 2]
    assert picture.poses[:, 1].min() < -1
    assert picture.shapes.bounds[3] < 0


def test_a_users_function_runs_with_no_scene(new_user, engines):
    user = new_user("mine:function").go_live()
    assert user.frames(20).results.updates.sum() > 0
    assert user.window.stage.pictures() == []


def test_an_engine_that_raises_keeps_the_data(new_user, engines):
    user = new_user("mine:failing").go_live()
    user.sees("ZeroDivisionError: division by zero (mine.py:")
    assert len(user.session.whole) > 5
    assert user.all("Restart")


@pytest.mark.parametrize(
    ("engine", "message"),
    [("mine:wrong", "not int"), ("mine:absent", "no function"), ("absent:x", "no module")],
)
def test_a_bad_engine_is_named(new_user, engines, engine, message):
    user = new_user(engine)
    user.session.go_live()
    user.sees(message)


def test_a_breakpoint_brings_a_held_view_to_its_frame(user):
    user.go_live().frames(30)
    user.click_plots(user.view.bounds.stop - 300)
    user.session.set_breakpoints(Breakpoints(longer_than=90))
    user.press("H")
    user.sees("Breakpoint")
    assert user.settle().session.frame == len(user.recorded) - 1


@pytest.mark.parametrize(("key", "step"), [("Return", 20), ("Esc", 1000 / 60)])
def test_an_entry_gives_the_keys_back(user, key, step):
    entry = user.go_live().find("delta value")
    entry.setFocus()
    entry.selectAll()
    user.press("2", "0", key, "Space")
    assert user.session.source.state == "paused"
    assert user.session.loop.values["delta"] == step


def test_a_frame_that_would_take_minutes_gives_way_to_the_controls(user):
    user.go_live().session.set({"policy": "arcade", "delta": 0.1, "scene": "falling"})
    user.frames(3)
    user.window.status.refresh()
    user.session.set({"update_cost": 1000})
    user.sees("no frame for")
    user.session.set({"update_cost": 0, "policy": "matter"})
    until(lambda: user.recorded.loop.name == "matter")
    user.frames(2)
    assert user.recorded.raw_delta.max() > 1000
