"""How long `loopscope fix` takes, against a check of the same game."""

import sys
import tempfile

from harness import Row, seconds, show

import loopscope
from small_games import write

MOST = 3  # times a check
DRAW = "\npygame.draw.circle(screen, 'red', (x, y), 3)"
GAMES = {
    "A game that counts frames": "x += 3\ny += 1",
    "A game that goes by time, but for one line": "x += 90 * dt\ny += (x - y) * 0.1",
}


def measure():
    for name, frame in GAMES.items():
        with tempfile.TemporaryDirectory() as folder:
            yield compared(name, write(folder, "x = y = 0.0", frame + DRAW, 60))


def compared(name, game):
    def fix():
        assert loopscope.fix(command, cwd=game.parent).after == "same"

    command = [sys.executable, game.name]
    checking = seconds(lambda: loopscope.check(command, cwd=game.parent), repeats=2)
    fixing = seconds(fix, repeats=2, warm_up=False)
    ratio = fixing / checking
    return Row(name, show(fixing), show(checking), f"{ratio:.1f}×", f"under {MOST}×", ratio <= MOST)
