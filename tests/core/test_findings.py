from dataclasses import replace

import numpy as np
import pytest

from deltas import even, jittered, joined, played, rough, simulated, with_gap
from loopscope import (
    Device,
    Loop,
    ManualClock,
    ManualFrameSource,
    Runner,
    Tape,
    diagnose,
    load,
    play,
    policies,
    summarise,
)
from loopscope.analysis.assessment import assess
from loopscope.analysis.metrics import score
from loopscope.devices import presets
from loopscope.formats.tape.lines import frames_line, header_line
from loopscope.formats.tape.reader import TapeReader
from loopscope.formats.tape.recorder import Recorder
from loopscope.reports.page import page_of
from loopscope.reports.report import Report, ReportedRun
from loopscope.reports.text import report_text
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.provenance import Provenance

lengths = pytest.mark.parametrize("seconds", [1.2, 4, 30])


@pytest.fixture(params=["simulated", "bare deltas", "jittered deltas"])
def run(request):
    """A steady display, reaching the findings by each of the ways that one can."""

    def run(hz, seconds, policy="matter", **settings):
        if request.param == "simulated":
            return simulated({"hz": hz, "jitter": 0.1}, policy, seconds=seconds, **settings)
        jitter = 0.3 * (request.param != "bare deltas")
        deltas = jittered(hz, seconds, jitter, seed=round(hz)) if jitter else even(hz, seconds)
        return played(deltas, policy, **settings)

    return run


def found(trace, id):
    findings = diagnose(trace)
    matching = [finding for finding in findings if finding.id == id]
    assert matching, findings
    return matching[0]


def alarms(trace):
    return [finding.id for finding in diagnose(trace) if finding.severity != "info"]


def with_fix(trace, finding):
    return play(Tape(trace.raw_delta), trace.loop.changed(finding.fix), compiled=False)


@lengths
@pytest.mark.parametrize(
    ("hz", "policy", "settings", "blamed"),
    [
        (25, "matter", {}, "maxUpdates"),
        (20, "matter", {}, "maxUpdates"),
        (27, "matter", {}, "maxUpdates"),
        (40, "matter", {"max_updates": 1}, "maxUpdates"),
        (10, "matter", {}, "maxFrameTime"),
        (14, "matter", {}, "maxFrameTime"),
        (60, "godot", {"delta": 1}, "max_physics_steps_per_frame"),
        (30, "godot", {"delta": "300Hz"}, "max_physics_steps_per_frame"),
        (30, "phaser", {}, "panicMax"),
        (45, "phaser", {}, "panicMax"),
        (30, "accumulator", {"delta": "240Hz"}, "maxStepsPerFrame"),
        (20, "arcade", {"fixed_frame_cap": 1}, "fixed_frame_cap"),
        (20, "unity", {"max_frame_delta": 30}, "Maximum Allowed Timestep"),
        (30, "per-frame", {}, "accumulator"),
        (60, "timeout", {}, "accumulator"),
    ],
)
def test_slow_motion_is_blamed_and_cured(run, seconds, hz, policy, settings, blamed):
    trace = run(hz, seconds, policy, **settings)
    finding = found(trace, "slow-motion")
    assert finding.severity != "info"
    assert blamed in finding.message
    assert "delta" not in finding.fix or "policy" in finding.fix
    assert finding.proof.before < finding.proof.after
    cured = with_fix(trace, finding)
    assert summarise(cured).speed == pytest.approx(1, abs=0.01 + 0.2 / seconds)
    assert "slow-motion" not in alarms(cured)


def test_slow_motion_gives_its_size_and_its_frames():
    finding = found(played(even(25)), "slow-motion")
    assert (finding.severity, finding.fix) == ("error", {"max_updates": 4})
    assert "0.83×" in finding.message
    assert "2.4 updates" in finding.message

    finding = found(played(even(30, 100), "phaser"), "slow-motion")
    assert "0.50× for 4.0 s" in finding.message
    assert (finding.first_frame, finding.last_frame) == (0, 119)


def test_slow_motion_that_smoothing_delays_is_still_sized_and_cured():
    trace = play(load("sustained-overload"))
    finding = found(trace, "slow-motion")
    assert finding.proof.before < 0.7
    assert summarise(with_fix(trace, finding)).speed == pytest.approx(1, abs=0.01)


def test_two_causes_of_slow_motion_are_two_findings_with_one_fix():
    trace = played(joined(even(25, 80), even(10, 10)))
    first, second = (finding for finding in diagnose(trace) if finding.id == "slow-motion")
    assert first.fix == second.fix
    assert "slow-motion" not in alarms(with_fix(trace, first))


