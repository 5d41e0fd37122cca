"""Finds presses that a game forgets because they came in a frame that ran no step."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from loopscope.check.measures import REACTION
from loopscope.check.played import Flags, Played
from loopscope.check.program import Program
from loopscope.check.suspect import Suspect
from loopscope.hosts.runs import Input
from loopscope.source.model import Statement

RARE = 0.1  # of the frames; a statement that runs in more is no answer to a press
STEADY_GAP = 0.1  # seconds; a fixed step runs at least this often
SKIPS = 0.15  # of the frames run no step
FEWEST_STEPS = 30


def lost_presses(
    program: Program, home: Played, devices: Mapping[str, Played], input: Sequence[Input]
) -> Iterator[tuple[Suspect, bool]]:
    """Each with whether its statement is a flag that forgets the press, and not the answer."""
    presses = sorted({event.at / 1000 for event in input if event.down})
    steps = {name: _frames_with_a_step(program, played) for name, played in devices.items()}
    for answer in program.statements.values():
        expected = _expected(answer, [home, *devices.values()], presses)
        lost = {}
        for name, played in devices.items():
            if expected and (stepped := steps[name]) is not None:
                frames = np.minimum(np.searchsorted(played.times, expected), len(stepped) - 1)
                answered = _answered(played, answer, expected)
                # A game that is over runs no step at all, and answers nothing.
                steps_at = played.times[stepped]
                is_on = np.diff(
                    np.searchsorted(steps_at, np.add.outer(expected, (0, STEADY_GAP)))
                ).all()
                # Each press is answered if, and only if, its own frame ran a step.
                if is_on and not answered.all() and np.array_equal(answered, stepped[frames]):
                    lost[name] = 1 - float(answered.mean())
        cause = _forgetting(program, home, answer)
        if lost and (cause or len(expected) > 2):
            yield Suspect(cause or answer, "presses", lost, list(lost)), bool(cause)


def _expected(answer: Statement, runs: Sequence[Played], presses: Sequence[float]) -> list[float]:
    """The presses that a statement answers in the slowest run, if it does little else."""
    slowest = min(runs, key=lambda played: played.run.fps)
    ran = slowest.frames_run(answer.id)
    if not 0 < ran.mean() < RARE:
        return []
    found = np.array(presses)[_answered(slowest, answer, presses)]
    return list(found) if len(found) >= ran.sum() / 2 else []


def _answered(played: Played, answer: Statement, presses: Sequence[float]) -> Flags:
    times = played.times[played.frames_run(answer.id)]
    return np.searchsorted(times, np.add(presses, REACTION)) > np.searchsorted(times, presses)


def _frames_with_a_step(program: Program, played: Played) -> Flags | None:
    """By the busiest statement that runs steadily, and yet not in every frame."""
    steady = []
    for statement in program.steps:
        frames = np.flatnonzero(ran := played.frames_run(statement.id))
        skips = len(frames) >= FEWEST_STEPS and np.mean(np.diff(frames) > 1) > SKIPS
        if skips and np.median(np.diff(played.times[frames])) < STEADY_GAP:
            steady.append(ran)
    return max(steady, key=np.sum, default=None)


def _forgetting(program: Program, home: Played, answer: Statement) -> Statement | None:
    """The statement that overwrites, on every frame, a flag that the answer waits for."""
    flags = [
        each
        for each in program.statements.values()
        if each.form == "set"
        and not set(each.writes).isdisjoint(answer.guards)
        and home.frames_run(each.id).mean() > 1 - SKIPS
        and 0 < np.mean(home.changes(each.id) > 0) < RARE
    ]
    return flags[0] if flags else None
