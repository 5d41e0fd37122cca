"""Throw-away copies of a game's folder: what goes into one, and a pool that reuses them."""

import os
import re
import shutil
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from loopscope.errors import LoopscopeError
from loopscope.files import blame
from loopscope.hosts.python.launch import Launch
from loopscope.hosts.scratch import PREFIX, remove_folder
from loopscope.probe import landlock
from loopscope.probe.mirror import Mirror
from loopscope.probe.places import is_installed

# Past these, files and folders are linked. Copying this much takes about a fifth of a second.
MOST_FILES, MOST_BYTES = 1500, 48 * 2**20
# Where the system cannot stop C code from writing through a link, all that may be a save is
# copied, up to this many times as much.
UNGUARDED_FACTOR = 20
SMALL_FILE = 2**14  # bytes; no dearer to copy than to link
MOST_NEIGHBOURS = 400
LEVELS_UP = 2  # games keep their assets in `../graphics`
SOURCES = (".py", ".pyw")
MEDIA = re.compile(
    r".*\.(png|jpe?g|gif|bmp|webp|tga|dds|psd|xcf|ogg|mp3|wav|flac|opus|mp4|webm|mov|avi|mkv"
    r"|ttf|otf|glb|gltf|obj|fbx|blend|bam|egg|pak|exe|dll|so|dylib|pdf|iso|dmg)",
    re.IGNORECASE,
)
NOT_THE_GAME = ("node_modules", "site-packages", ".git", ".hg", ".svn", ".tox", ".mypy_cache")
ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")
PATH_PIECE = re.compile(r"""["'/\\]([^"'/\\\n]+)(?=["'/\\])""")
IMPORT_LINE = re.compile(r"\b(?:from|import) .*")
LOOKS_UP = re.compile(
    r"""["'/\\]\.\.["'/\\]|pardir|\.parent\.parent|\.parents\[|dirname.*dirname"""
)


class Contents:
    """The script's folder is copied whole. Of the folders around it, and of a place such as the
    home folder, only what the game's source names is copied. All else is linked."""

    def __init__(self, launch: Launch) -> None:
        self.folders: set[Path] = set()
        self.files: list[Path] = []
        self.links: list[Path] = []
        self.neighbours: list[Path] = []
        """Links that the game probably has no use for."""
        self._names = {piece for word in launch.words[1:] for piece in re.split(r"[\\/.]", word)}
        self._names |= {Path(word).name for word in launch.words[1:]}
        self._looks_up = False
        self._factor = 1 if landlock.is_available() else UNGUARDED_FACTOR
        self._sizes: dict[Path, int] = {}
        self._seen: set[Path] = set()

        own = _own_folders(launch)
        near = {launch.folder, *filter(_is_crowded, own)}
        whole = [folder for folder in own if not _is_crowded(folder)]
        above = {up for each in (*own, launch.folder) for up in each.parents[:LEVELS_UP]}
        above |= {up for each in own for up in each.parents if up.is_relative_to(launch.folder)}
        self.folders = {up for each in (*own, launch.folder) for up in (each, *each.parents)}
        around = [each for each in near | above if not any(map(each.is_relative_to, whole))]
        self._gather(whole, [each for each in around if each.name], near)
        self._link_what_is_too_large()

    def _gather(self, whole: list[Path], around: list[Path], near: set[Path]) -> None:
        listings = [[Path(entry) for entry in _entries(folder)] for folder in around]
        waiting = {path for paths in listings for path in paths} - self.folders
        queue = deque(whole)
        while True:
            while queue:
                queue.extend(self._take_folder(queue.popleft()))
            named = sorted(
                path
                for path in waiting
                if {path.name, path.name.removesuffix(".py")} & self._names
                and (self._looks_up or path.parent in near)
            )
            if not named:
                break
            waiting.difference_update(named)
            queue.extend(path for path in named if not self._take_file(path))
        few = (paths for paths in listings if len(paths) <= MOST_NEIGHBOURS)
        self.neighbours = [path for paths in few for path in paths if path in waiting]

    def _take_folder(self, folder: Path) -> list[Path]:
        """Returns the folders in it."""
        if folder in self._seen:
            return []
        entries = _entries(folder)
        names = [entry.name for entry in entries]
        limit = MOST_FILES * (1 if all(map(MEDIA.fullmatch, names)) else self._factor)
        is_too_much = len(self._sizes) + len(self.folders) + len(names) > limit
        is_other = folder.name in NOT_THE_GAME or any(sign in names for sign in ENVIRONMENT_SIGNS)
        is_loop = folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())
        self._seen.add(folder)
        if folder not in self.folders and (is_too_much or is_other or is_loop):
            self.links.append(folder)
            return []
        self.folders.add(folder)
        return [path for path in map(Path, entries) if not self._take_file(path)]

    def _take_file(self, path: Path) -> bool:
        """Returns False for a folder."""
        with suppress(OSError):  # it is unreadable
            if path.is_dir():
                return False
            if path.is_file():
                self._sizes[path] = path.stat().st_size
                if path.suffix in SOURCES:
                    self._read_names(path.read_text(errors="replace"))
        return True

    def _read_names(self, source: str) -> None:
        self._names.update(PATH_PIECE.findall(source))
        self._names.update(re.findall(r"\w+", " ".join(IMPORT_LINE.findall(source))))
        self._looks_up = self._looks_up or bool(LOOKS_UP.search(source))

    def _link_what_is_too_large(self) -> None:
        """Saves are small and are no media, so they come first."""
        total = 0
        kinds = ((bool(MEDIA.fullmatch(p.name)), size, p) for p, size in self._sizes.items())
        for is_media, size, path in sorted(kinds):
            total += size
            fits = total <= MOST_BYTES * (1 if is_media else self._factor)
            is_copied = fits or size <= SMALL_FILE or path.suffix in SOURCES
            (self.files if is_copied else self.links).append(path)


