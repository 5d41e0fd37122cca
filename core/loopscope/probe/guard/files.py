"""Allows writes inside the copy and the run's own folders, and nowhere else."""

from __future__ import annotations

import os
import sys
from _thread import RLock
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..imports import ImportWatcher
from ..mirror import Mirror
from ..stand_in import stand_in
from .refusals import WRITE, Refusals

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
WINDOWS_WRITE_ACCESS = 0x50010006  # GENERIC_ALL, GENERIC_WRITE, DELETE, write and append
DEVICES = ("/proc/", "\\\\.\\")
REGISTRY = ("CreateKey", "DeleteKey", "DeleteValue", "SetValue", "LoadKey", "SaveKey")
# For each audit event, the position of each path that it changes, and of that path's `dir_fd`.
CHANGES: dict[str, Sequence[tuple[int, int | None]]] = {
    "os.rmdir": [(0, 1)],
    "os.chmod": [(0, 2)],
    "os.chown": [(0, 3)],
    "os.utime": [(0, 3)],
    "os.link": [(0, 2), (1, 3)],
    "os.truncate": [(0, None)],
    "os.chflags": [(0, None)],
    "os.setxattr": [(0, None)],
    "os.removexattr": [(0, None)],
    "shutil.rmtree": [(0, 1)],
    "_winapi.CopyFile2": [(1, None)],
}
# These change a name, and do not follow it if it is a link.
RENAMES: dict[str, Sequence[tuple[int, int | None]]] = {
    "os.remove": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "os.mkdir": [(0, 2)],
    "os.symlink": [(1, 2)],
    "_winapi.CreateJunction": [(1, None)],
}
SQLITE_OK, SQLITE_DENY, SQLITE_ATTACH = 0, 1, 24


class FileGuard:
    def __init__(
        self, mirror: Mirror, writable: Sequence[str], refusals: Refusals, has_kernel: bool
    ) -> None:
        self._mirror, self._refusals, self._has_kernel = mirror, refusals, has_kernel
        self._writable = [Path(folder) for folder in writable]
        self._lock, self._is_copying = RLock(), False

    def install(self) -> dict[str, Callable[..., None]]:
        """Returns its check for each audit event."""
        self._name_the_folder_in_open()
        libraries = dict.fromkeys(("dbm.gnu", "dbm.ndbm"), partial(self._guard, "open", 0))
        libraries["pygame.image"] = partial(self._guard, "save", 1)
        ImportWatcher({**libraries, "sqlite3.dbapi2": self._guard_attach}).install()
        return {
            **{event: partial(self._change, places, True) for event, places in CHANGES.items()},
            **{event: partial(self._change, places, False) for event, places in RENAMES.items()},
            **{f"winreg.{name}": self._registry for name in REGISTRY},
            "open": self._open,
            "os.chdir": self._enter,
            "sqlite3.connect": self._database,
            "_winapi.CreateFile": self._create_file,
        }

    def check(self, name: Any, folder: int | None = None, follows: bool = True) -> None:
        """Raise unless a change to this file stays within the run."""
        path = _absolute(name, folder)
        with self._lock:
            if self._is_copying:
                return
            self._unshare(path if follows else path.parent)
        target = path.resolve() if follows else path.parent.resolve() / path.name
        is_device = str(target).startswith(DEVICES) or name == os.devnull
        if not (is_device or any(map(target.is_relative_to, self._writable))):
            raise self._refusals.error(WRITE, target)

    def _unshare(self, path: Path) -> None:
        with self._lock:
            self._is_copying = True
            try:
                self._mirror.unshare(Path(os.path.normpath(path)))
            finally:
                self._is_copying = False

    def _change(self, places: Any, follows: bool, *arguments: Any) -> None:
        for path, folder in places:
            has_folder = folder is not None and folder < len(arguments)
            self.check(arguments[path], arguments[folder] if has_folder else None, follows)

    def _open(self, path: Any, mode: object, flags: int) -> None:
        if flags & WRITE_FLAGS and not isinstance(path, int):
            self.check(path)

    def _create_file(self, path: str, access: int, *_: object) -> None:
        if access & WINDOWS_WRITE_ACCESS:
            self.check(path)

    def _enter(self, path: Any) -> None:
        """Through a link, the game would find itself in the real folder."""
        self._unshare(_absolute(path))

    def _registry(self, key: object, name: object = "", *_: object) -> None:
        raise self._refusals.error(WRITE, f"the registry: {name}")

    def _database(self, database: Any) -> None:
        name, query = os.fsdecode(database), ""
        if name.startswith("file:"):
            from urllib.parse import urlsplit
            from urllib.request import url2pathname

            name, query = url2pathname(urlsplit(name).path), urlsplit(name).query
        if name not in ("", ":memory:") and "mode=ro" not in query and "mode=memory" not in query:
            self.check(name)

    def _name_the_folder_in_open(self) -> None:
        """The audit event of `os.open` leaves out its `dir_fd`."""
        real = os.open

        def open_below(path: Any, flags: int, mode: int = 0o777, *, dir_fd: Any = None) -> int:
            if dir_fd is not None and flags & WRITE_FLAGS:
                return real(_absolute(path, dir_fd), flags, mode)
            return real(path, flags, mode, dir_fd=dir_fd)

        os.open = stand_in(real, open_below)
        if real in os.supports_dir_fd:
            os.supports_dir_fd.add(os.open)

    def _guard(self, function: str, position: int, module: Any) -> None:
        """For a common library that writes from C, with no audit event."""
        real = getattr(module, function)

        def guarded(*arguments: Any, **options: Any) -> Any:
            for path in arguments[position : position + 1]:
                if isinstance(path, (str, bytes, os.PathLike)):
                    self.check(path)
            return real(*arguments, **options)

        setattr(module, function, stand_in(real, guarded))

    def _guard_attach(self, sqlite: Any) -> None:
        """ATTACH and VACUUM INTO open a second file, with no audit event."""
        real_connect, real_class = sqlite.connect, sqlite.Connection

        def authorize(action: int, name: str | None, *_: object) -> int:
            if action != SQLITE_ATTACH:
                return SQLITE_OK
            if name is None:  # it is a bound parameter, which SQLite does not tell
                if self._has_kernel:
                    return SQLITE_OK
                self._refusals.note(WRITE, "a database that is attached by a parameter")
                return SQLITE_DENY
            try:
                self._database(name)
            except PermissionError:
                return SQLITE_DENY
            return SQLITE_OK

        def create(connection: Any, *arguments: Any, **options: Any) -> None:
            real_class.__init__(connection, *arguments, **options)
            connection.set_authorizer(authorize)

        def connect(*arguments: Any, **options: Any) -> Any:
            return real_connect(*arguments, **{"factory": sqlite.Connection, **options})

        sqlite.Connection = type("Connection", (real_class,), {"__init__": create})
        sqlite.connect = stand_in(real_connect, connect)


def _absolute(name: Any, folder: int | None = None) -> Path:
    if isinstance(name, int):
        return _path_of(name)
    has_folder = folder is not None and folder >= 0
    return (_path_of(folder or 0) if has_folder else Path.cwd()) / os.fsdecode(name)


def _path_of(descriptor: int) -> Path:
    if sys.platform == "darwin":
        import fcntl

        name = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))
        return Path(os.fsdecode(name.rstrip(b"\0")))
    if sys.platform == "win32":  # where only a file that was opened for writing can be changed
        return Path(os.devnull)
    return Path(f"/proc/self/fd/{descriptor}").resolve()
