"""Unity's FixedUpdate, as its manual describes it. Approximate."""

from typing import Annotated

from msgspec import Struct

from loopscope.policies import _common as common
from loopscope.policies._policy import Policy, State
from loopscope.policies._stages import begin_clamped, end_clamped, run_planned


class Settings(Struct, frozen=True):
    delta: Annotated[
        float, common.step(label="Fixed Timestep", engine_unit="s", also=("fixedDeltaTime",))
    ] = 20.0
    max_frame_delta: Annotated[
        float,
        common.long_frame(
            label="Maximum Allowed Timestep", engine_unit="s", also=("maximumDeltaTime",)
        ),
    ] = 1000 / 3
    interpolate: Annotated[
        bool, common.interpolation(label="Rigidbody interpolation", also=("interpolation",))
    ] = False


def snippet(settings: Settings) -> str:
    mode = "Interpolate" if settings.interpolate else "None"
    return f"""Time.fixedDeltaTime = {settings.delta / 1000:.7g}f;
Time.maximumDeltaTime = {settings.max_frame_delta / 1000:.7g}f;
GetComponent<Rigidbody>().interpolation = RigidbodyInterpolation.{mode};"""


POLICY = Policy(
    name="unity",
    summary="Unity's FixedUpdate (approximate): 50 Hz, long frames clamped, no cap.",
    checked="approximate: modelled on its manual only",
    settings=Settings,
    state=State,
    snippet=snippet,
    begin=begin_clamped,
    due=run_planned,
    end=end_clamped,
)
