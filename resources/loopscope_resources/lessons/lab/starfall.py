"""Starfall: sail under the falling stars before they reach the sea.

Steer with the mouse or the arrow keys. Until you do, the boat steers itself.

Its author had a 60 Hz screen, and it plays properly only there. Fix the rules, so that it plays
that way on every screen. Give it a rate, as in `python starfall.py 144`, to try another screen.
"""

import math
import random
import sys
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPolygonF,
    QRadialGradient,
)
from PySide6.QtWidgets import QApplication, QWidget

from loopscope import Runner
from loopscope_app import QtFrameSource

WIDTH, HEIGHT, SEA = 640, 420, 350
LANES = (80, 200, 320, 440, 560)

# The rules. Everything that needs fixing is in this part. `dt` is the frame's time in seconds.


class Star:
    def __init__(self, x: float) -> None:
        self.x = x
        self.y = -20.0

    def update(self, dt: float) -> None:
        self.y += 2.5


class Boat:
    def __init__(self) -> None:
        self.x = self.goal = WIDTH / 2

    def update(self, dt: float) -> None:
        self.x += (self.goal - self.x) * 0.08


class Game:
    def __init__(self) -> None:
        self.boat = Boat()
        self.stars: list[Star] = []
        self.star_timer = 0.0
        self.caught = self.missed = 0
        self.clock = 0.0
        self.steers_itself = True

    def update(self, dt: float) -> None:
        self.clock += dt
        self.star_timer += 1
        if self.star_timer >= 50:
            self.star_timer = 0
            self.stars.append(Star(random.choice(LANES)))

        if self.steers_itself:
            self.boat.goal = LANES[int(self.clock / 1.5) * 2 % len(LANES)]
        self.boat.update(dt)

        for star in list(self.stars):
            star.update(dt)
            if star.y > SEA - 30 and abs(star.x - self.boat.x) < 50:
                self.caught += 1
                self.stars.remove(star)
            elif star.y > SEA + 10:
                self.missed += 1
                self.stars.remove(star)


# The window, the drawing and the loop. There is nothing to fix from here on.


class Window(QWidget):
    def __init__(self, game: Game, hz: float) -> None:
        super().__init__()
        self.game = game
        self.setWindowTitle(f"Starfall at {hz:g} Hz")
        self.setFixedSize(WIDTH, HEIGHT)
        self.setMouseTracking(True)

    def steer(self, goal: float) -> None:
        self.game.steers_itself = False
        self.game.boat.goal = min(max(goal, LANES[0]), LANES[-1])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.steer(event.position().x())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        lane = LANES[1] - LANES[0]
        if event.key() == Qt.Key.Key_Left:
            self.steer(self.game.boat.goal - lane)
        elif event.key() == Qt.Key.Key_Right:
            self.steer(self.game.boat.goal + lane)
        elif event.key() == Qt.Key.Key_Escape:
            self.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        game = self.game
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            draw_night(painter)
            for star in game.stars:
                draw_star(painter, star)
            draw_wave(painter, "#27407c", SEA - 6, game.clock * 0.9)
            draw_boat(painter, game.boat)
            draw_wave(painter, "#1b2f63", SEA + 10, 2 - game.clock * 1.3)
            draw_wave(painter, "#12214a", SEA + 38, 4 + game.clock * 1.7)
            painter.setPen(QColor("#f4ecd8"))
            painter.drawText(16, 26, f"Caught {game.caught}    Missed {game.missed}")
            if game.steers_itself:
                painter.drawText(16, HEIGHT - 12, "Steer with the mouse or the arrow keys")


def fill(painter: QPainter, colour: str, *corners: tuple[float, float]) -> None:
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in corners]))


def draw_night(painter: QPainter) -> None:
    sky = QLinearGradient(0, 0, 0, SEA)
    for place, colour in ((0, "#0b1030"), (0.65, "#37306b"), (1, "#b5607c")):
        sky.setColorAt(place, QColor(colour))
    painter.fillRect(QRectF(0, 0, WIDTH, HEIGHT), sky)
    painter.setBrush(QColor("#9aa3d8"))
    for n in range(60):
        painter.drawEllipse(QPointF(n * n * 37 % 641, n * 89 % 251), 0.9, 0.9)
    painter.setBrush(QColor("#f4ecd8"))
    painter.drawEllipse(QPointF(505, 84), 28, 28)
    fill(painter, "#2a2356", (0, SEA), (0, 290), (70, 255), (135, 300), (180, 284), (280, SEA))
    fill(painter, "#2a2356", (420, SEA), (520, 296), (565, 312), (WIDTH, 270), (WIDTH, SEA))


def draw_star(painter: QPainter, star: Star) -> None:
    glow = QRadialGradient(star.x, star.y, 34)
    glow.setColorAt(0, QColor(255, 214, 110, 130))
    glow.setColorAt(1, QColor(255, 214, 110, 0))
    painter.setBrush(glow)
    painter.drawEllipse(QPointF(star.x, star.y), 34, 34)
    points = ((star.y / 60 + n * math.pi / 5, 6 if n % 2 else 14) for n in range(10))
    corners = ((star.x + r * math.sin(turn), star.y - r * math.cos(turn)) for turn, r in points)
    fill(painter, "#ffe08a", *corners)


def draw_boat(painter: QPainter, boat: Boat) -> None:
    painter.save()
    painter.translate(boat.x, SEA)
    painter.rotate(min(max((boat.goal - boat.x) / 12, -12), 12))
    fill(painter, "#f4ecd8", (3, -92), (42, -20), (3, -20))
    fill(painter, "#f0a868", (-3, -76), (-3, -20), (-34, -20))
    fill(painter, "#d9574a", (-50, -15), (50, -15), (32, 16), (-32, 16))
    painter.restore()


def draw_wave(painter: QPainter, colour: str, level: float, phase: float) -> None:
    crest = ((x, level + 4 * math.sin(x / 34 + phase)) for x in range(0, WIDTH + 1, 8))
    fill(painter, colour, *crest, (WIDTH, HEIGHT), (0, HEIGHT))


def main() -> None:
    app = QApplication([])
    frames = QtFrameSource(float(sys.argv[1]) if sys.argv[1:] else None)
    game = Game()
    window = Window(game, frames.hz)
    if app.platformName() != "offscreen":  # a check needs no pictures
        window.show()
    runner = Runner("variable", max_frame_delta=100)
    runner.run(lambda ms: game.update(ms / 1000), frames, lambda _: window.update())
    report = sys.excepthook

    def stop(*error: Any) -> None:
        report(*error)
        app.exit(1)  # Qt would carry on, and fail again on every frame

    sys.excepthook = stop
    sys.exit(app.exec())


if __name__ == "__main__":
    main()
