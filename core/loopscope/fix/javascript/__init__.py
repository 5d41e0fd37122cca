"""Patches for JavaScript and TypeScript, in files of their own or inline in a page."""

from collections.abc import Callable, Iterator

import numpy as np

from loopscope.fix.javascript import in_place
from loopscope.fix.javascript.fixed_step import FixedStep
from loopscope.fix.javascript.lines import Lines
from loopscope.fix.javascript.tuning import tuned
from loopscope.fix.patcher import Candidate, Problem
from loopscope.source.javascript.edit import Editor, number
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.loops import accumulators
from loopscope.source.javascript.project import Project
from loopscope.source.javascript.syntax import enclosing, line_of, walk
from loopscope.source.javascript.writes import Write, Writes
from loopscope.source.model import Statement

__all__ = ["candidates", "tuned"]

USUAL_RATE = 60
NEARLY = 0.03  # a rate this near the usual one is taken for it
SKIPPED = 2.5  # times its usual gap: the line did not run in between


def candidates(problem: Problem) -> Iterator[Candidate]:
    cures = _Cures(problem)
    order: list[Callable[[], Candidate | None]]
    if problem.result.counts_frames:
        order = [cures.settings, cures.whole_game, cures.lines]
    else:
        order = [cures.settings, cures.physics, cures.lines, cures.whole_game]
    for cure in order:
        try:
            if (candidate := cure()) and candidate.files:
                yield candidate
        except ValueError as reason:  # the source does not allow this one
            yield Candidate({}, str(reason))


class _Cures:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._times = FrameTimes(Project(problem.sources))
        self._faults = [
            in_place.Fault(finding.id, write, self._period(statement))
            for finding in problem.findings
            for statement in finding.statements
            if (write := _write_of(self._times.project, statement))
        ]
        self._rate = self._home_rate()

    def settings(self) -> Candidate:
        editor = Editor(self._times.project)
        changes = in_place.apply(self._times, editor, self._faults)
        return Candidate(editor.files(), " ".join(changes))

    def physics(self) -> Candidate | None:
        steps = [each for each in self._faults if each.write.kind == "step"]
        return self._fixed_step(steps, "the physics", fixes_time=False) if steps else None

    def whole_game(self) -> Candidate:
        return self._fixed_step(self._faults, "the game", fixes_time=True)

    def lines(self) -> Candidate:
        lines = Lines(self._times, [each.write for each in self._faults], self._rate)
        count = lines.apply()
        subject = "1 line" if count == 1 else f"{count} lines"
        summary = f"Makes {subject} go by the frame's time, as at {number(self._rate)} fps."
        return Candidate(lines.editor.files(), summary)

    def _fixed_step(self, faults: list[in_place.Fault], what: str, fixes_time: bool) -> Candidate:
        project, nodes = self._times.project, [each.write.node for each in faults]
        for loop in accumulators(self._times):
            around = enclosing(loop.loop) if fixes_time else None
            if not project.reach(around or loop.loop).keys().isdisjoint(nodes):
                raise ValueError("the game has a fixed step already")
        cure = FixedStep(self._times, nodes, self._rate, fixes_time)
        cure.apply()
        summary = f"Runs {what} at a fixed {number(self._rate)} steps a second."
        return Candidate(cure.editor.files(), summary, cure.limits)

    def _period(self, statement: Statement) -> float:
        """The usual milliseconds between two frames in which it runs at home. 0 if it is rare."""
        home = self._problem.home
        tracks = [each for each in home.tracks if each.statement == statement.id]
        gaps = np.concatenate(
            [np.diff(home.times[each.frames]) for each in tracks] or [np.empty(0)]
        )
        return 1000 * float(gaps[gaps <= SKIPPED * np.median(gaps)].mean()) if len(gaps) else 0.0

    def _home_rate(self) -> float:
        """That of the lines which count frames, since a game may skip some of the display's."""
        counting = ("per-frame", "damping", "frame-timer")
        periods = [each.period for each in self._faults if each.period and each.kind in counting]
        is_own = periods and self._problem.result.counts_frames
        rate = 1000 / min(periods) if is_own else self._problem.result.home_fps or USUAL_RATE
        return USUAL_RATE if abs(rate / USUAL_RATE - 1) < NEARLY else round(rate)


def _write_of(project: Project, statement: Statement) -> Write | None:
    """A source map gives a column only roughly, so this takes the nearest on the line."""
    place = statement.place
    column, _, engine = statement.id.removeprefix(f"{place.file}:{place.line}:").partition(":")
    programs = (each for each, name in project.programs.items() if name == place.path)
    nodes = [n for each in programs for n in walk(each) if line_of(n) == place.line]
    writes = [found for node in nodes for found in Writes(project.scopes).at(node)]
    if engine:  # what an engine moves is booked to the call that steps or starts it
        calls = (each for each in nodes if each.type in ("call_expression", "new_expression"))
        writes = [Write("step", each, "call", each) for each in calls]

    def distance(write: Write) -> tuple[bool, int]:
        return write.form != statement.form, abs(
            write.node.start_point[1] - int(column.rstrip("+"))
        )

    return min(writes, key=distance, default=None)
