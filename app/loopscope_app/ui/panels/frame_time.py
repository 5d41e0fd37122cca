"""Where one frame's time went, and why it was long."""

from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from loopscope import Trace
from loopscope.charts.lanes import lanes_for
from loopscope.tapes.events import PLACELESS_CAUSES, TapeEvent
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import card, column, describe, label, refill
from loopscope_app.ui.widgets.source_lines import SourceLines, find_source

MOST_CAUSES, DEEPEST = 3, 8
ROUNDING = 0.025  # ms that four figures of two decimals can be out by
_KINDS = {
    "code": "The game's own code",
    "gc": "A garbage collection",
    "blocked": "A blocking call",
    "thread": "Another thread",
    "machine": "A busy machine",
    "device": "The imposed device",
}


class TimeBars(QWidget):
    """A bar for the frame, and one for each part of it that was measured, on one scale."""

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Time spent", "What this frame's time went on.")
        self.parts: list[tuple[str, str, float]] = []
        """The name, colour and length of each."""

    def show_frame(self, trace: Trace, frame: int) -> None:
        lane = lanes_for(trace).get("work")
        series = lane.series[::-1] if lane else ()
        self.parts = [(s.label, s.quantity, float(s.of(trace)[frame])) for s in series]
        self.setVisible(bool(self.parts))
        whole = round(float(trace.raw_delta[frame]), 2)
        if lane and lane.stacked:
            self._add_up_to(whole)
        self.parts.insert(0, ("frame", "used", whole))
        self.setFixedHeight(theme.em(1.6) * len(self.parts))
        self.update()

    def _add_up_to(self, whole: float) -> None:
        """What rounding leaves over goes to the largest part, and anything more is named."""
        self.parts = [(name, colour, round(length, 2)) for name, colour, length in self.parts]
        rest = round(whole - sum(length for _, _, length in self.parts), 2)
        if abs(rest) > ROUNDING:
            self.parts.append(("other", "scenery", rest))
        else:
            name, colour, length = largest = max(self.parts, key=lambda part: part[2])
            self.parts[self.parts.index(largest)] = name, colour, length + rest

    def paintEvent(self, event: QPaintEvent) -> None:
        left, right, height = theme.em(4.4), theme.em(5.6), theme.em(1.6)
        scale = (self.width() - left - right) / (max((p[2] for p in self.parts), default=0) or 1)
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            for index, (name, colour, length) in enumerate(self.parts):
                box = QRectF(0, index * height, self.width(), height)
                bar = QRectF(left, box.top() + 3, max(length * scale, 1), height - 6)
                painter.fillRect(bar, theme.now.colour(colour))
                painter.setPen(theme.now.colour("muted"))
                painter.drawText(box, middle, name)
                painter.setPen(theme.now.colour("text"))
                painter.drawText(box, middle | Qt.AlignmentFlag.AlignRight, f"{length:.2f} ms")


class Causes(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._cards = column(spacing=8)
        self.setLayout(self._cards)
        self._shown: object = None

    def show_frame(self, trace: Trace, frame: int, folder: Path | None) -> None:
        events = [
            each for each in trace.tape.events if each.kind == "cause" and each.frame == frame
        ]
        events.sort(key=lambda event: -event.number("ms"))
        if frame == len(trace) - 1:
            events[:0] = [each for each in trace.tape.track("hang") if each.frame >= frame][-1:]
        self.setVisible(bool(events))
        if (events, folder) != self._shown:
            self._shown = events, folder
            refill(self._cards, [_card(event, folder) for event in events[:MOST_CAUSES]])


def _card(event: TapeEvent, folder: Path | None) -> QWidget:
    kind, function = event.word("kind") or "code", event.word("function")
    what = "Then it hung" if event.kind == "hang" else _KINDS.get(kind, kind)
    parts: list[QWidget] = [label(f"{what}: {event.number('ms'):,.0f} ms", "title")]
    if kind not in PLACELESS_CAUSES and (file := event.word("file")):
        near = "At or just before" if event.data.get("approximate") else "In"
        source = SourceLines()
        parts += [label(f"{near} {function or 'this line'}"), source]
        if callers := _callers(event):
            parts.append(label("\n".join(callers), "muted"))
        made = card("warning", *parts)
        source.show_line(file, int(event.number("line")) or None, find_source(folder, file))
        return made
    return card("warning", *parts)


def _callers(event: TapeEvent) -> list[str]:
    stack = event.data.get("stack")
    places = [each for each in stack if isinstance(each, dict)] if isinstance(stack, list) else []
    callers = (TapeEvent(0, "", data=place) for place in places[1 : DEEPEST + 1])
    return [
        f"called by {each.word('function')}, {each.word('file')}:{each.number('line'):.0f}"
        for each in callers
    ]
