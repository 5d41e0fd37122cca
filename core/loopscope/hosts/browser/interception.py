"""Passes a page's scripts and documents through a function on their way into the browser."""

import base64
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.devtools import BrowserError, Params
from loopscope.hosts.browser.page import Document
from loopscope.hosts.browser.places import LIBRARY, Fetch, fetch
from loopscope.hosts.browser.site import ORIGIN

REWRITTEN = ("Script", "Document")
STALE_HEADERS = ("content-length", "content-encoding", "etag", "cache-control")
OK = 200


class Served(NamedTuple):
    url: str
    body: bytes
    is_html: bool
    fetch: Fetch
    """Gets another URL as the page would, such as that of a source map."""


class Interception:
    """Call `start` from a listener's `on_session`, and `on_event` from its `on_event`.

    `rewrite` runs on a thread of its own. `allows` is asked about each request that would leave the
    browser, on the reading thread; without it, only scripts and documents are intercepted.
    """

    def __init__(
        self,
        browser: Browser,
        rewrite: Callable[[Served], bytes],
        allows: Callable[[Params], bool] | None = None,
    ) -> None:
        self.failure: Exception | None = None
        """What `rewrite` raised. The page was then refused that file."""
        self._site, self._devtools = browser.site, browser.devtools
        self._rewrite, self._allows = rewrite, allows
        self._rewriter = ThreadPoolExecutor(1, "rewriter")

    def start(self, session: str) -> None:
        kinds = [{}] if self._allows else [{"resourceType": kind} for kind in REWRITTEN]
        self._devtools.send("Fetch.enable", session, patterns=kinds)

    def close(self) -> None:
        self._rewriter.shutdown(wait=False, cancel_futures=True)

    def on_event(self, session: str, method: str, paused: Params) -> None:
        if method != "Fetch.requestPaused":
            return
        send = partial(self._answer, session, paused)
        is_rewritten = paused["resourceType"] in REWRITTEN
        if paused["request"]["url"].startswith(f"{ORIGIN}/"):
            answer = self._site.answer(paused["request"])
            if is_rewritten and answer["responseCode"] == OK:
                self._later(session, paused, answer)
            else:
                send("fulfillRequest", **answer)
        elif paused.get("responseStatusCode") == OK:
            self._later(session, paused, {"responseHeaders": paused["responseHeaders"]})
        elif "responseStatusCode" in paused or "responseErrorReason" in paused:
            send("continueRequest")
        elif self._allows and not self._allows(paused):
            send("failRequest", errorReason="InternetDisconnected")
        else:
            is_library = LIBRARY.search(paused["request"]["url"].partition("?")[0])
            send("continueRequest", interceptResponse=is_rewritten and not is_library)

    def _answer(self, session: str, paused: Params, command: str, **params: object) -> None:
        self._devtools.send(f"Fetch.{command}", session, requestId=paused["requestId"], **params)

    def _later(self, session: str, paused: Params, answer: Params) -> None:
        try:
            self._rewriter.submit(self._fulfil, session, paused, answer)
        except RuntimeError:  # we are closing
            self._answer(session, paused, "failRequest", errorReason="Aborted")

    def _fulfil(self, session: str, paused: Params, answer: Params) -> None:
        try:
            body = self._rewritten(session, paused, answer)
        except Exception as error:
            if not isinstance(error, BrowserError):  # or else the page has given the request up
                self.failure = error
            self._answer(session, paused, "failRequest", errorReason="Failed")
            return
        headers = [h for h in answer["responseHeaders"] if h["name"].lower() not in STALE_HEADERS]
        headers.append({"name": "Cache-Control", "value": "no-store"})  # the next may differ
        response = {"responseHeaders": headers, "body": base64.b64encode(body).decode()}
        self._answer(session, paused, "fulfillRequest", responseCode=OK, **response)

    def _rewritten(self, session: str, paused: Params, answer: Params) -> bytes:
        if "body" not in answer:
            request = paused["requestId"]
            answer = self._devtools.call("Fetch.getResponseBody", session, requestId=request)
        is_text = answer.get("base64Encoded") is False
        body = answer["body"].encode() if is_text else base64.b64decode(answer["body"])
        frame = Document(session, 0, "", paused["frameId"], self._devtools)
        is_html = paused["resourceType"] == "Document"
        read = partial(fetch, self._site, frame)
        return self._rewrite(Served(paused["request"]["url"], body, is_html, read))
