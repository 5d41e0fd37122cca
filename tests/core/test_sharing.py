"""What others may see of a game's command or URL, and what is left in the temporary folder."""

import subprocess
import sys
import tempfile

import pytest

from loopscope.hosts.scratch import Scratch
from loopscope.hosts.target import parse_target, safe_to_show


@pytest.mark.parametrize(
    ("game", "shown"),
    [
        ("https://ann:hunter2@example.org/play/?token=abc#id=7", "https://example.org/play/"),
        ("http://localhost:8000/s/9f8e7d6c5b4a39281706f5e4/", "http://localhost:8000/s/…/"),
        ("python game.py --level 3 --fast", "python game.py --level 3 --fast"),
        ("python game.py --api-key abc --password=x", "python game.py --api-key … --password=…"),
        ("env TOKEN=abc python game.py", "env TOKEN=… python game.py"),
        ("sh -c 'python game.py --token abc'", 'sh -c "python game.py --token …"'),
        ("python game.py ghp_16C7e42F292c6912E7710c838347Ae178B4a", "python game.py …"),
        ("python game.py --server=wss://a:b@host/?key=1", "python game.py --server=wss://host/"),
        ("/home/ann/.venv/bin/python /home/anna/a.py", "~/.venv/bin/python /home/anna/a.py"),
    ],
)
def test_secrets_are_left_out(game, shown, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    assert safe_to_show(parse_target(game)) == shown


def test_what_a_kill_leaves_is_cleared_but_a_folder_in_use_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    in_use = Scratch()
    killed = "import os, loopscope.hosts.scratch as s; kept = s.Scratch(); os._exit(0)"
    subprocess.run([sys.executable, "-c", killed], check=True)
    assert len(list(tmp_path.iterdir())) == 2
    Scratch().close()
    assert list(tmp_path.iterdir()) == [in_use.folder]
    in_use.close()
    assert not list(tmp_path.iterdir())
