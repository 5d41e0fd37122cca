"""Damaged files give a result or a one-line refusal, also when they are played and diagnosed."""

import json
import os
import random
import re
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from deltas import rough, simulated
from loopscope import (
    Device,
    Loop,
    LoopscopeError,
    diagnose,
    examine,
    load,
    play,
    policies,
    reproduce,
    save,
    simulate,
    summarise,
)
from loopscope.analysis.anomalies import anomalies
from loopscope.analysis.assessment import assess
from loopscope.analysis.budgets import Budget
from loopscope.analysis.explain import explain
from loopscope.formats.tape.writer import tape_lines
from loopscope.replay import player
from loopscope.replay.playing import excerpt
from loopscope.reports.data import report_json
from loopscope.reports.markdown import report_markdown
from loopscope.reports.page import page_of
from loopscope.reports.report import Report, ReportedRun
from loopscope.reports.text import report_text
from loopscope.tapes.provenance import Kind
from sample_captures import FILES
from sample_logs import READ, SCRAPS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
NUMBERS = [0, 0, -1, 1, 2, 0.5, 1e-320, 1e-9, 999, 2000, 1e6, 8e7, 1e9, -1e9, 1e13, 2**36, 10**400]
OTHERS = [None, True, "", "a\nb", "steady", "1/0", [], [[]], {}, {"self": 1}, float("nan")]


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    """Reaching the real limit takes seconds."""
    monkeypatch.setattr(player, "MAX_UPDATES", 3_000_000)
    monkeypatch.setattr(player, "PLAIN_UPDATES", 20_000)


def mutate(value, chance):
    """Change one thing somewhere inside a JSON value."""
    if isinstance(value, dict | list) and value and chance.random() < 0.97:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if isinstance(value, dict) and "state" in value and chance.random() < 0.6:
            key = "state"
        if chance.random() < 0.08:
            del value[key]
        else:
            value[key] = mutate(value[key], chance)
        return value
    new = json.loads(json.dumps(chance.choice(NUMBERS if chance.random() < 0.85 else OTHERS)))
    return [new] * len(value) if isinstance(value, list) else new


def damaged(lines, chance):
    values = [json.loads(line) for line in lines]
    for _ in range(chance.randint(1, 3)):
        index = chance.randrange(len(values))
        values[index] = mutate(values[index], chance)
    data = bytearray("\n".join(map(json.dumps, values)).encode())
    if chance.random() < 0.1:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return data[: chance.randrange(len(data))] if chance.random() < 0.05 else data


def study(trace):
    summary = summarise(trace)
    assert np.isfinite([summary.fps, summary.speed, summary.animation_error_ms]).all()
    diagnose(trace)
    anomalies(trace)
    if len(trace):
        explain(trace, len(trace) - 1)


