"""What the user's game has printed."""

import re

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from loopscope.errors import printable
from loopscope_app.model.session import Session
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import describe
from loopscope_app.ui.widgets.snippet import Colouring, use_code_font

_ERROR = r"^Traceback .*|^(Uncaught )?[\w.]*(Error|Exception)\b.*"
MOST_LINES = 2000
LONGEST_LINE = 2000  # characters; Qt lays out one endless line very slowly


class Output(QPlainTextEdit):
    traceback = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        describe(self, "Game output", "")
        self.setReadOnly(True)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)  # tracebacks point at columns
        self.setTabChangesFocus(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMaximumBlockCount(MOST_LINES)
        self.setPlaceholderText("What the game prints appears here.")
        session.opened.connect(self.clear)
        session.printed.connect(self._add)
        self._colouring = Colouring(self.document(), {"lost": _ERROR})
        theme.changes().changed.connect(self._restyle)
        self._restyle()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())

    def _restyle(self) -> None:
        use_code_font(self)

    def _add(self, text: str) -> None:
        bar, cursor = self.verticalScrollBar(), QTextCursor(self.document())
        following = bar.value() == bar.maximum()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")[-MOST_LINES:]
        shown = "\n".join(printable(line[:LONGEST_LINE].expandtabs(4)) for line in lines)
        cursor.insertText(f"\n{shown}" if cursor.positionInBlock() > LONGEST_LINE else shown)
        if following:
            bar.setValue(bar.maximum())
        if re.search(_ERROR, shown, re.MULTILINE):
            self.traceback.emit()
