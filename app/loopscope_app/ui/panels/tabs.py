"""The panels on the right, one to a tab."""

from collections.abc import Mapping

from PySide6.QtWidgets import QTabWidget, QWidget

from loopscope_app.model.layout import Layout, Tab
from loopscope_app.ui.widgets.parts import scrolling


class Tabs(QTabWidget):
    def __init__(self, layout: Layout, panels: Mapping[Tab, QWidget]) -> None:
        super().__init__()
        self._pages = {tab: scrolling(panel) for tab, panel in panels.items()}
        for tab, page in self._pages.items():
            self.addTab(page, tab.title)
        self.tabBar().setAccessibleName("Panels")
        layout.tab_wanted.connect(self._bring_forward)

    def _bring_forward(self, tab: Tab) -> None:
        self.setCurrentWidget(self._pages[tab])
