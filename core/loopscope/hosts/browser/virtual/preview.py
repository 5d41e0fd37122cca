"""A patched page in a window, on the real clock, for the user to try."""

from collections.abc import Callable

from loopscope.hosts.browser.browser import Browser
from loopscope.hosts.browser.devtools import Params
from loopscope.hosts.browser.interception import Interception, Served
from loopscope.hosts.browser.page import Listener, Page
from loopscope.hosts.browser.scripts import script
from loopscope.hosts.browser.site import Site


class Preview(Listener):
    def __init__(self, site: Site, network: bool, rewrite: Callable[[Served], bytes]) -> None:
        self._browser = Browser(site, headless=False, read_only=not network)
        self._interception = Interception(self._browser, rewrite)
        try:
            self._page = Page(
                self._browser, script("virtual/unwatched.js", {"network": network}), self
            )
            self._page.load()
        except BaseException:
            self.end()
            raise

    @property
    def alive(self) -> bool:
        return not self._page.ended.done()

    def end(self) -> None:
        self._interception.close()
        self._browser.close()

    def on_session(self, session: str) -> None:
        self._interception.start(session)

    def on_event(self, session: str, method: str, params: Params) -> None:
        self._interception.on_event(session, method, params)
