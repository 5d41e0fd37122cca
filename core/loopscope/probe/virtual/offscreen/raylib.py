"""raylib with scripted input, and a hidden window that is never presented."""

from __future__ import annotations

import os
import random
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from ...engines.raylib import VSYNC_HINT, replace
from ..clock import SECOND
from ..ending import needs_screen
from ..pictures import small_png
from ..player import BUTTON, KEY, MOVE
from ..virtual_run import VirtualRun

HIDDEN = 0x80
FILLS_THE_SCREEN = 0x2 | 0x400 | 0x8000  # fullscreen, maximized and borderless
BUTTONS = {"left": 0, "right": 1, "middle": 2}
REPLACED = (
    *("InitWindow", "SetConfigFlags", "SetWindowState", "IsWindowState", "EndDrawing", "WaitTime"),
    *("GetMonitorRefreshRate", "GetRandomValue", "PlaySound", "StopSound", "IsSoundPlaying"),
    *("PlayMusicStream", "StopMusicStream", "IsMusicStreamPlaying"),
    *("IsKeyDown", "IsKeyUp", "IsKeyPressed", "IsKeyReleased", "GetKeyPressed"),
    *("IsMouseButtonDown", "IsMouseButtonUp", "IsMouseButtonPressed", "IsMouseButtonReleased"),
    *("GetMousePosition", "GetMouseX", "GetMouseY", "GetMouseDelta"),
)
# These would touch the user's screen, pointer or speakers.
IGNORED = {"ToggleFullscreen", "ToggleBorderlessWindowed", "MaximizeWindow", "SetMasterVolume"}
IGNORED |= {"DisableCursor", "SetMousePosition", "OpenURL", "PlayAudioStream"}


class Screen:
    """Its methods are named as pyray names raylib's functions."""

    def __init__(self, run: VirtualRun, raylib: Any) -> None:
        self._run, self._player = run, run.player
        self._real = SimpleNamespace(**vars(raylib))
        self._flags = 0
        self._typed: list[int] = []
        self._sounds: dict[object, float] = {}

    def init_window(self, width: int, height: int, title: str | bytes) -> None:
        needs_screen(self._run)
        self._real.SetConfigFlags(HIDDEN)
        self._real.InitWindow(width, height, os.fsencode(title))
        self._run.at_frame.append(self._take_input)

    def set_config_flags(self, flags: int) -> None:
        self._flags |= flags
        self._real.SetConfigFlags(flags & ~(FILLS_THE_SCREEN | VSYNC_HINT))

    def set_window_state(self, flags: int) -> None:
        self._flags |= flags

    def is_window_state(self, flags: int) -> bool:
        return bool(self._flags & flags)

    def get_monitor_refresh_rate(self, monitor: int) -> int:
        return 0  # the device answers

    def end_drawing(self) -> None:
        real, run = self._real, self._run
        real.rlDrawRenderBatchActive()
        if run.wants_picture:
            image = real.LoadImageFromScreen()
            real.ImageFlipVertical(real.ffi.addressof(image))
            pixels = bytes(real.ffi.buffer(image.data, image.width * image.height * 4))
            run.pictures.append((run.time, small_png(pixels, image.width, image.height)))
            real.UnloadImage(image)

    def wait_time(self, seconds: float) -> None:
        self._run.clock.wait(seconds * SECOND)

    def get_random_value(self, low: int, high: int) -> int:
        return random.randint(*sorted((low, high)))

    def play_sound(self, sound: Any) -> None:
        seconds = sound.frameCount / (sound.stream.sampleRate or 1)
        self._sounds[sound.stream.buffer] = self._run.clock.exact() + seconds * SECOND

    def stop_sound(self, sound: Any) -> None:
        self._sounds.pop(sound.stream.buffer, None)

    def is_sound_playing(self, sound: Any) -> bool:
        return self._run.clock.now() < self._sounds.get(sound.stream.buffer, 0)

    def play_music_stream(self, music: Any) -> None:
        self.play_sound(music)
        if music.looping:
            self._sounds[music.stream.buffer] = float("inf")

    stop_music_stream, is_music_stream_playing = stop_sound, is_sound_playing

    def is_key_down(self, key: int) -> bool:
        return key in self._keys(self._player.holding(KEY))

    def is_key_up(self, key: int) -> bool:
        return not self.is_key_down(key)

    def is_key_pressed(self, key: int) -> bool:
        return key in self._keys(self._player.just(KEY, True))

    def is_key_released(self, key: int) -> bool:
        return key in self._keys(self._player.just(KEY, False))

    def get_key_pressed(self) -> int:
        return self._typed.pop(0) if self._typed else 0

    def is_mouse_button_down(self, button: int) -> bool:
        return button in map(BUTTONS.get, self._player.holding(BUTTON))

    def is_mouse_button_up(self, button: int) -> bool:
        return not self.is_mouse_button_down(button)

    def is_mouse_button_pressed(self, button: int) -> bool:
        return button in map(BUTTONS.get, self._player.just(BUTTON, True))

    def is_mouse_button_released(self, button: int) -> bool:
        return button in map(BUTTONS.get, self._player.just(BUTTON, False))

    def get_mouse_position(self) -> Any:
        return self._vector(self._player.pointer(self._size()))

    def get_mouse_x(self) -> int:
        return self._player.pointer(self._size())[0]

    def get_mouse_y(self) -> int:
        return self._player.pointer(self._size())[1]

    def get_mouse_delta(self) -> Any:
        steps = [action.step for action in self._player.fresh if action.kind == MOVE]
        return self._vector([sum(axis) for axis in zip((0, 0), *steps)])

    def _take_input(self) -> None:
        actions = list(self._run.due_input(self._size()))
        self._typed = self._keys(each.name for each in actions if each.kind == KEY and each.down)

    def _keys(self, names: Iterable[str]) -> list[int]:
        return [self._player.key_code(self._real, "KEY_", name) or 0 for name in names]

    def _size(self) -> tuple[int, int]:
        return self._real.GetScreenWidth(), self._real.GetScreenHeight()

    def _vector(self, parts: Iterable[float]) -> Any:
        return self._real.ffi.new("Vector2 *", list(parts))[0]


def _raylib(run: VirtualRun, raylib: Any) -> None:
    run.engine_name = "raylib"
    replace(raylib, Screen(run, raylib), REPLACED)
    ignored = list(IGNORED)
    if not run.request["pictures"]:  # nothing is read back from a window that is never shown
        drawing = ("Draw", "ClearBackground") if run.skips_drawing else ("DrawM", "ClearBack")
        ignored += [name for name in vars(raylib) if name.startswith(drawing)]
    replace(raylib, Nothing(), ignored)


class Nothing:
    def __getattr__(self, name: str) -> Any:
        return lambda *_: None


PATCHES = {"raylib": _raylib}
