"""The check's runs: each engine and clock, each way to keep state, and input."""

import os
import sys
import textwrap
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import peers
from loopscope import LoopscopeError, SettingError, Tape
from loopscope.check import inputs
from loopscope.check.checking import check
from loopscope.devices import Device
from loopscope.devices.schedule import schedule_device
from loopscope.hosts.python import watchdog
from loopscope.hosts.python.virtual import PythonGame
from loopscope.hosts.runs import Request, Stops
from loopscope.hosts.target import CommandTarget
from loopscope.reports.check_data import check_data
from loopscope.tapes.events import TapeEvent
from small_games import checked, write


def run(folder, source, python=sys.executable, **options):
    (folder / "game.py").write_text(textwrap.dedent(source))
    options = {"seconds": 1, "hz": [144], **options}
    return check([python, "game.py"], cwd=folder, **options)


# Each moves `x` by STEP, which the test makes a fixed amount or a share of `dt`.
LOOPS = {
    "probe and time": """
        import time
        from loopscope import probe
        x, last = 0.0, time.time()
        while True:
            probe.frame()
            dt, last = time.time() - last, time.time()
            x += STEP
    """,
    "a busy-wait and datetime": """
        import time, pygame
        from datetime import datetime
        pygame.display.set_mode((8, 8))
        def main():
            x, last = 0.0, datetime.now()
            while True:
                due = time.perf_counter() + 0.002
                while time.perf_counter() < due:
                    pass
                dt, last = (datetime.now() - last).total_seconds(), datetime.now()
                x += STEP
                pygame.display.update()
        main()
    """,
    "asyncio": """
        import asyncio, pygame
        pygame.display.set_mode((8, 8))
        async def main():
            x, clock = 0.0, pygame.time.Clock()
            while True:
                dt = clock.tick() / 1000
                x += STEP
                await asyncio.sleep(0.001)
        asyncio.run(main())
    """,
    "Runner": """
        import time
        from loopscope import Runner
        class World:
            x = 0.0
            def update(self, delta):
                dt = delta / 1000
                self.x += STEP
        runner, world = Runner("variable"), World()
        while True:
            runner.tick(world, time.perf_counter() * 1000)
    """,
    "Runner on Qt": """
        from PySide6.QtCore import QCoreApplication
        from loopscope import Runner
        from loopscope_app import QtFrameSource
        application, x = QCoreApplication(), 0.0
        def update(delta):
            global x
            dt = delta / 1000
            x += STEP
        Runner("variable").run(update, QtFrameSource())
        application.exec()
    """,
    "pyglet": """
        import pyglet
        window = pyglet.window.Window(64, 48)
        ball = pyglet.shapes.Circle(0, 20, 4)
        def update(dt):
            ball.x += STEP
        window.on_draw = ball.draw
        pyglet.clock.schedule(update)
        pyglet.app.run(0)
    """,
    "arcade": """
        import arcade
        class Game(arcade.Window):
            ball = arcade.SpriteCircle(4, arcade.color.RED)
            def on_update(self, dt):
                self.ball.center_x += STEP
        Game(64, 48, update_rate=1 / 60).run()
    """,
    "Pygame Zero": """
        import pgzrun
        box = Rect(0, 0, 8, 8)
        x = 0.0
        def update(dt):
            global x
            x += STEP
            box.x = x
        pgzrun.go()
    """,
}
PEERS = {"arcade": "arcade==3.3.3", "Pygame Zero": "pgzero==1.2.1"}


@pytest.mark.parametrize("loop", LOOPS)
def test_each_loop_is_judged_both_ways(tmp_path, loop):
    python = peers.python_with(PEERS[loop]) if loop in PEERS else sys.executable
    hz, speed = (30, 0.5) if loop in PEERS else (144, 2.4)  # those cap themselves at 60
    broken = run(tmp_path, LOOPS[loop].replace("STEP", "2.5"), python, hz=[hz])
    assert [each.source.endswith("x += 2.5") for each in broken.findings] == [True]
    assert broken.runs[1].speed == pytest.approx(speed, abs=0.05)
    assert run(tmp_path, LOOPS[loop].replace("STEP", "150 * dt"), python, hz=[hz]).verdict == "same"


