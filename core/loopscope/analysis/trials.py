"""Scores many settings on the same tapes and devices, on several cores."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np

from loopscope.analysis.metrics import Score, score
from loopscope.devices import Device
from loopscope.devices.schedule import Schedule, schedule_device
from loopscope.loops.loop import Loop
from loopscope.progress import Progress
from loopscope.replay.player import Player
from loopscope.replay.playing import checked_cost, hold, react, starting_state, what_if_work
from loopscope.replay.tape_schedule import schedule_tape
from loopscope.tapes.columns import Results
from loopscope.tapes.tape import Tape

DEVICE_SECONDS = 20.0  # long enough that a loop's start does not decide its speed
_BATCH_FRAMES = 400_000  # about 30 ms of work, between which a job can be cancelled


class Case:
    """A tape or a device, made ready to be played many times."""

    def __init__(
        self, subject: Tape | Device, update_cost: float | None = None, *, repeat: bool = False
    ) -> None:
        """With `repeat`, a short tape that reacts is played over and over, as long as a device."""
        self._frames: Tape | Schedule
        cost = None if update_cost is None else checked_cost(update_cost)
        if isinstance(subject, Device):
            device = subject if cost is None else subject.replace(update_cost=cost)
            self._frames = schedule_device(device, DEVICE_SECONDS)
        elif cost or (cost is None and subject.mean_update_cost is not None):
            schedule = schedule_tape(subject.checked(), cost)
            self._frames = _repeated(schedule) if repeat else schedule
        else:
            self._frames = subject.checked()

    def __len__(self) -> int:
        return len(self._frames if isinstance(self._frames, Tape) else self._frames.gaps)

    @property
    def reacts(self) -> bool:
        return isinstance(self._frames, Schedule)

    @property
    def duration(self) -> float:
        frames = self._frames
        return frames.duration if isinstance(frames, Tape) else float(frames.gaps.sum())

    def scores(self, player: Player, loops: Iterable[Loop]) -> Iterator[Score]:
        if isinstance(frames := self._frames, Tape):
            # Every run writes all the columns that a score reads, so they can share them.
            work, results = what_if_work(frames, 0.0), Results.zeros(len(frames))
            for loop in loops:
                player.start(starting_state(frames, loop))
                yield score(hold(player, loop, frames, work, results))
        else:
            for loop in loops:
                player.start(None)
                yield score(react(player, loop, frames))


def _repeated(schedule: Schedule) -> Schedule:
    times = math.ceil(1000 * DEVICE_SECONDS / max(float(schedule.gaps.sum()), 100.0))
    gaps, noise, updates, renders = (np.tile(column, times) for column in schedule[:4])
    return schedule._replace(gaps=gaps, noise=noise, update_cost=updates, render_cost=renders)


def sweep(
    loops: Sequence[Loop],
    cases: Iterable[Case],
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> list[list[Score]]:
    """For each of some loops of one policy, its score on each case."""
    cases = list(cases)
    if not loops:
        return []
    each = sum(map(len, cases)) + 1
    compiled = Player(loops[0].policy, each * len(loops)).is_compiled
    size = max(_BATCH_FRAMES // each // (1 if compiled else 20), 1)

    def batch(start: int) -> list[list[Score]]:
        if progress:
            progress(start / len(loops))
        player = Player(loops[0].policy, 0, compiled or None)
        by_case = [list(case.scores(player, loops[start : start + size])) for case in cases]
        return list(map(list, zip(*by_case, strict=True)))

    with ThreadPoolExecutor((workers or os.cpu_count()) if compiled else 1) as pool:
        return list(chain.from_iterable(pool.map(batch, range(0, len(loops), size))))
