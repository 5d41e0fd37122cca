"""What the tuner gives: one plan, the choices beside it, and the figures that they promise."""

from typing import NamedTuple

from loopscope.analysis.advice import code_for, code_for_cap, has_own_loop
from loopscope.analysis.findings import changes_in_words
from loopscope.analysis.outcomes import Outcome
from loopscope.loops.loop import Loop
from loopscope.loops.settings import Value
from loopscope.tapes.tape import Tape


class Choice(NamedTuple):
    """Settings that help at a price, which only the game's author can weigh."""

    title: str
    outcome: Outcome
    effect: str
    """What to change, and what that costs."""

    @classmethod
    def of(cls, current: Loop, outcome: Outcome, *, named: bool) -> "Choice":
        loop = outcome.loop
        if loop.policy is not current.policy:
            return cls(
                "Another loop", outcome, f"Switch to the policy {loop}. That takes new code."
            )
        changes = loop.differences(current)
        how = changes_in_words(loop, changes, named=named) if changes else "Change nothing."
        if "delta" in changes:
            title, price = _step_price(loop.settings.delta / current.settings.delta)
        elif gameplay := [loop.declared[name] for name in changes if loop.declared[name].gameplay]:
            title = (
                f"{gameplay[0].title.capitalize()} {gameplay[0].show(changes[gameplay[0].name])}"
            )
            price = "That changes gameplay, so play-test it."
        else:
            title = "Slow motion"
            price = f"The physics stays as it is, and the game runs at {outcome.speed:.2f}×."
        return cls(title, outcome, f"{how} {price}")


def _step_price(times: float) -> tuple[str, str]:
    if times > 1:
        return "A longer step", (
            f"A body then moves {times:.2g}× as far between two collision checks, so fast ones can "
            "pass through thin walls, and stacks and springs are less stable. Play-test it."
        )
    return "A shorter step", (
        f"The game then runs {1 / times:.2g}× as many updates, and a force that lasts one step is "
        "weaker. Play-test it."
    )


class Tuning(NamedTuple):
    current: Outcome
    best: Outcome
    notes: list[str]
    tape: Tape | None = None
    """The first that it was tuned on, which says what the game is written in."""
    choices: tuple[Choice, ...] = ()
    cap: float | None = None
    """A frame cap that fixes the speed, for a game that runs one fixed step a frame."""

    @property
    def changes(self) -> dict[str, Value]:
        return self.best.loop.differences(self.current.loop)

    @property
    def advice(self) -> str:
        """The plan in one sentence."""
        if self.cap:
            return f"Set the frame cap to {self.cap:g} fps."
        if self.best.spirals:
            return "No setting that leaves gameplay alone stops the spiral of death."
        if self.changes:
            return changes_in_words(self.best.loop, self.changes, named=not has_own_loop(self.tape))
        if self.choices:
            return "No setting that was tried does better without a change to gameplay."
        return "No setting that was tried does better than the current ones."

    @property
    def snippet(self) -> str:
        """The best settings as code, in the game's language where that is known."""
        if self.tape is None:
            return self.best.loop.snippet()
        cap = self.cap and code_for_cap(self.cap, self.tape)
        return cap or code_for(self.best.loop, self.tape)
