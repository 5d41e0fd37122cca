"""Pyxel: a frame is a draw, and the updates before it. It presents and waits in native code."""

from __future__ import annotations

import sys
from functools import wraps
from typing import Any

from ..engine import NO_KEYS, Engine
from ..observer import Observer, Update
from ..signs import DISPATCHED
from ..stopwatch import LIMITER, WORK
from .wrappers import keep_rate, timed

DEFAULT_FPS, FPS_ARGUMENT = 30, 3


class Pyxel(Engine):
    def __init__(self) -> None:
        super().__init__(
            "pyxel",
            settings="Pyxel takes its frame rate only when it starts.",
            present="Pyxel presents and sleeps in one call, so all of that counts as sleeping.",
            keys=NO_KEYS,
        )
        self.was_held = False

    def after_hold(self, nanoseconds: int) -> None:
        self.was_held = True


def patch(observer: Observer, pyxel: Any) -> None:
    engine, real_init, real_run, real_flip = Pyxel(), pyxel.init, pyxel.run, pyxel.flip
    real_show = pyxel.show

    @wraps(real_init)
    def init(*args: Any, **kwargs: Any) -> Any:
        fps = args[FPS_ARGUMENT] if len(args) > FPS_ARGUMENT else kwargs.get("fps")
        observer.rate, observer.waits_for_display = fps or DEFAULT_FPS, False
        observer.note_site("cap")
        return call_as_the_game(real_init, args, kwargs)

    def begin_frame() -> None:
        engine.was_held, behind = False, engine.was_held
        if behind:
            keep_rate(observer)
        observer.beat(DISPATCHED, None, engine)

    @wraps(real_run)
    def run(update: Any, draw: Any) -> Any:
        in_frame = may_catch_up = False

        def on_update() -> None:
            nonlocal in_frame, may_catch_up
            if not in_frame:
                in_frame, may_catch_up = True, not engine.was_held
                begin_frame()
            elif not may_catch_up:
                return  # Pyxel's own clock was not held, so it would make up for the hold
            observer.note_site("step", update)
            with Update(observer, None, 1000 / observer.rate):
                guarded(update)

        def on_draw() -> None:
            nonlocal in_frame
            in_frame = False
            observer.stopwatch.switch(WORK)
            guarded(draw)
            observer.pace()
            observer.note_drawn()
            observer.stopwatch.switch(LIMITER)

        return real_run(on_update, on_draw)

    def guarded(callback: Any) -> None:
        try:
            callback()
        except (Exception, KeyboardInterrupt) as error:
            observer.stop(error)  # Pyxel exits without running atexit
            raise

    @wraps(real_flip)
    def flip() -> None:
        observer.pace()
        observer.note_drawn()
        timed(observer, LIMITER, real_flip)
        begin_frame()

    @wraps(real_show)
    def show() -> None:
        observer.stop()  # it keeps the last picture up for good, which is not a hang
        real_show()

    pyxel.init, pyxel.run, pyxel.flip, pyxel.show = init, run, flip, show


def call_as_the_game(init: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """pyxel.init changes to the folder of the file that calls it, where the game's assets are."""
    game = sys._getframe(2)
    call = compile("init(*args, **kwargs)", game.f_code.co_filename, "eval")
    return eval(call, game.f_globals, {"init": init, "args": args, "kwargs": kwargs})
