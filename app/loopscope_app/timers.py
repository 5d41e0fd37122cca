"""Qt timers in one call."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer


def timer(parent: QObject | None, call: Callable[[], object], every: int | None = None) -> QTimer:
    """A precise timer, not yet started. It repeats every so many milliseconds, or fires once."""
    made = QTimer(parent)
    made.setTimerType(Qt.TimerType.PreciseTimer)
    made.setSingleShot(every is None)
    made.setInterval(every or 0)
    made.timeout.connect(call)
    return made
