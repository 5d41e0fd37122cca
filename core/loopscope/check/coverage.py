"""How much of the game a check has seen, which decides whether "same" is earned."""

import numpy as np

from loopscope.check import inputs
from loopscope.check.measures import REACTION
from loopscope.check.trials import Trials
from loopscope.source.model import LOG, TEXT, Statement

TRAVELS = 5.0  # times its usual step, for a copied value to be moving and not only wavering
FEWEST_MOVING_FRAMES = 5
FEWEST_RAN = 0.1  # of the game's moving statements; a large game runs a fifth of them in play


class Coverage:
    def __init__(self, trials: Trials) -> None:
        self._trials, self._program = trials, trials.program
        self.moved = [each for each in self._program.statements.values() if self._moves(each)]
        runs = [trials.stopped, *trials.by_device.values()]
        changed = {each for played in runs for each in played.moved}
        # One that ran on text or on pictures has no track, and nothing to check.
        no_numbers = {s for played in runs for s in played.run.first_ran if not played.tracks(s)}
        self.unchecked = [
            each
            for each in self._program.steps
            if each.id not in changed | no_numbers and self._could_move(each)
        ]

    @property
    def suspicious(self) -> list[Statement]:
        """The unchecked statements that take no notice of time, and change what may be drawn."""
        program = self._program
        return [
            each
            for each in self.unchecked
            if not program.reads_time(each)
            and (program.is_position(each) or not program.sinks(each))
        ]

    @property
    def is_still_at_a_menu(self) -> bool:
        """A title screen may have an animation that agrees everywhere, with the game behind it."""
        trials = self._trials
        listens = trials.home.run.buttons or any(map(inputs.may_play, self._program.keys))
        if not (trials.is_input_a_guess and listens):
            return False
        steps = [each for each in self.moved if each.form != "set"]
        if len(steps) < FEWEST_RAN * (len(steps) + len(self.unchecked)):
            return True
        most_is_unseen = len(self.unchecked) + bool(trials.home.run.buttons) > max(len(steps), 1)
        return most_is_unseen and not any(map(self._responds, steps))

    def _could_move(self, statement: Statement) -> bool:
        sinks = self._program.sinks(statement)
        is_only_text = bool(sinks) and sinks <= {TEXT, LOG}
        return statement.form != "count" and not statement.ignored and not is_only_text

    def _moves(self, statement: Statement) -> bool:
        home, program = self._trials.home, self._program
        if statement.form == "odds" or self._trials.effects.get(statement) == "none":
            return False
        if statement.form == "count":
            return home.carries_over(statement)
        if statement.form != "set":
            return statement.id in home.moved
        is_a_time = program.reads_time(statement) and not program.is_handed_to_engine(statement)
        return not is_a_time and any(
            np.ptp(track.before) > TRAVELS * np.median(np.abs(track.change[track.change != 0]))
            for track in home.tracks(statement.id, "state", "body")
            if track.change.any()
        )

    def _responds(self, statement: Statement) -> bool:
        """It began to move something just after a press."""
        home = self._trials.home
        times = home.times[home.changes(statement.id) > 0]
        return len(times) >= FEWEST_MOVING_FRAMES and any(
            0 <= times[0] - event.at / 1000 <= 2 * REACTION for event in self._trials.input
        )
