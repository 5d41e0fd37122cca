"""Every action of the window, with its shortcut and help. Each passes a request to the model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QWidget

from loopscope import Loop
from loopscope_app.model import loop_requests
from loopscope_app.model.layout import Layout, Tab
from loopscope_app.model.session import Session
from loopscope_app.model.transport import Transport
from loopscope_app.ui import dialogs
from loopscope_app.ui.lesson_mode import LessonMode
from loopscope_app.ui.my_game import MyGameRequests
from loopscope_app.ui.opening import Opening
from loopscope_app.ui.recordings.dialog import RecordingsDialog
from loopscope_app.ui.saving import Saving
from loopscope_app.ui.widgets.parts import tooltip

Act = Callable[[], object]
# Buttons and sliders need these too, so they are not shortcuts: the window gets those left over.
SHARED_KEYS = ("Space", "Esc", "Left", "Right", "Shift+Left", "Shift+Right")
ZOOM_STEP = 2.0
PAN_STEP = 0.2  # of the width of the plots


class Actions(QObject):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        transport: Transport,
        layout: Layout,
        opening: Opening,
        saving: Saving,
        lessons: LessonMode,
        my_game: MyGameRequests,
    ) -> None:
        super().__init__(parent)
        self._parent, self._session, self._layout = parent, session, layout
        self.all: list[QAction] = []
        self.by_key: dict[str, QAction] = {}
        self.recordings_list: RecordingsDialog | None = None
        self.run_game = self._add(
            "Run my game…",
            "Ctrl+G",
            my_game.ask_to_run,
            "Watch and tune your own game as you play it.",
        )
        self.check_game = self._add(
            "Check my game…",
            "Ctrl+Shift+G",
            my_game.ask_to_check,
            "Find out whether your game plays the same on every machine.",
        )
        self._add_for_files(opening, saving)
        self._add_for_the_run(transport, my_game)
        self._add_for_the_view(transport)
        self._add_for_learning(lessons)
        self._group_by_page(lessons)
        for signal in (session.adjusted, session.live_changed, session.view.selected):
            signal.connect(self._enable)

    def _add_for_files(self, opening: Opening, saving: Saving) -> None:
        add = self._add
        self.open = add(
            "Open…",
            "Ctrl+O",
            opening.ask_to_open,
            "Open a tape or a capture. Several are compared.",
        )
        self.paste = add("Paste a log", "Ctrl+V", opening.paste)
        self.recordings = add(
            "Recordings…",
            "R",
            partial(self._show_recordings, opening, saving),
            "Every run is recorded. Open, name, keep, compare or delete them.",
        )
        self.keep_selection = add("Keep the selection", "K", saving.keep_selection)
        self.describe = add("Name and notes", "F2")
        self.export_report = add("Web page…", "Ctrl+E", saving.ask_to_report)
        self.export_plots = add("Picture…", "Ctrl+Shift+E", saving.ask_to_picture)
        self.copy_markdown = add("Copy as Markdown", "Ctrl+Shift+C", saving.copy_markdown)
        self.save = add("Tape…", "Ctrl+S", saving.ask_to_save)
        self.save_selection = add(
            "Selection as a tape…", "Ctrl+Shift+S", saving.ask_to_save_selection
        )
        self.save_what_if = add("What-if as a tape…", "Ctrl+Alt+S", saving.ask_to_save_what_if)
        self.quit = add("Quit", "Ctrl+Q", self._parent.close)
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)

    def _add_for_the_run(self, transport: Transport, my_game: MyGameRequests) -> None:
        session, add = self._session, self._add
        self.run = add(
            "Run or pause",
            "Space",
            transport.toggle,
            "Run or pause the loop, or play from the cursor.",
        )
        self.previous_frame = add(
            "Previous frame", "Left", partial(transport.step, -1), "Go back one frame."
        )
        self.next_frame = add(
            "Next frame", "Right", partial(transport.step, 1), "Go on one frame, or run one."
        )
        self.stop = add("Stop", "Ctrl+.", transport.stop, "End the run. Its frames stay.")
        self.run_again = add("Run my game again", "F6", my_game.run_again, my_game.AGAIN_HELP)
        self.back_to_live = add(
            "Back to live", "L", transport.back_to_live, "Go to the running loop."
        )
        self.undo = add("Undo", "Ctrl+Z", session.undo)
        self.redo = add("Redo", "Ctrl+Shift+Z", session.redo)
        self.reset = add("Reset to defaults", "Ctrl+R", partial(loop_requests.reset, session))
        self.code = add("Settings as code…", "Ctrl+K", my_game.show_code)
        self.hitch = add("Hitch", "H", partial(session.provoke, "hitch"))
        self.switch_tab = add("Switch tab", "T", partial(session.provoke, "switch_tab"))

    def _add_for_the_view(self, transport: Transport) -> None:
        view, layout, add = self._session.view, self._layout, self._add
        self.zoom_and_pan = [
            add("Zoom in", "+ =", partial(view.zoom, 1 / ZOOM_STEP)),
            add("Zoom out", "-", partial(view.zoom, ZOOM_STEP)),
            add("Show all", "0", view.fit),
            add("Pan left", "Shift+Left", partial(view.pan, -PAN_STEP)),
            add("Pan right", "Shift+Right", partial(view.pan, PAN_STEP)),
        ]
        self.previous_anomaly = add(
            "Previous anomaly", "P", partial(transport.to_anomaly, -1), "The last odd frame."
        )
        self.next_anomaly = add(
            "Next anomaly", "N", partial(transport.to_anomaly, 1), "The next odd frame."
        )
        self.marker = add(
            "Marker…",
            "M",
            partial(dialogs.ask_to_mark, self._parent, self._session),
            "Leave a note on this frame.",
        )
        self.selecting = [
            add("Select from the cursor", "[", view.select_from_cursor),
            add("Select to the cursor", "]", view.select_to_cursor),
            add("Select nothing", "Esc", partial(view.select, None)),
        ]
        self.tabs = [
            add(tab.title, f"Ctrl+{number}", partial(layout.show_tab, tab))
            for number, tab in enumerate(Tab, 1)
        ]
        self.compact = add("Compact window", "Ctrl+Shift+M")
        self.dark = self._add_switch("Dark", "Ctrl+D", layout.dark)
        self.presenting = self._add_switch("Presentation mode", "F5", layout.presenting)
        self.mute = self._add_switch("Mute", "", layout.muted)

    def _add_for_learning(self, lessons: LessonMode) -> None:
        parent, add = self._parent, self._add
        self.course = add("Go on with the course", "Ctrl+L", lessons.go_on)
        self.open_lesson = add(
            "Open a lesson file…", "", partial(dialogs.ask_for_lesson, parent, lessons.go_to)
        )
        self.hand_in = add("Hand in my results…", "", lessons.hand_in)
        self.collect = add("Collect a class's results…", "", lessons.collect)
        self.shortcuts = add(
            "Shortcuts", "F1", partial(dialogs.show_shortcuts, parent, self.by_key)
        )
        self.browser_recorder = add("Browser recorder", "", partial(dialogs.show_recorder, parent))

    def _group_by_page(self, lessons: LessonMode) -> None:
        """Most actions are about the dashboard, and do nothing while another page hides that."""
        anywhere = [self.run_game, self.check_game, self.open, self.paste, self.quit]
        anywhere += [self.dark, self.presenting, self.mute, self.course, self.open_lesson]
        anywhere += [self.hand_in, self.collect, self.shortcuts, self.browser_recorder]
        playback = [self.run, self.previous_frame, self.next_frame, *self.zoom_and_pan]
        with_plots, on_dashboard = QActionGroup(self._parent), QActionGroup(self._parent)
        with_plots.setExclusive(False)
        on_dashboard.setExclusive(False)
        for action in self.all:
            if action not in anywhere:
                (with_plots if action in playback else on_dashboard).addAction(action)

        def enable() -> None:
            with_plots.setEnabled(not self._layout.checking)
            on_dashboard.setEnabled(not (self._layout.checking or lessons.active))

        self._layout.arranged.connect(enable)
        lessons.changed.connect(enable)

    def _add(self, text: str, keys: str, act: Act | None = None, help: str = "") -> QAction:
        """One with no `act` is about a part of the window, which connects it."""
        self.all.append(action := QAction(text, self))
        # Or macOS would move an action into its own menu by its words, "Settings" among them.
        action.setMenuRole(QAction.MenuRole.NoRole)
        if act:
            action.triggered.connect(lambda: act())
        action.setToolTip(tooltip(f"{help or text} ({keys})" if keys else help))
        self.by_key.update(dict.fromkeys(keys.split(), action))
        if keys in SHARED_KEYS:
            action.setText(f"{text}\t{keys}")
        else:
            action.setShortcuts([QKeySequence(key) for key in keys.split()])
        return action

    def _add_switch(self, text: str, keys: str, on: bool) -> QAction:
        action = self._add(text, keys, self._restyle)
        action.setCheckable(True)
        action.setChecked(on)
        return action

    def _restyle(self) -> None:
        self._layout.restyle(
            dark=self.dark.isChecked(),
            presenting=self.presenting.isChecked(),
            muted=self.mute.isChecked(),
        )

    def _show_recordings(self, opening: Opening, saving: Saving) -> None:
        if self.recordings_list is None:  # most starts never need it
            self.recordings_list = RecordingsDialog(self._parent, self._session, opening, saving)
            self.recordings_list.comparing.connect(partial(self._layout.show_tab, Tab.COMPARE))
        self.recordings_list.open()

    def _enable(self) -> None:
        session, source = self._session, self._session.source
        self.run_again.setEnabled(session.game is not None)
        self.hitch.setEnabled(session.can("hitch"))
        self.switch_tab.setEnabled(session.can("switch_tab"))
        self.reset.setEnabled(
            bool(session.loop and loop_requests.can_use(session, Loop.of(session.loop.name)))
        )
        self.code.setEnabled(dialogs.has_loop_code(session))
        self.save_what_if.setEnabled(source.original is not None)
        self.undo.setEnabled(bool(session.history.earlier))
        self.redo.setEnabled(bool(session.history.later))
        for action in (self.save_selection, self.keep_selection):
            action.setEnabled(session.view.selection is not None)
