"""A tab, with our script in each of its frames, through every reload."""

import json
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.devtools import PATIENCE_SECONDS, BrowserError, DevTools, Params
from loopscope.hosts.target import safe_to_show

# The two ends of common/link.js.
SEND = "__loopscopeSend"
RECEIVE = "__loopscopeReceive"
LONGEST_OUTPUT = 2000


@dataclass(frozen=True)
class Document:
    """One load of the page, or of a frame in it. A frame from another site has its own session."""

    session: str
    context: int
    origin: str = field(compare=False)
    frame_id: str = field(compare=False)
    devtools: DevTools = field(compare=False, repr=False)

    def ask(self, command: object) -> Future[Any]:
        """Hand a command to the script's `onCommand` handler. The result is what that returns."""
        result: Future[Any] = Future()

        def settle(answer: Future[Params]) -> None:
            if error := answer.exception():
                result.set_exception(error)
            elif thrown := answer.result().get("exceptionDetails"):
                result.set_exception(BrowserError(_describe(thrown)))
            else:
                result.set_result(answer.result()["result"].get("value"))

        self.devtools.send(
            "Runtime.evaluate",
            self.session,
            expression=f"{RECEIVE}({json.dumps(command)})",
            contextId=self.context,
            returnByValue=True,
            awaitPromise=True,
        ).add_done_callback(settle)
        return result


class Listener:
    """What happens in a page. These run on the reading thread, and must not wait for an answer."""

    def on_session(self, session: str) -> None:
        """The page, or a frame from another site, is about to run: send it any commands."""

    def on_message(self, document: Document, text: str) -> None:
        """The script called `send`. The page can too, so trust nothing in it."""

    def on_gone(self, document: Document) -> None:
        """A document was unloaded."""

    def on_output(self, text: str, error: bool) -> None:
        """The page wrote to its console, or threw an error that it did not catch."""

    def on_worker_session(self, session: str) -> None:
        """A worker or a worklet is about to run: send it any commands."""

    def on_worker(self, url: str) -> None:
        """The page started a worker, which has no script of ours."""

    def on_event(self, session: str, method: str, params: Params) -> None:
        """Any other event of the DevTools protocol."""


