"""Pages recorded in a real browser, held against what each game counted for itself."""

import numpy as np
import pytest

import web
from loopscope import diagnose, examine, identify, reproduce
from loopscope.analysis.advice import code_for
from loopscope.analysis.metrics import summarise
from loopscope.devices import Device
from loopscope.hosts.protocol import Output
from recorded_page import PAGES, RecordedPage, build

ENGINES = {
    "matter 0.20": ("matter", web.MATTER_20, {"runner": {"delta": 7, "maxFrameTime": 5000}}),
    "matter 0.19": ("matter", web.MATTER_19, {"runner": {"deltaMin": 25}}),
    "phaser 3": ("phaser", web.PHASER_3, {"physics": "arcade"}),
    "phaser 4 with a limit": ("phaser", web.PHASER_4, {"physics": "arcade", "fps": {"limit": 25}}),
    "phaser 3 with no physics": ("phaser", web.PHASER_3, {"fps": {"target": 120}}),
    "pixi 7": ("pixi", web.PIXI_7, {}),
    "pixi 8 with a limit": ("pixi", web.PIXI_8, {"maxFPS": 30}),
}
LOOPS = {
    "matter 0.20": ("matter 0.20.0", "matter", {"delta": 7, "max_frame_time": 5000}),
    "matter 0.19": ("matter 0.19.0", "matter-0.19", {"min_frame_delta": 25}),
    "phaser 3": ("phaser 3.90.0", "phaser", {"fixed_step": True, "limit": None}),
    "phaser 4 with a limit": ("phaser 4", "phaser4", {"limit": 25, "before_4_3": False}),
    "phaser 3 with no physics": ("phaser 3.90.0", "phaser", {"fixed_step": False, "target": 120}),
    "pixi 7": ("pixi", "pixi", {"max_fps": None, "min_fps": 10}),
    "pixi 8 with a limit": ("pixi", "pixi", {"max_fps": 30}),
}


def record(tmp_path, name, *packages, frames=90, **options):
    """The tape, and the game's own count up to the same frame."""
    with RecordedPage(build(tmp_path, name, *packages, **options), tmp_path / "a.tape") as page:
        page.run(frames)
        page.halt()
        counted = np.array(page.evaluate("counted"))
        return page.finish(), counted


def both_summaries(tape, counted):
    """Over the same run of drawn frames: our figures, and the rate of the game's own counter."""
    trace = examine(tape)
    drawn = np.flatnonzero(trace.results.rendered)[5:]
    time, count = (counted[-1] - counted[-len(drawn)])[:2]
    return summarise(trace.slice(drawn[0] + 1, drawn[-1] + 1)), count / time


@pytest.mark.parametrize("case", ENGINES)
def test_an_engine_is_found_in_a_minified_bundle_and_measured(tmp_path, case):
    name, package, options = ENGINES[case]
    tape, counted = record(tmp_path, name, package, **options)
    engine, policy, settings = LOOPS[case]
    assert (tape.engine, tape.language, tape.loop.name) == (engine, "javascript", policy)
    assert tape.loop.values == tape.loop.values | settings
    summary, own_speed = both_summaries(tape, counted)
    assert summary.speed == pytest.approx(own_speed, rel=0.01)
    # The loop that the tape names is the one that ran: its model runs the very same updates.
    modelled, seen = reproduce(tape).results, tape.results
    assert modelled.updates.tolist() == seen.updates.tolist()
    assert modelled.updates * modelled.step == pytest.approx(seen.updates * seen.step)


def test_phaser_with_matter_physics_runs_matters_loop(tmp_path):
    tape, counted = record(tmp_path, "phaser", web.PHASER_3, physics="matter")
    assert (tape.engine, tape.loop.name) == ("phaser 3.90.0", "matter")
    summary, own_speed = both_summaries(tape, counted)
    assert summary.speed == pytest.approx(own_speed, rel=0.01)

    # The code for other settings goes into Phaser's config, and the game then has them.
    wanted = tape.loop.replace(delta=20, max_frame_time=80, max_updates=6)
    source = (PAGES / "phaser.js").read_text()
    line = "physics: OPTIONS.physics && { default: OPTIONS.physics },"
    (mended := tmp_path / "mended.js").write_text(source.replace(line, code_for(wanted, tape)))
    site = web.bundle(mended, tmp_path / "mended", web.PHASER_3)
    with RecordedPage(site, tmp_path / "b.tape") as page:
        page.run(30)
        assert page.finish().loop == wanted


