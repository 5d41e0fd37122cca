"""Commands act on a real page, as its own code sees it."""

import numpy as np
import pytest

import web
from loopscope import Device, SettingError, examine, reproduce
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.analysis.metrics import summarise
from loopscope.hosts.protocol import (
    Halted,
    Hitch,
    Release,
    Resume,
    Resumed,
    SetBreakpoints,
    SetDevice,
    SetLoop,
    SlowMotion,
    Step,
)
from recorded_page import RecordedPage, build

PATIENT = {"maxFrameTime": 5000}  # so that a busy machine changes no count of updates


def opened(tmp_path, name="plain", *packages, device=None, **options):
    return RecordedPage(
        build(tmp_path, name, *packages, **options), tmp_path / "a.tape", device=device
    )


def change(page, **settings):
    """Change settings while the game is paused, and return the number of the next frame."""
    page.halt()
    page.game.send(SetLoop(settings))
    page.until(lambda: page.abilities.values == page.abilities.values | settings)
    frame = page.reader.frames
    page.game.send(Resume())
    return frame


def assert_the_named_loop_ran(tape):
    assert reproduce(tape).results.updates.tolist() == tape.results.updates.tolist()


def test_matters_settings_act_on_the_next_frame_and_are_marked(tmp_path):
    with opened(tmp_path, "matter", web.MATTER_20, runner=PATIENT) as page:
        page.run(10)
        frame = change(page, delta=2, max_updates=3, max_frame_time=4000)
        page.run(10)
        runner = page.evaluate("look()")
        with pytest.raises(SettingError, match="delta must be"):
            page.game.send(SetLoop({"delta": -1}))
        with pytest.raises(SettingError, match="policy cannot be changed"):
            page.game.send(SetLoop(policy="steady"))
        tape = page.finish()
    assert (runner["delta"], runner["maxUpdates"], runner["maxFrameTime"]) == (2, 3, 4000)
    assert tape.results.step[frame - 1 : frame + 1].tolist() == [1000 / 60, 2]
    assert set(tape.results.updates[frame:]) == {3}
    paused, mark = tape.track("setting")
    assert (paused.frame, paused.text) == (frame, "paused")
    assert (mark.frame, mark.text) == (
        frame,
        "step (delta) = 2 ms, update cap (maxUpdates) = 3, time budget (maxFrameTime) = 4000 ms",
    )
    assert "delta: 2," in tape.loop.snippet()
    assert_the_named_loop_ran(tape)


def test_a_page_that_is_released_gets_its_own_settings_back(tmp_path):
    with opened(tmp_path, "matter", web.MATTER_20, runner={"delta": 8}) as page:
        page.run(5)
        assert page.abilities.folder == str(tmp_path.resolve() / "site")
        own = page.abilities.values
        change(page, delta=4)
        change(page, delta=5, max_updates=2)
        page.halt()
        page.game.send(Release())
        page.run(5)
        assert page.abilities.values == own and page.evaluate("look().delta") == 8
        assert page.tape.track("setting")[-1].text == "its own settings"


def test_stock_matter_0_19_runs_too_fast_at_144_hz_until_it_is_told_otherwise(tmp_path):
    with opened(tmp_path, "matter", web.MATTER_19, device=Device(hz=144)) as page:
        page.run(60)
        frame = change(page, min_frame_delta=1)
        page.run(60)
        tape = page.finish()
    ratios = tape.results.step / tape.deltas
    assert ratios[:frame].max() == pytest.approx(2.4)
    assert ratios[frame:].max() == pytest.approx(1)
    assert "deltaMin: 1" in tape.loop.snippet() and "0.19" in tape.loop.snippet()


@pytest.mark.parametrize("package", [web.PHASER_3, web.PHASER_4])
def test_phasers_settings_act_on_the_next_frame(tmp_path, package):
    with opened(tmp_path, "phaser", package, physics="arcade") as page:
        page.run(1)
        page.until(lambda: "delta" in page.abilities.values)
        page.run(10)
        frame = change(page, limit=5, delta=5, delta_history=20)
        page.run(30)
        assert page.evaluate("look().limit") == 5
        lifted = change(page, limit=None)
        page.run(5)
        tape = page.finish()
    drawn = tape.results.rendered
    assert drawn[frame - 1] and not drawn[frame] and 0 < drawn[frame:lifted].mean() < 0.2
    assert drawn[lifted:].all() and tape.results.step[frame] == 5
    assert_the_named_loop_ran(tape)


def test_pixis_limit_acts(tmp_path):
    with opened(tmp_path, "pixi", web.PIXI_8) as page:
        page.run(10)
        frame = change(page, min_fps=2, max_fps=2)
        page.run(10)
        tape = page.finish()
    assert tape.results.updates[:frame].all() and not tape.results.updates[frame:].all()
    assert_the_named_loop_ran(tape)


