"""Runs or checks the user's own game, and remembers how."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from loopscope import Device, LoopscopeError
from loopscope.errors import printable
from loopscope.hosts.running import GameOptions, RunningGame
from loopscope.hosts.target import FileTarget
from loopscope.replay.playing import excerpt
from loopscope_app.model import loop_requests
from loopscope_app.model.checking import Checking
from loopscope_app.model.layout import Layout, Tab
from loopscope_app.model.my_game import MyGame
from loopscope_app.model.session import Session
from loopscope_app.sources.backup import Backup
from loopscope_app.sources.game import GameSource, StartedGame
from loopscope_app.sources.setup import Comparison, Setup
from loopscope_app.sources.source import Source
from loopscope_app.sources.steering import FRAMES_TO_ACT, Carried, last_change
from loopscope_app.ui import dialogs, placing
from loopscope_app.ui.game_dialog import GameDialog
from loopscope_app.ui.preferences import Preferences
from loopscope_app.ui.widgets.snippet import show_code

OPTIONS = GameOptions(live=True, output="reports")
SHORTEST_BASELINE = 1000.0  # ms; a run's last settings need this long to be compared by


def _run_before(source: GameSource) -> tuple[Comparison, ...]:
    """As it ran with its last settings, which are those that the next run starts with."""
    tape = source.recording()(lambda _: None)
    if not len(tape):
        return ()
    first = min(last_change(tape), len(tape))
    tail = excerpt(tape, first, len(tape))
    # A device that was imposed from the start is no change.
    if first > 2 * FRAMES_TO_ACT and tail.duration >= SHORTEST_BASELINE:
        tail = replace(tail, name=f"{tape.name}, since its last change")
        return (Comparison("the run before, since its last change", tape=tail),)
    return (Comparison("the run before", tape=tape),)


class MyGameRequests(QObject):
    AGAIN_HELP = (
        "Start the game again with this device and these sliders, and compare it with this run. "
        "A value that you have since edited in the game wins over its slider."
    )

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        layout: Layout,
        checking: Checking,
        preferences: Preferences,
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._layout = parent, session, layout
        self._checking, self._preferences = checking, preferences
        self._shown: MyGame | None = None
        """The game that was last run."""
        self._restarting: GameSource | None = None
        session.opened.connect(self.leave_check)
        session.live_changed.connect(self._restart, Qt.ConnectionType.QueuedConnection)

    def recent(self) -> list[MyGame]:
        return self._preferences.recent_games()

    def ask_to_run(self) -> None:
        if game := GameDialog(self._parent, self.recent(), checking=False).ask():
            self.run(game)

    def ask_to_check(self) -> None:
        if game := GameDialog(self._parent, self.recent(), checking=True).ask():
            self.check(game)

    def drop(self, text: str) -> None:
        """A game that has been used before keeps its Python and its keys."""
        game = next((each for each in self.recent() if each.text == text), MyGame(text))
        self.check(game) if self._layout.checking else self.run(game)

    def run(self, game: MyGame) -> None:
        self._run(game, Setup(), None)

    def run_again(self) -> None:
        """A game that is running ends first, so that two never hold its files at once."""
        if source := self._session.game:
            self._restarting = source
            source.stop() if source.process else self._restart()

    def show_code(self) -> None:
        """A patch of the game's own lines where its loop was found in them, or else a snippet."""
        session, abilities = self._session, self._session.source.game
        if self._shown and session.game and abilities.loop_site and abilities.policy:
            from loopscope_app.ui.fix.tuning import show_loop_patch

            loop, device = loop_requests.loop_of_game(session), session.setup.imposed_device
            dialog = show_loop_patch(
                self._parent, self._shown, abilities, loop, device, self.run_again
            )
            if session.source.state == "running":  # the proof and the game would slow each other
                session.act("pause")
                dialog.finished.connect(lambda: session.act("resume"))
        else:
            dialogs.show_loop_code(self._parent, session)

    def _restart(self) -> None:
        source, before = self._session.game, self._session.setup
        if source and source is self._restarting and not source.process and self._shown:
            self._restarting = None
            comparisons = _run_before(source) or before.comparisons
            setup = Setup(device=before.device, imposed=before.imposed, comparisons=comparisons)
            self._run(self._shown, replace(setup, label="this run"), source.sliders())
            if comparisons:
                self._layout.show_tab(Tab.COMPARE)

    def _run(self, game: MyGame, setup: Setup, carried: Carried | None) -> None:
        try:
            game.target()
            self._preferences.remember_game(game)
            self._session.open(partial(self._start, game, setup, carried), setup)
        except LoopscopeError as error:
            self._layout.show_check(False)
            change = {"Change…": self.ask_to_run}
            self._session.notices.post("error", str(error), change, level="error")

    def watch(self, running: RunningGame, game: MyGame, device: Device | None) -> None:
        """Show a game that `record --live` has started."""
        self._preferences.remember_game(game)
        self._shown = game
        started = StartedGame(running, game.name, self._offers(), self._show_traceback)
        setup = Setup(device=device or Device(), imposed=device is not None)
        self._session.open(partial(GameSource, started, self._session.notices), setup)

    def check(self, game: MyGame) -> None:
        self._preferences.remember_game(game)
        if self._session.own_loop:
            self._session.act("pause")  # our own loop would only take a core from the check
        self._session.notices.withdraw("saved", "error")
        self._checking.start(game)
        self._layout.show_check(True)

    def run_checked(self) -> None:
        if self._checking.game:
            self.run(self._checking.game)

    def leave_check(self) -> None:
        self._checking.cancel()
        self._checking.play(False)
        self._layout.show_check(False)

    def _offers(self) -> dict[str, Callable[[], object]]:
        return {"Run again": self.run_again, "Change…": self.ask_to_run}

    def _show_traceback(self, text: str) -> None:
        lines = "\n".join(map(printable, text.splitlines()))
        show_code(
            self._parent, "Why the game died", "The last that it said:", lines, coloured=False
        )

    def _start(self, game: MyGame, setup: Setup, carried: Carried | None) -> Source:
        from loopscope.games.launch import start_game

        target, notices = game.target(), self._session.notices
        recording = (backup := Backup(notices)).recording
        if recording is None:
            notices.withdraw("disk")
            raise LoopscopeError(f"There is nowhere to record the game. {backup.problem}")
        try:
            place = placing.make_room(self._parent)
            options = replace(OPTIONS, device=setup.imposed_device, place=place)
            running = start_game(target, recording.part_from(0), options)
        except LoopscopeError:
            backup.settle()
            raise
        folder = target.page.parent if isinstance(target, FileTarget) else None
        started = StartedGame(
            running, game.name, self._offers(), self._show_traceback, backup, folder, carried
        )
        self._shown = game
        return GameSource(started, notices)
