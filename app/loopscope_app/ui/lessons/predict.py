"""The question, and then its answer beside what the student said."""

import random
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from loopscope_app.lessons.lesson import LessonStep
from loopscope_app.lessons.progress import Prediction
from loopscope_app.lessons.question import Option
from loopscope_app.ui.lessons.number_line import NumberLine
from loopscope_app.ui.lessons.step import Desk, StepPanel
from loopscope_app.ui.widgets.parts import button, card, label, row
from loopscope_app.ui.widgets.prose import Prose, plain

Answer = tuple[Option, float | None]
"""What was chosen, and the number if it was a guess."""


class PredictPanel(StepPanel):
    def __init__(
        self, desk: Desk, step: LessonStep, answered: Callable[[Answer | None], object]
    ) -> None:
        super().__init__(desk, step)
        self._answered, question = answered, desk.lesson.question
        self.options: dict[Option, QPushButton] = {}
        if question.guess:
            self.line = line = NumberLine(question.guess)
            send = button("That is my guess", "See what happens.", self._guess, primary=True)
            send.setEnabled(False)
            line.placed.connect(lambda: send.setEnabled(True))
            line.entered.connect(send.click)
            asking = [line, send]
        else:
            shuffled = random.sample(question.options, len(question.options))
            self.options = {each: self._option(n, each) for n, each in enumerate(shuffled, 1)}
            asking = list(self.options.values())
        self._first = asking[0]
        self.parts.addWidget(card("info", Prose(question.text), *asking))

    @property
    def done(self) -> bool:
        return self.desk.notebook.record.prediction is not None

    @property
    def next_click(self) -> tuple[str, Callable[[], object]]:
        return "show the answer", partial(self._answer, None)

    def first_control(self) -> QWidget:
        return self._first

    def _option(self, number: int, option: Option) -> QPushButton:
        """A button's own text cannot wrap."""
        made = button("", "", partial(self._answer, (option, None)))
        made.setAccessibleName(plain(option.text))
        words, digit = Prose(option.text), label(f"{number}.", "muted", wrap=False)
        for each in (words, digit):
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        made.setLayout(layout := row(digit, words, margin=6, spacing=8))
        layout.setStretchFactor(words, 1)
        made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        return made

    def _guess(self) -> None:
        self._answer((self.desk.lesson.question.guessed(self.line.number), self.line.number))

    def _answer(self, answer: Answer | None) -> None:
        text, right = (plain(answer[0].text), answer[0].right) if answer else ("", False)
        self.desk.notebook.predict(Prediction(plain(self.desk.lesson.question.text), text, right))
        self._answered(answer)


class AnswerPanel(StepPanel):
    def __init__(self, desk: Desk, step: LessonStep, answer: Answer | None) -> None:
        super().__init__(desk, step)
        question, (chosen, number) = desk.lesson.question, answer or (None, None)
        self.parts.addWidget(Prose(question.text))
        if question.guess:
            self.parts.addWidget(line := NumberLine(question.guess))
            line.reveal(number, question.result)
        if chosen and not chosen.right:
            self.parts.addWidget(_reply("warning", "✗ You said", chosen))
        verdict = "✓ Right" if chosen and chosen.right else "The answer"
        self.parts.addWidget(_reply("good", verdict, question.right))


def _reply(level: str, verdict: str, option: Option) -> QWidget:
    reply = [Prose(option.reply)] if option.reply else []
    return card(level, label(f"{verdict}: {plain(option.text)}", "title"), *reply)
