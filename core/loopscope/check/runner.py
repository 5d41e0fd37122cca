"""Runs a game several times at once, and tells the caller's thread how far it has come."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from functools import partial

from loopscope.check.runs import Game, Request, Run
from loopscope.progress import Progress

PULSE_SECONDS = 0.1


def run_all(
    game: Game, requests: Sequence[Request], progress: Progress | None, span: tuple[float, float]
) -> list[Run]:
    """`span` is the part of the whole check's progress that these runs make up."""
    stopped = threading.Event()
    done = [0.0] * len(requests)
    frames = [len(request.schedule.gaps) for request in requests]

    def pulse(index: int, fraction: float) -> None:
        if stopped.is_set():
            raise CancelledError
        done[index] = min(max(fraction, done[index]), 1.0)

    def run(index: int) -> Run:
        result = game.run(requests[index], partial(pulse, index))
        done[index] = 1.0
        return result

    with ThreadPoolExecutor(os.cpu_count() or 1) as pool:
        try:
            longest_first = sorted(range(len(requests)), key=lambda index: -frames[index])
            futures = {index: pool.submit(run, index) for index in longest_first}
            waiting = set(futures.values())
            while waiting:
                finished, waiting = wait(waiting, PULSE_SECONDS, FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                if progress:
                    progress(span[0] + (span[1] - span[0]) * sum(done) / len(done))
            return [futures[index].result() for index in range(len(requests))]
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
