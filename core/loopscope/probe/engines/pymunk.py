"""pymunk: each step of a space is an update."""

from __future__ import annotations

from functools import wraps
from typing import Any

from ..observer import Observer


def patch(observer: Observer, module: Any) -> None:
    real = module.Space.step

    @wraps(real)
    def step(self: Any, dt: float) -> Any:
        began = observer.begin_update()  # cheaper than a `with` block, and games call this often
        try:
            return real(self, dt)
        finally:
            observer.end_update(began, id(self), dt * 1000)
            if began:
                observer.note_site("step", physics=True)

    module.Space.step = step
