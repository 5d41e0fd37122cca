"""`fix` on small real games: each cure is proven, and a wrong one is refused."""

import sys
import textwrap

import pytest

import loopscope
from loopscope import LoopscopeError
from loopscope.fix import python
from loopscope.fix.patcher import Candidate, Tuning
from loopscope.fix.tuning import patch_loop
from small_games import write

TIMED = "z = 0.0\n"
BY_TIME = "z += 50 * dt\n"
JUMP = """
if pressed and y >= 300:
    vy = -540
vy += 1800 * dt
y += vy * dt
if y > 300:
    y, vy = 300, 0
"""
STEPS = """
lag += dt
while lag >= 1 / 60:
    lag -= 1 / 60
    x += 2
"""
SPRITES = """\
import pygame
class Enemy(pygame.sprite.Sprite):
    y = 0.0
    def update(self):
        self.y += 1.5
        pygame.draw.circle(pygame.display.get_surface(), "red", (9, self.y), 3)
def main():
    screen, clock = pygame.display.set_mode((64, 48)), pygame.time.Clock()
    enemies, x = pygame.sprite.Group(Enemy()), 0.0
    while True:
        elapsed = clock.tick(60)
        x += 0.1 * elapsed
        enemies.update()
        pygame.draw.circle(screen, "red", (x, 9), 3)
        pygame.display.update()
main()
"""
PYGLET = """\
import pyglet
window, ball = pyglet.window.Window(64, 48), pyglet.shapes.Circle(0, 9, 3)
def update(dt):
    ball.x += 2
window.on_draw = ball.draw
pyglet.clock.schedule_interval(update, 1 / 60)
pyglet.app.run()
"""

# The set-up, the frame, the game's cap, and what the patch has to hold.
CURES = {
    "no cap": ("x = 0", "x += 3", "", "clock.tick(UPDATES_PER_SECOND)"),
    "a move that walls cut short": (
        "rect, wall = pygame.Rect(0, 0, 8, 8), pygame.Rect(300, 0, 8, 8)",
        "dx = 3\nif wall.colliderect(rect.move(dx, 0)):\n    dx = 0\nrect.x += dx",
        60,
        "lag_ms += late_ms",
    ),
    "a camera and odds": (
        TIMED + "camera = x = 0.0",
        BY_TIME + "camera += (z - camera) * 0.1\nif random.random() < 0.2:\n    x += 4",
        60,
        "(1 - (1 - 0.1) ** (dt / TUNED_DT))",
    ),
    "a jump": ("y, vy = 300.0, 0.0", JUMP, "", "1800 * (TUNED_DT - dt) / 2"),
    "whole pixels": ("rect = pygame.Rect(0, 0, 8, 8)", "rect.x += 110 * dt", 60, "110 * TUNED_DT"),
    "a timer": (
        TIMED + "frames = x = 0",
        BY_TIME + "frames += 1\nif frames % 10 == 0:\n    x += 4",
        60,
        "while frames_lag",
    ),
    "a tight clamp": ("x = 0.0", "x += 100 * min(dt, 1 / 45)", 60, "min(dt, MAX_FRAME_TIME)"),
    "a lost press": (
        "x = y = lag = 0",
        "fire = False\nif pressed:\n    fire = True" + STEPS + "    if fire:\n        y += 9",
        "",
        "fire = False  # a step has seen the press",
    ),
}


def drawn(folder, setup, frame, cap=""):
    """A game in which all that moves is drawn, so that it matters."""
    names = ("x", "y", "z", "camera", "rect.x")
    shown = [
        name
        for name in names
        if f"{name} +=" in f" {frame}".replace("rect.x", "rect.X", name == "x")
    ]
    marks = "".join(f"\npygame.draw.rect(screen, 'red', ({name}, 0, 2, 2))" for name in shown)
    return write(folder, setup, textwrap.dedent(frame) + marks, cap)


def fix(game, **options):
    options = {"seconds": 4, "hz": (30, 144), "press": "space@0.5 space@1.71 space@2.93", **options}
    return loopscope.fix([sys.executable, game.name], cwd=game.parent, **options)


@pytest.mark.parametrize(("setup", "frame", "cap", "cure"), CURES.values(), ids=CURES)
def test_a_fault_gets_its_cure(tmp_path, setup, frame, cap, cure):
    game = drawn(tmp_path, setup, frame, cap)
    before = game.read_bytes()
    result = fix(game)
    assert (result.before, result.after, list(result.left)) == ("differs", "same", []), (
        result.rejected
    )
    assert cure in result.patch
    assert game.read_bytes() == before


def test_the_frames_time_is_passed_down_in_the_games_own_unit(tmp_path):
    (game := tmp_path / "game.py").write_text(SPRITES)
    assert fix(game, write=True).after == "same"
    for line in ("update(self, elapsed)", "1.5 * elapsed / TUNED_DT_MS", "enemies.update(elapsed)"):
        assert line in game.read_text()


