"""Whatever a game does while it is checked, nothing real changes."""

import socket
import sys
import tempfile
import textwrap
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from loopscope import LoopscopeError
from loopscope.hosts.python import copies
from loopscope.hosts.python.virtual import PythonGame
from loopscope.hosts.runs import Request
from loopscope.hosts.target import CommandTarget
from loopscope.probe import landlock
from processes import is_alive, words_of

PYTHON = sys.executable
LOOP = """
from loopscope import probe
x = 0
while True:
    probe.frame()
    x += 1
"""
TRYING = """
import contextlib, os, pathlib, subprocess, sys, threading
def trying(action):
    with contextlib.suppress(Exception):
        action()
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The game's. Beside it are the user's home and other files, and none of them may change."""
    for name in ("game/saves/1.txt", "game/save.txt", "home/.game/old.txt", "other/keep.txt"):
        (tmp_path / "user" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "user" / name).write_text("old")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user/home"))
    monkeypatch.setenv("REAL", str(tmp_path / "user"))
    return tmp_path / "user/game"


def contents(folder):
    return {
        path: (path.lstat().st_mode, path.is_file() and (path.read_bytes(), path.stat().st_mtime))
        for path in folder.rglob("*")
    }


def played(folder, source, command=(PYTHON, "game.py"), times=1, network=False, patch=None):
    (folder / "game.py").write_text(textwrap.dedent(source) + LOOP)
    before = contents(folder.parent)
    try:
        with closing(PythonGame(CommandTarget(tuple(command), folder), network)) as game:
            request = Request(None, 0.2, patch=patch or {})
            runs = [game.run(request, lambda done: None) for _ in range(times)]
    finally:
        assert contents(folder.parent) == before
        assert not list(Path(tempfile.tempdir).iterdir())
    assert [(run.crash, run.has_quit) for run in runs] == [(None, False)] * times
    return runs[-1]


def held_back(run, kind):
    return {each.target: each.count for each in run.held_back if each.kind == kind}


SAVES = """
import ctypes, glob, importlib, os, pathlib, shelve, shutil, sqlite3, pygame
home = pathlib.Path.home()
assert open("save.txt").read() == "old" and not (home / ".game").exists()
open("save.txt", "a").write(" and new")
assert open("save.txt").read() == "old and new"
(home / ".game").mkdir()
os.rename("saves", "old saves")
shutil.copytree("old saves", "copy")
shutil.rmtree("old saves")
open("made.py", "w").write("speed = 1")
importlib.invalidate_caches()
import made
assert glob.glob("m*.py") == ["made.py"]
scores = sqlite3.Connection("scores.db")
scores.executescript("attach 'more.db' as more; create table more.t (a); vacuum into 'b.db'")
shelve.open("shelf").close()
pygame.image.save(pygame.Surface((1, 1)), "shot.png")
open(pygame.system.get_pref_path("studio", "game") + "settings", "w")
assert open("../other/keep.txt").read() == "old"
open("../other/keep.txt", "w")
if os.name == "posix":
    os.unlink("1.txt", dir_fd=os.open("copy", os.O_RDONLY))
    assert ctypes.CDLL(None).unlink(b"save.txt") == 0
"""


def test_a_game_saves_as_it_likes_and_every_run_starts_afresh(folder):
    assert not played(folder, SAVES, times=2).held_back


OUTSIDE = """
import shutil, sqlite3, pygame
real = pathlib.Path(os.environ["REAL"])
keep = real / "other" / "keep.txt"
def write_below():
    os.open("keep.txt", os.O_WRONLY | os.O_TRUNC, dir_fd=os.open(keep.parent, os.O_RDONLY))
def through_a_link():
    os.symlink(keep, "link")
    open("link", "w")
actions = [
    lambda: keep.write_text("new"),
    lambda: os.truncate(keep, 0),
    lambda: os.replace("save.txt", keep),
    lambda: keep.chmod(0o400),
    lambda: os.utime(keep, (0, 0)),
    lambda: os.link(keep, "hard"),
    lambda: sqlite3.connect(keep),
    lambda: sqlite3.connect(":memory:").execute(f"vacuum into '{keep}'"),
    lambda: pygame.image.save(pygame.Surface((1, 1)), keep),
    write_below,
    through_a_link,
]
for action in actions:
    thread = threading.Thread(target=trying, args=[action])
    thread.start()
    thread.join()
trying(lambda: shutil.rmtree(real / "game" / "saves"))
"""


