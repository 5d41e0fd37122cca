"""Phaser 4: as 3.90, but its limiter carries the remainder, and so keeps to its rate."""

from typing import Annotated

from loopscope.loops.frame import Frame
from loopscope.loops.settings import UNSET, Setting
from loopscope.policies import _common as common
from loopscope.policies import _phaser as phaser
from loopscope.policies._phaser import PhaserState, release, take_frame
from loopscope.policies._policy import Duration, Policy
from loopscope.policies._stages import skip


class Settings(phaser.Settings, frozen=True):
    limit: Annotated[
        float,
        common.fps_cap(
            label="fps.limit", help="Step this often on average, if the display is faster."
        ),
    ] = UNSET
    before_4_3: Annotated[
        bool,
        Setting(
            "Phaser before 4.3",
            "Phaser 4.0 to 4.2 hand the limiter's remainder to the game twice, so a game with an "
            "fps.limit runs too fast. To turn this off, upgrade.",
            gameplay=True,
            never_turned_on=True,
        ),
    ] = False


class Phaser4State(PhaserState):
    limiter_phase: Duration = 0.0


def begin(state: Phaser4State, settings: Settings, frame: Frame) -> None:
    take_frame(state, settings, frame)
    if settings.limit <= 0:
        state.limiter_phase = 0.0
        release(state, settings, frame)
        return
    interval = 1000 / settings.limit
    state.limiter_phase += frame.frame_delta
    if state.limiter_phase < interval:
        skip(frame)
        return
    state.limiter_phase %= interval
    release(state, settings, frame)
    if settings.before_4_3:
        state.limited = state.limiter_phase
        frame.adjustment -= state.limiter_phase


def snippet(settings: Settings) -> str:
    version = "4.0 to 4.2" if settings.before_4_3 else "4.3 or later"
    return f"// Phaser {version}\n{phaser.config(settings)}"


POLICY = Policy(
    name="phaser4",
    summary="Phaser 4 with Arcade Physics: as 3.90, but the limiter carries its remainder.",
    checked="phaser 4.3.0 and 4.2.1, frame by frame",
    settings=Settings,
    state=Phaser4State,
    snippet=snippet,
    begin=begin,
    due=phaser.due,
    mid_game=lambda settings, delta: phaser.past_cool_down(Phaser4State(), settings, delta),
)
