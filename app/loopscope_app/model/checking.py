"""A check of the user's game: its progress, its result, and the moment that is looked at."""

import math
import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from loopscope import LoopscopeError
from loopscope.progress import Progress
from loopscope_app.jobs import Job
from loopscope_app.model.my_game import MyGame
from loopscope_app.timers import timer

if TYPE_CHECKING:
    from loopscope.check.result import CheckFinding, CheckResult

TICK_MILLISECONDS = 33


class Checking(QObject):
    changed = Signal()
    progressed = Signal()
    pointed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.game: MyGame | None = None
        self.result: CheckResult | None = None
        self.mended: list[CheckFinding] = []
        """What the check before found in this game, and this one does not."""
        self.problem = ""
        self.chosen = 0
        """Which finding is shown."""
        self.cursor = 0.0
        """In seconds."""
        self.job = Job(self._refuse)
        self._judged: CheckResult | None = None
        self._watching = timer(self, self.progressed.emit, 100)
        self._playing = timer(self, self._advance, TICK_MILLISECONDS)
        self._ticked_at = 0.0

    @property
    def finding(self) -> "CheckFinding | None":
        return self.result.findings[self.chosen] if self.result and self.result.findings else None

    @property
    def length(self) -> float:
        """In seconds, as far as there is anything to see: a game may end before its time."""
        runs, finding = self.result.pictured if self.result else [], self.finding
        ends = [run.pictures[-1].time for run in runs]
        ends += [float(c.times[-1]) for c in finding.curves if len(c.times)] if finding else []
        return float(math.ceil(max(ends, default=0) - 1e-3) or 1)

    @property
    def playing(self) -> bool:
        return self._playing.isActive()

    def start(self, game: MyGame) -> None:
        def work(progress: Progress) -> "CheckResult":
            from loopscope.check.checking import check

            return check(
                game.target(),
                hz=game.rates,
                devices=game.named_devices,
                seconds=game.seconds,
                press=game.keys,
                input=game.input or None,
                pictures=True,
                progress=progress,
            )

        # Under other input, a fault that is not seen has not been shown to be mended.
        if game != self.game:
            self.result = self._judged = None
        self.game, self.problem = game, ""
        self.play(False)
        self.job.start(work, self._take)
        self._watching.start()
        self.changed.emit()

    def again(self) -> None:
        if self.game:
            self.start(self.game)

    def cancel(self) -> None:
        if self.job.busy:
            self.job.cancel()
            self._refuse(LoopscopeError("The check was cancelled."))

    def choose(self, index: int) -> None:
        self.chosen = index
        self.changed.emit()
        self.point(self.finding.at if self.finding else 0.0)

    def point(self, seconds: float) -> None:
        self.cursor = min(max(seconds, 0.0), self.length)
        self.pointed.emit()

    def play(self, on: bool) -> None:
        self._ticked_at = time.monotonic()
        self._playing.start() if on and self.result else self._playing.stop()
        self.pointed.emit()

    def _advance(self) -> None:
        now = time.monotonic()
        self.point((self.cursor + now - self._ticked_at) % self.length)
        self._ticked_at = now

    def _take(self, result: "CheckResult") -> None:
        self._watching.stop()
        self.mended = result.fixed_since(self._judged) if self._judged else []
        self.result, self.chosen, self.cursor = result, 0, 0.0
        if result.verdict != "unknown":
            self._judged = result
        self.changed.emit()
        self.play(bool(result.pictured))

    def _refuse(self, error: LoopscopeError) -> None:
        self._watching.stop()
        self.problem = str(error)
        self.changed.emit()
