"""Findings that need no loop, on the kinds of frames that people bring."""

import numpy as np
import pytest

from deltas import even, jittered, joined, measured, played, simulated, verdicts, with_gap
from loopscope import diagnose, summarise
from loopscope.analysis.findings import cannot_tell
from loopscope.reports.words import verdict
from loopscope.tapes.events import TapeEvent

REFRESH = 1000 / 60
seeds = pytest.mark.parametrize("seed", range(3))


def noisy(deltas, seed=0, noise=0.1):
    return np.asarray(deltas, float) + np.random.default_rng(seed).normal(0, noise, len(deltas))


def only(trace):
    """The one finding, beside which there may be no all-clear."""
    (finding,) = findings = diagnose(trace)
    assert "No faults" not in verdict(trace, findings)
    return finding


def cause(frame, ms, kind="code", function="load_image", line=52):
    data = {"kind": kind, "function": function, "file": "assets.py", "line": line, "ms": ms}
    return TapeEvent(frame, "cause", data=data)


@pytest.mark.parametrize(("jitter", "grain"), [(0, 0), (0.1, 0), (0.05, 0.1), (0.2, 1), (1, 0)])
def test_a_healthy_run_at_any_whole_rate_gets_no_finding(jitter, grain):
    for hz in range(24, 501):
        stamps = np.cumsum(joined(5, jittered(hz, 2, jitter, seed=hz)))
        deltas = np.diff(stamps // grain * grain if grain else stamps)
        assert diagnose(measured(np.maximum(deltas, 0))) == [], hz


def test_a_healthy_device_at_any_whole_rate_gets_no_finding():
    for hz in range(24, 501):
        assert diagnose(simulated({"hz": hz, "jitter": 0.1}, "variable", seconds=1)) == [], hz


def test_an_all_clear_names_what_was_checked_and_what_was_not():
    bare = verdict(measured(jittered(60)), [])
    assert "the frame rate" in bare and "Not checked: the game's speed" in bare
    assert "dropped frames" not in bare
    assert "dropped frames" in verdict(measured(even(60), display=even(60)), [])


@pytest.mark.parametrize("deltas", [[], [0] * 500, [6.94] * 7, [16.7] * 40])
def test_too_little_is_not_judged(deltas):
    trace = measured(np.array(deltas, float))
    assert cannot_tell(trace)
    assert verdict(trace, diagnose(trace)).startswith("Cannot tell")


@seeds
@pytest.mark.parametrize("times", [(16.75, 3.25), (22, 11), (8.3, 16.7), (40, 26)])
def test_alternation(seed, times):
    finding = only(measured(noisy(times * 300, seed, 0.05)))
    assert (finding.id, finding.severity) == ("cycle", "warning")
    said = [float(word) for word in finding.title.split() if word[0].isdigit()]
    assert said == pytest.approx(sorted(times, reverse=True), abs=0.03)


@pytest.mark.parametrize("turn", [(16.6, 16.7, 16.6, 66.7), (8.3,) * 6 + (25,), (33.3, 33.3, 50)])
def test_a_regular_cycle_is_not_a_row_of_hitches(turn):
    deltas = noisy(turn * 60)
    assert only(measured(deltas)).title == f"A regular cycle of {len(turn)} frames"
    deltas[100] = 900
    assert verdicts(measured(deltas)) == {"cycle": "warning", "hitch": "warning"}


@seeds
@pytest.mark.parametrize("hz", [60, 144])
@pytest.mark.parametrize("share", [0.03, 0.3, 0.6, 0.85, 0.96])
def test_missed_refreshes_are_counted_however_common(seed, hz, share):
    missed = np.random.default_rng(seed).random(600) < share
    finding = only(measured(noisy((1 + missed) * 1000 / hz, seed)))
    assert finding.title == f"{missed.sum()} of 600 frames missed a refresh"
    assert f"about {hz} Hz" in finding.message


def test_a_change_of_monitor_misses_no_refresh():
    assert diagnose(measured(noisy(joined(even(120, 3.3), even(60, 3), even(120, 3))))) == []


@seeds
def test_long_then_short_pairs_get_their_real_cure(seed):
    deltas = noisy(even(60), seed)
    deltas[20::39] += 12.8
    deltas[21::39] -= 12.8
    finding = only(measured(deltas))
    assert (finding.title, finding.severity) == ("15 long-then-short pairs", "warning")
    assert "snap" in finding.message and "use a profiler" not in finding.message


@seeds
def test_a_noisy_clock_is_told_from_work_that_varies(seed):
    assert only(measured(jittered(60, jitter=5, seed=seed))).id == "timestamp-noise"
    varying = only(measured(np.random.default_rng(seed).uniform(10, 30, 600)))
    assert (varying.id, varying.severity) == ("uneven-delivery", "warning")


def test_a_loop_that_smooths_a_noisy_clock_clears_the_finding():
    device = {"jitter": 5}
    assert "timestamp-noise" in verdicts(simulated(device, "variable"))
    assert "timestamp-noise" not in verdicts(simulated(device, "matter"))


def test_short_frames():
    deltas = noisy(even(60, 15))
    deltas[50::90] = 2.6
    assert only(measured(deltas)).title == "10 short frames of 2.6 ms"


def test_frames_that_catch_up_after_a_hitch_are_not_short():
    deltas = noisy(joined(even(60, 2), 70, 1, 1, 1, even(60, 2)))
    assert verdicts(measured(deltas)) == {"hitch": "info"}


def test_freezes_count_in_the_longest_frame():
    trace = measured(np.tile(joined(even(60, 5), 3000), 12))
    assert (only(trace).title, only(trace).severity) == ("12 freezes of up to 3.0 s", "warning")
    assert summarise(trace).delta_ms.max == 3000


@pytest.mark.parametrize("policy", [None, "variable", "matter", "accumulator"])
@pytest.mark.parametrize("others", [0, 3])
def test_a_longer_freeze_is_never_a_lesser_fault(policy, others):
    ranks, lows = [], []
    for length in (50, 99, 150, 300, 1500, 1999, 2001, 5000, 90_000):
        deltas = with_gap(length, seconds=120)
        deltas[1000 : 1000 + 500 * others : 500] = 40
        trace = played(deltas, policy) if policy else measured(noisy(deltas, noise=0.01))
        found = [f for f in diagnose(trace) if f.id in ("hitch", "pause", "uneven-delivery")]
        ranks.append(max(["info", "warning", "error"].index(f.severity) for f in found))
        lows.append(summarise(trace).one_percent_low_fps)
    assert ranks == sorted(ranks) and ranks[-1] > 0
    assert lows == sorted(lows, reverse=True)


def test_a_hidden_spell_is_no_freeze():
    trace = measured(with_gap(9000), events=(TapeEvent(300, "hidden"),))
    assert verdicts(trace) == {"pause": "info"}
    assert (summarise(trace).delta_ms.max, summarise(trace).fps) == pytest.approx((REFRESH, 60))


def test_ties_do_not_dilute_the_one_percent_low():
    deltas = np.array([17.0, 17, 16] * 1200)
    deltas[90::180] = 100
    assert summarise(measured(deltas)).one_percent_low_fps == pytest.approx(15.8, abs=0.05)


def test_a_log_of_whole_steps_is_not_taken_for_long_frames():
    deltas = np.full(600, 16.6667)
    deltas[20::31] *= 2
    assert only(measured(deltas)).title == "The values are whole steps: 19 double updates"


def test_a_coarse_clock_is_named():
    for hz in (60, 144):
        deltas = np.diff(np.cumsum(even(hz)) // 15.625 * 15.625)
        assert only(measured(deltas)).title == "The clock ticks only every 15.6 ms"


def test_rates():
    assert only(measured([1000.0] * 8)).title == "The rate is only 1 fps"
    assert only(measured([82.0] * 100)).title == "The rate is only 12.2 fps"
    assert only(measured(noisy([31.3] * 300), hz=60)).title == "It asks for 60 fps and gets 32"
    assert diagnose(measured([100.0] * 50, hz=10)) == []
    assert diagnose(measured(jittered(200), hz=1000)) == []
    assert verdicts(measured(jittered(100)), target_fps=144) == {"low-rate": "warning"}


def test_a_menu_with_a_lower_cap_misses_no_target():
    rates = (TapeEvent(300, "rate", data={"hz": 10}), TapeEvent(340, "rate", data={"hz": 50}))
    deltas = joined(even(50, 6), even(10, 4), even(50, 4))
    assert diagnose(measured(deltas, hz=50, events=rates)) == []
    assert verdicts(measured(deltas, hz=50)) == {"low-rate": "warning"}


def test_a_timer_that_rounds_is_a_note_unless_the_speed_suffers():
    assert verdicts(measured(noisy([16.1] * 300), hz=60)) == {"timer-rounding": "info"}
    fast = played([6.0] * 900, "per-frame", delta=1000 / 144)
    assert verdicts(fast) == {"timer-rounding": "warning"}


def test_a_clock_that_goes_back():
    deltas = noisy(even(60, 2))
    deltas[30] = 0
    finding = only(measured(deltas, events=(TapeEvent(30, "clock-back", data={"ms": 7}),)))
    assert (finding.title, finding.first_frame) == ("The clock went back by 7 ms", 30)


def test_a_hang_says_where_however_short_the_run():
    hang = TapeEvent(19, "hang", data={"ms": 4000, "function": "wait", "file": "g.py", "line": 4})
    finding = only(measured([20.0] * 20, events=(hang,)))
    assert (finding.id, finding.severity, finding.file, finding.line) == (
        "hang",
        "error",
        "g.py",
        4,
    )
    assert diagnose(measured([20.0] * 100, events=(hang,))) == []  # it came back


def test_hitches_are_grouped_by_cause():
    deltas = noisy(even(60))
    deltas[50:400:50], deltas[500], deltas[550] = 120, 150, 300
    events = [cause(frame, 110, line=52 + (frame == 50)) for frame in range(50, 400, 50)]
    events += [cause(500, 130, "gc"), cause(550, 280, "machine")]
    code, collection, machine = diagnose(measured(deltas, events=tuple(events)))
    assert code.title == "7 hitches, 840 ms: `load_image`, assets.py:52"
    assert (code.file, code.line, code.causes[0].ms) == ("assets.py", 52, 770)
    assert (collection.causes[0].kind, collection.file) == ("gc", None)
    assert [each.severity for each in (code, collection, machine)] == ["warning", "warning", "info"]


def test_an_imposed_hitch_is_blamed_on_neither_the_game_nor_its_machine():
    deltas = noisy(even(60))
    deltas[200] = 300
    finding = only(measured(deltas, events=(cause(200, 280, "device"),)))
    assert (finding.title, finding.severity) == ("1 hitch, 300 ms: the imposed device", "info")
    assert finding.file is None


def test_a_stalled_display_is_seen_behind_even_presents():
    display = even(60, 5)
    display[99:111], display[111] = 0, 13 * REFRESH
    finding = only(measured(even(60, 5), "PresentMon", display=display))
    assert finding.title == "The screen froze for 217 ms"
    assert "12 frames dropped" in finding.message


def test_frames_that_are_never_shown():
    trace = measured(even(90, 3), "PresentMon", display=np.tile([REFRESH, REFRESH, 0], 90))
    assert (only(trace).title, only(trace).severity) == ("90 of 270 frames were dropped", "warning")
    assert (summarise(trace).shown_fps, summarise(trace).dropped_frames) == pytest.approx((60, 90))
    evenly = measured(even(120, 3), "PresentMon", display=np.tile([0, REFRESH], 180))
    assert verdicts(evenly) == {"dropped-frames": "info"}


def test_even_frames_on_a_display_of_another_rate_judder():
    display = np.diff(np.ceil(np.arange(251) * 20 / REFRESH)) * REFRESH
    assert only(measured(even(50, 5), "PresentMon", display=display)).id == "display-judder"


@pytest.mark.parametrize(("cpu", "gpu", "bound"), [(19, 19.5, "GPU"), (19, 6, "CPU"), (9, 8, None)])
def test_which_processor_sets_the_rate(cpu, gpu, bound):
    work = {"cpu_time": np.full(250, cpu * 1.0), "gpu_time": np.full(250, gpu * 1.0)}
    titles = [f.title[:3] for f in diagnose(measured(even(50, 5), "PresentMon", **work))]
    assert titles == ([bound] if bound else [])


def test_updates_and_draws_on_separate_timers():
    drawn = np.tile([True] * 5 + [False], 50)
    finding = only(measured(even(60, 5), "arcade", rendered=drawn))
    assert finding.title == "50 draws a second, for 60 updates"
    assert "20% of draws come after 2 updates" in finding.message
    assert diagnose(measured(even(60, 5), "arcade", rendered=np.tile([True, False], 150))) == []


@pytest.mark.parametrize("length", [30, 50, 200, 1000])
@pytest.mark.parametrize("frames", [5, 12, 30, 44, 60, 200])
@pytest.mark.parametrize("start", [1800, 1804, 1830])
def test_no_spell_of_slow_frames_hides_behind_its_own_length(length, frames, start):
    trace = measured(noisy(joined([REFRESH] * start, [length] * frames, even(60, 30))))
    assert any(f.first_frame < start + frames and f.last_frame >= start for f in diagnose(trace))


@pytest.mark.parametrize(("presenting", "cure"), [(110, "graphics card"), (5, "while loading")])
def test_a_wait_for_the_display_is_not_told_to_move_to_the_background(presenting, cure):
    deltas = joined(even(60, 3), 130, even(60, 3))
    present = np.where(deltas > 100, presenting, 1.0)
    trace = measured(deltas, present_time=present, events=(cause(180, 110, "blocked"),))
    assert cure in only(trace).message


def test_a_short_scene_with_a_lower_cap_is_no_fault_but_a_hitch_in_it_is():
    deltas = noisy(joined(even(60, 3), even(30, 0.4), even(60, 3)))
    caps = tuple(TapeEvent(frame, "rate", data={"hz": hz}) for frame, hz in ((180, 30), (192, 60)))
    assert diagnose(measured(deltas, hz=60))[0].id == "low-rate"
    assert diagnose(measured(deltas, hz=60, events=caps)) == []
    deltas[185] = 150
    assert only(measured(deltas, hz=60, events=caps)).first_frame == 185


@pytest.mark.parametrize("imposed", [True, False])
def test_a_low_rate_says_when_a_device_was_imposed(imposed):
    change = TapeEvent(0, "setting", "device", {"device": imposed})
    finding = only(measured(noisy(even(20)), hz=60, events=(change,)))
    assert ("device was imposed" in finding.message) == imposed
