"""Saving and exporting, off the GUI thread.

Two rules keep the user's work safe. A source is left only once what was typed about it is on disk
with its recording, or has been discarded. And a what-if never takes the place of a recording.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QBuffer, QCoreApplication, QEventLoop, QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from loopscope import FileError, LoopscopeError, Tape, examine, load, save
from loopscope.errors import AmbiguousFileError
from loopscope.files import write_atomically
from loopscope.formats.saving import describe_dropped
from loopscope.progress import Progress
from loopscope.replay.playing import excerpt
from loopscope.reports.markdown import report_markdown
from loopscope.reports.page import page_of
from loopscope.reports.report import Report, ReportedRun
from loopscope_app.jobs import Job
from loopscope_app.loop_process.recordings import Recording
from loopscope_app.model.recordings import on_screen
from loopscope_app.model.recordings.entries import Entry
from loopscope_app.model.session import Session
from loopscope_app.ui.preferences import Preferences
from loopscope_app.ui.recordings import picture

Result = TypeVar("Result")

LONGEST_STEM = 60
_TAPES = {"Tape (*.tape)": "tape", "Frame tape (*.json)": "json", "Table (*.csv)": "csv"}


def write_picture(widget: QWidget, path: Path) -> None:
    buffer = QBuffer()
    widget.grab().save(buffer, "PNG")
    write_atomically(path, [bytes(buffer.data().data())], overwrite=True)


class Saving(QObject):
    def __init__(
        self, parent: QWidget, plots: QWidget, session: Session, preferences: Preferences
    ) -> None:
        super().__init__(parent)
        self._parent, self._plots = parent, plots
        self._session, self._notices, self._preferences = session, session.notices, preferences
        self._jobs: list[Job] = []
        session.may_leave = self._may_leave

    def ask_to_save(self) -> bool:
        """The recording, whatever is on screen. Returns whether a place was chosen."""
        if path := self._ask_where("Save the recording", _TAPES, self._named()):
            self.save(path)
        return path is not None

    def ask_to_save_what_if(self) -> None:
        if path := self._ask_where("Save the what-if", _TAPES, self._named("what-if")):
            self.save_shown(path, selection=False)

    def ask_to_save_selection(self) -> None:
        kind = "what-if-selection" if self._session.source.original else "selection"
        if path := self._ask_where("Save the selection", _TAPES, self._named(kind)):
            self.save_shown(path, selection=True)

    def ask_to_save_listed(self, entry: Entry, name: str) -> None:
        if path := self._ask_where("Export the tape", _TAPES, name):
            self._write(path, lambda progress: _write_tape(entry.read(progress), path, progress))

    def keep_selection(self) -> None:
        """Put the selected frames in the list of recordings, as one that is kept."""
        shown, name = self._shown(selection=True), f"{self._session.source.title} (selection)"
        self._start(
            lambda progress: Recording.holding(replace(shown(), name=name), progress),
            lambda _: self._notices.post("saved", f"“{name}” is kept, under Recordings."),
        )

    def ask_to_report(self, entries: Sequence[Entry] = (), name: str = "") -> None:
        """On some recordings or, with none, on what is on screen."""
        report = self._report(entries)
        compared = len(entries or self._session.source.runs) > 1
        kind = "what-if" if self._session.source.original and not entries else ""
        name = f"{name or self._named()} {'compared' if compared else kind}"
        self.ask_to_export(lambda progress: page_of(report(progress)), name)

    def copy_markdown(self, entries: Sequence[Entry] = ()) -> None:
        def copy(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._notices.post("saved", "The report is on the clipboard, as Markdown.")

        report = self._report(entries)
        self._start(lambda progress: report_markdown(report(progress)), copy)

    def ask_to_export(self, page: Callable[[Progress], bytes], name: str) -> None:
        def write(path: Path, progress: Progress) -> str:
            write_atomically(path, [page(progress)], overwrite=True)
            return ""

        if path := self._ask_where("Export a report", {"Web page (*.html)": "html"}, name):
            self._write(path, partial(write, path))

    def ask_to_picture(self) -> None:
        # The dialog gives a live run time to move on, so the picture is taken first.
        plots, report = self._plots.grab(), on_screen.report(self._session)

        def write(path: Path, lines: list[str]) -> None:
            try:
                write_picture(picture.captioned(plots, report.title, lines), path)
                self._notices.post("saved", f"Saved {path}")
            except LoopscopeError as error:
                self._notices.refuse(error)

        if path := self._ask_where("Export a picture", {"Picture (*.png)": "png"}, self._named()):
            self._start(lambda _: picture.caption(report), partial(write, path))

    def save(self, path: Path) -> None:
        source = self._session.source
        recording, annotations = source.recording(), source.annotations
        aside = "The what-if on screen is not in it: Export has “What-if as a tape”."
        remarks = [aside] if source.original else []

        def write(progress: Progress) -> str:
            tape = recording(progress)
            if tape.first_frame:
                remarks.append(f"Its first {tape.first_frame:,} frames had been pruned.")
            return " ".join([_write_tape(tape, path, progress), *remarks])

        def done() -> None:
            if path.suffix.lower() == ".tape":
                source.stored = annotations
            self._preferences.remember_file(str(path))

        self._write(path, write, done)

    def save_shown(self, path: Path, *, selection: bool) -> None:
        """The what-if on screen, or the selected part of whatever is."""
        shown = self._shown(selection=selection)
        remember = partial(self._preferences.remember_file, str(path))
        self._write(path, lambda progress: _write_tape(shown(), path, progress), remember)

    def _report(self, entries: Sequence[Entry]) -> Callable[[Progress], Report]:
        if entries:
            return lambda progress: Report.of(
                [ReportedRun.of(examine(entry.read(progress))) for entry in entries]
            )
        report = on_screen.report(self._session)
        return lambda _: report

    def _shown(self, *, selection: bool) -> Callable[[], Tape]:
        session, source, trace = self._session, self._session.source, self._session.whole
        rows = session.selected_rows() if selection else (0, len(trace))
        annotations = source.annotations_on(trace)
        annotations = annotations.described(source.title, annotations.description)
        # As it was recorded, a tape does not say which loop the user took it to have.
        recorded = source.tape if trace.mode == "observed" else None
        return lambda: excerpt(annotations.applied(recorded or trace.to_tape()), *rows)

    def _may_leave(self) -> bool:
        source, buttons = self._session.source, QMessageBox.StandardButton
        while source.unsaved:
            answer = QMessageBox.question(
                self._parent,
                "Loopscope",
                "Your markers and notes on this run are not saved. A .tape file keeps them.",
                buttons.Save | buttons.Discard | buttons.Cancel,
            )
            if answer == buttons.Discard:
                return True
            if answer != buttons.Save or not self.ask_to_save():
                return False
            self._await_saves()  # the write may yet fail
        return True

    def _await_saves(self) -> None:
        flags = QEventLoop.ProcessEventsFlag
        while any(job.busy for job in self._jobs):
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def _write(
        self,
        path: Path,
        work: Callable[[Progress], str],
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """`work` returns whatever the user should know about the file."""

        def done(remarks: str) -> None:
            text = f"Saved {path}. {remarks.strip()}" if remarks.strip() else f"Saved {path}"
            self._notices.post("saved", text)
            then()

        self._start(work, done)

    def _start(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        job = Job(self._notices.refuse, vital=True, doing="Saving")
        self._jobs = [*(each for each in self._jobs if each.busy), job]
        job.start(work, done)

    def _named(self, suffix: str = "") -> str:
        return f"{self._session.source.title[:LONGEST_STEM]} {suffix}"

    def _ask_where(self, title: str, kinds: dict[str, str], name: str) -> Path | None:
        folder = self._preferences.recent_folder()
        dialog = QFileDialog(self._parent, title, folder, ";;".join(kinds))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # The dialog adds the ending itself, so that it asks before replacing that file.
        dialog.setDefaultSuffix(next(iter(kinds.values())))
        dialog.selectFile(re.sub(r"\W+", "-", name.lower()[: 2 * LONGEST_STEM]).strip("-"))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path


def _write_tape(tape: Tape, path: Path, progress: Progress) -> str:
    if tape.provenance.what_if and _holds_a_recording(path):
        raise FileError(f"{path} holds a recording, which a what-if must not replace.")
    return describe_dropped(save(tape, path, overwrite=True, progress=progress))


def _holds_a_recording(path: Path) -> bool:
    with suppress(FileError):
        try:
            return path.is_file() and not load(path).provenance.what_if
        except AmbiguousFileError:
            return True
    return False
