"""Where a recording goes. An older tape is replaced only by a new one that is whole."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from loopscope.errors import FileError
from loopscope.files import blame, refuse_existing
from loopscope.formats.tape.recorder import refuse_other_format
from loopscope.hosts.protocol import Ended


class Destination:
    """Refuses a bad `out` at once. Record to `path`, which does not exist yet, then `finish`."""

    def __init__(self, out: Path, *, overwrite: bool = False) -> None:
        refuse_other_format(out)
        with blame(out):
            if out.exists() and not out.is_file():
                raise FileError("it is not a file")
            TemporaryFile(dir=out.parent).close()
        if not overwrite:
            refuse_existing(out)
        self.out = out.absolute()
        self.path = self._beside() if out.exists() else self.out

    def finish(self, status: int = 0, *, failure: str = "", no_frames: str = "") -> Ended:
        """Put the tape in its place, once its writer has closed it.

        `failure` is why writing stopped, if it did. `no_frames` is advice for a run with none.
        """
        if self.path.exists() and not self._has_frames():
            self.path.unlink()
        if not self.path.exists():
            cause = failure or "no frames were seen"
            problem = f"{cause}, so {self.out.name} was not written"
            advice = f". {no_frames}" if no_frames and not failure else ""
            # Or a script would go on to judge an older tape of that name.
            return Ended(status, None, problem + advice, failed=bool(failure) or status == 0)
        if not failure and self.path != self.out:
            try:
                self.path = self.path.replace(self.out)
            except OSError as error:  # Windows refuses while another program has it open
                failure = f"{self.out.name} cannot be replaced: {error.strerror}"
        if not failure:
            return Ended(status, str(self.path))
        kept = "" if self.path == self.out else f", and {self.out.name} is as it was"
        problem = f"{failure}; the frames until then are in {self.path.name}{kept}"
        return Ended(status, str(self.path), problem, failed=True)

    def _beside(self) -> Path:
        stem = self.out.stem[:100]
        names = (f"{stem}.new{number if number > 1 else ''}.tape" for number in count(1))
        return next(path for path in map(self.out.with_name, names) if not path.exists())

    def _has_frames(self) -> bool:
        with self.path.open("rb") as file:
            return any(b'"raw_delta"' in line and line.endswith(b"\n") for line in file)
