"""A check of the user's game: its progress, its result, and the moment that is looked at."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from loopscope import LoopscopeError
from loopscope.progress import Progress
from loopscope_app.jobs import Job
from loopscope_app.model.my_game import MyGame
from loopscope_app.model.playback import Playback
from loopscope_app.timers import timer

if TYPE_CHECKING:
    from loopscope.check.result import CheckFinding, CheckResult


class Checking(Playback):
    changed = Signal()
    progressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.game: MyGame | None = None
        self.result: CheckResult | None = None
        self.fixed: list[CheckFinding] = []
        """What the check before found in this game, and this one does not."""
        self.problem = ""
        self.chosen = 0
        """Which finding is shown."""
        self.job = Job(self._refuse)
        self._judged: CheckResult | None = None
        self._partial: list[CheckResult] = []
        self._watching = timer(self, self.progressed.emit, 100)

    @property
    def finding(self) -> "CheckFinding | None":
        return self.result.findings[self.chosen] if self.result and self.result.findings else None

    @property
    def so_far(self) -> "CheckResult | None":
        """What the check that is under way has found."""
        return self._partial[-1] if self._partial else None

    def start(self, game: MyGame) -> None:
        partial = self._partial = []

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
                so_far=partial.append,
            )

        # Under other input, a fault that is not seen has not been shown to be fixed.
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
        """Stop, and keep what is known."""
        if self.job.busy:
            self.job.cancel()
            if (known := self.so_far) and known.findings:
                self._take(known)
            else:
                self._refuse(LoopscopeError("The check was stopped before it found anything."))

    def choose(self, index: int) -> None:
        self.chosen = index
        curves = self.finding.curves if self.finding else ()
        ends = [float(curve.times[-1]) for curve in curves if len(curve.times)]
        self.load(self.result.pictured if self.result else (), ends)
        self.changed.emit()
        self.point(self.finding.at if self.finding else 0.0)

    def _take(self, result: "CheckResult") -> None:
        self._watching.stop()
        self.fixed = result.fixed_since(self._judged) if self._judged else []
        self.result = result
        if result.verdict != "unknown" and not result.is_cut_short:
            self._judged = result
        self.choose(0)
        self.point(0.0)
        self.play(bool(result.pictured))

    def _refuse(self, error: LoopscopeError) -> None:
        self._watching.stop()
        self.problem = str(error)
        self.changed.emit()