class Page:
    """Opens a tab. `load` then takes it to the browser's site.

    `script` runs in each document before any of the page's own. With `private`, the tab shares no
    cookies or storage with any other. If `always_visible`, it takes itself to be shown and in focus
    wherever its window is.
    """

    def __init__(
        self,
        browser: Browser,
        script: str,
        listener: Listener,
        *,
        private: bool = False,
        always_visible: bool = True,
    ) -> None:
        self.ended: Future[str] = Future()
        """Done once the tab has gone: with "crashed" or "closed"."""
        self.site = browser.site
        self._browser, self._script, self._listener = browser, script, listener
        self._documents: dict[tuple[str, int], Document] = {}
        self._response: Params = {}
        self._added_script: Future[Params]
        self.devtools = devtools = browser.devtools
        where = devtools.call("Target.createBrowserContext") if private else {}
        if private:
            devtools.call("Browser.setDownloadBehavior", behavior="deny", **where)
        self._context = where
        target = devtools.call("Target.createTarget", url="about:blank", newWindow=True, **where)
        self._target: str = target["targetId"]
        attached = devtools.call("Target.attachToTarget", targetId=self._target, flatten=True)
        self.session: str = attached["sessionId"]
        self._prepare(self.session)
        devtools.send("Emulation.setFocusEmulationEnabled", self.session, enabled=always_visible)
        devtools.closed.add_done_callback(lambda _: self._end("closed"))

    @property
    def documents(self) -> list[Document]:
        """Those that are loaded now, oldest first."""
        return list(self._documents.values())

    def load(self) -> None:
        """Returns once the page has begun to arrive, or raises if it will not."""
        url, send = self.site.url, self.devtools.send
        # Waiting for this answer also lets `_prepare` finish, which a navigation can overtake.
        self.devtools.call("Network.enable", self.session)
        try:
            failure = self.devtools.call("Page.navigate", self.session, url=url).get("errorText")
        except BrowserError as error:
            failure = str(error)
        send("Network.disable", self.session)
        if (status := self._response.get("status", 0)) >= 400:
            failure = f"the server answered {status} {self._response['statusText']:.100}".strip()
        if failure:
            reason = _FAILURES.get(failure, failure)
            raise BrowserError(f"{safe_to_show(url):.200} did not load: {reason}")

    def use_script(self, script: str) -> None:
        """For the documents that load from now on."""
        old, send = self._added_script.result(PATIENCE_SECONDS), self.devtools.send
        send("Page.removeScriptToEvaluateOnNewDocument", self.session, **old)
        self._script = script
        self._added_script = send(
            "Page.addScriptToEvaluateOnNewDocument", self.session, source=script
        )

    def close(self) -> None:
        self.devtools.send("Target.closeTarget", targetId=self._target)
        if self._context:
            self.devtools.send("Target.disposeBrowserContext", **self._context)

    def _prepare(self, session: str) -> None:
        send = self.devtools.send
        self.devtools.listen(session, partial(self._on_event, session))
        send("Page.enable", session)
        send("Runtime.enable", session)
        send("Runtime.addBinding", session, name=SEND)
        added = send("Page.addScriptToEvaluateOnNewDocument", session, source=self._script)
        if session == self.session:
            self._added_script = added
        self._listener.on_session(session)
        send(
            "Target.setAutoAttach",
            session,
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=True,
        )

    def _on_event(self, session: str, method: str, params: Params) -> None:
        match method:
            case "Runtime.bindingCalled":
                if document := self._documents.get((session, params["executionContextId"])):
                    self._listener.on_message(document, params["payload"])
            case "Runtime.executionContextCreated":
                context = params["context"]
                frame_id = context.get("auxData", {}).get("frameId", "")
                document = Document(
                    session, context["id"], context["origin"], frame_id, self.devtools
                )
                self._documents[session, context["id"]] = document
            case "Runtime.executionContextDestroyed":
                self._forget(session, params["executionContextId"])
            case "Runtime.executionContextsCleared":
                self._forget(session)
            case "detached" | "Inspector.targetCrashed":
                if session == self.session:
                    self._end("closed" if method == "detached" else "crashed")
                self._forget(session)
            case "Target.attachedToTarget":
                self._on_attached(params["sessionId"], params["targetInfo"])
            case "Runtime.consoleAPICalled":
                self._listener.on_output(_printed(params["args"]), False)
            case "Runtime.exceptionThrown":
                self._listener.on_output(_describe(params["exceptionDetails"]), True)
            case "Page.javascriptDialogOpening" if self._browser.headless:
                self.devtools.send("Page.handleJavaScriptDialog", session, accept=True)
            case "Network.responseReceived" if params.get("frameId") == self._target:
                if params["type"] == "Document":
                    self._response = params["response"]
            case _:
                self._listener.on_event(session, method, params)

    def _on_attached(self, session: str, target: Params) -> None:
        if target["type"] == "iframe":
            self._prepare(session)
        else:
            self._listener.on_worker_session(session)
        if target["type"] in ("worker", "shared_worker"):
            self._listener.on_worker(target["url"])
        self.devtools.send("Runtime.runIfWaitingForDebugger", session)

    def _forget(self, session: str, context: int | None = None) -> None:
        for key in list(self._documents):
            if key[0] == session and context in (None, key[1]):
                self._listener.on_gone(self._documents.pop(key))

    def _end(self, how: str) -> None:
        if not self.ended.done():
            self.ended.set_result(how)


_FAILURES = {
    "net::ERR_CONNECTION_REFUSED": "nothing is listening there. Is the server running?",
    "net::ERR_NAME_NOT_RESOLVED": "there is no such host",
    "net::ERR_INTERNET_DISCONNECTED": "there is no network",
    "net::ERR_UNSAFE_PORT": "browsers refuse that port",
    "net::ERR_ABORTED": "it is not a web page",
}


def _printed(arguments: list[Params]) -> str:
    """What a call of `console.log` shows, without the styles that its `%c` marks stand for."""
    words = [str(each.get("value", each.get("description", each["type"]))) for each in arguments]
    first = words[0] if words else ""
    return " ".join([first.replace("%c", ""), *words[1 + first.count("%c") :]])[:LONGEST_OUTPUT]


def _describe(thrown: Params) -> str:
    exception = thrown.get("exception", {})
    text = exception.get("description") or f"{thrown['text']} {exception.get('value', '')}"
    return str(text)[:LONGEST_OUTPUT]
