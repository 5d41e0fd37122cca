"""A jump integrated by Euler's method, so that its height depends on the step."""

from loopscope_app.scenes._scene import FLOOR, Scene, Sprite, ground

TAKE_OFF, GRAVITY, SIZE = 0.9, 0.0025, 30  # in pixels and milliseconds
LEDGE = 150


class Jump(Scene):
    title = "Jump"
    about = "The same jump reaches the ledge with short steps, and falls short with long ones."

    def __init__(self) -> None:
        hero = Sprite("box", 220, FLOOR - SIZE / 2, SIZE, SIZE, "updates", GRAVITY)
        mark = Sprite("box", 220, FLOOR, 90, 2, "buffer")
        super().__init__([hero, mark, Sprite("box", 340, FLOOR - LEDGE + 5, 140, 10), ground()])

    def begin(self) -> None:
        self._speed, self._peak, self._height = TAKE_OFF, 0.0, 0.0

    def update(self, delta: float, /) -> None:
        hero, mark = self.sprites[:2]
        self._speed -= GRAVITY * delta
        hero.y -= self._speed * delta
        altitude = FLOOR - SIZE / 2 - hero.y
        self._peak = max(self._peak, altitude)
        if altitude <= 0:
            hero.y, mark.y = FLOOR - SIZE / 2, FLOOR - self._peak
            self._speed, self._peak, self._height = TAKE_OFF, 0.0, self._peak

    def readings(self) -> dict[str, float]:
        return {"jump_height": self._height}

    def caption(self) -> str:
        outcome = "clears the ledge" if self._height >= LEDGE else "falls short"
        return f"{self._height:.0f} px high, {outcome}" if self._height else ""


SCENE = Jump
