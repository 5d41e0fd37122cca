"""Runs a game several times at once, and tells the caller's thread how far it has come."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from functools import partial

from loopscope.hosts.runs import Game, Request, Run
from loopscope.progress import Progress

PULSE_SECONDS = 0.1
# How many runs a check needs is not known beforehand, so each takes a share of what is left.
SHARE_OF_A_RUN = 0.2


class Runs:
    def __init__(self, game: Game, progress: Progress | None) -> None:
        self._game, self._progress = game, progress
        self._finished = 0

    def all(self, requests: Sequence[Request]) -> list[Run]:
        stopped = threading.Event()
        done = [0.0] * len(requests)

        def pulse(index: int, fraction: float) -> None:
            if stopped.is_set():
                raise CancelledError
            done[index] = min(max(fraction, done[index]), 1.0)

        def run(index: int) -> Run:
            result = self._game.run(requests[index], partial(pulse, index))
            done[index] = 1.0
            return result

        with ThreadPoolExecutor(os.cpu_count() or 1) as pool:
            try:
                longest_first = sorted(range(len(requests)), key=lambda i: _cost(requests[i]))[::-1]
                futures = {index: pool.submit(run, index) for index in longest_first}
                waiting = set(futures.values())
                while waiting:
                    finished, waiting = wait(waiting, PULSE_SECONDS, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    if self._progress:
                        self._progress(1 - (1 - SHARE_OF_A_RUN) ** (self._finished + sum(done)))
                self._finished += len(requests)
                return [futures[index].result() for index in range(len(requests))]
            finally:
                stopped.set()
                pool.shutdown(cancel_futures=True)

    def finish(self) -> None:
        if self._progress:
            self._progress(1.0)


def _cost(request: Request) -> tuple[bool, int]:
    return request.draws, len(request.schedule.gaps) if request.schedule else 0