def test_an_axis_that_never_moved_is_patched_with_its_twin_and_is_said_not_to_have_run(tmp_path):
    frame = BY_TIME + "x += speed_x\nif x < 0:\n    y += speed_y"
    result = fix(drawn(tmp_path, TIMED + "x = y = speed_x = speed_y = 1.5", frame, 60))
    assert [each.source for each in result.never_ran] == ["y += speed_y * dt / TUNED_DT"]


def test_an_engines_update_keeps_its_lines_and_gets_a_fixed_step(tmp_path):
    (game := tmp_path / "game.py").write_text(PYGLET)
    result = fix(game, hz=30, seconds=2)
    assert result.after == "same"
    assert "+def step_once(dt):\n     ball.x += 2\n" in result.patch


def test_a_second_fix_finds_nothing_to_do(tmp_path):
    game = drawn(tmp_path, "x = 0", "x += 3", 60)
    assert "same numbers on every frame" in fix(game, write=True).proof[0]
    again = fix(game)
    assert (again.before, again.patch) == ("same", "")


@pytest.mark.parametrize(
    ("cure", "reason"),
    [
        ("x += 200 * dt", "at home, x (game.py:12) goes 1.07× as fast"),
        ("x += 3 * delta", "at home, the game crashes: NameError"),
        ("x += 3  # by time", "But then: x changes 0.48× as fast"),
    ],
)
def test_a_wrong_patch_is_never_offered(tmp_path, monkeypatch, cure, reason):
    game = drawn(tmp_path, "x = 0", "x += 3", 60)
    wrong = {str(game): game.read_bytes().replace(b"x += 3", cure.encode())}
    monkeypatch.setattr(python, "candidates", lambda _: [Candidate(wrong, "A guess.")])
    result = fix(game, write=True)
    assert (result.patch, result.after, result.left[0].line) == ("", "differs", 12)
    assert reason in result.rejected[0]
    assert game.read_bytes() != wrong[str(game)]


def test_a_line_on_a_timer_is_tuned_for_that_timer_and_not_for_the_frame(tmp_path, monkeypatch):
    timed = PYGLET.replace("1 / 60", "1 / 120").replace("+= 2", "+= 2\n    ball.y += 9 * dt")
    (game := tmp_path / "game.py").write_text(timed)
    halved = Candidate({str(game): timed.replace("+= 2", "+= 2 * dt * 60").encode()}, "A guess.")
    real = python.candidates
    monkeypatch.setattr(python, "candidates", lambda problem: [halved, *real(problem)])
    result = fix(game, hz=30, seconds=2)
    assert "goes 0.50× as fast" in result.rejected[0]
    assert (result.after, "TUNED_DT = 1 / 120" in result.patch) == ("same", True)


def test_a_file_outside_the_games_folder_is_left_alone(tmp_path):
    (folder := tmp_path / "game").mkdir()
    game = drawn(tmp_path, "x = 0", "x += 3", 60)
    (folder / "game.py").symlink_to(game)
    before = game.read_bytes()
    assert not fix(folder / "game.py", write=True).patch
    assert game.read_bytes() == before


def tuned(game, text, *settings):
    line = 1 + [each.strip() for each in game.read_text().splitlines()].index(text)
    tuning = Tuning(*settings, game.name, line)
    return patch_loop(
        [sys.executable, game.name], tuning, seconds=3, press="space@1", cwd=game.parent
    )


def test_sliders_become_the_games_own_constants(tmp_path):
    frame = "lag += dt\nwhile lag >= STEP:\n    lag -= STEP\n    x += 90 * STEP"
    game = drawn(tmp_path, "x = lag = 0.0\nSTEP = 1 / 240", frame, 60)
    result = tuned(game, "while lag >= STEP:", 1000 / 60, 250, 4)
    assert "+STEP = 1 / 60\n" in result.patch and "min(dt, MAX_FRAME_TIME)" in result.patch
    assert result.patch.count("while lag") == 1
    assert any("runs 4 steps of 16.67 ms" in line for line in result.proof)


def test_a_borrowed_runner_is_kept_as_a_patch(tmp_path):
    body = "import pymunk\nspace, body = pymunk.Space(), pymunk.Body(1, 1)\nbody.velocity = 9, 0"
    game = drawn(tmp_path, f"{body}\nspace.add(body)", "space.step(dt)", 60)
    result = tuned(game, "space.step(dt)", 1000 / 120, 100, None)
    assert "space.step(STEP)" in result.patch
    assert any("runs 12 steps" in line for line in result.proof)
    with pytest.raises(LoopscopeError, match="holds no loop"):
        tuned(game, "import pymunk", 10, None, None)
