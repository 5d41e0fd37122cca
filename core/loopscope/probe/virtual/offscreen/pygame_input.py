"""Plays keys and the mouse into pygame: as events, and as the state that a game polls."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import Any

from ...clocks import MS
from ...engines.pygame import engine_of
from ...engines.wrappers import caller
from ...signs import POLLED
from ..player import BUTTON, KEY, MOVE, Action, spellings
from ..virtual_run import VirtualRun

BUTTONS = {"left": 1, "middle": 2, "right": 3}
MODIFIERS = ("LSHIFT", "RSHIFT", "LCTRL", "RCTRL", "LALT", "RALT")
SCANCODES = 512
EVENT_WAIT = 1 * MS


class Keys(tuple[bool, ...]):
    """What `key.get_pressed` gives: a sequence of flags that is indexed by key code."""

    down: frozenset[int]

    def __new__(cls, down: Collection[int]) -> Keys:
        keys = super().__new__(cls, (True,) * len(down) + (False,) * (SCANCODES - len(down)))
        keys.down = frozenset(down)
        return keys

    def __getitem__(self, code: Any) -> Any:
        return code in self.down


class ScriptedInput:
    def __init__(self, run: VirtualRun, pygame: Any, post_sounds: Callable[[], None]) -> None:
        self._run, self._player, self._pygame = run, run.player, pygame
        self._post_sounds = post_sounds
        self._keys = Keys(())
        self._moved = (0, 0)
        self._repeat: tuple[str, int] | None = None
        """The key that was pressed last, and when it next repeats."""

    def install(self) -> None:
        pygame, player = self._pygame, self._player
        vars(pygame.key).update(
            get_pressed=lambda: self._keys, get_mods=self._modifiers, get_focused=lambda: True
        )
        vars(pygame.mouse).update(
            get_pressed=lambda num_buttons=3, **_: _flags(player.holding(BUTTON), num_buttons),
            get_pos=lambda *_, **__: player.pointer(self._size()),
            set_pos=self._put_pointer,
            get_rel=self._take_movement,
            get_focused=lambda: True,
        )
        if hasattr(pygame.key, "get_just_pressed"):
            pygame.key.get_just_pressed = lambda: self._codes(player.just(KEY, True))
            pygame.key.get_just_released = lambda: self._codes(player.just(KEY, False))
            pygame.mouse.get_just_pressed = lambda: _flags(player.just(BUTTON, True), 5)
            pygame.mouse.get_just_released = lambda: _flags(player.just(BUTTON, False), 5)
        self._patch_events()

    def _patch_events(self) -> None:
        run, pygame, real_poll = self._run, self._pygame, self._pygame.event.poll
        engine = engine_of(run)

        def polling(real: Any) -> Any:
            @wraps(real)
            def read_events(*arguments: Any, **options: Any) -> Any:
                # A loop that only waits for a key would otherwise never let the time pass.
                run.beat(POLLED, caller(), engine)
                self._post_due()
                return real(*arguments, **options)

            return read_events

        def wait(timeout: int = 0) -> Any:
            give_up = run.clock.exact() + timeout * MS if timeout else float("inf")
            self._post_due()
            while (event := real_poll()).type == pygame.NOEVENT and run.clock.exact() < give_up:
                if not run.times:
                    run.beat(POLLED, None, engine)
                run.clock.wait(EVENT_WAIT)
                self._post_due()
            return event

        for name in ("get", "poll", "peek", "pump"):
            setattr(pygame.event, name, polling(getattr(pygame.event, name)))
        pygame.event.wait = wait

    def _post_due(self) -> None:
        if not self._pygame.display.get_init():
            return
        engine_of(self._run).post_timers()
        self._post_sounds()
        self._repeat_key()
        for action in self._run.due_input(self._size()):
            if action.kind == KEY:
                self._key(action)
            elif action.kind == MOVE:
                self._move(action.step)
            elif action.name in BUTTONS:
                kind = "MOUSEBUTTONDOWN" if action.down else "MOUSEBUTTONUP"
                position = self._player.pointer(self._size())
                self._post(kind, pos=position, button=BUTTONS[action.name], touch=False)

    def _key(self, action: Action) -> None:
        self._keys = self._codes(self._player.holding(KEY))
        self._post_key(action.name, action.down)
        if action.down and (delay := self._pygame.key.get_repeat()[0]):
            self._repeat = action.name, self._run.clock.exact() + delay * MS
        elif self._repeat and self._repeat[0] == action.name:
            self._repeat = None

    def _repeat_key(self) -> None:
        while self._repeat and self._repeat[1] <= self._run.clock.exact():
            (name, due), interval = self._repeat, self._pygame.key.get_repeat()[1]
            self._repeat = (name, due + interval * MS) if interval else None
            self._post_key(name, down=True)

    def _post_key(self, name: str, down: bool) -> None:
        code = self._player.key_code(self._pygame, "K_", name)
        if code is None:
            return
        text = chr(code) if code < 128 else ""
        scancodes = (getattr(self._pygame, f"KSCAN_{each.upper()}", 0) for each in spellings(name))
        fields = {"key": code, "unicode": text, "scancode": max(scancodes)}
        self._post("KEYDOWN" if down else "KEYUP", mod=self._modifiers(), **fields)
        if down and text and text.isprintable():
            self._post("TEXTINPUT", text=text)

    def _move(self, step: tuple[int, int]) -> None:
        self._moved = (self._moved[0] + step[0], self._moved[1] + step[1])
        buttons = _flags(self._player.holding(BUTTON), 3)
        self._post("MOUSEMOTION", pos=self._player.position, rel=step, buttons=buttons, touch=False)

    def _post(self, kind: str, **fields: object) -> None:
        event = self._pygame.event
        event.post(event.Event(getattr(self._pygame, kind), window=None, **fields))

    def _size(self) -> tuple[int, int]:
        screen = self._pygame.display.get_surface()
        return screen.get_size() if screen else (0, 0)

    def _put_pointer(self, x: Any, y: Any = None) -> None:
        x, y = x if y is None else (x, y)
        self._player.position = int(x), int(y)

    def _take_movement(self) -> tuple[int, int]:
        moved, self._moved = self._moved, (0, 0)
        return moved

    def _codes(self, names: Iterable[str]) -> Keys:
        return Keys({self._player.key_code(self._pygame, "K_", name) for name in names} - {None})

    def _modifiers(self) -> int:
        held = [name for name in MODIFIERS if self._keys[getattr(self._pygame, f"K_{name}")]]
        return sum(getattr(self._pygame, f"KMOD_{name}") for name in held)


def _flags(names: Collection[str], count: int) -> tuple[bool, ...]:
    return (*(name in names for name in BUTTONS), False, False)[:count]
