"""The figures and the histogram of the selection, or of the run."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from loopscope.analysis.metrics import ONE_PERCENT_LOW
from loopscope_app.model.analysis import Analysis
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.figures import Figures
from loopscope_app.ui.widgets.histogram import Histogram
from loopscope_app.ui.widgets.parts import column, label


class StatsPanel(QWidget):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._scope, self._histogram = label(role="muted"), Histogram()
        self._histogram.setFixedHeight(theme.em(10))
        self.figures = Figures("Statistics", {"1% low": ONE_PERCENT_LOW})
        note = f"1% low is {ONE_PERCENT_LOW}. Shift+drag on the plots to select a range."
        parts = (
            self._scope,
            self.figures,
            label("Frame times, counted on a log scale", "title"),
            self._histogram,
        )
        self.setLayout(column(*parts, label(note, "muted"), None, margin=9, spacing=8))
        analysis.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            latest = self._analysis.figures
            self._scope.setText(latest.scope if latest else "Watching…")
            self.figures.show_rows(list(latest.summary.rows().items()) if latest else [])
            self._histogram.show_bins(latest.histogram if latest else None)
