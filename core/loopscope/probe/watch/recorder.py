"""Keeps what each watched statement writes, frame by frame, for a few objects at a time."""

from __future__ import annotations

import weakref
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from .numbers import LENGTH, PLAIN, Reader, engine_reader, physics_space, reader

OWNERS_A_FRAME = 6
OWNERS_A_FRAME_OF_A_SET = 3
MOST_OWNERS = 300  # for one statement in a run
MISSES_A_FRAME = 3  # values that hold no number, before a statement is left until the next frame
MOST_PASSES = 3000  # in one frame; such a statement is part of a calculation, and slow to watch
MOST_BUTTONS = 24
SMALLEST_BUTTON = 12  # pixels

# As good as `id`, which would call every audit hook.
identity = object.__hash__


class Recorder:
    def __init__(self) -> None:
        self.frame = 0
        self.changes = 0
        """Counts the writes that changed something, to tell whether a call made any."""
        self.sites: list[Site] = []
        self.open: list[bool] = []
        """For each site, whether it takes on another object in this frame."""
        self.followed: list[dict[int, dict[Any, Follower]]] = []
        """For each site, its followers by their object's id and their index in it."""
        self.touched: list[Site] = []
        self.buttons: dict[tuple[int, int], int] = {}
        """The frame in which each was first tested."""

    def builtins(self) -> dict[str, object]:
        """The names that watched source uses."""
        return {
            "_loopscope_sites": self.sites,
            "_loopscope_open": self.open,
            "_loopscope_followed": self.followed,
            "_loopscope_id": identity,
            "_loopscope_loading": lambda: not self.frame,
            "_loopscope_button": self._note_button,
        }

    def add(self, id: str, form: str, is_uncertain: bool, terms: Sequence[str]) -> None:
        self.open.append(True)
        self.followed.append({})
        self.sites.append(Site(self, len(self.sites), id, form, is_uncertain, terms))

    def end_frame(self) -> None:
        self.frame += 1
        touched, self.touched = self.touched, []
        for site in touched:
            site.end_frame()

    def _note_button(self, result: Any, middle: Callable[[], Any] | None = None) -> Any:
        """`result` is a rectangle, or the outcome of a test on the range around `middle`."""
        if len(self.buttons) < MOST_BUTTONS:
            with suppress(Exception):  # it is no rectangle after all
                if middle or min(result.width, result.height) >= SMALLEST_BUTTON:
                    x, y = middle() if middle else result.center
                    self.buttons.setdefault((int(x), int(y)), self.frame)
        return result


class Site:
    """One watched statement."""

    def __init__(
        self,
        recorder: Recorder,
        index: int,
        id: str,
        form: str,
        is_uncertain: bool,
        terms: Sequence[str],
    ) -> None:
        self.id, self.form, self.terms = id, form, terms
        self.first_ran: int | None = None
        self.followers: list[Follower] = []
        self.is_uncertain = is_uncertain
        """A call that may be to a method of the game's own."""
        self._recorder, self._index = recorder, index
        self._followed = recorder.followed[index]
        self._room = OWNERS_A_FRAME_OF_A_SET if form == "set" else OWNERS_A_FRAME
        self._owners = self._misses = self._passes = 0

    def before(self, owner: Any, key: Any, value: Any) -> Follower | None:
        follower = self._follower(owner, key, value)
        return follower.before(value) if follower else None

    def count(self, result: Any, owner: Any, terms: Callable[[], Any], is_reversed: bool) -> Any:
        """Notes one pass of an expression, and hands on its result."""
        is_wanted = self._recorder.open[self._index] or identity(owner) in self._followed
        if is_wanted and isinstance(follower := self._follower(owner, None, None), Passes):
            follower.count(terms)
        return not result if is_reversed and self._recorder.frame else result

    def end_frame(self) -> None:
        if self._passes > MOST_PASSES and self._recorder.frame > 1:
            self._room = 0
            self.followers.clear()
            self._followed.clear()
        has_room = self._owners < self._room and len(self.followers) < MOST_OWNERS
        self._recorder.open[self._index] = has_room
        self._owners = self._misses = self._passes = 0
        if not has_room and self._room:
            self._recorder.touched.append(self)  # its objects may be gone by the next frame
            self._passes = 1

    def _follower(self, owner: Any, key: Any, value: Any) -> Follower | None:
        recorder = self._recorder
        if not self._passes:
            recorder.touched.append(self)
            if self.first_ran is None:
                self.first_ran = recorder.frame
        self._passes += 1
        if not recorder.frame:
            recorder.open[self._index] = False
            return None
        follower = self._followed.get(identity(owner), {}).get(key)
        if follower is None or follower.owner() is not owner:
            follower = self._adopted(owner, key, value) if recorder.open[self._index] else None
        if follower and follower.frame != recorder.frame:
            self._owners += 1
            if self._owners >= self._room:
                recorder.open[self._index] = False
        return follower

    def _adopted(self, owner: Any, key: Any, value: Any) -> Follower | None:
        follower = self._new_follower(value)
        if follower is None:
            self._misses += 1
            self._recorder.open[self._index] = self._misses < MISSES_A_FRAME
            return None
        try:
            # Kept alive, a sprite would stay on the screen.
            follower.owner = weakref.ref(owner)
        except TypeError:
            follower.owner = lambda: owner
        self._followed.setdefault(identity(owner), {})[key] = follower
        self.followers.append(follower)
        return follower

    def _new_follower(self, value: Any) -> Follower | None:
        recorder = self._recorder
        if self.form in ("odds", "count"):
            if value is None:
                return Passes(recorder, Reader(("", *self.terms), PLAIN.read))
            return Additions(recorder, LENGTH) if hasattr(type(value), "__len__") else None
        if self.form != "call":
            found = reader(value, is_state=self.form != "set")
            return Follower(recorder, found) if found else None
        if physics_space(value) is not None:
            return PhysicsClock(recorder, PLAIN)
        found = engine_reader(value)
        return LibraryCall(recorder, found) if found else None


