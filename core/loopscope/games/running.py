"""The options for starting a game, and the game once it runs."""

from loopscope.hosts.running import GameOptions, RunningGame

__all__ = ["GameOptions", "RunningGame"]
