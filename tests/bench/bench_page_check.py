"""How fast a page is checked: against playing it, and against timeweb's virtual clock."""

import json
import tempfile
import time
from pathlib import Path

from harness import Row, faster, seconds, show

import web
from loopscope import check
from loopscope.devices import Device
from loopscope.devices.schedule import schedule_device
from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.page import Listener, Page
from loopscope.hosts.browser.site import Site
from loopscope.hosts.browser.virtual.game import FLAGS, BrowserGame
from loopscope.hosts.runs import Request
from loopscope.hosts.target import FileTarget
from page_corpus import OWN

TIMEWEB = "timeweb@0.3.2"
SECONDS, DEVICES = 10, 4
HZ, FRAMES = 240, 9600
TIMEWEB_LOOP = """(async () => {
  for (let frame = 1; frame <= %d; frame++) await timeweb.goTo(frame * 1000 / %d);
})()"""


def with_ours(page, frames):
    """Seconds that these frames add to a run, in which every statement is watched."""
    game = BrowserGame(FileTarget(page))

    def run(count):
        length = count / HZ
        request = Request(schedule_device(Device(hz=HZ), length + 1), length)
        return seconds(lambda: game.run(request, lambda _: None), repeats=3)

    try:
        return run(frames + 1) - run(1)
    finally:
        game.close()


def with_timeweb(page, frames, in_page):
    """Its script goes before the page's own, and `goTo` is called once for each frame."""
    source = (web.node_modules(TIMEWEB) / "timeweb/dist/timeweb.js").read_text()
    steps = [f"timeweb.goTo({frame * 1000 / HZ})" for frame in range(1, frames + 1)]
    times = []
    with Browser(Site.of(page), headless=True, flags=FLAGS) as browser:
        for _ in range(3):
            tab = Page(browser, source, Listener(), private=True)
            tab.load()

            def evaluate(code, tab=tab):
                answer = tab.devtools.call(
                    "Runtime.evaluate", tab.session, expression=code, awaitPromise=True
                )
                assert "exceptionDetails" not in answer, json.dumps(answer)
                return answer["result"].get("value")

            while evaluate("document.readyState") != "complete":
                time.sleep(0.01)
            before = evaluate("balls[0].x")
            start = time.perf_counter()
            for code in [TIMEWEB_LOOP % (frames, HZ)] if in_page else steps:
                evaluate(code)
            times.append(time.perf_counter() - start)
            assert evaluate("balls[0].x") != before
            tab.close()
    return min(times)


def measure(frames=FRAMES):
    with tempfile.TemporaryDirectory() as folder:
        for name in ("shooter", "shooter, enemies"):
            page = OWN[name].build(Path(folder))
            taken = seconds(lambda page=page: check(page, seconds=SECONDS), repeats=3)
            what = "a correct page" if OWN[name].verdict == "same" else "a faulty page, to its line"
            yield faster(f"Check {what}, against playing it", taken, SECONDS * DEVICES, 5)
        page = OWN["bouncer, fixed step"].build(Path(folder))
        ours = with_ours(page, frames)
        title = f"Step {frames:,} frames, against timeweb"
        yield faster(f"{title} called for each frame", ours, with_timeweb(page, frames, False), 2)
        looped = with_timeweb(page, frames, True)
        yield Row(
            f"{title} in a loop in the page", show(ours), show(looped), f"{looped / ours:.1f}×"
        )
