"""Runs a Python game in a process of its own, with the virtual clock in it."""

import os
import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import msgspec
import numpy as np

from loopscope.errors import LoopscopeError
from loopscope.hosts.processes import ProcessTree
from loopscope.hosts.python.watched import KnownCode, tracks
from loopscope.hosts.runs import Crash, Request, Run
from loopscope.hosts.target import CommandTarget
from loopscope.source.model import Code, Place

STARTUP = Path(__file__).parents[2] / "probe" / "virtual" / "startup"
# Real seconds with no frame, after which a game counts as hung.
FRAME_PATIENCE = 10.0
LOADING_PATIENCE = 40.0
# The game ends itself by then, unless it is stuck in C code that holds the interpreter.
GRACE = 5.0
POLL_SECONDS = 0.01
OUTPUT_TAIL = 2000  # bytes
QUIET = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "QT_QPA_PLATFORM": "offscreen",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
LOOPS = "run pygame, Pygame Zero, pyglet, arcade or a Runner, or call loopscope.probe.frame()"
UNREACHED = f"Python must start without -E, -I or -S, and {LOOPS}"
NO_FRAMES = f"no frames were seen. It must {LOOPS}"
QUIT_AT_ONCE = f"Does the command start the game? It must {LOOPS}"


class PythonGame:
    language = "python"

    def __init__(self, target: CommandTarget, network: bool = False) -> None:
        self.name = str(target)
        self._target = target
        self._code: dict[object, KnownCode] = defaultdict(KnownCode)
        self._adopted: set[str] = set()
        _refuse_isolated(target.words)

    def run(self, request: Request, pulse: Callable[[float], object]) -> Run:
        """A game that is installed as a package is watched only once it is known to be the game."""
        while True:
            adopted = set(self._adopted)
            run = self._run(request, pulse)
            if adopted == self._adopted:
                return run

    def code(self, patch: Mapping[str, bytes]) -> list[Code]:
        return self._code[frozenset(patch.items())].code()

    def _run(self, request: Request, pulse: Callable[[float], object]) -> Run:
        known = self._code[frozenset(request.patch.items())]
        more = {"described": known.described, "adopted": sorted(self._adopted)}
        with TemporaryDirectory(prefix="loopscope-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch)
            (folder / "request.json").write_bytes(_encoded(request, more))
            with (folder / "out").open("w+b") as out, (folder / "errors").open("w+b") as errors:
                with self._start(folder, out, errors) as tree:
                    hung = not _wait(tree, folder, lambda at: pulse(at / request.seconds))
                printed, last_words = _last_line(out), _last_line(errors)
            runs = [self._decoded(path.read_bytes(), known) for path in folder.glob("*.report")]
            had_frames = (folder / "progress").exists()
        # A launcher and its game each leave a report.
        run = max(runs, key=lambda each: (len(each.times), bool(each.crash)), default=None)
        ending = f"it ended with status {tree.status}"
        if run and len(run.times) and run.has_quit and tree.status and not hung:
            # Such as a game that catches its exceptions, prints them and exits.
            said = f", after printing: {last_words}" if last_words else ""
            return msgspec.structs.replace(run, crash=Crash(ending + said))
        if run and (len(run.times) or run.crash):
            return run
        if hung:
            return Run(np.zeros(0), crash=Crash("no frame came", hung=True))
        if (status := tree.process.returncode) < 0:
            message = f"it was ended by a signal ({signal.strsignal(-status)})"
            return Run(np.zeros(0), crash=Crash(message, took_run=True))
        if tree.status or had_frames:
            return Run(np.zeros(0), crash=Crash(last_words or printed or ending))
        if run and not run.has_quit:
            raise LoopscopeError(NO_FRAMES)
        said = f', after printing "{printed or last_words}"' if printed or last_words else ""
        # With no report, our start-up code never ran.
        advice = QUIT_AT_ONCE if run else UNREACHED
        raise LoopscopeError(f"the game ended before any frame{said}. {advice}")

    def close(self) -> None:
        """Each run clears up after itself."""

    def _start(self, folder: Path, out: IO[bytes], errors: IO[bytes]) -> ProcessTree:
        paths = os.pathsep.join(filter(None, [str(STARTUP), os.environ.get("PYTHONPATH")]))
        (folder / "tmp").mkdir()
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp"))
        ours = {"PYTHONPATH": paths, "LOOPSCOPE_CHECK": str(folder)}
        return ProcessTree(
            self._target.words,
            scratch=folder,
            cwd=self._target.folder,
            env=os.environ | QUIET | temporary | ours,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=errors,
        )

    def _decoded(self, report: bytes, known: KnownCode) -> Run:
        line, _, rest = report.partition(b"\n")
        header = msgspec.json.decode(line)
        numbers, frames = np.frombuffer(rest, np.float64), header["frames"]
        known.learn(header)
        self._adopted |= set(header["adopted"])
        for placed in (header.get("cap"), header.get("crash")):
            if placed and placed["place"]:
                placed["place"] = list(Place(**placed["place"]))
        facts = {
            field.name: msgspec.convert(header[field.name], field.type)
            for field in msgspec.structs.fields(Run)
            if header.get(field.name) not in (None, {})
        }
        found = list(tracks(header["followers"], numbers[frames:], frames))
        return Run(numbers[:frames], found, **facts)


def _refuse_isolated(words: tuple[str, ...]) -> None:
    """Without our start-up code, the game would run for real, on the user's own files."""
    if Path(words[0]).name.lower().startswith("py"):
        for word in words[1:]:
            if not word.startswith("-") or word.startswith(("-m", "-c", "-X", "-W")):
                break
            if not word.startswith("--") and set(word) & set("EIS"):
                raise LoopscopeError(f"a check cannot reach a Python that is started with {word}")


def _last_line(output: IO[bytes]) -> str:
    output.seek(max(output.seek(0, os.SEEK_END) - OUTPUT_TAIL, 0))
    return output.read().decode(errors="replace").strip().rpartition("\n")[2].strip()


def _encoded(request: Request, more: Mapping[str, object]) -> bytes:
    fields = request._asdict() | {"schedule": request.schedule and request.schedule._asdict()}
    fields |= {"patch": None, **more}
    fields |= {"frame_patience": FRAME_PATIENCE, "loading_patience": LOADING_PATIENCE}
    return msgspec.json.encode(fields, enc_hook=lambda array: array.tolist())


def _wait(tree: ProcessTree, folder: Path, pulse: Callable[[float], object]) -> bool:
    """Wait for the game to end. Returns False if it has to be given up on."""
    reached, deadline = 0.0, time.monotonic() + LOADING_PATIENCE + GRACE
    while tree.process.poll() is None or (not any(folder.glob("*.frames")) and tree.alive):
        with suppress(OSError, ValueError):  # it is not there yet, or half written
            if (now := float((folder / "progress").read_text())) != reached:
                reached, deadline = now, time.monotonic() + FRAME_PATIENCE + GRACE
        pulse(reached)
        if time.monotonic() > deadline:
            return False
        with suppress(subprocess.TimeoutExpired):
            tree.process.wait(10 * POLL_SECONDS)
            if not any(folder.glob("*.frames")):
                time.sleep(POLL_SECONDS)
    return True
