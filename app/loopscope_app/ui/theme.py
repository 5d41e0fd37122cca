"""Every colour and font of the window."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from loopscope.charts import colours

PRESENTING_SCALE = 1.3


@dataclass(frozen=True, eq=False)
class Theme:
    quantities: dict[str, str]
    runs: tuple[str, ...]
    """One colour for each run in a comparison."""
    window: str
    plot: str
    card: str
    line: str
    scenery: str
    muted: str
    text: str
    accent: str
    presenting: bool = False
    scale: float = 1.0

    def colour(self, name: str, opacity: float = 1.0) -> QColor:
        """A quantity, a part of the window, or a colour spelt out."""
        return _colour(self.quantities.get(name) or getattr(self, name, name), opacity)

    def faded(self, name: str, strength: float, under: str = "plot") -> QColor:
        """An opaque tint, which draws much faster than a translucent one."""
        return _blend(self.colour(name).rgb(), self.colour(under).rgb(), round(strength, 2))


@cache
def _colour(spelt: str, opacity: float) -> QColor:
    colour = QColor(spelt)
    colour.setAlphaF(opacity)
    return colour


@cache
def _blend(over: int, under: int, strength: float) -> QColor:
    pairs = zip(over.to_bytes(4)[1:], under.to_bytes(4)[1:], strict=True)
    return QColor(*(round(b + (a - b) * strength) for a, b in pairs))


DARK = Theme(
    colours.ON_DARK,
    ("#56b4e9", "#e69f00", "#e08fc0", "#22b88f"),
    *("#1b1f27", "#12151b", "#262b36", "#333a48", "#4a5366", "#98a2b3", "#e6e9ef", "#56b4e9"),
)
LIGHT = Theme(
    colours.ON_LIGHT,
    ("#0072b2", "#b87400", "#a84584", "#00835f"),
    *("#eff1f5", "#ffffff", "#fbfcfd", "#d3d8e0", "#b4bcc9", "#5b6474", "#1a1f29", "#0072b2"),
)
_CONTRAST: dict[bool, dict[str, Any]] = {
    True: {"window": "#0c0e12", "plot": "#000000", "text": "#ffffff", "muted": "#d5dae3"},
    False: {"window": "#f7f8fa", "line": "#9aa3b2", "text": "#000000", "muted": "#262c36"},
}
SEVERITY = {"info": "used", "warning": "buffer", "error": "lost"}


class _Changes(QObject):
    changed = Signal()


now = DARK
changes = cache(_Changes)


@cache
def _system_points() -> float:
    return max(QApplication.font().pointSizeF(), 9)


def font(scale: float = 1.0, *, bold: bool = False, fixed: bool = False) -> QFont:
    result = QApplication.font()
    if fixed:
        result.setFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
        result.setStyleHint(QFont.StyleHint.Monospace)
    result.setPointSizeF(_system_points() * scale * now.scale)
    result.setBold(bold)
    return result


def em(count: float) -> int:
    """A length that grows with the type."""
    return round(count * _system_points() * 4 / 3 * now.scale)


def apply(*, dark: bool, presenting: bool = False, em_pixels: float | None = None) -> None:
    global now
    now = DARK if dark else LIGHT
    if presenting:
        scale = em_pixels / (_system_points() * 4 / 3) if em_pixels else PRESENTING_SCALE
        now = replace(now, presenting=True, scale=scale, **_CONTRAST[dark])
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setPalette(_palette())
    app.setFont(font())
    app.setStyleSheet(_style_sheet())
    changes().changed.emit()


def _palette() -> QPalette:
    role, palette = QPalette.ColorRole, QPalette(now.colour("card"), now.colour("window"))
    for name, roles in {
        "plot": (role.Base, role.HighlightedText),
        "card": (role.AlternateBase, role.ToolTipBase),
        "text": (role.Text, role.WindowText, role.ButtonText, role.ToolTipText),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Link, role.Accent),
    }.items():
        for each in roles:
            palette.setColor(each, now.colour(name))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, now.faded("muted", 0.6))
    return palette


def _style_sheet() -> str:
    t, points = now, font().pointSizeF()
    edges = "".join(
        f'QFrame[card="{level}"] {{ border-left: 3px solid {t.colour(name).name()} }}'
        for level, name in (SEVERITY | {"good": "updates"}).items()
    )
    return f"""
    QWidget {{ font-size: {points}pt }}
    QToolBar, QMenuBar, QStatusBar {{ background: {t.window}; border: 0 }}
    QToolBar {{ spacing: 3px; padding: 2px 6px; border-bottom: 1px solid {t.line} }}
    QStatusBar {{ border-top: 1px solid {t.line} }} QStatusBar::item {{ border: 0 }}
    QToolTip {{ color: {t.text}; background: {t.card}; border: 1px solid {t.line}; padding: 4px }}
    QSplitter::handle {{ background: {t.line} }}
    QLabel[role="muted"] {{ color: {t.muted} }}
    QLabel[role="wrong"] {{ color: {t.quantities["lost"]} }}
    QLabel[role="title"] {{ font-weight: bold }}
    QLabel[role="large"] {{ font-weight: bold; font-size: {points * 1.3}pt }}
    QLabel[role="headline"] {{ font-weight: bold; font-size: {points * 1.45}pt }}
    QLabel[role="place"] {{ font-weight: bold; color: {t.accent} }}
    QToolButton[primary="true"] {{
        background: {t.faded("accent", 0.35, "card").name()}; border: 1px solid {t.line};
        border-radius: 4px; padding: 2px 5px }}
    QToolButton[primary="true"]:hover {{ background: {t.faded("accent", 0.5, "card").name()} }}
    QToolButton[chip="true"] {{
        color: {t.muted}; font-size: {points * 0.88}pt; border: 1px solid transparent;
        border-radius: 4px; padding: 0 1px }}
    QToolButton[chip="true"]:checked {{
        color: {t.text}; background: {t.card}; border-color: {t.line} }}
    QToolButton[chip="true"]:hover, QToolButton[chip="true"]:focus {{ border-color: {t.accent} }}
    QToolButton[chip="true"]::menu-indicator {{ width: 0 }}
    QFrame[card] {{ background: {t.card}; border-radius: 4px }} {edges}
    QLineEdit, QPlainTextEdit {{
        background: {t.plot}; border: 1px solid {t.line}; border-radius: 3px; padding: 1px 2px }}
    QPushButton {{
        background: {t.faded("line", 0.7, "card").name()}; border: 1px solid {t.line};
        border-radius: 4px; padding: 3px 9px }}
    QPushButton:hover {{ background: {t.faded("scenery", 0.8, "card").name()} }}
    QPushButton[primary="true"] {{ background: {t.faded("accent", 0.35, "card").name()} }}
    QPushButton:disabled {{ background: {t.card} }}
    QPushButton:focus, QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {t.accent} }}
    QSlider {{ min-height: 16px }}
    QSlider::groove {{ height: 4px; background: {t.line}; border-radius: 2px }}
    QSlider::sub-page {{ background: {t.faded("accent", 0.6).name()}; border-radius: 2px }}
    QSlider::handle {{ width: 12px; margin: -4px 0; border-radius: 6px; background: {t.muted} }}
    QSlider::handle:hover, QSlider::handle:focus {{ background: {t.accent} }}
    QCheckBox::indicator:unchecked {{
        border: 1px solid {t.scenery}; border-radius: 2px; background: {t.plot} }}
    QCheckBox:focus, QComboBox:!editable:focus {{ color: {t.accent} }}
    QToolButton:focus {{ border: 1px solid {t.accent}; border-radius: 3px }}
    QTabWidget::pane {{ border: 0; border-top: 1px solid {t.line} }}
    QTabBar::tab {{ padding: 6px 5px; color: {t.muted}; border-bottom: 2px solid transparent }}
    QTabBar::tab:selected {{ color: {t.text}; border-color: {t.accent} }}
    QTabBar::tab:focus {{ background: {t.card} }}
    QScrollBar {{ background: transparent; border: 0 }}
    QScrollBar:vertical {{ width: 9px }} QScrollBar:horizontal {{ height: 9px }}
    QScrollBar::handle {{
        background: {t.scenery}; border-radius: 2px; margin: 2px; min-width: 5px; min-height: 5px }}
    QScrollBar::handle:vertical {{ min-height: 24px }}
    QScrollBar::handle:horizontal {{ min-width: 24px }}
    QScrollBar::handle:hover {{ background: {t.muted} }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent }}
    QProgressBar {{ border: 0; background: {t.line}; border-radius: 3px; max-height: 6px }}
    QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px }}
    """
