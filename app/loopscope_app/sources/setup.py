"""Everything that the controls set, as one frozen value that undo can bring back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from msgspec import structs

from loopscope import Device, Loop, Tape, Trace, examine, identify, play, simulate
from loopscope.hosts.protocol import Abilities
from loopscope.loops.settings import Setting, Value, declared
from loopscope.tapes.tape import Change
from loopscope_app import scenes
from loopscope_app.scenes import SceneSettings

MOST_COMPARISONS = 3


def naming(tape: Tape, loop: Loop | None) -> Tape:
    """The tape as it would be if it named this loop."""
    return replace(tape, changes=(Change(0, loop),)) if loop else tape


class Comparison(NamedTuple):
    """A run to compare with: the same frames under some changes, or another recording."""

    label: str
    changes: Mapping[str, object] = {}
    tape: Tape | None = None

    @classmethod
    def of(cls, loop: Loop) -> Self:
        return cls(str(loop), {"policy": loop.name, **loop.values})


class GameSettings(NamedTuple):
    """The settings of a running game's own loop."""

    policy: str | None
    values: Mapping[str, Value]
    borrowed: bool = False
    """Our runner drives its step."""

    @classmethod
    def of(cls, game: Abilities, **changes: Value) -> Self:
        return cls(game.policy, {**game.values, **changes}, game.borrowed)


@dataclass(frozen=True)
class Setup:
    loop: Loop | None = None
    """None shows a tape as it was recorded."""
    device: Device = field(default_factory=Device)
    seconds: float = 10.0
    """How long a simulated run is."""
    scene_settings: SceneSettings = field(default_factory=SceneSettings)
    with_scene: bool = False
    """Whether the scene is also run through a tape or a simulation."""
    update_cost: float | None = None
    reacting: bool = False
    comparisons: tuple[Comparison, ...] = ()
    label: str = ""
    """What the main run is called beside its comparisons, if not by its loop."""
    picked: Loop | None = None
    """Of several loops that fit a recording, the one that the user says the game has."""
    game: GameSettings | None = None
    """What a running game is told to use."""
    imposed: bool = False
    """Whether a running game is given the device, in place of its own machine."""
    slow_motion: float = 1.0

    @property
    def imposed_device(self) -> Device | None:
        return self.device if self.imposed else None

    @property
    def what_if(self) -> bool:
        """Whether a tape would be shown other than as recorded."""
        return self.loop is not None or self.update_cost is not None or self.reacting

    def loop_on(self, tape: Tape) -> Loop | None:
        return self.loop or self.picked or identify(tape).loop

    def changes(self, tape: Tape) -> bool:
        """Whether it makes a what-if of this tape. A cost does nothing without a loop."""
        return self.what_if and self.loop_on(tape) is not None

    def changed(
        self, changes: Mapping[str, object], loop: Loop | None = None, *, stored: bool = False
    ) -> Self:
        """With settings of the device, the scene or the loop changed. `loop` stands in for None."""
        rest = dict(changes)
        device = Device.named(str(rest.pop("device"))) if "device" in rest else self.device
        own = {name: rest.pop(name) for name in (*declared(Device), "vsync") if name in rest}
        staged: dict[str, object] = {
            name: setting.parse(rest.pop(name))
            for name, setting in declared(SceneSettings).items()
            if name in rest
        }
        if "scene" in rest:
            staged["scene"] = name = str(rest.pop("scene"))
            scenes.named(name)
        return replace(
            self,
            loop=(self.loop or loop or Loop.of()).changed(rest, stored=stored)
            if rest
            else self.loop,
            device=device.replace(**own, name="custom", description="") if own else device,
            scene_settings=structs.replace(self.scene_settings, **staged),
        )

    def setting(self, name: str) -> tuple[Setting, object]:
        """The declaration and the value of any setting that `changed` takes."""
        for owner in (self.device, self.scene_settings):
            if name in declared(type(owner)):
                return declared(type(owner))[name], getattr(owner, name)
        loop = self.loop or Loop.of()
        setting = loop.setting(name)
        return setting, loop.values[setting.name]

    def run(self, tape: Tape | None) -> Trace:
        """Play a tape, or with None simulate the device."""
        if tape is None:
            return simulate(self.device, self.loop, seconds=self.seconds)
        if not self.changes(tape):
            return examine(naming(tape, self.picked))
        return play(tape, self.loop_on(tape), update_cost=self.update_cost, reacting=self.reacting)

    def run_comparison(self, comparison: Comparison, tape: Tape | None) -> Trace:
        """The same frames under a comparison's changes."""
        return self.changed(
            comparison.changes, self.loop_on(tape) if tape else None, stored=True
        ).run(tape)
