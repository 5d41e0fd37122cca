"""Why a real game's frame was long, and where it hung. A busy machine may add causes of its own."""

import os
import signal
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from loopscope import load
from loopscope.hosts.python import recording as python_game
from recording import (
    PYGAME,
    game,
    in_a_scratch_folder,  # noqa: F401
    needs_posix,
    needs_screen,
    on_a_screen,
    recorded,
    run,
    until,
)

ASSETS = """\
import gc, threading, time
SECRET = list(range(3_000_000))
def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until: pass
def find_path():
    burn(0.15)
def load_image():
    time.sleep(0.3)
def sort_scores():
    sorted(SECRET, key=abs); sorted(SECRET, key=abs)
def search():
    -1 in SECRET * 4
    innocent()
def innocent():
    pass
def collect():
    gc.collect()
def compress():
    until = time.thread_time() + 0.2
    while time.thread_time() < until: sum(range(99))
def save():
    thread = threading.Thread(target=compress)
    thread.start()
    thread.join()
"""


def causes(tape, frame):
    return [event.data for event in tape.track("cause") if event.frame == frame]


@pytest.mark.parametrize(
    ("hitch", "kind", "functions"),
    [
        ("find_path", "code", ["burn", "find_path", "<module>"]),
        ("load_image", "blocked", ["load_image", "<module>"]),
        ("sort_scores", "code", ["sort_scores", "<module>"]),
        ("search", "code", ["search", "<module>"]),
        ("collect", "gc", ["collect", "<module>"]),
        ("save", "thread", ["compress"]),
    ],
)
def test_a_long_frame_names_its_cause(out, hitch, kind, functions):
    Path("lib").mkdir()
    Path("lib/assets.py").write_text(ASSETS)
    loop = f"""
        from lib import assets
        world = [[] for _ in range(2_000_000 if "{hitch}" == "collect" else 0)]
        for frame in range(25):
            clock.tick(100)
            if frame == 20:
                assets.{hitch}()
            assets.burn(0.002)
    """
    # A busy machine may leave the sampler no turn in the frame. The benchmark says how often.
    for _ in range(3):
        out.unlink(missing_ok=True)
        found = causes(recorded(game(PYGAME, loop), out), 20)
        if named := [cause for cause in found if "file" in cause and cause["kind"] == kind]:
            break
    (cause,) = named
    assert [place["function"] for place in cause["stack"]] == functions
    assert cause["file"] == "lib/assets.py" and cause["ms"] > 15
    assert cause["approximate"] or hitch not in ("sort_scores", "search")  # they hold the GIL
    if hitch == "load_image":
        assert cause["line"] == 9
    assert str(Path.cwd()) not in out.read_text() and "SECRET" not in out.read_text()


@needs_posix
def test_a_machine_that_stops_the_game_is_not_the_games_fault(out):
    loop = """
        import os, subprocess, time
        stopper = subprocess.Popen(
            ["sh", "-c", f"read _; kill -STOP {os.getpid()}; sleep 0.5; kill -CONT {os.getpid()}"],
            stdin=subprocess.PIPE,
        )
        for frame in range(25):
            clock.tick(100)
            if frame == 20:
                stopper.communicate(b"\\n")
    """
    assert causes(recorded(game(PYGAME, loop), out), 20)[0]["kind"] == "machine"


def test_a_frame_is_split_into_work_presenting_and_sleeping(out):
    loop = """
        import time
        pygame.display.set_mode((1500, 1500))
        for frame in range(12):
            until = time.perf_counter() + 0.01
            while time.perf_counter() < until: pass
            pygame.display.flip()
            clock.tick(10)
    """
    tape = recorded(game(PYGAME, loop), out)
    assert np.allclose(tape.cpu_time + tape.present_time + tape.sleep_time, tape.deltas, atol=0.01)
    assert 10 <= tape.cpu_time.min() < 50 < tape.sleep_time.max() and tape.present_time.any()


def test_a_game_that_is_always_slow_says_where(out):
    loop = "import time\nfor _ in range(12): time.sleep(0.06); clock.tick(60)"
    tape = recorded(game(PYGAME, loop), out)
    assert tape.hz == 60
    assert all(
        ("blocked", 6) in [(c["kind"], c.get("line")) for c in causes(tape, n)] for n in (5, 9)
    )


@needs_screen
def test_a_slow_input_handler_is_not_the_event_loops_sleep(out):
    script = """
        import pyglet, time
        window = pyglet.window.Window(64, 64)
        @window.event
        def on_text(text):
            time.sleep(0.4)
            pyglet.clock.schedule_once(lambda _: pyglet.app.exit(), 0.3)
        pyglet.clock.schedule_once(lambda _: window.post_event("on_text", "a"), 0.5)
        pyglet.app.run()
    """
    tape = recorded(on_a_screen(game(script)), out)
    assert "on_text" in [event.word("function") for event in tape.track("cause")]
    assert tape.cpu_time.max() > 400


def test_a_launchers_own_files_are_not_the_games(out):
    Path("level").mkdir()
    Path("level/game.py").write_text(PYGAME + "for _ in range(9): clock.tick(500)")
    tape = recorded([sys.executable, "-m", "cProfile", "-o", "profile", "level/game.py"], out)
    assert [e.word("file") for e in tape.track("site") if e.word("what") == "cap"] == ["game.py"]


def last_hang(tape):
    hangs = tape.track("hang")
    return hangs[-1].data if hangs and hangs[-1].frame == len(tape) - 1 else None


@pytest.mark.parametrize(
    ("then", "function"),
    [("threading.Event().wait()", "deadlock"), ("re.match('(a*)*b', 'a' * 99)", None)],
)
def test_a_hang_says_where_if_python_can_run(out, monkeypatch, then, function):
    monkeypatch.setattr(python_game, "GRACE_SECONDS", 1.5)
    loop = f"""
        import re, threading
        def deadlock(): {then}
        for _ in range(30): clock.tick(60)
        deadlock()
    """
    tape = recorded(game(PYGAME, loop), out, seconds=1.5)
    hang = last_hang(tape)
    assert hang["ms"] >= 2000 and hang.get("function") == function
    assert len(tape) == 29 or not function


@pytest.mark.parametrize(
    "then",
    [
        "time.sleep(2.5)",
        "time.sleep(2.5); clock.tick(); clock.tick()",
        "pygame.event.clear(); pygame.event.wait(2500); raise KeyboardInterrupt",
    ],
)
def test_a_game_that_comes_back_or_waits_for_the_player_has_not_hung(out, then):
    run(game(PYGAME, f"import time\nfor _ in range(30): clock.tick(60)\n{then}"), out)
    assert last_hang(load(out)) is None


def test_a_game_that_is_ended_as_it_waits_for_the_player_has_not_hung(out):
    loop = "for _ in range(30): clock.tick(60)\nwhile True: pygame.event.wait()"
    tape = recorded(game(PYGAME, loop), out, seconds=1.5)
    assert len(tape) == 29 and not tape.track("hang")


@needs_posix
def test_ctrl_c_on_a_hung_game_keeps_the_hang(out):
    loop = """
        import time
        for _ in range(30): clock.tick(60)
        try: time.sleep(99)
        except KeyboardInterrupt: pass
    """

    def interrupt():
        until(lambda: out.exists() and '"hang"' in out.read_text())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    assert last_hang(recorded(game(PYGAME, loop), out))["line"] == 8
