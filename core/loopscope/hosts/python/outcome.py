"""Reads what a run of a Python game left in its folder, and says why if that is no play at all."""

import json
import signal
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from loopscope.errors import LoopscopeError
from loopscope.hosts.python import watched
from loopscope.hosts.python.launch import Launch
from loopscope.hosts.runs import Crash, HeldBack, Request, Run
from loopscope.hosts.target import CommandTarget, safe_to_show
from loopscope.probe import files
from loopscope.probe.mirror import Mirror

ENGINES = "pygame, Pygame Zero, pyglet, arcade, raylib, Pyxel, Panda3D, Ursina"
LOOPS = f"run {ENGINES} or a Runner, or call loopscope.probe.frame() at the start of each frame"
STOPPED_SLACK = 1.5  # times a stopped frame's length; a loop that spins cannot be stopped
LONGEST_LINE = 300
MOST_HELD_BACK = 100


class NeedsScreenError(Exception):
    pass


class UnwatchedError(Exception):
    """The game has turned out to lie in installed packages, which were loaded as libraries."""

    def __init__(self, packages: set[str]) -> None:
        self.packages = packages


@dataclass(frozen=True)
class Outcome:
    folder: Path
    mirror: Mirror
    launch: Launch
    status: int
    printed: str
    hang: str
    """What was wrong, if the game had to be killed."""

    def run(self, request: Request, known: watched.KnownCode, installed: Sequence[str]) -> Run:
        # A launcher and its game each leave a report.
        reports = [_parsed(path.read_bytes()) for path in sorted(self.folder.glob("*.report"))]
        report = max(reports, key=_how_telling, default=None)
        if packages := {name for each in reports for name in each["installed"]} - {*installed}:
            raise UnwatchedError(packages)
        if report and report["frames"]:
            known.learn(report["watched"])
            return self._played(_decoded(report, request), report["problem"])
        crash = self._crash_before_any_frame(report)
        if why := self._our_part(crash, report["problem"] if report else ""):
            raise LoopscopeError(f"the game cannot start here, {why}. {_described(crash)}")
        return Run(np.zeros(0), crash=crash, held_back=self._held_back())

    def _played(self, run: Run, problem: str) -> Run:
        run = replace(run, held_back=self._held_back())
        if run.has_quit and self.status and not self.hang:
            # Such as a game that catches its exceptions, prints them and exits.
            said = f", after printing: {line}" if (line := self._last_line()) else ""
            run = replace(run, crash=Crash(f"it ended with status {self.status}{said}"))
        if run.crash and (why := self._our_part(run.crash, problem)):
            note = f"The game ended early, {why}: {_described(run.crash)}."
            return replace(run, crash=None, has_quit=True, notes=[*run.notes, note])
        return run

    def _our_part(self, crash: Crash, problem: str) -> str:
        if problem == files.OUR_FAULT:
            return "on something that it lacks only during a check"
        if problem != files.REFUSED and files.REFUSAL not in crash.message:
            return ""
        last = self._refusals()[-1:] or [("write", "a file")]
        kind, target = last[0]
        if kind == "request":
            return f"as it needs the network ({target}); to allow that, add --network"
        return f"as a check does not let it {'run' if kind == 'program' else 'change'} {target}"

    def _crash_before_any_frame(self, report: dict[str, Any] | None) -> Crash:
        """Raises where there is no crash to tell of."""
        problem, hint = report["problem"] if report else "", self._hint()
        if problem == files.NEEDS_SCREEN:
            raise NeedsScreenError
        if report and problem == files.UNSUPPORTED:
            engine = report["other_engine"] or "this game's engine"
            raise LoopscopeError(f"{engine} is not supported. A game must {LOOPS}{hint}")
        if report and report["crash"]:
            crash = msgspec.convert(report["crash"], Crash)
            return crash if problem else replace(crash, message=crash.message + hint)
        if self.hang:
            return Crash(self.hang + hint, hung=True, took_run=True)
        if self.status < 0:
            return Crash(
                f"it was ended by a signal ({signal.strsignal(-self.status)})", took_run=True
            )
        last_line = self._last_line()
        if self.status or (self.folder / files.PROGRESS).exists():
            return Crash((last_line or f"it ended with status {self.status}") + hint)
        if report and not report["has_quit"]:
            raise LoopscopeError(f"no frames were seen. It must {LOOPS}{hint}")
        said = f', after printing "{last_line}"' if last_line else ""
        raise LoopscopeError(
            f"the game ended before any frame{said}. Does the command start the game? "
            f"It must {LOOPS}{hint}"
        )

    def _hint(self) -> str:
        """A game may catch the error that the guard gave it, and give up in words of its own."""
        refused = dict(self._refusals())
        if "request" in refused:
            return f". It was kept offline ({refused['request']}); to allow that, add --network"
        if "program" in refused:
            return f". A check runs no program but Python, so it did not run: {refused['program']}"
        return ""

    def _refusals(self) -> list[tuple[str, str]]:
        lines = [json.dumps(["program", words]) for words in self.launch.skipped]
        with suppress(FileNotFoundError):
            lines += (self.folder / files.REFUSALS).read_text().split("\n")[:-1]
        named = {line: self._named(*json.loads(line)) for line in set(lines)}
        return [named[line] for line in lines]

    def _named(self, kind: str, target: str | list[str]) -> tuple[str, str]:
        def real(text: str) -> str:
            return self.mirror.with_real_names(text).replace(str(self.folder / "home"), "~")

        if isinstance(target, str):
            return kind, safe_to_show(real(target))
        return kind, safe_to_show(CommandTarget(tuple(map(real, target))))[:LONGEST_LINE]

    def _held_back(self) -> list[HeldBack]:
        counted = Counter(self._refusals()).most_common(MOST_HELD_BACK)
        return [HeldBack(kind, target, count) for (kind, target), count in counted]

    def _last_line(self) -> str:
        return safe_to_show(self.printed.strip().rpartition("\n")[2].strip())[-LONGEST_LINE:]


def _parsed(report: bytes) -> dict[str, Any]:
    line, _, rest = report.partition(b"\n")
    header: dict[str, Any] = msgspec.json.decode(line)
    return header | {"numbers": np.frombuffer(rest, np.float64)}


def _how_telling(report: dict[str, Any]) -> tuple[int, bool, bool]:
    return report["frames"], bool(report["problem"]), bool(report["crash"])


def _decoded(report: dict[str, Any], request: Request) -> Run:
    frames = report["frames"]
    times, rows = report["numbers"][:frames], report["numbers"][frames:]
    facts = {
        field.name: msgspec.convert(report[field.name], field.type)
        for field in msgspec.structs.fields(Run)
        if field.name in report
    }
    if request.stops:
        is_short = np.diff(times) < STOPPED_SLACK * request.stops.seconds
        facts["stopped"] = (np.flatnonzero(is_short) + 1).tolist()
    return Run(times, list(watched.tracks(report["watched"]["followers"], rows, frames)), **facts)


def _described(crash: Crash) -> str:
    return crash.message + (f" ({crash.place.file}:{crash.place.line})" if crash.place else "")
