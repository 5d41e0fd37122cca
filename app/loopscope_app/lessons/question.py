"""A lesson's prediction: a choice among options, or a guess at a number."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from loopscope_app.lessons import figures


class Option(NamedTuple):
    text: str
    right: bool
    reply: str
    """What is said to a student who chooses it."""


class Guess(Struct, frozen=True, forbid_unknown_fields=True):
    of: str
    """The figure, written as in a quote."""
    min: float
    max: float
    step: Annotated[float, Meta(gt=0)]
    within: Annotated[float, Meta(ge=0)]
    """How near a guess must be to count as right."""

    def show(self, value: float) -> str:
        return figures.show(self.of.partition("|")[0].strip(), value)


@dataclass(frozen=True)
class LessonQuestion:
    text: str
    options: tuple[Option, ...]
    """With a guess, the wrong ones are the numbers that people often guess."""
    guess: Guess | None = None
    result: float = 0.0
    """What the guess is at, once the simulation has given it."""

    @property
    def right(self) -> Option:
        reply = next((option.reply for option in self.options if option.right), "")
        if self.guess:
            return Option(self.guess.show(self.result), True, reply)
        return next(option for option in self.options if option.right)

    def guessed(self, value: float) -> Option:
        assert self.guess
        text, within = self.guess.show(value), self.guess.within + 1e-9
        if abs(value - self.result) <= within:
            return Option(text, True, self.right.reply)
        usual = [(abs(float(o.text) - value), o.reply) for o in self.options if not o.right]
        distance, reply = min(usual, default=(within + 1, ""))
        side = "high" if value > self.result else "low"
        return Option(text, False, reply if distance <= within else f"That is too {side}.")
