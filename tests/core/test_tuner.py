import json

import numpy as np
import pytest

from deltas import even, jittered, played, seen_from_outside, simulated
from loopscope import (
    Device,
    Loop,
    SettingError,
    Tape,
    diagnose,
    examine,
    load,
    play,
    policies,
    simulate,
    summarise,
    tune,
)
from loopscope.analysis.frame_cap import for_game
from loopscope.analysis.metrics import score
from loopscope.analysis.plan import plan, promised
from loopscope.analysis.tuner import Tuner
from loopscope.devices import presets
from loopscope.reports.tuning import tuning_json
from loopscope.tapes.events import TapeEvent

OVERLOADED = Device(name="overloaded", update_cost=20, render_cost=2)


@pytest.mark.parametrize("hz", [25, 20, 10])
def test_it_restores_the_speed_that_it_predicts_and_leaves_the_step_alone(hz):
    tape = Tape(jittered(hz, 30))
    tuning = tune(Loop.of(), [tape])
    assert tuning.current.speed < 0.85
    assert tuning.best.speed == pytest.approx(1, abs=0.01)
    assert tuning.best.speed == summarise(play(tape, tuning.best.loop)).speed
    assert "delta" not in tuning.changes
    assert tuning.snippet == tuning.best.loop.snippet()


def test_a_healthy_loop_is_left_as_it_is():
    tuning = tune(Loop.of(max_updates=7), [played(jittered(60), max_updates=7).to_tape()])
    assert (tuning.changes, tuning.notes) == ({}, [])


def test_the_start_of_a_short_tape_is_not_tuned_away():
    assert tune(Loop.of(), [Tape(jittered(144, 4))]).changes == {}


def test_the_step_changes_only_when_allowed_and_then_with_a_warning():
    display = [Device.named("144hz")]
    fixed, free = tune(Loop.of(), display), tune(Loop.of(), display, vary=["delta"])
    assert fixed.changes == {}
    assert "steady" in fixed.notes[0]
    assert free.changes == {"delta": 1000 / 144}
    assert "gameplay" in free.notes[0]


@pytest.mark.parametrize("policy", ["matter", "bevy", "arcade", "godot", "accumulator", "steady"])
@pytest.mark.parametrize("subject", [OVERLOADED, Tape(even(60))], ids=["device", "tape"])
def test_it_never_buys_speed_with_a_spiral(policy, subject):
    tuning = tune(Loop.of(policy), [subject], update_cost=20)
    assert summarise(simulated(OVERLOADED, policy, **tuning.best.loop.values)).fps > 19
    slow, longer = tuning.choices
    assert (slow.title, slow.outcome) == ("Slow motion", tuning.best)
    assert longer.title == "A longer step" and "thin walls" in longer.effect
    real = summarise(simulated(OVERLOADED, policy, **longer.outcome.loop.values))
    assert real.speed == pytest.approx(1, abs=0.03) and real.fps > 22


def test_it_says_when_no_setting_stops_a_spiral():
    tuning = tune(Loop.of("mainloop"), [OVERLOADED])
    assert "stops the spiral" in tuning.advice and not tuning.changes
    assert [choice.title for choice in tuning.choices] == ["A longer step"]


def test_its_json_has_the_frame_rate_beside_each_speed():
    found = json.loads(tuning_json(tune(Loop.of("bevy"), [OVERLOADED])))
    assert found["current"]["spirals"] and found["current"]["fps"] < 4
    for outcome in (found["best"], *found["choices"]):
        assert outcome["fps"] == outcome["cases"]["overloaded"]["fps"] > 19


def on_a_weak_phone(loop, seconds):
    """A game with its own accumulator, as the probe sees it."""
    device = Device.named("weak-phone").without_vsync().replace(update_cost=3.8)
    run = simulate(device, loop, seconds=seconds, compiled=False)
    costs = np.repeat(run.update_cost, run.results.updates)
    return examine(seen_from_outside(run, update_costs=costs, cpu_time=run.raw_delta, hz=60))


