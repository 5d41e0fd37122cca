"""What to edit in a game that has an accumulator of its own."""

from loopscope.analysis.advice._python import is_limited, seconds
from loopscope.loops.loop import Loop


def edits(loop: Loop, language: str, site: str) -> str:
    """Constants, each with where it goes. A tape does not have the game's own names."""
    settings = loop.settings
    constants = {"STEP": (seconds(settings.delta), "its step, in seconds")}
    if is_limited(loop, "max_frame_delta"):
        use = "add no more than this to its buffer in one frame"
        constants["MAX_FRAME_TIME"] = seconds(settings.max_frame_delta), use
    if is_limited(loop, "max_updates"):
        rest = "keep" if settings.keep_backlog else "empty"
        use = f"after this many steps in one frame, leave the loop and {rest} its buffer"
        constants["MAX_STEPS"] = str(settings.max_updates), use
    comment, form = ("#", "{} = {}") if language == "python" else ("//", "const {} = {};")
    lines = [f"{comment} Edit the game's own loop{site and f' at {site}'}. Do not add another."]
    for name, (value, use) in constants.items():
        lines.append(f"{form.format(name, value)}  {comment} {use}")
    if settings.interpolate:
        lines.append(f"{comment} Draw at: previous + (position - previous) * buffer / STEP")
    return "\n".join(lines)
