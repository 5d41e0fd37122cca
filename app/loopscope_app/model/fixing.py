"""A patch for the user's game: the search for it, a try at playing it, Apply and Undo."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from loopscope import LoopscopeError
from loopscope.hosts.target import UrlTarget
from loopscope.progress import Progress
from loopscope_app.jobs import Job
from loopscope_app.model.my_game import MyGame
from loopscope_app.model.playback import Playback

if TYPE_CHECKING:
    from loopscope.check.result import CheckResult
    from loopscope.fix.result import FixResult

POLL_SECONDS = 0.1
SHORTEST_PLAY = 3.0  # seconds

Search = Callable[[Progress], "FixResult"]


def source_of(game: MyGame) -> Path | None:
    """The folder behind a URL."""
    return Path(game.folder) if game.folder and isinstance(game.target(), UrlTarget) else None


def fix_game(game: MyGame, checked: "CheckResult") -> Search:
    def search(progress: Progress) -> "FixResult":
        from loopscope.fix.fixing import fix

        return fix(
            game.target(),
            hz=game.rates,
            devices=game.named_devices,
            seconds=game.seconds,
            press=game.keys or checked.presses,  # it need not find its way in again
            input=game.input or None,
            pictures=True,
            source=source_of(game),
            progress=progress,
        )

    return search


class Fixing(Playback):
    changed = Signal()

    def __init__(self, parent: QObject, game: MyGame, search: Search) -> None:
        """Starts the search."""
        super().__init__(parent)
        self.game = game
        self.result: FixResult | None = None
        self.problem = ""
        self.undo_command = ""
        """Only while the patch is applied."""
        self.job, self.trying = Job(self._refuse), Job(self._refuse)
        self.job.start(search, self._take)

    def stop(self) -> None:
        """End the search, the game that is being tried, and the pictures."""
        self.job.cancel()
        self.trying.cancel()
        self.play(False)
        self.changed.emit()

    def try_it(self) -> None:
        """Start the patched game for real, in a copy. It ends when the job is cancelled."""
        game, patch = self.game, self.result.change.after if self.result else {}

        def play(progress: Progress) -> None:
            from loopscope.check.opening import open_game

            with closing(open_game(game.target(), None, source=source_of(game))) as opened:
                running, started = opened.play(patch), monotonic()
                while running.alive:
                    progress(0.0)
                    sleep(POLL_SECONDS)
            if monotonic() - started < SHORTEST_PLAY:
                raise LoopscopeError(
                    "the game ended at once; see whether Run it starts it unpatched"
                )

        self.problem = ""
        self.trying.start(play, lambda _: self.changed.emit())
        self.changed.emit()

    def stop_trying(self) -> None:
        self.trying.cancel()
        self.changed.emit()

    def apply(self) -> None:
        self._change_files(undo=False)

    def undo(self) -> None:
        self._change_files(undo=True)

    def _change_files(self, undo: bool) -> None:
        assert self.result
        self.problem = ""
        try:
            if undo:
                self.result.change.undo()
            self.undo_command = "" if undo else self.result.change.apply()
        except LoopscopeError as error:
            self.problem = str(error)
        self.changed.emit()

    def _take(self, result: "FixResult") -> None:
        self.result = result
        self.load(result.films)
        self.changed.emit()
        self.play(bool(result.films))

    def _refuse(self, error: LoopscopeError) -> None:
        self.problem = str(error)
        self.changed.emit()
