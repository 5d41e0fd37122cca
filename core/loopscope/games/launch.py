"""Starts a game of any kind, and sees it to its end."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from loopscope.hosts.destination import Destination
from loopscope.hosts.protocol import Ended, Report
from loopscope.hosts.python.recording import PythonGame
from loopscope.hosts.running import GameOptions, RunningGame
from loopscope.hosts.target import CommandTarget, GameWords, Target, parse_target

POLL_SECONDS = 0.05
FROM_THE_TERMINAL = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGWINCH")


def start_game(
    game: Target | GameWords, out: Path, options: GameOptions | None = None
) -> RunningGame:
    """Run a game and record it to `out`. Close what this returns, or give it to `wait_for`."""
    target, options = parse_target(game), options or GameOptions()
    destination = Destination(out, overwrite=options.overwrite)
    if isinstance(target, CommandTarget):
        return PythonGame(target, destination, options)
    from loopscope.hosts.browser import start_page

    return start_page(target, destination, options)


def wait_for(game: RunningGame, on_report: Callable[[Report], object] | None = None) -> Ended:
    """Let the game run to its end, as if the terminal had started it."""
    with closing(game), passing_signals_to(game):
        while True:
            for report in game.poll():
                if on_report:
                    on_report(report)
                if isinstance(report, Ended):
                    return report
            time.sleep(POLL_SECONDS)


@contextmanager
def passing_signals_to(game: RunningGame) -> Iterator[None]:
    """Ctrl-C and the like go to the game, which decides what they mean."""

    def pass_on(number: int, _: object) -> None:
        game.send_signal(number)

    def suspend(*_: object) -> None:
        if sys.platform != "win32":
            game.send_signal(signal.SIGSTOP)
            os.kill(os.getpid(), signal.SIGSTOP)
            game.send_signal(signal.SIGCONT)

    handlers = dict.fromkeys(FROM_THE_TERMINAL, pass_on) | {"SIGTSTP": suspend}
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for name, handler in handlers.items():
                number = getattr(signal, name, None)
                if number and signal.getsignal(number) != signal.SIG_IGN:
                    restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
