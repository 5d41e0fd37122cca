"""Private temporary folders. One that a killed Loopscope left behind is cleared by the next."""

import os
import shutil
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from loopscope.files import blame

PREFIX = "loopscope-"
LOCK = "in-use"


class Scratch:
    def __init__(self) -> None:
        temporary = Path(tempfile.gettempdir()).resolve()
        for lock in temporary.glob(f"{PREFIX}*/{LOCK}"):
            if _is_abandoned(lock):
                remove_folder(lock.parent)
        with blame(temporary):
            self.folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=temporary))
            self._lock = _hold(self.folder / LOCK)

    def close(self) -> None:
        self._lock.close()
        remove_folder(self.folder)


def remove_folder(folder: Path) -> None:
    """Links in it are removed, and never followed."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # a game may have made some of it read-only
        for parent, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if _make_writable(Path(parent, name))]
            for name in files:
                _make_writable(Path(parent, name))
        shutil.rmtree(folder, ignore_errors=True)


def _make_writable(path: Path) -> bool:
    with suppress(OSError):
        if path.resolve() == path:
            path.chmod(stat.S_IRWXU)
            return True
    return False


if sys.platform == "win32":

    def _hold(lock: Path) -> IO[bytes]:
        return lock.open("wb")

    def _is_abandoned(lock: Path) -> bool:
        with suppress(OSError):  # an open file cannot be deleted
            lock.unlink()
            return True
        return False

else:
    import fcntl

    def _hold(lock: Path) -> IO[bytes]:
        # It gets its name only once it is locked, or another Loopscope could clear it first.
        file = (draft := lock.with_suffix(".new")).open("wb")
        fcntl.flock(file, fcntl.LOCK_EX)
        draft.rename(lock)
        return file

    def _is_abandoned(lock: Path) -> bool:
        with suppress(OSError), lock.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock.parent.lstat().st_uid == os.getuid() and not lock.parent.is_symlink()
        return False
