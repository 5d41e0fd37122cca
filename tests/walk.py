"""A seeded random walk over everything that the window can do."""

import random

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QLineEdit, QSlider

from loopscope import Tape, simulate
from loopscope_app.lessons import course
from user import pump

TEXTS = ["0", "0.1", "1", "1000", "1e9", "-1", "nan", "auto", "", "1000/7", "5Hz", "999Hz", "x"]
TAPES = [[], [0], [16], [0, 0, 0], [16, 86_400_000, 16], [1e-9] * 50, [3000] * 9]


def walk(user, seed, steps):
    rng, window, session = random.Random(seed), user.window, user.session

    def one(kind):
        found = [w for w in window.findChildren(kind) if w.isVisible() and w.isEnabled()]
        return rng.choice(found) if found else None

    def command():
        rng.choice([a for a in window.do.all if a is not window.do.quit]).trigger()

    def button():
        found = one(QAbstractButton)
        if (
            found
            and not (hasattr(found, "menu") and found.menu())
            and "qt_" not in found.objectName()
        ):
            found.click()

    def slider():
        if found := one(QSlider):
            found.setValue(rng.choice([0, found.maximum(), rng.randint(0, found.maximum())]))

    def entry():
        if (found := one(QLineEdit)) and found.accessibleName():
            user.type(found, rng.choice(TEXTS))

    def choice():
        if (found := one(QComboBox)) and found.count():
            found.setCurrentIndex(index := rng.randrange(found.count()))
            found.activated.emit(index)

    def menu():
        listing = rng.choice([window.menus.sources, window.menus.comparisons])
        listing.aboutToShow.emit()
        rng.choice(listing.actions()).trigger()

    def mouse():
        start, stop = (user.view.span.time(rng.uniform(-0.05, 1.05)) for _ in range(2))
        rng.choice(
            [
                lambda: user.click_plots(start),
                lambda: user.wheel(start, rng.randint(-30, 30)),
                lambda: user.drag_plots(start, stop),
                lambda: user.drag_plots(start, stop, Qt.MouseButton.RightButton),
            ]
        )()

    def tape():
        odd = Tape(np.array(rng.choice(TAPES), float))
        session.show_tape(rng.choice([odd, simulate("slow-laptop", seconds=3).to_tape()]))

    def lesson():
        window.lessons.go_to(rng.choice(list(course.files())))

    def wait():
        for _ in range(40):
            pump()

    def dismiss_dialogs():
        for dialog in QApplication.topLevelWidgets():
            if isinstance(dialog, QDialog) and dialog.isVisible():
                dialog.close()

    closer = QTimer(window)
    closer.timeout.connect(dismiss_dialogs)
    closer.start(30)
    moves = {command: 10, button: 8, slider: 6, entry: 3, choice: 3, mouse: 5, wait: 4}
    moves |= {menu: 2, tape: 1, lesson: 0.4, session.go_live: 0.7}
    for _ in range(steps):
        rng.choices(list(moves), list(moves.values()))[0]()
        pump()
        assert user.view.span.length > 0

    # Whatever was going on, what is shown in the end is what the controls say.
    session.study_recording()
    window.planning.forget()
    user.settle()
    closer.stop()
    if "error" not in session.notices.shown:
        expected = session.setup.run(session.source.tape)
        assert np.array_equal(session.trace.results.updates, expected.results.updates)
        assert len(session.runs) == len(session.setup.comparisons) + 1
