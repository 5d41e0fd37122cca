"""Loops as plain Python.

A tape has no source text, so the code cannot use the game's own names. It is one function, which
reads its own clock and is handed the game's update. So it fits any engine and any shape of loop.
"""

from typing import NamedTuple

from loopscope.loops.loop import Loop
from loopscope.policies import whole_rate

ENGINE_NOTES = {
    "pyglet": ["If a timer calls space.step itself, give it: lambda _: advance(space.step)"],
    "arcade": [
        "That belongs in on_update. Or, with none of this code, rename on_update to",
        "on_fixed_update, which Arcade runs in fixed steps.",
    ],
}


class Game(NamedTuple):
    engine: str
    step_site: str


def accumulator(loop: Loop, game: Game) -> str:
    settings = loop.settings
    constants = [f"STEP = {seconds(settings.delta)}  # seconds"]
    elapsed = "now - (last_frame or now)"
    if is_limited(loop, "max_frame_delta"):
        constants.append(_longest_frame(settings.max_frame_delta))
        elapsed = f"min({elapsed}, MAX_FRAME_TIME)"
    if settings.time_scale != 1:
        elapsed = f"{settings.time_scale:g} * ({elapsed})"
    body = ["global last_frame, owed", "now = time.perf_counter()", f"owed += {elapsed}"]
    body.append("last_frame = now")
    step = ["    update(STEP)", "    owed -= STEP"]
    if not is_limited(loop, "max_updates"):
        body += ["while owed >= STEP:", *step]
    else:
        constants.append(f"MAX_STEPS = {settings.max_updates}  # in one frame")
        body += ["for _ in range(min(int(owed / STEP), MAX_STEPS)):", *step]
        if not settings.keep_backlog:
            body += ["if owed >= STEP:", "    owed = 0.0  # too far behind to catch up"]
    notes = []
    if settings.interpolate:
        body.append("return owed / STEP")
        notes += [
            "It returns how far to blend. Keep each position from before the latest step, and",
            "draw at: previous + (position - previous) * blend",
        ]
    if settings.max_fps > 0:
        notes.append(f"Draw no more than {settings.max_fps:g} times a second.")
    return _function(game, notes, [*constants, "last_frame = owed = 0.0"], body)


def variable(loop: Loop, game: Game) -> str:
    constants, elapsed = ["last_frame = 0.0"], "now - last_frame"
    if is_limited(loop, "max_frame_delta"):
        constants.insert(0, _longest_frame(loop.settings.max_frame_delta))
        elapsed = f"min({elapsed}, MAX_FRAME_TIME)"
    body = ["global last_frame", "now = time.perf_counter()", "if 0 < last_frame < now:"]
    return _function(game, [], constants, [*body, f"    update({elapsed})", "last_frame = now"])


def per_frame(loop: Loop, game: Game) -> str:
    where = f" at {game.step_site}" if game.step_site else ""
    return (
        f"# Advance by this{where} once on each frame, as in: space.step(STEP)\n"
        f"STEP = {seconds(loop.settings.delta)}  # seconds"
    )


WRITERS = {"accumulator": accumulator, "variable": variable, "per-frame": per_frame}


def arcade(loop: Loop) -> str:
    return (
        "import arcade\n\n"
        "# Or give the same arguments to super().__init__. Simulate in on_fixed_update.\n"
        f"{loop.snippet()}"
    )


def runner(loop: Loop) -> str:
    arguments = [repr(loop.name).replace("'", '"')]
    for name, value in loop.differences(Loop.of(loop.name)).items():
        is_time = isinstance(value, float) and loop.declared[name].unit == "ms"
        arguments.append(f"{name}={_in_milliseconds(value) if value and is_time else value}")
    return f"from loopscope import Runner\n\nrunner = Runner({', '.join(arguments)})"


def _function(game: Game, notes: list[str], constants: list[str], body: list[str]) -> str:
    place = f"the step at {game.step_site}" if game.step_site else "the game's update"
    comments = [
        "Put this at the top of the file.",
        f"In place of {place}, write: advance(space.step)",
        "Any function that takes a time in seconds will do for space.step.",
        *ENGINE_NOTES.get(game.engine, ()),
        *notes,
    ]
    lines = [*(f"# {comment}" for comment in comments), "import time", "", *constants, "", ""]
    return "\n".join([*lines, "def advance(update):", *(f"    {line}" for line in body)])


def is_limited(loop: Loop, name: str) -> bool:
    """A limit at its highest stands for one that the game was never seen to have."""
    value = loop.values[name]
    return value is not None and value < loop.declared[name].high


def _longest_frame(milliseconds: float) -> str:
    return f"MAX_FRAME_TIME = {seconds(milliseconds)}  # the game skips the rest of a longer one"


def seconds(milliseconds: float) -> str:
    rate = whole_rate(milliseconds)
    return f"1 / {rate:.0f}" if rate.is_integer() and rate > 10 else repr(milliseconds / 1000)


def _in_milliseconds(milliseconds: float) -> str:
    rate = whole_rate(milliseconds)
    return (
        f"1000 / {rate:.0f}" if rate.is_integer() and milliseconds % 1 else f"{milliseconds:.12g}"
    )