def test_phasers_slow_start_on_a_slow_display_gets_its_cure(tmp_path):
    site = build(tmp_path, "phaser", web.PHASER_3)
    with RecordedPage(site, tmp_path / "a.tape", device=Device(hz=25)) as page:
        page.run(100)
        tape = page.finish()
    (slow,) = (each for each in diagnose(examine(tape)) if "cool-down" in each.message)
    assert "panicMax: 0," in slow.code


@pytest.mark.parametrize("package", [web.MATTER_19, web.MATTER_20])
def test_matter_with_no_runner_has_updates_and_names_no_loop(tmp_path, package):
    tape, counted = record(tmp_path, "matter", package, step=10)
    assert tape.loop is None
    assert str(identify(tape).loop) == "per-frame with step (delta) = 10 ms"
    summary, own_speed = both_summaries(tape, counted)
    assert summary.speed == pytest.approx(own_speed, rel=0.01) and own_speed < 0.7


@pytest.mark.parametrize(
    "options",
    [
        {"driver": "animation", "meter": True},
        {"driver": "interval", "meter": True},
        {"driver": "timeout"},
        {"driver": "worker"},
        {"driver": "animation", "surface": "elements"},
        {"driver": "interval", "surface": "crowd"},
    ],
    ids=str,
)
def test_a_game_that_draws_22_fps_reads_22(tmp_path, options):
    site = build(tmp_path, every=1000 / 22, lastDraw=55, **options)
    with RecordedPage(site, tmp_path / "a.tape") as page:
        page.run(1)
        page.until(lambda: page.evaluate("counted.length") == 55)
        counted = np.array(page.evaluate("counted"))
        tape = page.finish()
    assert (tape.results, tape.loop, tape.engine) == (None, None, "")
    summary, own_rate = both_summaries(tape, counted)
    assert summary.fps == pytest.approx(1000 * own_rate, rel=0.01) and summary.fps < 23


def test_a_page_that_draws_nothing_says_so(tmp_path):
    tape, _ = record(tmp_path, "plain", frames=5, surface="none")
    assert "No drawing was seen" in tape.description


def test_the_function_behind_each_long_frame_is_named_through_the_source_map(tmp_path):
    site = build(tmp_path, driver="promise", hitches=[20, 40], hitch=300)
    assert "buildLevel" not in (site / "game.js").read_text()
    with web.served(site) as port, RecordedPage(f"localhost:{port}", tmp_path / "a.tape") as page:
        page.run(50)
        tape = page.finish()
    lines = (PAGES / "plain.js").read_text().splitlines()
    causes = [event for event in tape.track("cause") if event.word("function") == "buildLevel"]
    assert {event.frame for event in causes} == {17, 37}  # less two frames of loading
    for event in causes:
        assert (
            tape.deltas[event.frame] > 250
            and 0 < event.number("ms") < tape.deltas[event.frame] + 20
        )
        assert (event.data["kind"], event.data["file"]) == ("code", "src/plain.js")
        assert lines[event.data["line"] - 1].startswith("function buildLevel(")
        assert [call["function"] for call in event.data["stack"][:2]] == ["buildLevel", "draw"]


def test_es_modules_load_from_a_folder_and_the_tape_goes_on_through_a_reload(tmp_path):
    site = build(tmp_path, "matter", web.MATTER_20)
    (site / "main.js").write_text('import "./game.js"; console.log("%cloaded", "color: red");')
    (site / "index.html").write_text('<body><script type="module" src="main.js"></script>')
    with RecordedPage(site, tmp_path / "a.tape") as page:
        page.run(20)
        page.devtools("Page.reload")
        page.until(lambda: page.tape.markers)
        page.run(20)
        tape = page.finish()
    assert [marker.text for marker in tape.markers] == ["the page loaded again"]
    assert "".join(report.text for report in page.of_kind(Output)) == "loaded\nloaded\n"
    assert (np.diff(reproduce(tape).results.shown) >= 0).all()


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"], ids=["same site", "another site"])
def test_the_game_is_found_in_a_frame_of_a_page_that_animates_too(tmp_path, host):
    site = build(tmp_path, "matter", web.MATTER_20)
    with web.served(site) as port:
        (site / "outer.html").write_text(
            f"""<title>Portal</title><p id="spinner"></p><iframe src="http://{host}:{port}/"></iframe>
            <script>setInterval(() => spinner.append("."), 20)</script>"""
        )
        with RecordedPage(f"localhost:{port}/outer.html", tmp_path / "a.tape", live=False) as page:
            page.until(lambda: page.reports)
            page.halt()
            tape = page.finish()
    assert (tape.name, tape.engine, tape.markers) == ("matter", "matter 0.20.0", ())


