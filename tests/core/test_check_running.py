"""The check's runs: each engine and clock, each way to keep state, input, and safety."""

import os
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest
from loopscope.check.python import game as python_game

import peers
from loopscope import LoopscopeError, SettingError, Tape
from loopscope.check.checking import check
from loopscope.devices import Device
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
        Game(64, 48, update_rate=1 / 500).run()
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
    hz, speed = (30, 0.5) if loop == "Pygame Zero" else (144, 2.4)  # it caps itself at 60
    broken = run(tmp_path, LOOPS[loop].replace("STEP", "2.5"), python, hz=[hz])
    assert [each.source.endswith("x += 2.5") for each in broken.findings] == [True]
    assert broken.runs[1].speed == pytest.approx(speed, abs=0.05)
    assert run(tmp_path, LOOPS[loop].replace("STEP", "150 * dt"), python, hz=[hz]).verdict == "same"


def test_a_pygame_zero_game_in_another_folder_has_its_line_and_fix(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/game.py").write_text("x = 0.0\ndef update(dt):\n  global x\n  x += 2.5")
    command = [peers.python_with(PEERS["Pygame Zero"]), "-m", "pgzero", "src/game.py"]
    [finding] = check(command, cwd=tmp_path, hz=[30], seconds=1).findings
    assert (finding.file, finding.code) == ("src/game.py", "x += 2.5 * dt * 60")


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
    assert (finding.variable, finding.source) == (variable, frame)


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
    assert result.runs[1].fps == pytest.approx(20, abs=1)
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
        assert (curve.times[1], curve.values[-1]) == pytest.approx((0.5, 90), abs=0.02)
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


def test_a_pyglet_fix_keeps_the_rate_of_the_games_timer(tmp_path):
    source = """
        import pyglet
        window, x = pyglet.window.Window(64, 48), 0
        assert not pyglet.input.ControllerManager().get_controllers()
        def update(dt):
            global x
            x += 2
        pyglet.clock.schedule_interval(update, 1 / 120.0)
        pyglet.app.run()
    """
    [finding] = run(tmp_path, source, hz=[30], seconds=2).findings
    assert (finding.id, finding.code) == ("per-frame", "x += 2 * dt * 120")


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


def test_a_child_that_leaves_the_session_is_ended_too(tmp_path):
    setup = """
        import subprocess, sys
        wait = [sys.executable, "-c", "import threading; threading.Event().wait(99)", __file__]
        subprocess.Popen(wait, start_new_session=True)
        x = 0.0
    """
    game = write(tmp_path, setup, "x += 100 * dt")
    assert checked(game, hz=[144], seconds=1).verdict == "same"
    commands = (each.info["cmdline"] or () for each in psutil.process_iter(["cmdline"]))
    assert not any(str(game) in command for command in commands)


def test_the_usual_keys_get_past_a_title_screen(tmp_path):
    setup = """
        x = 0
        while not any(getattr(e, "key", 0) == pygame.K_RETURN for e in pygame.event.get()):
            pass
    """
    result = checked(write(tmp_path, setup, "x += 3 * keys[pygame.K_RIGHT]"), hz=[144])
    assert result.verdict == "differs" and "pressed Return" in result.notes[0]


def test_a_title_screen_that_is_never_left_earns_no_all_clear(tmp_path):
    setup = "player, logo_x = pygame.Vector2(), 0.0"
    result = checked(write(tmp_path, setup, "logo_x += 40 * dt\nplayer.x += keys[pygame.K_q]"))
    assert result.verdict == "unknown" and "player never moved" in result.summary


def test_a_demo_that_quits_on_any_key_is_run_without_keys(tmp_path):
    frame = "x += 3\nif any(event.type == pygame.KEYDOWN for event in events):\n    break"
    result = checked(write(tmp_path, "x = 0", frame), hz=[144])
    assert result.verdict == "differs" and "quit" in result.notes[0]


WRITES = """
import bz2, io, json, os, pathlib, pickle, shelve, shutil, sqlite3, subprocess, tempfile, wave
here, home = pathlib.Path(), pathlib.Path.home()
assert (here / "save.txt").read_text() == "old" and not (home / ".game").exists()
with open("save.txt", "a") as file:
    file.write(" and new")
assert (here / "save.txt").read_text() == "old and new"
(home / ".game" / "deep").mkdir(parents=True)
with tempfile.NamedTemporaryFile("w", dir=home / ".game", delete=False) as file:
    json.dump([1], file)
os.replace(file.name, home / ".game" / "settings.json")
assert sorted(os.listdir(home / ".game")) == ["deep", "settings.json"]
os.remove("gone.txt")
assert not os.path.exists("gone.txt") and "gone.txt" not in os.listdir()
os.rename("levels", "old levels")
assert open("old levels/1.txt").read() == "one" and not os.path.exists("levels")
shutil.copytree("old levels", "copy")
shutil.rmtree("old levels")
with sqlite3.connect("scores.db") as scores:
    scores.execute("create table scores (best)")
with shelve.open("shelf") as shelf, bz2.open("packed", "w") as packed:
    shelf["best"] = packed.write(pickle.dumps(1))
io.FileIO("raw", "w").close()
pygame.image.save(screen, "shot.png")
pygame.image.load("shot.png")
with wave.open("beep.wav", "w") as beep:
    beep.setparams((1, 2, 22050, 0, "NONE", ""))
    beep.writeframes(bytes(800))
pygame.mixer.Sound("beep.wav").play()
pygame.mixer.music.load("beep.wav")
pygame.system.get_pref_path("studio", "game")
os.system("echo > shell.txt")
subprocess.run("echo > shell.txt", shell=True)
if os.name == "posix":
    os.spawnlp(os.P_WAIT, "touch", "touch", "spawned.txt")
    os.waitpid(os.posix_spawnp("touch", ["touch", "spawned.txt"], os.environ), 0)
x = 0.0
"""


def test_the_games_writes_go_to_scratch_and_every_run_starts_afresh(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    for name, text in {
        "save.txt": "old",
        "gone.txt": "",
        "levels/1.txt": "one",
        "user/a": "",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    game = write(tmp_path, WRITES, "x += 100 * dt")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = contents()
    assert checked(game, seconds=1).verdict == "same"
    assert contents() == before


def test_a_hang_is_stopped_and_named(tmp_path, monkeypatch):
    monkeypatch.setattr(python_game, "FRAME_PATIENCE", 3)
    game = write(tmp_path, "x = 0.0", "x += 100 * dt\nwhile x > 50 and dt < 0.01: pass")
    [finding] = checked(game, seconds=1, hz=[144]).findings
    assert (finding.id, finding.source) == ("crash", "while x > 50 and dt < 0.01: pass")
    assert "hangs at 144 Hz" in finding.message


def test_cancelling_ends_every_game(tmp_path):
    game = write(tmp_path, "", "while True: pass")
    started = []

    def cancel(fraction):
        if running := [each for each in psutil.Process().children() if "game.py" in each.cmdline()]:
            started.extend(running)
            raise KeyboardInterrupt

    began = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        checked(game, progress=cancel)
    assert time.monotonic() - began < python_game.FRAME_PATIENCE
    assert started and not any(each.is_running() for each in started)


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
    ],
)
def test_a_game_that_will_not_start_is_refused(tmp_path, source, cause):
    with pytest.raises(LoopscopeError, match=cause):
        run(tmp_path, source)


def test_a_python_that_we_cannot_reach_is_not_run():
    with pytest.raises(LoopscopeError, match="-I"):
        check([sys.executable, "-I", "game.py"])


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
