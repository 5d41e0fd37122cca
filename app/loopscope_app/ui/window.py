"""The main window, which only wires the panels together."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QIcon,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QMainWindow, QWidget

import loopscope_resources
from loopscope_app import jobs
from loopscope_app.model.analysis import Analysis
from loopscope_app.model.checking import Checking
from loopscope_app.model.layout import Layout, Tab
from loopscope_app.model.my_game import is_game
from loopscope_app.model.planning import Planning
from loopscope_app.model.session import Session
from loopscope_app.model.transport import Transport
from loopscope_app.ui import placing, theme
from loopscope_app.ui.actions import SHARED_KEYS, Actions
from loopscope_app.ui.check.page import CheckPage
from loopscope_app.ui.compact import CompactWindow
from loopscope_app.ui.dashboard import Dashboard
from loopscope_app.ui.lesson_mode import LessonMode
from loopscope_app.ui.menus import MenuBar
from loopscope_app.ui.my_game import MyGameRequests
from loopscope_app.ui.opening import Opening
from loopscope_app.ui.panels.compare import ComparePanel
from loopscope_app.ui.panels.findings import FindingsPanel
from loopscope_app.ui.panels.frame import FramePanel
from loopscope_app.ui.panels.plan import PlanCard
from loopscope_app.ui.panels.sidebar import Sidebar
from loopscope_app.ui.panels.stats import StatsPanel
from loopscope_app.ui.panels.status import StatusBar
from loopscope_app.ui.panels.tabs import Tabs
from loopscope_app.ui.panels.tune import TunePanel
from loopscope_app.ui.preferences import Preferences
from loopscope_app.ui.recordings.about import AboutPanel
from loopscope_app.ui.saving import Saving
from loopscope_app.ui.stage.speaker import Speaker
from loopscope_app.ui.stage.view import Stage
from loopscope_app.ui.toolbar import Toolbar
from loopscope_app.ui.widgets.parts import boxed, column, tab_stops

PRESENTING_RATE = 0.25
LESSON_LINES = 36  # ems to the screen's height, so that type is as large on any projector
FULL_SCREEN = Qt.WindowState.WindowFullScreen
LONGEST_TITLE = 80
DROPPABLE = ("file", "http", "https")


class Window(QMainWindow):
    def __init__(self, session: Session, preferences: Preferences | None = None) -> None:
        super().__init__()
        self.session, self.preferences = session, preferences or Preferences()
        session.setParent(self)
        flag = self.preferences.flag
        self.arrangement = layout = Layout(self, dark=flag("dark", True), muted=flag("mute"))
        theme.apply(dark=layout.dark)
        self.transport, self.analysis = Transport(session), Analysis(session)
        self.opening = Opening(self, session, self.preferences)
        self.checking = Checking(self)
        self.my_game = MyGameRequests(self, session, layout, self.checking, self.preferences)
        self.sidebar = Sidebar(session, self.opening.choose_stream, self.my_game)
        self.stage = Stage(session)
        self.compact: CompactWindow | None = None
        self.dashboard = Dashboard(session, layout.panes, self.sidebar, self.stage, self.go_compact)
        self.plots = self.dashboard.plots
        self.saving = Saving(self, self.dashboard.figure, session, self.preferences)
        self.planning = Planning(session, self.analysis)
        plan = partial(PlanCard, session, self.planning, self.my_game.show_code)
        self.panels: dict[Tab, QWidget] = {
            Tab.FINDINGS: FindingsPanel(
                session, self.analysis, self._learn, (self.planning, plan())
            ),
            Tab.FRAME: FramePanel(session),
            Tab.STATS: StatsPanel(self.analysis),
            Tab.COMPARE: (compare := ComparePanel(session)),
            Tab.TUNE: TunePanel(session, self.planning, plan()),
            Tab.ABOUT: (about := AboutPanel(session)),
        }
        self.tabs = Tabs(layout, self.panels)
        self.lessons = LessonMode(session, self.transport, layout, self.analysis)
        self.check_page = CheckPage(
            self.checking, session.notices, self.my_game, self.saving, self._learn
        )
        self.do = Actions(
            self,
            session,
            self.transport,
            layout,
            self.opening,
            self.saving,
            self.lessons,
            self.my_game,
        )
        self.menus = MenuBar(session, self.transport, layout, self.do, self.opening, self.lessons)
        compare.add.setMenu(self.menus.comparisons)
        self.menus.view.insertMenu(self.do.compact, self.dashboard.pane_bar.menu)
        self.do.compact.triggered.connect(self.go_compact)
        self.do.describe.triggered.connect(lambda: layout.show_tab(Tab.ABOUT))
        self.do.describe.triggered.connect(lambda: about.name.setFocus())
        self.toolbar = Toolbar(session, self.transport, self.do, self.menus)
        self.status = StatusBar(session, self.analysis)
        self.speaker = Speaker(self)
        self.speaker.mute(layout.muted)
        self._lay_out()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(loopscope_resources.ROOT / "icon.svg")))
        layout.arranged.connect(self._arrange)
        layout.restyled.connect(self._restyle)
        self.lessons.changed.connect(self._arrange)
        session.sounded.connect(self.speaker.cue)
        for signal in (session.adjusted, session.renamed, session.updated):
            signal.connect(self._retitle)
        session.announce()

    def _lay_out(self) -> None:
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setMenuBar(self.menus)
        self.dashboard.addWidget(self.tabs)
        pages = column(self.dashboard, self.check_page, self.lessons.page, spacing=0)
        self.setCentralWidget(boxed(pages))
        self.addActions(self.do.all)  # or their keys would go when the menus are hidden
        self.resize(1280, 720)
        self._arrange()
        if isinstance(stored := self.preferences.value("window"), QByteArray):
            self.restoreGeometry(stored)
        elif placing.is_too_large(self):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.dashboard.restore(self.preferences)

    def _arrange(self) -> None:
        layout = self.arrangement
        self.check_page.setVisible(layout.checking)
        self.lessons.page.setVisible(self.lessons.active and not layout.checking)
        on_dashboard = not (layout.checking or self.lessons.active)
        self.dashboard.setVisible(on_dashboard)
        self.status.setVisible(on_dashboard)
        self.toolbar.setVisible(on_dashboard and not layout.presenting)
        self.menus.setVisible(not layout.presenting)
        if layout.presenting:
            self._apply_theme()
        if not self.lessons.active:
            (self.check_page if layout.checking else self.plots).setFocus()
        self._retitle()

    def go_compact(self) -> None:
        self.compact = self.compact or CompactWindow(
            self, self.session, self.analysis, self.my_game
        )
        self.compact.addActions([self.do.undo, self.do.redo, self.do.hitch, self.do.back_to_live])
        self.compact.take_over()

    def _learn(self, lesson: str) -> None:
        self.lessons.go_to(lesson)

    def _restyle(self) -> None:
        layout = self.arrangement
        toggled = layout.presenting != theme.now.presenting
        self.speaker.mute(layout.muted)
        self._apply_theme()
        if toggled:
            state = self.windowState() & ~FULL_SCREEN
            self.setWindowState(state | FULL_SCREEN if layout.presenting else state)
            if not self.lessons.active:
                self.transport.set_rate(PRESENTING_RATE if layout.presenting else 1.0)
            self._arrange()
            self.dashboard.share_width()

    def _apply_theme(self) -> None:
        layout, height = self.arrangement, self.screen().size().height()
        em = height / LESSON_LINES if layout.presenting and self.lessons.active else None
        theme.apply(dark=layout.dark, presenting=layout.presenting, em_pixels=em)

    def _retitle(self) -> None:
        source = self.session.source
        if self.arrangement.checking and self.checking.game:
            self.setWindowTitle(f"Check of {self.checking.game.name[:LONGEST_TITLE]} – Loopscope")
            return
        mark = " (what-if)" if source.trace.what_if and not self.lessons.active else ""
        self.setWindowTitle(f"{source.title[:LONGEST_TITLE]}{mark} – Loopscope")

    def focusNextPrevChild(self, next: bool) -> bool:
        stops, here = list(tab_stops(self)), self.focusWidget()
        if not stops:
            return False
        at = stops.index(here) if here in stops else -next
        stops[(at + (1 if next else -1)) % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        key = QKeySequence(event.key() | modifiers.value).toString()
        if self.arrangement.checking and key == "Space":
            self.checking.play(not self.checking.playing)
        elif self.arrangement.presenting and key == "Esc":
            self.do.presenting.trigger()
        elif key in SHARED_KEYS:
            self.do.by_key[key].trigger()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.scheme() in DROPPABLE for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        urls = [url for url in event.mimeData().urls() if url.scheme() in DROPPABLE]
        files = [url.toLocalFile() for url in urls if url.isLocalFile()]
        if not files:
            self.my_game.drop(urls[0].toString())
        elif is_game(Path(files[0])):
            self.my_game.drop(files[0])
        elif files[0].lower().endswith(".md"):
            self.lessons.go_to(files[0])
        else:
            self.opening.open(files)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.session.may_leave():
            event.ignore()
            return
        if not self.arrangement.presenting:
            self.preferences.setValue("window", self.saveGeometry())
        self.preferences.setValue("dark", self.arrangement.dark)
        self.preferences.setValue("mute", self.arrangement.muted)
        self.dashboard.remember(self.preferences)
        self.preferences.sync()
        if self.compact:
            self.compact.deleteLater()
        self.session.close()
        self.speaker.close()
        self.analysis.cancel()
        self.checking.play(False)
        jobs.cancel_all()
