"""What the tests that run real games under the probe share."""

import os
import shutil
import sys
import textwrap
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from loopscope import load
from loopscope.formats.tape.reader import TapeReader
from loopscope.games import launch
from loopscope.hosts.protocol import Abilities, Ended, Output, TapeText
from loopscope.hosts.running import GameOptions

EXAMPLES = Path(__file__).parents[1] / "examples"
ON_A_SCREEN = ["xvfb-run", "--server-num=70", "--auto-servernum"]
PYGAME = "import pygame\npygame.display.set_mode((8, 8))\nclock = pygame.time.Clock()\n"
PROBE = "import os, sys, time\nfrom loopscope import probe\n"
FOREVER = PROBE + "while True:\n    probe.frame()\n    time.sleep(0.005)\n"

needs_screen = pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


@pytest.fixture(name="out")
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setenv("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    return Path("game.tape")


def game(*parts, python=sys.executable):
    Path("game.py").write_text("\n".join(map(textwrap.dedent, parts)))
    return [str(python), "game.py"]


def on_a_screen(command):
    os.environ.pop("SDL_VIDEODRIVER", None)  # the fixture puts it back
    return [*ON_A_SCREEN, *command]


def run(command, out, **options):
    return launch.wait_for(launch.start_game(command, out, GameOptions(**options)))


def record_command(command, out, **options):
    return run(command, out, **options).status


def recorded(command, out, **options):
    assert record_command(command, out, **options) == 0
    return load(out)


def until(condition):
    give_up = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return found


def wait_for(path):
    until(lambda: path.exists() and path.stat().st_size)


class Steered:
    """A running game, as the window would know it."""

    def __init__(self, running):
        self.send, self._running = running.send, running
        self._reports, self._reader = [], TapeReader()

    def all(self, kind):
        for report in self._running.poll():
            self._reports.append(report)
            if isinstance(report, TapeText):
                self._reader.feed(report.text)
        return [report for report in self._reports if isinstance(report, kind)]

    def next(self, kind, after=0):
        until(lambda: self.all(kind)[after:] or self.all(Ended))
        assert self.all(kind)[after:], self.all(Output | Ended)
        return self.all(kind)[after]

    def ask(self, command, answer):
        known = len(self.all(answer))
        self.send(command)
        return self.next(answer, known)

    def frames(self, more):
        wanted = len(self.tape) + more
        until(lambda: len(self.tape) >= wanted)

    @property
    def abilities(self):
        return self.all(Abilities)[-1]

    @property
    def tape(self):
        self.all(TapeText)
        return self._reader.tape()


@contextmanager
def steered(command, out, **options):
    options = GameOptions(live=True, output="reports", **options)
    with closing(launch.start_game(command, out, options)) as running:
        known = Steered(running)
        known.next(Abilities)
        yield known
