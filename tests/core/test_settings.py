import pytest

from loopscope import Loop, SettingError, policies


@pytest.mark.parametrize("typed", [1000 / 120, "1000/120", "120Hz", "120 hz", "120fps", "1/120 s"])
def test_a_delta_can_be_typed_in_several_ways(typed):
    assert Loop.of(delta=typed).values["delta"] == pytest.approx(1000 / 120, rel=1e-15)


@pytest.mark.parametrize(
    ("policy", "given", "name", "value"),
    [
        ("matter", {"maxFrameTime": "50"}, "max_frame_time", 50),
        ("matter", {"maxUpdates": "auto"}, "max_updates", None),
        ("matter", {"maxUpdates": 0}, "max_updates", None),
        ("matter", {"frameDeltaSmoothing": "off"}, "frame_delta_smoothing", False),
        ("godot", {"physics_ticks_per_second": 125}, "delta", 8),
        ("unity", {"Fixed Timestep": 0.01}, "delta", 10),
        ("accumulator", {"fixedFps": 50}, "delta", 20),
        ("arcade", {"fixed_frame_cap": 0}, "fixed_frame_cap", 0),
    ],
)
def test_an_engines_own_names_come_with_its_own_units(policy, given, name, value):
    assert Loop.of(policy, **given).values[name] == value


@pytest.mark.parametrize(
    "value", [0, -1, 1001, float("nan"), float("inf"), "soon", "1/0", True, []]
)
def test_a_refusal_gives_the_name_the_range_and_the_value(value):
    with pytest.raises(SettingError) as refusal:
        Loop.of(delta=value)
    assert str(refusal.value) == f"delta must be a number from 0.1 to 1000 ms, not {value!r}"


@pytest.mark.parametrize(
    ("policy", "settings", "words"),
    [
        ("matter", {"max_updates": 2.5}, "whole number"),
        ("matter", {"max_updates": 10**400}, "whole number"),
        ("matter", {"frame_delta_snapping": "maybe"}, "true or false"),
        ("matter", {"speed": 1}, "it has delta, max_frame_time"),
        ("unreal", {}, "there are accumulator"),
    ],
)
def test_other_refusals(policy, settings, words):
    with pytest.raises(SettingError, match=words):
        Loop.of(policy, **settings)


def test_advice_spells_a_step_exactly():
    assert str(Loop.of(delta="144Hz")) == "matter with step (delta) = 1000/144 ms"
    assert str(Loop.of("unity", delta="60Hz")) == "unity with step (Fixed Timestep) = 1/60 s"
    assert str(Loop.of("godot", delta=8)) == "godot with step (physics_ticks_per_second) = 125 Hz"


@pytest.mark.parametrize("policy", policies.NAMES)
def test_every_setting_is_declared_and_reaches_the_snippet(policy):
    loop = Loop.of(policy)
    assert set(loop.declared) == set(loop.values)
    for name, setting in loop.declared.items():
        tried = [True, False] if setting.kind is bool else setting.usual
        loops = {loop.replace(**{name: value}) for value in tried}
        assert len({each.snippet() for each in loops}) == len(loops) > 1, name


def test_godot_ticks_at_a_whole_rate():
    loop = Loop.of("godot", delta=7)
    assert loop.values["delta"] == 1000 / 143
    assert "physics_ticks_per_second=143\n" in loop.snippet()
    assert str(loop) == "godot with step (physics_ticks_per_second) = 143 Hz"
    with pytest.raises(SettingError, match=r"must be a whole number, not 59\.94"):
        Loop.of("godot", physics_ticks_per_second=59.94)


@pytest.mark.parametrize(
    ("policy", "first", "then", "name", "value"),
    [
        ("unity", {}, {"max_frame_delta": 10}, "max_frame_delta", 20),
        ("unity", {}, {"max_frame_delta": 10, "delta": 5}, "max_frame_delta", 10),
        ("unity", {"max_frame_delta": 30}, {"delta": 50}, "max_frame_delta", 50),
        ("arcade", {}, {"update_rate": 50}, "draw_rate", 50),
        ("arcade", {}, {"draw_rate": 5}, "draw_rate", 1000 / 60),
        ("arcade", {}, {"draw_rate": 5, "update_rate": None}, "draw_rate", 5),
    ],
)
def test_a_setting_is_raised_where_its_engine_raises_it(policy, first, then, name, value):
    assert Loop.of(policy, **first).replace(**then).values[name] == value


@pytest.mark.parametrize(
    ("policy", "settings", "values"),
    [
        ("godot", {"physics_ticks_per_second": 62.5}, {"delta": 16}),
        ("unity", {"max_frame_delta": 10}, {"max_frame_delta": 10, "display_timing": False}),
        ("arcade", {}, {"update_rate": None, "draw_rate": None}),
        ("arcade", {"update_rate": 10}, {"update_rate": 10, "draw_rate": None}),
    ],
)
def test_stored_settings_mean_what_they_meant_when_they_were_stored(policy, settings, values):
    loop = Loop.stored(policy, settings)
    assert values.items() <= loop.values.items()
    assert values.items() <= loop.replace(interpolate=True).values.items()
    assert Loop.of().changed({"policy": policy}, stored=True).changed(settings, stored=True) == loop
    assert Loop.stored(policy, loop.values) == loop


def test_a_limit_at_its_highest_is_none():
    loop = Loop.of("accumulator", max_updates="none")
    assert loop.settings.max_updates == 100_000
    assert str(loop) == "accumulator with update cap (maxStepsPerFrame) = none"
