"""A patch touches nothing else, and changes all of its files or none."""

import os
import subprocess
from pathlib import Path

import pytest

from loopscope import FileError
from loopscope.check.result import CheckResult
from loopscope.fix.patch import Patch
from loopscope.fix.python.catch_up import catch_up
from loopscope.fix.python.project import Project
from loopscope.hosts.runs import Cap
from loopscope.source.model import Place
from loopscope.source.python.edit import CannotEdit

GAME = """\
# -*- coding: {encoding} -*-
import pygame as pg
screen, clock = pg.display.set_mode((64, 48)), pg.time.Clock()
x = 0
while 'é':
\tpg.event.get()
\tx += 3  # déjà
\t{more}
\tscreen.fill('red', (x, 0, 2, 2))
\tpg.display.flip()
\tclock.tick(60)  # é"""
CAPPED = CheckResult("differs", [], [], "", cap=Cap(Place("game.py", 1), 60), home_fps=62.5)


def patched(content):
    project = Project({"game.py": content})
    faults = [use for use in project.uses["x"] if use.lineno == 7]
    return catch_up(project, faults, CAPPED).files["game.py"]


@pytest.mark.parametrize(
    ("declared", "encoding", "newline"),
    [("latin-1", "latin-1", "\r\n"), ("utf-8", "utf-8-sig", "\n")],
)
def test_a_diff_keeps_the_files_own_form(tmp_path, declared, encoding, newline):
    old = GAME.format(encoding=declared, more="pass").replace("\n", newline).encode(encoding)
    new = patched(old)
    lines = new.decode(encoding).split(newline)
    assert set(old.decode(encoding).split(newline)) - set(lines) == {"\tclock.tick(60)  # é"}
    assert "\tlate_ms = clock.tick(60) - STEP_MS  # é" in lines
    assert not any(line.startswith(" ") or "\n" in line for line in lines)

    (path := tmp_path / "my game.py").write_bytes(old)
    diff = Patch({str(path): old}, {str(path): new}, tmp_path).diff
    subprocess.run(["git", "apply"], input=diff, cwd=tmp_path, check=True, capture_output=True)
    assert path.read_bytes() == new


def test_a_loop_never_gets_a_second_fixed_step():
    own = "lag = 0\nwhile True:\n  lag += clock.tick(60)\n  while lag > 9:\n    lag -= 9\n    y = 1"
    with pytest.raises(CannotEdit, match="of its own"):
        patched(f"{own}\n    x += 1\n  pygame.display.flip()\n".encode())


def test_a_game_that_reads_its_pixels_keeps_drawing():
    reader = GAME.format(encoding="utf-8", more="x += screen.get_at((0, 0))[0]")
    text = patched(reader.encode()).decode()
    assert text.index("screen.fill") < text.index("continue") and "set_clip" not in text


@pytest.fixture
def patch(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("old\n")
    (tmp_path / "a").chmod(0o755)
    names = [str(tmp_path / name) for name in "ab"]
    return Patch(dict.fromkeys(names, b"old\n"), dict.fromkeys(names, b"new\n"), tmp_path)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def test_the_way_back_works(patch, tmp_path):
    mode = (tmp_path / "a").stat().st_mode
    command = patch.apply()
    assert contents(tmp_path) == {"a": "new\n", "b": "new\n"}
    assert (tmp_path / "a").stat().st_mode == mode
    subprocess.run(command, shell=True, check=True)
    assert contents(tmp_path) == {"a": "old\n", "b": "old\n"}


def test_a_line_that_is_to_be_ignored_may_only_be_indented(tmp_path):
    old = {"a": b"x += 1  # loopscope: ignore\r\n"}
    assert not Patch(old, {"a": b"if y:\r\n " + old["a"]}, tmp_path).touches_ignored_line
    assert Patch(old, {"a": old["a"].replace(b"1", b"dt")}, tmp_path).touches_ignored_line


def test_an_edited_file_is_refused_both_ways(patch, tmp_path):
    patch.apply()
    (tmp_path / "b").write_text("mine\n")
    for change in (patch.undo, patch.apply):
        with pytest.raises(FileError, match="has been edited"):
            change()
    assert contents(tmp_path) == {"a": "new\n", "b": "mine\n"}


def test_a_failure_half_way_changes_nothing(patch, tmp_path, monkeypatch):
    def replace(source, target):
        if Path(target).name == "b":
            raise PermissionError(13, "in use")
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(FileError, match="in use"):
        patch.apply()
    assert contents(tmp_path) == {"a": "old\n", "b": "old\n"}
