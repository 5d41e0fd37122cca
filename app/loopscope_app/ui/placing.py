"""Puts our window and the game's side by side. Wayland lets no program place a window."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from loopscope_app.ui import theme

COMPACT_WIDTH = 32  # ems
LEAST_ROOM = 480  # pixels; a game is seldom narrower
TITLE_BAR = 32  # pixels, since a game's position is that of its picture


def is_too_large(window: QWidget) -> bool:
    """Whether some of it would lie off a real screen."""
    screen, real = (
        window.screen().availableGeometry(),
        QGuiApplication.platformName() != "offscreen",
    )
    return real and (
        screen.width() < window.width() or screen.height() < window.height() + TITLE_BAR
    )


def to_the_right(window: QWidget) -> None:
    screen, frame = window.screen().availableGeometry(), window.frameGeometry()
    window.move(screen.right() + 1 - frame.width(), screen.top())


def make_room(window: QWidget) -> tuple[int, int, int, int]:
    """Move aside if the screen is wide enough, and return the part that is left for the game.

    On a narrow screen, that is what the compact form would leave.
    """
    screen, width = window.screen().availableGeometry(), window.frameGeometry().width()
    if window.isVisible() and not window.isMaximized() and screen.width() - width >= LEAST_ROOM:
        to_the_right(window)
    else:
        width = theme.em(COMPACT_WIDTH)
    return screen.x(), screen.y() + TITLE_BAR, screen.width() - width, screen.height() - TITLE_BAR
