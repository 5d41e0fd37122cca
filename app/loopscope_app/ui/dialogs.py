"""The small dialogs that actions open."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from loopscope.analysis.advice import code_for_cap
from loopscope_app.model import loop_requests
from loopscope_app.model.session import Session
from loopscope_app.ui.plots.gestures import HELP
from loopscope_app.ui.widgets.parts import title_of
from loopscope_app.ui.widgets.snippet import show_code


def _frame_cap(session: Session) -> float | None:
    """That of a running game whose only setting it is."""
    game = session.source.game
    cap = game.values.get("frame_cap") if session.steering and not game.policy else None
    return float(cap) if cap else None


def has_loop_code(session: Session) -> bool:
    return bool(_frame_cap(session) or session.loop)


def show_loop_code(parent: QWidget, session: Session) -> None:
    if (tape := session.source.tape) and (cap := _frame_cap(session)):
        advice = "A slider moves only the running game. This keeps its frame cap."
        show_code(parent, "The frame cap", advice, code_for_cap(cap, tape))
    elif loop := session.loop:
        advice = f"{loop.policy.summary} Checked against: {loop.policy.checked}."
        show_code(
            parent, f"Settings for {loop.name}", advice, loop_requests.present_code(session, loop)
        )


def show_shortcuts(parent: QWidget, by_key: Mapping[str, QAction]) -> None:
    lines = (f"{key:<16}{title_of(action)}" for key, action in by_key.items())
    show_code(parent, "Shortcuts", f"On the plots: {HELP}", "\n".join(lines), coloured=False)


def show_recorder(parent: QWidget) -> None:
    from loopscope.hosts.browser import snippet

    script = snippet()
    advice = "Paste this into the console of a page. The comment at its top says how to use it."
    show_code(parent, "Browser recorder", advice, script)


def ask_for_lesson(parent: QWidget, go_to: Callable[[str], object]) -> None:
    file, _ = QFileDialog.getOpenFileName(parent, "Open a lesson", "", "Lessons (*.md)")
    if file:
        go_to(file)


def ask_to_mark(parent: QWidget, session: Session) -> None:
    """Add a marker at the cursor or the newest frame, or edit the one that is there."""
    source, frame = session.source, session.frame_to_mark
    prompt = f"Marker on frame {frame:,} (empty to remove it):"
    old = source.annotations.marker_on(frame)
    text, given = QInputDialog.getText(parent, "Marker", prompt, text=old or "here")
    if given and source is session.source:
        session.annotate(source.annotations.marked(frame, text))
