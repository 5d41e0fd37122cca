"""A check's home rate against real runs, what its copy costs, and whether load changes it."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from harness import Row, within

import peers
from loopscope import load
from loopscope.check.checking import check
from loopscope.hosts.python.copies import Copies
from loopscope.hosts.python.launch import find_python
from loopscope.hosts.python.virtual import PythonGame
from loopscope.hosts.runs import Request
from loopscope.hosts.target import CommandTarget
from loopscope.reports.check_data import check_data
from recording import ON_A_SCREEN
from small_games import write

PYGAME = """import pygame
pygame.display.set_mode((64, 48), vsync={vsync}); clock = pygame.time.Clock()
while True: pygame.event.get(); pygame.display.flip(); clock.tick({cap})"""
PYGLET = """import pyglet
window = pyglet.window.Window(64, 48, vsync={vsync}); pyglet.app.run({cap} and 1 / {cap})"""
ARCADE = """import arcade
period = 1 / ({cap} or 10_000)
arcade.Window(64, 48, vsync={vsync}, update_rate=period, draw_rate=period).run()"""
CLOSE = 0.05  # a real timer wakes a little late


def real_run(command, folder):
    """The frames a second on a virtual X screen, which has no refresh to wait for."""
    record = [sys.executable, "-m", "loopscope_app", "record", "--force", "--seconds", "1.5"]
    words = [*ON_A_SCREEN, *record, "-o", "real.tape", "--", *command]
    subprocess.run(words, cwd=folder, capture_output=True, check=True)
    tape = load(folder / "real.tape")
    waits = any(event.data.get("waits") for event in tape.track("site"))
    return 1000 / np.median(tape.deltas), waits


def home_rates(folder):
    engines = {"pygame": (PYGAME, sys.executable), "pyglet": (PYGLET, sys.executable)}
    engines["arcade"] = ARCADE, str(peers.python_with("arcade==3.3.3"))
    for name, (source, python) in engines.items():
        for cap, vsync in ((50, False), (120, False), (0, False), (50, True), (0, True)):
            (folder / "game.py").write_text(source.format(cap=cap, vsync=vsync))
            real, waits = real_run([python, "game.py"], folder)
            with closing(PythonGame(CommandTarget((python, "game.py"), folder))) as game:
                home = game.run(Request(None, 2), lambda done: None)
            rate_agrees = (
                abs(home.fps / real - 1) < CLOSE if cap else abs(home.fps / 60 - 1) < CLOSE
            )
            yield Row(
                f"{name}, cap {cap or 'none'}, vsync {'on' if vsync else 'off'}",
                f"{home.fps:.1f} fps",
                f"{real:.1f} fps",
                target=f"within {CLOSE:.0%}" if cap else "60",
                met=rate_agrees and home.follows_display == waits == vsync,
            )


def copy_time(folder):
    """A game with 250 MB of assets in 2,000 files, and 250 MB of libraries in 10,000."""
    for part, files, suffix in (("assets", 2000, "png"), (".venv/lib", 10_000, "so")):
        for number in range(files):
            file = folder / "game" / part / str(number // 100) / f"{number}.{suffix}"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(bytes(250 * 2**20 // files))
    for name in ("game.py", ".venv/pyvenv.cfg"):
        (folder / "game" / name).touch()
    began = time.perf_counter()
    launch = find_python(CommandTarget((sys.executable, "game.py"), folder / "game"))
    Copies(launch, folder / "copies").make({})
    return time.perf_counter() - began


def results_under_load(folder, checks):
    frame = "x += 100 * dt\nif pressed:\n    sum(range(30_000_000))"
    game = [sys.executable, str(write(folder, "x = 0.0", frame, 60))]

    def result():
        return check_data(check(game, hz=[30], seconds=1, press=["space@0.5"]))

    quiet = [result() for _ in range(checks // 2)]
    spin = [sys.executable, "-c", "while True: pass"]
    others = [subprocess.Popen(spin) for _ in range(2 * os.cpu_count())]
    try:
        return quiet + [result() for _ in range(checks // 2)]
    finally:
        for other in others:
            other.kill()
            other.wait()


def measure(checks=10):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        yield from home_rates(folder)
        results = results_under_load(folder, checks)
        alike = results.count(results[0])
        label = f"{checks} checks of one game, half of them under load"
        yield Row(label, f"{alike} alike", target="all", met=alike == checks)
        yield within("Copying a 500 MB game folder", copy_time(folder), 0.5)
