"""How a fault is put to the user, whatever the game's language."""

import math
import re
from collections.abc import Iterable

from loopscope.check import names
from loopscope.check.runs import Kind
from loopscope.check.trials import Suspicion

EXPLANATIONS: dict[Kind, str] = {
    "per-frame": "It adds the same amount on every frame. Multiply by the frame's time.",
    "damping": "It keeps the same share on every frame. Raise it to the power of frames passed.",
    "integration": "It moves all frame at the speed of one end of it. Use the mean speed.",
    "truncation": "The fraction of a pixel is dropped on every frame. Carry it over to the next.",
    "frame-timer": "It counts frames. Count time.",
    "frame-odds": "The odds are the same on every frame. Multiply them by the frame's time.",
    "lost-press": "A frame that runs no step forgets the press. Keep it until a step sees it.",
    "step-mismatch": "A frame simulates one length of time and lasts another. Make them equal.",
    "rate-dependent": "What it does in a second depends on the length of a frame.",
    "crash": "",
}
STEPS_PER_FRAME = "It advances one step on every frame. Run as many steps as the time calls for."
EVERY_FRAME = "It runs on every frame. Run it as often as the time calls for."
UNSEEN_CAUSE = "This line passes on a difference whose source could not be found."
MOST_DEVICES = 4  # in one sentence


def on(device: str) -> str:
    device = device.removesuffix(" reference")
    return f"at {device}" if re.fullmatch(r"[\d.]+ Hz.*", device) else f"on {device}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def message(kind: Kind, suspicion: Suspicion) -> str:
    variable, ratios = suspicion.key[0], suspicion.ratios
    if kind == "step-mismatch":
        return f"The physics runs at {ratios['']:.2f}× real time, even on a machine that keeps up."
    # Faster displays come first, as the user is likelier to have players on them.
    devices = sorted(suspicion.devices, key=lambda name: not _is_fast(name))[:MOST_DEVICES]
    if suspicion.measure == "presses":
        shares = (
            f"{ratios[name]:.0%} {'' if index else 'of presses '}{on(name)}"
            for index, name in enumerate(devices)
        )
        return f"{variable} ignores {listed(shares)}."
    subject = _subject(suspicion)
    if suspicion.measure == "height":
        heights = (
            f"{abs(ratios[name] - 1):.0%} {'higher' if ratios[name] > 1 else 'lower'} {on(name)}"
            for name in devices
        )
        return f"{subject} jumps {listed(heights)}."
    if math.inf in ratios.values():
        return f"{subject} moves {on(devices[0])}, and not at all at 60 Hz."
    verb, adverb = _verb(kind, suspicion)
    figures, unit = [], f" as {adverb}"
    for name in devices:
        figures.append(
            f"{ratios[name]:.2f}×{unit} {on(name)}" if ratios[name] else f"not at all {on(name)}"
        )
        unit = "" if ratios[name] else unit
    return f"{subject} {verb} {listed(figures)}."


def _is_fast(device: str) -> bool:
    rate = re.match(r"\d+", device)
    return bool(rate and int(rate[0]) > 60)


def _subject(suspicion: Suspicion) -> str:
    variable = suspicion.key[0]
    if suspicion.write:
        return "The physics" if variable else "A random event"
    is_seen = names.is_position(variable) and suspicion.measure != "count"
    return (names.owner(variable) if is_seen else "") or variable


def _verb(kind: Kind, suspicion: Suspicion) -> tuple[str, str]:
    variable, instance = suspicion.key
    if suspicion.measure == "count":
        return "happens" if not variable else "appears" if instance < 0 else "changes", "often"
    if suspicion.write or kind == "frame-timer":
        return "runs", "fast"
    if suspicion.kind == "damping":
        return "settles", "fast"
    if names.is_angle(variable):
        return "turns", "fast"
    return "moves" if names.is_position(variable) else "changes", "fast"
