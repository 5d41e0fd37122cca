"""Short ways to make the usual widgets. Text in them is always plain text."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from loopscope_app.ui import theme

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None
"""None is a stretch."""

_KEYBOARD_ONLY = Qt.FocusPolicy.TabFocus  # a click leaves the space bar to run and pause
_CODE = re.compile(r"`([^`\n]+)`")


def without_backticks(text: str) -> str:
    """Messages mark code as Markdown does. Code of several words is quoted instead."""
    return _CODE.sub(lambda code: f"“{code[1]}”" if " " in code[1] else code[1], text)


class _Label(QLabel):
    def setText(self, text: str) -> None:
        plain = self.textFormat() == Qt.TextFormat.PlainText
        super().setText(without_backticks(text) if plain else text)


def describe(widget: AnyWidget, name: str, help: str) -> AnyWidget:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(help)
    widget.setToolTip(tooltip(help))
    return widget


def tooltip(text: str) -> str:
    """Rich text, which wraps, with nothing in `text` taken for markup."""
    return f"<p>{escape(without_backticks(text))}</p>" if text else ""


def literal(text: str) -> str:
    """For menus and buttons, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def title_of(action: QAction) -> str:
    """Without the key that a menu shows beside it."""
    return action.text().partition("\t")[0]


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    widget = _Label()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setMinimumWidth(1)  # or one long word widens the panel
    return widget


def button(
    text: str, help: str, act: Callable[[], object], *, primary: bool = False
) -> QPushButton:
    widget = describe(QPushButton(literal(text)), text, help)
    widget.setProperty("primary", primary)
    widget.setAutoDefault(True)  # so that Enter presses it
    widget.setFocusPolicy(_KEYBOARD_ONLY)
    widget.clicked.connect(lambda: act())
    return widget


def checkbox(text: str, help: str, act: Callable[[bool], object]) -> QCheckBox:
    widget = describe(QCheckBox(literal(text)), text, help)
    widget.setFocusPolicy(_KEYBOARD_ONLY)
    widget.clicked.connect(lambda: act(widget.isChecked()))
    return widget


def progress_bar() -> QProgressBar:
    bar = QProgressBar()
    bar.setTextVisible(False)
    return bar


class Tag(QLabel):
    """A word on a coloured ground."""

    def __init__(self, scale: float = 0.82) -> None:
        super().__init__()
        self._scale = scale
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._colour = ""
        theme.changes().changed.connect(self._paint)

    def say(self, text: str, colour: str) -> None:
        self.setText(text)
        if colour != self._colour:
            self._colour = colour
            self._paint()

    def _paint(self) -> None:
        if self._colour:
            ground, ink = (theme.now.colour(name).name() for name in (self._colour, "plot"))
            type_ = f"font-weight: bold; font-size: {theme.font(self._scale).pointSizeF()}pt"
            shape = "border-radius: 3px; padding: 1px 5px"
            self.setStyleSheet(f"QLabel {{ background: {ground}; color: {ink}; {shape}; {type_} }}")


class Choice(QComboBox):
    """Calls `act` with the key of what the user picks, and not when the program does."""

    def __init__(self, name: str, help: str, act: Callable[[str], object]) -> None:
        super().__init__()
        describe(self, name, help)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(_KEYBOARD_ONLY)
        self.activated.connect(lambda index: act(self.itemData(index)))
        self._offered: object = None

    def offer(self, items: Iterable[tuple[str, str, str]], chosen: str = "") -> None:
        """Each item is a key, its text and its help."""
        if (items := list(items)) != self._offered:
            self._offered = items
            self.clear()
            for index, (key, text, help) in enumerate(items):
                self.addItem(text, key)
                self.setItemData(index, tooltip(help), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(max(self.findData(chosen), 0))


def column(*parts: Part, margin: int = 0, spacing: int = 5) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def row(*parts: Part, margin: int = 0, spacing: int = 5) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(level: str, *parts: Part, spacing: int = 5) -> QFrame:
    frame = QFrame()
    frame.setProperty("card", level)
    frame.setLayout(column(*parts, margin=8, spacing=spacing))
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidgetResizable(True)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setWidget(content)
    return area


def refill(layout: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    """Put other widgets in a layout that holds only widgets."""
    # Not by takeAt or itemAt: PySide's wrappers of layout items outlive the items.
    parent = layout.parentWidget()
    for child in parent.children() if parent else ():
        if isinstance(child, QWidget) and layout.indexOf(child) >= 0:
            layout.removeWidget(child)
            child.hide()
            child.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """The controls in reading order, which is not the order that they were made in."""
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
        return
    children = [c for c in widget.children() if isinstance(c, QWidget) and not c.isWindow()]
    usable = [child for child in children if child.isVisible() and child.isEnabled()]
    tops = sorted(child.y() for child in usable)

    def place(child: QWidget) -> tuple[int, int]:
        return next(top for top in tops if top > child.y() - 8), child.x()  # near enough is level

    for child in sorted(usable, key=place):
        yield from tab_stops(child)


def _filled(layout: Box, parts: Iterable[Part], margin: int, spacing: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
