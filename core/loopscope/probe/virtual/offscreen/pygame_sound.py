"""pygame's mixer on the virtual clock. Nothing is played, but sounds and music end in time."""

from __future__ import annotations

import math
import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

from ...clocks import MS
from ...stand_in import subclass
from ..clock import SECOND
from ..virtual_run import VirtualRun

SILENCE = bytes(64)


class Voice:
    """A channel. The music is one too, and its sound is a file."""

    def __init__(self, mixer: Mixer, number: int) -> None:
        self.id, self._mixer, self._clock = number, mixer, mixer.run.clock
        self._sound = self._queued = None
        self._began, self._loops, self._limit = 0, 0, math.inf
        self._paused_at: int | None = None
        self._volume, self._end_event = 1.0, 0

    def play(self, sound: Any, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> None:
        self.stop()
        self._sound, self._loops, self._began = sound, loops, self._clock.exact()
        self._limit = maxtime * MS if maxtime > 0 else math.inf

    def stop(self) -> None:
        self._queued = None
        self._end(self._clock.exact())

    def fadeout(self, time: int) -> None:
        self._limit = min(self._limit, self._played() + time * MS)

    def pause(self) -> None:
        self._paused_at = self._began + self._played()

    def unpause(self) -> None:
        self._began, self._paused_at = self._clock.exact() - self._played(), None

    def queue(self, sound: Any) -> None:
        if self.get_busy():
            self._queued = sound
        else:
            self.play(sound)

    def get_sound(self) -> Any:
        while self._sound is not None and self._played() >= (length := self._length()):
            self._end(self._began + round(length))
        return self._sound

    def get_busy(self) -> bool:
        self._clock.now()  # a loop that only asks this must let the time pass
        return self.get_sound() is not None

    def get_queue(self) -> Any:
        return self.get_sound() and self._queued

    def set_volume(self, left: float, right: float | None = None) -> None:
        self._volume = min(max(left, 0.0), 1.0)

    def get_volume(self) -> float:
        return self._volume

    def set_endevent(self, type: int = 0) -> None:
        self._end_event = type

    def get_endevent(self) -> int:
        return self._end_event

    def set_source_location(self, angle: float, distance: float) -> None:
        pass

    def _played(self) -> int:
        return (self._clock.exact() if self._paused_at is None else self._paused_at) - self._began

    def _length(self) -> float:
        if self._loops < 0:
            return self._limit
        return min(self._limit, max(self._seconds() * SECOND, MS) * (self._loops + 1))

    def _seconds(self) -> float:
        return float(self._sound.get_length())  # type: ignore[attr-defined]

    def _end(self, moment: int) -> None:
        pygame = self._mixer.pygame
        if self._sound is not None and self._end_event and pygame.display.get_init():
            pygame.event.post(pygame.event.Event(self._end_event, code=self.id))
        self._sound, self._queued, self._paused_at = self._queued, None, None
        self._began, self._loops, self._limit = moment, 0, math.inf


class Music(Voice):
    def __init__(self, mixer: Mixer, module: Any) -> None:
        super().__init__(mixer, 0)
        self._real_load, self._loaded, self._skipped = module.load, None, 0.0
        vars(module).update(load=self.load, play=self.start, queue=self.add, get_pos=self.position)
        shared = ("stop", "fadeout", "pause", "unpause", "set_endevent", "get_endevent")
        vars(module).update({name: getattr(self, name) for name in shared})
        module.get_busy = lambda: self.get_busy() and self._paused_at is None
        module.set_pos = module.rewind = lambda *_: None

    def load(self, filename: Any, *rest: Any, **options: Any) -> None:
        if hasattr(filename, "read"):  # SDL closes it, so this is the only chance to measure it
            from io import BytesIO

            filename = BytesIO(contents := filename.read())
            self._real_load(BytesIO(contents), *rest, **options)
        else:
            self._real_load(filename, *rest, **options)
            filename = Path(os.fsdecode(filename)).absolute()
        self._loaded, self._sound = filename, None

    def start(self, loops: int = 0, start: float = 0.0, fade_ms: int = 0) -> None:
        if self._loaded is None:
            raise self._mixer.pygame.error("music not loaded")
        self._sound, self._skipped = None, start
        self.play(self._loaded, loops)

    def add(self, filename: Any, *_: Any, **__: Any) -> None:
        self._queued = filename

    def position(self) -> int:
        return self._played() // MS if self.get_busy() else -1

    def _seconds(self) -> float:
        return self._mixer.length_of(self._sound) - self._skipped


class Mixer:
    def __init__(self, run: VirtualRun, pygame: Any) -> None:
        self.run, self.pygame = run, pygame
        self._voices: dict[int, Voice] = {}
        self._lengths: dict[Any, float] = {}
        self._reserved = 0
        if music := sys.modules.get("pygame.mixer_music"):
            self._real_sound = pygame.mixer.Sound
            self._music = Music(self, music)
            self._patch(pygame.mixer)

    def post_due(self) -> None:
        for voice in (*self._voices.values(), getattr(self, "_music", None)):
            if voice and voice.get_endevent():
                voice.get_sound()

    def length_of(self, file: Any) -> float:
        """In seconds. To decode a song takes about one, so all the runs of a check share this."""
        if file not in self._lengths:
            note = self._note_for(file)
            try:
                self._lengths[file] = float(note.read_text() if note else "")
            except (OSError, ValueError):
                self._lengths[file] = math.inf
                with suppress(self.pygame.error):  # such as MIDI, which plays only as music
                    self._lengths[file] = self._real_sound(file).get_length()
                    if note:
                        note.write_text(repr(self._lengths[file]))
        return self._lengths[file]

    def _note_for(self, file: Any) -> Path | None:
        if not isinstance(file, (str, Path)) or not Path(file).is_file():
            return None
        real = self.run.files.mirror.real_name(Path(file).absolute())
        return self.run.cache / f"sound-{crc32(bytes(real))}-{Path(file).stat().st_size}"

    def _voice(self, id: int) -> Voice:
        if not 0 <= id < self.pygame.mixer.get_num_channels():
            raise IndexError("invalid channel index")
        return self._voices.setdefault(id, self._voices.get(id) or Voice(self, id))

    def _find(self, force: bool = False, first: int = 0) -> Voice | None:
        voices = list(map(self._voice, range(first, self.pygame.mixer.get_num_channels())))
        oldest = min(voices, key=lambda voice: voice._began) if force else None
        return next((voice for voice in voices if not voice.get_busy()), oldest)

    def _playing(self, sound: Any = None) -> list[Voice]:
        busy = [voice for voice in self._voices.values() if voice.get_busy()]
        return [voice for voice in busy if sound is None or voice.get_sound() is sound]

    def _patch(self, mixer: Any) -> None:
        real = self._real_sound

        def each_playing(method: str) -> Any:
            def call(sound: Any, *arguments: Any) -> None:
                for voice in self._playing(sound):
                    getattr(voice, method)(*arguments)

            return call

        def create(sound: Any, *arguments: Any, **options: Any) -> None:
            file = arguments[0] if arguments else options.get("file")
            can_skip = self.run.skips_drawing and mixer.get_init() and self._note_for(file)
            if can_skip and (length := self.length_of(file)) < math.inf:
                real.__init__(sound, buffer=SILENCE)
                sound.get_length = lambda: length
            else:
                real.__init__(sound, *arguments, **options)

        def play(sound: Any, *arguments: Any, **options: Any) -> Voice | None:
            if voice := self._find(first=self._reserved):
                voice.play(sound, *arguments, **options)
            return voice

        def set_reserved(count: int) -> int:
            self._reserved = count
            return count

        mixer.Sound = subclass(
            real,
            __init__=create,
            play=play,
            get_num_channels=lambda sound: len(self._playing(sound)),
            **{name: each_playing(name) for name in ("stop", "fadeout")},
        )
        if hasattr(self.pygame, "Sound"):
            self.pygame.Sound = mixer.Sound
        for name in ("stop", "fadeout", "pause", "unpause"):
            setattr(mixer, name, partial(each_playing(name), None))
        new = lambda cls, id: self._voice(id)  # noqa: E731
        mixer.Channel = subclass(Voice, __new__=new, __init__=lambda *_: None)
        mixer.find_channel, mixer.set_reserved = self._find, set_reserved
        mixer.get_busy = lambda: bool(self._playing())
