"""A Python game, started with the probe in it."""

import json
import os
import signal
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgspec

from loopscope.errors import FileError
from loopscope.formats.tape.lines import EventLine, encode
from loopscope.formats.tape.reader import read_tape
from loopscope.hosts import protocol
from loopscope.hosts.channel import Channel, Finished, Started, Tail
from loopscope.hosts.destination import Destination
from loopscope.hosts.game_output import GameOutput
from loopscope.hosts.origin import origin_of
from loopscope.hosts.processes import ProcessTree, is_running
from loopscope.hosts.protocol import Abilities, Command, Halted, Report, Resumed, SetDevice
from loopscope.hosts.python.outcome import LOOPS
from loopscope.hosts.running import GameOptions
from loopscope.hosts.target import CommandTarget
from loopscope.probe.hangs import HUNG
from loopscope.probe.taping import Options

STARTUP = Path(__file__).parents[2] / "probe" / "startup"
LOADING_SECONDS = 15.0  # allowed for a game to reach its first frame, when something waits on it
GRACE_SECONDS = 3.0  # allowed for it to exit, at each of the firmer ways of asking
LEFTOVER_SECONDS = 0.5  # the same, for the children of a game that had to be ended
# A child may be saving for the game. It is waited for this long, and then left to run on.
CHILDREN_SECONDS = 15.0
MOST_PER_POLL = 2**22  # bytes of tape, so that a poll never keeps a window waiting
NO_FRAMES = f"Python must start without -E, -I or -S, and {LOOPS}"
TOO_SLOW = (
    f"With --seconds, a game is given {LOADING_SECONDS:g} s more to load. If it needs longer, "
    f"leave that option out. It must {LOOPS}"
)


