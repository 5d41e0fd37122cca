"""Short ways to make the usual widgets. Text in them is always plain text."""

from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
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

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None
"""None is a stretch."""

_KEYBOARD_ONLY = Qt.FocusPolicy.TabFocus  # a click leaves the space bar to run and pause


def describe(widget: AnyWidget, name: str, help: str) -> AnyWidget:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(help)
    widget.setToolTip(tooltip(help))
    return widget


def tooltip(text: str) -> str:
    """Rich text, which wraps, with nothing in `text` taken for markup."""
    return f"<p>{escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For menus and buttons, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    widget = QLabel()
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


def card(level: str, *parts: Part) -> QFrame:
    frame = QFrame()
    frame.setProperty("card", level)
    frame.setLayout(column(*parts, margin=8))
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
    while item := layout.takeAt(0):
        item.widget().hide()
        item.widget().deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()
    if (parent := layout.parentWidget()) and parent.isVisible():
        order_tabs(parent.window())


def order_tabs(window: QWidget) -> None:
    """Make Tab follow the layouts, and not the order in which widgets were made."""
    stops = list(_tab_stops(window))
    for first, second in zip(stops, stops[1:], strict=False):
        QWidget.setTabOrder(first, second)


def _tab_stops(widget: QWidget) -> Iterable[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
        return
    layout = widget.layout()
    children = [c for c in widget.children() if isinstance(c, QWidget) and not c.isWindow()]
    if isinstance(layout, QBoxLayout):
        children = list(_laid_out(layout))
    else:
        children.sort(key=lambda child: (child.y(), child.x()))
    for child in children:
        yield from _tab_stops(child)


def _laid_out(layout: QLayout) -> Iterable[QWidget]:
    for item in map(layout.itemAt, range(layout.count())):
        if item.widget():
            yield item.widget()
        elif item.layout():
            yield from _laid_out(item.layout())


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
