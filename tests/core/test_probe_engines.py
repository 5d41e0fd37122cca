"""What the probe sees of each engine's frames, updates, rate and input."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import peers
from loopscope import examine, identify, load
from loopscope.probe.engines.time_use import BY_DELTA, BY_FRAME, UNKNOWN, time_use
from recording import (
    PYGAME,
    game,
    in_a_scratch_folder,  # noqa: F401
    needs_screen,
    on_a_screen,
    recorded,
    run,
)


def sites(tape):
    lines = [each for each in tape.track("site") if each.word("what") != "display"]
    return {each.word("what"): (each.word("file"), each.number("line")) for each in lines}


def test_the_cap_and_the_step_are_found_and_a_new_rate_is_noted(out):
    loop = """
        import pymunk
        space = pymunk.Space()
        for frame in range(20):
            clock.tick(500 if frame < 10 else 250 if frame < 15 else 0)
            space.step(0.002)
    """
    tape = recorded(game(PYGAME, loop), out)
    assert sites(tape) == {"cap": ("game.py", 9), "step": ("game.py", 10)}
    assert tape.hz == 500
    assert [(event.frame, event.data["hz"]) for event in tape.track("rate")] == [(9, 250), (14, 0)]


@pytest.mark.parametrize(
    ("requirement", "show"),
    [
        (None, "pygame.Window(size=(8, 8)); shown.get_surface(); show = shown.flip"),
        (None, "Renderer(Window(size=(8, 8))); show = shown.present"),
        ("pygame==2.6.1", "Renderer(Window(size=(8, 8))); show = shown.present"),
    ],
)
def test_pygame_windows_and_renderers(out, requirement, show):
    script = f"""
        import pygame
        from pygame._sdl2 import Renderer, Texture, Window
        pygame.display.init()
        shown = {show}
        if isinstance(shown, Renderer):
            Texture(shown, (1, 1)).draw()
        for _ in range(20): show()
    """
    python = peers.python_with(requirement) if requirement else sys.executable
    assert len(recorded(game(script, python=python), out)) == 19


@needs_screen
@pytest.mark.parametrize("requirement", [None, "pyglet==3.0.dev11"])
def test_a_pyglet_timer_with_no_window(out, requirement):
    script = """
        import pyglet
        beats = []
        pyglet.clock.schedule_interval(lambda _: None, 0.3)
        def beat(dt):
            beats.append(dt)
            if len(beats) == 20: exit()
        pyglet.clock.schedule_interval(beat, 0.02)
        pyglet.app.run()
    """
    python = peers.python_with(requirement) if requirement else sys.executable
    tape = recorded(on_a_screen(game(script, python=python)), out)
    assert (tape.engine, tape.hz, len(tape)) == ("pyglet", 50, 19)


@needs_screen
def test_a_step_on_a_timer_of_its_own_says_so(out):
    script = """
        import pyglet, pymunk
        window, space = pyglet.window.Window(64, 64), pymunk.Space()
        pyglet.clock.schedule_interval(lambda _: space.step(1 / 40), 1 / 40)
        pyglet.app.run()
    """
    tape = recorded(on_a_screen(game(script)), out, seconds=2)
    assert tape.track("site")[-1].data["timer"] == 40


@needs_screen
def test_pyglet_3_presented_by_hand(out):
    script = (
        "import pyglet\nw = pyglet.window.Window(64, 64)\nfor _ in range(9): w.present(); w.draw(0)"
    )
    command = game(script, python=peers.python_with("pyglet==3.0.dev11"))
    assert len(recorded(on_a_screen(command), out)) == 17


@needs_screen
@pytest.mark.parametrize(
    ("body", "policy"),
    [
        ("self.x += 5", "per-frame"),
        ("self.x += 5 * delta_time", "variable"),
        ("self.sprites.update(x=delta_time)", None),
    ],
)
def test_arcade_on_update_and_its_real_draws(out, body, policy):
    script = f"""
        import arcade, time
        draws = []
        class Game(arcade.Window):
            x, sprites = 0, dict()
            def on_update(self, delta_time):
                {body}
                draws.append(count())
            def on_draw(self):
                draws[-1] = True
        def count():
            if len(draws) % 8 == 7: time.sleep(0.06)
            if len(draws) == 50:
                open("draws.txt", "w").write(" ".join(str(int(draw)) for draw in draws))
                exit()
            return False
        Game(64, 64, update_rate=1 / 60, draw_rate=1 / 40, antialiasing=False).run()
    """
    command = game(script, python=peers.python_with("arcade==3.0.1"))
    tape = recorded(on_a_screen(command), out)
    loop = identify(tape).loop
    assert (loop and loop.name, tape.hz) == (policy, 60)
    assert np.array_equal(examine(tape).drawn[:47], np.loadtxt("draws.txt")[1:48])


class Handlers:
    def counts_frames(self, dt):
        self.x += 5

    def scales_everything(self, dt):
        self.x += 5 * dt
        if self.x > self.width - 9:
            self.x = 0
            self.sound.play()

    def scales_one_axis(self, dt):
        self.x += 5 * dt
        self.y = self.y + 5

    def scales_only_its_animation(self, dt):
        self.physics.update()
        self.age += dt

    def hands_it_on(self, dt):
        self.sprites.update(dt)

    def reads_a_clock(self, dt):
        self.x = self.window.time


def test_being_handed_the_time_is_not_using_it():
    uses = [time_use(getattr(Handlers(), name)) for name in vars(Handlers) if name[0] != "_"]
    assert uses == [BY_FRAME, BY_DELTA, *[UNKNOWN] * 4]


@needs_screen
def test_pyxel_finds_its_assets_and_a_crash_keeps_its_tape(out):
    Path("sub").mkdir()
    Path("sub/level.txt").touch()
    script = """
        import pyxel
        pyxel.init(32, 32, "game", 100)
        open("level.txt")
        pyxel.run(lambda: 1 / (12 - pyxel.frame_count), lambda: None)
    """
    python, name = game(script, python=peers.python_with("pyxel==2.9.9"))
    ended = run(on_a_screen([python, shutil.move(name, "sub")]), out)
    tape = load(out)
    assert (ended.status, tape.hz, set(tape.results.step)) == (1, 100, {10})
    assert 8 <= tape.results.updates.sum() <= 12


PLAYER = """
    import subprocess
    def play():
        keys = "key Return keydown Right sleep 0.2 keyup Right key a"
        return subprocess.Popen(f"xdotool mousemove 30 10 sleep 0.2 {keys} click 1".split())