def test_a_switch_that_helps_is_named_beside_a_new_step():
    finding = found(simulated("144hz", "phaser"), "beat")
    assert "Or turn off fixed step (physics.arcade.fixedStep)" in finding.message


@lengths
@pytest.mark.parametrize("hz", [65, 75, 144, 240])
def test_fast_forward(run, seconds, hz):
    trace = run(hz, seconds, "per-frame")
    finding = found(trace, "fast-forward")
    assert finding.proof.before == pytest.approx(hz / 60, abs=0.02)
    assert finding.fix["policy"] == "accumulator"
    assert alarms(trace) == ["fast-forward"]


@pytest.mark.parametrize("seconds", [2, 20])
@pytest.mark.parametrize(
    ("policy", "settings", "hz", "cost", "words"),
    [
        ("bevy", {}, 60, 20, "128%"),
        ("unity", {}, 144, 25, "spiral"),
        ("mainloop", {}, 60, 19, "spiral"),
        ("arcade", {}, 60, 22, "spiral"),
        ("godot", {}, 60, 30, "max_physics_steps_per_frame"),
        ("matter", {"delta": "240Hz"}, 60, 9, "maxFrameTime"),
        ("matter", {}, 120, 20, "120%"),
        ("steady", {}, 60, 20, "max_frame_time"),
    ],
)
def test_overload_is_not_taken_for_a_low_cap(seconds, policy, settings, hz, cost, words):
    device = {"hz": hz, "update_cost": cost, "render_cost": 2}
    trace = simulated(device, policy, seconds=seconds, **settings)
    first, *others = diagnose(trace)
    assert (first.id, first.severity) == ("overload", "error")
    assert words in first.message
    piles_up = policy in ("bevy", "unity", "arcade", "godot")  # and it has a setting for that
    assert ("delta" in first.fix) == ("changes gameplay" in first.message) == (not piles_up)
    assert not score(simulated(device, policy, **first.fixed_loop.values)).spirals
    assert not {"slow-motion", "pause", "beat"} & {finding.id for finding in others}

    held = played(even(hz, seconds), policy, update_cost=cost, **settings)
    assert alarms(held) == ["overload"]


@pytest.mark.parametrize(
    ("before", "after"), [(60, 144), (144, 60), (60, 120), (240, 60), (60, 30)]
)
@pytest.mark.parametrize("seed", [0, 1])
def test_smoothing_lags_behind_a_new_rate(before, after, seed):
    device = {"hz": before, "switch_at": 4, "switch_hz": after, "jitter": 0.3, "seed": seed}
    for trace in (simulated(device), played(joined(even(before, 4), even(after, 6)))):
        finding = found(trace, "smoothing-lag")
        assert finding.first_frame <= 4 * before + 15 <= finding.last_frame
        assert "smoothing-lag" not in alarms(with_fix(trace, finding))
        assert not {"slow-motion", "fast-forward", "hitch"} & set(alarms(trace))


@pytest.mark.parametrize(("hz", "hitch"), [(60, 60), (60, 40), (120, 50), (144, 64)])
def test_an_echo_names_its_hitch(hz, hitch):
    finding = found(played(with_gap(hitch, hz)), "smoothing-lag")
    assert (finding.first_frame, finding.last_frame) == (5 * hz + 10, 5 * hz + 89)
    assert f"hitch at frame {5 * hz}" in finding.message


@lengths
@pytest.mark.parametrize(
    ("hz", "policy", "settings", "words"),
    [
        (60, "unity", {}, "10 Hz beat"),
        (144, "unity", {}, "65% of frames run no update"),
        (60, "bevy", {}, "4 Hz beat"),
        (144, "matter", {}, "58% of frames run no update"),
        (75, "matter", {}, "15 Hz beat"),
        (50, "matter", {}, "10 Hz beat"),
        (90, "godot", {}, "33% of frames run no update"),
        (165, "accumulator", {"interpolate": False}, "64% of frames run no update"),
    ],
)
def test_beat(run, seconds, hz, policy, settings, words):
    trace = run(hz, seconds, policy, **settings)
    finding = found(trace, "beat")
    assert alarms(trace) == ["beat"]
    assert words in finding.message
    assert ("changes gameplay" in finding.message) == (policy == "matter")
    assert summarise(with_fix(trace, finding)).animation_error_ms < 0.4


@pytest.mark.parametrize(("hz", "seconds"), [(59.94, 20), (59.94, 120), (60.05, 45), (59.5, 10)])
def test_a_slow_drift_is_a_beat(run, hz, seconds):
    finding = found(run(hz, seconds, "accumulator", interpolate=False), "beat")
    assert f"every {1 / abs(60 - hz):.3g}"[:8] in finding.message
    assert finding.fix == {"interpolate": True}


