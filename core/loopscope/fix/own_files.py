"""Which files a patch may touch: the game's own, within its folder."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from loopscope.errors import FileError
from loopscope.files import blame
from loopscope.hosts.target import CommandTarget, FileTarget, Target
from loopscope.source.model import Code

LIBRARY_FOLDERS = {"site-packages", "dist-packages", "node_modules", "vendor", "third_party"}
BUNDLE_MARK = b"//# sourceMappingURL="


def game_folders(target: Target, cwd: Path, source: Path | None) -> list[Path]:
    """Where it is started from, and where its script or its page lies."""
    folders = [source] if source else []
    if isinstance(target, FileTarget):
        folders.append(target.page.parent)
    elif isinstance(target, CommandTarget):
        start = target.folder or cwd
        scripts = [start / word for word in target.words if word.endswith((".py", ".pyw"))]
        folders += [start, *(script.parent for script in scripts[:1])]
    return [folder.absolute() for folder in folders]


def read_sources(code: Iterable[Code], folders: Sequence[Path], since: float) -> dict[str, bytes]:
    """`since` is when the runs began. A file that is newer may not be the one that was played."""
    sources = {}
    for name in {each.file.path for each in code if each.file and each.file.path}:
        path = Path(name)
        if _is_own(path, folders):
            with blame(path):
                content = path.read_bytes()
                if since < path.stat().st_mtime < time.time():
                    raise FileError("it was edited while the game was being checked; try again")
            if BUNDLE_MARK not in content:
                sources[name] = content
    return dict(sorted(sources.items()))


def diff_folder(paths: Iterable[str], cwd: Path, folders: Sequence[Path]) -> Path:
    """The current folder if it holds the files, as `git apply` takes no `..`."""
    files = [*map(Path, paths)]
    holders = (each for each in (cwd, *folders) if all(f.is_relative_to(each) for f in files))
    return next(holders, cwd)


def _is_own(path: Path, folders: Sequence[Path]) -> bool:
    real = path.resolve()  # a link may lead out of the folder
    inside = [real.relative_to(f.resolve()) for f in folders if real.is_relative_to(f.resolve())]
    is_library = all(LIBRARY_FOLDERS.intersection(each.parts) for each in inside)
    return real.is_file() and not is_library and ".min." not in real.name
