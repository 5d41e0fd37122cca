"""A tape says how it was made, and nothing about who made it."""

import getpass
import json
import socket
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from deltas import even
from loopscope import Device, Tape, load, save
from loopscope.hosts.origin import origin_of
from loopscope.hosts.target import CommandTarget, FileTarget, UrlTarget
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.origin import Origin
from loopscope.tapes.setup import change_data, device_of, run_name, values_of

PHONE = Device.named("weak-phone")


def git(folder, *arguments):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=no"]
    return subprocess.check_output(["git", *who, *arguments], cwd=folder, text=True).strip()


def test_the_commit_is_that_of_the_game_and_says_if_it_has_been_edited(tmp_path):
    def commit(script):
        return origin_of(CommandTarget(("python", script), tmp_path)).commit

    for name in ("game.py", "untracked.py"):
        (tmp_path / name).write_text("pass")
    assert commit("game.py") == ""
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", "game.py")
    git(tmp_path, "commit", "-qm", "first")
    head = git(tmp_path, "rev-parse", "HEAD")[:10]
    assert (commit("game.py"), commit("untracked.py")) == (head, "")
    (tmp_path / "game.py").write_text("edited = True")
    assert commit("game.py") == f"{head}-dirty"


@pytest.mark.parametrize(
    ("target", "game"),
    [
        (CommandTarget(("/home/alice/bin/python", "/home/alice/g/game.py", "hunter2")), "game.py"),
        (CommandTarget(("python", "-m", "quest", "--server", "alice.example")), "quest"),
        (CommandTarget(("/home/alice/bin/launch", "--password=hunter2")), "launch"),
        (UrlTarget("https://alice:hunter2@alice.example/~alice/?key=hunter2"), "web page"),
        (FileTarget(Path("/home/alice/quest/index.html")), "quest"),
        (FileTarget(Path.home() / "index.html"), "index.html"),
    ],
)
def test_a_tape_names_no_user_host_path_or_argument(tmp_path, target, game):
    save(Tape(even(60, 1), origin=origin_of(target, PHONE)), path := tmp_path / "run.tape")
    origin = json.loads(path.read_text().splitlines()[0])["origin"]
    assert origin.get("game", "") == game
    assert origin["date"] and origin["loopscope"] and "cores" in origin["machine"]
    assert not [word for word in ("alice", "hunter2", "/", "\\") if word in json.dumps(origin)]
    assert not {getpass.getuser(), socket.gethostname()} & set(origin["machine"].split(", "))


def test_a_part_of_a_run_has_the_device_that_was_then_in_force(tmp_path):
    events = (
        TapeEvent(20, "setting", "device = weak-phone", change_data("device", PHONE)),
        TapeEvent(40, "setting", "its own machine", {"device": False}),
        TapeEvent(50, "setting", "device = 144hz", {"device": True}),  # as older tapes have it
    )
    origin = Origin.now(game="game.py", device=values_of(Device(hz=30)))
    save(Tape(even(60, 1), events=events, origin=origin), tmp_path / "run.tape")
    tape = load(tmp_path / "run.tape")
    assert tape.origin == origin
    assert [run_name(tape.slice(start, start + 5)) for start in (0, 30, 42, 55)] == [
        "game.py on 30 Hz",
        "game.py on weak-phone",
        "game.py",
        "game.py on 144hz",
    ]
    assert Device().replace(**device_of(tape.slice(30, 35))) == PHONE


def test_a_page_at_a_url_is_named_by_its_title(tmp_path):
    save(Tape(even(60, 1), origin=origin_of(UrlTarget("https://a.example"))), tmp_path / "a.tape")
    with (tmp_path / "a.tape").open("a") as file:
        file.write('{"type":"about","name":"Orbit"}\n')
    assert run_name(load(tmp_path / "a.tape")) == "Orbit"


@pytest.mark.parametrize("origin", ["my tool", {"date": 5}, [1], {"date": "soon"}])
def test_another_tools_origin_refuses_no_tape(tmp_path, origin):
    header = {"format": "loopscope-tape", "version": 2, "origin": origin}
    (path := tmp_path / "a.tape").write_text(
        json.dumps(header) + '\n{"type":"frames","raw_delta":[16]}\n'
    )
    assert (len(load(path)), load(path).origin.began) == (1, None)


def test_a_frame_tape_keeps_the_origin(tmp_path):
    tape = replace(load("144hz"), origin=Origin.now(game="game.py"))
    save(tape, tmp_path / "run.json")
    assert load(tmp_path / "run.json").origin == tape.origin
