"""A page that a test records and steers in a real browser, as the window would."""

import time
from pathlib import Path

import web
from loopscope import load
from loopscope.formats.tape.reader import TapeReader
from loopscope.games.launch import start_game
from loopscope.hosts.protocol import Abilities, Ended, Halted, Pause, TapeText
from loopscope.hosts.running import GameOptions

PAGES = Path(__file__).parent / "core" / "pages"
PATIENCE = 90  # seconds, on a very busy machine


def build(folder, name="plain", *packages, **options):
    """One of the games in core/pages, bundled and minified."""
    return web.bundle(PAGES / f"{name}.js", folder / "site", *packages, options=options)


class RecordedPage:
    def __init__(self, target, out, **options):
        chosen = GameOptions(**{"headless": True, "live": True, "output": "reports"} | options)
        self.game = start_game(target, out, chosen)
        self.reports = []
        self.reader = TapeReader()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.game.close()

    def of_kind(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    @property
    def abilities(self):
        return self.of_kind(Abilities)[-1]

    @property
    def tape(self):
        return self.reader.tape()

    def until(self, condition):
        give_up = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert not self.of_kind(Ended) and time.monotonic() < give_up, self.reports[-3:]
            time.sleep(0.01)
            for report in self.game.poll():
                if isinstance(report, TapeText):
                    self.reader.feed(report.text)
                else:
                    self.reports.append(report)
        return result

    def run(self, frames):
        """Wait for this many more frames."""
        wanted = self.reader.frames + frames
        self.until(lambda: self.reader.frames >= wanted and self.of_kind(Abilities))

    def halt(self, command=None):
        """Send a command that stops the game, and wait until it has."""
        before = len(self.of_kind(Halted))
        self.game.send(command or Pause())
        return self.until(lambda: self.of_kind(Halted)[before:])[0]

    def devtools(self, method, **params):
        page = self.game.page
        return page.devtools.call(method, page.session, **params)

    def evaluate(self, expression):
        answer = self.devtools("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def ended(self):
        return self.until(lambda: self.of_kind(Ended))[0]

    def finish(self):
        """Stop it, and read the tape from the disk."""
        self.game.stop()
        ended = self.ended()
        assert ended.tape and not ended.problem, ended
        return load(ended.tape)
