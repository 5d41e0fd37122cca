"""Our end of the probe's link: a private folder with a file of commands and a file of reports."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from loopscope.files import blame
from loopscope.hosts.protocol import Report
from loopscope.hosts.scratch import Scratch
from loopscope.probe import link


class Started(msgspec.Struct, tag_field="type", tag="started"):
    """A process has had its first frame."""

    pid: int


class Finished(msgspec.Struct, tag_field="type", tag="finished"):
    """A process has written the last of its tape."""

    pid: int


_decode = msgspec.json.Decoder(Report | Started | Finished).decode


class Tail:
    """The whole lines that have been added to a file, which may not exist yet."""

    def __init__(self, path: Path) -> None:
        self._path, self._done = path, 0

    def read(self, about: int = -1) -> bytes:
        try:
            # Not kept open, or Windows would refuse to rename it.
            with self._path.open("rb") as file:
                file.seek(self._done)
                added = file.read(about) + file.readline()
        except FileNotFoundError:
            return b""
        whole = added[: added.rfind(b"\n") + 1]
        self._done += len(whole)
        return whole


class Channel:
    def __init__(self) -> None:
        self._scratch = Scratch()
        self.folder = self._scratch.folder
        with blame(self.folder):
            for name in (link.INTACT, link.COMMANDS):
                (self.folder / name).touch()
        self._reports = Tail(self.folder / link.REPORTS)

    def send(self, fields: dict[str, object]) -> None:
        with blame(self.folder), (self.folder / link.COMMANDS).open("ab") as file:
            file.write(msgspec.json.encode(fields) + b"\n")

    def receive(self) -> list[Report | Started | Finished]:
        reports = []
        for line in self._reports.read().splitlines():
            with suppress(msgspec.DecodeError):  # a full disk tears them
                reports.append(_decode(line))
        return reports

    def failure(self) -> str:
        """Why the probe could not write its tape, if it could not."""
        if not (self.folder / link.INTACT).exists():
            for failed in self.folder.glob(f"{link.FAILED}*"):
                return os.strerror(int(failed.name.removeprefix(link.FAILED)) or errno.EIO)
        return ""

    def close(self) -> None:
        self._scratch.close()
