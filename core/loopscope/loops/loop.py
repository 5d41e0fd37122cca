"""A loop: a policy together with valid values for all of its settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from msgspec import structs

from loopscope import policies
from loopscope.errors import SettingError
from loopscope.loops.settings import UNSET, Setting, Value, declared, find
from loopscope.policies import Policy


@dataclass(frozen=True, slots=True)
class Loop:
    """Frozen: to change a setting, make another with `replace`."""

    policy: Policy
    settings: Any
    """The policy's own `Settings`, as its arithmetic reads them."""

    @classmethod
    def of(cls, policy: str = "matter", /, **settings: object) -> Self:
        """The named policy, with its defaults for the settings that are not given."""
        found = policies.named(policy)
        return cls(found, found.settings()).replace(**settings)

    @classmethod
    def stored(cls, policy: str, settings: Mapping[str, object]) -> Self:
        """The loop that a file describes, even with values that its engine would not take."""
        loop = cls.of(policy)
        off = {
            name: False if setting.kind is bool else None
            for name, setting in loop.declared.items()
            if setting.off_unless_stored
        }
        return loop._with(off)._with(loop._parsed(settings, Setting.parse))

    def replace(self, /, **changes: object) -> Self:
        """This loop with some settings changed, as its engine would take them.

        Takes our names or the engine's.
        """
        valid = self._parsed(changes, Setting.for_engine)
        for name, setting in self.declared.items():
            if setting.at_least and valid.keys() & {name, setting.at_least}:
                values = self.values | valid
                value, floor = values[name], values[setting.at_least]
                if value and floor and value < floor:
                    valid[name] = floor
        return self._with(valid)

    def changed(self, changes: Mapping[str, object], *, stored: bool = False) -> "Loop":
        """As `replace`, but the key `policy` starts from another policy, as in a finding's fix.

        Changes that are `stored` in a file are read as `Loop.stored` reads them.
        """
        changes = dict(changes)
        policy = policies.named(str(changes.pop("policy", self.name)))
        if stored:
            kept = self.values if policy is self.policy else {}
            return Loop.stored(policy.name, {**kept, **changes})
        return (self if policy is self.policy else Loop.of(policy.name)).replace(**changes)

    def _parsed(
        self, changes: Mapping[str, object], parse: Callable[[Setting, object, str], Value]
    ) -> dict[str, Value]:
        valid = {}
        for spelling, given in changes.items():
            setting = self.setting(spelling)
            valid[setting.name] = parse(setting, given, spelling)
        return valid

    def _with(self, values: Mapping[str, Value]) -> Self:
        fields = {name: UNSET if value is None else value for name, value in values.items()}
        return type(self)(self.policy, structs.replace(self.settings, **fields))

    def setting(self, spelling: str) -> Setting:
        """The declaration of one setting."""
        setting = self.declared.get(spelling) or find(self.declared.values(), spelling)
        if setting is None:
            names = ", ".join(self.declared)
            raise SettingError(f"{self.name} has no setting {spelling!r:.40}; it has {names}")
        return setting

    @property
    def name(self) -> str:
        return self.policy.name

    @property
    def declared(self) -> dict[str, Setting]:
        return declared(self.policy.settings)

    @property
    def values(self) -> dict[str, Value]:
        """Every setting by name; None stands for automatic or off."""
        values = structs.asdict(self.settings)
        return {name: None if value == UNSET else value for name, value in values.items()}

    @property
    def time_scale(self) -> float:
        """The speed that this loop is meant to run at."""
        return float(getattr(self.settings, "time_scale", 1.0))

    @property
    def display_timed(self) -> bool:
        """Whether its deltas come from the display, and so have none of a clock's noise."""
        return bool(getattr(self.settings, "display_timing", False))

    def differences(self, other: "Loop") -> dict[str, Value]:
        """The settings in which this loop differs from another of the same policy."""
        theirs = other.values
        return {name: value for name, value in self.values.items() if value != theirs[name]}

    def changes_gameplay(self, other: "Loop") -> bool:
        """Whether it differs from another loop of its policy in how the game plays."""
        same = self.policy is other.policy
        return same and any(self.declared[name].gameplay for name in self.differences(other))

    def switches(self) -> list[dict[str, Value]]:
        """A change for each setting that is on or off, to its other value."""
        values = self.values
        return [
            {name: not values[name]}
            for name, setting in self.declared.items()
            if setting.kind is bool and (values[name] or not setting.never_turned_on)
        ]

    def advise(self, values: Mapping[str, Value], *, named: bool = True) -> str:
        """Some settings, with the engine's own names unless the game has none."""
        settings = self.declared
        return ", ".join(settings[n].advise(value, named=named) for n, value in values.items())

    def snippet(self) -> str:
        """These settings as code to paste into the engine."""
        return self.policy.snippet(self.settings)

    def __str__(self) -> str:
        changed = self.advise(self.differences(Loop.of(self.name)))
        return f"{self.name} with {changed}" if changed else self.name
