"""From the window alone: tame a spiral, keep the result as a patch, and run the game again."""

import os
import sys
from pathlib import Path

from harness import Row, apart

SECONDS = 6  # of each run that is measured
GAME = """\
import pygame, pymunk

pygame.display.set_mode((80, 60))
clock, space = pygame.time.Clock(), pymunk.Space()
space.gravity = 0, 100
space.add(body := pymunk.Body(1, 1), pymunk.Circle(body, 5))
STEP = 1 / 480
acc = 0.0
while True:
    acc += clock.tick(60) / 1000
    pygame.event.pump()
    while acc >= STEP:
        space.step(STEP)
        acc -= STEP
    pygame.display.flip()
"""


def one_round():
    from PySide6.QtWidgets import QApplication

    from loopscope_app.model.my_game import MyGame
    from user import User, until

    one_round.app, user = QApplication([]), User()
    window = user.window
    (script := Path(os.environ["LOOPSCOPE_HOME"], "game.py")).write_text(GAME)

    def measured():
        analysis = window.analysis
        until(lambda: analysis.figures and analysis.figures.trace.tape.duration > 1000 * SECONDS)
        return analysis.figures.summary.fps, analysis.figures.summary.speed

    window.my_game.run(MyGame(str(script), sys.executable))
    until(lambda: user.all("step"))
    user.choose("device", "weak-phone")
    until(lambda: user.all("Apply: A longer step"))
    spiral = window.analysis.figures.summary.fps
    user.click("Apply: A longer step")
    promised = window.planning.trial.offer.outcome.fps
    until(lambda: window.planning.trial.promises)
    tuned, before = measured(), user.session.source
    window.my_game.show_code()
    until(lambda: user.all("Apply") and user.find("Apply").isEnabled())
    user.click("Apply")
    until(lambda: script.read_text() != GAME and len(user.all("Run again")) > 1)
    user.all("Run again")[-1].click()
    until(lambda: user.session.source is not before)
    patched = measured()
    user.leave()
    return spiral, promised, tuned, patched


def measure():
    spiral, promised, tuned, patched = apart(one_round, SDL_VIDEODRIVER="dummy")
    yield Row("A spiral on weak-phone", f"{spiral:.1f} fps")
    for name, ours, other in (
        ("Frame rate with the plan, against its promise", tuned[0], promised),
        ("Frame rate of the patched game, against the sliders'", patched[0], tuned[0]),
        ("Speed of the patched game, against the sliders'", patched[1], tuned[1]),
    ):
        off = ours / other - 1
        yield Row(name, f"{ours:.3g}", f"{other:.3g}", f"{off:+.1%}", "within 5%", abs(off) <= 0.05)
