"""A small editor for Python, with line numbers, indenting, and a mark on the line of an error."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QTextEdit, QWidget

from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import describe
from loopscope_app.ui.widgets.snippet import Code

INDENT = "    "
MOST_LINES = 18
Key, Move = Qt.Key, QTextCursor.MoveOperation


class LessonCode(Code):
    """Nearly as large as a lesson's words, with room for a line of 48 characters."""

    def _fit(self) -> None:
        self._scale = 0.9 if theme.now.presenting else 1.15
        super()._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_height()


class LoopEditor(LessonCode):
    run_wanted = Signal()

    def __init__(self, name: str, text: str) -> None:
        super().__init__(text, MOST_LINES)
        describe(self, name, "")
        self.setAccessibleDescription("Tab indents, Escape leaves, and Ctrl+Enter runs.")
        self.setReadOnly(False)
        self.setTabChangesFocus(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.error_line: int | None = None
        self._gutter = _Gutter(self)
        self.updateRequest.connect(lambda: self._gutter.update())

    def mark_error(self, line: int | None) -> None:
        block = self.document().findBlockByNumber((line or 0) - 1)
        self.error_line = line if block.isValid() else None
        marked = QTextEdit.ExtraSelection()
        marked.cursor = QTextCursor(block)  # type: ignore[attr-defined]
        look = marked.format  # type: ignore[attr-defined]
        look.setBackground(theme.now.faded("lost", 0.3))
        look.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.setExtraSelections([marked] if self.error_line else [])
        self._gutter.update()

    def replace_all(self, text: str) -> None:
        """As one edit, which Ctrl+Z takes back."""
        cursor = self.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cursor = event.key(), self.textCursor()
        before = cursor.block().text()[: cursor.positionInBlock()]
        enter = key in (Key.Key_Return, Key.Key_Enter)
        if enter and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.run_wanted.emit()
        elif key == Key.Key_Escape:
            self.window().focusNextPrevChild(True)
        elif self.isReadOnly():
            super().keyPressEvent(event)
        elif enter:
            indent = before[: len(before) - len(before.lstrip())]
            self.insertPlainText(f"\n{indent}{INDENT * before.rstrip().endswith(':')}")
        elif key in (Key.Key_Tab, Key.Key_Backtab):
            self._indent(outwards=key == Key.Key_Backtab)
        elif key == Key.Key_Backspace and before.isspace() and not cursor.hasSelection():
            cursor.movePosition(
                Move.Left, QTextCursor.MoveMode.KeepAnchor, (len(before) - 1) % 4 + 1
            )
            cursor.removeSelectedText()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and hasattr(self, "_gutter"):
            self._place_gutter()

    def draw_numbers(self, painter: QPainter) -> None:
        painter.setFont(self.font())
        block = self.firstVisibleBlock()
        while block.isValid():
            box = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if box.top() > self.height():
                break
            wrong = (number := block.blockNumber() + 1) == self.error_line
            painter.setPen(theme.now.colour("lost" if wrong else "muted"))
            place = QRectF(0, box.top(), self._gutter.width() - 3, box.height())
            painter.drawText(place, Qt.AlignmentFlag.AlignRight, f"{'✗' * wrong}{number}")
            block = block.next()

    def _fit_height(self, *_: int) -> None:
        super()._fit_height()
        self.setFixedHeight(self.height() + self.fontMetrics().lineSpacing())  # to click in

    def _place_gutter(self) -> None:
        width, inside = self.fontMetrics().horizontalAdvance("000") + 4, self.contentsRect()
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(inside.left(), inside.top(), width, inside.height())

    def _indent(self, *, outwards: bool) -> None:
        """Every line that the selection touches."""
        cursor, document = self.textCursor(), self.document()
        start, end = cursor.selectionStart(), cursor.selectionEnd()
        first, last = (document.findBlock(at).blockNumber() for at in (start, max(start, end - 1)))
        cursor.beginEditBlock()
        for block in map(document.findBlockByNumber, range(first, last + 1)):
            line, spaces = QTextCursor(block), len(block.text()) - len(block.text().lstrip(" "))
            if outwards:
                line.movePosition(Move.Right, QTextCursor.MoveMode.KeepAnchor, min(spaces, 4))
                line.removeSelectedText()
            else:
                line.insertText(INDENT)
        cursor.endEditBlock()


class _Gutter(QWidget):
    def __init__(self, editor: LoopEditor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._editor.draw_numbers(painter)
