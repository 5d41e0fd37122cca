"""Obeys the window's commands, between two frames.

Pause, step and slow motion are one thing: the game is held, and its clocks with it. So a game
that counts frames and one that reads a clock slow down alike, and neither can tell.
"""

from __future__ import annotations

from time import perf_counter_ns, sleep
from typing import Any

from .clocks import MS
from .engine import Engine
from .pacing import Pacer
from .places import game_folder
from .stopwatch import DEVICE_WAIT, DEVICE_WORK, HELD
from .taping import Taping

LISTEN_EVERY = 5 * MS  # while the game is held
ALWAYS = ("device", "hitch", "pause", "slow_motion", "breakpoints")
NO_LOSS = 1e-6  # ms


class Steering:
    def __init__(self, observer: Taping) -> None:
        self.signalled = False
        self.pacer: Pacer | None = None
        self.speed = 1.0
        self._observer = observer
        self._commands: list[dict[str, Any]] = []
        self._hitch = 0
        self._paused = self._halted = self._stepping = False
        self._breakpoints: dict[str, Any] = {}
        self._wording: dict[str, str] = {}
        self._reason = self._imposed = ""
        self._tested = 0
        self._abilities: dict[str, object] = {}
        self._own_settings: list[tuple[Engine, dict[str, Any], str | None]] = []

    def listen(self) -> None:
        """Take in commands. The sampler does this too, for a game that hangs."""
        for command in self._observer.link.receive():
            if command["type"] == "exit":
                self._observer.deadline = 0
            self.signalled = self.signalled or command["type"] == "signalled"
            self._commands.append(command)

    def between_frames(self, delta: int) -> bool:
        """Obey, and hold the game for as long as it should be. Returns whether it was held."""
        self.listen()
        if self._breakpoints:
            self._test_breakpoints()
        if not (self._commands or self._paused or self.speed < 1):
            return False
        observer = self._observer
        observer.clock.hold()
        phase = observer.stopwatch.switch(HELD)
        began, self._stepping = perf_counter_ns(), False
        try:
            self._hold(began, delta)
        finally:
            observer.clock.release()
            observer.stopwatch.switch(phase)
            for engine in observer.engines:
                engine.after_hold(perf_counter_ns() - began)
        return True

    def pace(self, updated: bool) -> None:
        """Make the frame that is ready take as long as it would on the device."""
        observer, pacer = self._observer, self.pacer
        if self._hitch:
            self._wait(DEVICE_WORK, self._hitch)
            self._hitch = 0
        if pacer:
            unseen_update = 0 if updated else pacer.value("update_cost")
            self._wait(DEVICE_WORK, pacer.value("render_cost") + unseen_update)
            waits = observer.waits_for_display is not False
            self._wait(DEVICE_WAIT, pacer.next_frame(observer.clock.exact(), waits))
            observer.clock.noise = pacer.value("noise")

    def charge_update(self) -> None:
        if self.pacer:
            self._wait(DEVICE_WORK, self.pacer.value("update_cost"))

    def review(self) -> None:
        """Now and then: say what can be steered, and let go if nobody is there to do it."""
        observer = self._observer
        in_force = self.pacer or self.speed < 1 or self._breakpoints or self._own_settings
        if in_force and not observer.link.connected:
            self.release()
        abilities = self._describe()
        if abilities != self._abilities:
            self._abilities = abilities
            observer.link.report("abilities", **abilities)

    def remark(self) -> None:
        """A new tape must say, too, what is imposed on the game."""
        if self.pacer or self.speed < 1:
            self._mark(self._imposed, device=True)

    def release(self) -> None:
        self._paused, self._breakpoints = False, {}
        if changed := self._own_settings:
            self._own_settings = []
            for engine, settings, policy in changed:
                engine.restore(settings, policy)
            self._mark("its own settings", device=False)
        if self.pacer or self.speed < 1:
            self.speed = 1.0
            self._impose(None)
            self._mark("its own machine, at full speed", device=True)

    def _hold(self, began: int, delta: int) -> None:
        observer = self._observer
        while True:
            while self._commands and not self._stepping:
                self._obey(self._commands.pop(0))
            if self._stepping or observer.is_due():
                return
            if self._paused:
                self._announce_halt()
                left = float(LISTEN_EVERY)
            elif (left := began + delta * (1 / self.speed - 1) - perf_counter_ns()) <= 0:
                break
            sleep(min(left, LISTEN_EVERY) / 1e9)
            closing = self._paused and any(engine.is_closing() for engine in observer.engines)
            if closing or not observer.link.connected:
                self.release()
            self.listen()
        self._announce_running()

    def _announce_halt(self) -> None:
        if not self._halted:
            self._halted = True
            self._observer.flush()
            self._observer.link.report("halted", reason=self._reason)
            self._reason = ""

    def _announce_running(self) -> None:
        if self._halted:
            self._halted = False
            self._observer.link.report("resumed")

    def _obey(self, command: dict[str, Any]) -> None:
        kind, text = command["type"], command.get("text", "")
        if kind == "loop":
            self._change(command["settings"], command["policy"])
        elif kind == "borrow":
            self._change({}, None)
            for engine in self._observer.engines:
                engine.borrow(command["on"])
            self.review()
        elif kind == "device":
            self._impose(command["pacing"])
        elif kind == "slow_motion":
            self.speed = command["speed"]
        elif kind == "hitch":
            self._hitch += round(command["ms"] * MS)
        elif kind == "pause":
            text = "" if self._paused else text
            self._paused = True
        elif kind == "resume":
            self._paused = False
            self._announce_running()
        elif kind == "step":
            self._stepping, self._paused, self._halted = self._paused, True, False
        elif kind == "breakpoints":
            self._breakpoints, self._wording = command["breakpoints"], command["wording"]
            self._tested = self._observer.tape.frame
        elif kind == "release":
            self.release()
        if text:
            self._mark(text, kind in ("device", "slow_motion"), command.get("data"))

    def _change(self, settings: dict[str, Any], policy: str | None) -> None:
        engines = self._observer.engines
        own = [(engine, engine.settings(), engine.policy) for engine in engines]
        self._own_settings = self._own_settings or own
        for engine in engines:
            engine.change(settings, policy)
        self.review()

    def _impose(self, pacing: dict[str, Any] | None) -> None:
        clock = self._observer.clock
        self.pacer = Pacer(pacing, clock.exact()) if pacing else None
        clock.noise, clock.grain = 0, self.pacer.grain if self.pacer else 0

    def _mark(self, text: str, device: bool, data: dict[str, Any] | None = None) -> None:
        imposed = self.pacer is not None or self.speed < 1
        if device:
            self._imposed = text
        marks = {**(data or {}), **({"device": imposed} if device else {})}
        self._observer.tape.event("setting", marks, text)

    def _wait(self, phase: int, nanoseconds: int) -> None:
        before = self._observer.stopwatch.switch(phase)
        try:
            self._observer.clock.wait(nanoseconds)
        finally:
            self._observer.stopwatch.switch(before)

    def _test_breakpoints(self) -> None:
        tape, limits = self._observer.tape, self._breakpoints
        if tape.frame == self._tested or not (frame := tape.last_frame()):
            return
        self._tested = tape.frame
        hits = {
            "longer_than": frame.delta > (limits["longer_than"] or 0),
            "updates_at_least": frame.updates >= (limits["updates_at_least"] or 0),
            "no_update": frame.updates == 0,
            "defers": frame.deferred > 0,
            "loses_time": frame.lost > NO_LOSS,
        }
        for name, words in self._wording.items():
            if hits[name] and name in tape.testable:
                self._paused, self._reason = True, words
                return

    def _describe(self) -> dict[str, Any]:
        observer = self._observer
        values: dict[str, object] = {}
        cannot: dict[str, str] = {}
        policy, any_policy = None, False
        for engine in observer.engines:
            values.update(engine.settings())
            cannot.update(engine.cannot)
            policy, any_policy = engine.policy or policy, any_policy or engine.takes_any_policy
        controls = [*(["settings"] if values else []), *(["policy"] if any_policy else []), *ALWAYS]
        cannot.setdefault("settings", "This game's loop has no setting that can be reached.")
        cannot.setdefault("policy", "Only a game on Loopscope's Runner can change its policy.")
        abilities = {
            "engine": observer.engine_name,
            "controls": controls if observer.options.live else [],
            "values": values,
            "policy": policy,
            "breakpoints": observer.tape.testable,
            "cannot": {name: why for name, why in cannot.items() if name not in controls},
            "follows_display": observer.waits_for_display is not False,
            "folder": str(game_folder()),
        }
        for engine in observer.engines:
            engine.describe(abilities)
        return abilities
