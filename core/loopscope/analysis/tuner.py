"""Searches a policy's settings for the best worst case over some tapes and devices."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, product

from loopscope.analysis.advice import has_own_loop, policies_for
from loopscope.analysis.findings import Finding, diagnose
from loopscope.analysis.frame_cap import for_game, own_cap
from loopscope.analysis.metrics import score
from loopscope.analysis.outcomes import SMOOTHNESS, Criterion, Outcome, best_of, keeping_up
from loopscope.analysis.thresholds import WRONG_SPEED
from loopscope.analysis.trials import Case, sweep
from loopscope.analysis.tuning import Choice, Tuning
from loopscope.devices import Device, presets
from loopscope.errors import SettingError
from loopscope.loops.loop import Loop
from loopscope.loops.settings import Setting, Value
from loopscope.progress import Progress
from loopscope.replay.playing import examine, play
from loopscope.replay.trace import Trace
from loopscope.tapes.tape import Tape

__all__ = ["Outcome", "Tuner", "Tuning", "tune"]

SPEED_TOLERANCE = 0.006  # speeds this close are a tie
START_UP_MS = 60.0  # ms that a loop may gain or lose as it starts, which is nothing to tune away
SHORTEST_CASE = 4000.0  # ms; on a shorter one, allowing for the start would excuse any speed
MUCH_BETTER_SPEED, MUCH_SMOOTHER = 0.05, 0.2  # and ms beyond half: worth a change of gameplay
WHOLE_RUN = 0.8  # of a tape's time
MOST_ROUNDS = 6


class Tuner:
    """Remembers every outcome, so that a search and its maps share their work."""

    def __init__(
        self,
        loop: Loop,
        subjects: Iterable[Tape | Device] = (),
        *,
        update_cost: float | None = None,
        vary: Iterable[str] = (),
        only: Collection[str] | None = None,
        workers: int | None = None,
        frame_cap: float | None = None,
        run: Trace | None = None,
    ) -> None:
        """Devices run no faster than `frame_cap`: by default, the first tape's own.

        `only` names the settings that can reach the game. The search builds on the findings of
        `run`, which by default is the tape if that is the only subject.
        """
        self.loop, self._update_cost, self._workers, self._only = loop, update_cost, workers, only
        subjects = list(subjects) or list(presets())
        self._tape = next((each for each in subjects if isinstance(each, Tape)), None)
        self._cap = frame_cap or own_cap(self._tape)
        self._is_capped = any(isinstance(s, Device) and s.hz > self._cap for s in subjects)
        self._cases: dict[str, Case] = {}
        self._tapes: dict[str, Tape] = {}
        for subject in subjects:
            self._add(subject)
        self._varied = {loop.setting(spelling).name for spelling in vary}
        self._in_reach = [s for s in loop.declared.values() if only is None or s.name in only]
        self.settings = [s for s in self._in_reach if s.name in self._varied or not s.gameplay]
        """The settings that may change."""
        self._findings: list[Finding] = []
        if len(subjects) == 1 and (run or self._tape):
            self._diagnose(run)
        shortest = min(case.duration for case in self._cases.values())
        self._tolerance = max(SPEED_TOLERANCE, START_UP_MS / max(shortest, SHORTEST_CASE))
        self._known: dict[Loop, Outcome] = {}

    def _add(self, subject: Tape | Device) -> None:
        is_new = subject.name not in ("", *self._cases)
        name = subject.name if is_new else f"case {len(self._cases) + 1}"
        if isinstance(subject, Device):
            subject = for_game(subject, self._tape, self._cap)
        elif subject.duration:
            self._tapes[name] = subject
        else:
            raise SettingError(f"{subject.name or 'the tape'} has no frames to tune on")
        self._cases[name] = Case(subject, self._update_cost)

    def _diagnose(self, run: Trace | None) -> None:
        tape = self._tape or (run and run.to_tape())
        assert tape
        run = run or examine(tape)
        if run.loop != self.loop or self._update_cost is not None:
            run = play(tape, self.loop, update_cost=self._update_cost)
        self._findings = diagnose(run, only=self._only)
        overload = next((each for each in self._findings if each.id == "overload"), None)
        if overload and self._tape:
            # A spiral takes time to grow, and the rest of the run would hide it in the mean.
            (name,), first, last = self._cases, overload.first_frame, overload.last_frame
            part = tape.slice(first, last + 1)
            if part.duration < WHOLE_RUN * tape.duration:
                name = f"frames {tape.first_frame + first:,}–{tape.first_frame + last:,}"
            self._cases[name] = Case(part, self._update_cost, repeat=True)

    def outcomes(self, loops: Sequence[Loop], progress: Progress | None = None) -> list[Outcome]:
        new = [loop for loop in dict.fromkeys(loops) if loop not in self._known]
        swept = sweep(new, self._cases.values(), workers=self._workers, progress=progress)
        for loop, scores in zip(new, swept, strict=True):
            self._known[loop] = Outcome(loop, dict(zip(self._cases, scores, strict=True)))
        return [self._known[loop] for loop in loops]

    def values(self, setting: Setting) -> list[Value]:
        """What is tried for a setting, ascending."""
        if setting.kind is bool:
            return [False, True]
        numbers = {setting.kind(value) for value in setting.usual}
        numbers |= {self.loop.values[setting.name], setting.default}
        return [*([None] if setting.unset else []), *sorted(numbers - {None})]

    def around(self, centre: Loop, *settings: Setting) -> list[Loop]:
        """Every combination of some settings, with the rest as in `centre`."""
        names = [setting.name for setting in settings]
        grid = product(*map(self.values, settings))
        return [centre.replace(**dict(zip(names, values, strict=True))) for values in grid]

    def search(self, progress: Progress | None = None) -> Tuning:
        (current,) = self.outcomes([self.loop])
        fixed = [finding.fixed_loop for finding in self._findings if finding.fixed_loop]
        advised = [] if self._varied else list(dict.fromkeys(fixed))
        # The findings' changes stand, so that the two never disagree.
        kept = next((loop.differences(self.loop) for loop in advised if self._is_safe(loop)), {})
        free = [setting for setting in self.settings if setting.name not in kept]
        if kept and any(finding.id == "overload" for finding in self._findings):
            free = []  # its limit is a trade-off, which another limit would only shift
        best = self._climb(self.loop.replace(**kept), free, progress)
        if best.spirals and kept:
            best = self._climb(self.loop, self.settings, progress)
        if best.spirals and current.spirals:
            best = current  # a milder spiral is no advice
        if cap := next((each.cap for each in self._findings if each.cap), None):
            ((capped,),) = sweep([self.loop], [Case(Device(hz=cap))])
            best = Outcome(self.loop, dict.fromkeys(self._cases, capped))
        choices = tuple(self._choices(best, advised))
        notes = [*self._notes_on_tapes(current), *self._notes(current, best)]
        return Tuning(current, best, notes, self._tape, choices, cap)

    def _is_safe(self, loop: Loop) -> bool:
        return loop.policy is self.loop.policy and not loop.changes_gameplay(self.loop)

    def _climb(self, start: Loop, settings: list[Setting], progress: Progress | None) -> Outcome:
        """Move one setting at a time, or two where that is not enough, until nothing is better."""
        tried = self.outcomes([start])
        best = tried[0]
        for round in range(MOST_ROUNDS):
            centre = best
            for size in (1, 2):
                groups = list(combinations(settings, size))
                if size == 2 and max(best.speed_errors) <= self._tolerance and not best.spirals:
                    groups = [g for g in groups if any(s.gameplay for s in g) or _switches(g)]
                loops = [loop for group in groups for loop in self.around(best.loop, *group)]
                stage = progress and partial(_report, progress, 2 * round + size - 1)
                tried += self.outcomes(list(filter(self._is_fair, loops)), stage)
                best = self._best(tried, start)
            if best is centre:
                break
        return best

    def _best(self, outcomes: list[Outcome], start: Loop) -> Outcome:
        least_change = [
            Criterion(partial(self._distance, start, gameplay=True)),  # or the longest step wins
            Criterion(lambda outcome: outcome.work_ms, 0.2, 0.1),
            Criterion(partial(self._distance, start)),
        ]
        return best_of(outcomes, [*keeping_up(self._tolerance), *SMOOTHNESS, *least_change])

    def _is_fair(self, loop: Loop) -> bool:
        """Some changes only improve a figure: a lower frame cap hides judder by hiding frames."""
        now = self.loop.values
        for name, value in loop.differences(self.loop).items():
            setting = loop.declared[name]
            is_a_cap = setting.unit == "fps" and setting.unset
            if is_a_cap and (value or math.inf) < (now[name] or math.inf):
                return False
            if value and setting.never_turned_on:
                return False
        return True

    def _distance(self, start: Loop, outcome: Outcome, gameplay: bool = False) -> float:
        distance, now = 0.0, start.values
        for name, value in outcome.loop.differences(start).items():
            setting = start.declared[name]
            values = self.values(setting)
            low, high = sorted((value or 0, now[name] or 0))
            places = sum(low < (tried or 0) <= high for tried in values)
            if setting.gameplay == gameplay:
                distance += 1 + places / len(values)
        return distance

    def _choices(self, best: Outcome, advised: list[Loop]) -> Iterator[Choice]:
        """`advised` are the findings' fixes, which may change gameplay where the search may not."""
        choice = partial(Choice.of, self.loop, named=not has_own_loop(self._tape))
        if best.falls_behind:
            if not best.spirals:
                yield choice(best)
            if longer := self._longer_step(best):
                yield choice(longer)
            return
        loops = [loop for loop in advised if not self._is_safe(loop)]
        held = {setting.name for setting in self._in_reach if setting not in self.settings}
        switched = [
            best.loop.replace(**each) for each in best.loop.switches() if each.keys() & held
        ]
        for loop in dict.fromkeys([*loops, *switched]):
            (outcome,) = self.outcomes([loop])
            if loop in loops or self._is_much_better(outcome, best):
                yield choice(outcome)

    def _longer_step(self, best: Outcome) -> Outcome | None:
        """The shortest that keeps up. A limit that the plan adds stays, for slower machines."""
        step = next((setting for setting in self._in_reach if setting.name == "delta"), None)
        if step is None:
            return None
        added = best.loop.differences(self.loop).keys()
        groups = [[step], *([step, other] for other in self.settings if other is not step)]
        loops = [
            loop
            for group in groups
            for loop in self.around(best.loop, *group)
            if loop.settings.delta > self.loop.settings.delta
            and added <= loop.differences(self.loop).keys()
            and self._is_fair(loop)
        ]
        criteria = [
            *keeping_up(max(self._tolerance, WRONG_SPEED)),
            Criterion(lambda outcome: outcome.loop.settings.delta),
            Criterion(lambda outcome: max(outcome.shortfalls), self._tolerance),
            Criterion(partial(self._distance, best.loop)),
        ]
        found = best_of([best, *self.outcomes(loops)], criteria)
        return None if found is best or found.spirals else found

    def _is_much_better(self, other: Outcome, best: Outcome) -> bool:
        gain = max(best.speed_errors) - max(other.speed_errors)
        smoother = other.animation_error_ms < best.animation_error_ms / 2 - MUCH_SMOOTHER
        better = gain > MUCH_BETTER_SPEED or (smoother and gain > -self._tolerance)
        return better and not other.falls_behind

    def _notes_on_tapes(self, current: Outcome) -> Iterable[str]:
        """One run has one speed: say so wherever the tuner starts from another."""
        for name, tape in self._tapes.items():
            known, replayed = examine(tape), current.scores[name].speed
            if not known.has_updates:
                yield f"What-if: {name} has no known loop, so this is what {self.loop} would do."
            elif abs((speed := score(known).speed) - replayed) > SPEED_TOLERANCE / 2:
                why = self._why_it_differs(known, self._cases[name])
                yield f"{name} ran at {speed:.3f}×, but starts here at {replayed:.3f}×: {why}."

    def _why_it_differs(self, known: Trace, case: Case) -> str:
        if self._update_cost is not None:
            return f"each update is taken to cost {self._update_cost:g} ms"
        if known.loop != self.loop or len({change.loop for change in known.changes}) > 1:
            return f"all of it is played by {self.loop}, as a what-if"
        if known.mode == "observed" and len(known.left_out) > len(known.pause_spans):
            return "the replay also runs through the periods in which the game ran no updates"
        if case.reacts:
            return "in the replay, each frame's work delays the next"
        return "our model replays it from its first frame"

    def _notes(self, current: Outcome, best: Outcome) -> Iterable[str]:
        loop = best.loop
        if self._is_capped:
            yield f"The game caps itself at {self._cap:g} fps, so no device runs it faster."
        for name in loop.differences(self.loop):
            if loop.declared[name].gameplay:
                yield f"Changing the {loop.declared[name].named} changes gameplay: play-test it."
        if best.spirals:
            yield "Updates take nearly all the time, and no setting stops the spiral of death."
        elif current.spirals:
            yield "The current settings let updates pile up in a spiral of death; these do not."
        errors = dict(zip(best.scores, best.speed_errors, strict=True))
        wrong = ", ".join(name for name, error in errors.items() if error > WRONG_SPEED)
        if best.falls_behind:
            yield "This machine cannot keep up. To avoid the choice, make an update cheaper."
        elif wrong:
            yield f"No setting that was tried gives the right speed on {wrong}."
            if loop.name == "per-frame":
                yield "One step a frame follows the frame rate: `report` gives the fix."
        usable = all("steady" in policies_for(tape) for tape in self._tapes.values())
        if loop.name != "steady" and usable and self._only is None:
            step = {"delta": self.loop.values["delta"]} if "delta" in loop.values else {}
            (ours,) = self.outcomes([Loop.of("steady", **step)])
            if self._is_much_better(ours, best):
                yield (
                    f"The steady loop would do much better: worst speed {ours.speed:.3f}×, worst "
                    f"animation error {ours.animation_error_ms:.2f} ms."
                )


def _switches(settings: Iterable[Setting]) -> bool:
    return all(setting.kind is bool for setting in settings)


def _report(progress: Progress, stages_done: int, part: float) -> None:
    """Nobody knows how many stages there will be, so each takes a share of what is left."""
    progress(1 - 0.6 ** (stages_done + part))


def tune(
    loop: Loop,
    subjects: Iterable[Tape | Device] = (),
    *,
    update_cost: float | None = None,
    vary: Iterable[str] = (),
    progress: Progress | None = None,
) -> Tuning:
    """The best settings for some tapes and devices, or for every preset if none is given.

    No spiral comes first, then right speed, frame rate, no freeze, least judder and least change.
    """
    return Tuner(loop, subjects, update_cost=update_cost, vary=vary).search(progress)
