"""A box and a ball that fall a number of pixels in each update, whatever its length."""

from loopscope_app.scenes._scene import FLOOR, Scene, Sprite, ground


class Falling(Scene):
    title = "Falling box and ball"
    about = "They move per update, not per second, so their speed is the update rate."
    settings = ("fps",)

    def __init__(self, fps: float) -> None:
        self._fps = fps
        box = Sprite("box", 215, 30, 50, 50, "buffer", gravity=1.5)
        super().__init__([box, Sprite("circle", 250, 30, 50, 50, "used", gravity=2), ground()])

    def begin(self) -> None:
        self._values = [sprite.gravity or 0 for sprite in self.sprites]
        self._landings = 0

    def update(self, delta: float, /) -> None:
        for index, sprite in enumerate(self.sprites):
            sprite.y += self._values[index]
            self._values[index] += self._values[index] / (self._fps * 100)
            if sprite.gravity and sprite.y + sprite.height / 2 > FLOOR:
                sprite.y, self._values[index] = 30, sprite.gravity
                self._landings += 1

    def readings(self) -> dict[str, float]:
        return {"landings": self._landings}

    def caption(self) -> str:
        return f"{self._landings} landings"


SCENE = Falling
