"""What a user typed or recorded survives every source, edit and way of leaving."""

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMessageBox

from loopscope import Device, Tape, load, reproduce, save
from loopscope.tapes.events import Marker
from loopscope_app import jobs
from loopscope_app.loop_process import recordings
from loopscope_app.sources import live
from loopscope_app.sources.followed import FollowedSource
from loopscope_app.sources.setup import Setup
from user import cli, until

BUTTONS = QMessageBox.StandardButton
DELTAS = np.random.default_rng(0).uniform(10, 30, 200)
NAME, DESCRIPTION = "Simulated boss fight", "It stutters."


def live_run(user, folder):
    user.go_live().frames(30)


def studied_run(user, folder):
    live_run(user, folder)
    user.pick(user.window.menus.sources, "This recording")


def measured_frames(user, folder):
    save(Tape(DELTAS), folder / "own.tape")
    user.open(folder / "own.tape").click("Try a loop on these frames")


def followed_tape(user, folder):
    save(load("144hz"), path := folder / "own.tape")
    user.session.open(lambda: FollowedSource(path, user.session.notices), Setup())
    user.sees("stopped growing")


def simulation(user, folder):
    user.session.simulate(Device())


LEAVING = {
    "quit": lambda user: user.window.close(),
    "open": lambda user: user.open("tab-switch"),
    "paste": lambda user: user.paste("16.5\n17.5\n" * 20).settle(),
    "simulate": lambda user: user.pick(user.window.menus.sources, "Simulated device"),
    "lesson": lambda user: (user.window.lessons.go_to("1"), user.sees("Lesson 1")),
}


def edit(user):
    """Add, reword and remove markers, rename the run, and move sliders before and after."""
    user.settle().session.set({"delta": 1000 / 120})
    for frame, text in ((5, "first"), (10, "second"), (15, "third"), (10, "reworded"), (15, "")):
        user.mark(frame, text)
    user.describe(NAME, DESCRIPTION)
    user.session.set({"policy": "steady"})


def holds_the_edits(tape):
    markers = (Marker(5, "first"), Marker(10, "reworded"))
    return (tape.name, tape.description, tape.markers) == (NAME, DESCRIPTION, markers)


@pytest.mark.parametrize(
    ("begin", "way"),
    [
        *((begin, "quit") for begin in (live_run, studied_run, followed_tape, simulation)),
        *((measured_frames, way) for way in LEAVING),
    ],
)
def test_a_source_is_left_only_once_its_notes_are_with_its_recording(user, tmp_path, begin, way):
    begin(user, tmp_path)
    source = user.settle().session.source
    before = source.tape or source.trace.to_tape()
    edit(user)
    if asks := source.backup is None:
        user.settle().will_answer(BUTTONS.Save, tmp_path / "kept.tape")
    LEAVING[way](user)

    assert user.session.source is not source or not user.window.isVisible()
    if asks:
        kept = load(tmp_path / "kept.tape")
    else:
        kept = next(each for each in recordings.runs() if not each.temporary).read()
    assert holds_the_edits(kept)
    assert kept.provenance == before.provenance
    if begin is not simulation:
        assert np.array_equal(kept.deltas[: len(before)], before.deltas)
    if before.results and begin is not simulation:
        assert np.array_equal(kept.results.step[: len(before)], before.results.step)


def test_a_what_if_is_saved_as_one_and_never_over_a_recording(user, tmp_path):
    measured_frames(user, tmp_path)
    user.settle().mark(5, "mine")
    user.window.saving.save_shown(tmp_path / "own.tape", selection=False)
    user.sees("holds a recording")
    assert load(tmp_path / "own.tape").results is None

    user.will_answer(tmp_path / "tried.tape")
    user.window.do.save_what_if.trigger()
    user.sees("Saved")
    tried = load(tmp_path / "tried.tape")
    assert tried.provenance.what_if
    assert tried.markers == (Marker(5, "mine"),)
    assert user.session.source.unsaved


def test_a_marker_on_a_reacting_replay_keeps_its_moment(user):
    user.open("jittery-clock").type("update cost value", "30")
    user.click("Work delays frames")
    user.settle().mark(40, "mine")
    moment = user.view.cursor
    user.click("Back to as recorded")
    (marker,) = user.settle().session.source.annotations.markers
    assert marker.frame == user.session.trace.frame_at(moment) > 40


@pytest.fixture
def long_run(new_user, tmp_path, monkeypatch):
    """A run that has outgrown memory, with small parts and little memory to make it quick."""
    engine = "from loopscope_app.loop_process import parts\nparts.PART_FRAMES = 50\n"
    (tmp_path / "small_parts.py").write_text(engine + "make = lambda: bool\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(live, "KEPT_FRAMES", 100)
    monkeypatch.setattr(live, "TRIM_MILLISECONDS", 50)
    user = new_user("small_parts:make").go_live()
    user.mark(2, "early")
    start = user.recorded.raw_delta[:5].copy()
    user.session.set({"hz": 500})
    until(lambda: user.recorded.tape.first_frame > 100)
    return user, start


@pytest.mark.parametrize("how", ["save", "study"])
def test_all_of_a_long_run_is_kept(long_run, tmp_path, how):
    user, start = long_run
    end = user.recorded.tape
    if how == "save":
        user.window.saving.save(tmp_path / "all.tape")
        user.sees("Saved")
        tape = load(tmp_path / "all.tape")
    else:
        user.pick(user.window.menus.sources, "This recording")
        until(lambda: user.session.on_tape)
        tape = user.session.source.recording()(bool)
    assert np.array_equal(tape.deltas[:5], start)
    assert np.array_equal(tape.deltas[end.first_frame :][: len(end)], end.deltas)
    assert tape.markers[0] == Marker(2, "early")
    assert np.array_equal(reproduce(tape).results.time_buffer, tape.results.time_buffer)


def test_a_screenshot_neither_reads_nor_stores_the_layout(user, home, tmp_path):
    user.window.resize(900, 600)
    user.leave()
    stored = (home / "window.ini").read_bytes()
    cli("open", "144hz", "--screenshot", tmp_path / "shot.png")
    assert QImage(tmp_path / "shot.png").size().toTuple() == (1280, 720)
    assert (home / "window.ini").read_bytes() == stored


def test_running_out_of_memory_is_a_notice(user):
    before = user.open("144hz").session.trace
    job = jobs.Job(user.session.notices.refuse)
    job.start(lambda _: np.ones(2**56), print)
    user.sees("not enough memory")
    assert user.session.trace is before
