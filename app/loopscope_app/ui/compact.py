"""The compact form: three sliders and three plots, in a window that stays on top of the game."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from loopscope_app.model.analysis import Analysis
from loopscope_app.model.panes import MAIN_PLOTS
from loopscope_app.model.session import Session
from loopscope_app.ui import placing, theme
from loopscope_app.ui.my_game import MyGameRequests
from loopscope_app.ui.panels.controls import SettingList, main_settings
from loopscope_app.ui.panels.game import GameSliders
from loopscope_app.ui.panels.status import headline
from loopscope_app.ui.plots.stack import PlotStack
from loopscope_app.ui.widgets.banner import Banner
from loopscope_app.ui.widgets.parts import boxed, button, column, label, row

HEIGHT = 52  # ems
KEY = "Ctrl+Shift+M"


class CompactWindow(QWidget):
    def __init__(
        self, full: QWidget, session: Session, analysis: Analysis, my_game: MyGameRequests
    ) -> None:
        # It has no parent, or some desktops would hide it with the full window.
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowStaysOnTopHint)
        self._full, self._session, self._analysis = full, session, analysis
        self._game = GameSliders(session, main_only=True)
        self._loop = SettingList(
            session, lambda: main_settings(session.loop.declared) if session.loop else ()
        )
        self.plots, self._figures = PlotStack(session), label(wrap=False)
        self.plots.show_only(MAIN_PLOTS)
        self._figures.setMinimumWidth(1)
        self._span = label(role="muted", wrap=False)
        self._again = button("Run again", my_game.AGAIN_HELP, my_game.run_again)
        back = button("Full window", f"Go back to the whole dashboard ({KEY}).", self.close)
        foot = column(self._figures, row(self._span, None, self._again, back), margin=9)
        parts = (
            Banner(session.notices, ("error", "failure", "fault", "disk", "breakpoint")),
            boxed(column(self._game, self._loop, margin=9)),
            self.plots,
            foot,
        )
        self.setLayout(layout := column(*parts, spacing=0))
        layout.setStretchFactor(self.plots, 1)
        self.setWindowIcon(full.windowIcon())
        self.resize(theme.em(placing.COMPACT_WIDTH), theme.em(HEIGHT))
        QShortcut(QKeySequence(KEY), self, self.close)
        for signal in (session.adjusted, session.live_changed, analysis.changed):
            signal.connect(self._refresh)
        self._placed = False

    def take_over(self) -> None:
        self._refresh()
        self.show()
        if not self._placed:
            self._placed = True
            placing.to_the_right(self)
        self.activateWindow()
        self.plots.setFocus()
        self._full.hide()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._full.show()
        self._full.activateWindow()

    def _refresh(self) -> None:
        session, latest = self._session, self._analysis.figures
        self.setWindowTitle(self._full.windowTitle())
        self._game.setVisible(session.steering)
        self._loop.setVisible(not session.steering)
        self._again.setVisible(session.game is not None)
        figures = headline(latest.summary) if latest and len(latest.trace) else {}
        self._figures.setText(
            "    ".join(figures[n] for n in ("fps", "speed", "longest") if n in figures)
        )
        ended = session.game and not session.steering
        self._span.setText("The game has ended" if ended else latest.scope if latest else "")
