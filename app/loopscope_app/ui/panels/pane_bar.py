"""The row under the plots that shows and hides each of them, the stage and the output."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from loopscope_app.model.panes import Panes
from loopscope_app.ui.widgets.parts import describe, refill, row


def _chip(text: str, name: str, help: str) -> QToolButton:
    chip = describe(QToolButton(), name, help)
    chip.setText(text)
    chip.setProperty("chip", True)
    chip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return chip


class PaneBar(QWidget):
    def __init__(self, panes: Panes, compact: Callable[[], object]) -> None:
        super().__init__()
        self._panes = panes
        self._titles: Mapping[str, str] = {}
        self._chips: dict[str, QToolButton] = {}
        self._row = row(spacing=2)
        self.menu = QMenu("Layout", self)
        self.menu.menuAction().setMenuRole(QAction.MenuRole.NoRole)
        self.menu.aboutToShow.connect(self._fill_menu)
        more = _chip("Layout", "Layout", "Show one part alone, or reset the layout.")
        more.setMenu(self.menu)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        help = "A small window that stays on top of your game, with three sliders and three plots."
        small = _chip("Compact", "Compact", help)
        small.clicked.connect(lambda: compact())
        self.setLayout(layout := row(self._row, None, more, small, spacing=2))
        layout.setContentsMargins(6, 1, 6, 2)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def offer(
        self, titles: Mapping[str, str], shown: Collection[str], show: Callable[[str, bool], object]
    ) -> None:
        if titles != self._titles:
            self._titles = titles
            self._chips = {
                name: _chip(title, f"Show {title}", f"Show or hide: {title}.")
                for name, title in titles.items()
            }
            for name, chip in self._chips.items():
                chip.setCheckable(True)
                chip.clicked.connect(lambda on, name=name: show(name, on))
            refill(self._row, self._chips.values())
        for name, chip in self._chips.items():
            chip.setChecked(name in shown)

    def _fill_menu(self) -> None:
        self.menu.clear()
        for name, title in self._titles.items():
            alone = name == self._panes.alone
            action = self._add(
                f"Only {title}", partial(self._panes.show_alone, None if alone else name)
            )
            action.setCheckable(True)
            action.setChecked(alone)
        self.menu.addSeparator()
        self._add("Reset the layout", self._panes.reset)

    def _add(self, text: str, act: Callable[[], object]) -> QAction:
        action = self.menu.addAction(text)
        action.setMenuRole(QAction.MenuRole.NoRole)
        action.triggered.connect(lambda: act())
        return action
