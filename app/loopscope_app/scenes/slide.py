"""A stone that keeps a share of its speed on each update, so the rate decides where it stops."""

from loopscope_app.scenes._damping import Damped
from loopscope_app.scenes._scene import FLOOR, WIDTH, Sprite, ground

START, TARGET, SIZE = 40.0, 200.0, 36
THROW = 0.49  # pixels a millisecond, which reaches the target as the author had it
THROW_EVERY = 4000.0


class Slide(Damped):
    title = "Curling stone"
    about = "Its friction is per update, so it stops short on a fast screen."

    def __init__(self, keep: float, keep_by_time: bool) -> None:
        x = START + TARGET
        pole = Sprite("box", x, FLOOR - 55, 3, 110, "raw")
        flag = Sprite("box", x + 19, FLOOR - 98, 36, 24, "updates")
        house = Sprite("box", x, FLOOR + 6, 56, 12, "updates")
        stone = Sprite("circle", START, FLOOR - SIZE / 2, SIZE, SIZE, "buffer")
        super().__init__([ground(), house, pole, flag, stone], keep, keep_by_time)

    def begin(self) -> None:
        self._speed, self._time, self._slid = THROW, 0.0, 0.0

    def update(self, delta: float, /) -> None:
        stone, before = self.sprites[-1], self._speed
        self._speed *= self.kept(delta)
        # The mean speed, so that the damping is the only fault on show.
        stone.x = min(stone.x + (before + self._speed) / 2 * delta, WIDTH - SIZE / 2)
        self._slid = max(self._slid, stone.x - START)
        self._time += delta
        if self._time >= THROW_EVERY:
            stone.x, self._speed, self._time = START, THROW, 0.0

    def readings(self) -> dict[str, float]:
        return {"slide_length": self._slid}

    def caption(self) -> str:
        return f"slid {self._slid:.0f} px"


SCENE = Slide