def study_tape(path):
    tape = load(path)
    study(play(tape))
    study(reproduce(tape))
    study(play(tape, tape.loop or Loop.of(), reacting=True))
    list(tape_lines(excerpt(tape, len(tape) // 2, len(tape))))


def fuzz(lines, use, path, damage=damaged):
    chance, used = random.Random(lines[-1]), 0
    for _ in range(ROUNDS):
        path.write_bytes(damage(lines, chance))
        try:
            use(path)
            used += 1
        except LoopscopeError as error:
            assert len(str(error).splitlines()) == 1
    assert used > 0


@pytest.mark.parametrize("policy", policies.NAMES)
def test_tapes(policy, tmp_path):
    whole = simulated("slow-laptop", policy, seconds=5).to_tape()
    lines = list(tape_lines(excerpt(whole, len(whole) - 40, len(whole))))
    fuzz(lines, study_tape, tmp_path / "fuzzed.tape")


def test_a_tape_with_changes(tmp_path):
    lines = (Path(__file__).parent / "reference" / "version-1.tape").read_text().splitlines()
    fuzz(lines, study_tape, tmp_path / "fuzzed.tape")


def report(path):
    """All that `report` and `convert` do with a file."""
    tape = load(path)
    trace = examine(tape)
    found = assess(trace, Budget(target_fps=60, min_fps=30, max_frame=50), baseline=trace)
    run = ReportedRun.of(trace, found)
    alone, compared = Report.of([run]), Report.of([run, run], before=0)
    assert "\x1b" not in "".join(report_text(found, compared)) + report_markdown(compared)
    json.loads(report_json(found))
    page_of(alone)
    page_of(compared)
    for suffix in (".tape", ".json"):
        save(tape, copy := path.with_name(f"copy{suffix}"), overwrite=True)
        assert load(copy).events == tape.events


PLACE = {"file": "\x1b[2Jgame.py", "line": 7, "function": "load", "stack": [["a", "a.py", 1]]}
EVENTS = [
    (0, "site", {"what": "cap", **PLACE}),
    (0, "site", {"what": "step", "timer": 60, **PLACE}),
    (5, "rate", {"hz": 60}),
    (9, "input", {"at": 150, "type": "key", "name": "left", "down": True}),
    (20, "setting", {"device": True}),
    (30, "hidden", {}),
    (40, "clock-back", {"ms": 7}),
    (50, "cause", {"kind": "code", "ms": 100, **PLACE}),
    (70, "cause", {"kind": "machine", "ms": 100}),
    (89, "hang", {"ms": 4000, **PLACE}),
]


@pytest.mark.parametrize("provenance", get_args(Kind))
def test_events_and_provenance(provenance, tmp_path):
    deltas = [{30: 3000, 40: 0, 50: 120, 70: 120}.get(frame, 25) for frame in range(90)]
    frames = {"type": "frames", "raw_delta": deltas, "sleep_time": [2] * 90, "cpu_time": [9] * 90}
    if provenance != "measured":
        frames |= {"updates": [1] * 90, "step": [1000 / 60] * 90}
    if provenance not in ("measured", "observed"):
        frames["shown"] = [frame * 1000 / 60 for frame in range(90)]
    lines = [
        {"format": "loopscope-tape", "version": 2, "source": "pygame", "provenance": provenance},
        {"type": "about", "hz": 60, "engine": "pygame", "language": "python"},
        *({"type": "event", "frame": n, "kind": kind, "data": data} for n, kind, data in EVENTS),
        {"type": "marker", "frame": 3, "text": provenance},
    ]
    lines.insert(2, frames)
    fuzz(list(map(json.dumps, lines)), report, tmp_path / "fuzzed.tape")


ODD_NUMBERS = ["0", "-1", "1e-9", "0.001", "2500", "86400001", "1e29", str(2**63 - 1), "NA", ""]


def garbled(lines, chance):
    """Text with wild numbers, stray characters, and lines that are lost, moved or repeated."""
    lines = list(lines)
    for _ in range(chance.randint(1, 4)):
        at, roll = chance.randrange(len(lines)), chance.random()
        line = lines[at]
        if roll < 0.6 and (numbers := list(re.finditer(r"[\d.]+", line))):
            start, stop = chance.choice(numbers).span()
            lines[at] = line[:start] + chance.choice(ODD_NUMBERS) + line[stop:]
        elif roll < 0.8:
            cut = chance.randint(0, len(line))
            lines[at] = line[:cut] + chance.choice(SCRAPS) + line[cut + chance.choice([0, 1, 9]) :]
        else:
            lines[at] = chance.choice(["", *lines])
    return "\n".join(lines).encode() + b"\n"


@pytest.mark.parametrize("name", FILES)
def test_captures(name, tmp_path):
    fuzz(FILES[name].splitlines(), report, tmp_path / "fuzzed", garbled)


@pytest.mark.parametrize("name", list(READ)[:: 8 if ROUNDS < 100 else 1])
def test_logs(name, tmp_path):
    fuzz(READ[name].splitlines(), report, tmp_path / "fuzzed", garbled)


@pytest.mark.parametrize("policy", policies.NAMES)
def test_frame_tapes(policy, tmp_path):
    options = {"policy": policy, **Loop.of(policy).values}
    line = json.dumps({"name": "a", "options": options, "deltas": rough(0, 40).tolist()})
    fuzz([line], study_tape, tmp_path / "fuzzed.json")


@pytest.mark.parametrize("policy", ["matter", "arcade", "steady"])
@pytest.mark.parametrize("vsync", ["on", "off", "variable"])
def test_devices(policy, vsync, tmp_path):
    def use(path):
        study(simulate(Device.named(str(path)), Loop.of(policy), seconds=2))

    device = Device(vsync=vsync, jitter=1, update_cost=3, hitch_every=1, pause_at=1, switch_at=1)
    line = json.dumps({name: getattr(device, name) for name in device.__struct_fields__})
    fuzz([line], use, tmp_path / "fuzzed.json")