def _own_folders(launch: Launch) -> list[Path]:
    """Where the game's code is: with its script, or else in the current folder."""
    files = (launch.folder / word for word in launch.words[1:])
    script = next((each.resolve() for each in files if _is_script(each)), None)
    imported = filter(None, launch.environment.get("PYTHONPATH", "").split(os.pathsep))
    # Someone else's PYTHONPATH, such as a test runner's, is no part of the game.
    inside = [(launch.folder / each).resolve() for each in imported]
    main = script.parent if script else launch.folder
    project = main.parents[0] if len(main.parents) > 1 else main
    bases = [folder for folder in (project, launch.folder) if not _is_crowded(folder)]
    return [main, *(f for f in inside if f.is_dir() and any(map(f.is_relative_to, bases)))]


def _is_script(path: Path) -> bool:
    is_file = os.path.isfile(path)  # noqa: PTH113  any word may come, however long
    is_command = is_file and path.parent.name in ("bin", "Scripts") and not path.suffix
    return is_file and not is_command and not is_installed(path.resolve())


def _is_crowded(folder: Path) -> bool:
    """A script that lies here has no folder of its own."""
    home = Path.home().resolve()
    usual = [home / name for name in ("Desktop", "Documents", "Downloads")]
    return home.is_relative_to(folder) or folder in (*usual, Path(tempfile.gettempdir()).resolve())


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        wanted = (e for e in entries if e.name != "__pycache__" and not _is_scratch(e))
        return sorted(wanted, key=lambda entry: entry.name)
    return []


def _is_scratch(entry: os.DirEntry[str]) -> bool:
    return entry.name.startswith(PREFIX) and entry.is_dir()


Patch = Mapping[str, bytes]


class Copies:
    """A copy that a run has left untouched serves the next run too."""

    def __init__(self, launch: Launch, folder: Path) -> None:
        self._contents, self._folder = Contents(launch), folder
        self._spare: list[tuple[Patch, Mirror, list[object]]] = []
        self._lock, self._numbers = threading.Lock(), count()

    @contextmanager
    def borrowed(self, patch: Patch) -> Iterator[Mirror]:
        with self._lock:
            spare = next((each for each in self._spare if each[0] == patch), None)
            if spare:
                self._spare.remove(spare)
        if spare is None:
            mirror = self.make(patch)
            spare = dict(patch), mirror, self._state(mirror, patch)
        _, mirror, state = spare
        yield mirror
        if self._state(mirror, patch) != state:
            remove_folder(mirror.root)
            return
        with self._lock:
            self._spare.append(spare)
            stale = [each for each in self._spare if each[0] and each[0] != patch and patch]
            self._spare = [each for each in self._spare if each not in stale]
        for _, old, _ in stale:
            remove_folder(old.root)

    def make(self, patch: Patch) -> Mirror:
        contents, mirror = self._contents, Mirror(self._folder / f"c{next(self._numbers)}")
        with blame(self._folder):
            for folder in sorted(contents.folders):
                mirror.copy_of(folder).mkdir(parents=True, exist_ok=True)
            for file in contents.files:
                with suppress(PermissionError, FileNotFoundError):
                    shutil.copy2(file, mirror.copy_of(file))
            for path in contents.links:
                mirror.link_or_copy(path)
            for path in contents.neighbours:
                with suppress(OSError):
                    mirror.link(path)
            for name, text in patch.items():
                _write(mirror, Path(name), text)
        return mirror

    def _state(self, mirror: Mirror, patch: Patch) -> list[object]:
        """A folder's own time changes when anything is added to it or taken from it."""
        patched = [path for name in patch for path in (Path(name), *Path(name).parents)]
        state: list[object] = []
        for path in (*self._contents.folders, *self._contents.files, *patched):
            with suppress(OSError):
                found = mirror.copy_of(path).lstat()
                state.append((found.st_mtime_ns, found.st_ctime_ns, found.st_size))
        return state


def _write(mirror: Mirror, real: Path, text: bytes) -> None:
    copy = mirror.copy_of(real)
    if is_installed(real) or not copy.parent.is_dir():
        raise LoopscopeError(f"{real.name} lies outside the game's folder, so it cannot be patched")
    mirror.unshare(copy.parent)
    copy.unlink(missing_ok=True)  # it may be a link, or read-only
    copy.write_bytes(text)
