"""Finds input that gets past a game's menus: it keeps what makes new statements run."""

from collections.abc import Callable, Sequence

from loopscope.check import inputs
from loopscope.check.inputs import Press
from loopscope.check.program import Program
from loopscope.hosts.runs import Run

SCOUT_SECONDS = 3.2
ARROWS, STARTING = ("left", "right", "up", "down"), ("return", "enter", "space")
MOST_MENUS = 3
MOST_CHOICES = 6  # tried in one menu
MOST_DROPPED = 3  # keys that quit; a game with more quits on any key
MENU_PAUSE = 0.6  # seconds between choices
QUITS_WITHIN = 0.1  # seconds of a key going down or up
IN_PLAY = 0.3  # of the game's moving statements have run
WORTH_KEEPING = 0.15  # of the moving statements that had not


class Explorer:
    def __init__(
        self,
        play: Callable[[Sequence[tuple[list[Press], float]]], list[Run]],
        program: Callable[[], Program],
        seconds: float,
    ) -> None:
        """`play` makes a run at home for each of some scripts, of so many seconds."""
        self._play, self._program, self._seconds = play, program, seconds
        self._opening: list[Press] = []
        self._dropped: list[str] = []
        self.notes: list[str] = []

    def script(self) -> list[Press]:
        """The best input so far."""
        if len(self._dropped) > MOST_DROPPED:
            return []
        keys = [key for key in self._program().keys if inputs.is_worth_trying(key)]
        presses = inputs.usual(self._seconds, self._opening, keys)
        return [each for each in presses if each.key not in self._dropped]

    def explore(self, scout: Run) -> None:
        """`scout` is a short run with the usual keys."""
        run, tried = scout, set[str]()
        for _ in range(MOST_MENUS):
            choices = [each for each in self._choices(run) if each.key not in tried][:MOST_CHOICES]
            if not choices or self._share_run(run) == 1:
                break
            trials = self._play([self._trial(each) for each in choices])
            gains = [self._gain(each, run) for each in trials]
            if max(gains) < WORTH_KEEPING:
                break
            run = trials[best := gains.index(max(gains))]
            self._opening.append(choices[best])
            # A key may mean something else in the next menu.
            tried.update(each.key for each in choices if each.key.startswith("click"))

    def drop_what_quit(self, run: Run, script: Sequence[Press]) -> bool:
        """Leaves out the key that ended a run, if one did."""
        if not (run.has_quit or run.crash) or (run.crash and run.crash.hung):
            return False
        # Late in a run, only a key's first use is to blame: a lost game may quit on any key.
        is_early = run.seconds < self._seconds / 2
        firsts = {each.key: each for each in reversed(script)}.values()
        pressed = [e for e in (script if is_early else firsts) if not e.key.startswith("move")]
        fatal = [each for each in pressed if abs(run.seconds - each.at) < QUITS_WITHIN] or [
            each for each in pressed if abs(run.seconds - each.until) < QUITS_WITHIN
        ]
        for key in dict.fromkeys(each.key for each in fatal):
            self._dropped.append(key)
            how = f"crashed ({run.crash.message})" if run.crash else "quit"
            self.notes.append(f"The game {how} when {key} was pressed, so that was left out.")
        return bool(fatal)

    def _choices(self, run: Run) -> list[Press]:
        at = (self._opening[-1].at if self._opening else 0.0) + MENU_PAUSE
        # A menu may test its buttons only when it is clicked, so when they were seen says little.
        clicks = [f"click:{each.x},{each.y}" for each in run.buttons if each.x >= 0 <= each.y]
        listened = [key for key in self._program().keys if inputs.may_play(key)]
        keys = sorted(
            (key for key in listened if key not in ARROWS), key=lambda key: key not in STARTING
        )
        is_stuck = self._share_run(run) < IN_PLAY
        return [
            Press.tap(key, at) for key in (*clicks[:4], *(keys if is_stuck else ()), *clicks[4:])
        ]

    def _trial(self, choice: Press) -> tuple[list[Press], float]:
        seconds = choice.at + SCOUT_SECONDS
        presses = inputs.usual(seconds, [*self._opening, choice], ())
        return [each for each in presses if each.key not in self._dropped], seconds

    def _share_run(self, run: Run) -> float:
        steps = self._program().steps
        return sum(each.id in run.first_ran for each in steps) / len(steps) if steps else 1.0

    def _gain(self, trial: Run, before: Run) -> float:
        """New statements, as a share of those not run. A further menu counts too."""
        if trial.has_quit or trial.crash:
            return 0.0
        left = [each.id for each in self._program().steps if each.id not in before.first_ran]
        known = {(each.x, each.y) for each in before.buttons}
        is_new_menu = any((each.x, each.y) not in known for each in trial.buttons)
        share = sum(each in trial.first_ran for each in left) / max(len(left), 1)
        return share + WORTH_KEEPING * (is_new_menu and self._share_run(before) < IN_PLAY)