def test_a_hidden_spell_is_marked_and_left_out(tmp_path):
    with RecordedPage(build(tmp_path), tmp_path / "a.tape") as page:
        page.run(10)
        window = page.devtools("Browser.getWindowForTarget")["windowId"]
        page.devtools(
            "Browser.setWindowBounds", windowId=window, bounds={"windowState": "minimized"}
        )
        page.until(lambda: page.evaluate("document.hidden"))
        page.until(lambda: page.evaluate("performance.now() - counted.at(-1)[0] > 400"))
        page.devtools("Browser.setWindowBounds", windowId=window, bounds={"windowState": "normal"})
        page.until(lambda: page.tape.track("hidden"))
        page.run(10)
        tape = page.finish()
    assert max(tape.deltas[event.frame] for event in tape.track("hidden")) > 380
    assert summarise(examine(tape)).fps > 1000 * len(tape) / tape.duration


def test_a_game_that_asks_for_no_frames_for_a_while_has_not_frozen(tmp_path):
    (tmp_path / "index.html").write_text(
        """<canvas id="c"></canvas><script>
        let frames = 0;
        function frame() {
          c.getContext("2d").fillRect(0, 0, 1, 1);
          if (++frames !== 20) requestAnimationFrame(frame);
          else setTimeout(() => requestAnimationFrame(frame), 1500);
        }
        requestAnimationFrame(frame);
        </script>"""
    )
    with RecordedPage(tmp_path, tmp_path / "a.tape") as page:
        page.run(30)
        tape = page.finish()
    assert [event.frame for event in tape.track("hidden")] == [17] and tape.deltas[17] > 1400


def test_losing_the_focus_changes_nothing(tmp_path):
    site = build(tmp_path, "phaser", web.PHASER_3)
    with RecordedPage(site, tmp_path / "a.tape") as page:
        page.run(5)
        # A frame that takes the focus blurs the window, just as another program does.
        page.evaluate("window.focus(); var other = document.createElement('iframe')")
        page.evaluate("document.body.append(other); other.contentWindow.focus()")
        assert page.evaluate("document.activeElement === other")
        assert page.evaluate("[look().inFocus, document.hasFocus()]") == [True, True]


@pytest.mark.parametrize("keys", [True, False])
def test_input_is_stored_only_when_asked_and_never_a_password(tmp_path, keys):
    def press(code):
        for kind in ("keyDown", "keyUp"):
            page.devtools("Input.dispatchKeyEvent", type=kind, code=code)

    with RecordedPage(build(tmp_path), tmp_path / "a.tape", keys=keys) as page:
        page.run(5)
        for code in ("Space", "ArrowRight", "KeyA", "Enter"):
            press(code)
        page.devtools("Input.dispatchMouseEvent", type="mouseMoved", x=30, y=40)
        page.devtools("Input.dispatchMouseEvent", type="mousePressed", x=30, y=40, button="left")
        page.evaluate("document.body.insertAdjacentHTML('beforeend', '<input type=password>')")
        page.evaluate("document.querySelector('input').focus()")
        press("KeyS")
        page.halt()
        tape = page.finish()
    events = tape.track("input")
    told = [(event.data["type"], event.data["name"], event.data["down"]) for event in events]
    names = ("space", "right", "a", "return")
    presses = [("key", name, down) for name in names for down in (True, False)]
    assert told == ([*presses, ("move", "", False), ("button", "left", True)] if keys else [])
    for event in events:
        assert event.data["at"] >= tape.edges[event.frame] - 0.1
        assert (event.data.get("x"), event.data.get("y")) in ((None, None), (30, 40))
