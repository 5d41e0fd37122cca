"""A small picture of a page that has no canvas which it can copy itself."""

import base64

from loopscope.hosts.browser.page import Page

WIDTH = 240


def screenshot(page: Page) -> bytes:
    view = page.devtools.call("Page.getLayoutMetrics", page.session)["cssVisualViewport"]
    width, height = view["clientWidth"], view["clientHeight"]
    clip = {"x": view["pageX"], "y": view["pageY"], "width": width, "height": height}
    taken = page.devtools.call(
        "Page.captureScreenshot", page.session, format="jpeg", clip=clip | {"scale": WIDTH / width}
    )
    return base64.b64decode(taken["data"])
