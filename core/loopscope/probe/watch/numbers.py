"""Reads the numbers in a value: a plain one, a vector, a rectangle, a sprite, or a record."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

MOST_PARTS = 12
# Sets of fields that engines' objects have, the fullest first.
SHAPES = (
    ("x", "y", "w", "h"),
    ("center_x", "center_y", "angle"),
    ("velocity.x", "velocity.y", "angular_velocity"),
    ("player_sprite.center_x", "player_sprite.center_y"),
    ("x", "y", "z"),
    ("x", "y"),
)


class Reader(NamedTuple):
    parts: Sequence[str]
    read: Callable[[Any], Sequence[float]]


_shapes: dict[type, Reader | None] = {}
PLAIN = Reader(("",), lambda value: (value,))
LENGTH = Reader(("",), lambda value: (len(value),))


def reader(value: Any, is_state: bool) -> Reader | None:
    """With `is_state`, the value replaces itself, so it may be a record that is copied."""
    if isinstance(value, Real):
        return PLAIN
    if value is None or isinstance(value, (str, set)):
        return None
    if hasattr(type(value), "flat"):  # a NumPy array
        return _checked(Reader(("0", "sum"), lambda each: (each.flat[0], each.sum())), value)
    if is_state and (fields := _fields(value)):
        return fields
    if isinstance(value, (tuple, list)):
        return _items(value, is_state)
    return _shape(value)


def engine_reader(value: Any) -> Reader | None:
    """For the object of a library's method, such as `rect.move_ip` or `sprites.update`."""
    kind = type(value)
    if hasattr(kind, "get_alpha"):  # a pygame surface
        return Reader(("alpha",), lambda each: (each.get_alpha(),))
    if hasattr(kind, "getHpr"):  # a Panda3D node
        return Reader("xyzhpr", lambda each: (*each.getPos(), *each.getHpr()))
    if hasattr(kind, "preload_textures"):  # an arcade sprite list
        ends = Reader("xyXY", lambda each: (*each[0].position, *each[-1].position))
        return _checked(ends, value)
    return _shape(value)


def physics_space(value: Any) -> Any:
    """The pymunk space that a value is, or that a library's physics engine holds."""
    for each in (value, getattr(value, "__dict__", {}).get("space")):
        if hasattr(type(each), "current_time_step"):
            return each
    return None


def _items(values: Sequence[Any], is_state: bool) -> Reader | None:
    """A vector; or the first of a list of them, such as the head of a snake."""
    if not values:
        return None
    if isinstance(values[0], Real):
        return _checked(Reader("0123"[: len(values)], tuple), values) if len(values) <= 4 else None
    head = reader(values[0], is_state)
    return head and Reader(head.parts, lambda each: head.read(each[0]))


def _shape(value: Any) -> Reader | None:
    if (kind := type(value)) not in _shapes:
        candidates = (_checked(Reader(parts, attrgetter(*parts)), value) for parts in SHAPES)
        _shapes[kind] = next(filter(None, candidates), None)
    return _shapes[kind]


def _fields(value: Any) -> Reader | None:
    def fields_of(record: Any) -> Mapping[Any, Any]:
        if isinstance(record, dict):
            return record
        if hasattr(record, "_asdict"):
            return dict(record._asdict())
        return dict(getattr(record, "__dict__", {}))

    names = [name for name, each in fields_of(value).items() if isinstance(each, Real)]
    if not names:
        return None
    pick = itemgetter(*names[:MOST_PARTS], names[0])  # with two or more, it gives a tuple
    return Reader([*map(str, names[:MOST_PARTS])], lambda record: pick(fields_of(record))[:-1])


def _checked(candidate: Reader, value: Any) -> Reader | None:
    try:
        return candidate if all(isinstance(each, Real) for each in candidate.read(value)) else None
    except Exception:  # it has no such fields
        return None
