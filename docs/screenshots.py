"""Redraws the pictures in docs/images from the real window: all, or those that are named."""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from loopscope import Device, Loop, Tape, save, simulate
from loopscope.charts.scale import Span
from loopscope.tapes.origin import Origin
from loopscope.tapes.provenance import Provenance
from loopscope.tapes.setup import values_of
from loopscope_app import jobs
from loopscope_app.loop_process.recordings import Recording
from loopscope_app.model.my_game import MyGame
from loopscope_app.sources.setup import Comparison

FILM_FPS = 8
DOCS = Path(__file__).parent
EXAMPLES = DOCS.parent / "examples"
sys.path.append(str(DOCS.parent / "tests"))

from user import User, pump, until  # noqa: E402


def check(user):
    user.window.my_game.check(MyGame(str(EXAMPLES / "space_run.py"), sys.executable))
    checking = user.window.checking
    until(lambda: checking.result)
    checking.play(False)
    checking.point(1.2)


STUTTERING = """\
import pygame

def decode(name):
    return [pixel * 3 % 255 for pixel in range(1_200_000)]

def spawn_wave(number):
    print("wave", number)
    return decode("boss.png")

pygame.display.set_mode((640, 360))
clock = pygame.time.Clock()
for frame in range(1, 10_000):
    stars = [star * frame % 640 for star in range(40_000)]
    if frame % 110 == 0:
        spawn_wave(frame // 110)
    pygame.display.flip()
    clock.tick(60)
"""


def game(user):
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    (script := Path(os.environ["LOOPSCOPE_HOME"], "game.py")).write_text(STUTTERING)
    user.window.my_game.run(MyGame(str(script), sys.executable))
    user.frames(600)
    user.press("Space", "Ctrl+2")
    causes = user.settle().recorded.tape.track("cause")
    user.window.transport.go_to([c for c in causes if c.word("function") == "decode"][-2].frame)
    user.settle()


def dashboard(user):
    """Returns the frames of an animation."""

    def filmed(seconds):
        for _ in range(round(seconds * FILM_FPS)):
            due = time.monotonic() + 1 / FILM_FPS
            while time.monotonic() < due:
                pump()
            yield user.window.grab().toImage()

    user.go_live().frames(200)
    images = [*filmed(1.5)]
    user.session.set({"hz": 25})
    return [*images, *filmed(4)]


def save_animation(images, path):
    first, *rest = (Image.fromqimage(image).convert("RGB") for image in images)
    palette = rest[-1].quantize(96, dither=Image.Dither.NONE)
    first, *rest = (
        each.quantize(palette=palette, dither=Image.Dither.NONE) for each in (first, *rest)
    )
    first.save(path, save_all=True, append_images=rest, duration=1000 / FILM_FPS, loop=0)


def inspector(user):
    trace = user.open("one-slow-frame").session.trace
    hitch = int(trace.raw_delta.argmax())
    user.view.show(Span(*trace.tape.edges[[hitch - 20, hitch + 110]]))
    user.press("Ctrl+2")
    user.window.transport.go_to(hitch + int((trace.results.updates[hitch:] > 1).argmax()))
    user.settle()


def capture(user):
    """Frames as a capture tool gives them: a GPU-bound game that hitches and drops some."""
    random = np.random.default_rng(1)
    gpu = 11 + np.convolve(random.normal(0, 9, 939), np.ones(40) / 40, "valid")
    cpu = random.normal(6, 0.4, len(gpu))
    cpu[[210, 560, 563]] = 48, 31, 62
    deltas = np.maximum(cpu, gpu) + random.uniform(0.1, 0.9, len(gpu))
    refresh = 1000 / 100
    display = np.diff(np.ceil(deltas.cumsum() / refresh), prepend=0) * refresh
    user.session.show_tape(Tape(deltas, "Capture", display=display, cpu_time=cpu, gpu_time=gpu))
    user.settle()


def compare(user):
    user.session.simulate(Device.named("144hz"))
    for name in ("steady", "per-frame"):
        user.session.compare(Comparison.of(Loop.of(name)))
    user.press("Ctrl+4")
    user.settle().view.show(Span(3000, 3600))
    user.view.point(3390)


def recordings(user):
    """Returns the dialog, which is what is pictured."""
    runs = ("weak-phone", 2), ("weak-phone", 4), ("144hz", 2), ("low-power-phone", 2), ("60hz", 2)
    for minute, (name, cap) in enumerate(runs):
        tape = simulate(name, Loop.of(max_updates=cap), seconds=20 + 7 * minute).to_tape()
        date, device = f"2027-01-05T10:{4 * minute:02}:00Z", values_of(Device.named(name))
        recording = Recording.new()
        save(
            replace(
                tape,
                provenance=Provenance("recorded"),
                origin=Origin(date, game="game.py", device=device),
            ),
            recording.part_from(0),
        )
        if minute < 2:
            recording.store_about(("The boss fight", "The boss fight, update cap 4")[minute], "")
    user.window.do.recordings.trigger()
    until(lambda: not jobs.any_busy())
    dialog = user.window.do.recordings_list
    dialog.library.refresh()
    dialog.resize(dialog.width(), 290)
    return dialog


def tune(user):
    user.session.simulate(Device(update_cost=6))
    user.session.revise(loop=Loop.of("accumulator", delta=1000 / 240, max_updates=1000))
    user.settle().press("Ctrl+5", "Ctrl+D")
    user.click("Find settings")
    user.settle()


def lesson(user):
    user.window.lessons.go_to("the-accumulator")
    user.sees("Lesson 4")
    user.press("F5")
    user.window.showNormal()
    user.window.resize(1280, 720)
    page = user.window.lessons.current
    page.go([step.kind for step in page.lesson.steps].index("write"))
    page.panel.editor.replace_all(page.lesson.exercise.solution.replace("while", "if").strip())
    user.click("Run")
    user.settle().window.transport.pause()
    user.view.point(1300)


def main():
    app = QApplication(["screenshots", "-platform", "offscreen"])
    app.setStyle("Fusion")
    (DOCS / "images").mkdir(exist_ok=True)
    stages = (check, game, dashboard, capture, inspector, compare, recordings, tune, lesson)
    for stage in (each for each in stages if each.__name__ in sys.argv[1:] or not sys.argv[1:]):
        with tempfile.TemporaryDirectory() as home:
            os.environ["LOOPSCOPE_HOME"] = home
            pictured = stage(user := User()) or user.window
            path = DOCS / "images" / stage.__name__
            if isinstance(pictured, list):
                save_animation(pictured, path.with_suffix(".gif"))
            else:
                for _ in range(10):
                    pump()
                user.window.status.refresh()
                pictured.grab().save(str(path.with_suffix(".png")))
            user.leave()


if __name__ == "__main__":
    main()
