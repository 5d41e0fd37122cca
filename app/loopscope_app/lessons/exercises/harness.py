"""Runs a student's loop on some machines, on a virtual clock, and reports every frame.

This is a script for a process of its own. It reads JSON and writes JSON, and imports only the
standard library, so that it starts at once. The student's code gets its times in seconds.
"""

import faulthandler
import io
import json
import math
import os
import sys
import time
import traceback
from bisect import bisect_right
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NoReturn

FILE = "<your code>"
# Lines are counted and not timed, so that a busy computer does not change a result.
MOST_LINES_IN_A_FRAME = 50_000
MOST_SECONDS = 4  # on one machine, for what is endless inside one line
MOST_PRINTED = 2000  # characters
LARGEST = 1e9
TIE_BREAK = 1e-12  # or rounding would decide whether a 60 Hz frame holds a step of 1/60 s


class Ball:
    def __init__(self, position: Callable[[], float]) -> None:
        self._position = position

    @property
    def x(self) -> float:
        return self._position()

    @x.setter
    def x(self, _: float) -> None:
        raise AttributeError("only update(step) moves the ball")


class GivenGame:
    """What the student's code is given, on one machine."""

    def __init__(self, machine: dict[str, Any]) -> None:
        self.rows: list[dict[str, Any]] = []
        self._machine = machine
        self._row: dict[str, Any] | None = None
        self._now = self._x = self._drawn = 0.0
        self._lines = 0

    def play(self, code: str) -> None:
        for name in ("time", "monotonic", "perf_counter"):
            setattr(time, name, lambda: self._now / 1000)
        vars(time)["sleep"] = self._sleep
        given = {name: getattr(self, name) for name in ("frames", "update", "draw", "pressed")}
        compiled = compile(code, FILE, "exec")
        sys.settrace(self._count_line)
        try:
            exec(compiled, {"__name__": "__main__", "ball": Ball(lambda: self._x), **given})
        finally:
            sys.settrace(None)

    def frames(self) -> Iterator[float]:
        """Each frame comes at the first refresh after the work of the one before is done."""
        machine, last = self._machine, 0.0
        refreshes, presses = machine["refreshes"], machine["presses"]
        while (slot := bisect_right(refreshes, self._now)) < len(refreshes):
            self._now, self._lines = refreshes[slot], 0
            stamp = max(machine["stamps"][slot], last)
            self._row = {
                "slot": slot,
                "delta": stamp - last,
                "pressed": bisect_right(presses, stamp) > bisect_right(presses, last),
                "steps": [],
                "jumps": [],
                "draws": 0,
                "drawn": self._drawn,
                "x": self._x,
            }
            self.rows.append(self._row)
            yield (stamp - last) / 1000 + TIE_BREAK
            self._now += machine["render_costs"][slot]
            last = stamp
        self._row = None

    def update(self, step: float, jump: object = False) -> None:
        row, step = self._this_frame("update"), _number(step, "update")
        if jump:
            row["jumps"].append(len(row["steps"]))
        row["steps"].append(step * 1000)
        row["x"] = self._x = self._x + self._machine["speed"] * step
        self._now += self._machine["update_costs"][row["slot"]]

    def draw(self, x: float) -> None:
        row = self._this_frame("draw")
        row["drawn"] = self._drawn = _number(x, "draw")
        row["draws"] += 1

    def pressed(self) -> bool:
        return bool(self._this_frame("pressed")["pressed"])

    def _sleep(self, seconds: float) -> None:
        self._now += 1000 * max(_number(seconds, "sleep"), 0)

    def _this_frame(self, function: str) -> dict[str, Any]:
        if self._row is None:
            raise RuntimeError(f"call {function}() inside the loop `for dt in frames():`")
        return self._row

    def _count_line(self, frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename != FILE:
            return None
        self._lines += 1
        if self._lines > MOST_LINES_IN_A_FRAME:
            # Not an exception, which the student's code might catch.
            _fail("endless", "", frame.f_lineno)
        return self._count_line


class Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MOST_PRINTED - self.tell(), 0)])
        return len(text)


def _number(value: Any, function: str) -> float:
    if not isinstance(value, int | float):
        raise TypeError(f"{function}() needs a number, not {type(value).__name__}")
    if not (abs(value) < LARGEST and math.isfinite(value)):
        raise ValueError(f"{function}() was given a number that is far too large, or not a number")
    return float(value)


games: list[GivenGame] = []
printed = Printed()
answers = os.fdopen(os.dup(1), "w", encoding="utf-8")


def _answer(error: dict[str, Any] | None = None) -> NoReturn:
    played = [game.rows for game in games]
    if error:
        error |= {"machine": len(played) - 1, "frame": len(played[-1]) - 1}
    runs = [] if error else played
    answers.write(json.dumps({"runs": runs, "error": error, "printed": printed.getvalue()}))
    answers.flush()
    os._exit(0)


def _fail(kind: str, message: str, line: int | None) -> NoReturn:
    _answer({"kind": kind, "message": message[:300], "line": line})


def main() -> None:
    plays = json.load(sys.stdin.buffer)
    os.dup2(2, 1)
    for play in plays:
        faulthandler.dump_traceback_later(MOST_SECONDS, exit=True, file=2)
        sys.stdout = sys.stderr = Printed() if games else printed
        games.append(GivenGame(play))
        try:
            games[-1].play(play["code"])
        except SyntaxError as error:
            _fail(type(error).__name__, error.msg, error.lineno)
        except BaseException as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == FILE]
            _fail(type(error).__name__, str(error), lines[-1] if lines else None)
    _answer()


if __name__ == "__main__":
    main()
