"""The one plan that Findings and Tune both show, and what came of applying it."""

import os
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from loopscope import Device, Tape, Trace
from loopscope.analysis.metrics import duration
from loopscope.analysis.outcomes import Outcome
from loopscope.analysis.plan import Promise, promised
from loopscope.analysis.tuner import Tuner
from loopscope.analysis.tuning import Tuning
from loopscope.devices import presets
from loopscope.progress import Progress
from loopscope_app.jobs import Job
from loopscope_app.model import loop_requests
from loopscope_app.model.analysis import Analysis
from loopscope_app.model.session import Session
from loopscope_app.sources.setup import Setup

SETTLING, MEASURING = 1000.0, 4000.0  # ms after Apply that are left out, and then measured


class Question(NamedTuple):
    run: bool = True
    devices: bool = False
    update_cost: float | None = None
    vary_step: bool = False


class Offer(NamedTuple):
    """The plan, or one of the choices beside it."""

    title: str
    text: str
    outcome: Outcome
    cap: float | None = None


class Trial(NamedTuple):
    """An offer that has been applied."""

    offer: Offer
    setup: Setup
    promises: list[Promise] | None = None
    """None until it has been measured."""


def offers(tuning: Tuning) -> list[Offer]:
    choices = [Offer(each.title, each.effect, each.outcome) for each in tuning.choices]
    is_a_choice = any(each.outcome.loop == tuning.best.loop for each in choices)
    if (tuning.changes and not is_a_choice) or tuning.cap:
        return [Offer("", tuning.advice, tuning.best, tuning.cap), *choices]
    return choices


class Planning(QObject):
    changed = Signal()

    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__(session)
        self._session, self._analysis = session, analysis
        self.job, self._measuring = Job(session.notices.refuse), Job(session.notices.refuse)
        self.tuner: Tuner | None = None
        self.tuning: Tuning | None = None
        self.trial: Trial | None = None
        self._question = Question()
        self._asked: object = None
        self._length = self._asked_length = 0.0
        self._subject = self._present_subject
        session.opened.connect(self.forget)
        session.adjusted.connect(self._on_adjusted)
        analysis.changed.connect(self._measure)

    @property
    def holds(self) -> bool:
        """Whether the last search was for the settings and the selection that there are now."""
        return self._asked == self._present

    @property
    def outgrown(self) -> bool:
        """Whether a live run now gives twice as much to go by."""
        latest = self._analysis.latest
        return latest is not None and latest.trace.tape.duration > 2 * self._asked_length

    @property
    def basis(self) -> str:
        """What the figures of the plan cover."""
        run = (
            "the simulated device"
            if self._session.simulated
            else f"{duration(self._length)} of this run"
        )
        cases = self.tuning.current.scores if self.tuning else ()
        run = next((name for name in cases if name.startswith("frames ")), run)  # those of a spiral
        subjects = [run] * self._question.run + ["every device, at worst"] * self._question.devices
        return f"Replayed on {' and '.join(subjects)}."

    @property
    def _present(self) -> object:
        return self._session.setup, self._session.loop, self._session.view.selection

    @property
    def _present_subject(self) -> object:
        """A plan outlives a moved slider, but no change of this."""
        session = self._session
        return (
            session.loop and session.loop.name,
            session.setup.device,
            session.setup.imposed,
            session.live,
        )

    def search(self, question: Question | None = None) -> None:
        """With no question, it is the findings': a plan that still holds stays until the next."""
        session, trace = self._session, self._analysis.scope()[1]
        if (loop := session.loop) is None:
            return
        if question or not self.holds:
            self.tuner = self.tuning = self.trial = None
            self._question = question or Question()
        asked = self._question
        device = session.setup.device if session.simulated and not session.view.selection else None
        cost = session.setup.update_cost if asked.update_cost is None else asked.update_cost
        vary = [name for name in ("delta", "interval") if name in loop.declared and asked.vary_step]
        workers = max((os.cpu_count() or 1) - session.source.growing, 1)
        cap, only = session.frame_cap, session.reachable

        def work(progress: Progress) -> tuple[Tuner, Tuning]:
            subjects: list[Tape | Device] = [device or trace.to_tape()] if asked.run else []
            subjects += presets() if asked.devices else []
            tuner = Tuner(
                loop,
                subjects,
                update_cost=cost,
                vary=vary,
                only=only,
                workers=workers,
                frame_cap=cap,
                run=trace,
            )
            return tuner, tuner.search(progress)

        self._asked, self._asked_length = self._present, trace.tape.duration
        self.job.start(work, self._take)
        self.changed.emit()

    def forget(self) -> None:
        self.job.cancel()
        self._measuring.cancel()
        self.tuner = self.tuning = self.trial = self._asked = None
        self.changed.emit()

    def can_apply(self, offer: Offer) -> bool:
        session, loop = self._session, offer.outcome.loop
        if offer.cap and not (session.steering and "frame_cap" in session.source.game.values):
            return False
        return loop_requests.can_use(session, loop, offer.cap)

    def apply(self, offer: Offer) -> None:
        session, before = self._session, self._session.setup
        if session.on_tape and session.source.tape:
            # Play the tape as the tuner did: where updates have a cost, they delay the frames.
            cost = (
                before.update_cost
                if self._question.update_cost is None
                else self._question.update_cost
            )
            reacting = (
                bool(cost) if cost is not None else session.source.tape.mean_update_cost is not None
            )
            session.adjust(
                replace(before, loop=offer.outcome.loop, update_cost=cost, reacting=reacting)
            )
        else:
            loop_requests.use(session, offer.outcome.loop, offer.cap)
        if session.setup != before:
            if session.live:
                session.view.follow()  # what comes next is measured, and not a selection
            self.trial = Trial(offer, session.setup)
            self.changed.emit()

    def end_trial(self) -> None:
        self._measuring.cancel()
        self.trial = None
        self.changed.emit()

    def _take(self, found: tuple[Tuner, Tuning]) -> None:
        (self.tuner, self.tuning), self._length = found, self._asked_length
        self.changed.emit()

    def _on_adjusted(self) -> None:
        subject, self._subject = self._subject, self._present_subject
        if subject != self._subject:
            trial = self.trial if self.trial and self.trial.setup is self._session.setup else None
            self.forget()
            self.trial = trial if self._session.source.state != "stopped" else None
        if self.trial and self.trial.setup is not self._session.setup:
            self.end_trial()
        self.changed.emit()

    def _measure(self) -> None:
        trial, measured = self.trial, self._measured()
        if trial and trial.promises is None and measured and not self._measuring.busy:
            self._measuring.start(lambda _: promised(trial.offer.outcome, measured), self._judge)

    def _measured(self) -> Trace | None:
        """The frames since Apply, once there are enough of them."""
        latest = self._analysis.latest
        if latest is None or self._analysis.stale:
            return None
        trace = latest.trace
        if not self._session.live:
            return trace if self._session.source.trace.loop == self._session.loop else None
        if trace.tape.duration < SETTLING + MEASURING:
            return None
        return trace.slice(trace.frame_at(trace.tape.start_time + SETTLING), len(trace))

    def _judge(self, promises: list[Promise]) -> None:
        self.trial = self.trial and self.trial._replace(promises=promises)
        self.changed.emit()
