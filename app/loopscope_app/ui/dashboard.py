"""Shares the window between the controls, the stage, the plots, the output and the panels."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from loopscope_app.model.panes import OUTPUT, STAGE, Panes
from loopscope_app.model.session import Session
from loopscope_app.timers import timer
from loopscope_app.ui import theme
from loopscope_app.ui.panels.caption import Caption
from loopscope_app.ui.panels.pane_bar import PaneBar
from loopscope_app.ui.plots.overview import Overview
from loopscope_app.ui.plots.stack import PlotStack
from loopscope_app.ui.preferences import Preferences
from loopscope_app.ui.stage.output import Output
from loopscope_app.ui.widgets.banner import Banner
from loopscope_app.ui.widgets.parts import boxed, column, scrolling

STAGE_SHARE = 0.3  # of the height, where the plots can spare it
OUTPUT_HEIGHT, CONTROLS_WIDTH, PANELS_WIDTH = 11, 23, 26.5  # ems


class Dashboard(QSplitter):
    def __init__(
        self,
        session: Session,
        panes: Panes,
        controls: QWidget,
        stage: QWidget,
        compact: Callable[[], object],
    ) -> None:
        super().__init__()
        self._session, self._panes, self._stage = session, panes, stage
        self.caption, self.plots = Caption(session), PlotStack(session, panes)
        self.figure = boxed(figure := column(self.caption, self.plots, spacing=0))
        """What Export plots takes a picture of."""
        figure.setStretchFactor(self.plots, 1)
        self._overview = Overview(session)
        self._timeline = boxed(timeline := column(self.figure, self._overview, spacing=0))
        timeline.setStretchFactor(self.figure, 1)
        self.output, self.pane_bar = Output(session), PaneBar(panes, compact)
        self._rows = QSplitter(Qt.Orientation.Vertical)
        for part in (stage, self._timeline, self.output):
            self._rows.addWidget(part)
        middle = column(Banner(session.notices), self._rows, self.pane_bar, spacing=0)
        middle.setStretchFactor(self._rows, 1)
        self.addWidget(scrolling(controls))
        self.addWidget(boxed(middle))
        self.setStretchFactor(1, 1)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        for splitter in (self, self._rows):
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
        self._traceback = False
        """The output is unfolded for one, which is not a choice to remember."""
        self._later = timer(self, self._arrange)
        for resized in (self._rows, self.caption):
            resized.installEventFilter(self)
        self._rows.splitterMoved.connect(self._note_heights)
        self.output.traceback.connect(lambda: self._unfold(True))
        session.opened.connect(lambda: self._unfold(False))
        for signal in (session.adjusted, panes.changed):
            signal.connect(self._arrange)
        self.plots.rearranged.connect(self._later.start)

    def share_width(self) -> None:
        left, right = theme.em(CONTROLS_WIDTH), theme.em(PANELS_WIDTH)
        self.setSizes([left, max(self.window().width() - left - right, 1), right])

    def restore(self, preferences: Preferences) -> None:
        self.share_width()
        if isinstance(stored := preferences.value("columns"), QByteArray):
            self.restoreState(stored)
        self._panes.restore(str(preferences.value("panes", "")))

    def remember(self, preferences: Preferences) -> None:
        if not theme.now.presenting:
            preferences.setValue("columns", self.saveState())
        preferences.setValue("panes", self._panes.to_text())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._later.start()
        return False

    def _unfold(self, traceback: bool) -> None:
        self._traceback = traceback
        self._arrange()

    def _show(self, name: str, shown: bool) -> None:
        self._traceback &= name != OUTPUT
        self._panes.show(name, shown)

    def _arrange(self) -> None:
        session, panes = self._session, self._panes
        titles = {STAGE: "stage"} if session.shows_motion else {}
        titles |= {name: lane.title for name, lane in self.plots.known.items()}
        titles |= {OUTPUT: "output"} if session.game else {}
        alone = panes.alone if panes.alone in titles else None
        shown = {alone} if alone else set(filter(panes.is_shown, titles))
        shown |= {OUTPUT} if self._traceback else set()
        plotted = bool(shown - {STAGE, OUTPUT})
        self._stage.setVisible(STAGE in shown)
        self.output.setVisible(OUTPUT in shown)
        self._timeline.setVisible(plotted or not shown)
        self._share_height(shown)
        seen = shown & {STAGE, OUTPUT} | set(self.plots.lanes if plotted else ())
        self.pane_bar.offer(titles, seen, self._show)

    def _share_height(self, shown: set[str]) -> None:
        """Unless the user has set its height, the stage gives way to the main plots."""
        room, panes = self._rows.height() - 2 * self._rows.handleWidth(), self._panes
        output = (panes.size(OUTPUT) or theme.em(OUTPUT_HEIGHT)) if OUTPUT in shown else 0
        needed = self.plots.least_height + self.caption.height() + self._overview.height()
        spare = max(min(room * STAGE_SHARE, room - output - needed), self._stage.minimumHeight())
        stage = (panes.size(STAGE) or spare) if STAGE in shown else 0
        self._rows.setSizes([int(stage), int(max(room - stage - output, 1)), int(output)])

    def _note_heights(self, _: int, handle: int) -> None:
        stage, _, output = self._rows.sizes()
        self._panes.resize({STAGE: stage} if handle == 1 else {OUTPUT: output})
