"""How a loop does on some tapes and devices, and which of several a player would choose."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from loopscope.analysis.metrics import PLAYABLE_FRAME, Score, duration
from loopscope.analysis.thresholds import WRONG_SPEED
from loopscope.loops.loop import Loop

BUSY_UPDATES = 0.1  # of all time; where updates take less, they are not what slows the game


class Outcome(NamedTuple):
    """How one loop does on every case. Each figure is that of its worst case."""

    loop: Loop
    scores: dict[str, Score]

    @property
    def speed(self) -> float:
        """The speed that is furthest from right."""
        return max((each.speed for each in self.scores.values()), key=self._speed_error)

    @property
    def speed_errors(self) -> list[float]:
        return [self._speed_error(score.speed) for score in self.scores.values()]

    @property
    def fps(self) -> float:
        return min(score.fps for score in self.scores.values())

    @property
    def longest_ms(self) -> float:
        return max(score.longest_ms for score in self.scores.values())

    @property
    def animation_error_ms(self) -> float:
        return max(score.animation_error_ms for score in self.scores.values())

    @property
    def work_ms(self) -> float:
        return max(score.work_ms for score in self.scores.values())

    @property
    def spirals(self) -> bool:
        return any(score.spirals for score in self.scores.values())

    @property
    def falls_behind(self) -> bool:
        """Whether some machine is too slow for the updates."""
        busy = (s for s in self.scores.values() if s.load > BUSY_UPDATES)
        return self.spirals or (not self.loop.policy.slow_motion and any(map(self._is_slow, busy)))

    @property
    def shortfalls(self) -> list[float]:
        """Each case's speed error. In slow motion the frame rate counts too, as the two trade."""
        return [
            1 - score.playability / (self.loop.time_scale or 1) if self._is_slow(score) else error
            for score, error in zip(self.scores.values(), self.speed_errors, strict=True)
        ]

    def rows(self) -> dict[str, str]:
        """The four figures that a player feels, as people read them."""
        return {
            "frame rate": f"{self.fps:.1f} fps",
            "speed": f"{self.speed:.2f}×",
            "longest freeze": duration(self.longest_ms),
            "animation error": f"{self.animation_error_ms:.2f} ms",
        }

    def _is_slow(self, score: Score) -> bool:
        return score.speed < (1 - WRONG_SPEED) * self.loop.time_scale

    def _speed_error(self, speed: float) -> float:
        return abs(speed / (self.loop.time_scale or 1) - 1)


class Criterion(NamedTuple):
    """A figure of which less is better, and how near to the best counts as a tie."""

    figure: Callable[[Outcome], float]
    margin: float = 0.0
    share: float = 0.0


def keeping_up(speed_tolerance: float) -> list[Criterion]:
    """What a player minds most, worst first. Smoothness comes after these."""
    return [
        Criterion(lambda o: sum(score.spirals for score in o.scores.values())),
        Criterion(lambda o: max(o.shortfalls), speed_tolerance),
        Criterion(lambda o: fmean(o.shortfalls), speed_tolerance),
        Criterion(lambda o: max(1000 / (o.fps or 1), PLAYABLE_FRAME), share=0.3),
        Criterion(lambda o: o.longest_ms, PLAYABLE_FRAME, 0.5),
    ]


SMOOTHNESS = [
    Criterion(lambda o: o.animation_error_ms, 0.1, 0.05),
    Criterion(lambda o: fmean(s.animation_error_ms for s in o.scores.values()), 0.1, 0.1),
]


def best_of(outcomes: Sequence[Outcome], criteria: Sequence[Criterion]) -> Outcome:
    """Each criterion in turn keeps the outcomes that tie with the best."""
    for figure, margin, share in criteria:
        figures = list(map(figure, outcomes))
        limit = min(figures) * (1 + share) + margin
        outcomes = [o for o, value in zip(outcomes, figures, strict=True) if value <= limit]
    return outcomes[0]
