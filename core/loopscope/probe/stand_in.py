"""Replacements for builtin functions and classes, which a game cannot tell from the real ones."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any


class _StandIn(partial):  # type: ignore[type-arg]
    """Like a builtin, it gains no `self` when stored on a class, and is pickled by its name."""

    __name__: str

    def __get__(self, *_: object) -> _StandIn:
        return self

    def __reduce__(self) -> str:
        return self.__name__


def stand_in(real: Callable[..., Any], function: Callable[..., Any], *first: object) -> Any:
    return update_wrapper(_StandIn(function, *first), real)


def subclass(real: type, **fields: object) -> Any:
    """For a builtin class, which cannot be patched. What its library makes itself passes for it."""

    class Lenient(type(real)):  # type: ignore[misc]
        def __instancecheck__(cls, instance: object) -> bool:
            return (
                isinstance(instance, real) if cls is made else super().__instancecheck__(instance)
            )

    made = Lenient(real.__name__, (real,), {**fields, "__module__": real.__module__})
    return made
