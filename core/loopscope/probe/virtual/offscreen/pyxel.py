"""Pyxel with scripted input. Its loop is native code on the real clock, so this one stands in."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterable
from typing import Any

from ...clocks import MS
from ...engine import Engine
from ...signs import DISPATCHED
from ..clock import SECOND
from ..pictures import small_png
from ..player import BUTTON, KEY
from ..virtual_run import VirtualRun

LONGEST_CATCH_UP = 100 * MS  # Pyxel makes up for a shorter delay with more updates
PYXEL = Engine("pyxel")


class Loop:
    def __init__(self, run: VirtualRun, pyxel: Any) -> None:
        self._run, self._pyxel, self._real_init = run, pyxel, pyxel.init
        self._pressed_at: dict[int, int] = {}
        self._released: list[int] = []
        self._size = (0, 0)

    def init(self, width: int, height: int, *arguments: Any, **options: Any) -> None:
        pyxel, game = self._pyxel, sys._getframe(1)
        self._size = width, height
        if "headless" in str(getattr(self._real_init, "__text_signature__", "")):
            options["headless"] = True
        # It changes to the folder of the file that calls it.
        call = compile("init(*arguments, **options)", game.f_code.co_filename, "eval")
        names = {"init": self._real_init, "arguments": (*self._size, *arguments)}
        eval(call, game.f_globals, {**names, "options": options})
        pyxel.frame_count, pyxel.mouse_x, pyxel.mouse_y = 0, width // 2, height // 2
        pyxel.nseed(0)

    def run(self, update: Any, draw: Any) -> None:
        run, clock = self._run, self._run.clock
        period, due = SECOND / run.rate, float(clock.exact())
        while True:
            clock.wait(due - clock.exact())
            late = clock.exact() - due
            if late < -MS / 100:  # the clock is stopped, and no update is due
                run.beat(DISPATCHED, None, PYXEL)
                updates = 0
            elif late > LONGEST_CATCH_UP:
                updates, due = 1, clock.exact() + period
            else:
                updates = int(max(late, 0) // period) + 1
                due += updates * period
            for number in range(updates):
                self._pyxel.frame_count += bool(number)
                self._take_input()
                update()
            draw()
            self._take_picture()
            self._pyxel.frame_count += bool(updates)

    def flip(self) -> None:
        run = self._run
        self._take_picture()
        run.clock.wait(run.began + SECOND / run.rate - run.clock.now())
        self._pyxel.frame_count += 1
        self._take_input()

    def show(self) -> None:
        self._run.finish("", has_quit=True)

    quit = reset = show

    def btn(self, key: int) -> bool:
        return key in self._pressed_at and (key not in self._released or self.btnp(key))

    def btnp(self, key: int, hold: int | None = None, repeat: int | None = None) -> bool:
        if key not in self._pressed_at:
            return False
        frames = self._pyxel.frame_count - self._pressed_at[key]
        after_hold = frames - (hold or 0)
        return bool(frames == 0 or (repeat and after_hold >= 0 and after_hold % repeat == 0))

    def btnr(self, key: int) -> bool:
        return key in self._released

    def _take_input(self) -> None:
        pyxel, player = self._pyxel, self._run.player
        for code in self._released:
            self._pressed_at.pop(code, None)
        self._released = []
        for action in self._run.due_input(self._size):
            for code in self._codes(action.kind, action.name):
                if action.down:
                    self._pressed_at[code] = pyxel.frame_count
                else:
                    self._released.append(code)
        pyxel.mouse_x, pyxel.mouse_y = player.pointer(self._size)

    def _codes(self, kind: str, name: str) -> Iterable[int]:
        prefix = {KEY: "KEY_", BUTTON: "MOUSE_BUTTON_"}.get(kind)
        code = prefix and self._run.player.key_code(self._pyxel, prefix, name)
        return [code] if code else []

    def _take_picture(self) -> None:
        run, (width, height) = self._run, self._size
        if run.wants_picture:
            colours = [(colour << 8).to_bytes(4, "big") for colour in self._pyxel.colors]
            rows = range(height - 1, -1, -1)
            pixels = b"".join(
                colours[self._pyxel.screen.pget(x, y)] for y in rows for x in range(width)
            )
            run.pictures.append((run.time, small_png(pixels, width, height)))


def _pyxel(run: VirtualRun, pyxel: Any) -> None:
    run.engine_name, loop = PYXEL.name, Loop(run, pyxel)
    for name in ("init", "run", "flip", "show", "quit", "reset", "btn", "btnp", "btnr"):
        setattr(pyxel, name, getattr(loop, name))
    pyxel.rndi = lambda a, b: random.randint(*sorted((a, b)))
    pyxel.rndf = random.uniform
    pyxel.play = pyxel.playm = lambda *_, **__: None


PATCHES = {"pyxel": _pyxel}
