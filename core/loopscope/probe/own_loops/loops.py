"""Follows and steers a game's own accumulator, or lends one to a step that runs once a frame.

Times are in milliseconds, except those that pass to and from the game, which are in its own unit.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..clocks import MS
from ..engine import Engine
from ..observer import Observer, Update
from ..places import own_file
from .hooks import Facts

NO_CLAMP, NO_CAP = 1e6, 100_000  # the highest that those settings can be
BORROWED = {"delta": 1000 / 60, "max_frame_delta": 250.0, "max_updates": 5}
LONGEST_IN_SECONDS = 0.5  # a step under this is in seconds, as no game steps at 2,000 Hz
LONGEST_CLAMP_IN_SECONDS = 10
STEPS = (0.1, 250)  # anything slower is a timer
TRIAL_FRAMES = 4  # a place must run once in each of these, and then it is offered
GAINS = (0.1, 3)  # shares of the clock that a buffer of time gains; a clamp may take much of it
STOPPED = 1000 * MS  # without a call, after which another place may take over
CAPPED = 1  # the tape's `stop`
NO_LOOP = (
    "No accumulator was found in the game, and no step(dt) or update(dt) that runs once a frame."
)


class Site:
    """One place that has hooks. Its methods are called by the game."""

    def __init__(self, loops: OwnLoops, filename: str, facts: Facts) -> None:
        self.filename, self.facts = filename, facts
        self.own: dict[str, Any] = {
            "delta": 0.0,
            "max_frame_delta": NO_CLAMP,
            "max_updates": NO_CAP,
        }
        self.chosen: dict[str, Any] = {}
        self.is_borrowed = False
        self.frame = self.frames_in_a_row = 0
        """When the last frame in which it ran began, and how many it has run once in."""
        self._loops, self._observer = loops, loops.observer
        self._unit = 1.0
        self._left = self._gained = self._passed = 0.0
        self._columns: dict[str, float] = {}
        self._updates = self._update_began = 0
        self._is_followed = self._is_capped = self._has_varied = False
        self._given: object = None

    @property
    def settings(self) -> dict[str, Any]:
        return {**self.own, **self.chosen}

    def step(self, own: Any) -> Any:
        return self.chosen["delta"] / self._unit if "delta" in self.chosen else own

    def clamp(self, own: Any) -> Any:
        """The game's own gives way to ours."""
        if own < math.inf:
            unit = 1000 if own < LONGEST_CLAMP_IN_SECONDS else 1
            self.own["max_frame_delta"] = min(float(own * unit), NO_CLAMP)
        return math.inf if "max_frame_delta" in self.chosen else own

    def cap(self, own: Any) -> Any:
        self.own["max_updates"] = max(int(min(own, NO_CAP)), 1)
        return math.inf if "max_updates" in self.chosen else own

    def begin(self, buffer: float, step: float) -> float:
        """The frame's time is in the buffer. Returns how much of it to drop."""
        self._is_followed = False
        if not (isinstance(buffer, (int, float)) and self._runs_once(step)):
            return 0
        if "delta" not in self.chosen:
            self._unit = 1000 if step < LONGEST_IN_SECONDS else 1
            self.own["delta"] = float(step * self._unit)
        gained = buffer * self._unit - self._left
        if self.frames_in_a_row > 1:
            self._gained, self._passed = self._gained + gained, self._passed + self._delta
        is_time = GAINS[0] * self._passed < self._gained < GAINS[1] * self._passed
        is_step = STEPS[0] <= self.own["delta"] <= STEPS[1]
        self._is_followed = self._loops.offer(self, is_time and is_step)
        lost = self._begin_frame(gained) if self._is_followed else 0
        return lost / self._unit if lost else 0  # a buffer of whole numbers stays one

    def admit(self) -> bool:
        """Whether the update that is due may run."""
        if not self._is_followed:
            return True
        self._end_update()
        self._is_capped = self._updates >= self.chosen.get("max_updates", math.inf)
        if not self._is_capped:
            self._update_began = self._observer.begin_update()
            self._observer.note_site("step")
        return not self._is_capped

    def end(self, buffer: float) -> float:
        """The updates are over. Returns how much of the buffer to drop."""
        if not isinstance(buffer, (int, float)):
            return 0
        if not self._is_followed:
            self._left = buffer * self._unit
            return 0
        self._end_update()
        lost = self._end_frame(buffer * self._unit)
        return lost / self._unit if lost else 0

    def steps(self, given: Any) -> Iterable[Any]:
        """What to pass to each call in this frame."""
        if not self._runs_once(given):
            return (given,)
        self._has_varied |= self.frames_in_a_row > 1 and given != self._given
        self._given = given
        if not self.is_borrowed:
            self._unit = 1000 if given < LONGEST_IN_SECONDS else 1
            self._loops.offer(self, given * self._unit <= STEPS[1])
            return (given,)
        return self._borrowed_steps(given * self._unit if self._has_varied else self._delta)

    def borrow(self, is_on: bool) -> None:
        self.is_borrowed, self.own, self.chosen, self._left = is_on, dict(BORROWED), {}, 0.0

    def choose(self, settings: dict[str, Any]) -> None:
        before = self.step(self.own["delta"] / self._unit)
        chosen = {**self.chosen, **{name: settings[name] for name in self.own.keys() & settings}}
        self.chosen = {name: value for name, value in chosen.items() if value != self.own[name]}
        after, name = self.step(self.own["delta"] / self._unit), self.facts.step_name
        for module in list(sys.modules.values()) if name and after != before else ():
            names = getattr(module, "__dict__", {})
            value = names.get(name)
            is_the_step = isinstance(value, (int, float)) and math.isclose(value, before)
            if is_the_step and own_file(str(names.get("__file__") or "<none>")):
                names[name] = after

    @property
    def _delta(self) -> float:
        return self._observer.delta / MS

    @property
    def _game_step(self) -> float:
        return float((self.settings if self.facts.uses_step else self.own)["delta"])

    def _runs_once(self, step: Any) -> bool:
        """Not if it runs for each sprite, or inside an update that is followed already."""
        observer = self._observer
        if (
            not isinstance(step, (int, float))
            or step < 0
            or observer.updating
            or not observer.began
        ):
            return False
        is_again, self.frame = self.frame == observer.began, observer.began
        self.frames_in_a_row = -TRIAL_FRAMES if is_again else self.frames_in_a_row + 1
        return not is_again

    def _borrowed_steps(self, elapsed: float) -> Iterator[float]:
        settings = self.settings
        buffer, step = self._left + elapsed - self._begin_frame(elapsed), settings["delta"]
        while buffer >= step and self._updates < settings["max_updates"]:
            with Update(self._observer, self, step):
                yield step / self._unit
            buffer, self._updates = buffer - step, self._updates + 1
        self._is_capped = buffer >= step
        self._end_frame(buffer)

    def _begin_frame(self, gained: float) -> float:
        """Returns the time that our clamp takes."""
        settings, facts = self.settings, self.facts
        model = {"keep_backlog": facts.keeps_backlog, "interpolate": facts.interpolates}
        self._observer.name_loop("accumulator", {**settings, **model})
        self._updates, self._is_capped = 0, False
        clamp = settings["max_frame_delta"]
        self._columns = {"threshold": settings["delta"]}
        if self._delta > clamp:
            self._columns.update(accepted=clamp, lost_long=self._delta - clamp)
        is_ours = self.is_borrowed or "max_frame_delta" in self.chosen
        return max(gained - clamp, 0.0) if is_ours else 0.0

    def _end_update(self) -> None:
        """A pass that only meets the game's own cap is no update."""
        began, self._update_began = self._update_began, 0
        if began and self._updates < self.settings["max_updates"]:
            self._updates += 1
            self._observer.end_update(began, self, self._game_step)
        elif began:
            self._observer.updating = False

    def _end_frame(self, buffer: float) -> float:
        """Returns the time that our cap takes."""
        lost = buffer if self._is_capped and not self.facts.keeps_backlog else 0.0
        self._left = buffer - lost
        if self._is_capped:
            self._columns.update(stop=CAPPED, lost_cap=lost)
        self._loops.note_columns({**self._columns, "time_buffer": self._left})
        return lost


