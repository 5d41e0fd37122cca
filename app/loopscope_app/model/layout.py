"""Which parts of the window are shown, and how they look."""

from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from loopscope_app.model.panes import Panes


class Tab(Enum):
    FINDINGS = auto()
    FRAME = auto()
    STATS = auto()
    COMPARE = auto()
    TUNE = auto()
    ABOUT = auto()

    @property
    def title(self) -> str:
        return self.name.capitalize()


class Layout(QObject):
    arranged = Signal()
    restyled = Signal()
    tab_wanted = Signal(Tab)

    def __init__(self, parent: QObject, *, dark: bool, muted: bool) -> None:
        super().__init__(parent)
        self.dark, self.muted, self.presenting = dark, muted, False
        self.checking = False
        """A check of the user's game has taken the dashboard's place."""
        self.panes = Panes(self)

    def show_check(self, shown: bool) -> None:
        if shown != self.checking:
            self.checking = shown
            self.arranged.emit()

    def show_tab(self, tab: Tab) -> None:
        self.tab_wanted.emit(tab)

    def restyle(self, *, dark: bool, presenting: bool, muted: bool) -> None:
        self.dark, self.presenting, self.muted = dark, presenting, muted
        self.restyled.emit()