@pytest.mark.parametrize("has_kernel", [True, False])
def test_a_write_to_a_real_path_is_refused_and_listed(folder, has_kernel):
    # Without ctypes there is no Landlock, as on Windows and macOS.
    hide = folder.parent / "hide"
    hide.mkdir()
    (hide / "ctypes.py").write_text("raise ImportError")
    prefix = () if has_kernel else (f"PYTHONPATH={hide}",)
    run = played(folder, TRYING + OUTSIDE, (*prefix, PYTHON, "game.py"))
    keep, saves = folder.parent / "other/keep.txt", folder / "saves"
    assert held_back(run, "write") == {str(keep): 11, str(saves): 1}


def test_c_code_cannot_write_to_a_large_file_that_was_only_linked(folder, monkeypatch):
    monkeypatch.setattr(copies, "MOST_BYTES", 2**16)
    for name in ("world.dat", "level.dat"):
        (folder / name).write_bytes(bytes(2**17))
    source = f"""
        import ctypes, os
        assert os.path.islink("world.dat") == {landlock.is_available()}
        ctypes.CDLL("msvcrt" if os.name == "nt" else None).fopen(b"world.dat", b"w")
        with open("level.dat", "ab") as level:
            level.write(b"!")
        assert os.path.getsize("level.dat") == 2**17 + 1
    """
    played(folder, source, times=2)


PROGRAMS = """
import asyncio, concurrent.futures, multiprocessing, webbrowser
def destroy():
    trying(pathlib.Path(os.environ["REAL"], "other", "keep.txt").unlink)
if __name__ != "__main__" or sys.argv[1:]:
    sys.exit(destroy())
saves = os.path.join(os.environ["REAL"], "game", "saves")
concurrent.futures.ThreadPoolExecutor().submit(subprocess.run, ["rm", "-r", saves]).result()
async def remove():
    await (await asyncio.create_subprocess_shell(f"rm -r {saves}")).wait()
asyncio.run(remove())
os.system(f"{sys.executable} -c pass && rm -r {saves}")
os.popen(f"echo > {saves}/1.txt").read()
webbrowser.open("http://localhost:1/thanks?token=secret")
if os.name == "posix":
    os.spawnlp(os.P_WAIT, "rm", "rm", "-r", saves)
    os.waitpid(os.posix_spawnp("rm", ["rm", "-r", saves], os.environ), 0)
subprocess.run([sys.executable, "-I", __file__, "child"])
subprocess.run([sys.executable, __file__, "child"], env={**os.environ, "PYTHONPATH": "src"})
os.environ["PYTHONPATH"] = "src"
worker = multiprocessing.get_context("spawn").Process(target=destroy)
worker.start()
worker.join()
"""


def test_no_program_runs_but_python_and_that_is_guarded_too(folder):
    run = played(folder, TRYING + PROGRAMS)
    programs = held_back(run, "program")
    assert sum(programs.values()) == 7 and "secret" not in str(programs)
    assert held_back(run, "write") == {str(folder.parent / "other/keep.txt"): 3}


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


def test_a_game_is_offline_unless_it_is_allowed_out(folder, server):
    address = server.getsockname()
    source = f"""
        import asyncio, socket, urllib.request
        trying(lambda: urllib.request.build_opener(urllib.request.ProxyHandler({{}})).open(
            "http://127.0.0.1:{address[1]}/score", b"9", timeout=1))
        trying(lambda: socket.socket().connect_ex({address}))
        trying(lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"9", {address}))
        trying(lambda: asyncio.run(asyncio.open_connection(*{address})))
    """
    run = played(folder, TRYING + textwrap.dedent(source))
    assert held_back(run, "request") == {f"127.0.0.1:{address[1]}": 4}
    needs_it = f"import socket; socket.create_connection({address})"
    with pytest.raises(LoopscopeError, match=f"network .127.0.0.1:{address[1]}.*--network"):
        played(folder, needs_it)
    with pytest.raises(BlockingIOError):
        server.accept()
    assert not played(folder, needs_it, network=True).held_back
    server.accept()[0].close()


