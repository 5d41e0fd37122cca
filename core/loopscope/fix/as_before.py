"""Whether a patched game plays at home as it did before."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from loopscope.check import measures, wording
from loopscope.check.played import Played
from loopscope.fix.patch import Patch
from loopscope.hosts.runs import Input, Run, Track
from loopscope.source.model import Statement

# pygame's `tick(60)` gives 62.5 fps, so a cap at 60 is itself 4% off.
SPEED_TOLERANCE = 0.05
HEIGHT_TOLERANCE = 0.02
TOTAL_TOLERANCE = 0.1
FIRST_STEPS, START_TOLERANCE = 8, 0.2  # one of so few steps may fall on another frame
SPARE_FRAMES = 2
CHANCE = 3.0  # times what a control shows may still be chance
ROUNDING = 1e-6
ENDS_APART = 0.5  # seconds


class Likeness(NamedTuple):
    difference: str
    """The first that was found, if any."""
    compared: int
    """Statements."""
    is_exact: bool
    """Each wrote the same numbers on the same frames."""

    @property
    def is_broken(self) -> bool:
        """It crashed, or did not move."""
        return not self.compared

    def in_words(self, fps: float) -> str:
        statements = wording.counted(self.compared, "statement")
        if self.is_exact:
            how = f"{statements} wrote the same numbers on every frame"
        else:
            how = f"the speeds, heights, counts and timings of {statements} agree"
        return f"At home ({fps:.0f} fps) it plays as before: {how}."


def counterparts(
    old: Mapping[str, Statement], new: Mapping[str, Statement], patch: Patch
) -> dict[str, str]:
    """For each statement of the patched game that was there before, its id then."""
    kept = {path: patch.kept_lines(path) for path in patch.after}
    waiting: dict[tuple[str, str], list[Statement]] = {}
    for statement in sorted(new.values(), key=lambda each: each.place.line):
        waiting.setdefault((statement.place.file, statement.name), []).append(statement)
    found = {}
    for statement in sorted(old.values(), key=lambda each: each.place.line):
        line, lines = statement.place.line, kept.get(statement.place.path)
        first, last = (line, line) if lines is None else _span_now(line, lines)
        namesakes = waiting.get((statement.place.file, statement.name), [])
        if twin := next((each for each in namesakes if first <= each.place.line <= last), None):
            namesakes.remove(twin)
            found[twin.id] = statement.id
    return found


def _span_now(line: int, kept: Mapping[int, int]) -> tuple[float, float]:
    if line in kept:
        return kept[line], kept[line]
    above = max((now for then, now in kept.items() if then < line), default=0)
    return above + 1, min((now for now in kept.values() if now > above), default=np.inf) - 1


def compare(
    before: Run,
    after: Run,
    statements: Mapping[str, Statement],
    old_ids: Mapping[str, str],
    input: Sequence[Input],
    controls: Callable[[], list[Run]],
) -> Likeness:
    """`controls` is called only if chance matters. It plays the old game twice more: with late
    input, and with other random numbers at a slightly lower rate."""
    if after.crash and not (before.crash and after.crash.message == before.crash.message):
        return Likeness(f"the game crashes: {after.crash.message}", 0, False)
    tracks = [
        t._replace(statement=old_ids[t.statement]) for t in after.tracks if t.statement in old_ids
    ]
    old, new = Played(before), Played(replace(after, tracks=tracks))
    ran = sorted({track.statement for track in (*before.tracks, *tracks)} & {*old_ids.values()})
    if not (ran and new.has_frames):
        return Likeness("nothing was seen to move", 0, False)
    frames = min(len(before.times), len(after.times)) - 1
    unlike = [each for each in ran if not _is_identical(old, new, each, frames)]
    lasts = abs(before.seconds - after.seconds) < ENDS_APART
    if not unlike and lasts and abs(len(before.times) - len(after.times)) <= SPARE_FRAMES:
        return Likeness("", len(ran), True)
    found = [each for name in ran for each in _differences(old, new, statements[name], input)]
    if found or not lasts:
        nudged = [Played(each) for each in controls()]
        if not lasts and all(
            abs(each.run.seconds - before.seconds) < ENDS_APART for each in nudged
        ):
            return Likeness(
                f"the game lasts {after.seconds:.1f} s, not {before.seconds:.1f}", len(ran), False
            )
        found = [each for each in found if not each.is_chance(nudged)]
    return Likeness(found[0].words if found else "", len(ran), False)


def _is_identical(old: Played, new: Played, statement: str, frames: int) -> bool:
    def rows(played: Played) -> dict[tuple[int, str], np.typing.NDArray[np.float64]]:
        return {
            (each.owner, each.part): np.stack([each.frames, each.before, each.change])[:, wanted]
            for each in played.tracks(statement, "state", "clock", "body")
            if (wanted := each.frames < frames).any()
        }

    ours, theirs = rows(old), rows(new)
    return ours.keys() == theirs.keys() and all(
        each.shape == theirs[key].shape
        and np.allclose(each, theirs[key], ROUNDING, ROUNDING, equal_nan=True)
        for key, each in ours.items()
    )


class _Difference(NamedTuple):
    words: str
    size: float
    in_run: Callable[[Played], float]
    """The size of the same difference between the old game and another run."""
    is_paired: bool = False
    """It compares the same object at the same moment."""

    def is_chance(self, controls: Sequence[Played]) -> bool:
        # A faulty line follows the frame rate, so a run at another rate could excuse any patch.
        fair = controls[:1] if self.is_paired else controls
        return any(self.size <= CHANCE * self.in_run(each) for each in fair if each.has_frames)


def _differences(
    old: Played, new: Played, statement: Statement, input: Sequence[Input]
) -> Iterator[_Difference]:
    subject = (
        f"{statement.name or 'a random event'} ({statement.place.file}:{statement.place.line})"
    )
    id, frame = statement.id, 1 / old.run.fps

    def sampled(
        words: str, take: Callable[[Played], measures.Samples | None], tolerance: float
    ) -> Iterator[_Difference]:
        def size(other: Played) -> float:
            return samples.error if (samples := take(other)) else 0.0

        if (samples := take(new)) and samples.differ(tolerance):
            yield _Difference(
                f"{subject} {words.format(samples.typical)}", samples.error, size, True
            )

    def summed(words: str, take: Callable[[Played], float], spare: float) -> Iterator[_Difference]:
        def size(other: Played) -> float:
            return abs(take(other) - take(old))

        if size(new) > TOTAL_TOLERANCE * take(old) + spare:
            figures = words.format(f"{take(new):.4g}")
            yield _Difference(f"{subject} {figures}, not {take(old):.4g}", size(new), size)

    if statement.form != "set":  # a copy has no speed of its own
        yield from sampled(
            "goes {:.2f}× as fast", lambda e: measures.speeds(old, e, statement), SPEED_TOLERANCE
        )
        yield from sampled(
            "jumps {:.2f}× as high", lambda e: measures.heights(old, e, id, input), HEIGHT_TOLERANCE
        )
        yield from sampled("starts {:.2f}× as fast", lambda e: _starts(old, e, id), START_TOLERANCE)
        step = float(old.changes(id).max())
        yield from summed(
            "changes by {} in all", lambda e: _travel(e.tracks(id)), SPARE_FRAMES * step
        )
    yield from summed("runs on {} frames", lambda e: float(e.frames_run(id).sum()), 1)
    if old.tracks(id) and new.tracks(id):
        yield from summed("first runs at {} s", lambda e: _first_time(e, id), SPARE_FRAMES * frame)


def _starts(old: Played, new: Played, statement: str) -> measures.Samples | None:
    """Each object's first steps, from the same start. They show in things too brief for a speed."""
    theirs = {(each.owner, each.part): each for each in new.tracks(statement)}
    ratios = [
        np.abs(twin.change[:FIRST_STEPS]).sum() / way
        for track in old.tracks(statement)
        if (twin := theirs.get((track.owner, track.part))) is not None
        if min(len(track.frames), len(twin.frames)) >= FIRST_STEPS
        if (track.frames[0], track.before[0]) == (twin.frames[0], twin.before[0])
        if (way := np.abs(track.change[:FIRST_STEPS]).sum())
    ]
    return measures.Samples(np.array(ratios)) if ratios else None


def _travel(tracks: Sequence[Track]) -> float:
    return float(sum(np.nansum(np.abs(track.change)) for track in tracks))


def _first_time(played: Played, statement: str) -> float:
    frames = [track.frames[0] for track in played.tracks(statement)]
    return float(played.times[min(frames, default=-1)])
