"""What recording does to a page's frame rate, as the page itself counts it."""

import queue
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from harness import Row

import web
from loopscope.games.launch import start_game
from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.page import Listener, Page
from loopscope.hosts.browser.site import Site
from loopscope.hosts.protocol import Ended, Output
from loopscope.hosts.running import GameOptions

LIMIT = 0.02
GAME = Path(__file__).parents[1] / "core" / "pages" / "heavy.js"
# A page that keeps up has time to spare, so the others have more work than fits a refresh.
CASES = {
    "A light game": {"sprites": 200, "bodies": 10},
    "Held back by Matter": {"bodies": 170},
    "Held back by 12,000 draws": {"sprites": 12_000},
    "Held back by 3,000 elements": {"elements": 3000},
}


class Printed(Listener):
    def __init__(self):
        self.lines = queue.SimpleQueue()

    def on_output(self, text, error):
        self.lines.put(text)


def alone(folder):
    with Browser(Site.of(folder), headless=True) as browser:
        printed = Printed()
        Page(browser, "", printed).load()
        return float(printed.lines.get(timeout=120).removeprefix("fps "))


def recorded(folder):
    """With causes, and sending its frames as often as it does to the window."""
    options = GameOptions(overwrite=True, headless=True, live=True, output="reports")
    with closing(start_game(folder, folder / "game.tape", options)) as game:
        while True:
            for report in game.poll():
                assert not isinstance(report, Ended), report
                if isinstance(report, Output):
                    return float(report.text.removeprefix("fps "))
            time.sleep(0.05)


def measure(seconds=3, rounds=5):
    for name, work in CASES.items():
        with tempfile.TemporaryDirectory() as scratch:
            options = work | {"seconds": seconds}
            folder = web.bundle(GAME, Path(scratch), web.MATTER_20, options=options)
            pairs = [(recorded(folder), alone(folder)) for _ in range(rounds)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        change = ours / theirs - 1
        figures = (f"{ours:.1f} fps", f"{theirs:.1f} fps alone", f"{change:+.1%}")
        yield Row(f"Recording a page: {name}", *figures, f"under {LIMIT:.0%}", abs(change) < LIMIT)
