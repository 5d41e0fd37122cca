"""The status bar: the one set of figures that is always in view, and the progress of long work."""

from PySide6.QtWidgets import QSizePolicy, QStatusBar

from loopscope import Summary
from loopscope.analysis.metrics import ONE_PERCENT_LOW, duration
from loopscope.charts.scale import clock
from loopscope_app import jobs
from loopscope_app.model.analysis import Analysis
from loopscope_app.model.session import Session
from loopscope_app.timers import timer
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import boxed, button, describe, label, progress_bar, row

_FIGURES = {  # the width in ems, so that nothing shifts, and the help
    "span": (0.0, "What these figures cover. Findings and Stats cover the same."),
    "fps": (6.0, "Frames drawn each second."),
    "low": (9.0, f"It is {ONE_PERCENT_LOW}."),
    "longest": (12.0, "The longest time between two frames."),
    "dropped": (7.0, "Frames that never reached the screen."),
    "updates": (8.2, "Updates run each second."),
    "speed": (8.0, "Game time ÷ wall time. 1.00 is right."),
    "lost": (6.4, "Wall time that will never be simulated."),
}
_ROLES = {"span": "muted", "fps": "title", "speed": "title"}


def headline(summary: Summary) -> dict[str, str]:
    texts = {
        "fps": f"{summary.fps:.1f} fps",
        "low": f"1% low {summary.one_percent_low_fps:.1f} fps",
        "longest": f"longest freeze {duration(summary.delta_ms.max)}",
    }
    if summary.dropped_frames:
        texts["dropped"] = f"{summary.dropped_frames:,} dropped"
    if summary.speed is not None:
        texts["updates"] = f"{summary.updates_per_second:.0f} updates/s"
        texts["speed"] = f"speed {summary.speed:.2f}×"
    if summary.lost_ms:
        texts["lost"] = f"lost {duration(summary.lost_ms.total)}"
    return texts


class StatusBar(QStatusBar):
    def __init__(self, session: Session, analysis: Analysis) -> None:
        super().__init__()
        self._session, self._analysis = session, analysis
        self.figures = {
            name: describe(label(role=_ROLES.get(name, ""), wrap=False), name, help)
            for name, (_, help) in _FIGURES.items()
        }
        figures = boxed(row(*self.figures.values(), None, margin=2, spacing=8))
        figures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(figures, 1)
        help = "How long the recording is, and where the cursor is."
        self.state = describe(label(role="muted", wrap=False), "state", help)
        self._doing, self._bar = label(role="muted", wrap=False), progress_bar()
        self._bar.setFixedWidth(120)
        self._cancel = button("Cancel", "Stop, and leave nothing half done.", self._cancel_work)
        self._work = boxed(row(self._doing, self._bar, self._cancel))
        self._work.hide()
        self.addPermanentWidget(self._work)
        self.addPermanentWidget(self.state)
        self.setSizeGripEnabled(False)
        self._was_busy = False
        timer(self, self.refresh, 250).start()  # any faster and the digits are a blur
        analysis.changed.connect(self._show_figures)

    def refresh(self) -> None:
        self._show_state()
        job = jobs.shown()
        busy = job is not None or (self._session.source.busy and not self._session.source.growing)
        self._work.setVisible(busy and self._was_busy)
        self._was_busy = busy
        self._doing.setText(job.doing if job else "Replaying")
        self._bar.setMaximum(100 if job and job.progress else 0)
        self._bar.setValue(round(100 * job.progress) if job else 0)
        self._cancel.setVisible(job is not None)

    def _cancel_work(self) -> None:
        if job := jobs.shown():
            job.cancel()

    def _show_figures(self) -> None:
        latest = self._analysis.figures
        known = latest is not None and len(latest.trace) > 0
        texts = {"span": f"{latest.scope}:", **headline(latest.summary)} if latest and known else {}
        for name, figure in self.figures.items():
            figure.setVisible(name in texts)
            figure.setMinimumWidth(theme.em(_FIGURES[name][0]))
            figure.setText(texts.get(name, ""))

    def _show_state(self) -> None:
        source, cursor = self._session.source, self._session.view.cursor
        place = "" if cursor is None else f"{clock(cursor, 2)} of"
        length = clock(source.trace.tape.start_time + source.trace.tape.duration, 1)
        self.state.setText(" ".join(filter(None, (source.activity, place, length))) + " ")
