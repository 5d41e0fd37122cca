"""A run, arranged for looking up what each statement did in it."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from loopscope.hosts.runs import Run, Track
from loopscope.source.model import Statement
from loopscope.tapes.columns import Floats

Flags = NDArray[np.bool_]

FEWEST_FRAMES = 2
EVERY_FRAME = 0.75  # of its rows follow one another
LONGEST_GAP = 4  # times the usual one, after which a statement has stopped and begun again
# Not all rows: a jumper is put back on the ground in most frames.
FEWEST_CARRIED, CARRIED_SHARE = 3, 0.05


class Played:
    def __init__(self, run: Run) -> None:
        self.run, self.times = run, run.times
        self.lengths: Floats = np.diff(run.times, prepend=0.0)
        """Of each frame, in seconds."""
        self._tracks: dict[str, list[Track]] = defaultdict(list)
        for track in run.tracks:
            self._tracks[track.statement].append(track)

    @property
    def has_frames(self) -> bool:
        return self.run.seconds > 0 and len(self.times) >= FEWEST_FRAMES

    def tracks(self, statement: str, *roles: str) -> list[Track]:
        """With no roles, those of what the statement itself changes."""
        wanted = roles or ("state", "clock")
        return [track for track in self._tracks.get(statement, ()) if track.role in wanted]

    def changes(self, statement: str) -> Floats:
        """For each frame, the largest change that a statement made, without its sign."""
        largest = np.zeros(len(self.times))
        for track in self.tracks(statement):
            largest[track.frames] = np.maximum(largest[track.frames], np.abs(track.change))
        return largest

    def frames_run(self, statement: str) -> Flags:
        ran = np.zeros(len(self.times), np.bool_)
        for track in self.tracks(statement):
            ran[track.frames] = True
        return ran

    def runs_every_frame(self, statement: str) -> bool:
        """For as long as it runs at all."""
        return _follow_one_another(self.frames_run(statement))

    def changes_every_frame(self, statement: str) -> bool:
        return _follow_one_another(self.changes(statement) > 0)

    def fps_during(self, statement: str) -> float | None:
        """How often a statement runs, while it does. A timer may skip frames, and a menu may have
        another cap than the game behind it."""
        frames = np.flatnonzero(self.frames_run(statement))
        if len(frames) <= FEWEST_CARRIED:
            return None
        gaps, is_next = np.diff(self.times[frames]), np.diff(frames) == 1
        gaps = gaps[is_next] if is_next.mean() > 0.5 else gaps
        return 1 / float(gaps[gaps <= LONGEST_GAP * np.median(gaps)].mean())

    def is_whole(self, statement: str) -> bool:
        """It wrote only whole numbers."""
        tracks = self.tracks(statement)
        return not any((track.before % 1).any() or (track.change % 1).any() for track in tracks)

    def carries_over(self, statement: Statement) -> bool:
        """A frame begins where the statement left off. A sum that is made anew does not."""
        kept = []
        for track in self.tracks(statement.id):
            change = track.change[:-1]
            is_kept = np.abs(np.diff(track.before) - change) < np.abs(change) / 2
            kept += [*(track.before[1:] > 0 if statement.form == "count" else is_kept)[change != 0]]
        return sum(kept) >= max(FEWEST_CARRIED, CARRIED_SHARE * len(kept))

    @cached_property
    def moved(self) -> set[str]:
        return {
            track.statement
            for track in self.run.tracks
            if track.change.any() or track.role == "clock"
        }

    def unlike(self, other: "Played") -> set[str]:
        """The statements that did something else in another run, over the frames that both have."""
        frames = min(len(self.times), len(other.times)) - 1
        ours, theirs = self._history(frames), other._history(frames)
        return {each for each in {*ours, *theirs} if ours.get(each) != theirs.get(each)}

    def _history(self, frames: int) -> dict[str, list[bytes]]:
        history: dict[str, list[bytes]] = defaultdict(list)
        for track in self.run.tracks:
            if (rows := track.frames < frames).any():
                columns = (track.frames, track.before, track.change)
                history[track.statement] += [column[rows].tobytes() for column in columns]
        return history


def _follow_one_another(is_marked: Flags) -> bool:
    frames = np.flatnonzero(is_marked)
    return len(frames) > 1 and bool(np.mean(np.diff(frames) == 1) >= EVERY_FRAME)
