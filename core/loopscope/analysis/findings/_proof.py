"""Searches for one set of changes that fixes all of a run's symptoms, and proves it by replay."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from loopscope.analysis.findings._finding import Proof, Symptom
from loopscope.analysis.findings._measures import SPEED
from loopscope.analysis.metrics import score
from loopscope.analysis.thresholds import WRONG_SPEED
from loopscope.errors import LoopscopeError, SettingError
from loopscope.loops.loop import Loop
from loopscope.loops.settings import Value
from loopscope.replay.long_trace import LongTrace
from loopscope.replay.playing import play
from loopscope.replay.trace import Trace
from loopscope.tapes.columns import LONGEST_DELTA
from loopscope.tapes.tape import Tape

RUN_UP = 260  # frames in which a loop settles before the fault
SHORTEST_TRIAL, LONGEST_TRIAL = 30, 1500  # frames; enough to measure, and quick on any tape
HELPS = 0.7  # the share of the fault that a fix may leave
CURES = 0.15  # with no more than this left, harsher remedies are not tried
GOOD_ENOUGH = 1 / 3  # a setting that leaves this much still beats a change of engine
SAME_SPEED = 0.01  # a proof that starts further from the run's speed says why
SAFE, CHANGES_GAMEPLAY, ANOTHER_LOOP = range(3)  # what a change costs the user

Settings = dict[str, Value | str]


class Fix(NamedTuple):
    tried_on: Loop | None
    loop: Loop
    settings: Settings
    """The whole plan, which a run's fixes share."""
    proof: Proof
    needs: Settings
    """The part of the plan that was added for this symptom."""
    alternatives: list[dict[str, Value]]
    """Switches that would do as well as a fix that changes gameplay."""


def prove_together(
    trace: Trace, symptoms: Sequence[Symptom], only: Collection[str] | None = None
) -> list[Fix | None]:
    """Each symptom, worst first, adds what it needs to the plan, and may not undo an earlier one.

    The plan first takes only what leaves gameplay alone. Symptoms that need more get a second
    plan, which builds on the first. `only` names the settings that may change.
    """
    trials = [_Trial.of(trace, symptom) for symptom in symptoms]
    fixes: dict[_Trial | None, Fix | None] = {}
    plan: Settings = {}
    for highest_price in (SAFE, ANOTHER_LOOP):
        needs: dict[_Trial, Settings] = {}
        for trial in filter(None, trials):
            helped = [each for each in filter(None, trials) if each.is_helped_by(plan)]
            better = trial.improve(plan, helped, only, highest_price)
            needs[trial] = {n: v for n, v in better.items() if n not in plan or plan[n] != v}
            plan = better
        for trial, added in needs.items():
            if added or not fixes.get(trial):
                fixes[trial] = trial.fix(plan, added)
    return [fixes.get(trial) for trial in trials]


def _merged(plan: Settings, remedy: Mapping[str, Value | str]) -> Settings:
    """Another policy starts afresh."""
    starts_afresh = "policy" in remedy and remedy["policy"] != plan.get("policy")
    return dict(remedy) if starts_afresh else {**plan, **remedy}


class _Result(NamedTuple):
    figure: float
    fault: float
    speed_error: float
    spirals: bool


