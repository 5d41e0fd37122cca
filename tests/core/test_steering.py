"""Commands act on real games, which report what they saw of their own clocks."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import peers
from loopscope import Device, SettingError, load, reproduce
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.hosts import protocol
from loopscope.hosts.protocol import (
    Crashed,
    Ended,
    Halted,
    Hitch,
    Output,
    Pause,
    Release,
    Resume,
    Resumed,
    SetBreakpoints,
    SetDevice,
    SetLoop,
    SlowMotion,
    Step,
)
from loopscope.probe.pacing import Pacer
from recording import (
    PYGAME,
    game,
    in_a_scratch_folder,  # noqa: F401
    needs_posix,
    needs_screen,
    on_a_screen,
    recorded,
    steered,
    until,
)

HOLD = 1.5  # seconds; longer than any frame that a busy machine causes
NOTE = """
import json, time
log = open("seen.jsonl", "w", buffering=1)
def note(*clocks):
    print(json.dumps([time.time(), time.monotonic(), time.perf_counter(), *clocks]), file=log)
"""
PYGAME_LOOP = """
    pygame.init()
    pygame.time.set_timer(pygame.USEREVENT, 20)
    total = timers = 0
    while True:
        total += clock.tick(50) / 1000
        timers += len(pygame.event.get(pygame.USEREVENT))
        note(total, pygame.time.get_ticks() / 1000, timers * 0.02)
        pygame.display.flip()
"""
PYGLET_LOOP = """
    import pyglet
    window, total = pyglet.window.Window(64, 64, vsync=False), 0
    @window.event
    def on_refresh(dt):
        global total
        total += dt
        note(total)
    pyglet.app.run(1 / 50)
"""
ARCADE_LOOP = """
    import arcade
    class Game(arcade.Window):
        def on_fixed_update(self, delta_time):
            pass
        def on_update(self, delta_time):
            note(self.time, self.fixed_time)
    Game(64, 64, update_rate=1 / 50, draw_rate=1 / 50, antialiasing=False).run()
"""
PYXEL_LOOP = """
    import pyxel
    pyxel.init(32, 32, fps=50)
    pyxel.run(note, lambda: None)
"""
RAYLIB_LOOP = """
    from pyray import *
    init_window(64, 64, "game")
    set_target_fps(50)
    total = 0
    while True:
        total += get_frame_time()
        note(total, get_time())
        begin_drawing()
        end_drawing()
"""
PANDA3D_LOOP = """
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import loadPrcFileData
    loadPrcFileData("", "audio-library-name null\\nwin-size 64 64")
    base = ShowBase()
    base.clock.setMode(base.clock.MLimited)
    base.clock.setFrameRate(50)
    base.taskMgr.add(lambda task: note(task.time, base.clock.frame_time) or task.cont, "note")
    base.run()
"""
RUNNER_LOOP = """
    from loopscope import Runner
    runner = Runner("accumulator", delta=10)
    while True:
        clock.tick(50)
        note(runner.tick(lambda delta: None, time.perf_counter() * 1000).shown / 1000)
