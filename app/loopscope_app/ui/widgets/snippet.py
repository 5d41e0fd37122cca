"""Code to read and copy."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QFontMetricsF, QSyntaxHighlighter, QTextDocument
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QSizePolicy, QWidget

from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import button, column, describe, label, row, without_backticks

CODE_SCALE = 0.92
MARGINS = 14  # pixels round the text
_KEYWORDS = (
    "and|as|class|const|def|elif|else|for|from|function|if|import|in|let|new|not|or|return|var|"
    "while|with|None|True|False|null|true|false"
)
_CODE = {
    "buffer": r"(?<![\w.])\d+(\.\d+)?",
    "speed": rf"\b({_KEYWORDS})\b",
    "updates": r"""(["']).*?\1""",
    "muted": r"^ *\d+  |(^|\s)(#|// ?[A-Z]).*",
}
"""Python and JavaScript, roughly, and line numbers. A later colour covers an earlier."""


class Colouring(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, patterns: Mapping[str, str]) -> None:
        super().__init__(document)
        self._patterns = {colour: QRegularExpression(each) for colour, each in patterns.items()}
        theme.changes().changed.connect(self.rehighlight)

    def highlightBlock(self, text: str) -> None:
        for colour, pattern in self._patterns.items():
            matches = pattern.globalMatch(text)
            while matches.hasNext():
                found = matches.next()
                self.setFormat(
                    found.capturedStart(), found.capturedLength(), theme.now.colour(colour)
                )


def use_code_font(widget: QPlainTextEdit, scale: float = CODE_SCALE) -> None:
    font = theme.font(scale, fixed=True)
    widget.setStyleSheet(f"QPlainTextEdit {{ font-size: {font.pointSizeF()}pt }}")
    widget.setFont(font)


class Code(QPlainTextEdit):
    """As tall as its text, up to `most_lines`."""

    def __init__(
        self,
        text: str = "",
        most_lines: int = 14,
        *,
        coloured: bool = True,
        scale: float = CODE_SCALE,
    ) -> None:
        super().__init__()
        describe(self, "Code", "")
        self._most_lines, self._scale = most_lines, scale
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setPlainText(text)
        self._colouring = Colouring(self.document(), _CODE if coloured else {})
        self.blockCountChanged.connect(self._fit_height)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        theme.changes().changed.connect(self._fit)
        self._fit()

    def copy_all(self) -> None:
        QApplication.clipboard().setText(self.toPlainText())

    def _fit(self) -> None:
        use_code_font(self, self._scale)
        self._fit_height()

    def _fit_height(self, *_: int) -> None:
        lines, bar = min(self.blockCount(), self._most_lines), self.horizontalScrollBar()
        policy = Qt.ScrollBarPolicy
        fits = self.blockCount() <= self._most_lines
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOff if fits else policy.ScrollBarAsNeeded
        )
        scrolls = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(
            math.ceil(QFontMetricsF(self.font()).lineSpacing()) * lines + scrolls + MARGINS
        )


def show_code(
    parent: QWidget, title: str, advice: str, text: str, *, coloured: bool = True
) -> None:
    dialog, code = QDialog(parent), Code(text, most_lines=24, coloured=coloured)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(without_backticks(title))
    dialog.setMinimumWidth(theme.em(52))
    copy = button("Copy", "Put it on the clipboard.", code.copy_all, primary=True)
    close = button("Close", "Close this.", dialog.close)
    dialog.setLayout(column(label(advice), code, row(None, copy, close), margin=12, spacing=10))
    dialog.show()