class OwnLoops(Engine):
    def __init__(
        self, observer: Observer, note_columns: Callable[[dict[str, float]], None]
    ) -> None:
        super().__init__("")
        self.observer, self.note_columns = observer, note_columns
        self.sites: list[Site] = []
        self._site: Site | None = None

    def add(self, filename: str, facts: Facts) -> int:
        self.sites.append(Site(self, filename, facts))
        return len(self.sites) - 1

    def offer(self, site: Site, is_fit: bool) -> bool:
        """A place has run. Returns whether it is the one that stands for the game's loop."""
        now = self._site
        if site is not now and is_fit and site.frames_in_a_row >= TRIAL_FRAMES:
            is_idle = now is None or self.observer.began - now.frame > STOPPED
            is_free = now is not None and not (now.chosen or now.is_borrowed)
            if is_idle or (now and is_free and _rank(site) > _rank(now)):
                self._site = site
        return site is self._site

    def settings(self) -> dict[str, Any]:
        site = self._site
        is_steered = site is not None and (site.facts.is_accumulator or site.is_borrowed)
        self.policy = "accumulator" if is_steered else None
        return site.settings if site and is_steered else {}

    def change(self, settings: dict[str, Any], policy: str | None) -> None:
        if self._site and self.settings():
            self._site.choose(settings)

    def restore(self, settings: dict[str, Any], policy: str | None) -> None:
        for site in self.sites:
            site.choose(site.own)
        self.borrow(False)

    def borrow(self, is_on: bool) -> None:
        site = self._site
        if site and not site.facts.is_accumulator and site.is_borrowed != is_on:
            site.borrow(is_on)

    def describe(self, abilities: dict[str, Any]) -> None:
        if site := self._site:
            abilities["loop_site"] = f"{own_file(site.filename)}:{site.facts.line}"
            abilities["borrowed"] = site.is_borrowed
            abilities["controls"] += [] if site.facts.is_accumulator else ["borrow"]
        elif not abilities["policy"]:
            abilities["cannot"]["loop"] = NO_LOOP


def _rank(site: Site) -> tuple[bool, bool, float, bool]:
    """Of two accumulators, the one with the shorter step is more likely to be the simulation."""
    facts = site.facts
    is_once = site.frames_in_a_row > 0
    return (
        is_once,
        facts.is_accumulator,
        -site.own["delta"] * facts.is_accumulator,
        facts.is_physics,
    )
