"""Gives our script the variables that a page's loop closes over, which only a debugger can see.

The page is stopped once, as the loop is entered, and a getter is made there for each variable.
"""

import re
from contextlib import suppress

from loopscope.hosts.browser.devtools import BrowserError, DevTools, Params
from loopscope.hosts.browser.page import RECEIVE, Document

MINIFIED_COLUMN = 300  # names this far along a line have been shortened, and would tell nothing
MOST_VARIABLES = 500  # in one scope. More belong to a library.
_NAME = re.compile(r"[A-Za-z_$][\w$]*")


def await_loop(document: Document) -> None:
    """Have the page stop in the next callback that it wants us to meet."""
    call, session = document.devtools.call, document.session
    with suppress(BrowserError, KeyError):  # then the game is judged by what it draws
        command = f'{RECEIVE}({{name: "stranger"}})'
        found = call("Runtime.evaluate", session, expression=command, contextId=document.context)
        callback = found["result"]["objectId"]
        while bound := (inner := _internals(document, callback)).get("[[TargetFunction]]"):
            callback = bound["objectId"]
        if "[[FunctionLocation]]" in inner:  # a breakpoint on a promise's `resolve` crashes the tab
            call("Debugger.enable", session, maxScriptsCacheSize=0)
            call("Debugger.setBreakpointOnFunctionCall", session, objectId=callback)


def _internals(document: Document, function: str) -> Params:
    found = document.devtools.call(
        "Runtime.getProperties", document.session, objectId=function, ownProperties=True
    )
    return {each["name"]: each.get("value") for each in found.get("internalProperties", ())}


def meet_loop(devtools: DevTools, session: str, pause: Params) -> None:
    """Answer a `Debugger.paused`, which may also be the page's own `debugger` statement."""
    with suppress(BrowserError):
        for breakpoint_id in pause.get("hitBreakpoints", ()):
            devtools.send("Debugger.removeBreakpoint", session, breakpointId=breakpoint_id)
        if pause.get("hitBreakpoints"):
            frame = pause["callFrames"][0]
            getters = ", ".join(
                f"{name}: () => {name}" for name in _names(devtools, session, frame)
            )
            devtools.call(
                "Debugger.evaluateOnCallFrame",
                session,
                callFrameId=frame["callFrameId"],
                expression=f'{RECEIVE}({{name: "adopt", getters: {{{getters}}}}})',
            )
    devtools.send("Debugger.resume", session)


def _names(devtools: DevTools, session: str, frame: Params) -> list[str]:
    minified = frame["location"].get("columnNumber", 0) > MINIFIED_COLUMN
    wanted = ("script",) if minified else ("script", "module", "closure", "block")
    names = [] if minified else ["this"]
    for scope in frame["scopeChain"]:
        if scope["type"] in wanted:
            where = {"objectId": scope["object"]["objectId"], "ownProperties": True}
            variables = devtools.call("Runtime.getProperties", session, **where)["result"]
            if len(variables) <= MOST_VARIABLES:
                names += [
                    each["name"]
                    for each in variables
                    if each.get("value", {}).get("type") != "function"
                    and _NAME.fullmatch(each["name"])
                ]
    return names
