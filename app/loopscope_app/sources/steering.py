"""Turns what the controls say into commands for a running game."""

from collections.abc import Iterator

from loopscope import Loop
from loopscope.hosts import protocol
from loopscope.hosts.protocol import Abilities, Command
from loopscope_app.sources.setup import GameSettings, Setup


def commands(before: Setup, after: Setup, game: Abilities) -> Iterator[Command]:
    if after.game and after.game is not before.game:
        policy, values = after.game
        if policy != game.policy:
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
        return GameSettings(game.policy, {**game.values, "frame_cap": cap})
    if wanted and "policy" in game.controls:
        return GameSettings(wanted.name, wanted.values)
    if wanted and now and wanted.name == now.name == game.policy:
        changes = wanted.differences(now)
        rates = _given_as_rates(game, now) & changes.keys()
        if changes.keys() <= game.values.keys() and all(changes[name] for name in rates):
            changes |= {name: 1000 / float(changes[name] or 1) for name in rates}
            return GameSettings(game.policy, {**game.values, **changes})
    return None
