"""The frame under the cursor: its arithmetic in words and as a diagram."""

from html import escape

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from loopscope.analysis.explain import Explanation, explain
from loopscope.charts.scale import clock
from loopscope_app.model.session import Session
from loopscope_app.ui import theme
from loopscope_app.ui.panels.breakpoints import BreakpointsPanel
from loopscope_app.ui.panels.frame_time import Causes, TimeBars
from loopscope_app.ui.widgets.parts import column, describe, label
from loopscope_app.ui.widgets.strokes import hairline

MOST_BLOCKS = 60


class Diagram(QWidget):
    """Bars on one scale of milliseconds: what came, what was used, and how it was spent."""

    def __init__(self) -> None:
        super().__init__()
        describe(
            self, "Frame diagram", "All bars share one scale. The dashed line is the threshold."
        )
        self.explanation: Explanation | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.explanation:
            return
        frame, filled = self.explanation.frame, max(self.explanation.buffer_before, 0)
        added = min(frame.frame_delta, filled)
        blocks = min(frame.updates, MOST_BLOCKS)
        spent = [(frame.simulated / blocks, "updates") for _ in range(blocks)]
        rows = {
            "arrived": [(frame.raw_delta - frame.lost_long, "raw"), (frame.lost_long, "lost")],
            "used": [(frame.frame_delta, "used")],
            "buffer": [(filled - added, "buffer"), (added, "used"), (frame.lost_clamp, "lost")],
            "spent": [*spent, (frame.time_buffer, "buffer"), (frame.lost_cap, "lost")],
        }
        longest = max(frame.threshold, *(sum(max(n, 0) for n, _ in row) for row in rows.values()))
        left, height = theme.em(4.4), self.height() / len(rows)
        scale = (self.width() - left - 2) / (longest or 1)
        with QPainter(self) as painter:
            painter.setFont(theme.font(0.85))
            for index, (name, parts) in enumerate(rows.items()):
                box = QRectF(0, index * height + 2, left, height - 4)
                painter.setPen(theme.now.colour("muted"))
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, name)
                for length, colour in (part for part in parts if part[0] > 1e-6):
                    box = QRectF(box.right(), box.top(), length * scale, box.height())
                    painter.fillRect(
                        box.adjusted(0, 0, -(box.width() > 2), 0), theme.now.colour(colour)
                    )
            if frame.threshold:
                x = left + frame.threshold * scale
                painter.setPen(hairline(theme.now.colour("text"), dashed=True))
                painter.drawLine(QLineF(x, 2 * height, x, 3 * height + 2))


class FramePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.title, self.steps, self._diagram = label(role="title"), label(), Diagram()
        self.steps.setTextFormat(Qt.TextFormat.RichText)
        self.time_spent, self._causes = TimeBars(), Causes()
        parts = (
            self.title,
            self.time_spent,
            self._causes,
            self._diagram,
            self.steps,
            None,
            BreakpointsPanel(session),
        )
        self.setLayout(column(*parts, margin=9, spacing=8))
        self._shown: object = self
        for signal in (session.updated, session.view.pointed, theme.changes().changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        trace, frame = self._session.trace, self._session.frame
        showing = None if frame is None else (trace, frame, theme.now)
        if not self.isVisible() or showing == self._shown:
            return
        self._shown = showing
        self._diagram.setVisible(frame is not None and trace.has_buffer)
        if frame is None:
            self.time_spent.hide()
            self._causes.hide()
            self.steps.show()
            self.title.setText("No frame is under the cursor")
            self.steps.setText("Click the plots, or pause, to look into one frame.")
            return
        self.time_spent.show_frame(trace, frame)
        self._causes.show_frame(trace, frame, self._session.source.folder)
        self._diagram.explanation = explanation = explain(trace, frame)
        self._diagram.setFixedHeight(theme.em(5.6))
        self._diagram.update()
        number, time = trace.tape.first_frame + frame, clock(trace.tape.edges[frame], 3)
        mark = " (what-if)" if trace.what_if else ""
        self.title.setText(f"Frame {number:,}, at {time}{mark}")
        self.steps.setVisible(len(explanation.steps) > 1 or self.time_spent.isHidden())
        steps = [(theme.now.colour(q or "text").name(), text) for q, text in explanation.steps]
        lines = [f'<span style="color:{colour}">{escape(text)}</span>' for colour, text in steps]
        self.steps.setText(f'<p style="line-height:135%">{"<br>→ ".join(lines)}</p>')