"""
PLAYED = {
    "pygame": """
        import os, pygame
        os.environ["SDL_VIDEO_WINDOW_POS"] = "0,0"
        pygame.display.set_mode((64, 64))
        clock, player = pygame.time.Clock(), None
        while not any(event.type == pygame.MOUSEBUTTONUP for event in pygame.event.get()):
            clock.tick(100)
            pygame.key.get_pressed()
            player = player or play()
    """,
    "pyglet": """
        import pyglet
        window = pyglet.window.Window(64, 64)
        window.set_location(0, 0)
        window.on_mouse_release = lambda *_: pyglet.app.exit()
        pyglet.clock.schedule_once(lambda _: play(), 0.2)
        pyglet.app.run()
    """,
}


@needs_screen
@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
@pytest.mark.parametrize("keys", [True, False])
@pytest.mark.parametrize("engine", PLAYED)
def test_input_is_stored_only_when_asked(out, engine, keys):
    tape = recorded(on_a_screen(game(PLAYER, PLAYED[engine])), out, keys=keys, seconds=30)
    inputs = [event.data for event in tape.track("input")]
    if not keys:
        assert not inputs
        return
    presses = [(each["name"], each["down"]) for each in inputs if each["type"] != "move"]
    assert presses == [
        (n, down) for n in ("return", "right", "a", "left") for down in (True, False)
    ]
    assert (inputs[-1]["type"], inputs[-1]["x"], inputs[-1]["y"]) == ("button", 30, 10)
    times = [each["at"] for each in inputs]
    assert times == sorted(times) and times[-1] > 300
