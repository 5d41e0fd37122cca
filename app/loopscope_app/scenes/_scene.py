"""What every scene provides, and the figures that it is made of."""

from copy import copy
from itertools import combinations
from typing import ClassVar, Literal

import numpy as np
from msgspec import Struct

from loopscope.tapes.columns import Floats

WIDTH, HEIGHT = 480.0, 240.0
FLOOR = 228.0


class Sound(Struct, frozen=True):
    hz: float
    milliseconds: float
    initial: bool = False
    """It plays when the scene starts."""


class Outline(Struct, frozen=True):
    """A shape round its own origin: a circle, a rod or a polygon, by its number of points."""

    points: tuple[tuple[float, float], ...]
    radius: float
    colour: str


class Cast(Struct, frozen=True):
    """All that a stage needs to draw a scene, but for where things are."""

    outlines: tuple[Outline, ...]
    bounds: tuple[float, float, float, float] = (0, 0, WIDTH, HEIGHT)
    """Left, top, width and height. The height is negative if y points up."""


class Figure(Struct):
    shape: Literal["box", "circle"]
    x: float
    y: float
    """Of its centre."""
    width: float
    height: float
    colour: str = "scenery"
    gravity: float | None = None
    """None for a figure with no body, and 0 for a fixed one."""

    def outline(self) -> Outline:
        x, y = self.width / 2, self.height / 2
        if self.shape == "circle":
            return Outline(((0, 0),), x, self.colour)
        return Outline(((-x, -y), (x, -y), (x, y), (-x, y)), 0, self.colour)


def ground() -> Figure:
    return Figure("box", WIDTH / 2, (FLOOR + HEIGHT) / 2, WIDTH, HEIGHT - FLOOR, gravity=0)


class Scene:
    title: ClassVar[str]
    about: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()
    """The fields of `Staging` that its constructor takes."""
    sounds: ClassVar[tuple[Sound, ...]] = (Sound(660, 120, initial=True),)

    def __init__(self, figures: list[Figure]) -> None:
        self.figures = figures
        self._cast = Cast(tuple(figure.outline() for figure in figures))
        self.begin()

    def begin(self) -> None:
        """Build all running state from the figures, so that they are all a snapshot needs."""

    def update(self, delta: float, /) -> None:
        raise NotImplementedError

    def cast(self) -> Cast:
        """The same object for as long as the shapes stay the same."""
        return self._cast

    def poses(self) -> Floats:
        """The x, y and angle of each outline."""
        return np.array([(figure.x, figure.y, 0.0) for figure in self.figures])

    def readings(self) -> dict[str, float]:
        """What has happened so far, for captions and for the goals of lessons."""
        return {}

    def caption(self) -> str:
        return ""

    def snapshot(self) -> list[Figure]:
        return [copy(figure) for figure in self.figures]

    def restore(self, snapshot: list[Figure]) -> None:
        self.figures = [copy(figure) for figure in snapshot]
        self.begin()

    def separate(self) -> None:
        """Push apart, along x, the bodies that overlap. Fixed ones stay."""
        bodies = sorted((f for f in self.figures if f.gravity is not None), key=lambda f: f.x)
        for _ in bodies:
            if not sum(_push_apart(*pair) for pair in combinations(bodies, 2)):
                break
        self.begin()


def _push_apart(a: Figure, b: Figure) -> bool:
    overlap = (a.width + b.width) / 2 - abs(a.x - b.x)
    if overlap <= 1e-9 or (a.height + b.height) / 2 <= abs(a.y - b.y):
        return False
    mover, other = (b, a) if b.gravity else (a, b)
    if mover.gravity:
        mover.x += overlap if mover.x >= other.x else -overlap
    return bool(mover.gravity)
