"""The recorder for browsers that Loopscope cannot start."""

import sys

from click import command


@command()
def snippet() -> None:
    """Print the recorder to paste into a browser's console."""
    from loopscope.hosts import browser

    sys.stdout.buffer.write(browser.snippet().encode())