class Follower:
    """What one statement does to one object. A row has the frame, each part, and each change."""

    role = "state"

    def __init__(self, recorder: Recorder, numbers: Reader) -> None:
        self.parts, self._read = numbers
        self.owner: Callable[[], Any] = type(None)
        self.frame = -1
        self.rows = array("d")
        self.has_changed = False
        self._recorder = recorder
        self._before: Sequence[float] = ()

    def before(self, value: Any) -> Follower:
        self._before = self._read(value)
        return self

    def after(self, value: Any) -> None:
        changes = [float(new) - float(old) for new, old in zip(self._read(value), self._before)]
        self._note(self._before, changes)
        self._recorder.changes += any(changes)

    def _note(self, before: Sequence[float], changes: Sequence[float]) -> None:
        rows, frame = self.rows, self._recorder.frame
        if len(changes) != len(self.parts):
            return
        self.has_changed = self.has_changed or any(changes)
        if frame != self.frame:
            rows.extend(array("d", (frame, *before, *changes)))
            self.frame = frame
        else:
            for index, change in enumerate(changes, -len(changes)):
                rows[index] += change


class LibraryCall(Follower):
    """If the call leads back into the game's own statements, they answer for the change."""

    def before(self, value: Any) -> Follower:
        self._changes = self._recorder.changes
        return super().before(value)

    def after(self, value: Any) -> None:
        if self._recorder.changes == self._changes:
            super().after(value)


class PhysicsClock(Follower):
    role = "clock"
    _seconds = 0.0

    def before(self, value: Any) -> Follower:
        return self

    def after(self, value: Any) -> None:
        space = physics_space(value)
        # A method of the game's own may hold a space too, and its own line steps it.
        if space is value or type(value).__module__.startswith("arcade"):
            self._note((self._seconds,), (space.current_time_step,))
            self._seconds += space.current_time_step


class Additions(Follower):
    """A list of a fixed length gets no longer, so each addition counts as one."""

    _ends: tuple[Any, ...] = ()

    def before(self, value: Any) -> Follower:
        """A list that has lost what was last added is made anew each time, and counts as empty."""
        if self.frame != self._recorder.frame:
            is_kept = not {*map(identity, self._ends)}.isdisjoint(map(identity, value))
            self._before = (len(value) if is_kept else 0,)
        return self

    def after(self, value: Any) -> None:
        self._ends = (value[0], value[-1])
        self._note(self._before, (1.0,))


class Passes(Follower):
    """Counts the passes of an expression. Its other parts are the terms of a random condition."""

    _count = 0.0

    def count(self, terms: Callable[[], Any]) -> None:
        values = [float("nan")] * (len(self.parts) - 1)
        if self.frame != self._recorder.frame:
            with suppress(Exception):  # a term does not exist on this path
                values = list(_numbers(terms()))
        self._note((self._count, *values), (1.0, *[0.0] * len(values)))
        self._count += 1


def _numbers(values: Sequence[Any]) -> Iterator[float]:
    return (float(each) if isinstance(each, (int, float)) else float("nan") for each in values)
