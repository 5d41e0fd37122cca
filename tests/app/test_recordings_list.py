"""The list of recordings, markers, comparing and exporting, worked as a user would."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from deltas import even, joined, measured
from loopscope import Device, load, save
from loopscope.charts.scale import Span
from loopscope.tapes.events import Marker
from loopscope.tapes.origin import Origin
from loopscope_app import jobs
from loopscope_app.loop_process import recordings
from loopscope_app.loop_process.recordings import Recording
from loopscope_app.model.layout import Tab
from loopscope_app.ui.recordings import table
from user import pump, until

RELEASED = Path(__file__).parent / "data_folder_0.2"
"""As version 0.2 left it: a named run, a span kept from it, a plain run, and a marked game."""


def run_of(deltas, day=1, **known):
    origin = Origin(f"2026-03-0{day}T10:00:00Z", "0.3", game="game.py", commit=f"commit{day}")
    recording = Recording.new()
    save(measured(deltas, origin=origin, **known).tape, recording.part_from(0))
    recording.settle()
    return recording


class Listing:
    def __init__(self, user):
        user.window.do.recordings.trigger()
        self.user, self.dialog = user, user.window.do.recordings_list
        self.wait()

    def wait(self):
        pump()
        until(lambda: not jobs.any_busy())

    def column(self, column):
        model = self.dialog.table
        return [model.index(row, column).data() for row in range(model.rowCount())]

    def choose(self, *rows):
        selection, flags = self.dialog.view.selectionModel(), QItemSelectionModel.SelectionFlag
        selection.clear()
        for row in rows:
            selection.select(self.dialog.table.index(row, 0), flags.Select | flags.Rows)
        return self

    def click(self, name):
        self.user.click(name)
        self.wait()

    def rename(self, name):
        self.click("Rename")
        editor = self.dialog.view.findChild(QLineEdit)
        editor.setText(name)
        QTest.keyClick(editor, "\r")
        self.wait()


def test_a_released_data_folder_is_listed_whole_and_left_as_it_is(user, home):
    shutil.copytree(RELEASED, home, dirs_exist_ok=True)
    listing = Listing(user)
    assert listing.column(table.NAME) == ["game.py", "Live run", "Boss fight", "Boss fight"]
    assert listing.column(table.STATUS) == ["Kept: marked", "Temporary", "Kept", "Kept: named"]
    tapes = [entry.read() for entry in listing.dialog.table.rows]
    files = [next(entry.path.glob("*.tape"), entry.path) for entry in listing.dialog.table.rows]
    assert [len(tape) for tape in tapes] == [len(load(file)) for file in files]
    assert tapes[0].markers == (Marker(3, "door"),)
    assert tapes[3].markers == (Marker(7, "the stutter"), Marker(20, "weak-phone"))
    assert tapes[3].description == "It stutters."

    listing.choose(2).rename("The span")
    recordings.prune(0)
    listing.dialog.library.refresh()
    assert listing.column(table.NAME) == ["game.py", "The span", "Boss fight"]
    for file in (file for file in RELEASED.rglob("*.*") if file.is_file()):
        copy = home / file.relative_to(RELEASED)
        assert copy.parent.name == files[1].parent.name or copy.read_bytes() == file.read_bytes()


@pytest.mark.parametrize("how", ["kept", "named", "marked", "noted", "damaged notes"])
def test_nothing_that_the_user_has_touched_is_pruned(how):
    touched, other = run_of(even(60)), run_of(even(60))
    {
        "kept": lambda: touched.keep(True),
        "named": lambda: touched.store_about("mine", ""),
        "marked": lambda: touched.store_markers([Marker(1, "here")], []),
        "noted": lambda: touched.store_about("", "a note"),
        "damaged notes": lambda: (touched.folder / "about.json").write_text('{"name": "mi'),
    }[how]()
    recordings.prune(0, running_limit=0)
    assert (recordings.runs(), other.folder.exists()) == ([touched], False)
    assert len(touched.recorded()) == 600


def test_naming_keeping_and_deleting_are_undone(user):
    recording = run_of(joined(even(60), 400, even(60)))
    listing = Listing(user)
    assert listing.column(table.VERDICT) != ["No faults found"]
    assert max(listing.dialog.table.digest(listing.dialog.table.rows[0]).plot) == 400
    listing.rename("<b>mine</b>")
    listing.click("Keep")
    listing.click("Delete")
    assert (listing.column(table.NAME), recordings.runs()) == ([], [])
    recordings.prune()
    for name, status in (
        ("<b>mine</b>", "Kept"),
        ("<b>mine</b>", "Kept: named"),
        ("game.py", "Temporary"),
    ):
        listing.click("Undo")
        assert (listing.column(table.NAME), listing.column(table.STATUS)) == ([name], [status])
    assert len(recording.read()) == 1201


def test_a_file_of_the_users_is_listed_and_copied_but_never_deleted(user, tmp_path):
    save(load("144hz"), path := tmp_path / "theirs.tape")
    listing = Listing(user.open(path))
    assert listing.column(table.STATUS) == ["Your file"]
    listing.click("Keep")
    listing.choose(listing.column(table.STATUS).index("Your file")).click("Delete")
    assert (listing.column(table.STATUS), path.exists()) == (["Kept"], True)


def test_a_damaged_recording_is_listed_with_its_cause(user):
    run_of(even(60)).part_from(0).write_text("nonsense\n")
    (verdict,) = Listing(user).column(table.VERDICT)
    assert "not a tape header" in verdict


def test_a_running_recording_is_not_deleted(user):
    user.go_live()
    until(lambda: recordings.runs()[0].parts)
    Listing(user).click("Delete")
    user.sees("still running")
    assert recordings.runs()[0].parts


def test_a_recording_that_another_window_has_open_is_not_changed(user):
    recording = run_of(even(60))
    lock = recording.lock()
    listing = Listing(user)
    listing.click("Delete")
    user.sees("open in another window")
    listing.click("Open")
    user.settle().mark(5, "mine")
    assert user.session.source.unsaved and recording.temporary
    lock.unlock()


def test_a_recording_brings_back_its_device_and_scene(user):
    user.go_live().session.set({"scene": "tunnel", "device": "weak-phone", "jitter": 2})
    setup = user.session.setup
    until(lambda: len(user.recorded.tape.track("setting")) == 2)
    user.frames(3)
    user.session.go_live(replace(setup, device=Device()).changed({"scene": "pile"}))
    user.frames(3)
    listing = Listing(user)
    row = next(at for at, name in enumerate(listing.column(table.NAME)) if "tunnel on" in name)
    listing.choose(row).click("Open")
    restored = user.settle().session.setup
    assert (restored.device, restored.scene_settings.scene) == (setup.device, "tunnel")
    user.window.do.describe.trigger()
    user.click("Run it again live")
    assert user.session.live and user.session.setup.device == setup.device


def test_markers_are_listed_and_each_edit_reaches_the_recording(user):
    recording = run_of(even(60), events=(Marker(300, "the page reloaded").event,))
    Listing(user).click("Open")
    user.settle().mark(100, "mine")
    user.window.arrangement.show_tab(Tab.ABOUT)
    markers = user.find("Markers")
    markers.setCurrentItem(markers.topLevelItem(1))
    assert user.session.frame == 300
    markers.topLevelItem(0).setSelected(True)
    assert user.session.selected_rows()[0] == 100

    markers.topLevelItem(0).setText(1, "reworded")
    pump()
    markers.setCurrentItem(markers.topLevelItem(1))
    user.click("Delete")
    assert recording.read().markers == (Marker(100, "reworded"),)
    user.click("Undo")
    assert recording.read().markers == (Marker(100, "reworded"), Marker(300, "the page reloaded"))
    markers.setCurrentItem(markers.topLevelItem(0))
    user.click("Delete")
    assert recording.temporary and not user.session.source.unsaved


def test_a_kept_selection_is_a_recording_of_its_own(user):
    user.open("sustained-overload").view.select(Span(6000, 8000))
    user.window.do.keep_selection.trigger()
    user.sees("is kept")
    (recording,) = recordings.runs()
    rows = slice(*user.session.selected_rows())
    assert np.array_equal(recording.read().deltas, user.session.trace.raw_delta[rows])
    assert not recording.temporary


def test_what_is_on_screen_is_what_is_handed_on(user, tmp_path):
    before = run_of(joined(even(60, 2), even(20, 4), even(60, 6)), day=1)
    after = run_of(even(60, 14), day=2)
    before.store_markers([Marker(120, "the boss")], [])
    after.store_markers([Marker(360, "the boss")], [])
    Listing(user).choose(0, 1).click("Compare")
    user.settle().describe("Cached sprites", "They are now loaded once.")
    user.window.arrangement.show_tab(Tab.COMPARE)
    user.sees("commit: commit1 → commit2")
    user.view.select(Span(6000, 10_000))
    user.sees("Better: nothing; worse: nothing;")
    user.choose("Align B", "1")
    said = "frame time (50.0 → 16.7 ms)"
    user.sees(said)

    user.will_answer(tmp_path / "report")
    user.window.do.export_report.trigger()
    user.sees("report.html")
    user.window.do.copy_markdown.trigger()
    user.sees("on the clipboard")
    page = (tmp_path / "report.html").read_text("utf-8")
    for text in (page, QApplication.clipboard().text()):
        for words in (said, "Cached sprites", "loaded once", "from 6.0 s to 10.0 s", "commit1"):
            assert words in text
        assert text.count("the boss") >= 2
    assert 'class="selection"' in page
    user.will_answer(tmp_path / "picture")
    user.window.do.export_plots.trigger()
    user.sees("picture.png")
    assert QImage(tmp_path / "picture.png").height() > user.window.dashboard.figure.height() + 50
