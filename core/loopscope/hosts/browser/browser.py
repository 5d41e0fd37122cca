"""A running browser, with a profile of its own that goes when it does."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from loopscope.hosts.browser.devtools import BrowserError, DevTools, Params
from loopscope.hosts.browser.installed import find_browser
from loopscope.hosts.browser.keeper import remove
from loopscope.hosts.browser.site import HOST, ORIGIN, Site
from loopscope.hosts.scratch import Scratch

KEEPER = Path(__file__).with_name("keeper.py")
CLOSING_SECONDS = 5.0  # allowed for the browser to exit before it is killed
UNWANTED_FEATURES = (
    *("Translate", "MediaRouter", "OptimizationHints", "BackForwardCache"),
    # A page that we have rewritten no longer counts as local, and could not reach its own server.
    *("LocalNetworkAccessChecks", "BlockInsecurePrivateNetworkRequests"),
    # Each of these starts a process of its own, which competes with a game's first seconds.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"),
    *("WebUIReloadButton", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
)
FLAGS = (
    "--remote-debugging-pipe",
    "--no-startup-window",
    # On Windows it may otherwise start itself anew, without our pipe.
    "--edge-skip-compat-layer-relaunch",
    "--do-not-de-elevate",
    # Nothing but the game: no questions, no key ring, and no traffic of the browser's own.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    f"--disable-features={','.join(UNWANTED_FEATURES)}",
    # Our window may cover the page, which must not slow it.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    # A request for the served folder must never reach a real server on this machine.
    f"--host-resolver-rules=MAP {HOST} ~NOTFOUND",
    "--window-size=1280,860",
)
ONLY_SEND = ("EventSource", "Ping", "CSPViolationReport")  # kinds of request
MAY_SEND = (*ONLY_SEND, "XHR", "Fetch", "Document", "Other")
HEADLESS_FLAGS = ("--headless", "--mute-audio", "--autoplay-policy=no-user-gesture-required")


def is_read(paused: Params) -> bool:
    """Whether a request only asks for something, by its method and its kind."""
    sends = paused["resourceType"] in ONLY_SEND
    return paused["request"]["method"] in ("GET", "HEAD") and not sends


class Browser:
    """Starts the browser, which can then reach `site`. Use it in a `with` block, or `close` it.

    If `read_only`, no request but a plain read leaves it, even from a worker or a closing tab.
    """

    def __init__(
        self, site: Site, *, headless: bool, read_only: bool = False, flags: tuple[str, ...] = ()
    ) -> None:
        self._read_only = read_only
        self.site = site
        self.headless = headless
        program = find_browser()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._temporary = Scratch()
        self._scratch = self._temporary.folder
        self._keeper = self._start([program, *self._flags(), *flags])
        assert self._keeper.stdin and self._keeper.stdout
        self.devtools = DevTools(self._keeper.stdin, self._keeper.stdout)
        self.devtools.listen("", self._on_event)
        try:
            self._prepare(program)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the browser, and wait until it and its profile have gone."""
        if self._log.closed:
            return
        self.devtools.send("Browser.close")
        self.devtools.close()
        try:
            self._keeper.wait(CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self._kill()
            self._keeper.wait()
        with suppress(TimeoutError):
            self.devtools.closed.result(CLOSING_SECONDS)
        self._temporary.close()
        remove(self._scratch)  # in case the keeper was killed too
        self._log.close()

    def _flags(self) -> list[str]:
        flags = [*FLAGS, f"--user-data-dir={self._scratch / 'profile'}"]
        if self.headless:
            flags += HEADLESS_FLAGS
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # it will not start as root otherwise
        return flags

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-I", "-S", KEEPER, self._scratch, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # On Linux, crash reports go here whatever the profile.
            env=os.environ | {"CHROME_CONFIG_HOME": str(self._scratch)},
            # Out of the reach of Ctrl-C, so that we can finish the tape first.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def _prepare(self, program: str) -> None:
        try:
            self.devtools.call("Browser.setDownloadBehavior", behavior="deny")
        except BrowserError as error:
            raise BrowserError(f"{program} did not start: {self._complaint() or error}") from None
        patterns = [{"urlPattern": f"{ORIGIN}/*"}] if self.site.folder else []
        patterns += [{"resourceType": kind} for kind in MAY_SEND if self._read_only]
        if patterns:
            self.devtools.call("Fetch.enable", patterns=patterns)

    def _complaint(self) -> str:
        """The last thing that the browser said."""
        self._log.seek(0)
        said = self._log.read(2**20).decode(errors="replace").strip()
        if "Missing X server" in said or "The platform failed to initialize" in said:
            return "there is no display; pass --headless"
        return said.rpartition("\n")[2][-300:]

    def _on_event(self, method: str, params: Params) -> None:
        if method != "Fetch.requestPaused":
            return
        answer = partial(self.devtools.send, requestId=params["requestId"])
        if params["request"]["url"].startswith(f"{ORIGIN}/"):
            answer("Fetch.fulfillRequest", **self.site.answer(params["request"]))
        elif is_read(params):
            answer("Fetch.continueRequest")
        else:
            answer("Fetch.failRequest", errorReason="InternetDisconnected")

    def _kill(self) -> None:
        if sys.platform == "win32":
            tree = ["taskkill", "/F", "/T", "/PID", str(self._keeper.pid)]
            subprocess.run(tree, capture_output=True)
        else:
            self._keeper.terminate()  # it passes this on, with force, and then clears up
