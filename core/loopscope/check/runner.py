"""Runs a game several times at once, and tells the caller's thread how far it has come."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from loopscope.hosts.runs import Game, Request, Run
from loopscope.progress import Progress

PULSE_SECONDS = 0.1
# How many runs a check needs is not known beforehand, so each takes a share of what is left.
SHARE_OF_A_RUN = 0.2


class Started(NamedTuple):
    future: Future[Run]
    cancelled: threading.Event


class Runs:
    """Close it to end the runs that are under way."""

    def __init__(self, game: Game, progress: Progress | None) -> None:
        self._game, self._progress = game, progress
        self._pool = ThreadPoolExecutor(os.cpu_count() or 1)
        self._started: list[Started] = []
        self._done: list[float] = []

    def all(self, requests: Sequence[Request]) -> list[Run]:
        """Give the longest first."""
        return self.results([*map(self.start, requests)])

    def start(self, request: Request) -> Started:
        index, cancelled = len(self._done), threading.Event()

        def pulse(fraction: float) -> None:
            if cancelled.is_set():
                raise CancelledError
            self._done[index] = min(max(fraction, self._done[index]), 1.0)

        def run() -> Run:
            pulse(0.0)
            result = self._game.run(request, pulse)
            self._done[index] = 1.0
            return result

        self._done.append(0.0)
        self._started.append(Started(self._pool.submit(run), cancelled))
        return self._started[-1]

    def results(self, started: Sequence[Started]) -> list[Run]:
        waiting = {each.future for each in started}
        while waiting:
            finished, waiting = wait(waiting, PULSE_SECONDS, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            if self._progress:
                self._progress(1 - (1 - SHARE_OF_A_RUN) ** sum(self._done))
        return [each.future.result() for each in started]

    def close(self) -> None:
        for each in self._started:
            each.cancelled.set()
        self._pool.shutdown(cancel_futures=True)