"""
GAMES = {
    "pygame": (None, PYGAME, PYGAME_LOOP),
    "Runner": (None, PYGAME, RUNNER_LOOP),
    "pyglet": (None, PYGLET_LOOP),
    "pyglet 3": ("pyglet==3.0.dev11", PYGLET_LOOP),
    "arcade": ("arcade==3.3.3", ARCADE_LOOP),
    "arcade 3.0": ("arcade==3.0.1", ARCADE_LOOP),
    "pyxel": ("pyxel==2.9.9", PYXEL_LOOP),
    "raylib": ("raylib==6.2.0.0", RAYLIB_LOOP),
    "panda3d": ("panda3d==1.10.16", PANDA3D_LOOP),
}


def command_of(name):
    requirement, *parts = GAMES[name]
    python = peers.python_with(requirement) if requirement else sys.executable
    command = game(NOTE, *parts, python=python)
    return command if parts[0] is PYGAME else on_a_screen(command)


def seen():
    return np.array([json.loads(line) for line in Path("seen.jsonl").read_text().splitlines()])


def marks(tape):
    return [event.text for event in tape.track("setting")]


@needs_screen
@pytest.mark.parametrize("name", GAMES)
def test_pause_and_step_leave_no_jump_in_any_clock(out, name):
    with steered(command_of(name), out) as running:
        assert running.abilities.engine == name.split()[0]
        running.frames(20)
        running.ask(Pause(), Halted)
        rows, noted = len(running.tape), len(seen())
        time.sleep(HOLD)
        assert (len(running.tape), len(seen())) == (rows, noted)
        for _ in range(3):
            running.ask(Step(), Halted)
        assert len(running.tape) == rows + 3
        running.ask(Resume(), Resumed)
        running.frames(10)
    tape, clocks = load(out), seen()[noted - 2 :]
    assert tape.deltas[rows - 2 :].max() < HOLD * 900 and marks(tape) == ["paused"]
    assert (np.diff(clocks, axis=0) >= 0).all()
    # Every clock of the game's, and its timers, moved on by the same time.
    passed = clocks[-1] - clocks[0]
    assert np.diff(clocks, axis=0).max() < HOLD * 0.9 and np.ptp(passed) < HOLD / 3
    assert tape.deltas[rows + 1 : rows + 4].mean() > 12  # stepped frames keep to the cap
    assert tape.hz == (None if name == "panda3d" else 50)


@needs_screen
@pytest.mark.parametrize("name", ["pygame", "pyglet", "pyglet 3", "raylib"])
def test_the_frame_cap_acts_within_two_frames(out, name):
    with steered(command_of(name), out) as running:
        assert running.abilities.values == {"frame_cap": 50}
        running.ask(Pause(), Halted)
        sent = len(running.tape)
        running.send(SetLoop({"frame_cap": "10 fps"}))
        running.send(Resume())
        running.frames(8)
        assert running.abilities.values == {"frame_cap": 10}
        slowed = len(running.tape)
        running.send(Release())
        until(lambda: running.abilities.values == {"frame_cap": 50})
        running.frames(2)
        with pytest.raises(SettingError, match="frame_cap must be"):
            running.send(SetLoop({"frame_cap": -1}))
        with pytest.raises(SettingError, match="policy cannot"):
            running.send(SetLoop(policy="godot"))
    tape = load(out)
    assert marks(tape)[1:] == ["frame cap = 10 fps", "its own settings"]
    rate, restored = tape.track("rate")
    assert (rate.data, restored.data) == ({"hz": 10}, {"hz": 50}) and 0 <= rate.frame - sent <= 2
    assert tape.deltas[sent + 2 : slowed].mean() > 80


@needs_screen
@pytest.mark.parametrize("name", ["arcade", "arcade 3.0"])
def test_arcade_takes_its_rates_and_cap(out, name):
    with steered(command_of(name), out) as running:
        until(lambda: running.abilities.policy == "arcade")
        assert running.abilities.settings["update_rate"].unit == "Hz"
        wanted = {"update_rate": 20, "draw_rate": 10, "delta": 5, "fixed_frame_cap": 3}
        running.send(SetLoop(wanted))
        until(lambda: running.abilities.values == wanted)
        running.frames(24)
    tape = load(out)
    results, last = tape.results, slice(-20, -1)
    assert set(results.step[last]) == {5} and set(results.updates[last]) == {4}
    assert tape.deltas[last].mean() > 45 and not results.rendered[last].all()
    assert tape.changes[-1].loop.settings.fixed_frame_cap == 3


def test_a_runner_takes_any_setting_and_policy(out):
    with steered(command_of("Runner"), out) as running:
        assert {"settings", "policy"} <= set(running.abilities.controls)
        running.send(SetLoop({"delta": 5}))
        until(lambda: running.abilities.values["delta"] == 5)
        running.frames(3)
        running.send(SetLoop({"delta": 50}, "matter"))
        until(lambda: running.abilities.policy == "matter")
        halted = running.ask(SetBreakpoints(Breakpoints(no_update=True)), Halted)
        assert halted.reason == "runs no update" and running.tape.results.updates[-1] == 0
    tape = load(out)
    loops = [(change.loop.name, change.loop.settings.delta) for change in tape.changes]
    assert loops == [("accumulator", 10), ("accumulator", 5), ("matter", 50)]
    assert [event.frame for event in tape.track("setting")] == [c.frame for c in tape.changes[1:]]
    assert np.array_equal(reproduce(tape).results.shown, tape.results.shown)
    assert np.allclose(tape.cpu_time + tape.present_time + tape.sleep_time, tape.deltas, atol=0.01)


def test_slow_motion_slows_frames_and_clocks_alike(out):
    with steered(command_of("pygame"), out) as running:
        running.ask(Pause(), Halted)
        rows, began = len(running.tape), time.monotonic()
        running.send(SlowMotion(0.2))
        running.send(Resume())
        running.frames(12)
        running.ask(Pause(), Halted)
        real, own = time.monotonic() - began, running.tape.deltas[rows + 1 :].sum() / 1000
        running.ask(Release(), Resumed)
        running.frames(3)
    assert real > 4 * own
    imposed = [event.data["device"] for event in load(out).track("setting") if event.data]
    assert imposed == [True, False]


def test_a_hitch_is_seen_by_the_game_and_trips_a_breakpoint(out):
    with steered(command_of("pygame"), out) as running:
        running.send(SetBreakpoints(Breakpoints(longer_than=900)))
        assert running.ask(Hitch(1000), Halted).reason == "is longer than 900 ms"
        tape = running.tape
    assert tape.deltas[-1] > 1000 and np.diff(seen()[:, 3]).max() >= 1
    cause = next(event for event in tape.track("cause") if event.frame == len(tape) - 1)
    assert cause.data["kind"] == "device"


def test_a_device_paces_the_game_and_charges_its_costs(out):
    loop = """
        import pymunk
        space = pymunk.Space()
        for _ in range(20):
            clock.tick()
            space.step(0.01)
            pygame.display.flip()
    """
    tape = recorded(game(PYGAME, loop), out, device=Device("weak", hz=40, update_cost=30, grain=5))
    assert marks(tape)[0] == "device = weak" and tape.track("setting")[0].data["device"]
    assert tape.update_costs.min() >= 30 and tape.deltas[1:].min() >= 30
    assert not (tape.deltas[1:] % 5).any()


@pytest.mark.parametrize(
    ("device", "ready", "waits"),
    [
        (Device(hz=100), [2, 13, 35], [8, 7, 5]),
        (Device(hz=100, vsync="variable"), [2, 23, 25], [8, 0, 8]),
        (Device(hz=10, pause_at=0.2, pause_length=1), [0, 100, 1100], [100, 1000, 100]),
    ],
)
def test_a_frame_waits_for_its_slot(device, ready, waits):
    pacer = Pacer(json.loads(protocol.encode(SetDevice.of(device)))["pacing"], 0)
    assert [pacer.next_frame(ms * 10**6 + 1, True) / 1e6 for ms in ready] == pytest.approx(
        waits, abs=1e-3
    )


def test_a_game_may_print_what_a_code_page_lacks(out, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # as Windows has it for a pipe
    loop = """
        for frame in range(20):
            clock.tick(200)
        print("level", chr(0x2192), 2)
    """
    with steered(game(PYGAME, loop), out) as running:
        assert running.next(Ended).status == 0
    assert "level → 2" in "".join(report.text for report in running.all(Output))


def test_output_and_a_traceback_are_reported(out):
    loop = """
        for frame in range(20):
            clock.tick(200)
            print("x" * 1_000_000)
        print("the end")
        {}["level"]
    """
    with steered(game(PYGAME, loop), out) as running:
        ended = running.next(Ended)
    text = "".join(report.text for report in running.all(Output))
    assert "the end\nTraceback" in text and len(text) < 20_000_000
    assert running.all(Crashed)[0].traceback.endswith("KeyError: 'level'\n")
    assert (ended.status, len(load(ended.tape))) == (1, len(running.tape))


@needs_posix
def test_a_game_that_escaped_its_dead_controller_is_not_left_paused(out):
    escape = """
        import os, time
        if os.fork(): time.sleep(99)
        if os.fork(): os._exit(0)
        os.setsid()
        open("pid", "w").write(str(os.getpid()))
    """
    command = game(escape, NOTE, PYGAME, PYGAME_LOOP)
    controller = f"""
import pathlib, time
from loopscope.games.launch import start_game, wait_for
from loopscope.hosts.protocol import *
from loopscope.hosts.running import GameOptions
game = start_game({command}, pathlib.Path("game.tape"), GameOptions(live=True, seconds=60))
game.send(Pause())
wait_for(game, lambda report: isinstance(report, Halted) and open("halted", "w"))
"""
    with subprocess.Popen([sys.executable, "-c", controller]) as process:
        until(Path("halted").exists)
        process.kill()
    try:
        until(lambda: len(Path("seen.jsonl").read_text().splitlines()) > 10)
    finally:
        os.kill(int(Path("pid").read_text()), signal.SIGKILL)
