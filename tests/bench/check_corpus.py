"""Games by other people, with the right answers for `loopscope check` on its default devices.

The answers are model-labelled from each game's source, before any was run. A game with lines is
faulty, and any of those lines is a right one to name first. A game with none plays the same: it
goes by the clock, or caps itself at 30 fps, which every default device can deliver.
"""

import subprocess
import sys
import tarfile
from typing import NamedTuple

import peers

ENVIRONMENTS = {
    "ce": [
        *("pygame-ce==2.5.9", "pymunk==7.5.0", "pyglet==2.1.19", "numpy", "platformdirs"),
        *("cffi", "pycparser", "chrome-dino-runner==0.1.0"),
    ],
    "pyglet1": ["pyglet==1.5.31", "pygl-astroids==0.0.3"],
    "pygame": [
        *("pygame==2.6.1", "pgzero==1.2.1", "numpy", "pillow", "jpong==1.0.7", "fungames==0.1.1"),
        *("lightdash-game==0.1.4", "pygalaga==1.1.0", "space-invaders-pygame==1.0.0"),
        *("taichi-breakout-game==0.1.1", "pygame-platformer-fin==1.0.1", "pong-arcade==2.5.4"),
    ],
}


class Game(NamedTuple):
    environment: str
    start: str
    """A module, a `module:function`, or one of Pygame Zero's example files."""
    lines: str = ""
    """Such as "ball.py:12,13 main.py:40". Without a file, they are in the module that starts it."""

    @property
    def name(self):
        return self.start.partition(":")[0].replace(".examples", "")

    def is_right(self, file, line):
        for group in self.lines.split():
            name, _, numbers = group.rpartition(":")
            own = self.name.removesuffix(".py").replace("/", ".").rpartition(".")[2] + ".py"
            if (file or "").endswith(name or own) and str(line) in numbers.split(","):
                return True
        return False


GAMES = [
    Game("ce", "pygame.examples.aliens", "99,130,184,210,352,353,358"),
    Game("ce", "pygame.examples.chimp", "105,109,111,116"),
    Game("ce", "pygame.examples.moveit", "39,41,43,45"),
    Game("ce", "pygame.examples.stars", "54,65,124"),
    Game("ce", "pygame.examples.liquid", "58"),
    Game("ce", "pygame.examples.testsprite", "92,95,96"),
    Game("ce", "pygame.examples.go_over_there"),
    Game("ce", "pygame.examples.sprite_texture", "75,77,79,81,84,87"),
    Game("ce", "pygame.examples.mask"),
    Game("ce", "pymunk.examples.bouncing_balls", "61,69,105"),
    Game("ce", "pymunk.examples.box2d_pyramid"),
    Game("ce", "pymunk.examples.slide_and_pinjoint", "80,95"),
    Game("ce", "pymunk.examples.box2d_vertical_stack", "59,60,61"),
    Game("ce", "pymunk.examples.spiderweb"),
    Game("ce", "pymunk.examples.flipper", "138,142"),
    Game("ce", "pymunk.examples.tank", "36,149"),
    Game("pyglet1", "pygl_astroids"),
    Game("ce", "pymunk.examples.using_sprites_pyglet", "92,93"),
    Game("ce", "chrome_dino_runner"),
    Game("pygame", "pong.pong:main", "57,58,90,96"),
    Game("pygame", "pygalaga.game:main"),
    Game("pygame", "lightdash.main:main", "109,110,111,112,163,164,192,198"),
    Game("pygame", "fungames.flappybird.main", "113,115,117,122,123"),
    Game("pygame", "fungames.spaceshooter.main", "88,90,103,109,131"),
    Game("pygame", "main", "66,70 bullet.py:14,41,61,62 player.py:14,18,22,26 enemy.py:15,16"),
    Game("pygame", "platformer.game:main", "90,91,115,119,124,154,199,230,439"),
    Game("pygame", "breakout_game.game", "65,67,70,71"),
    Game("pygame", "pong_arcade.main", "ball.py:134,137 pong.py:245,247,255,258,263,265,268,270"),
    Game("pygame", "basic/bounce.py"),
    Game("pygame", "flappybird/flappybird.py", "30,31,39,40"),
    Game("pygame", "basic/demo2.py", "20"),
    Game("pygame", "basic/animated_rotation.py"),
    Game("pygame", "snake/snake.py"),
    Game("arcade", "arcade.examples.bouncing_rectangle", "44,45"),
    Game("arcade", "arcade.examples.snow"),
    Game("arcade", "arcade.examples.radar_sweep"),
    # First labelled faulty, but arcade's own Sprite.update scales `change_y` by the frame's time.
    Game("arcade", "arcade.examples.sprite_bullets_periodic"),
    Game("arcade", "arcade.examples.easing_example_1"),
    Game("arcade", "arcade.examples.sprite_collect_coins_move_circle", "52"),
    Game("arcade", "arcade.examples.background_parallax", "101"),
    Game("arcade", "arcade.examples.sprite_health"),
    Game("arcade", "arcade.examples.sprite_rotate_around_tank"),
    Game("arcade", "arcade.examples.slime_invaders", "241,281,307,331"),
    Game("arcade", "arcade.examples.sprite_rotate_around_point"),
    Game("arcade", "arcade.examples.turn_and_move", "69,71"),
]


def command(game):
    """How to start a game, once its package is installed."""
    python = str(_python(game.environment))
    module, _, function = game.start.partition(":")
    if module.endswith(".py"):
        return [python, "-m", "pgzero", str(_pgzero_examples() / module)]
    if function:
        return [python, "-c", f"from {module} import {function}; {function}()"]
    return [python, "-m", module]


def _python(environment):
    if environment == "arcade":
        return peers.python_with("arcade==3.3.3")
    folder = peers.HOME / f"games-{environment}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (folder / ".installed").exists():
        # Without their dependencies, because the games pin versions of pygame that conflict.
        install = [python, "-m", "pip", "install", "-q", "--no-deps", *ENVIRONMENTS[environment]]
        _run([sys.executable, "-m", "venv", folder], install)
        (folder / ".installed").touch()
    return python


def _pgzero_examples():
    """They come only with its source package."""
    folder = peers.HOME / "pgzero-source"
    if not folder.exists():
        download = ["download", "-q", "--no-deps", "--no-binary", "pgzero", "-d", folder]
        _run([_python("pygame"), "-m", "pip", *download, "pgzero==1.2.1"])
        with tarfile.open(folder / "pgzero-1.2.1.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    return folder / "pgzero-1.2.1" / "examples"


def _run(*commands):
    for each in commands:
        if subprocess.run(each, stdout=sys.stderr).returncode:
            raise peers.MissingPeerError("the games could not be installed")
