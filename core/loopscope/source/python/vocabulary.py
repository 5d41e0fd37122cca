"""What the names of Python's library and of game engines mean. None of them is the user's own."""

from __future__ import annotations

import math


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


CLOCK_CALLS = _names(
    "tick tick_busy_loop get_ticks get_time get_rawtime get_fps time time_ns perf_counter "
    "perf_counter_ns monotonic monotonic_ns now get_frame_time GetFrameTime getDt get_dt "
    "getFrameTime"
)
CLOCK_FIELDS = _names("time.dt globalClock.dt clock.dt task.time")
TIMED_CALLBACKS = _names("on_update on_fixed_update")
"""An engine calls these with the frame's time."""
RANDOM_CALLS = _names(
    "random uniform randint randrange choice choices getrandbits gauss rand integers rndi rndf "
    "get_random_value"
)
PURE_CALLS = (
    frozenset(dir(math))
    | RANDOM_CALLS
    | _names(
        "int float bool abs min max round sum len range divmod tuple list sorted zip enumerate "
        "reversed any all isinstance next lerp clamp Vector2 Vector3 Vec2 Vec3 Vec2d"
    )
)
"""These only work out a value from their arguments."""
CAP_CALLS = _names("tick tick_busy_loop set_target_fps")
TEXT_CALLS = _names("str repr format")
LOG_CALLS = _names("print set_caption set_window_title debug info warning")
LOOK_CALLS = _names("set_alpha fill Color hsv_to_rgb hls_to_rgb set_texture setColor setAlphaScale")
SHAPES = _names("rect circle line lines aaline aalines polygon ellipse arc")
"""pygame's `draw` takes a colour as the second argument of these."""

LOOK_FIELDS = _names("alpha opacity color colour hsva hsla")
COMPONENTS = _names(
    "x y z w h width height left right top bottom center centerx centery topleft topright "
    "bottomleft bottomright midtop midbottom midleft midright center_x center_y"
)
"""Parts of a vector, a rectangle or a sprite, where writing one changes the whole."""
ENGINE_FIELDS = COMPONENTS | _names(
    "rect pos position angle radians rotation rotation_x rotation_y rotation_z scale velocity "
    "angular_velocity change_x change_y change_angle"
)
"""An engine reads these from a sprite or a body by itself."""

MOVING_METHODS = _names(
    "move_ip inflate_ip scale_by_ip rotate_ip rotate_rad_ip move_towards_ip "
    "apply_impulse_at_local_point apply_impulse_at_world_point"
)
STEPPING_METHODS = _names("step update on_update move forward strafe turn_left turn_right")
"""An engine moves things in these, but games have methods of the same names."""
ADDING_METHODS = _names("append appendleft insert")
WAITING_CALLS = _names("tick tick_busy_loop flip sleep wait delay frame present end_drawing")
POINT_TESTS = _names("collidepoint collides_with_point")
