"""Does a faulty statement change the play, only the look, or nothing? It is held still to see."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from loopscope.check.played import Played
from loopscope.check.program import SINKS, Program
from loopscope.source.model import CONDITION, ENGINE, LOG, LOOK, TEXT, Statement

Effect = Literal["play", "look", "none"]
"""`none` is for a meter of the frames themselves, such as a count of them or their mean length."""

MOST_RUNS = 8
MOST_RUNS_IF_FAULTY = 2  # once play is known to differ, this only sorts the lines
NEAR = 0.15  # of the frame's time or rate, for a value to be a measure of it
ALL_FRAMES = 0.98


class Effects:
    def __init__(self, program: Program, home: Played) -> None:
        self._program, self._home = program, home
        self._draws = any(ENGINE in program.sinks(each) for each in program.steps)

    def is_plainly_play(self, statement: Statement) -> bool:
        """Its value decides where something is drawn, which needs no experiment."""
        if statement.form in ("count", "odds") or self._is_frame_time(statement):
            return False
        tracks = self._home.tracks(statement.id)
        if tracks and all(track.part == "alpha" for track in tracks):
            return False
        sinks = self._program.sinks(statement)
        return (
            statement.form == "call" or ENGINE in sinks or not (self._draws or sinks - {CONDITION})
        )

    def of(
        self, statements: Sequence[Statement], hold: Callable[[list[list[Statement]]], list[Played]]
    ) -> dict[Statement, Effect]:
        """`hold` plays the game once for each group of statements, without them."""
        effects: dict[Statement, Effect] = {
            each: "none" if self._is_frame_time(each) else "play" for each in statements
        }
        statements = [each for each in statements if effects[each] == "play"]
        doubtful = [each for each in statements if not self.is_plainly_play(each)]
        # Those that are drawn or shown are the likeliest to be harmless, and are tried together.
        shown = [each for each in doubtful if self._is_shown(each)]
        groups = [shown, *([each] for each in doubtful if each not in shown)]
        runs_left = MOST_RUNS if len(doubtful) == len(statements) else MOST_RUNS_IF_FAULTY
        while groups := [group for group in groups if group][:runs_left]:
            runs_left -= len(groups)
            tried, groups = zip(groups, hold(groups), strict=True), []
            for group, held in tried:
                if self._is_harmless(group, held):
                    effects.update((each, self._without_play(each)) for each in group)
                elif len(group) > 1:
                    groups += [group[::2], group[1::2]]
        return effects

    def _is_shown(self, statement: Statement) -> bool:
        """It, or a statement that it sets off, chooses a picture, a colour or some text."""
        program = self._program
        own = program.downstream([statement]) - SINKS
        set_off = [each for each in program.statements.values() if not own.isdisjoint(each.guards)]
        sinks = program.downstream([statement, *set_off])
        return ENGINE not in sinks and not sinks.isdisjoint((LOOK, TEXT, LOG))

    def _is_harmless(self, group: list[Statement], held: Played) -> bool:
        program = self._program
        if held.run.crash or len(held.times) != len(self._home.times):
            return False
        own = program.downstream(group) - SINKS
        changed = [program.statements.get(each) for each in self._home.unlike(held)]
        for statement in (each for each in changed if each and each not in group):
            sinks = program.sinks(statement)
            is_copy = not own.isdisjoint((*statement.reads, *statement.writes))
            is_flag = statement.form == "set" and sinks == {CONDITION}
            is_look = TEXT not in sinks and not sinks.isdisjoint((LOOK, LOG))
            if ENGINE in sinks or not (is_copy or is_flag or is_look):
                return False
        # A timer that had not run out by the end may yet start something.
        return not any(
            not own.isdisjoint(each.guards) and each.id not in self._home.run.first_ran
            for each in program.statements.values()
            if ENGINE in program.sinks(each) or not program.sinks(each)
        )

    def _without_play(self, statement: Statement) -> Effect:
        sinks, changes = self._program.sinks(statement), self._home.changes(statement.id)
        if statement.form in ("count", "odds") or LOOK in sinks or sinks == {CONDITION}:
            return "look"
        counts = np.isin(changes, (0, 1)).all()
        if TEXT in sinks:  # a score, unless it is the number of every frame
            return "none" if counts and changes.mean() > ALL_FRAMES else "play"
        return "none" if counts or LOG in sinks else "look"

    def _is_frame_time(self, statement: Statement) -> bool:
        """A list of frame times or rates, or their mean, as in `fps = 0.9 * fps + 0.1 / dt`."""
        if statement.form == "count":
            return self._program.reads_only_time(statement)
        tracks, fps = self._home.tracks(statement.id), self._home.run.fps
        if statement.form == "add" or not (tracks and self._program.reads_time(statement)):
            return False
        # A jump passes through 60 too, so most of the values have to be near.
        levels = np.percentile(tracks[0].before, (25, 75))
        return any((abs(levels / each - 1) < NEAR).all() for each in (fps, 1 / fps, 1000 / fps))
