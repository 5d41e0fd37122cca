"""Runs that are built from a random rate, noise and known faults get exactly those findings."""

import os
from dataclasses import replace

import numpy as np
import pytest

from deltas import even, jittered, joined, measured, played, seen_from_outside, verdicts
from loopscope import diagnose, examine
from loopscope.estimates.account import account_of
from loopscope.formats.loading import load_text
from loopscope.tapes.events import TapeEvent
from loopscope.tapes.provenance import Provenance
from sample_captures import framestats

RUNS = int(os.environ.get("LOOPSCOPE_RUNS", "60"))
SPELLINGS = [
    lambda deltas: "".join(f"dt: {ms / 1000:.9f}\n" for ms in deltas),
    lambda deltas: "".join(f"frame took {ms * 1000:.1f} µs\n" for ms in deltas),
    lambda deltas: (
        "n;Frame Time (ms)\n"
        + "".join(f"{n};{ms:.6f}\n".replace(".", ",") for n, ms in enumerate(deltas))
    ),
    lambda deltas: (
        "timestamp_ns\n" + "\n".join(f"{t * 1e6:.0f}" for t in np.cumsum([9e6, *deltas]))
    ),
]


def places(random, frames, share):
    """Spots for a fault, after loading and well apart."""
    spots = 20 + np.cumsum(random.integers(8, 12, frames))
    spots = spots[spots < frames - 20]
    return np.sort(random.choice(spots, max(round(share * frames), 5), replace=False))


def missed_refreshes(random, deltas, period):
    deltas[random.random(len(deltas)) < random.uniform(0.03, 0.8)] *= 2
    return "uneven-delivery"


def stalls_that_are_caught_up(random, deltas, period):
    length = random.integers(3, 6)
    for frame in places(random, len(deltas), 0.02):
        deltas[frame : frame + length] = [length * period, *[0] * (length - 1)]
    return "uneven-delivery"


def long_frames(random, deltas, period):
    frames = places(random, len(deltas), random.uniform(0.012, 0.05))
    deltas[frames] = period * random.uniform(2.5, 4, len(frames))
    return "uneven-delivery"


def bursts_that_do_not_wait(random, deltas, period):
    for frame in places(random, len(deltas), random.uniform(0.01, 0.05)):
        deltas[frame : frame + random.integers(1, 8)] = random.uniform(0.1, 0.4)
    return "short-frames"


def a_cycle(random, deltas, period):
    deltas[:: random.integers(2, 9)] *= 2
    return "cycle"


def late_timestamps(random, deltas, period):
    frames = places(random, len(deltas), random.uniform(0.02, 0.08))
    late = max(period * random.uniform(0.3, 0.8), 3.7)
    deltas[frames] += late
    deltas[frames + 1] -= late
    return "timestamp-noise"


def a_noisy_clock(random, deltas, period):
    deltas += np.diff(random.uniform(-1, 1, len(deltas) + 1)) * max(period * 0.3, 2)
    return "timestamp-noise"


