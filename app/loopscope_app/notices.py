"""Things that the window has to say, without stopping the user to say them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

NO_MEMORY = "There is not enough memory for this, so it was not done."
PASSING = ("saved", "anomaly")
"""The topics of news that asks for nothing, and so goes by itself."""
PASSING_MILLISECONDS = 12_000


class Notice(NamedTuple):
    text: str
    level: Literal["info", "error"]
    actions: Mapping[str, Callable[[], object]]
    dismissed: Callable[[], object] | None


class Notices(QObject):
    """One notice for each topic, so that a later one replaces an earlier."""

    changed = Signal()
    kept = Signal(str)
    """A tape has been finished at this path, perhaps by a source that has since been left."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.shown: dict[str, Notice] = {}

    def post(
        self,
        topic: str,
        text: str,
        actions: Mapping[str, Callable[[], object]] | None = None,
        *,
        level: Literal["info", "error"] = "info",
        dismissed: Callable[[], object] | None = None,
    ) -> None:
        self.shown[topic] = notice = Notice(text, level, actions or {}, dismissed)
        self.changed.emit()
        if topic in PASSING and level == "info":
            QTimer.singleShot(PASSING_MILLISECONDS, self, partial(self._expire, topic, notice))

    def refuse(self, error: BaseException) -> None:
        self.post(
            "error", NO_MEMORY if isinstance(error, MemoryError) else str(error), level="error"
        )

    def withdraw(self, *topics: str) -> None:
        if [self.shown.pop(topic) for topic in topics if topic in self.shown]:
            self.changed.emit()

    def dismiss(self, topic: str) -> None:
        if (notice := self.shown.get(topic)) and notice.dismissed:
            notice.dismissed()
        self.withdraw(topic)

    def _expire(self, topic: str, notice: Notice) -> None:
        if self.shown.get(topic) is notice:
            self.withdraw(topic)
