"""Our models against traces of the published packages, bit for bit. See reference/."""

import json
from pathlib import Path

import pytest

from loopscope import Loop, ManualClock, ManualFrameSource, Runner, Tape, play, policies

RUNS = [
    pytest.param(path.stem, json.loads(line), id=f"{path.stem}-{number}")
    for path in sorted((Path(__file__).parent / "reference").glob("*.jsonl"))
    for number, line in enumerate(path.read_text().splitlines())
]


def check(run, column):
    for name, expected in run["expected"].items():
        # A frame that is not drawn has no alpha.
        ours = [
            None if want is None else got for got, want in zip(column(name), expected, strict=True)
        ]
        assert ours == expected, name


def test_every_policy_that_claims_to_be_exact_has_traces():
    exact = {name for name in policies.NAMES if "frame by frame" in policies.named(name).checked}
    assert exact == {run.values[0] for run in RUNS}


@pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])
@pytest.mark.parametrize(("policy", "run"), RUNS)
def test_replay(policy, run, compiled):
    loop = Loop.of(policy, **run["settings"])
    results = play(Tape(run["deltas"]), loop, update_cost=run["cost"], compiled=compiled).results
    check(run, lambda name: getattr(results, name).tolist())


@pytest.mark.parametrize(("policy", "run"), RUNS)
def test_live(policy, run):
    clock, source = ManualClock(), ManualFrameSource()
    runner = Runner(policy, clock=clock, **run["settings"])

    def engine(delta):
        clock.advance(run["cost"])

    runner.run(engine, source)
    frames = [runner.tick(engine, source.clock.advance(delta)) for delta in run["deltas"]]
    check(run, lambda name: [getattr(frame, name) for frame in frames])
