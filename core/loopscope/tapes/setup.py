"""The device and the scene that a run had, and the name that they give it."""

from typing import Any, Literal

from msgspec import Struct, structs

from loopscope.tapes.events import TapeEvent
from loopscope.tapes.tape import Tape

Values = dict[str, Any]
Part = Literal["device", "scene"]


def values_of(settings: Struct | None) -> Values:
    """A device, or a scene's settings, as a tape stores them."""
    return {} if settings is None else structs.asdict(settings)


def change_data(part: Part, settings: Struct | None) -> Values:
    """The data of the `setting` event that says what the device or the scene has become."""
    return {"what": part, "values": values_of(settings)}


def device_of(tape: Tape) -> Values:
    """The device that the run ended on; nothing if that was its own machine, or is not known."""
    changes = (_device_in(event) for event in reversed(tape.track("setting")))
    return next((values for values in changes if values is not None), tape.origin.device)


def scene_of(tape: Tape) -> Values:
    changes = (_values_in(event, "scene") for event in reversed(tape.track("setting")))
    return next((values for values in changes if values is not None), tape.origin.scene)


def device_name(device: Values) -> str:
    """Its own name or, if it was set by hand, its rate and what an update costs on it."""
    name, hz, cost = (
        str(device.get("name", "")),
        number(device, "hz"),
        number(device, "update_cost"),
    )
    if name != "custom" or not hz:
        return name
    return f"{hz:g} Hz with {cost:g} ms updates" if cost else f"{hz:g} Hz"


def number(values: Values, name: str) -> float | None:
    """A file may put anything among the values."""
    value = values.get(name)
    return value if isinstance(value, int | float) and abs(value) < 1e15 else None


def game_name(tape: Tape) -> str:
    return tape.origin.game or str(scene_of(tape).get("scene", ""))


def run_name(tape: Tape) -> str:
    """Such as "game.py on weak-phone"; nothing if the tape does not say what ran."""
    game, device = game_name(tape), device_name(device_of(tape))
    return f"{game} on {device}" if game and device else game


def _values_in(event: TapeEvent, part: Part) -> Values | None:
    values = event.data.get("values")
    return values if event.word("what") == part and isinstance(values, dict) else None


def _device_in(event: TapeEvent) -> Values | None:
    if (values := _values_in(event, "device")) is not None:
        return values
    # Without values, as on older tapes, the text gives at least the name.
    if event.text.startswith("device = "):
        return {"name": event.text.removeprefix("device = ")}
    return {} if event.text == "its own machine" or event.data.get("device") is False else None
