"""A line above the plots that says what was measured, and what was worked out."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from loopscope_app.model.session import Session
from loopscope_app.ui.widgets.parts import Tag, label, row


class Caption(QWidget):
    """It is part of an exported picture, so that a what-if is never shown without its mark."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tag, self.text = Tag(), label(role="muted")
        self.setLayout(layout := row(self.tag, self.text, spacing=7))
        layout.setAlignment(self.tag, Qt.AlignmentFlag.AlignTop)
        layout.setStretchFactor(self.text, 1)
        layout.setContentsMargins(8, 5, 8, 0)
        for signal in (session.updated, session.view.moved):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session, source = self._session, self._session.source
        if session.trace.what_if:
            self.tag.say("WHAT-IF", "buffer")
        elif session.live and source.state == "running":
            self.tag.say("LIVE", "updates")
        else:
            self.tag.say("PLAYED" if session.trace.mode == "played" else "MEASURED", "used")
        text = self._words()
        if len(runs := session.runs) > 1:
            titles = (f"{letter}: {run.title}" for letter, run in zip("ABCD", runs, strict=False))
            text += "\n" + "  ·  ".join(titles)
        self.text.setText(text)

    def _words(self) -> str:
        session, source = self._session, self._session.source
        if session.live and source.state == "paused":
            return "Paused. Click a frame or step with ← →. L goes back to live."
        if session.live and source.state == "stopped":
            return "Stopped. Space starts a new run."
        if session.live and not session.view.live:
            return "The view is frozen while the loop goes on. L goes back to live."
        if session.previewing:
            return "A preview. The whole tape is being played."
        text = source.caption.removeprefix("What-if: ")  # the tag says so
        return text[:1].upper() + text[1:]
