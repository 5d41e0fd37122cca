"""A student's loop as the window shows any other: a trace for the plots, and a scene."""

import numpy as np

from loopscope import Tape, Trace
from loopscope.tapes.columns import Results, constant
from loopscope_app.lessons.exercises.measures import course_at
from loopscope_app.lessons.exercises.playing import STEP, Play
from loopscope_app.scenes import Outline, Picture, Shapes

LAP, MARGIN, HEIGHT, FLOOR, RADIUS = 600, 20, 90, 76, 11
FLAG = 400
JUMP_TIME, JUMP_HEIGHT = 600.0, 34
KEY_SHOWN = 300.0  # ms

_SHAPES = Shapes(
    (
        Outline(((0, 0), (LAP + 2 * MARGIN, 0)), 1, "scenery"),
        Outline(((0, 0), (0, -46), (20, -39), (2, -32), (2, 0)), 0, "scenery"),
        Outline(((0, 2), (-7, 13), (7, 13)), 0, "text"),
        Outline(((0, 0),), RADIUS, "buffer"),
    ),
    (0, 0, LAP + 2 * MARGIN, HEIGHT),
)


def trace_of(play: Play) -> Trace:
    """Where the code moves the ball itself, each frame counts as an update of that much time."""
    shown = play.drawn * 1000 / play.machine.speed
    updates, step = play.updates, play.simulated / np.maximum(play.updates, 1)
    if not any(row.steps for row in play.rows):
        updates, step = np.ones(len(play), np.int64), np.diff(shown, prepend=0)
    # The loop's own buffer cannot be seen. This stands in for it, to keep the speed from rippling.
    owed = (play.played - np.cumsum(updates * step)).clip(0, STEP)
    results = Results.of(
        play.deltas,
        updates=updates,
        step=step,
        shown=shown,
        time_buffer=owed,
        threshold=constant(STEP, len(play)),
    )
    return Trace(Tape(play.deltas, display=play.deltas), results, (), "observed")


def pictures_of(play: Play, home: Play | None, with_key: bool) -> list[Picture]:
    """The ball where it was drawn, and a pointer where it should be."""
    wanted = course_at(home, play.played) if home else play.played * play.machine.speed / 1000
    game_times = np.cumsum(play.simulated)
    jumped = np.where([bool(row.jumps) for row in play.rows], game_times, -np.inf)
    phase = ((game_times - np.maximum.accumulate(jumped)) / JUMP_TIME).clip(0, 1)
    poses = np.zeros((len(play), len(_SHAPES.outlines), 3))
    poses[:, :, 1] = FLOOR
    poses[:, 1, 0] = MARGIN + FLAG
    poses[:, 2, 0] = MARGIN + wanted % LAP
    poses[:, 3, 0] = MARGIN + play.drawn % LAP
    poses[:, 3, 1] -= RADIUS + 4 * JUMP_HEIGHT * phase * (1 - phase)
    captions = _key_captions(play) if with_key else [f"x = {x:,.0f}" for x in play.drawn]
    return [Picture(_SHAPES, *each) for each in zip(poses, captions, strict=True)]


def _key_captions(play: Play) -> list[str]:
    pressed = np.array([row.pressed for row in play.rows])
    lately = play.times - np.maximum.accumulate(np.where(pressed, play.times, -np.inf)) < KEY_SHOWN
    counts = zip(np.cumsum(pressed), np.cumsum([len(row.jumps) for row in play.rows]), strict=True)
    return [
        f"presses: {presses}, jumps: {jumps}{'   KEY DOWN' if down else ''}"
        for (presses, jumps), down in zip(counts, lately, strict=True)
    ]