class PythonGame:
    """A RunningGame."""

    def __init__(self, target: CommandTarget, destination: Destination, options: GameOptions):
        self._destination, self._options = destination, options
        self._abilities = Abilities()
        self._waiting: list[Report] = []
        self._players: list[int] = []
        self._began = self._last_alive = time.monotonic()
        self._deadline = self._began + LOADING_SECONDS + (options.seconds or float("inf"))
        self._terminated = self._stopping = self._halted = self._finished = self._ended = False
        self._failure = ""
        with ExitStack() as resources:
            self._channel = resources.enter_context(closing(Channel()))
            if options.device:
                self.send(SetDevice.of(options.device))
            self._tree = resources.enter_context(
                ProcessTree(
                    target.words,
                    scratch=self._channel.folder,
                    cwd=target.folder,
                    env=self._environment(target),
                    **GameOutput.pipes(options),
                )
            )
            self._resources = resources.pop_all()
        self._output = GameOutput(self._tree.process, options)
        self._tape = Tail(destination.path)

    def poll(self) -> list[Report]:
        if not self._ended:
            self._advance()
        reports, self._waiting = self._waiting, []
        return reports

    def send(self, command: Command) -> None:
        command = protocol.checked(command, self._abilities)
        fields = msgspec.to_builtins(command) | {
            "text": protocol.describe(command, self._abilities)
        }
        if isinstance(command, protocol.SetBreakpoints):
            fields["wording"] = protocol.breakpoint_wording(command.breakpoints)
        if not self._ended:
            self._channel.send(fields)

    def send_signal(self, number: int) -> None:
        if number == signal.SIGINT and not self._ended:
            self._tell("signalled")
        self._tree.send_signal(number)

    def stop(self) -> None:
        if not self._ended and not self._stopping:
            self._stopping = True
            self._tell("exit")
            # Only a game that has frames can be asked.
            self._deadline = time.monotonic() - (0 if self._players else GRACE_SECONDS)

    def close(self) -> None:
        self.stop()
        while not self._ended:
            self._advance()
            time.sleep(0.01)

    def _environment(self, target: CommandTarget) -> dict[str, str]:
        options = self._options
        probe = Options(
            str(self._destination.out),
            str(self._destination.path),
            options.seconds,
            options.keys,
            options.live,
            steered=options.live or options.device is not None,
            link=str(self._channel.folder),
            controller=os.getpid(),
            origin=msgspec.to_builtins(origin_of(target, options.device)),
        )
        folders = filter(None, [str(STARTUP), os.environ.get("PYTHONPATH")])
        added = {"PYTHONPATH": os.pathsep.join(folders)}
        added["LOOPSCOPE_RECORD"] = json.dumps(probe._asdict())
        added |= GameOutput.environment(options)
        if options.headless:
            added |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
        if options.place:
            added["SDL_VIDEO_WINDOW_POS"] = "{},{}".format(*options.place)
        return os.environ | added

    def _tell(self, kind: str) -> None:
        """If the disk is too full even for this, the deadline still ends the game."""
        with suppress(FileError):
            self._channel.send({"type": kind})

    def _advance(self) -> None:
        self._collect(MOST_PER_POLL)
        now = time.monotonic()
        is_over = self._is_over(now)
        is_playing = self._last_alive == now or not self._players
        if is_over or (is_playing and now > self._deadline + 2 * GRACE_SECONDS):
            self._finish()
        elif now >= self._deadline + GRACE_SECONDS and is_playing and not self._terminated:
            self._terminated = True
            self._tree.send_signal(signal.SIGTERM)

    def _is_over(self, now: float) -> bool:
        """A launcher may exit before its game, and a game may leave workers running."""
        if self._tree.status is None or any(map(is_running, self._players)):
            self._last_alive = now
            return False
        patience = CHILDREN_SECONDS if self._players else LOADING_SECONDS
        return self._stopping or not self._tree.alive or now > self._last_alive + patience

    def _collect(self, most: int = -1) -> None:
        # Reports are read before the tape and given after it, so that a halt has all its frames.
        reports = self._channel.receive()
        if self._options.live and (text := self._tape.read(most)):
            self._waiting.append(protocol.TapeText(text.decode(errors="replace")))
        self._waiting += self._output.take()
        for report in reports:
            self._take(report)
        if not self._failure and (failure := self._channel.failure()):
            self._failure = failure
            self._waiting.append(protocol.Unwritten(failure))

    def _take(self, report: Report | Started | Finished) -> None:
        if isinstance(report, Finished):
            self._finished = self._finished or report.pid in self._players[:1]
            return
        if isinstance(report, Started):
            if not self._players and not self._stopping:
                self._deadline = time.monotonic() + (self._options.seconds or float("inf"))
            self._players.append(report.pid)
            return
        if isinstance(report, Abilities):
            self._abilities = report
        elif isinstance(report, Halted | Resumed):
            self._halted = isinstance(report, Halted)
        self._waiting.append(report)

    def _finish(self) -> None:
        has_ended_itself = self._tree.status is not None and not any(map(is_running, self._players))
        if self._players and has_ended_itself and not self._terminated:
            self._tree.leave_running()
        self._tree.end(LEFTOVER_SECONDS)
        self._output.finish()
        self._collect()
        if self._terminated and not (self._halted or self._finished):
            with suppress(OSError, FileError):
                _note_silence(self._destination.path)
        self._collect()
        self._ended = True
        self._resources.close()
        status = 0 if self._terminated else self._tree.status or 0
        advice = TOO_SLOW if self._terminated and not self._stopping else NO_FRAMES
        ended = self._destination.finish(status, failure=self._failure, no_frames=advice)
        self._waiting.append(ended)


def _note_silence(path: Path) -> None:
    """A game that hangs in C code holds the GIL, and with it the probe, which cannot say where."""
    silence = (time.time() - path.stat().st_mtime) * 1000
    marker = b'"kind":"hang"'
    with path.open("rb+") as file:
        file.seek(max(path.stat().st_size - 2**16, 0))
        end = file.read()
        if silence > HUNG / 1e6 and end.endswith(b"\n") and marker not in end.splitlines()[-1]:
            last = len(read_tape(path)) - 1
            file.write(encode(EventLine(last, "hang", data={"ms": round(silence)})))