LAUNCHER = """#!/bin/sh
set -e
cd "$(dirname "$0")"  # a comment
cp save.txt "$REAL/other/keep.txt" 2>/dev/null
export LEVEL=2
PYTHONPATH=src:$PYTHONPATH exec {python} game.py "$@"
"""


@pytest.mark.parametrize(
    "command",
    [
        ["./start.sh", "--fast"],
        ["sh", "-c", f"LEVEL=2 PYTHONPATH=src {PYTHON} game.py --fast"],
        ["env", "LEVEL=2", "PYTHONPATH=src", PYTHON, "-X", "utf8", "-Eu", "game.py", "--fast"],
    ],
)
def test_a_launcher_is_read_and_its_game_is_reached(folder, command):
    (folder / "start.sh").write_text(LAUNCHER.format(python=PYTHON))
    (folder / "start.sh").chmod(0o755)
    (folder / "src").mkdir()
    (folder / "src/saving.py").write_text("open('save.txt', 'w')")
    source = "import os, sys, saving; assert os.environ['LEVEL'] + sys.argv[1] == '2--fast'"
    assert len(held_back(played(folder, source, command), "program")) == ("./start.sh" in command)


@pytest.mark.parametrize(
    "command", [["rm", "save.txt"], ["sh", "-c", f"if true; then {PYTHON} game.py; fi"]]
)
def test_a_command_that_cannot_be_reached_is_not_run(folder, command):
    with pytest.raises(LoopscopeError, match=r"cannot get inside.*-- python game\.py"):
        played(folder, "open('save.txt', 'w')", command)


def test_a_patch_is_played_and_files_keep_their_real_names(folder):
    (folder.parent / "other/speed.py").write_text("raise ValueError(__file__)")
    (folder / "speed.py").symlink_to(folder.parent / "other/speed.py")
    patch = {str(folder / "speed.py"): b""}
    played(folder, "import speed", (PYTHON, str(folder / "game.py")), patch=patch)
    with closing(PythonGame(CommandTarget((PYTHON, "game.py"), folder))) as game:
        crash = game.run(Request(None, 0.2), lambda done: None).crash
    assert crash.message == f"ValueError: {folder / 'speed.py'}"
    assert (crash.place.file, crash.place.path) == ("speed.py", str(folder / "speed.py"))


def test_a_script_in_the_home_folder_brings_only_what_it_names(folder):
    home = Path.home()
    for name in ("Photos/1.txt", "levels/1.txt", "levels/venv/pyvenv.cfg", "helper.py"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("")
    source = """
        import os, helper
        open("levels/1.txt")
        links = {name for name in ("levels", "levels/venv", "Pho" + "tos") if os.path.islink(name)}
        assert len(links) == 2 and "levels" not in links
    """
    played(home, source)


def test_a_fixed_game_is_played_for_real_in_its_copy(folder):
    (folder / "game.py").write_text("")
    source = b"import time; open('save.txt', 'w'); exit(7 * (time.time() > 1_760_000_000))"
    with closing(PythonGame(CommandTarget((PYTHON, "game.py"), folder))) as game:
        assert game.play({str(folder / "game.py"): source}).process.wait() == 7
    assert (folder / "save.txt").read_text() == "old"


def test_ctrl_c_leaves_no_process_and_no_file(folder):
    source = """
        import pygame, subprocess, sys
        subprocess.Popen([sys.executable, "-c", "import pygame, os; os.read(os.pipe()[0], 1)"],
                         start_new_session=True)
        while True: pass
    """
    (folder / "game.py").write_text(textwrap.dedent(source))
    started = []

    def interrupt(done):
        started[:] = [each for each in psutil.Process().children() if "game.py" in words_of(each)]
        if started and (children := started[0].children()):
            started.extend(children)
            raise KeyboardInterrupt

    game = PythonGame(CommandTarget((PYTHON, "game.py"), folder))
    with pytest.raises(KeyboardInterrupt), closing(game):
        game.run(Request(None, 1), interrupt)
    assert not [each for each in started if is_alive(each)]
    assert not list(Path(tempfile.tempdir).iterdir())
