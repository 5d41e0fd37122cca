"""Opens the window on a source, and runs it until it closes."""

import gc
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from loopscope import Device, Loop, LoopscopeError, SettingError, Tape
from loopscope_app.ui.display import start_qt

if TYPE_CHECKING:
    from loopscope_app.lessons.lab import Lab
    from loopscope_app.lessons.lesson import Lesson
    from loopscope_app.ui.window import Window

LIVE_SCREENSHOT_SECONDS = 3.0


class Launch:
    def __init__(self, screenshot: Path | None, seconds: float | None) -> None:
        if screenshot and screenshot.suffix.lower() != ".png":  # it is replaced without asking
            raise SettingError(f"--screenshot needs a name that ends in .png, not {screenshot}")
        gc.disable()  # what is made at the start stays, so looking through it is time lost
        self._app = start_qt(needs_display=screenshot is None)
        self._screenshot, self._seconds = screenshot, seconds
        from loopscope_app.loop_process.timer import screen_rate
        from loopscope_app.model.session import Session

        self._session = Session(Device(hz=screen_rate()))

    def live(self, hz: float | None, engine: str | None) -> None:
        if engine is not None and not all(engine.rpartition(":")):
            raise SettingError(f"--engine takes MODULE:FACTORY, not {engine!r:.60}")
        session = self._session
        session.engine = engine or ""
        # The loop process starts up on another core while this one builds the window.
        session.go_live(session.setup if hz is None else session.setup.changed({"hz": hz}))
        self._app.processEvents()
        if self._screenshot and not self._seconds:
            self._seconds = LIVE_SCREENSHOT_SECONDS
        self._run(welcome if self._screenshot is None else None)

    def tapes(self, tapes: dict[str, Tape], loop: Loop | None, update_cost: float | None) -> None:
        from loopscope.replay.playing import checked_cost

        cost = None if update_cost is None else checked_cost(update_cost)
        self._run(lambda window: window.opening.show(tapes, loop=loop, update_cost=cost))

    def follow(self, path: Path) -> None:
        from loopscope_app.sources.followed import FollowedSource
        from loopscope_app.sources.setup import Setup

        self._session.open(lambda: FollowedSource(path, self._session.notices), Setup())
        self._run()

    def relayed(self) -> None:
        """Show the game that `record --live` is running at the other end of stdin and stdout."""
        from loopscope.hosts.target import parse_target
        from loopscope_app.model.my_game import MyGame
        from loopscope_app.sources.relay import RelayedGame

        running = RelayedGame()
        game = MyGame.of(parse_target(running.greeting.words))
        self._run(lambda window: window.my_game.watch(running, game, running.greeting.device))

    def lesson(self, lesson: "Lesson | Lab") -> None:
        self._run(lambda window: window.lessons.teach(lesson))

    def _run(self, begin: Callable[["Window"], object] | None = None) -> None:
        from loopscope_app.ui.deadline import Deadline
        from loopscope_app.ui.preferences import Preferences
        from loopscope_app.ui.window import Window

        sys.setswitchinterval(0.0005)  # a worker must hand the interpreter back promptly
        # A picture must not depend on how the window was last left, nor change that.
        scratch = TemporaryDirectory(ignore_cleanup_errors=True) if self._screenshot else None
        window = Window(self._session, Preferences(Path(scratch.name)) if scratch else None)
        sys.excepthook = lambda kind, error, trace: self._report_fault(error)
        signal.signal(signal.SIGINT, lambda *_: window.close())
        if begin:
            begin(window)
        if self._screenshot is None:
            window.opening.offer_recovery()
        deadline = Deadline(window, self._seconds, self._screenshot)
        window.show()
        gc.freeze()
        gc.enable()
        self._app.exec()
        if scratch:
            scratch.cleanup()
        if deadline.error:
            raise deadline.error

    def _report_fault(self, error: BaseException) -> None:
        if isinstance(error, LoopscopeError | MemoryError):
            self._session.notices.refuse(error)
            return
        traceback.print_exception(error)
        text = f"Loopscope hit a fault of its own ({type(error).__name__}: {error})."
        if "fault" not in self._session.notices.shown:
            self._session.notices.post("fault", text, level="error")


def welcome(window: "Window") -> None:
    """Point a newcomer at three things to try, until that is dismissed."""
    session, preferences = window.session, window.preferences
    if preferences.flag("welcomed"):
        return
    session.notices.post(
        "welcome",
        "New here? Try:",
        {
            "A slow display": lambda: session.set({"hz": 25, "update_cost": 0}),
            "Costly updates": lambda: session.set({"hz": 60, "update_cost": 20}),
            "A hitch": lambda: session.provoke("hitch"),
            "The lessons": window.lessons.go_on,
        },
        dismissed=lambda: preferences.setValue("welcomed", True),
    )
    session.opened.connect(lambda: session.notices.withdraw("welcome"))
