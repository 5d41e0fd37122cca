"""A small process that starts the browser, and clears up after it even if Loopscope is killed.

Run as `python keeper.py SCRATCH BROWSER FLAG...`. Its standard input and output become the
browser's DevTools pipe. The browser ends itself when that pipe closes, and then SCRATCH is removed.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

REMOVAL_TRIES = 50  # the browser's helpers write to the profile for a moment after it has gone
REMOVAL_PAUSE_SECONDS = 0.1

if sys.platform == "win32":
    import msvcrt

    def start(command: list[str]) -> subprocess.Popen[bytes]:
        handles = [msvcrt.get_osfhandle(0), msvcrt.get_osfhandle(1)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
        )

    def wait(browser: subprocess.Popen[bytes]) -> None:
        browser.wait()  # its helpers are in a job, which Windows ends with it

else:

    def start(command: list[str]) -> subprocess.Popen[bytes]:
        pipe = (os.dup2(0, 3), os.dup2(1, 4))  # where the browser looks for it
        try:
            return subprocess.Popen(
                command,
                pass_fds=pipe,
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )
        finally:
            os.closerange(3, 5)

    def wait(browser: subprocess.Popen[bytes]) -> None:
        def kill_all(*_: object) -> None:
            with suppress(OSError):
                os.killpg(browser.pid, signal.SIGKILL)

        signal.signal(signal.SIGTERM, kill_all)
        browser.wait()
        kill_all()


def remove(scratch: Path) -> None:
    # A browser that was killed leaves its socket, in a temporary folder of its own.
    with suppress(OSError):
        sockets = (scratch / "profile" / "SingletonSocket").readlink().parent
        for name in ("SingletonSocket", "SingletonCookie"):
            (sockets / name).unlink(missing_ok=True)
        sockets.rmdir()
    for _ in range(REMOVAL_TRIES):
        shutil.rmtree(scratch, ignore_errors=True)
        if not scratch.exists():
            return
        time.sleep(REMOVAL_PAUSE_SECONDS)


def main() -> None:
    scratch, *command = sys.argv[1:]
    try:
        browser = start(command)
        os.closerange(0, 2)  # so that each end of the pipe notices when the other has gone
        wait(browser)
    finally:
        remove(Path(scratch))


if __name__ == "__main__":
    main()
