"""The plan with its figures, or once it is applied, what was promised beside what was achieved."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from loopscope.analysis.outcomes import Outcome
from loopscope.analysis.tuning import Tuning
from loopscope_app.model import loop_requests
from loopscope_app.model.planning import MEASURING, SETTLING, Offer, Planning, Trial, offers
from loopscope_app.model.session import Session
from loopscope_app.ui.widgets.figures import Figures
from loopscope_app.ui.widgets.parts import boxed, button, card, column, label, refill, row
from loopscope_app.ui.widgets.snippet import show_code

WAITING, NO_BREAK = "…", "\u00a0"


def _in_a_line(outcome: Outcome) -> str:
    (_, rate), *others = outcome.rows().items()
    return (
        ", ".join([rate, *(f"{name} {text.replace(' ', NO_BREAK)}" for name, text in others)]) + "."
    )


class PlanCard(QWidget):
    """It changes only when it is told to, so that its owner can keep it still under the pointer."""

    def __init__(
        self, session: Session, planning: Planning, show_game_code: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session, self._planning, self._show_game_code = session, planning, show_game_code
        self._column = column()
        self.setLayout(self._column)
        self._shown: object = None

    @property
    def offering(self) -> bool:
        return isinstance(self._shown, Tuning)

    def show_plan(self, tuning: Tuning | None) -> None:
        trial = self._planning.trial
        self.setVisible(bool(trial or tuning))
        if (shown := trial or tuning) is not self._shown:
            self._shown = shown
            made = self._trial(trial) if trial else self._plan(tuning) if tuning else None
            refill(self._column, [made] if made else [])

    def _plan(self, tuning: Tuning) -> QWidget:
        offered = offers(tuning)
        if not offered:
            return card("plain", label(tuning.advice, "title"))
        numbered = len(offered) > 1
        title = "The plan"
        if tuning.best.falls_behind:
            title = "This machine cannot keep up" + ": choose" * numbered
        parts: list[QWidget] = []
        for number, offer in enumerate(offered, 1):
            parts.append(self._offer(tuning, offer, f"{number}. " * numbered))
            parts += [label(_in_a_line(offer.outcome))] * numbered
        basis = self._planning.basis
        if numbered:  # a column for each would not fit
            basis = f"Before: {_in_a_line(tuning.current)} {basis}"
        else:
            before, after = tuning.current.rows(), offered[0].outcome.rows()
            parts.append(table := Figures("Before and after"))
            table.show_rows(
                [["", "before", "promised"], *([n, before[n], after[n]] for n in before)]
            )
        return card("good", label(title, "title"), *parts, label(basis, "muted"), spacing=7)

    def _offer(self, tuning: Tuning, offer: Offer, number: str) -> QWidget:
        name = offer.title or "Recommended"
        apply = button(
            "Apply" if offer.title else "Try fix" if self._session.on_tape else "Apply fix",
            "Set the controls, and measure the result. Undo takes it back.",
            partial(self._planning.apply, offer),
            primary=True,
        )
        if offer.title:
            apply.setAccessibleName(f"Apply: {name}")
        code = button("Code", "These settings as code.", partial(self._show_code, tuning, offer))
        code.setAccessibleName(f"Code: {name}")
        # A game with a loop of its own gets a patch instead, once the plan has been tried on it.
        buttons = [apply] if self._planning.can_apply(offer) else []
        buttons += [] if buttons and self._session.source.game.loop_site else [code]
        text = label(offer.text, "muted" if offer.title else "")
        if not (number or offer.title):
            return boxed(column(text, row(*buttons, None)))
        head = row(title := label(number + name, "title"), *buttons, spacing=4)
        head.setStretchFactor(title, 1)
        return boxed(column(head, text, spacing=2))

    def _show_code(self, tuning: Tuning, offer: Offer) -> None:
        code = (
            tuning.snippet
            if offer.cap
            else loop_requests.code_for(self._session, offer.outcome.loop)
        )
        show_code(self.window(), offer.title or "The plan", offer.text, code)

    def _trial(self, trial: Trial) -> QWidget:
        session, promises = self._session, trial.promises
        rows = [[name, said, WAITING] for name, said in trial.offer.outcome.rows().items()]
        level, title = "info", "Applied. Replaying…"
        if promises is not None:
            rows = [[p.figure, p.promised, p.achieved + ("" if p.kept else " ✗")] for p in promises]
            kept = all(each.kept for each in promises)
            level, title = (
                ("good", "It did as promised")
                if kept
                else ("warning", "It did worse than promised")
            )
        elif session.live:
            title = f"Applied. Measuring for {(SETTLING + MEASURING) / 1000:g} s…"
        table = Figures("Promised and achieved")
        table.show_rows([["", "promised", "achieved" if session.live else "replayed"], *rows])
        keep = button("Keep", "Keep these settings, and close this.", self._planning.end_trial)
        undo = button(
            "Undo", "Go back to the settings before.", session.undo, primary=level == "warning"
        )
        code = button("Code", "Keep these settings in the game's own code.", self._show_game_code)
        code.setAccessibleName("Code: as applied")
        return card(level, label(title, "title"), table, row(keep, undo, code, None, spacing=4))
