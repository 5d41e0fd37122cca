"""The downloads that no script in a page can see begin or end, such as those of `import()`."""

import math
import time

from loopscope.hosts.browser.devtools import Params

UNSEEN = ("Script", "Image", "Stylesheet")
PATIENCE_SECONDS = 5.0
COMPILING_SECONDS = 0.25  # after a module has come, in which it may run and ask for another


class Downloads:
    def __init__(self) -> None:
        self._open: dict[str, tuple[str, float]] = {}
        self._script_came = -math.inf
        self._progressed = -math.inf
        self.is_rewriting = False
        self.may_import = False
        """Whether any script has an `import()` in it, or could not be read."""

    def on_event(self, method: str, params: Params) -> None:
        if method == "Network.requestWillBeSent" and params.get("type") in UNSEEN:
            self._open[params["requestId"]] = params["type"], time.monotonic()
        elif method in ("Network.loadingFinished", "Network.loadingFailed"):
            if self._open.get(params["requestId"], ("",))[0] == "Script":
                self._script_came = self._progressed = time.monotonic()
            self._open.pop(params["requestId"], None)

    def forget_scripts(self) -> None:
        """Those that have come so far are known to have run."""
        self._script_came = -math.inf

    def are_under_way(self) -> bool:
        """On a busy machine a script may queue for long, so it is awaited while others arrive."""
        now = time.monotonic()
        return self.is_rewriting or any(
            now - max(began, self._progressed if kind == "Script" else began) < PATIENCE_SECONDS
            for kind, began in list(self._open.values())
        )

    def are_over(self) -> bool:
        has_run = not self.may_import or time.monotonic() - self._script_came > COMPILING_SECONDS
        return has_run and not self.are_under_way()
