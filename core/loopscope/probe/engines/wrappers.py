"""The wrappers that several engines need."""

from __future__ import annotations

import sys
from _thread import get_ident
from collections.abc import Callable
from typing import Any

from ..observer import Observer
from ..stand_in import stand_in
from ..stopwatch import LIMITER, NAP, PRESENT


def caller() -> object:
    """The place in the game's code that called a patched function."""
    frame = sys._getframe(2)
    return id(frame.f_code), frame.f_lasti


def timed(observer: Observer, phase: int, real: Callable[..., Any], *args: Any, **kw: Any) -> Any:
    before = observer.stopwatch.switch(phase)
    try:
        return real(*args, **kw)
    finally:
        observer.stopwatch.switch(before)


def present(observer: Observer, real: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    observer.pace()
    return timed(observer, PRESENT, real, *args, **kwargs)


def napping(observer: Observer, real: Callable[..., Any]) -> Any:
    """A sleep is the game's limiter if it has no other. Otherwise it holds up the game's work."""

    def sleep(*args: Any, **kwargs: Any) -> Any:
        if observer.rate or observer.updating or get_ident() != observer.thread:
            return real(*args, **kwargs)
        return timed(observer, NAP, real, *args, **kwargs)

    return stand_in(real, sleep)


def keep_rate(observer: Observer) -> None:
    """Do the job of an engine's limiter, which believes that the time of a hold has passed."""
    clock = observer.clock
    if clock.is_ours and observer.rate:
        timed(observer, LIMITER, clock.wait, observer.began + 1e9 / observer.rate - clock.now())
