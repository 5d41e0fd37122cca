"""Random numbers that repeat from run to run.

Each place in the code draws from a stream of its own. The tenth enemy then starts at the same
spot on every device, however many numbers were drawn for sparks in the meantime.
"""

from __future__ import annotations

import linecache
import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..imports import ImportWatcher

DRAWS = (
    *("random", "uniform", "randint", "randrange", "choice", "choices", "sample", "shuffle"),
    *("gauss", "normalvariate", "triangular", "expovariate", "getrandbits"),
)


class Randomness:
    def __init__(self) -> None:
        self._seed = "0"
        self._streams: dict[object, random.Random] = {}
        self._uses: dict[str, int] = {}

    def install(self) -> None:
        real_seed = random.Random.seed

        def seed_generator(
            generator: random.Random, a: Any = None, *rest: Any, **more: Any
        ) -> None:
            real_seed(generator, random.getrandbits(64) if a is None else a, *rest, **more)

        def seed_module(a: Any = None, version: int = 2) -> None:
            self.reseed(self._seed if a is None else repr(a))

        self.reseed("0")
        type.__setattr__(random.Random, "seed", seed_generator)
        vars(random).update({name: _Draw(self._drawing(name)).draw for name in DRAWS})
        vars(random)["seed"] = seed_module
        ImportWatcher({"numpy.random": _seed_numpy}).install()

    def reseed(self, seed: str) -> None:
        self._seed = seed
        self._streams.clear()
        self._uses.clear()
        vars(random)["_inst"].seed(seed)

    def _drawing(self, name: str) -> Callable[..., Any]:
        method = getattr(random.Random, name)

        def draw(frame: FrameType, *arguments: Any, **options: Any) -> Any:
            # The caller counts too, as many games draw everything through one helper.
            outer = frame.f_back or frame
            site = (frame.f_code.co_filename, frame.f_lineno, outer.f_lineno)
            stream = self._streams.get(site)
            if stream is None:
                # By the line's text, so that a patch which shifts it leaves the game as it was.
                line = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
                name = f"{self._seed} {frame.f_code.co_name} {outer.f_code.co_name} {line}"
                self._uses[name] = self._uses.get(name, 0) + 1
                stream = self._streams[site] = random.Random(f"{name} {self._uses[name]}")
            return method(stream, *arguments, **options)

        return draw


class _Draw:
    """Gives a bound method, as `random.randint` is: one that is kept in a class stays as it is."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def draw(self, *arguments: Any, **options: Any) -> Any:
        return self._function(sys._getframe(1), *arguments, **options)


def _seed_numpy(module: Any) -> None:
    real = module.default_rng
    module.seed(0)
    module.default_rng = lambda seed=None: real(random.getrandbits(32) if seed is None else seed)
