"""The snippet, pasted into pages that are already running in a real browser."""

import time
from contextlib import contextmanager

import numpy as np
import pytest

import web
from loopscope import examine, load, reproduce
from loopscope.analysis.metrics import summarise
from loopscope.hosts.browser import snippet
from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.page import Listener, Page
from loopscope.hosts.browser.site import Site
from recorded_page import PATIENCE, build


class Console:
    def __init__(self, page, folder):
        self._page, self._folder = page, folder

    def run(self, code):
        page = self._page
        answer = page.devtools.call(
            "Runtime.evaluate", page.session, expression=code, returnByValue=True
        )
        return answer["result"].get("value", answer["result"].get("description"))

    def until(self, condition):
        give_up = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < give_up
            time.sleep(0.02)

    def record(self, options, frames):
        before = self.run("counted.length")
        self.run(f"loopscope.record({{ seconds: 80, {options} }})")
        self.until(lambda: self.run("counted.length") > before + frames)
        self.run("loopscope.stop()")
        return self.downloaded()

    def downloaded(self, name="game.tape"):
        path = self._folder / name
        self.until(lambda: path.exists() and path.stat().st_size)
        return load(path)


@contextmanager
def pasted_into(site):
    with Browser(Site.of(site), headless=True) as browser:
        allow = {"behavior": "allow", "downloadPath": str(site.parent)}
        browser.devtools.call("Browser.setDownloadBehavior", **allow)
        page = Page(browser, "", Listener())
        page.load()
        console = Console(page, site.parent)
        console.until(lambda: console.run("'counted' in window"))
        for _ in range(2):  # people do
            assert console.run(snippet()) is None
        yield console


@pytest.fixture(scope="module")
def matter(tmp_path_factory):
    """The tape, what the page itself saw on each frame, and what it was left with."""
    with pasted_into(build(tmp_path_factory.mktemp("snippet"), "pasted", web.MATTER_20)) as console:
        return console.downloaded(), np.array(console.run("counted")).T, console.run("look()")


def test_replay_predicts_the_updates_that_matter_ran(matter):
    tape, (updates, frame_deltas, buffers), _ = matter
    assert len(set(updates)) > 1  # else the page proves little
    assert tape.results.updates.tolist() == updates.tolist()
    replayed = reproduce(tape).results
    assert replayed.updates.tolist() == updates.tolist()
    assert replayed.frame_delta.tolist() == frame_deltas.tolist()
    assert replayed.time_buffer == pytest.approx(buffers, abs=1e-9)
    assert examine(tape).has_buffer and not examine(tape).what_if


def test_the_tape_holds_the_state_the_settings_and_the_costs(matter):
    tape, (updates, _, _), after = matter
    start, restart, change = tape.changes
    assert (start.state.history_count, start.state.simulated) == (30, after["startedAt"])
    assert (start.loop.values["delta"], start.loop.values["max_updates"]) == (1000 / 100, None)
    assert (change.loop.values["delta"], change.loop.values["max_updates"]) == (1000 / 144, 2)
    assert restart.loop == start.loop and restart.state is not None
    assert len(tape.update_costs) == sum(updates) and tape.update_costs.sum() > 0


def test_stopping_leaves_the_game_as_it_was(matter):
    assert matter[2]["listeners"] == 2


@pytest.mark.parametrize("driver", ["animation", "interval"])
def test_any_page_gives_its_own_draws_and_gets_its_functions_back(tmp_path, driver):
    with pasted_into(build(tmp_path, driver=driver, every=1000 / 22, meter=True)) as console:
        tape = console.record("", 30)
        used = "[requestAnimationFrame, setTimeout, CanvasRenderingContext2D.prototype.fillRect]"
        assert console.run(f"{used}.every((each) => `${{each}}`.includes('[native code]'))")
    assert (tape.provenance.tool, tape.results) == ("browser", None)
    assert np.count_nonzero(examine(tape).results.rendered) > 20
    assert summarise(examine(tape)).fps < 25


def test_a_phaser_game_gives_its_loop(tmp_path):
    site = build(tmp_path, "phaser", web.PHASER_3, physics="arcade", expose=True)
    with pasted_into(site) as console:
        tape = console.record("game", 20)
    assert tape.loop.name == "phaser" and tape.results.updates.any()
    assert reproduce(tape).results.updates.tolist() == tape.results.updates.tolist()


def test_a_page_with_no_loop_gives_the_browsers_frames_and_says_so(tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text("<script>var counted = []</script>")
    with pasted_into(site) as console:
        assert "runner must be a Runner" in console.run("loopscope.record({ runner: {} })")
        assert "seconds must be" in console.run("loopscope.record({ seconds: -1 })")
        console.run("loopscope.record({ seconds: 2, file: 'still.tape' })")
        tape = console.downloaded("still.tape")
    assert len(tape) > 0 and "the browser's own animation frames" in tape.description
