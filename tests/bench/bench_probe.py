"""What recording costs a game, beside py-spy, and how often it names a hitch's function."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage

import numpy as np
from harness import Row, within

import peers
from loopscope import load
from loopscope.games.launch import start_game, wait_for
from loopscope.hosts.running import GameOptions

PER_FRAME_LIMIT = 0.01 / 60
MOST_OVERHEAD, SHARE_OF_PY_SPY, NAMED = 0.02, 0.2, 0.95

# The game times its own calls. A paced one sleeps between frames, which leaves the caches cold.
EMPTY_GAME = """
import sys, time, pygame, pymunk
pause, frames = float(sys.argv[1]), int(sys.argv[2])
pygame.display.set_mode((8, 8))
clock, space, spent = pygame.time.Clock(), pymunk.Space(), 0
for _ in range(frames):
    if pause:
        time.sleep(pause)
    began = time.thread_time()
    clock.tick()
    space.step(1 / 60)
    pygame.display.flip()
    spent += time.thread_time() - began
with open(sys.argv[3], "a") as file:
    print(spent / frames, file=file)
"""

# It never sleeps. With hitches, one of 25 to 100 ms comes at a random point of every tenth frame.
BUSY_GAME = """
import json, random, sys, time, pygame
frames, hitches, report = int(sys.argv[1]), sys.argv[2] == "hitches", sys.argv[3]
screen, clock, chance = pygame.display.set_mode((320, 240)), pygame.time.Clock(), random.Random(1)

class Particle:
    def __init__(self): self.x, self.y, self.speed = chance.random() * 320, 0.0, chance.random()
    def move(self): self.y = (self.y + self.speed) % 240
particles = [Particle() for _ in range(12_000)]

def move():
    for particle in particles: particle.move()
def collide(): return sum(1 for particle in particles if abs(particle.x - particle.y) < 5)
def order(): return sorted(particles, key=lambda particle: particle.y)
def draw():
    for particle in particles: screen.set_at((int(particle.x), int(particle.y)), 0xFFFFFF)

def find_path(ms):
    until = time.thread_time() + ms / 1000
    while time.thread_time() < until: pass
def build_level(ms):
    until = time.thread_time() + ms / 1000
    while time.thread_time() < until: "".join(map(str, range(200)))
def load_image(ms): time.sleep(ms / 1000)
def sum_scores(ms): sum(range(int(ms * per_ms)))  # one call that holds the GIL

def time_sum():
    began = time.thread_time(); sum(range(10**6)); return time.thread_time() - began
per_ms = 1000 / min(time_sum() for _ in range(5))

planted, began = {}, time.perf_counter()
for frame in range(frames):
    clock.tick()
    steps = [move, collide, order, draw]
    if hitches and frame % 10 == 9 and 20 < frame < frames - 1:
        hitch = chance.choice([find_path, build_level, load_image, sum_scores])
        ms = chance.choice([25, 25, 30, 50, 100])
        steps.insert(chance.randrange(5), lambda: hitch(ms))
        planted[frame] = hitch.__name__
    for step in steps: step()
    pygame.display.flip()
json.dump({"seconds": time.perf_counter() - began, "planted": planted}, open(report, "w"))
"""


def record(command, folder):
    wait_for(start_game(command, folder / "game.tape", GameOptions(overwrite=True)))
    return folder / "game.tape"


def added(folder, pause, frames):
    times = folder / f"times-{pause}"
    command = [sys.executable, "-c", EMPTY_GAME, str(pause), str(frames), str(times)]
    for _ in range(3):
        subprocess.run(command, check=True)
        record(command, folder)
    spent = list(map(float, times.read_text().split()))
    return min(spent[1::2]) - min(spent[::2])


def busy_game(folder, frames, mode):
    (folder / "game.py").write_text(BUSY_GAME)
    return [sys.executable, str(folder / "game.py"), str(frames), mode, str(folder / "report")]


def overheads(folder, frames=600, rounds=7):
    """For us and for py-spy, what each adds to the game's loop, and to the machine's CPU time.

    A tool in another process may work on a spare core, which only the second shows.
    """
    command = busy_game(folder, frames, "even")
    py_spy = peers.python_with("py-spy==0.4.4").with_name("py-spy")
    sampling = [py_spy, "record", "--rate", "100", "-o", folder / "profile.svg", "--", *command]
    ways = (
        lambda: subprocess.run(command, check=True),
        lambda: record(command, folder),
        # It may complain that its child has gone. A run that fails leaves no report.
        lambda: subprocess.run(sampling, capture_output=True),
    )

    def timed(way):
        before = cpu_seconds()
        way()
        loop = json.loads((folder / "report").read_text())["seconds"]
        (folder / "report").unlink()
        return loop, cpu_seconds() - before

    alone, *with_tools = np.min([[timed(way) for way in ways] for _ in range(rounds)], axis=0)
    return (np.array(with_tools) / alone - 1).T


def cpu_seconds():
    """Of this process, and of all that it has waited for."""
    return sum(sum(getrusage(who)[:2]) for who in (RUSAGE_SELF, RUSAGE_CHILDREN))


def named(folder, hitches=200):
    """How many planted hitches have their function as the first cause, and of how many."""
    tape = load(record(busy_game(folder, 10 * hitches + 21, "hitches"), folder))
    planted = json.loads((folder / "report").read_text())["planted"]
    first = {event.frame: event.word("function") for event in reversed(tape.track("cause"))}
    return sum(first.get(int(frame)) == name for frame, name in planted.items()), len(planted)


def measure():
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for pace, pause, frames in (("flat out", 0, 50_000), ("at 60 Hz", 1 / 60, 120)):
            cost = added(folder, pause, frames)
            yield within(f"Added to a frame with one update, {pace}", cost, PER_FRAME_LIMIT)
        measures = ("a CPU-bound game's loop", "the CPU time of game and tool, start included")
        for what, (ours, theirs) in zip(measures, overheads(folder), strict=True):
            yield Row(
                f"Recording with causes adds to {what}; py-spy at 100 Hz",
                f"{ours:.1%}",
                f"{theirs:.1%}",
                f"{ours / theirs:.2f} of it",
                f"{MOST_OVERHEAD:.0%}, and {SHARE_OF_PY_SPY} of it",
                bool(ours <= min(MOST_OVERHEAD, SHARE_OF_PY_SPY * theirs)),
            )
        right, planted = named(folder)
        yield Row(
            "Planted hitches of 25 to 100 ms whose function is named",
            f"{right} of {planted}",
            figure=f"{right / planted:.1%}",
            target=f"{NAMED:.0%}",
            met=right >= NAMED * planted,
        )
