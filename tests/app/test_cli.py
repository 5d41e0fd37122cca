"""The command line, as a whole process."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from PySide6.QtGui import QImage

from loopscope import Loop, load, play, reproduce, save
from loopscope.tapes.events import Marker
from loopscope_app.loop_process import recordings
from processes import is_alive, words_of
from recording import needs_posix
from user import COMMAND, cli, until

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report(*arguments):
    return json.loads(cli("report", *arguments, "--json").stdout)


def test_replay_prints_every_frame_at_full_precision():
    options = "--set", "maxFrameTime=50", "--set", "delta=120Hz", "--update-cost", 9
    rows = list(csv.DictReader(io.StringIO(cli("replay", "jittery-clock", *options).stdout)))
    loop = Loop.of(max_frame_time=50, delta=1000 / 120)
    trace = play(load("jittery-clock"), loop, update_cost=9)
    for name in ("frame_delta", "time_buffer", "updates", "deferred", "shown"):
        assert [float(row[name]) for row in rows] == getattr(trace.results, name).tolist()


def test_simulate_then_report_then_apply_the_fix():
    cli("simulate", "-o", "slow.tape", "--hz", 25, "--seconds", 20)
    before = report("slow.tape")
    assert (before["frames"], before["fps"], round(before["speed"], 2)) == (500, 25, 0.83)
    finding = before["findings"][0]
    assert (finding["id"], finding["fix"]) == ("slow-motion", {"max_updates": 4})
    assert report("slow.tape", "--set", "max_updates=4")["speed"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("tape", "level", "status"),
    [("jittery-clock", "warning", 0), ("144hz", "warning", 1), ("144hz", "error", 0)],
)
def test_fail_on(tape, level, status):
    assert "speed" in cli("report", tape, "--fail-on", level, status=status).stdout


def test_tune_gives_settings_and_a_snippet():
    tuned = json.loads(cli("tune", "--device", "weak-phone", "--json").stdout)
    assert tuned["current"]["speed"] < 0.7 < 0.99 < tuned["best"]["speed"]
    assert tuned["best"]["settings"]["delta"] == 1000 / 60
    assert tuned["snippet"] == Loop.of(**tuned["best"]["settings"]).snippet()
    assert tuned["snippet"] in cli("tune", "--device", "weak-phone").stdout


def test_a_tapes_words_stay_text_in_the_page_and_the_terminal():
    nasty = "<script>alert(1)</script>\x1b[2J"
    tape = replace(load("144hz"), name=nasty, description=nasty).with_markers([Marker(3, nasty)])
    save(tape, "a.tape")
    assert "\x1b" not in cli("report", "a.tape", "--html", "a.html").stdout
    page = Path("a.html").read_text("utf-8")
    assert page.count("&lt;script&gt;") == 5
    assert page.count("<svg") == 5
    assert not any(part in page for part in ("<script", "src=", "href=", "http"))


@pytest.mark.parametrize(
    "arguments",
    [
        ("convert", "144hz", "out.json"),
        ("simulate", "-o", "out.json"),
        ("report", "144hz", "--html", "out.json"),
    ],
)
def test_nothing_is_overwritten_unasked(arguments):
    Path("out.json").write_text("mine")
    assert "--force" in cli(*arguments, status=2).stderr
    assert Path("out.json").read_text() == "mine"
    cli(*arguments, "--force")
    assert Path("out.json").read_text() != "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("replay", "absent.tape"), "no such file"),
        (("replay", "144hz", "--set", "delta=0"), "delta must be a number from 0.1"),
        (("replay", "144hz", "--set", "delta"), "NAME=VALUE"),
        (("replay", "144hz", "--policy", "nope"), "no policy 'nope'"),
        (("report", "144hz", "--update-cost", "nan"), "update_cost must be"),
        (("report", "144hz", "--fail-on", "always"), "--fail-on"),
        (("tune", "--device", "toaster"), "no device 'toaster'"),
        (("simulate", "-o", "a.tape", "--seconds", "1e12"), "seconds must be"),
        (("simulate", "-o", "a.txt"), "must end in"),
        (("record", "-o", "a.tape", "--hz", "0"), "hz must be"),
        (("record", "-o", "a.json"), "record to a .tape"),
        (("record", "-o", "absent/a.tape"), "No such file"),
        (("lesson", "99"), "no lesson"),
        (("open", "absent.tape", "--screenshot", "a.png"), "no such file"),
        (("--hz", "5000", "--screenshot", "a.png"), "hz must be"),
        (("--engine", "nothing", "--screenshot", "a.png"), "MODULE:FACTORY"),
        (("--engine", "absent:make", "--screenshot", "a.png"), "no module"),
        (("open", "144hz", "--screenshot", "absent/a.png"), "No such file"),
        (("open", "144hz", "--screenshot", "mine.tape"), "ends in .png"),
        (("--nonsense",), "No such option"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(arguments, cause):
    done = cli(*arguments, status=2)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert done.stdout == ""


def without_display(**extra):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return {name: value for name, value in os.environ.items() if name not in hidden} | extra


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_gets_a_plain_message():
    (line,) = cli(status=2, env=without_display()).stderr.splitlines()
    assert "there is no display" in line


@pytest.mark.parametrize(
    "arguments", [("--hz", 144, "--seconds", 0.5), ("open", "144hz", "tab-switch"), ("lesson", 3)]
)
def test_screenshots_need_no_display(arguments):
    assert cli(*arguments, "--screenshot", "a.png", env=without_display()).stderr == ""
    image = QImage("a.png")
    assert (image.width(), image.height()) == (1280, 720)
    assert len({image.pixel(x, y) for x in range(0, 1280, 5) for y in range(0, 720, 5)}) > 50


@pytest.mark.parametrize("arguments", [["--help"], ["report", "144hz"], ["lesson", "--list"]])
def test_small_jobs_load_neither_qt_nor_numba(arguments):
    imports = cli(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "click" in imports
    assert not any(name in imports for name in ("PySide6", "numba", "polars"))


def test_the_built_in_loop_is_recorded_with_no_window():
    cli("record", "-o", "a.tape", "--seconds", 0.5, "--hz", 120, env=without_display())
    tape = load("a.tape")
    assert (tape.hz, tape.display.min()) == pytest.approx((120, 1000 / 120))
    assert tape.display.sum() > 490
    assert np.array_equal(reproduce(tape).results.time_buffer, tape.results.time_buffer)


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_an_interrupted_recording_opens(how, status):
    with subprocess.Popen([*COMMAND, "record", "-o", "a.tape"]) as process:
        until(lambda: Path("a.tape").exists() and Path("a.tape").read_text().count("raw_delta") > 1)
        process.send_signal(how)
    assert process.returncode == status
    assert len(load("a.tape")) > 5


@pytest.mark.parametrize(("how", "offered"), [(signal.SIGINT, False), (signal.SIGKILL, True)])
def test_ending_the_window_leaves_no_process_and_a_crash_is_offered_back(how, offered):
    with subprocess.Popen(COMMAND) as window:
        until(lambda: any(each.parts and len(each.read()) > 90 for each in recordings.runs()))
        (loop,) = psutil.Process(window.pid).children()
        window.send_signal(how)
    until(lambda: not is_alive(loop))
    assert (recordings.interrupted() is not None) == offered


def test_live_opens_a_window_that_follows_the_game():
    game = [sys.executable, str(EXAMPLES / "own_loop.py")]
    options = ["record", "-o", "a.tape", "--live", "--seconds", "2"]
    with subprocess.Popen([*COMMAND, *options, "--", *game]) as recording:
        children = psutil.Process(recording.pid).children
        (window,) = until(lambda: [child for child in children() if "--follow" in words_of(child)])
    try:
        assert window.is_running()
        assert not window.net_connections("inet")
    finally:
        window.kill()
    assert len(load("a.tape")) > 10


@needs_posix
def test_the_window_on_the_built_in_loop_outlives_ctrl_c():
    command = [*COMMAND, "record", "-o", "a.tape", "--live"]
    with subprocess.Popen(command, start_new_session=True) as recording:
        children = psutil.Process(recording.pid).children
        (window,) = until(lambda: [child for child in children() if "--follow" in words_of(child)])
        os.killpg(recording.pid, signal.SIGINT)
    try:
        assert window.is_running() and os.getpgid(window.pid) != recording.pid
    finally:
        window.kill()


def test_the_catalogues_and_the_snippet():
    assert "frame_delta_history_size (frameDeltaHistorySize)" in cli("policies", "matter").stdout
    assert "weak-phone" in cli("devices").stdout
    assert "requestAnimationFrame" in cli("snippet").stdout