@pytest.mark.parametrize("driver", ["animation", "interval", "timeout"])
def test_a_paused_game_steps_and_sees_no_gap_in_any_clock(tmp_path, driver):
    every = 0 if driver == "animation" else 20
    with opened(tmp_path, driver=driver, every=every) as page:
        page.run(10)
        assert "settings" not in page.abilities.controls and "pause" in page.abilities.controls
        assert page.halt() == Halted("")
        draws, frames = page.evaluate("counted.length"), page.reader.frames
        began = page.evaluate("document.timeline.currentTime")
        page.until(lambda: page.evaluate(f"new Event('').timeStamp > {began} + 1500"))
        for step in (1, 2):
            page.halt(Step())
            assert page.evaluate("counted.length") == draws + step
            assert page.reader.frames == frames + step
        page.game.send(Resume())
        page.run(5)
        assert page.of_kind(Resumed)
        time, _, date, now = np.diff(page.evaluate("counted")[draws - 1 : draws + 3], axis=0).T
        tape = page.finish()
    assert min(time) > 0 and max(*time, *date, *now, *tape.deltas[frames : frames + 3]) < 1000


def test_slow_motion_slows_the_frames_and_the_clocks_alike(tmp_path):
    with opened(tmp_path) as page:
        page.run(10)
        page.game.send(SlowMotion(0.2))
        page.until(lambda: page.tape.track("setting"))
        clocks = "[performance.now(), +new Date(), new Event('').timeStamp]"
        before = page.evaluate(clocks)
        page.run(20)
        now, date, real = np.subtract(page.evaluate(clocks), before)
        page.game.send(Release())
        page.until(lambda: page.tape.track("setting")[1:])
        page.run(5)
        tape = page.finish()
    assert (now / real, date / real) == pytest.approx((0.2, 0.2), rel=0.1)
    slowed, lifted = tape.track("setting")
    assert (slowed.data["device"], lifted.data["device"]) == (True, False)
    assert tape.deltas[slowed.frame + 1 : lifted.frame].min() == pytest.approx(1000 / 60, rel=0.02)


def test_a_device_paces_the_page_charges_its_costs_and_outlasts_a_reload(tmp_path):
    with opened(tmp_path, "matter", web.MATTER_20, runner=PATIENT | {"delta": 40}) as page:
        page.run(5)
        page.game.send(SetDevice.of(Device(name="slow", hz=25, update_cost=12)))
        [mark] = page.until(lambda: page.tape.track("setting"))
        page.run(10)
        page.devtools("Page.reload")
        [reload] = page.until(lambda: page.tape.markers)
        page.run(30)
        tape = page.finish()
    assert (mark.text, mark.data["device"], mark.data["values"]["hz"]) == (
        "device = slow",
        True,
        25,
    )
    for start, stop in ((mark.frame + 2, reload.frame), (len(tape) - 8, len(tape))):
        part = tape.slice(start, stop)
        assert part.deltas / 40 == pytest.approx(np.round(part.deltas / 40))
        assert part.deltas.min() == pytest.approx(40) and part.update_costs.min() >= 11.8
    assert not [event for event in tape.track("cause") if event.word("function") == "busy"]


def test_work_that_a_device_cannot_fit_in_a_refresh_misses_it(tmp_path):
    with opened(tmp_path, device=Device(hz=100, render_cost=13)) as page:
        page.run(30)
        tape = page.finish()
    assert tape.deltas.min() == pytest.approx(20)
    assert [(mark.frame, mark.data["device"]) for mark in tape.track("setting")] == [(0, True)]
    assert summarise(examine(tape)).fps <= 50.01


@pytest.mark.parametrize("driver", ["animation", "interval"])
def test_a_hitch_hits_a_breakpoint(tmp_path, driver):
    with opened(tmp_path, driver=driver, every=16) as page:
        page.run(10)
        assert page.abilities.breakpoints == ("longer_than",)
        page.game.send(SetBreakpoints(Breakpoints(longer_than=900)))
        assert page.halt(Hitch(1000)) == Halted("is longer than 900 ms")
        assert page.tape.deltas[-1] > 900
        page.until(lambda: "device" in [each.word("kind") for each in page.tape.track("cause")])


def test_the_frame_that_hit_a_breakpoint_gets_its_cause_while_the_game_waits(tmp_path):
    with opened(tmp_path, hitches=[90], hitch=1000) as page:
        page.halt(SetBreakpoints(Breakpoints(longer_than=900)))
        last = page.reader.frames - 1
        page.until(
            lambda: (
                (last, "buildLevel") in [(e.frame, e.word("function")) for e in page.tape.events]
            )
        )


def test_a_breakpoint_stops_matter_on_the_frame_that_defers(tmp_path):
    with opened(tmp_path, "matter", web.MATTER_20, runner=PATIENT) as page:
        page.run(10)
        page.game.send(SetBreakpoints(Breakpoints(defers=True)))
        assert page.halt(SetLoop({"delta": 2, "max_updates": 1})) == Halted("defers updates")
        assert np.flatnonzero(page.tape.results.deferred).tolist() == [page.reader.frames - 1]


def test_a_game_that_a_worker_drives_is_offered_no_pause(tmp_path):
    with opened(tmp_path, driver="worker", every=20) as page:
        page.run(5)
        assert page.abilities.controls == () and "worker" in page.abilities.cannot["pause"]
