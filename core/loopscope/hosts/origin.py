"""What a tape says about the game that it records.

A command's arguments and a page's address can hold passwords, and the names of users and hosts.
No rule finds them all, so a tape holds neither.
"""

import subprocess
from pathlib import Path, PurePath

from loopscope.devices import Device
from loopscope.hosts.target import CommandTarget, FileTarget, Target
from loopscope.tapes.origin import WEB_PAGE, Origin
from loopscope.tapes.setup import values_of

SCRIPT_SUFFIXES = (".py", ".pyw")
GIT_SECONDS = 2.0
COMMIT_DIGITS = 10


def origin_of(target: Target, device: Device | None = None) -> Origin:
    """For a game that starts now."""
    name, file = _name_and_file(target)
    return Origin.now(game=name, commit=_commit(file) if file else "", device=values_of(device))


def _name_and_file(target: Target) -> tuple[str, Path | None]:
    if isinstance(target, FileTarget):
        page = target.page
        by_folder = page.name == "index.html" and page.parent != Path.home()
        return page.parent.name if by_folder else page.name, page
    if not isinstance(target, CommandTarget):
        return WEB_PAGE, None
    words, folder = target.words, target.folder or Path.cwd()
    for before, word in zip(("", *words), words, strict=False):
        if word.lower().endswith(SCRIPT_SUFFIXES):
            return PurePath(word).name, folder / word
        if before == "-m":
            return word, folder
    return PurePath(words[0]).name, folder


def _commit(path: Path) -> str:
    """Nothing if git is missing, or does not track the game."""
    folder, name = (path, ".") if path.is_dir() else (path.parent, path.name)

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]  # or it would write to the index
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_SECONDS,
            check=True,
        )
        return done.stdout.decode(errors="replace").strip()

    try:
        git("ls-files", "--error-unmatch", "--", name)
        changed = git("status", "--porcelain", "--untracked-files=no")
        return git("rev-parse", "HEAD")[:COMMIT_DIGITS] + ("-dirty" if changed else "")
    except (OSError, subprocess.SubprocessError):
        return ""
