"""Turns what the controls say into commands for a running game."""

from collections.abc import Iterator, Mapping

from loopscope import Loop, Tape
from loopscope.hosts import protocol
from loopscope.hosts.protocol import Abilities, Command
from loopscope.loops.settings import Value
from loopscope_app.sources.setup import GameSettings, Setup

FRAMES_TO_ACT = 2  # a change reaches a process within these


class Carried:
    """Settings for a game that cannot take them yet: a new run, or one that is changing its loop.

    `own` is what the game itself had. Where that has changed, the user has edited the game, and
    the edit wins over the slider.
    """

    def __init__(self, settings: GameSettings, own: Mapping[str, Value]) -> None:
        self._policy, self._values, self._borrow = (
            settings.policy,
            dict(settings.values),
            settings.borrowed,
        )
        self._own = own

    def commands(self, game: Abilities) -> Iterator[Command]:
        """Those that this game can now take. Each comes only once."""
        if self._borrow and "borrow" in game.controls:
            self._borrow = False
            yield protocol.Borrow(True)
        if self._values and "policy" in game.controls and self._policy not in (None, game.policy):
            values, self._values = self._values, {}
            yield protocol.SetLoop(values, self._policy)
        changed = {}
        for name in self._values.keys() & game.values.keys():
            value, now = self._values.pop(name), game.values[name]
            unedited = self._own[name] == now if name in self._own else game.borrowed
            if unedited and value != now:
                changed[name] = value
        if changed:
            yield protocol.SetLoop(changed)


def last_change(tape: Tape) -> int:
    """The frame from which the settings and the device have been as they are at the end."""
    borrowing = [protocol.describe(protocol.Borrow(on), Abilities()) for on in (True, False)]
    events = tape.track("setting")
    frames = [e.frame for e in events if "=" in e.text or "device" in e.data or e.text in borrowing]
    return max(frames) + FRAMES_TO_ACT if frames else 0


def commands(before: Setup, after: Setup, game: Abilities) -> Iterator[Command]:
    if after.game and after.game is not before.game:
        policy, values, borrowed = after.game
        if borrowed != game.borrowed:
            yield protocol.Borrow(borrowed)
        elif policy != game.policy:
            yield protocol.SetLoop(dict(values), policy)
        elif changed := {n: value for n, value in values.items() if value != game.values.get(n)}:
            yield protocol.SetLoop(changed)
    if (device := after.imposed_device) != before.imposed_device:
        yield protocol.SetDevice.of(device)
    if after.slow_motion != before.slow_motion:
        yield protocol.SlowMotion(after.slow_motion)


def with_settings(game: Abilities, loop: Loop) -> Loop:
    """The loop of a game's tape, with the settings that the game has now."""
    rates = _given_as_rates(game, loop) if loop.name == game.policy else set()
    return loop.replace(**{name: 1000 / float(game.values[name] or 1) for name in rates})


def _given_as_rates(game: Abilities, loop: Loop) -> set[str]:
    """Arcade's timers, which its controls give in Hz and its policy in milliseconds."""
    shared = game.settings.keys() & loop.declared.keys()
    return {n for n in shared if (game.settings[n].unit, loop.declared[n].unit) == ("Hz", "ms")}


def settings_for(
    game: Abilities, now: Loop | None, wanted: Loop | None, cap: float | None
) -> GameSettings | None:
    """The game's settings for a frame cap or else a loop, if all that they need can be reached."""
    if "settings" not in game.controls:
        return None
    if cap and "frame_cap" in game.values:
        return GameSettings.of(game, frame_cap=cap)
    if wanted and "policy" in game.controls:
        return GameSettings(wanted.name, wanted.values, game.borrowed)
    if wanted and now and wanted.name == now.name == game.policy:
        changes = wanted.differences(now)
        rates = _given_as_rates(game, now) & changes.keys()
        if changes.keys() <= game.values.keys() and all(changes[name] for name in rates):
            changes |= {name: 1000 / float(changes[name] or 1) for name in rates}
            return GameSettings.of(game, **changes)
    return None
