"""`report` as a game's CI uses it: budgets, a baseline, and the exit status."""

import gzip
import json
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from deltas import even, jittered, joined, measured, played, seen_from_outside
from loopscope import save
from loopscope.analysis.assessment import assess
from loopscope.analysis.budgets import Budget
from loopscope.tapes.events import TapeEvent
from user import cli


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tape(name, deltas, **known):
    save(measured(deltas, "PresentMon", **known).tape, name)
    return name


def a_run(seed, hz=60, hitches=0, length=60):
    """As a game records on a shared machine: a little slower or faster, with a stray or two."""
    random = np.random.default_rng(seed)
    deltas = jittered(hz * random.uniform(0.98, 1.02), seed=seed)
    deltas[random.integers(10, len(deltas), random.integers(3))] = random.uniform(30, 70)
    deltas[random.integers(10, len(deltas), hitches)] = length
    return measured(deltas)


@pytest.mark.parametrize(
    ("budget", "met"),
    [
        (Budget(target_fps=55), True),
        (Budget(target_fps=60), False),
        (Budget(min_fps=27), True),
        (Budget(min_fps=31), False),
        (Budget(max_frame=80), True),
        (Budget(max_frame=79), False),
    ],
)
def test_budgets(budget, met):
    found = assess(measured(joined(even(60, 8), even(30, 2), 80, even(60, 1))), budget)
    assert [outcome.met for outcome in found.budgets] == [met]
    assert found.over_budget != met


def test_a_hang_breaks_the_budget_for_a_frame():
    trace = measured(even(60, 2), events=(TapeEvent(119, "hang", data={"ms": 3000}),))
    assert assess(trace, Budget(max_frame=50)).over_budget


def test_a_baseline_does_not_trip_on_noise():
    for seed in range(100):
        assert not assess(a_run(seed), baseline=a_run(seed + 100)).over_budget, seed


@pytest.mark.parametrize(
    ("change", "figure"),
    [
        ({"hz": 50}, "frame time"),
        ({"hitches": 15, "length": 40}, "long frames"),
        ({"hitches": 1, "length": 300}, "longest frame"),
    ],
)
def test_a_baseline_trips_on_a_regression_but_not_on_its_cure(change, figure):
    for seed in range(10):
        good, bad = a_run(seed), a_run(seed + 100, **change)
        assert figure in [
            each.figure for each in assess(bad, baseline=good).differences if each.worse
        ]
        assert not assess(good, baseline=bad).over_budget


def test_exit_statuses():
    good, slow, short = tape("a.tape", even(60)), tape("b.tape", even(40)), tape("c.tape", [16] * 5)
    assert "Within budget" in cli("report", good, "--target-fps", 60, "--max-frame", 20).stdout
    assert "against a minimum of 50" in cli("report", slow, "--min-fps", 50, status=1).stdout
    assert "16.7 → 25.0 ms  worse" in cli("report", slow, "--baseline", good, status=1).stdout
    assert "Cannot tell" in cli("report", short).stdout
    cli("report", short, "--fail-on", "error", status=3)
    assert "in the baseline" in cli("report", good, "--baseline", short, status=3).stdout


def test_an_ignored_finding_passes_but_earns_no_all_clear():
    name = tape("a.tape", even(12))
    said = cli("report", name, "--fail-on", "warning", "--ignore", "low-rate").stdout
    assert "Ignored: The rate is only 12 fps" in said and "No faults" not in said
    assert "no finding 'slow'" in cli("report", name, "--ignore", "slow", status=2).stderr


def test_no_loop_is_assumed():
    name = tape("a.tape", jittered(160))
    costed = cli(
        "report", name, "--update-cost", 30, "--reacting", "--fail-on", "warning", "--json"
    )
    said = json.loads(costed.stdout)
    unknown = ("policy", "settings", "speed", "updates_per_second", "lost_ms", "animation_error_ms")
    assert (said["mode"], [said[key] for key in unknown]) == ("measured", [None] * 6)
    assert "need a loop" in costed.stderr
    assert "--policy" in cli("tune", name, status=2).stderr
    assert "--policy" in cli("report", name, "--set", "delta=8", status=2).stderr
    assert "What-if" in cli("report", name, "--policy", "godot").stdout
    assert "What-if" in cli("replay", name).stderr


def test_a_python_game_is_tuned_as_its_own_loop_in_python():
    game = played(joined(jittered(20, 4), jittered(100, 2)), "accumulator", max_updates=2)
    save(seen_from_outside(game), "a.tape")
    said, tuned = (json.loads(cli(each, "a.tape", "--json").stdout) for each in ("report", "tune"))
    assert (said["policy"], said["settings"]["max_updates"]) == ("accumulator", 2)
    assert tuned["current"]["speed"] == pytest.approx(said["speed"], abs=0.01)
    compile(tuned["snippet"], "advice", "exec")


def test_redirected_output_keeps_its_arrows_in_any_code_page():
    said = cli("report", "sustained-overload", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "× → " in said.stdout


def test_nothing_in_a_file_commands_the_terminal():
    nasty = "\x1b]0;x\x07\x9b2J"
    cause = {"function": nasty, "file": nasty, "line": 1, "ms": 300}
    events = (TapeEvent(3, "marker", nasty), TapeEvent(60, "cause", data=cause))
    frames = measured(joined(even(60, 1), 300, even(60, 1)), nasty, events=events).tape
    save(replace(frames, name=nasty, description=nasty), "a.tape")
    Path("b.tape").write_text(Path("a.tape").read_text() + json.dumps({"type": nasty}) + "\n")
    for *arguments, status in [
        ("report", "a.tape", 0),
        ("report", "a.tape", "--json", 0),
        ("replay", "a.tape", 0),
        ("tune", "a.tape", 2),
        ("report", "b.tape", 2),
    ]:
        done = cli(*arguments, status=status)
        assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr), arguments


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_running_out_of_memory_is_one_line():
    import resource

    line = b'{"type":"frames","raw_delta":[' + b"9," * 999_999 + b"9]}\n"
    header = b'{"format":"loopscope-tape","version":2}\n'
    Path("a.tape").write_bytes(gzip.compress(header) + gzip.compress(line) * 90)
    done = cli(
        "report",
        "a.tape",
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    (line,) = done.stderr.splitlines()
    assert "not enough memory" in line


def test_a_comparison_is_printed_as_markdown_and_written_as_a_page():
    good, slow = tape("a.tape", even(60)), tape("b.tape", even(40))
    asked = "report", slow, "--baseline", good, "--markdown"
    said = cli(*asked, "--html", "out.html", status=1).stdout
    sentence = said.splitlines()[0]
    assert sentence.startswith("Better: nothing; worse: frame time (16.7 → 25.0 ms)")
    assert "| frame time | 16.7 ms | 25.0 ms | ❌ **worse** |" in said
    assert sentence in re.sub("<.*?>", "", Path("out.html").read_text("utf-8"))
    assert "choose one" in cli(*asked, "--json", status=2).stderr