def a_slow_stretch(random, deltas, period):
    start = random.integers(len(deltas) // 3, len(deltas) // 2)
    deltas[start : start + 70] = random.uniform(28, 40) * max(period / 16.7, 1)
    return "low-rate"


PATTERNS = [
    *(None, missed_refreshes, stalls_that_are_caught_up, long_frames, bursts_that_do_not_wait),
    *(a_cycle, late_timestamps, a_noisy_clock, a_slow_stretch),
]


def build(seed):
    random = np.random.default_rng(seed)
    hz = random.choice([50, 59.94, 60, 75, 90, 120, 144, 165])
    deltas, faults = even(hz, random.uniform(12, 30)), set()
    if pattern := PATTERNS[seed % len(PATTERNS)]:
        faults.add(pattern(random, deltas, 1000 / hz))
    # Long frames take one or two hitches into their finding, as they may have the same cause.
    if random.random() < 0.4 and pattern not in (long_frames, stalls_that_are_caught_up):
        deltas[len(deltas) // 5] = random.uniform(150, 1500)
        faults.add("hitch")
    if random.random() < 0.3:
        deltas[4 * len(deltas) // 5] = random.uniform(2500, 20_000)
        faults.add("pause")
    noise = random.uniform(-1, 1, len(deltas) + 1) * random.choice([0.02, 0.1, 0.25])
    return np.maximum(deltas + np.diff(noise), 0), round(hz), faults


@pytest.mark.parametrize("seed", range(RUNS))
def test_a_run_gets_its_faults_and_no_others_however_its_log_is_written(seed):
    deltas, hz, faults = build(seed)
    trace = measured(deltas)
    findings = diagnose(trace)
    assert sorted(finding.id for finding in findings) == sorted(faults)
    assert account_of(trace.tape).refresh_hz in (hz, None)
    assert all(f"{hz} Hz" in f.message for f in findings if " Hz" in f.message)
    logged = diagnose(examine(load_text(SPELLINGS[seed % len(SPELLINGS)](deltas))))
    assert [(f.id, f.severity) for f in logged] == [(f.id, f.severity) for f in findings]


def test_the_account_gives_the_display_the_usual_frame_and_the_stretches():
    account = account_of(measured(joined(jittered(144, 8), even(25, 4), jittered(144, 4))).tape)
    assert account.words == (
        "The usual frame is 6.9 ms (144 fps), and 40.0 ms (25.0 fps) for 25% of the run. "
        "The frames fit a display of 144 Hz."
    )
    assert [account.usual_at(np.array([frame])) for frame in (1130, 1200, 1270)] == pytest.approx(
        [1000 / 144, 40, 1000 / 144], rel=0.01
    )


def test_a_stall_and_the_frames_that_catch_up_are_one_finding():
    (finding,) = diagnose(measured(np.tile([16, 17, 17] * 9 + [67, 0, 0, 0], 20)))
    assert "20 long frames" in finding.title and "followed by 3 frames of 0 ms" in finding.message


def test_a_steady_rate_that_is_no_displays_is_a_note():
    assert verdicts(measured(jittered(55.5))) == {"odd-rate": "info"}


@pytest.mark.parametrize(
    ("asked", "gets", "severity"), [(120, 64, "warning"), (120, 60, "info"), (1000, 200, None)]
)
def test_a_rate_that_was_asked_for_and_missed(asked, gets, severity):
    assert verdicts(measured(jittered(gets), hz=asked)).get("low-rate") == severity
    log = f"Target FPS: {asked}\n" + SPELLINGS[0](jittered(gets))
    assert verdicts(examine(load_text(log))).get("low-rate") == severity


def test_missed_refreshes_that_lower_the_rate_are_one_finding():
    deltas = np.random.default_rng(0).choice([16.6, 16.7, 33.3, 33.4], 400)
    (finding,) = diagnose(measured(deltas, hz=60))
    assert finding.id == "low-rate" and "missed a refresh" in finding.message
    assert "the two are as likely" in diagnose(measured(deltas))[0].message


@pytest.mark.parametrize(("work", "words"), [(5, "only 5.0 ms"), (79, "own code took most")])
@pytest.mark.parametrize("line", ["frame {}ms work {}ms\n", "{},{}\n"])
def test_a_logs_own_work_time_says_what_to_blame(work, words, line):
    lines = (line.format(round(ms, 1), work) for ms in jittered(12.2))
    (finding,) = diagnose(examine(load_text("dt,cpu\n" * ("," in line) + "".join(lines))))
    assert words in finding.message


def test_a_delta_that_is_stuck_below_its_counter_is_a_clamp():
    finding = diagnose(examine(load_text("delta: 0.013333 fps: 10\n" * 50)))[0]
    assert (finding.title, finding.severity) == ("Slow motion: 0.13×", "error")


def test_callbacks_that_a_page_skips_are_not_updates():
    drawn = np.diff(np.floor(np.arange(1201) * 63 / 240)) > 0
    trace = measured(even(240, 5), "browser", rendered=drawn, language="javascript")
    assert verdicts(trace) == {"skipped-callbacks": "info"}


@pytest.mark.parametrize(
    ("rests", "found"), [(True, {"pause": "info"}), (False, {"hitch": "warning"})]
)
def test_an_android_app_at_rest_is_not_stuttering(rests, found):
    times = 5e7 + np.cumsum(joined(even(60, 1), 507, even(60, 1)))
    assert verdicts(examine(load_text(framestats(times, rests=rests)))) == found


@pytest.mark.parametrize("physics", [False, True])
def test_an_update_that_is_meant_to_take_the_frames_time_is_no_physics_step(physics):
    run = played(np.random.default_rng(0).uniform(20, 40, 300), "variable")
    site = TapeEvent(0, "site", data={"what": "step", "function": "on_update", "physics": physics})
    trace = examine(seen_from_outside(run, engine="arcade", events=(site,)))
    assert ("varying-step" in verdicts(trace)) == physics


@pytest.mark.parametrize(("hz", "of_the_loop"), [(60, set()), (25, {"slow-motion"})])
def test_a_busy_computer_is_no_fault_of_our_own_loop_and_hides_none(hz, of_the_loop):
    deltas, late = even(hz, 12), 100 + np.cumsum(np.random.default_rng(0).integers(2, 6, 50))
    deltas[late] += 40
    events = tuple(TapeEvent(int(n), "cause", data={"kind": "machine", "ms": 40}) for n in late)
    run = played(deltas).to_tape()
    run = replace(run, provenance=Provenance("recorded"), hz=hz, display=deltas)
    assert set(verdicts(examine(run))) & {"slow-motion", "smoothing-lag"}
    assert set(verdicts(examine(replace(run, events=events)))) == {"busy-machine", *of_the_loop}


def test_a_stall_in_the_swap_is_not_blamed_on_the_games_code():
    swaps = joined([0.4] * 200, 50, [0.4] * 200)
    log = "".join(f"frame: {9.1 + swap:.1f} ms swap: {swap} ms\n" for swap in swaps)
    assert "went on presenting" in diagnose(examine(load_text(log)))[0].message


def test_a_delta_beside_the_real_time_gives_the_speed():
    log = "".join(f"dt: 0.00606 real dt: {ms / 1000:.6f}\n" for ms in jittered(330, 3))
    assert diagnose(examine(load_text(log)))[0].title == "Fast forward: 2.00×"


def test_a_cap_that_is_overshot_is_a_note():
    log = "fps_max = 110\n" + "".join(f"dtime: {ms:.3f} ms\n" for ms in jittered(117, jitter=0.2))
    assert [f.title for f in diagnose(examine(load_text(log)))] == [
        "It asks for 110 fps and gets 117"
    ]
