"""A card for each device that the game was played on."""

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from loopscope.check.result import CheckResult, DeviceRun
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import boxed, card, column, label, refill, row

MOST_IN_A_ROW = 5
LEVELS = {"same": "good", "differs": "error", "unknown": "warning"}
_COLOURS = ("text", "used", "buffer", "speed", "updates", "error")


def colour_of(result: CheckResult, device: str) -> str:
    """One colour for a device in its card, its picture and its curve. The reference is plain."""
    index = [run.device for run in result.runs].index(device)
    return _COLOURS[0] if index == 0 else _COLOURS[1 + (index - 1) % (len(_COLOURS) - 1)]


class DeviceCards(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Devices")
        self._rows = column(spacing=8)
        self.setLayout(self._rows)

    def show_result(self, result: CheckResult) -> None:
        cards = [_card(result, run) for run in result.runs]
        starts = range(0, len(cards), MOST_IN_A_ROW)
        rows = [boxed(row(*cards[start : start + MOST_IN_A_ROW], spacing=8)) for start in starts]
        refill(self._rows, rows)


def _card(result: CheckResult, run: DeviceRun) -> QFrame:
    reference = run is result.runs[0]
    name = label(run.device, "title", wrap=False)
    name.setStyleSheet(f"color: {theme.now.colour(colour_of(result, run.device)).name()}")
    name.setMinimumWidth(1)
    verdict = "reference" if reference else run.verdict
    # A game can differ in more than its pace, so a speed is given only where one was found.
    word = "" if reference else verdict
    figure = label(word if run.speed is None else f"{run.speed:.2f}×", "headline", wrap=False)
    fps = f"{run.fps:.0f} fps"
    detail = label(
        fps if run.speed is None or reference else f"{verdict}, at {fps}", "muted", wrap=False
    )
    detail.setMinimumWidth(1)
    parts = row(column(name, detail, spacing=1), None, figure)
    made = card("plain" if reference else LEVELS[run.verdict], parts)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # all one width
    made.setAccessibleName(f"{run.device}: {verdict}")
    return made
