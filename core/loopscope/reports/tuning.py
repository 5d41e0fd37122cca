"""What the tuner found, for a terminal and for other programs."""

import textwrap
from collections.abc import Iterator

from loopscope.analysis.advice import has_own_loop
from loopscope.analysis.metrics import Score
from loopscope.analysis.outcomes import Outcome
from loopscope.analysis.tuning import Tuning
from loopscope.errors import printable
from loopscope.reports.data import encode
from loopscope.reports.text import WIDTH

_COLUMNS = {
    "frame rate": ("fps", "{:.1f}", " fps"),
    "speed": ("speed", "{:.3f}", "×"),
    "longest freeze": ("longest_ms", "{:.0f}", " ms"),
    "animation error": ("animation_error_ms", "{:.2f}", " ms"),
}


def tuning_text(tuning: Tuning) -> Iterator[str]:
    yield from _table(tuning.current, tuning.best)
    yield ""
    for text in (tuning.advice, *tuning.notes):
        yield textwrap.fill(printable(text), WIDTH)
    for choice in tuning.choices:
        figures = ", ".join(f"{name} {text}" for name, text in choice.outcome.rows().items())
        yield from ("", f"Choice: {choice.title.lower()}")
        for text in (figures, choice.effect):
            yield textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="  ")
    if tuning.changes or tuning.cap or not (has_own_loop(tuning.tape) or tuning.best.spirals):
        yield f"\n{tuning.snippet}"


def _table(current: Outcome, best: Outcome) -> Iterator[str]:
    rows = [["", *_COLUMNS]]
    rows += [_row(name, current.scores[name], score) for name, score in best.scores.items()]
    if len(best.scores) > 1:
        rows.append(_row("worst", current, best))
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, others)])


def _row(name: str, now: Score | Outcome, then: Score | Outcome) -> list[str]:
    cells = (
        f"{form.format(getattr(now, figure))} → {form.format(getattr(then, figure))}{unit}"
        for figure, form, unit in _COLUMNS.values()
    )
    return [printable(name), *cells]


def tuning_json(tuning: Tuning) -> bytes:
    choices = [
        {"title": title, "effect": effect, "policy": outcome.loop.name, **_outcome(outcome)}
        for title, outcome, effect in tuning.choices
    ]
    return encode(
        {
            "policy": tuning.best.loop.name,
            "current": _outcome(tuning.current),
            "best": _outcome(tuning.best),
            "changes": tuning.changes,
            "cap": tuning.cap,
            "advice": tuning.advice,
            "choices": choices,
            "notes": tuning.notes,
            "snippet": tuning.snippet,
        }
    )


def _outcome(outcome: Outcome) -> dict[str, object]:
    figures = ("speed", "fps", "longest_ms", "animation_error_ms", "work_ms", "spirals")
    return {
        "settings": outcome.loop.values,
        **{figure: getattr(outcome, figure) for figure in figures},
        "cases": {name: score._asdict() for name, score in outcome.scores.items()},
    }
