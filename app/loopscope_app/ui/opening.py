"""Opening files, pasted logs and recordings, off the GUI thread."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from loopscope import LoopscopeError, Tape, load
from loopscope.errors import AmbiguousFileError
from loopscope.formats.loading import built_in_tapes, load_text
from loopscope.progress import Progress
from loopscope_app.jobs import Job
from loopscope_app.loop_process import recordings
from loopscope_app.loop_process.recordings import Recording
from loopscope_app.model.recordings.entries import Entry
from loopscope_app.model.recordings.on_screen import controls_of
from loopscope_app.model.session import Session
from loopscope_app.sources.backup import Backup
from loopscope_app.sources.setup import MOST_COMPARISONS, Comparison
from loopscope_app.ui.preferences import Preferences

_READABLE = "Tapes and captures (*.tape *.json *.csv *.txt *.tsv *.log *.gz);;All files (*)"


class Opening(QObject):
    def __init__(self, parent: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(parent)
        self._parent, self._session, self.preferences = parent, session, preferences
        self._notices = session.notices
        self._job = Job(self._refuse, doing="Opening")
        self._retry: Callable[..., object] = self.open
        """Reads the latest input again, with more choices made."""
        self._reread: Callable[..., object] = self.open
        """The same, for the input that is on screen."""
        session.opened.connect(self._job.cancel)

    def ask_to_open(self, *, compare: bool = False) -> None:
        folder = self.preferences.recent_folder()
        files, _ = QFileDialog.getOpenFileNames(self._parent, "Open", folder, _READABLE)
        if files:
            self.open(files, compare=compare)

    def open(self, files: Sequence[str], *, compare: bool = False, **choices: str) -> None:
        if self._few_enough(files):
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
        self._show(list(tapes.values()), next(iter(tapes)), **setup)
        self._remember(tapes)

    def choose_stream(self, stream: str) -> None:
        self._reread(stream=stream)

    def open_listed(self, entries: Sequence[Entry]) -> None:
        """Show the first, compared with the others."""
        first, *others = entries
        if first.recording is None and not others:
            self.open([str(first.path)])  # which can ask how to read it
        elif self._few_enough(entries):
            self._open_recording(first.recording or first, others)

    def compare_listed(self, entries: Sequence[Entry], *, alone: bool) -> None:
        """Add them to what is on screen and, if `alone`, take out the runs compared so far."""
        if alone:
            self._session.revise(comparisons=())
        self._job.start(
            lambda progress: _comparisons(entry.read(progress) for entry in entries),
            lambda added: self._session.compare(*added),
        )

    def _open_recording(self, main: Recording | Entry, others: Sequence[Entry] = ()) -> None:
        def read(progress: Progress) -> tuple[Tape, list[Tape]]:
            first = main.recorded(progress) if isinstance(main, Recording) else main.read(progress)
            return first, [entry.read(progress) for entry in others]

        def show(tapes: tuple[Tape, list[Tape]]) -> None:
            first, compared = tapes
            if isinstance(main, Entry):
                self._show([first, *compared], str(main.path))
            elif self._show([main.annotated(first), *compared], "") and not main.in_use:
                # What the user types goes straight to the recording, unless another window has it.
                self._session.source.backup = backup = Backup(self._notices, main, first)
                backup.settle()
                self._notices.withdraw("recovery")

        self._job.start(read, show)

    def offer_recovery(self) -> None:
        if recording := recordings.interrupted():
            text = "A run was cut short. Its recording is safe."
            actions = {"Open it": partial(self._open_recording, recording)}
            self._notices.post("recovery", text, actions, dismissed=recording.settle)

    def _show(self, tapes: Sequence[Tape], file: str, **setup: object) -> bool:
        first, *others = tapes
        setup = controls_of(first) | {"comparisons": _comparisons(others)} | setup
        if shown := self._session.show_tape(first, file, **setup):
            self._reread = partial(self.open, [file])
        return shown

    def _compare(self, tapes: dict[str, Tape]) -> None:
        self._session.compare(*_comparisons(tapes.values()))
        self._remember(tapes)

    def _remember(self, files: Iterable[str]) -> None:
        for path in map(Path, files):
            if path.exists() and path not in built_in_tapes().values():
                self.preferences.remember_file(str(path.resolve()))

    def _few_enough(self, runs: Sequence[object]) -> bool:
        if too_many := len(runs) > MOST_COMPARISONS + 1:
            self._notices.post("error", "Up to four runs can be compared.", level="error")
        return not too_many

    def _refuse(self, error: LoopscopeError) -> None:
        if isinstance(error, AmbiguousFileError):
            answers = {each: partial(self._retry, **{error.option: each}) for each in error.choices}
            question = str(error).rpartition(":")[0]
            self._notices.post("question", f"{question}. Which {error.option} is it?", answers)
        else:
            self._notices.refuse(error)


def _comparisons(tapes: Iterable[Tape]) -> tuple[Comparison, ...]:
    return tuple(Comparison(tape.name, tape=tape) for tape in tapes)
