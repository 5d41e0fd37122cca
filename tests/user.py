"""Works the real window as a user would: by its accessible names, the mouse and the keys."""

import subprocess
import sys
import time

import shiboken6
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QWidget

from loopscope import Device
from loopscope_app import jobs
from loopscope_app.model.session import Session
from loopscope_app.ui.window import Window

PATIENCE = 60  # seconds; only a failing test waits this long
LEFT = Qt.MouseButton.LeftButton
COMMAND = [sys.executable, "-Pm", "loopscope_app"]


def cli(*arguments, status=0, **options):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, **options)
    assert done.returncode == status, done.stderr
    return done


def pump():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    time.sleep(0.002)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        pump()
    return result


class User:
    def __init__(self, engine=""):
        self.session = Session(Device(), engine)
        self.window = Window(self.session)
        self.view = self.session.view
        self.window.show()
        self.window.activateWindow()
        until(self.window.isActiveWindow)

    def leave(self):
        if shiboken6.isValid(self.window):
            self.session.source.stored = self.session.source.annotations
            self.window.close()
            until(lambda: not jobs.any_busy())
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            jobs.cancel_all()  # a panel's timer may have started one since the window closed
            pump()

    # Sources

    def go_live(self):
        self.session.go_live()
        self.frames(5)
        return self

    def open(self, *files):
        self.window.opening.open([str(file) for file in files])
        return self.settle()

    def settle(self):
        """Wait until the plots and the findings show the present settings."""
        pump()
        until(lambda: not jobs.any_busy() and not self.window.analysis.stale)
        return self

    @property
    def recorded(self):
        return self.session.source.runs[0].trace

    def frames(self, count):
        """Wait for some more live frames, and return them."""
        start = len(self.recorded)
        until(lambda: len(self.recorded) >= start + count)
        return self.recorded.slice(len(self.recorded) - count, len(self.recorded))

    # Looking

    def all(self, name):
        widgets = self.window.findChildren(QWidget)
        return [w for w in widgets if w.accessibleName() == name and w.isVisible()]

    def find(self, name, kind=QWidget):
        pump()
        found = [w for w in self.all(name) if isinstance(w, kind) and not isinstance(w, QLabel)]
        assert found, f"nothing called {name!r} is on screen"
        return found[0]

    def text(self):
        labels = self.window.findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    def sees(self, words):
        until(lambda: words in self.text())

    # Doing

    def click(self, name):
        widget = self.find(name)
        assert widget.isEnabled(), f"{name} is disabled"
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))

    def press(self, *keys):
        for key in keys:
            target = QApplication.focusWidget() or self.window
            QTest.keySequence(target, QKeySequence(key))
            pump()

    def type(self, name, text):
        entry = name if isinstance(name, QLineEdit) else self.find(name, QLineEdit)
        entry.setFocus()
        entry.selectAll()
        QTest.keyClicks(entry, text)
        QTest.keyClick(entry, Qt.Key.Key_Return)
        self.window.plots.setFocus()

    def slide(self, name, value):
        """Drag a slider's handle to where a value lies."""
        slider = self.find(name)

        def place(position):
            x = 6 + (slider.width() - 12) * position / slider.maximum()
            return QPoint(round(x), slider.height() // 2)

        QTest.mousePress(slider, LEFT, pos=place(slider.value()))
        QTest.mouseMove(slider, place(slider.position_of(value)))
        QTest.mouseRelease(slider, LEFT, pos=place(slider.position_of(value)))

    def choose(self, name, key):
        choice = self.find(name)
        index = choice.findData(key)
        assert index >= 0
        choice.setCurrentIndex(index)
        choice.activated.emit(index)

    def pick(self, menu, text):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(text)).trigger()

    def at(self, time):
        area = self.window.plots.area
        x = area.left() + self.view.span.fraction(time) * area.width()
        return QPoint(round(x), round(area.center().y()))

    def click_plots(self, time):
        QTest.mouseClick(self.window.plots.viewport(), LEFT, pos=self.at(time))

    def drag_plots(self, start, stop, button=LEFT):
        viewport, origin, goal = self.window.plots.viewport(), self.at(start), self.at(stop)
        QTest.mousePress(viewport, button, pos=origin)
        QTest.mouseMove(viewport, goal)
        QTest.mouseRelease(viewport, button, pos=goal)

    def wheel(self, time, notches):
        place, nothing = QPointF(self.at(time)), Qt.KeyboardModifier.NoModifier
        turn, buttons = QPoint(0, 120 * notches), Qt.MouseButton.NoButton
        phase = Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(place, place, QPoint(), turn, buttons, nothing, phase, False)
        QApplication.sendEvent(self.window.plots.viewport(), event)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        nothing = Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, nothing))
        return self

    def mark(self, frame, text):
        self.window.transport.go_to(frame)
        self.will_answer(text)
        self.click("Marker…")

    def describe(self, name, notes=""):
        self.window.do.describe.trigger()
        self.type("Name", name)
        self.find("Notes").setPlainText(notes)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.window.activateWindow()
        until(self.window.isActiveWindow)
        self.window.plots.setFocus()
        self.press("Ctrl+V")
        return self

    def will_answer(self, *answers):
        """Deal with the next dialogs: each answer is a file, a text, a button or a function."""

        def answer():
            dialog, reply = QApplication.activeModalWidget(), answers[0]
            if dialog is None or (isinstance(dialog, QFileDialog) and not hasattr(reply, "parent")):
                QTimer.singleShot(10, answer)
                return
            if answers[1:]:
                self.will_answer(*answers[1:])
            if isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
                dialog.accept()
            elif callable(reply):
                reply(dialog)
            elif isinstance(reply, str):
                dialog.setTextValue(reply)
                dialog.accept()
            else:
                dialog.button(reply).click()
            self.window.activateWindow()

        QTimer.singleShot(10, answer)