@lengths
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("hz", "step"), [(60, 60), (120, 120), (30, 60)])
def test_threshold_jitter(seconds, seed, hz, step):
    device = {"hz": hz, "jitter": 0.5, "seed": seed}
    trace = simulated(device, "mainloop", seconds=seconds, interpolate=False, delta=1000 / step)
    for each in (trace, play(Tape(trace.raw_delta), trace.loop)):
        assert alarms(each) == ["threshold-jitter"]
        assert found(each, "threshold-jitter").fix == {"interpolate": True}


@lengths
@pytest.mark.parametrize(
    ("hz", "policy", "settings", "fps"),
    [
        (144, "phaser", {"limit": 60}, 48),
        (75, "phaser", {"limit": 60}, 37.5),
        (165, "mainloop", {"max_fps": 60}, 55),
        (75, "mainloop", {"max_fps": 30}, 25),
        (144, "throttle", {"carry_remainder": False}, 48),
    ],
)
def test_cap_mismatch(run, seconds, hz, policy, settings, fps):
    trace = run(hz, seconds, policy, **settings)
    finding = found(trace, "cap-mismatch")
    assert finding.proof.before == pytest.approx(fps, abs=0.3 + 1.5 / seconds)
    assert "cap-mismatch" not in alarms(with_fix(trace, finding))


@lengths
@pytest.mark.parametrize(("period", "asked"), [(16, 60), (6, 144), (8, 120), (33, 30)])
def test_timer_rounding(run, seconds, period, asked):
    finding = found(run(1000 / period, seconds, "per-frame", delta=1000 / asked), "timer-rounding")
    assert f"not {asked}" in finding.title
    assert finding.severity == ("warning" if asked == 144 else "info")


def test_a_game_that_runs_flat_out_has_no_timer():
    drifting = 6.2 + 0.4 * np.sin(np.arange(3000) / 150)
    assert diagnose(played(drifting, "variable")) == []


@pytest.mark.parametrize("policy", policies.NAMES)
@pytest.mark.parametrize("gap", [2500, 90_000])
def test_a_pause_is_only_a_pause(policy, gap):
    trace = played(with_gap(gap, seconds=6), policy)
    unbroken = played(even(60, 12), policy)
    assert found(trace, "pause").first_frame == 360
    assert set(alarms(trace)) <= {"pause", *alarms(unbroken)}
    assert summarise(trace).speed == pytest.approx(summarise(unbroken).speed, abs=0.03)


def test_a_hidden_spell_is_a_fault_only_if_the_loop_pays_it_back():
    tape = Tape(with_gap(90_000), events=(TapeEvent(300, "hidden"),))
    finding = found(play(tape, Loop.of("mainloop")), "pause")
    assert finding.severity == "warning"
    assert "240 updates a frame for 22 frames" in finding.message
    assert alarms(play(tape, Loop.of())) == []
    assert alarms(played(tape.deltas)) == ["pause"]


def test_sustained_long_frames_are_no_pause():
    assert alarms(played(even(0.4, 30))) == ["slow-motion", "low-rate"]


@pytest.mark.parametrize(("hz", "length"), [(60, 1500), (144, 400), (30, 900)])
def test_a_hitch_that_becomes_one_step(hz, length):
    trace = played(with_gap(length, hz), "variable")
    (finding,) = diagnose(trace)
    assert (finding.id, finding.severity, finding.first_frame) == ("hitch", "error", 5 * hz)
    assert f"{length * hz / 1000:.0f}× the usual" in finding.message
    assert with_fix(trace, finding).results.step.max() <= 100


@pytest.mark.parametrize("hz", [30, 60, 144])
@pytest.mark.parametrize("policy", ["steady", "mainloop"])
def test_uneven_delivery_is_not_the_loop(hz, policy):
    random, deltas = np.random.default_rng(hz), jittered(hz, 20)
    deltas[random.choice(len(deltas), 15)] *= random.uniform(2.5, 6, 15)
    (finding,) = diagnose(played(deltas, policy))
    assert (finding.id, finding.severity, finding.fix) == ("uneven-delivery", "warning", None)
    assert "not the loop" in finding.message


def test_a_capture_keeps_what_was_measured_apart_from_what_a_policy_would_do():
    deltas = even(144)
    deltas[100::200] = 80
    findings = diagnose(play(Tape(deltas, provenance=Provenance(tool="PresentMon"))))
    assert {(f.id, f.severity, f.what_if) for f in findings} == {
        ("uneven-delivery", "warning", False),
        ("beat", "info", True),
    }