def test_a_pygame_zero_game_in_another_folder_has_its_line(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/game.py").write_text("x = 0.0\ndef update(dt):\n  global x\n  x += 2.5")
    command = [peers.python_with(PEERS["Pygame Zero"]), "-m", "pgzero", "src/game.py"]
    [finding] = check(command, cwd=tmp_path, hz=[30], seconds=1).findings
    assert (finding.file, finding.source) == ("src/game.py", "x += 2.5")


STATE = {
    "Ball.x": (
        "class Ball:\n    __slots__ = ('x',)\nball = Ball()\nball.x = 0.0",
        "ball.x += 2.5",
    ),
    "spots[][1]": ("import numpy\nspots = numpy.zeros((500, 2))", "spots[:, 1] += 2.5"),
    "world['ship'].x": ("world = {'ship': pygame.Vector2()}", "world['ship'] += (2.5, 0)"),
    "stars[][0]": ("stars = [(0.0, 1.0)] * 20", "stars = [(x + 2.5, y) for x, y in stars]"),
    "Dot.x": (
        "import dataclasses\n@dataclasses.dataclass(frozen=True)\nclass Dot:\n    x: float\n"
        "dots = [Dot(0.0), Dot(9.0)]",
        "dots = [Dot(dot.x + 2.5) for dot in dots]",
    ),
    "Moth.x": (
        "class Moth:\n    def __init__(self, speed):\n        self.x, self.speed = 0.0, speed\n"
        "moths = {Moth(index + 0.5) for index in range(9)}",
        "for moth in moths: moth.x += moth.speed",
    ),
    "other.depth": ("import other", "other.depth += 2.5"),
}


@pytest.mark.parametrize("variable", STATE)
def test_state_is_found_wherever_it_is_kept(tmp_path, variable):
    (tmp_path / "other.py").write_text("depth = 0.0")
    setup, frame = STATE[variable]
    [finding] = checked(write(tmp_path, setup, frame), seconds=1, hz=[144]).findings
    assert finding.source == frame


def test_one_faulty_sprite_in_a_crowd_is_found(tmp_path):
    setup = """
        class Bee:
            def __init__(self, is_queen):
                self.x, self.is_queen = 0.0, is_queen
        bees = [Bee(index == 137) for index in range(400)]
    """
    frame = """
        for bee in bees:
            if bee.is_queen:
                bee.x += 2.5
            else:
                bee.x += 150 * dt
    """
    [finding] = checked(write(tmp_path, setup, frame), seconds=1, hz=[144]).findings
    assert finding.source == "bee.x += 2.5"


def test_two_checks_give_the_same_result(tmp_path):
    frame = "x += random.random() * numpy.random.default_rng().random() + random.Random().random()"
    game = write(tmp_path, "import numpy\nx = 0.0", frame)
    first, second = (checked(game, seconds=2, devices=["slow-laptop"]) for _ in range(2))
    assert first.verdict == "differs"
    assert check_data(first) == check_data(second)


def test_a_device_brings_its_costs_and_hitches(tmp_path):
    hitching = Device(name="hitching", hitch_every=0.5, hitch_length=250)
    game = write(tmp_path, "x = 0.0", "x += 100 * dt")
    result = checked(game, hz=(), devices=["weak-phone", hitching])
    assert result.verdict == "same"
    assert result.runs[1].fps == pytest.approx(25, abs=1)
    assert result.runs[2].fps < 50


def test_input_is_scripted_or_played_from_a_tape(tmp_path):
    game = write(tmp_path, "x = 0", "x += 3 * keys[pygame.K_q]")
    events = [
        TapeEvent(0, "input", data={"at": at, "type": "key", "name": "q", "down": down})
        for at, down in ((500, True), (1000, False))
    ]
    for options in ({"press": ["Q@0.5-1"]}, {"input": Tape([16.0] * 100, events=tuple(events))}):
        result = checked(game, hz=[144], seconds=1.5, **options)
        curve = result.findings[0].curves[0]
        assert (curve.values[curve.times < 0.5].max(), curve.values[-1]) == (0, 90)
        assert not result.notes


def test_a_click_can_be_aimed_at_a_button(tmp_path):
    setup = "x, is_on, button = 0, False, pygame.Rect(2, 4, 6, 4)"
    frame = """
        clicks = [each.pos for each in events if each.type == pygame.MOUSEBUTTONDOWN]
        is_on = is_on or any(map(button.collidepoint, clicks))
        x += 3 * is_on
    """
    game = write(tmp_path, setup, frame)
    assert "click:" in checked(game, hz=[144], seconds=2).next_step
    assert checked(game, hz=[144], seconds=2, press=["click:3,6@0.5"]).verdict == "differs"


SCENES = """
    import pygame
    pygame.display.set_mode((8, 8))
    clock = pygame.time.Clock()
    def menu():
        until = pygame.time.get_ticks() + 300
        while pygame.time.get_ticks() < until:
            clock.tick()
    def play(step):
        x, until = 0.0, pygame.time.get_ticks() + 1000
        while pygame.time.get_ticks() < until:
            x += step
            clock.tick()
    for step in (0, 3):
        menu()
        play(step)
"""


def test_a_scene_that_comes_back_is_followed_again(tmp_path):
    result = run(tmp_path, SCENES, seconds=2.5)
    assert [each.source for each in result.findings] == ["x += step"]
    assert not result.is_cut_short


def test_sounds_do_not_make_a_pyglet_game_unrepeatable(tmp_path):
    source = """
        import time, pyglet
        from pyglet.media.synthesis import Sine
        window, beep, x = pyglet.window.Window(64, 48), pyglet.media.StaticSource(Sine(0.05)), 0.0
        def update(dt):
            global x
            x += 700 * dt
        pyglet.clock.schedule_interval(update, 1 / 120)
        pyglet.clock.schedule_interval(lambda dt: beep.play(), 0.1)
        pyglet.app.run()
    """
    assert run(tmp_path, source, seconds=5).verdict == "same"


def test_the_usual_keys_get_past_a_title_screen(tmp_path):
    setup = """
        x = 0
        while not any(getattr(e, "key", 0) == pygame.K_RETURN for e in pygame.event.get()):
            pass
    """
    result = checked(write(tmp_path, setup, "x += 3 * keys[pygame.K_RIGHT]"), hz=[144])
    assert result.verdict == "differs"


def test_a_demo_that_quits_on_any_key_is_run_without_keys(tmp_path):
    frame = "x += 3\nif any(event.type == pygame.KEYDOWN for event in events):\n    break"
    result = checked(write(tmp_path, "x = 0", frame), hz=[144])
    assert result.verdict == "differs" and "quit" in result.notes[0]


def played(folder, source, hz=None, python=sys.executable, press=(), **request):
    (folder / "game.py").write_text(textwrap.dedent(source))
    schedule = hz and schedule_device(Device(hz=hz), 3)
    events = inputs.events(inputs.parsed(press), None)
    with closing(PythonGame(CommandTarget((str(python), "game.py"), folder))) as game:
        run = game.run(Request(schedule, 2, events, **request), lambda done: None)
    assert (run.crash, run.has_quit, list(run.uncontrolled)) == (None, False, [])
    return run


def pygame_loop(setup="", frame="", mode="", limit="clock.tick(60)"):
    head = "import pygame, queue, threading, time\npygame.init()\n"
    head += f"pygame.display.set_mode((8, 8), {mode})\nclock, x = pygame.time.Clock(), 0\n"
    body = f"start = time.time()\nevents = pygame.event.get()\n{textwrap.dedent(frame)}\n"
    body += f"pygame.display.flip()\n{limit}"
    return f"{head}{textwrap.dedent(setup)}\nwhile True:\n{textwrap.indent(body, '    ')}"


@pytest.mark.parametrize(
    ("mode", "limit", "home", "at_144", "follows_display"),
    [
        ("", "clock.tick(120)", 125, 125, False),
        ("", "clock.tick()", 60, 144, False),
        ("vsync=1", "clock.tick(240)", 60, 144, True),
        ("", "clock.tick(pygame.display.get_current_refresh_rate())", 62.5, 166.7, True),
        ("", "threading.Event().wait(1 / 50)", 50, 50, False),
        ("", "time.sleep(max(start + 0.01 - time.time(), 0))", 100, 100, False),
    ],
)
def test_a_game_is_at_home_at_its_own_rate(tmp_path, mode, limit, home, at_144, follows_display):
    source = pygame_loop(frame="x += 1", mode=mode, limit=limit)
    runs = [played(tmp_path, source, hz) for hz in (None, 144)]
    assert [run.fps for run in runs] == pytest.approx([home, at_144], rel=0.02)
    assert runs[0].follows_display == follows_display
    stopped = played(tmp_path, source, stops=Stops(every=10, frames=5))
    [track] = stopped.tracks
    assert len(stopped.stopped) / len(stopped.times) == pytest.approx(1 / 3, abs=0.03)
    assert set(track.change) == {1}


def test_sounds_keys_timers_and_threads_keep_to_the_clock(tmp_path):
    setup = """
        import io, wave
        with wave.open("song.wav", "w") as song:
            song.setparams((1, 2, 8000, 0, "NONE", ""))
            song.writeframes(bytes(16000))
        pygame.mixer.music.load("song.wav")
        pygame.mixer.music.set_endevent(pygame.USEREVENT)
        pygame.mixer.music.play(start=0.5)
        channel = pygame.mixer.Sound("song.wav").play()
        pygame.key.set_repeat(250, 100)
        jobs, idle = queue.Queue(), queue.Queue()
        threading.Timer(1.5, jobs.put, [1]).start()
        threading.Thread(target=idle.get, daemon=True).start()
        pygame.mouse.set_cursor(pygame.SYSTEM_CURSOR_HAND)
        pygame.Window(size=(8, 8))
        music = sound = timer = keys = 0
    """
    frame = """
        left, middle, right, back, forward = pygame.mouse.get_pressed(5)
        music += any(event.type == pygame.USEREVENT for event in events)
        sound += not pygame.mixer.get_busy()
        timer += jobs.qsize()
        keys += sum(event.type == pygame.KEYDOWN for event in events)
    """
    for draws in (True, False):
        run = played(tmp_path, pygame_loop(setup, frame), press=["a@0.2-1"], draws=draws)
        began = [run.times[track.frames[track.change > 0][0]] for track in run.tracks]
        assert began == pytest.approx([0.5, 1, 1.5, 0.2], abs=0.04)
        assert run.tracks[-1].change.sum() == 1 + 6


# Each has the rate at home, and moves `x` by 1 on each frame in which the right arrow is down.
ENGINES = {
    "raylib==5.5.0.3": """
        import pyray as rl
        rl.init_window(64, 48, "game")
        rl.set_target_fps(40)
        x = 0
        while True:
            x += rl.is_key_down(rl.KeyboardKey.KEY_RIGHT)
            rl.begin_drawing()
            rl.end_drawing()
    """,
    "pyxel==2.9.9": """
        import pyxel
        pyxel.init(64, 48, fps=40)
        x = 0
        def update():
            global x
            x += pyxel.btn(pyxel.KEY_RIGHT)
        pyxel.run(update, lambda: pyxel.cls(1))
    """,
    "panda3d==1.10.16": """
        from panda3d.core import KeyboardButton, loadPrcFileData
        loadPrcFileData("", "clock-mode limited\\nclock-frame-rate 40\\nwin-size 64 48")
        from direct.showbase.ShowBase import ShowBase
        base, x = ShowBase(), 0
        def update(task):
            global x
            x += base.mouseWatcherNode.is_button_down(KeyboardButton.right())
            return task.cont
        base.taskMgr.add(update)
        base.run()
    """,
    **dict.fromkeys(
        ("pyglet==1.5.31", "pyglet==3.0.dev11"),
        """
        import pyglet
        window, keys, x = pyglet.window.Window(64, 48), pyglet.window.key.KeyStateHandler(), 0
        window.push_handlers(keys)
        sizes = []
        window.push_handlers(on_resize=lambda *size: sizes.append(size))
        def update(dt):
            global x
            assert sizes
            x += keys[pyglet.window.key.RIGHT]
        pyglet.clock.schedule_interval(update, 1 / 40)
        pyglet.app.run(*[1 / 40] * (pyglet.version > "2"))
        """,
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_is_played_on_the_clock(tmp_path, engine):
    python = peers.python_with(engine)
    run = played(tmp_path, ENGINES[engine], None, python, ["right@0.5-1.5"], pictures=1)
    assert run.fps == pytest.approx(40, abs=1) and len(run.pictures) >= 2
    assert run.tracks[-1].change.sum() == pytest.approx(40, abs=1)


def test_a_game_that_is_installed_is_watched(tmp_path):
    package = tmp_path / "site-packages/rocks"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(pygame_loop(frame="x += 2"))
    [track] = played(tmp_path, "import sys; sys.path.append('site-packages'); import rocks").tracks
    assert track.statement.startswith("rocks/__init__.py")


def test_waiting_for_a_processor_is_no_hang(tmp_path, monkeypatch):
    """Here the game is starved, as a busy machine would starve it."""
    monkeypatch.setattr(watchdog, "FRAME_PATIENCE", 0.3)
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda process: (1.0, 0.0))
    monkeypatch.setattr(psutil.Process, "status", lambda process: psutil.STATUS_RUNNING)
    frame = "x += 1\nif x == 20:\n    import select; select.select([], [], [], 2)"
    assert played(tmp_path, pygame_loop(frame=frame)).seconds > 1.9


def test_a_hang_is_stopped_and_named(tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "FRAME_PATIENCE", 1)
    game = write(tmp_path, "x = 0.0", "x += 100 * dt\nwhile x > 50 and dt < 0.01: pass")
    [finding] = checked(game, seconds=1, hz=[144]).findings
    assert (finding.id, finding.source) == ("crash", "while x > 50 and dt < 0.01: pass")
    assert "hangs at 144 fps" in finding.message


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", r"will not start: ModuleNotFoundError.*game.py:1"),
        ("def (", "will not start: SyntaxError.*game.py:1"),
        ("raise SystemExit('no level file')", "will not start: no level file"),
        ("import os; os.kill(os.getpid(), 9)", "cannot be checked: it was ended by a signal"),
        ("print('Keys:\\n  a: go\\n')", 'ended before any frame, after printing "a: go". Does'),
        ("pass", "the game ended before any frame. Does"),
        ("print('no level file'); exit(1)", "will not start: no level file"),
        ("import time\nwhile True: time.sleep(0.01)", "no frames were seen"),
        ("while True: print('waiting ' * 999)", r"engine is not supported.*probe\.frame"),
        ("import turtle; turtle.Turtle()", "turtle is not supported"),
    ],
)
def test_a_game_that_will_not_start_is_refused(tmp_path, source, cause):
    with pytest.raises(LoopscopeError, match=cause):
        run(tmp_path, source)


@pytest.mark.parametrize(
    "options",
    [
        {"press": ["space"]},
        {"press": ["spaec@1"]},
        {"press": ["space@2-1"]},
        {"hz": [0]},
        {"devices": ["toaster"]},
        {"seconds": 1e9},
        {"ignore": ["everything"]},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(SettingError):
        check([sys.executable, os.fspath(Path("game.py"))], **options)
