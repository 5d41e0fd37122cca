"""Runs a Python game in a throw-away copy of its folder, with the virtual clock in it."""

import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from loopscope.devices import Device
from loopscope.devices.schedule import FASTEST_HZ, Schedule
from loopscope.files import blame
from loopscope.hosts.game_output import GameOutput
from loopscope.hosts.processes import ProcessTree
from loopscope.hosts.protocol import Pacing
from loopscope.hosts.python import watchdog
from loopscope.hosts.python.copies import Copies
from loopscope.hosts.python.launch import find_python
from loopscope.hosts.python.outcome import NeedsScreenError, Outcome, UnwatchedError
from loopscope.hosts.python.screen import VirtualScreen
from loopscope.hosts.python.watched import KnownCode
from loopscope.hosts.running import GameOptions
from loopscope.hosts.runs import Request, Run
from loopscope.hosts.scratch import Scratch, remove_folder
from loopscope.hosts.target import CommandTarget, safe_to_show
from loopscope.probe import files
from loopscope.probe.mirror import Mirror
from loopscope.probe.places import PROBE, inside_installed
from loopscope.source.model import Code

HOME = Device(name="home")
COLLECTED = GameOptions(output="reports")
QUIET = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "QT_QPA_PLATFORM": "offscreen",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
# Caches that would otherwise be built anew in each run's empty home folder.
SHARED_CACHES = ("MESA_SHADER_CACHE_DIR", "NUMBA_CACHE_DIR")


class PythonGame:
    """A Game. With `network`, its requests are let out."""

    language = "python"

    def __init__(self, target: CommandTarget, network: bool = False) -> None:
        self.name = safe_to_show(target)
        self._launch, self._network = find_python(target), network
        self._started_in = (target.folder or Path()).resolve()
        self._known: dict[frozenset[tuple[str, bytes]], KnownCode] = {}
        self._lock, self._numbers = threading.Lock(), count()
        self._resources = ExitStack()
        self._workspace: tuple[Path, Copies] | None = None
        self._installed: set[str] = set()
        self._screen: VirtualScreen | None = None

    def run(self, request: Request, pulse: Callable[[float], object]) -> Run:
        while True:
            try:
                return self._run(request, pulse)
            except NeedsScreenError:
                with self._lock:
                    self._screen = self._screen or self._resources.enter_context(
                        closing(VirtualScreen())
                    )
            except UnwatchedError as error:
                self._installed = self._installed | error.packages

    def code(self, patch: Mapping[str, bytes]) -> list[Code]:
        return self._known_code(patch).code()

    def play(self, patch: Mapping[str, bytes]) -> ProcessTree:
        """Start the game for real, in a patched copy and behind the guard. `close` ends it."""
        with ExitStack() as stack:
            folder = stack.enter_context(self._run_folder())
            mirror = self._prepared()[1].make(patch)
            tree = stack.enter_context(self._start(folder, mirror, None, {}))
            self._resources.enter_context(stack.pop_all())
        return tree

    def close(self) -> None:
        self._resources.close()
        self._workspace = self._screen = None

    def _run(self, request: Request, pulse: Callable[[float], object]) -> Run:
        known = self._known_code(request.patch)
        asked = _encoded(request) | {
            "described": known.described,
            "started_in": str(self._started_in),
            "installed": sorted(self._installed),
        }
        variables = QUIET | GameOutput.environment(COLLECTED)
        if self._screen:
            variables |= {"DISPLAY": self._screen.display}
        with self._run_folder() as folder, self._prepared()[1].borrowed(request.patch) as mirror:
            with self._start(
                folder, mirror, asked, variables, **GameOutput.pipes(COLLECTED)
            ) as tree:
                output = GameOutput(tree.process, COLLECTED)
                hang = watchdog.wait(tree, folder, lambda at: pulse(at / request.seconds))
            output.finish()
            printed = mirror.with_real_names("".join(each.text for each in output.take()))
            outcome = Outcome(folder, mirror, self._launch, tree.process.returncode, printed, hang)
            return outcome.run(request, known, asked["installed"])

    def _known_code(self, patch: Mapping[str, bytes]) -> KnownCode:
        return self._known.setdefault(frozenset(patch.items()), KnownCode())

    def _prepared(self) -> tuple[Path, Copies]:
        with self._lock:
            if self._workspace is None:
                scratch = self._resources.enter_context(closing(Scratch())).folder
                (scratch / "cache").mkdir()
                self._workspace = scratch, Copies(self._launch, scratch)
            return self._workspace

    @contextmanager
    def _run_folder(self) -> Iterator[Path]:
        folder = self._prepared()[0] / f"r{next(self._numbers)}"
        try:
            with blame(folder):
                (folder / "tmp").mkdir(parents=True)
            yield folder
        finally:
            remove_folder(folder)

    def _start(
        self,
        folder: Path,
        mirror: Mirror,
        request: dict[str, Any] | None,
        variables: dict[str, str],
        **popen: Any,
    ) -> ProcessTree:
        launch, scratch = self._launch, folder.parent
        cache = str(scratch / "cache")
        settings = {"copy": str(mirror.root), "cache": cache, "network": self._network}
        with blame(folder):
            (folder / files.SETTINGS).write_bytes(
                msgspec.json.encode(settings | {"request": request})
            )
        imported = filter(None, launch.environment.get("PYTHONPATH", "").split(os.pathsep))
        ours = {
            "PYTHONPATH": os.pathsep.join([str(PROBE / "startup"), *imported]),
            "LOOPSCOPE_CHECK": str(folder),
            "PWD": str(mirror.copy_of(launch.folder)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp")),
            **dict.fromkeys(SHARED_CACHES, cache),
        }
        python, *arguments = launch.words
        return ProcessTree(
            [python, *(_in_copy(word, mirror) for word in arguments)],
            scratch=scratch,
            cwd=mirror.copy_of(launch.folder),
            env=launch.environment | variables | ours,
            stdin=subprocess.DEVNULL,
            **popen,
        )


def _in_copy(word: str, mirror: Mirror) -> str:
    """An argument that names one of the game's files by its full path names the copy's instead."""
    option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    path = Path(value)
    if not path.is_absolute() or inside_installed(path) or path.parent.name in ("bin", "Scripts"):
        return word
    copy = mirror.copy_of(path.resolve())
    is_copied = os.path.exists(copy) or (  # noqa: PTH110  any word may come, however long
        copy.parent.is_dir() and not os.path.exists(path)  # noqa: PTH110
    )
    return f"{option}{equals}{copy}" if is_copied else word


def _encoded(request: Request) -> dict[str, Any]:
    schedule = request.schedule
    pacing = Pacing.of(HOME) if schedule is None else _pacing(schedule)
    is_steady = len(pacing.gaps) == 1 and not any(pacing.update_cost + pacing.render_cost)
    fields = request._replace(schedule=None, patch={})._asdict()
    return fields | {"pacing": pacing, "is_home": schedule is None, "is_only_a_display": is_steady}


def _pacing(schedule: Schedule) -> Pacing:
    """With vsync off, a schedule does not tell the display's rate."""
    hz = round(1000 / float(np.median(schedule.gaps[:30])), 2)
    return Pacing.of_schedule("", hz if hz < FASTEST_HZ else HOME.hz, schedule)
