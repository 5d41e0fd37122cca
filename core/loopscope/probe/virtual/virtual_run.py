"""One run of the game: lets its frames through as a device would, and times them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ...source.model import Place
from ..clocks import MS
from ..engine import Engine
from ..mirror import Mirror
from ..observer import Observer
from ..pacing import Pacer
from ..signs import CALLED, DISPATCHED, PATCHED, POLLED, TICKED
from ..watch import Watcher
from .clock import SECOND, VirtualClock
from .game_files import GameFiles
from .player import Action, Player
from .randomness import Randomness

# How often a lesser sign must repeat in one frame before it marks the frames.
REPEATS, USUAL_REPEATS = {POLLED: 30, PATCHED: 200}, 1
SIGNS_AT_THE_START = (TICKED, DISPATCHED, CALLED)  # the others come once a frame's work is done
HIGHEST_CAP = 500  # fps; with a higher one the machine is the limit, as it is with none
LEAST_SLEEP = 4 * MS  # in a frame, for a loop's own sleeps to be its cap
TRIAL_FRAMES = 2  # a loop that sleeps out the rest of each frame shows that only if it is let run
SHORTEST_FRAME = 1 * MS
LONGEST_LOADING = 120 * SECOND  # of waiting with no frame
STDOUT = 1


class VirtualRun(Observer):
    clock: VirtualClock

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(VirtualClock(self._after_wait))
        self.active = True
        self.request = request = settings["request"]
        self.cache = Path(settings["cache"])
        """A folder that all the runs of a check share."""
        mirror = Mirror(Path(settings["copy"]))
        self.files = GameFiles(mirror, Path(request["started_in"]), request["installed"])
        self.watcher = Watcher(
            self.files.owns, self.files.place, request["held"], request["described"], self.cache
        )
        self.random = Randomness()
        self.notes: set[str] = set()
        self.player = Player(request["input"], self.notes)
        self.times: list[float] = []
        self.pictures: list[tuple[float, bytes]] = []
        self.engine_name = ""
        self.cap: tuple[Place, float] | None = None
        self.is_stopped = False
        """The clock stands still in this frame."""
        self.at_frame: list[Callable[[], None]] = []
        """What the engines' stand-ins do between two frames."""
        self.finish: Callable[..., None] = sys.exit
        """Ends the run. It may be given a problem that is not the game's fault."""

        self._pacer: Pacer | None = None
        self._origin = self._began_exactly = self._work_done = self._waited_before = 0
        self._cap_place: Place | None = None
        self._beats = self._sleepless = 0
        self._is_costly = False
        self._loops: set[object] = set()

    @property
    def time(self) -> float:
        return (self.clock.exact() - self._origin) / SECOND if self._pacer else 0.0

    @property
    def follows_display(self) -> bool:
        return self.waits_for_display is not False or self.reads_refresh_rate

    @property
    def skips_drawing(self) -> bool:
        return not (self.request["draws"] or self.request["pictures"])

    @property
    def wants_picture(self) -> bool:
        rate = self.request["pictures"]
        return bool(rate) and (
            not self.pictures or int(self.time * rate) > int(self.pictures[-1][0] * rate)
        )

    def due_input(self, size: tuple[int, int]) -> Iterator[Action]:
        return self.player.due(self.time * 1000 if self._pacer else -1, size)

    def beat(self, sign: int, site: object, engine: Engine) -> None:
        site_before = self.signs.site
        if self.signs.begins_frame(sign, site, self.drawn, self._has_gone_silent):
            if site != site_before:
                self.engine_name, self._cap_place = self.engine_name or engine.name, self._caller()
                if site not in self._loops and self.files.adopt_callers():
                    self.finish()  # it was loaded unwatched, and is run again
                self._loops.add(site)
            self._next_frame()

    def pace_if_not_drawn(self) -> None:
        """Here time passes only by waiting, so a frame waits unless the game's own timer has."""
        if not (self.presents and self.waits_for_display and self.rate) or self.is_stopped:
            self.pace()

    def refresh_rate(self, real: float) -> float:
        super().refresh_rate(real)
        return float(self.request["pacing"]["hz"])

    def note_site(self, what: str, function: object = None, **facts: object) -> None:
        if what == "cap" and not (self.cap and self.cap[1] == self.rate):
            self._cap_place = self._caller() or self._cap_place

    def stop(self, error: BaseException | None = None) -> None:
        if error:
            sys.excepthook(type(error), error, error.__traceback__)

    def _caller(self) -> Place | None:
        """For an engine with a loop of its own, the line that set its cap is the one to keep."""
        if self._cap_place and self.signs.sign != TICKED:
            return self._cap_place
        return self.files.caller(sys._getframe())

    def _has_gone_silent(self, sign: int, repeats: int) -> bool:
        return repeats >= REPEATS.get(sign, USUAL_REPEATS)

    def _charge_update(self) -> None:
        self._spend("update_cost")

    def _spend(self, cost: str) -> None:
        if self._pacer and not self.is_stopped and (length := self._pacer.value(cost)):
            if not self._is_costly:
                self._work_done = self.clock.exact()
            self._is_costly = True
            self.clock.spend(length)

    def _wait_for_device(self) -> None:
        clock, pacer = self.clock, self._pacer
        if not self._is_costly:
            self._work_done = clock.exact()
        if pacer is None:
            return
        if self.is_stopped:
            clock.end_stop()
        elif self._device_is_a_limit():
            self._spend("render_cost")
            if not self.has_updated:
                self._spend("update_cost")
            # Drivers queue a frame, so one that the game's own timer made late is not held back.
            waits = self.waits_for_display is not False and self._is_costly
            clock.spend(pacer.next_frame(clock.exact(), waits))
            clock.noise = pacer.value("noise")
        else:
            clock.spend(self._began_exactly + SHORTEST_FRAME - clock.exact())

    def _device_is_a_limit(self) -> bool:
        """At home it is not, for a game that has a cap and does not wait for the display."""
        if self.waits_for_display:
            return True
        if self.reads_refresh_rate and round(self.request["pacing"]["hz"]) == self.rate:
            return not self.request["is_only_a_display"]
        if not self.request["is_home"]:
            return True
        if self.rate:
            return self.rate > HIGHEST_CAP
        may_time_itself = self.clock.is_read and self.signs.sign != TICKED
        return self._sleepless >= (TRIAL_FRAMES if may_time_itself else 1) and not self._has_slept()

    def _has_slept(self) -> bool:
        return self.clock.waited - self._waited_before >= LEAST_SLEEP

    def _next_frame(self) -> None:
        self.pace_if_not_drawn()
        clock, is_first = self.clock, self._pacer is None
        starts_frame = self.signs.sign in SIGNS_AT_THE_START
        if is_first:
            self._begin()
        if not (is_first and starts_frame):
            self._end_frame(self._began_exactly if starts_frame else self._work_done)
        if not self.is_stopped:
            self._sleepless = 0 if self._has_slept() else self._sleepless + 1
        if self.rate and self._cap_place:
            self.cap = self._cap_place, float(self.rate)
        self._beats += 1
        if stops := self.request["stops"]:
            self.is_stopped = self._beats % (stops["every"] + stops["frames"]) >= stops["every"]
        now = clock.now()
        self.delta, self.began = 0 if is_first else now - self.began, now
        self._began_exactly, self._waited_before = clock.exact(), clock.waited
        self.updates, self.player.fresh = [], []
        self.drawn = self._paced = self._is_costly = False
        clock.begin_frame(stops["seconds"] * SECOND if self.is_stopped else 0)
        for call in self.at_frame:
            call()

    def _begin(self) -> None:
        # Printing is kept only to say why a game never began.
        os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)
        self._origin = self._began_exactly = self._work_done = self.clock.exact()
        self._pacer = Pacer(self.request["pacing"], self._origin)
        self.clock.grain = self._pacer.grain
        if self.request["seed"]:
            self.random.reseed(str(self.request["seed"]))

    def _end_frame(self, reached: int) -> None:
        """`reached` is the time that the game's state is at."""
        seconds = (reached - self._origin) / SECOND
        # When one loop takes over from another, both may mark the same moment.
        if not self.times or seconds - self.times[-1] > SHORTEST_FRAME / SECOND / 10:
            self.times.append(seconds if self.times else 0.0)
            self.watcher.end_frame()
        if self.time > self.request["seconds"]:
            self.finish()

    def _after_wait(self) -> None:
        """A game may stop giving frames, as one that waits for a key does."""
        is_long_over = self.time > self.request["seconds"] + 1
        if is_long_over or (self._pacer is None and self.clock.exact() > LONGEST_LOADING):
            self.finish()
