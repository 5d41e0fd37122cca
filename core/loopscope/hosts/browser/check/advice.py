"""Follows a fault back through the page's source, to the line that is its cause."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from loopscope.check.runs import Advice, Fault, Kind, Place
from loopscope.hosts.browser.check import fixes
from loopscope.hosts.browser.check.source import LONGEST_LINE, Source
from loopscope.hosts.browser.check.statements import (
    Statement,
    code_of,
    is_time,
    last_word,
    names_in,
    statements_in,
    without_waves,
)
from loopscope.hosts.browser.check.variables import Variable, Variables

DISPLAY_FPS, SKIPPING_FPS = 60.0, 25.0
FURTHEST = 4  # assignments between what is seen and its cause
SHAPE_LINES = 8  # a shape is placed in the lines just above the one that draws it
PLACING = re.compile(
    r"\.(arc|ellipse|rect|roundRect|moveTo|lineTo|translate|rotate|setTransform)\("
)
COUNTER = re.compile(r"count|frame|tick|timer|cool|delay|wait|reload|spawn|until", re.IGNORECASE)
ADDING = re.compile(r"\.push\(|\bnew |spawn|create|add", re.IGNORECASE)


class Adviser:
    def __init__(self, source: Source, variables: Variables, engine: str, fault: Fault) -> None:
        self._source, self._variables, self._engine, self._fault = source, variables, engine, fault
        self._by_word: dict[str, list[Statement]] = defaultdict(list)
        for file, number, line in self._lines():
            for statement in statements_in(file, number, line):
                self._by_word[last_word(statement.target)].append(statement)

    def advise(self) -> Advice:
        fault = self._fault
        variable = self._variables.known.get(fault.variable)  # None, for how often things appear
        kind = variable.kind if variable else self._variables.kinds.get(fault.variable)
        drawn_at = self._source.own(kind.frames) if kind else []
        written = [write.place for write in fault.writes]
        causes = sorted(self._causes(self._starts(variable, written, drawn_at)), key=self._doubt)
        is_stepwise = fault.variable in self._variables.stepwise
        # A line that takes no notice of time is innocent inside a fixed step, so it is blamed only
        # where the numbers show that it runs once a frame.
        searches: list[Iterable[Advice]]
        if fault.kind in ("frame-timer", "frame-odds") or fault.fps < SKIPPING_FPS:
            odds = self._odds() if fault.kind == "frame-odds" else ()
            searches = [odds, self._counters(), causes]
        elif fault.kind == "damping":
            searches = [self._steps(written), sorted(causes, key=self._damping_first)]
        elif fault.kind == "per-frame" or (fault.kind == "rate-dependent" and not is_stepwise):
            searches = [self._steps(written), causes, self._calls(written)]
        else:
            searches = [(each for each in causes if each.kind in ("truncation", fault.kind))]
        if fault.kind in ("per-frame", "damping"):
            searches += [self._steps(None), self._counters()]
        return next(chain(*searches), Advice(next(iter([*written, *drawn_at]), None)))

    def _doubt(self, advice: Advice) -> tuple[bool, ...]:
        """Of the lines that look alike, one that was seen to run is likelier, as is a plain one."""
        place = advice.place
        is_guarded = bool(place and re.match(r"(\} ?)?(else|if)\b", place.text))
        is_seldom = bool(place and self._is_seldom(place))
        is_unseen = place not in self._variables.writers
        return is_seldom, advice.kind == "integration", is_unseen, is_guarded

    def _is_seldom(self, at: Place | Statement) -> bool:
        return (at.file, at.line) in self._source.seldom

    def _damping_first(self, advice: Advice) -> tuple[bool, bool]:
        return self._doubt(advice)[0], advice.kind != "damping"

    def _lines(self) -> Iterator[tuple[str, int, str]]:
        for file, lines in list(self._source.files.items()):
            for number, line in enumerate(lines, 1):
                if len(line) <= LONGEST_LINE:
                    yield file, number, line

    def _delta(self, place: Place) -> fixes.Delta:
        return fixes.delta_near(self._source.files[place.file], place.line, self._engine)

    def _starts(
        self, variable: Variable | None, written: Sequence[Place], drawn_at: Sequence[Place]
    ) -> list[Statement]:
        """The statements nearest to what was seen. A call is one that reads its arguments."""
        if variable is None:
            return []
        word = last_word(variable.field)
        starts = []
        for place in written:
            found = list(statements_in(place.file, place.line, place.text))
            named = [each for each in found if last_word(each.target) == word]
            starts += named or found or [_reading(place, word)]
        for place in () if written else drawn_at:
            starts.append(_reading(place, word))
            for line in range(place.line - 1, max(place.line - SHAPE_LINES, 0), -1):
                above = self._source.place(place.file, line)
                if re.search(
                    r"\.(fill|stroke|drawImage|fillRect|restore)\(|function\b", above.text
                ):
                    break
                if PLACING.search(above.text):
                    starts.append(_reading(above, word))
        if not starts and variable.kind.source == "engine":  # moved by the engine's own physics
            speed = re.compile(rf"velocity\.{re.escape(word)}$")
            starts = [each for each in self._by_word[word] if speed.search(each.target)]
        elif not starts and not variable.kind.frames:
            # A plain variable, a style or a typed array cannot be watched. Nor can what a library
            # drew, but nothing says which of the game's names that has.
            name = f"{variable.kind.name}.{variable.field}".strip(".")
            name = name.rpartition(".")[0] if ".transform." in name else name
            starts = self._assignments(name, None)
        return starts

    def _assignments(self, name: str, near: Statement | None) -> list[Statement]:
        """Those that may write to a name: the ones that spell it alike, or else the nearest."""
        found = self._by_word[last_word(name)]
        if "." not in name:
            found = [each for each in found if "." not in each.target]
            # A file that sets a bare name has its own, whatever other files call theirs.
            found = [each for each in found if near and each.file == near.file] or found
        elif not name.startswith("this."):
            found = [each for each in found if "." in each.target]
        alike = [each for each in found if each.target == name]
        if any(each.operator != "=" for each in alike):
            found = alike
        if near is None:
            return found
        return sorted(found, key=lambda each: (each.file != near.file, abs(each.line - near.line)))

    def _is_timed(self, statement: Statement, depth: int = 2) -> bool:
        """Whether its value depends on the frame's time, rather than on a sum of such values."""
        for name in names_in(without_waves(statement.value)):
            if is_time(name):
                return True
            sources = (
                self._assignments(name, statement) if depth and name != statement.target else []
            )
            if any(
                each.operator == "=" and self._is_timed(each, depth - 1) for each in sources[:2]
            ):
                return True
        return False

    def _causes(self, starts: list[Statement]) -> Iterator[Advice]:
        """Looks through what the statements read, nearest first, for one that ignores time."""
        waiting = deque((statement, 0) for statement in starts)
        seen = set(starts)
        inexact = []
        while waiting:
            statement, depth = waiting.popleft()
            place = self._source.place(statement.file, statement.line)
            is_timed = self._is_timed(statement)
            if is_timed and (code := fixes.unrounded(place.text, statement)):
                if statement.operator != "=" or statement.target in statement.value:
                    yield Advice(place, code, "cause", "truncation")
            elif statement.operator != "=" and not is_timed and not _reverses(statement):
                damps = statement.operator in ("*=", "/=") or fixes.is_lerp(statement)
                kind: Kind = "damping" if damps else "per-frame"
                code = fixes.by_time(place.text, statement, self._fault.fps, self._delta(place))
                is_another = depth and statement.target in self._variables.known
                is_another = is_another and statement.target != self._fault.variable
                yield Advice(place, code, "consequence" if is_another else "cause", kind)
            for name in names_in(statement.value) if depth < FURTHEST else ():
                for source in () if is_time(name) else self._assignments(name, statement):
                    adds = {statement.operator, source.operator} <= {"+=", "-="}
                    if is_timed and adds and source.target == name and self._is_timed(source):
                        code = fixes.by_mean_speed(place.text, statement, source)
                        inexact.append(Advice(place, code, "cause", "integration"))
                    if source not in seen:
                        seen.add(source)
                        waiting.append((source, depth + 1))
        if self._fault.kind != "per-frame":
            yield from inexact

    def _steps(self, places: Sequence[Place] | None) -> Iterator[Advice]:
        """A physics engine that is given the same step on each frame, at these places or at any."""
        if places is None:
            found = (row for row in self._lines() if fixes.STEP.search(code_of(row[2])))
            places = [self._source.place(file, number) for file, number, _ in found]
        for place in places:
            step = fixes.STEP.search(code_of(place.text))
            if not step or any(_is_measured(name, self._by_word) for name in names_in(step[0])):
                continue
            above = self._source.files[place.file][max(place.line - 3, 0) : place.line]
            if not any(re.search(r"\b(while|for)\b", line) for line in above):
                code = fixes.steps_by_time(place.text, self._fault.fps, self._delta(place))
                yield Advice(place, code, "cause", "per-frame")

    def _calls(self, places: Sequence[Place]) -> Iterator[Advice]:
        for place in places:
            code = fixes.call_by_time(place.text, self._fault.fps, self._delta(place))
            if code and not any(map(is_time, names_in(place.text))):
                yield Advice(place, code, "cause")

    def _odds(self) -> Iterator[Advice]:
        """A chance that is taken on each frame."""
        rolls = [write.place for write in self._fault.writes]
        rolls += [self._source.place(*row[:2]) for row in self._lines() if "random" in row[2]]
        for place in rolls:
            if code := fixes.odds_by_time(place.text, self._fault.fps, self._delta(place)):
                yield Advice(place, code, "cause", "frame-odds")

    def _counters(self) -> Iterator[Advice]:
        """Something that happens every so many frames."""
        # A counter that skips the drawing runs more often than the game's frames do.
        fps = self._fault.fps if self._fault.fps > SKIPPING_FPS else DISPLAY_FPS
        for word in filter(COUNTER.search, list(self._by_word)):
            for each in self._by_word[word]:
                counts = each.value == "1" and each.operator != "="
                if not counts or self._is_seldom(each):
                    continue
                for test in self._tests_of(word):
                    place = self._source.place(each.file, each.line)
                    if code := fixes.every_so_often(test.text, fps, self._delta(test)):
                        place = test
                    elif not re.search(r"%|==", test.text):  # which a fraction would never meet
                        code = fixes.by_time(place.text, each, fps, self._delta(place))
                    yield Advice(place, code, "cause", "frame-timer")

    def _tests_of(self, counter: str) -> Iterator[Place]:
        test = re.compile(rf"\bif\b.*\b{re.escape(counter)}(\+\+|--)?\s*(%|==|[<>])")
        found = [row for row in self._lines() if test.search(code_of(row[2]))]
        for file, number, _ in sorted(found, key=lambda row: not self._adds_things(*row[:2])):
            yield self._source.place(file, number)

    def _adds_things(self, file: str, number: int) -> bool:
        return bool(ADDING.search(" ".join(self._source.files[file][number - 1 : number + 3])))


def _reading(place: Place, word: str) -> Statement:
    """A call, as a statement that reads its arguments: those for one axis, if it has any."""
    names = names_in(code_of(place.text).partition("(")[2])
    axis = [name for name in names if word and last_word(name).lower().endswith(word.lower())]
    return Statement(place.file, place.line, "", "=", " + ".join(axis or names), 0, 0)


def _reverses(statement: Statement) -> bool:
    """A bounce, such as `vx *= -0.8`, happens once and not on each frame."""
    return statement.operator == "*=" and statement.value.startswith("-")


def _is_measured(name: str, by_word: dict[str, list[Statement]]) -> bool:
    """A name for time that is not just a constant, as in `const dt = 1 / 60`."""
    return is_time(name) and not any(
        re.fullmatch(r"[\d./ ]+", each.value) and re.search(r"[1-9]", each.value)
        for each in by_word.get(last_word(name), ())
    )
