"""`loopscope check` as a user runs it: its text, JSON, page and exit status."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from small_games import write

EXAMPLE = Path(__file__).parents[2] / "examples" / "space_run.py"
BLINK = "x += 1; screen.fill((x % 256, 0, 0))"
QUICK = ("--seconds", "1", "--hz", "30", "--hz", "144")


def command(*options, game="game.py"):
    return [sys.executable, "-m", "loopscope_app", "check", *options, "--", sys.executable, game]


def check(folder, *options, **game):
    return subprocess.run(command(*options, **game), cwd=folder, capture_output=True, text=True)


def test_the_example_is_named_by_its_line(tmp_path):
    done = check(EXAMPLE.parent, *QUICK, game=EXAMPLE.name)
    assert done.returncode == 1
    assert "Rock.x changes 2.40× as fast at 144 Hz and 0.50× at 30 Hz." in " ".join(
        done.stdout.split()
    )
    assert "  space_run.py:21   self.x -= self.speed" in done.stdout.splitlines()


def test_json_has_the_documented_keys_and_none_of_the_games_output(tmp_path):
    write(tmp_path, "x = 0", "x += 3\nprint('noise')")
    data = json.loads(check(tmp_path, "--json", *QUICK).stdout)
    assert data["verdict"] == "differs"
    assert data["runs"][2] == {
        "device": "144 Hz",
        "hz": 144,
        "fps": 144,
        "speed": 2.4,
        "verdict": "differs",
    }
    expected = {"id": "per-frame", "severity": "error", "devices": ["30 Hz", "144 Hz"]}
    expected |= {"variable": "x", "file": "game.py", "line": 12, "code": None}
    expected |= {"lines": [{"file": "game.py", "line": 12, "source": "x += 3"}]}
    assert {key: data["findings"][0][key] for key in expected} == expected
    assert (data["unchecked"], data["held_back"]) == ([], [])


@pytest.mark.parametrize(
    ("frame", "cap", "options", "status"),
    [
        ("x += 180 * dt", "", (), 0),
        ("x += 3", 60, (), 1),
        ("x += 3", 60, ("--fail-on", "error"), 0),
        ("x += 3", "", ("--fail-on", "error"), 1),
        ("x += 3", "", ("--ignore", "per-frame"), 0),
        (BLINK, "", (), 0),
        (BLINK, "", ("--fail-on", "note"), 1),
        ("pass", "", (), 3),
        ("x += 3; assert pygame.time.get_ticks() < 900", 60, ("--fail-on", "error"), 3),
    ],
)
def test_exit_status(tmp_path, frame, cap, options, status):
    write(tmp_path, "x = 0", frame, cap)
    assert check(tmp_path, *QUICK, *options).returncode == status


@pytest.mark.parametrize("options", [("--press", "space"), ("--input", "no.tape"), ()])
def test_bad_input_and_a_missing_game_are_one_line(tmp_path, options):
    done = check(tmp_path, *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_the_page_has_the_grid_plot_pictures_and_line_and_keeps_text_as_text(tmp_path):
    write(tmp_path, "x = 0", "x += 3  # <script>")
    assert check(tmp_path, *QUICK, "--html", "check.html").returncode == 1
    page = (tmp_path / "check.html").read_text("utf-8")
    assert "<script" not in page and "game.py:12</b>   x += 3  # &lt;script&gt;" in page
    assert page.count("<polyline") == 3 and "144 Hz<big>2.40×" in page
    assert page.count("data:image/jpeg") > 10
    again = check(tmp_path, *QUICK, "--html", "check.html")
    assert again.returncode == 2 and "--force" in again.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_being_interrupted_leaves_no_process_and_no_scratch(tmp_path, name):
    write(tmp_path, "x = 0", "x += 3\nif pygame.time.get_ticks() > 4000:\n    while True: pass")
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(
        command(), cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    ) as checker:
        # The first run, a short one, finds the fault. Those after it never end.
        while not list(scratch.glob("*/r1/progress")):
            assert checker.poll() is None
            time.sleep(0.05)
        children = psutil.Process(checker.pid).children(recursive=True)
        checker.send_signal(getattr(signal, name))
        printed = checker.stdout.read()
    assert ("x += 3" in printed) == (name == "SIGINT")
    assert checker.returncode == 128 + getattr(signal, name)
    assert children and not any(each.is_running() for each in children)
    assert not list(scratch.iterdir())


def test_lines_with_one_cause_are_one_finding_and_each_is_annotated_on_github(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    (folder := tmp_path / "a,b").mkdir()
    write(folder, "a = b = 0.5", "a += 2\nb += 3")
    printed = check(folder, *QUICK).stdout
    assert printed.count("[error: per-frame]") == 1
    annotations = [line.split("::")[1] for line in printed.splitlines() if line.startswith("::")]
    assert annotations == [
        f"error file=a%2Cb/game.py,line={line},title=Loopscope per-frame" for line in (12, 13)
    ]
