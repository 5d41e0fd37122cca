"""The lines at fault, the lines that were not checked, and what has been fixed."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QWidget

from loopscope.check import wording
from loopscope.check.result import CheckFinding, CheckResult
from loopscope.errors import printable
from loopscope.reports.check_text import places_text, unchecked_text
from loopscope.source.model import Place
from loopscope_app.lessons import course
from loopscope_app.model.checking import Checking
from loopscope_app.ui.widgets.parts import Choice, Part, button, card, column, label, refill, row
from loopscope_app.ui.widgets.snippet import Code
from loopscope_app.ui.widgets.source_lines import SourceLines

CODE_SCALE = 1.1  # the line at fault is what the page is for
MOST_LINES = 8  # before a list of them scrolls
MOST_NAMED = 8  # variables in one sentence


class Faults(QWidget):
    def __init__(self, checking: Checking, learn: Callable[[str], object]) -> None:
        super().__init__()
        self._checking, self._learn = checking, learn
        self._cards = column(spacing=8)
        self.setLayout(column(self._cards, None))

    def show_result(self, result: CheckResult) -> None:
        cards = [_fixed(finding) for finding in self._checking.fixed]
        if result.next_step:
            here = (
                " In this window, Change… takes the keys." if "--press" in result.next_step else ""
            )
            step = label(result.next_step + here)
            cards.append(card("warning", label("What to do", "title"), step))
        if len(result.findings) > 1:
            cards.append(self._chooser(result))
        if finding := self._checking.finding:
            cards.append(_in_full(finding, self._learn))
        elif result.verdict == "same" and not (cards or result.unchecked):
            limits = (
                "A check sees only what was played. To reach more of the game, change the keys."
            )
            cards.append(card("good", label("Nothing to fix", "title"), label(limits)))
        if result.unchecked:
            title = label(unchecked_text(result), "title")
            cards.append(card("plain", title, _places(result.unchecked, "Unchecked lines")))
        refill(self._cards, cards)

    def _chooser(self, result: CheckResult) -> QFrame:
        choice = Choice(
            "fault", "Which finding is shown.", lambda key: self._checking.choose(int(key))
        )
        offers = [
            (str(index), f"{index + 1}. {_place(each)}: {each.message}", each.message)
            for index, each in enumerate(result.findings)
        ]
        choice.offer(offers, str(self._checking.chosen))
        count = len(offers)
        following = partial(self._checking.choose, (self._checking.chosen + 1) % count)
        parts = row(
            label(f"{count} findings", "title", wrap=False),
            choice,
            button("Next", "Show the next finding.", following),
        )
        parts.setStretchFactor(choice, 1)
        return card("plain", parts)


def _place(finding: CheckFinding) -> str:
    if not finding.lines:
        return finding.variable or "The game"
    more = f" and {len(finding.lines) - 1} more" if len(finding.lines) > 1 else ""
    return wording.where(finding.lines[0]) + more


def _places(places: Sequence[Place], name: str) -> Code:
    lines = (printable(line.strip()) for line in places_text(places, len(places)))
    code = Code("\n".join(lines), most_lines=MOST_LINES)
    code.setAccessibleName(name)
    return code


def _in_full(finding: CheckFinding, learn: Callable[[str], object]) -> QFrame:
    path = Path(finding.path) if finding.path else None
    is_note = finding.severity == "note"
    source = SourceLines(around=2, scale=CODE_SCALE) if len(finding.lines) < 2 else None
    parts: list[Part] = [
        label(f"A note: {finding.message}" if is_note else finding.message, "title"),
        source or _places(finding.lines, "Faulty lines"),
    ]
    if finding.explanation:
        parts.append(label(finding.explanation))
    buttons = []
    if path:
        # Its folder, since opening a script may run it.
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.parent))
        buttons.append(button("Show folder", f"Open {path.parent}.", show))
    if finding.lesson and finding.lesson in course.files():
        buttons.append(button("Why?", "Take the lesson on this.", partial(learn, finding.lesson)))
    if finding.consequences:
        parts.append(label(f"It also changes {listed(finding.consequences)}.", "muted"))
    made = card("info" if is_note else finding.severity, *parts, row(*buttons, None), spacing=7)
    if source:
        source.show_line(finding.file, finding.line, path, finding.source)
    return made


def _fixed(finding: CheckFinding) -> QFrame:
    title = label(f"✓ Fixed: {_place(finding)}", "title")
    return card("good", title, label(f"No longer so: {finding.message}", "muted"))


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