class _Trial:
    """The frames of one symptom, with a run-up, ready to be played by any loop."""

    @classmethod
    def of(cls, trace: Trace, symptom: Symptom) -> "_Trial | None":
        """None if there is nothing to try, or if a replay does not show the fault."""
        try:
            trial = cls(trace, symptom) if symptom.remedies else None
        except LoopscopeError:  # it is past the limits of a replay
            return None
        return trial if trial and trial._before.fault > symptom.measure.negligible else None

    def __init__(self, trace: Trace, symptom: Symptom) -> None:
        focus = int(symptom.frames[0]) if symptom.worst is None else symptom.worst
        first = max(focus - 2, 0)
        stop = max(int(symptom.frames[-1]) + 2, first + SHORTEST_TRIAL)
        if symptom.measure.cost:  # one good frame would count for as much as a second of bad ones
            first, stop = focus, int(symptom.frames[-1]) + 1
        stop, start = min(stop, first + LONGEST_TRIAL, len(trace)), max(first - RUN_UP, 0)
        self._trace, self._symptom, self._measure = trace, symptom, symptom.measure
        self._loop = trace.loop_at(focus)
        self._part, self._frames = trace.slice(start, stop), (first, stop)
        # With known costs, frames must be free to slow down, or a spiral would pass for a cure.
        self._reacting = bool(self._part.update_cost.any())
        tape = self._part.to_tape() if self._reacting else _in_phase(trace, self._part, start)
        # A fault of the start, such as Phaser's cool-down, needs the state that the tape began in.
        self._tape = replace(tape, changes=() if start else trace.tape.changes[:1])
        self._before = self._play(self._loop)
        self._known = {self._loop: self._before}

    def improve(
        self, plan: Settings, helped: list["_Trial"], only: Collection[str] | None, most: int
    ) -> Settings:
        """The plan with this symptom's gentlest remedy that works, at a price of `most` or less."""
        best, is_helped = plan, self.is_helped_by(plan)
        fault = self._fault(plan) if is_helped else self._before.fault
        for candidate in self._candidates(plan, only):
            price = self._price(candidate)
            if price > most or (not self._measure.cost and fault <= self._share(CURES)):
                break
            is_harsher = (is_helped or best is not plan) and price > self._price(best)
            if is_harsher and (price == CHANGES_GAMEPLAY or fault <= self._share(GOOD_ENOUGH)):
                continue
            to_beat = fault if self._measure.cost else HELPS * fault
            if (
                self.is_helped_by(candidate)
                and self._fault(candidate) < to_beat
                and all(earlier.is_helped_by(candidate) for earlier in helped)
            ):
                best, fault = candidate, self._fault(candidate)
        return best

    def is_helped_by(self, plan: Settings) -> bool:
        after, before, measure = self._result(plan), self._before, self._measure
        if after is None or after.spirals:
            return False
        if measure.cost:
            return after.fault < before.fault
        slower = after.speed_error > before.speed_error + WRONG_SPEED
        return after.fault < HELPS * before.fault and (measure.costs_speed or not slower)

    def fix(self, plan: Settings, needs: Settings) -> Fix | None:
        changed, result = self._changed(plan), self._result(plan)
        if not (changed and result and self.is_helped_by(plan)):
            return None
        measure, old, before, after = self._measure, self._loop, self._before.figure, result.figure
        text = f"{measure.name} {measure.format.format(before)} → {measure.format.format(after)}"
        if measure.cost:
            text += f", at {1 - result.speed_error:.2f}× speed"
        if measure is SPEED:
            text += self._beside_the_whole_run(before)
        # A fix is applied to the run's last loop, so where that is another policy it says all.
        settings: Settings = {"policy": changed.name, **changed.differences(Loop.of(changed.name))}
        last = self._trace.loop
        if old and last and changed.policy is old.policy is last.policy:
            settings = dict(changed.differences(old))
        proof = Proof(measure.name, before, after, text, changed.name, changed.values)
        return Fix(old, changed, settings, proof, needs, self._alternatives(plan, needs))

    def _alternatives(self, plan: Settings, needs: Settings) -> list[dict[str, Value]]:
        if not self._loop or self._price(needs) == SAFE:
            return []
        rest = {} if "policy" in plan else {n: v for n, v in plan.items() if n not in needs}
        return [
            switch
            for switch in self._loop.switches()
            if switch != needs
            and self.is_helped_by(other := _merged(rest, switch))
            and self._fault(other) <= self._share(GOOD_ENOUGH)
        ]

    def _candidates(self, plan: Settings, only: Collection[str] | None) -> list[Settings]:
        """The symptom's remedies and every switch, with those that cost the user least first."""
        base = self._changed(plan)
        switches = base.switches() if base and not self._measure.cost else []
        remedies = [
            remedy
            for remedy in (*self._symptom.remedies, *switches)
            if remedy and (only is None or remedy.keys() <= set(only))
        ]
        return sorted(filter(self._changed, map(partial(_merged, plan), remedies)), key=self._price)

    def _price(self, plan: Settings) -> int:
        old, new = self._loop, self._changed(plan)
        if old is None or new is None or new.policy is not old.policy:
            return ANOTHER_LOOP
        return CHANGES_GAMEPLAY if new.changes_gameplay(old) else SAFE

    def _share(self, share: float) -> float:
        return max(share * self._before.fault, self._measure.negligible)

    def _fault(self, plan: Settings) -> float:
        return (self._result(plan) or self._before).fault

    def _changed(self, plan: Settings) -> Loop | None:
        if not (self._loop or "policy" in plan):
            return None
        try:
            return (self._loop or Loop.of("per-frame")).changed(plan)
        except SettingError:  # this policy has no such setting
            return None

    def _result(self, plan: Settings) -> _Result | None:
        if (loop := self._changed(plan)) is None:
            return None
        try:
            if loop not in self._known:
                self._known[loop] = self._play(loop)
        except LoopscopeError:  # it is past the limits of a replay
            return None
        return self._known[loop]

    def _play(self, loop: Loop | None) -> _Result:
        """From the fault on. With no loop, it is the run as it was seen."""
        run = play(self._tape, loop, reacting=self._reacting) if loop else self._part
        begins = float(self._trace.tape.edges[self._frames[0]]) + 1e-6
        run = run.slice(min(run.frame_at(begins), max(len(run) - 2, 0)), len(run))
        measure, scored = self._measure, score(run)
        figure = measure.of(run)
        fault = measure.cost(run) if measure.cost else measure.fault(figure)
        speed = scored.speed / ((run.loop and run.loop.time_scale) or 1)
        return _Result(figure, fault, abs(speed - 1), scored.spirals)

    def _beside_the_whole_run(self, speed: float) -> str:
        """One run has one speed: a proof that starts from another says why."""
        (first, stop), trace = self._frames, self._trace
        why = "with work delaying frames" if self._reacting else "replayed from its start"
        if stop - first < len(trace):
            offset = trace.tape.first_frame
            why = f"on frames {offset + first:,}–{offset + stop - 1:,} alone"
        if isinstance(trace, LongTrace):
            return f" ({why})"
        whole = SPEED.of(trace)
        return f" ({why}; the whole run is {whole:.2f}×)" if abs(speed - whole) > SAME_SPEED else ""


def _in_phase(trace: Trace, part: Trace, start: int) -> Tape:
    """Frames that bring a fresh loop to the same point between two steps as the real one."""
    head_start = 0.0
    if start:
        buffer = trace.slice(start - 1, start).results.time_buffer[0]
        head_start = float(np.clip(buffer, 0, part.results.threshold[0]))
    deltas = part.raw_delta.copy()
    deltas[0] = min(deltas[0] + head_start, LONGEST_DELTA)
    return Tape(
        deltas,
        provenance=part.tape.provenance,
        display=part.display.intervals,
        start_time=part.tape.start_time - head_start,
    )
