"""Picks the kind of game that a GAME argument names."""

from dataclasses import replace
from pathlib import Path

from loopscope.errors import LoopscopeError
from loopscope.hosts.python.virtual import PythonGame
from loopscope.hosts.runs import Game
from loopscope.hosts.target import CommandTarget, GameWords, Target, parse_target, script_target


def open_game(
    game: Target | GameWords, cwd: Path | None, network: bool = False, source: Path | None = None
) -> Game:
    """`source` is the folder behind a URL."""
    target = parse_target(game)
    if not isinstance(target, CommandTarget):
        from loopscope.hosts.browser.virtual.game import BrowserGame

        return BrowserGame(target, network, source)
    if len(target.words) == 1 and target.words[0].endswith(".py"):
        script = Path(cwd or target.folder or "", target.words[0])
        if not script.is_file():
            raise LoopscopeError(f"{script}: there is no such file")
        return PythonGame(script_target(script), network)
    return PythonGame(replace(target, folder=cwd or target.folder), network)
