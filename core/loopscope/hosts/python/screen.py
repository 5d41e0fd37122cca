"""A virtual X screen, for engines that cannot start without a screen on a Linux that has none."""

import os
import shutil
import subprocess

from loopscope.errors import LoopscopeError
from loopscope.hosts.processes import ProcessTree

GRACE_SECONDS = 2.0  # it removes its socket if it is asked to end


class VirtualScreen:
    def __init__(self) -> None:
        if not shutil.which("Xvfb"):
            raise LoopscopeError(
                "this game's engine needs a screen, and there is none. "
                "Install Xvfb (on Debian and Ubuntu: apt install xvfb), and the check will use it"
            )
        self._tree = ProcessTree(
            [
                "Xvfb",
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-screen",
                "0",
                "1280x720x24",
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self._tree.process.stdout
        number = os.fsdecode(self._tree.process.stdout.readline()).strip()
        if not number:
            self.close()
            raise LoopscopeError("this game's engine needs a screen, and Xvfb would not start")
        self.display = f":{number}"

    def close(self) -> None:
        with self._tree:
            self._tree.end(GRACE_SECONDS)
