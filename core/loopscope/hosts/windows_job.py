"""A process tree on Windows: a job object, which the system ends when our handle to it closes."""

import ctypes
import signal
import subprocess
import sys
import time
from ctypes import wintypes
from pathlib import Path
from typing import Any

import psutil

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
KILL_ON_JOB_CLOSE = 0x2000
SET_QUOTA_AND_TERMINATE = 0x101
ACCOUNTING, EXTENDED_LIMITS = 1, 9  # classes of information about a job
POLL_SECONDS, KILL_SECONDS = 0.01, 5.0

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("user_time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_limits", ctypes.c_size_t * 4),
    )


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("total_processes", wintypes.DWORD),
        ("active_processes", wintypes.DWORD),
        ("terminated_processes", wintypes.DWORD),
    )


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    def __init__(self, command: list[str], scratch: Path | None, popen: dict[str, Any]) -> None:
        self._job = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        self._limit(KILL_ON_JOB_CLOSE)
        # Suspended, so that it can start nothing before it is in the job.
        flags = popen.pop("creationflags", 0) | CREATE_SUSPENDED
        self.process = subprocess.Popen(command, creationflags=flags, **popen)
        handle = wintypes.HANDLE(_kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, 0, self.process.pid))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._job, handle))
            psutil.Process(self.process.pid).resume()
        except BaseException:
            self.process.kill()
            raise
        finally:
            _kernel.CloseHandle(handle)

    def _limit(self, flags: int) -> None:
        limits = _Limits(flags=flags)
        _checked(
            _kernel.SetInformationJobObject(
                self._job, EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
        )

    def let_go(self) -> None:
        self._limit(0)
        _kernel.CloseHandle(self._job)

    def members(self) -> list[psutil.Process]:
        """Not those whose parent has ended."""
        try:
            first = psutil.Process(self.process.pid)
            return [first, *first.children(recursive=True)]
        except psutil.Error:
            return []

    def has_members(self) -> bool:
        counts = _Accounting()
        _kernel.QueryInformationJobObject(
            self._job, ACCOUNTING, ctypes.byref(counts), ctypes.sizeof(counts), None
        )
        return bool(counts.active_processes)

    def send_signal(self, number: int) -> None:
        if number == signal.SIGTERM:  # the console has already given it any Ctrl-C
            _kernel.TerminateJobObject(self._job, 1)

    def end(self, grace: float) -> None:
        """Windows has no way to ask a process to end, so there is no grace."""
        _kernel.TerminateJobObject(self._job, 1)
        # That returns at once, and a tape cannot be moved until its writer has gone.
        give_up = time.monotonic() + KILL_SECONDS
        while self.has_members() and time.monotonic() < give_up:
            time.sleep(POLL_SECONDS)
        _kernel.CloseHandle(self._job)