@pytest.mark.parametrize("frames", [slice(0, 10**6), slice(-8, 10**6)], ids=["all", "the last 3 s"])
def test_a_spiral_at_the_right_speed_is_not_approved_and_each_choice_keeps_its_promise(frames):
    loop = Loop.of("accumulator", delta="240Hz", max_updates=10**5, max_frame_delta=10**6)
    spiral = on_a_weak_phone(loop, 20)
    spiral = spiral.slice(*frames.indices(len(spiral))[:2])
    tuning = plan(spiral, only=["delta", "max_updates", "max_frame_delta"])
    assert tuning.current.spirals and tuning.current.speed > 0.95 and tuning.current.fps < 3
    assert diagnose(spiral)[0].fix.items() >= tuning.changes.items() > {}.items()
    assert [choice.outcome.speed > 0.97 for choice in tuning.choices] == [False, True]
    for _, outcome, _ in tuning.choices:
        assert outcome.fps > 12
        assert all(each.kept for each in promised(outcome, on_a_weak_phone(outcome.loop, 5)))
        assert not promised(outcome, spiral)[0].kept


@pytest.mark.parametrize("policy", ["matter", "godot", "phaser", "unity", "variable"])
@pytest.mark.parametrize("name", ["sustained-overload", "monitor-change", "144hz", "tab-switch"])
def test_the_findings_and_the_tuner_give_one_plan(name, policy):
    trace = play(Tape(load(name).deltas), Loop.of(policy))
    tuning = plan(trace)
    choices = [choice.outcome.loop for choice in tuning.choices]
    for finding in (each for each in diagnose(trace) if each.fix):
        assert finding.fix.items() <= tuning.changes.items() or finding.fixed_loop in choices


def test_a_frame_cap_is_the_plan_for_a_game_that_steps_once_a_frame():
    tape = seen_from_outside(played(even(50), "per-frame"), hz=50, language="python")
    tuning = plan(examine(tape))
    assert (tuning.cap, tuning.advice) == (60, "Set the frame cap to 60 fps.")
    assert (tuning.best.fps, tuning.best.speed) == pytest.approx((60, 1))


def test_a_game_that_does_not_wait_for_the_display_is_not_held_to_it():
    def fps(waits):
        site = TapeEvent(0, "site", data={"what": "display", "waits": waits})
        device = for_game(Device(render_cost=20), Tape(even(60), events=(site,)))
        return summarise(simulated(device, "variable")).fps

    assert (fps(True), fps(False)) == pytest.approx((30, 50), abs=0.5)


def test_a_longer_step_is_no_longer_than_it_needs_to_be():
    tuning = tune(Loop.of("mainloop"), [OVERLOADED], vary=["delta"])
    assert 20 < tuning.changes["delta"] < 34


def test_it_does_not_hide_judder_by_drawing_less():
    assert tune(Loop.of("phaser", limit=60), [Device(hz=144)]).best.loop.values["limit"] > 60
    assert "limit" not in tune(Loop.of("phaser")).changes


@pytest.mark.parametrize("policy", policies.NAMES)
def test_with_no_cases_it_tunes_for_every_preset(policy):
    tuning = tune(Loop.of(policy))
    assert list(tuning.best.scores) == [device.name for device in presets()]
    if policies.named(policy).slow_motion:
        assert "No setting" in tuning.notes[0]
    else:
        assert tuning.best.speed == pytest.approx(1, abs=0.01)


def test_a_map_over_two_settings_holds_what_each_replay_gives():
    tape = Tape(jittered(25, 2))
    tuner = Tuner(Loop.of(), [tape], workers=2)
    axes = [tuner.loop.setting(name) for name in ("maxUpdates", "maxFrameTime")]
    outcomes = tuner.outcomes(tuner.around(tuner.loop, *axes))
    assert len(outcomes) == len(tuner.values(axes[0])) * len(tuner.values(axes[1]))
    for loop, scores in outcomes:
        assert list(scores.values()) == [score(play(tape, loop))]


def test_progress_can_cancel():
    class CancelledError(Exception):
        pass

    def progress(done):
        assert 0 <= done < 1
        if done > 0.3:
            raise CancelledError

    with pytest.raises(CancelledError):
        tune(Loop.of(), progress=progress)


@pytest.mark.parametrize(
    "options", [{"subjects": [Tape([])]}, {"vary": ["gravity"]}, {"update_cost": -1}]
)
def test_bad_input_is_refused(options):
    with pytest.raises(SettingError):
        tune(Loop.of(), **options)
