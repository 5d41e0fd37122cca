"""A change to the user's files: as a diff, and written all at once or not at all."""

import difflib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from loopscope.errors import FileError
from loopscope.files import blame, data_folder, write_atomically
from loopscope.fix.patcher import Sources

IGNORED = re.compile(rb"(#|//)\s*loopscope:\s*ignore\s*$")
NO_NEWLINE = b"\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Patch:
    before: Sources
    after: Sources
    """Both hold only the files that change."""
    folder: Path
    """The diff names its files from here."""

    def __bool__(self) -> bool:
        return bool(self.after)

    @property
    def diff(self) -> bytes:
        """In the files' own encodings and line endings, as `git apply` and `patch -p1` need."""
        return b"".join(line for path in sorted(self.after) for line in self._diff(path))

    @property
    def text(self) -> str:
        return self.diff.decode(errors="replace")

    def name(self, path: str) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    @property
    def touches_ignored_line(self) -> bool:
        return any(
            IGNORED.search(line) and number not in kept
            for path in self.after
            for kept in [self.kept_lines(path)]
            for number, line in enumerate(_lines(self.before[path]), 1)
        )

    def apply(self) -> str:
        """Change the files. Says how to change them back."""
        _refuse_edited(self.before, "since it was checked")
        saved = self._save()
        _replace_all(self.before, self.after)
        if not shutil.which("git"):
            return f"copy back the old files from {saved.parent}"
        folder = [] if self.folder == Path.cwd() else ["-C", str(self.folder)]
        words = ["git", *folder, "apply", "-R", str(saved)]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    def undo(self) -> None:
        _refuse_edited(self.after, "since the patch was applied")
        _replace_all(self.after, self.before)

    def kept_lines(self, path: str) -> dict[int, int]:
        """The number that each line has afterwards, if at most its indentation changes."""
        old, new = (
            [line.strip() for line in _lines(each[path])] for each in (self.before, self.after)
        )
        blocks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return {a + n + 1: b + n + 1 for a, b, size in blocks for n in range(size)}

    def _save(self) -> Path:
        """Keep the diff, and beside it the old files."""
        with blame(patches := data_folder() / "patches"):
            patches.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=patches))
            common = os.path.commonpath([Path(path).parent for path in self.before])
            for path, content in self.before.items():
                (copy := folder / Path(path).relative_to(common)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                copy.write_bytes(content)
            (saved := folder / "fix.patch").write_bytes(self.diff)
        return saved

    def _diff(self, path: str) -> Iterator[bytes]:
        name = os.fsencode(self.name(path))
        name += b"\t" if b" " in name else b""  # or `patch` takes the name to end at the space
        old, new = _lines(self.before[path]), _lines(self.after[path])
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name):
            yield line if line.endswith(b"\n") else line + NO_NEWLINE


def _lines(content: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _refuse_edited(expected: Sources, since: str) -> None:
    for name, content in expected.items():
        with blame(path := Path(name)):
            if path.read_bytes() != content:
                raise FileError(f"it has been edited {since}, so no file was changed")
            if not os.access(path, os.W_OK):
                raise FileError("it is read-only, so no file was changed")


def _replace_all(old: Sources, new: Sources) -> None:
    """Both versions of every file are on disk before the first is swapped, so a failure, even a
    full disk, can always be rolled back."""
    with ExitStack() as drafts, ExitStack() as rollback:

        def draft(path: Path, content: bytes, ending: str) -> Path:
            made = path.with_name(f".{path.name[:100]}.{os.getpid()}.{ending}")
            drafts.callback(made.unlink, missing_ok=True)
            with blame(path):
                write_atomically(made, [content], overwrite=True)
                shutil.copymode(path, made)
            return made

        paths = {name: Path(name).resolve() for name in new}
        ready = [(p, draft(p, new[n], "new"), draft(p, old[n], "old")) for n, p in paths.items()]
        for path, wanted, previous in ready:
            with blame(path):
                wanted.replace(path)
            rollback.callback(previous.replace, path)
        rollback.pop_all()
