"""Picks the kind of game that a GAME argument names."""

from dataclasses import replace
from pathlib import Path

from loopscope.check.runs import Game
from loopscope.errors import LoopscopeError
from loopscope.hosts.browser.check.game import BrowserGame
from loopscope.hosts.python.virtual import PythonGame
from loopscope.hosts.target import CommandTarget, GameWords, Target, parse_target, script_target


def open_game(game: Target | GameWords, cwd: Path | None) -> Game:
    target = parse_target(game)
    if not isinstance(target, CommandTarget):
        return BrowserGame(target)
    if len(target.words) == 1 and target.words[0].endswith(".py"):
        script = Path(cwd or target.folder or "", target.words[0])
        if not script.is_file():
            raise LoopscopeError(f"{script}: there is no such file")
        return PythonGame(script_target(script))
    return PythonGame(replace(target, folder=cwd or target.folder))
