"""Naming a game, and never leaving its processes behind."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from loopscope import LoopscopeError
from loopscope.hosts.processes import ProcessTree
from loopscope.hosts.target import (
    CommandTarget,
    FileTarget,
    UrlTarget,
    parse_target,
    script_target,
)

# It ignores being asked to end, and starts a child that leaves its session.
STUBBORN = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"],
                         start_new_session=True)
print(os.getpid(), child.pid, flush=True)
time.sleep(99)
"""


def runs(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("grace", [0, 0.05])
def test_a_whole_tree_is_ended(grace):
    before = psutil.Process().children()
    with ProcessTree([sys.executable, "-c", STUBBORN], stdout=subprocess.PIPE) as tree:
        pids = list(map(int, tree.process.stdout.readline().split()))
        assert tree.alive and all(map(runs, pids))
        tree.end(grace)
        assert not tree.alive and not any(map(runs, pids))
    assert set(psutil.Process().children()) <= set(before)


def test_a_tree_outlives_its_launcher_but_not_us(tmp_path):
    launcher = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {STUBBORN!r}])"
    owner = f"""
import pathlib, sys, time
from loopscope.hosts.processes import ProcessTree
tree = ProcessTree([sys.executable, "-c", {launcher!r}], scratch=pathlib.Path({str(tmp_path)!r}))
tree.process.wait()
assert tree.alive
time.sleep(99)
"""
    with subprocess.Popen([sys.executable, "-c", owner], stdout=subprocess.PIPE) as process:
        pids = list(map(int, process.stdout.readline().split()))
        assert process.poll() is None
        process.kill()
    give_up = time.monotonic() + 60
    while any(map(runs, pids)) or (os.name == "posix" and tmp_path.exists()):
        assert time.monotonic() < give_up
        time.sleep(0.05)


def test_each_kind_of_game_is_told_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my site").mkdir()
    page = tmp_path / "my site" / "index.html"
    page.touch()
    for words in (["my site"], "my site", page, [page.as_uri()], ["my site/index.html"]):
        assert parse_target(words) == FileTarget(page)
    assert parse_target("https://example.org/?a=b c") == UrlTarget("https://example.org/?a=b c")
    assert parse_target(["localhost:8000/a"]) == UrlTarget("http://localhost:8000/a")
    assert parse_target('python "my game.py"') == CommandTarget(("python", "my game.py"))
    assert parse_target(["python", "a.html"]) == CommandTarget(("python", "a.html"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "name the game"),
        (["none.html"], "no such file"),
        (["."], "no index.html"),
        (["ftp://a"], "not ftp"),
        (["http://a", "b"], "no arguments"),
        ('python "a', "cannot read"),
    ],
)
def test_a_bad_game_is_refused(words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LoopscopeError, match=cause):
        parse_target(words)


def test_a_script_runs_on_its_projects_python(tmp_path):
    python = tmp_path / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    python.parent.mkdir(parents=True)
    python.touch()
    target = script_target(tmp_path / "src" / "game.py")
    assert target == CommandTarget((str(python), "game.py"), tmp_path / "src")