@pytest.mark.parametrize("device", presets(), ids=lambda device: device.name)
@pytest.mark.parametrize("policy", ["steady", "accumulator", "mainloop", "variable"])
def test_a_sound_loop_is_never_blamed_on_any_preset(device, policy):
    misses_refreshes = {"uneven-delivery"} if device.name == "slow-laptop" else set()
    for seed, seconds in enumerate([1, 4, 15]):
        trace = simulated(device.replace(seed=seed), policy, seconds=seconds)
        assert set(alarms(trace)) <= misses_refreshes
        too_few = {"low-rate"} if device.name == "weak-phone" else set()
        assert set(alarms(played(trace.raw_delta, policy))) <= misses_refreshes | too_few


@pytest.mark.parametrize("hz", [30, 50, 60, 90, 144, 240])
@pytest.mark.parametrize("clock", [{}, {"jitter": 1}, {"jitter": 0.3, "grain": 1}])
def test_a_step_that_matches_the_display_is_healthy(hz, clock):
    for seed, seconds in enumerate([1, 8]):
        trace = simulated(Device(hz=hz, seed=seed, **clock), seconds=seconds, delta=1000 / hz)
        assert alarms(trace) == []
        assert alarms(played(trace.raw_delta, delta=1000 / hz)) == []


def test_a_stumble_at_the_start_and_slow_motion_on_purpose_are_no_faults():
    assert alarms(played(joined(200, 90, even(60)))) == []
    assert alarms(played(even(60), "accumulator", time_scale=0.5)) == []
    assert alarms(played(even(60), "accumulator", time_scale=0)) == []


def test_the_worst_fault_comes_first_and_a_selection_has_only_its_own():
    trace = played(joined(even(60, 5), 5000, even(60, 5), even(10, 10)))
    assert [finding.id for finding in diagnose(trace)] == ["slow-motion", "pause", "low-rate"]
    assert diagnose(trace.slice(320, 590)) == []


@pytest.mark.parametrize("policy", policies.NAMES)
def test_any_trace_can_be_diagnosed(policy):
    odd = [[], [16], [0], [0] * 50, [5000, 5000], [16, 9000], [1e-9] * 30, joined([0] * 40, 50, 0)]
    for number, deltas in enumerate([*odd, *map(rough, range(4))]):
        trace = played(np.array(deltas, float), policy, update_cost=[0, 3, 25][number % 3])
        observed = replace(trace, changes=(), mode="observed")
        for each in (trace, observed, trace.slice(len(trace) // 2, len(trace))):
            summarise(each)
            for finding in diagnose(each):
                assert 0 <= finding.first_frame <= finding.last_frame < len(each)
                assert not {"nan", "inf"} & set(finding.message.split())
                assert (finding.fix is None) == (finding.proof is None)
                Loop.of(policy).changed(finding.fix or {})


def test_a_selection_that_begins_at_a_change_of_rate_still_shows_the_lag():
    trace = play(Tape([1000 / 60] * 300 + [40] * 200))
    found = [finding.id for finding in diagnose(trace.slice(302, 375))]
    assert "smoothing-lag" in found


def test_a_menu_in_a_probed_game_is_not_slow_motion(tmp_path):
    updates = [0] * 180 + [1] * 300 + [0] * 90 + [1] * 100
    frames = {"raw_delta": [1000 / 60] * len(updates), "step": [1000 / 60] * len(updates)}
    (tmp_path / "a.tape").write_bytes(header_line() + frames_line(frames | {"updates": updates}))
    trace = play(load(tmp_path / "a.tape"))
    assert summarise(trace).speed == pytest.approx(1)
    assert [(f.id, f.severity) for f in diagnose(trace)] == [("simulation-stops", "info")]


def test_a_gap_that_updates_filled_is_no_pause_and_not_somebody_elses_fault():
    clock, source = ManualClock(), ManualFrameSource()
    runner, lines, reader = Runner(clock=clock), [header_line()], TapeReader()
    recorder = Recorder(lines.append)
    runner.watchers = (recorder,)
    costs = iter([1] * 200 + [5000] + [1] * 200)
    runner.run(lambda delta: clock.advance(next(costs)), source)
    work = 0
    for _ in range(300):
        before = clock()
        source.step(max(work, 1000 / 60))
        work = clock() - before
    recorder.flush()
    reader.feed(b"".join(lines).decode())
    findings = diagnose(play(reader.tape()))
    assert "pause" not in [finding.id for finding in findings]
    assert findings
    assert not any("not the loop" in finding.message for finding in findings)


def test_a_part_of_a_run_is_reported_in_the_frame_numbers_of_the_whole():
    part = played(with_gap(200), "accumulator").slice(100, 500)
    assert "Frame 300 took" in found(part, "hitch").message
    assert "  hitch, frame 300" in report_text(assess(part))
    assert "hitch · frame 300" in page_of(Report.of([ReportedRun.of(part)])).decode()
