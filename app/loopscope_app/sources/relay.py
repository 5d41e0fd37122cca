"""`record --live`: the game stays with the terminal, and a window in another process steers it.

So the command ends with the game and gives its status, Ctrl-C reaches the game alone, and the
game plays on if the window is closed. Reports go down the window's stdin, and commands come back
up its stdout, one JSON line each.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import IO

import msgspec

from loopscope import Device, LoopscopeError
from loopscope.games.launch import start_game
from loopscope.hosts.protocol import Command, Ended, Release, Report, decode_report
from loopscope.hosts.running import GameOptions, RunningGame

HAND_OVER_SECONDS = 10.0  # for a window that is still starting to take the last reports


class Greeting(msgspec.Struct):
    """The first line: what the command was asked to run."""

    words: list[str]
    device: Device | None


class _Stop(msgspec.Struct, tag_field="type", tag="stop"):
    pass


_decode_command = msgspec.json.Decoder(Command | _Stop).decode


class _Pipes:
    """Lines in and out through threads, so that neither process ever waits for the other."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._in: SimpleQueue[bytes | None] = SimpleQueue()
        self._out: SimpleQueue[bytes | None] = SimpleQueue()
        self._writer = threading.Thread(target=self._write, args=(outgoing,), daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, args=(incoming,), daemon=True).start()

    def put(self, message: object) -> None:
        if self._writer.is_alive():
            self._out.put(msgspec.json.encode(message) + b"\n")

    def take(self) -> Iterator[bytes | None]:
        """None says that the other end has gone."""
        while not self._in.empty():
            yield self._in.get()

    def close(self, patience: float) -> None:
        self._out.put(None)
        self._writer.join(patience)

    def _read(self, incoming: IO[bytes]) -> None:
        with suppress(OSError), incoming:
            for line in incoming:
                if line.endswith(b"\n"):
                    self._in.put(line)
        self._in.put(None)

    def _write(self, outgoing: IO[bytes]) -> None:
        with suppress(OSError), outgoing:
            while line := self._out.get():
                outgoing.write(line)
                outgoing.flush()


def start_watched(words: Sequence[str], out: Path, options: GameOptions) -> RunningGame:
    """Start a game as `start_game` does, and a window on it."""
    game = start_game(words, out, replace(options, live=True, output="both"))
    command = [sys.executable, "-Pm", "loopscope_app", "open", "--follow", "--relayed", "--", out]
    window = subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Out of the terminal's reach, on POSIX and on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert window.stdin
    assert window.stdout
    pipes = _Pipes(window.stdout, window.stdin)
    pipes.put(Greeting(list(words), options.device))
    return _WatchedGame(game, pipes)


class _WatchedGame:
    """The command's end: a RunningGame that also obeys a window."""

    def __init__(self, game: RunningGame, pipes: _Pipes) -> None:
        self._game, self._pipes = game, pipes

    def poll(self) -> list[Report]:
        for line in self._pipes.take():
            with suppress(LoopscopeError, msgspec.DecodeError):  # no cause to lose the recording
                command = Release() if line is None else _decode_command(line)
                self.stop() if isinstance(command, _Stop) else self.send(command)
        reports = self._game.poll()
        for report in reports:
            self._pipes.put(report)
        return reports

    def send(self, command: Command) -> None:
        self._game.send(command)

    def send_signal(self, number: int) -> None:
        self._game.send_signal(number)

    def stop(self) -> None:
        self._game.stop()

    def close(self) -> None:
        self._game.close()
        self._pipes.close(HAND_OVER_SECONDS)


class RelayedGame:
    """The window's end: a RunningGame that lets go of the game when it is closed."""

    def __init__(self) -> None:
        incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with Path(os.devnull).open("r+b") as nothing:  # so that closing ours closes the pipes
            os.dup2(nothing.fileno(), 0)
            os.dup2(nothing.fileno(), 1)
        try:
            self.greeting = msgspec.json.decode(incoming.readline(), type=Greeting)
        except msgspec.DecodeError:
            raise LoopscopeError("--relayed is for `record --live` to give") from None
        self._pipes = _Pipes(incoming, outgoing)
        self._ended = False

    def poll(self) -> list[Report]:
        reports: list[Report] = []
        for line in self._pipes.take():
            if not self._ended:
                lost = Ended(0, problem="the `record` command was killed, and the game with it")
                reports.append(decode_report(line) if line else lost)
                self._ended = isinstance(reports[-1], Ended)
        return reports

    def send(self, command: Command) -> None:
        self._pipes.put(command)

    def send_signal(self, number: int) -> None:
        self.stop()

    def stop(self) -> None:
        self._pipes.put(_Stop())

    def close(self) -> None:
        self._pipes.close(HAND_OVER_SECONDS)
