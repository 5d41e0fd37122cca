"""A picture of the plots, with what it takes to understand them written underneath."""

from collections.abc import Sequence

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from loopscope.reports import comparison
from loopscope.reports.report import LETTERS, Report
from loopscope.reports.words import without_backticks
from loopscope_app.ui.widgets.parts import boxed, column, label

LONGEST_NOTES = 1000


def caption(report: Report) -> list[str]:
    """What a picture must say in words, as its plots cannot."""
    runs, compared = report.in_order, len(report.runs) > 1
    lines = comparison.sentences(report) if compared else [without_backticks(runs[0].verdict)]
    for run in runs:
        letter = LETTERS[report.runs.index(run)]  # as the plots call it
        role = letter if run.label == letter else f"{run.label} ({letter})"
        which = f"{role}: {run.name}. " if compared else ""
        lines.append(f"{which}{run.notes[:LONGEST_NOTES]}")
    if compared:
        differing = comparison.setting_rows(report).items()
        lines.append("; ".join(f"{name}: {' → '.join(values)}" for name, values in differing))
    lines.append(" ".join(comparison.caveats(report)) if compared else report.scope)
    return [line for line in lines if line]


def captioned(plots: QPixmap, title: str, lines: Sequence[str]) -> QWidget:
    picture = QLabel()
    picture.setPixmap(plots)
    words = column(label(title, "large"), *map(label, lines), margin=8, spacing=3)
    sheet = boxed(column(picture, words, spacing=0))
    width = picture.sizeHint().width()
    sheet.setFixedSize(width, sheet.heightForWidth(width))
    return sheet
