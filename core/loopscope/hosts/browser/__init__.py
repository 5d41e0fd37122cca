"""Browser games, in the installed Chrome, Edge or Chromium, which is driven through a pipe."""

from loopscope.hosts.browser.recording.game import start_page
from loopscope.hosts.browser.scripts import snippet

__all__ = ["snippet", "start_page"]
