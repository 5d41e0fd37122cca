"""Opening files, pasted logs and unsaved recordings, off the GUI thread."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from loopscope import LoopscopeError, Tape, load
from loopscope.errors import AmbiguousFileError
from loopscope.formats.loading import load_text
from loopscope_app.jobs import Job
from loopscope_app.loop_process import recordings
from loopscope_app.model.session import Session
from loopscope_app.sources.setup import MOST_COMPARISONS, Comparison
from loopscope_app.ui.preferences import Preferences

_READABLE = "Tapes and captures (*.tape *.json *.csv *.txt *.tsv *.log *.gz);;All files (*)"


class Opening(QObject):
    def __init__(self, parent: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(parent)
        self._parent, self._session, self._preferences = parent, session, preferences
        self._notices = session.notices
        self._job = Job(self._refuse, doing="Opening")
        self._retry: Callable[..., object] = self.open
        """Reads the latest input again, with more choices made."""
        self._reread: Callable[..., object] = self.open
        """The same, for the input that is on screen."""
        session.opened.connect(self._job.cancel)

    def recent_files(self) -> list[str]:
        return self._preferences.recent_files()

    def ask_to_open(self, *, compare: bool = False) -> None:
        folder = self._preferences.recent_folder()
        files, _ = QFileDialog.getOpenFileNames(self._parent, "Open", folder, _READABLE)
        if files:
            self.open(files, compare=compare)

    def open(self, files: Sequence[str], *, compare: bool = False, **choices: str) -> None:
        if len(files) > MOST_COMPARISONS + 1:
            self._notices.post("error", "Up to four files can be compared.", level="error")
        else:
            self._notices.withdraw("question")
            self._retry = partial(self.open, files, compare=compare, **choices)
            self._job.start(
                lambda progress: {f: load(f, progress=progress, **choices) for f in files},
                self._compare if compare else self.show,
            )

    def paste(self) -> None:
        """Read the clipboard: files that were copied, or else a log."""
        clipboard = QApplication.clipboard()
        held = clipboard.mimeData()
        if files := [url.toLocalFile() for url in held.urls() if url.isLocalFile()] if held else []:
            self.open(files)
        elif clipboard.text().strip():
            self.read_text(clipboard.text())
        else:
            self._notices.post("error", "There is nothing to paste: copy a log of frame times.")

    def read_text(self, text: str, **choices: str) -> None:
        def show(tape: Tape) -> None:
            if self._session.show_tape(tape):
                self._reread = partial(self.read_text, text)

        self._notices.withdraw("question")
        self._retry = partial(self.read_text, text, **choices)
        self._job.start(lambda progress: load_text(text, progress=progress, **choices), show)

    def show(self, tapes: dict[str, Tape], **setup: object) -> None:
        (file, first), *others = tapes.items()
        comparisons = tuple(Comparison(tape.name, tape=tape) for _, tape in others)
        if self._session.show_tape(first, file, comparisons=comparisons, **setup):
            self._reread = partial(self.open, [file])
        for each in tapes:
            if Path(each).exists():
                self._preferences.remember_file(str(Path(each).resolve()))

    def choose_stream(self, stream: str) -> None:
        self._reread(stream=stream)

    def recover(self, recording: recordings.Recording) -> None:
        def show(tape: Tape) -> None:
            self._notices.dismiss("recovery")
            self._session.show_tape(tape)

        self._job.start(recording.read, show)

    def offer_recovery(self) -> None:
        if recording := recordings.interrupted():
            text = "A run was cut short. Its recording is safe."
            actions = {"Open it": partial(self.recover, recording)}
            self._notices.post("recovery", text, actions, dismissed=recording.settle)

    def _compare(self, tapes: dict[str, Tape]) -> None:
        self._session.compare(*(Comparison(tape.name, tape=tape) for tape in tapes.values()))

    def _refuse(self, error: LoopscopeError) -> None:
        if isinstance(error, AmbiguousFileError):
            answers = {each: partial(self._retry, **{error.option: each}) for each in error.choices}
            question = str(error).rpartition(":")[0]
            self._notices.post("question", f"{question}. Which {error.option} is it?", answers)
        else:
            self._notices.refuse(error)
