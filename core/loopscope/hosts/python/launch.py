"""Finds the Python command behind the one that the user gave.

A launcher is read and never run. It could hide the probe from its Python, and the game would then
play for real.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from pathlib import Path

from loopscope.errors import LoopscopeError
from loopscope.hosts.target import CommandTarget, safe_to_show
from loopscope.probe.commands import is_python, without_isolation

SHELLS = ("sh", "bash", "zsh", "dash")
STARTERS = ("env", "exec", "nice", "time", "call", "start")  # they run the rest of their line
PROJECT_TOOLS = ("uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "conda", "mamba")
NOTHING_TO_DO = {"echo", "printf", "set", "exit", "pause", "rem", "title", "cls", "clear", "read"}
NOTHING_TO_DO |= {"setlocal", "endlocal", "deactivate", "true", ":"}
CONTROL = ("if", "for", "while", "until", "case", "function", "goto", "eval", "trap", "{", "(")
ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
OWN_FOLDER = re.compile(  # the ways in which a script asks where it is
    r"""\$\(\s*cd\s[^()]*\$\(dirname[^()]*\)[^()]*pwd[^()]*\)"""
    r"""|\$\(\s*dirname\s(?:[^()]|\([^()]*\))*\)|`dirname [^`]*`|\$\{0%/\*\}|%~dp0"""
)
VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::-([^}]*))?\}|%(\w+)%")
ALL_ARGUMENTS = ("$@", "$*", "${@}", "%*")
LONGEST_SCRIPT = 2**16
ASK_PYTHON = "import json, os, sys; print(); print(json.dumps([sys.executable, dict(os.environ)]))"
TOOL_SECONDS = 60


@dataclass(frozen=True)
class Launch:
    words: tuple[str, ...]
    folder: Path
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    skipped: tuple[tuple[str, ...], ...] = ()
    """A launcher's other commands."""

    def running(self, *words: str | Path) -> "Launch":
        return replace(self, words=tuple(map(str, words)))

    def setting(self, **variables: str) -> "Launch":
        return replace(self, environment=self.environment | variables)

    def program(self) -> Path | None:
        """Links stay as they are, as a virtual environment's Python is one."""
        word = self.words[0]
        if Path(word).name != word or (os.name == "nt" and (self.folder / word).is_file()):
            path = Path(os.path.normpath(self.folder / word))
            found = shutil.which(path) or (path.is_file() and path)
        else:
            found = shutil.which(word, path=self.environment.get("PATH")) or False
        return self.folder / found if found else None


class _UnreachableError(Exception):
    pass


def find_python(target: CommandTarget) -> Launch:
    launch = Launch(target.words, (target.folder or Path()).resolve())
    try:
        return _reach(launch)
    except (_UnreachableError, RecursionError) as error:
        raise LoopscopeError(
            f"a check cannot get inside {safe_to_show(target)}, so it was not run: {error}. "
            "Give the game's own Python command, such as: -- python game.py, or with variables: "
            "-- PYTHONPATH=src python game.py"
        ) from None


def _reach(launch: Launch) -> Launch:
    if not launch.words:
        raise _UnreachableError("it starts no program")
    first, *rest = launch.words
    name = Path(first).name.lower().removesuffix(".exe")
    if assignment := ASSIGNMENT.fullmatch(first):
        return _reach(launch.setting(**{assignment[1]: assignment[2]}).running(*rest))
    if name in STARTERS and not _is_option(rest):
        return _reach(launch.running(*rest))
    if name == "xvfb-run":  # a check brings its own screen
        return _reach(launch.running(*dropwhile(lambda word: not _may_be_the_game([word]), rest)))
    program = launch.program()
    if program is None:
        hint = f"; try: -- python {first}" if first.endswith(".py") else ""
        raise LoopscopeError(f"cannot run {first}: No such file or directory{hint}")
    if is_python(first):
        return launch.running(*without_isolation([str(program), *rest]))
    if name in PROJECT_TOOLS and "run" in rest:
        return _reach(_in_project(launch.running(program, *rest)))
    if name in (*SHELLS, "cmd") and rest:
        if re.fullmatch(r"-[a-z]*c|/[cC]", rest[0]):
            return _script(launch, " ".join(rest[1:] if name == "cmd" else rest[1:2]), rest[3:])
        script, *arguments = [word for word in rest if not re.fullmatch(r"-[eux]+", word)]
        return _script_file(launch, launch.folder / script, arguments)
    return _program_file(launch, program, rest)


def _is_option(words: Sequence[str]) -> bool:
    return bool(words) and words[0].startswith("-")


def _program_file(launch: Launch, program: Path, arguments: Sequence[str]) -> Launch:
    """A script, by its first line, or a command that pip has installed."""
    suffix = program.suffix.lower()
    if suffix in (".bat", ".cmd"):
        return _script_file(launch, program, arguments)
    if suffix == ".exe" and program.parent.name == "Scripts":
        return launch.running(program, *arguments)
    first_line, _, rest = _start_of(program).partition("\n")
    if rest.startswith("'''exec'"):  # how pip names a Python whose path is long or has a space
        return _reach(launch.running(program.resolve().with_name("python"), program, *arguments))
    if first_line.startswith("#!") and (interpreter := first_line[2:].split()):
        named = [word for word in interpreter if word != "-S" or interpreter[0][-3:] != "env"]
        return _reach(launch.running(*named, program, *arguments))
    if suffix == ".py":
        raise LoopscopeError(f"cannot run {program.name}; try: -- python {launch.words[0]}")
    raise _UnreachableError(f"{program.name} is not Python")


def _start_of(file: Path) -> str:
    try:
        with file.open(errors="replace") as text:
            return text.read(LONGEST_SCRIPT)
    except OSError as error:
        raise LoopscopeError(f"cannot run {file.name}: {error.strerror}") from None


def _in_project(launch: Launch) -> Launch:
    """A tool such as uv finds its environment by the project's real path, so it is asked there."""
    words = launch.words
    after = range(words.index("run") + 1, len(words))
    commands = [
        at for at in after if is_python(words[at]) and words[at - 1] not in ("-p", "--python")
    ]
    commands = commands or [at for at in after if words[at].endswith(".py") or words[at] == "-m"]
    if not commands:
        commands = [at for at in after if not _is_option(words[at:])] or [len(words)]
    tool, game = words[: commands[0]], words[commands[0] :]
    try:
        answer = subprocess.run(
            [*tool, "python", "-c", ASK_PYTHON],
            cwd=launch.folder,
            env=launch.environment | {"UV_NO_SYNC": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TOOL_SECONDS,
            check=True,
        )
        python, environment = json.loads(answer.stdout.strip().splitlines()[-1])
    except (OSError, ValueError, IndexError, subprocess.SubprocessError):
        raise _UnreachableError(f"{Path(tool[0]).name} did not tell which Python it uses") from None
    needs_python = bool(game) and (game[0].endswith(".py") or game[0] == "-m")
    return replace(launch, environment=environment).running(*[python] * needs_python, *game)


def _script_file(launch: Launch, script: Path, arguments: Sequence[str]) -> Launch:
    text = _start_of(script)
    if script.suffix.lower() in (".bat", ".cmd"):
        text = re.sub(r"(?im)^\s*(::|@?rem\b).*|^\s*@|(?<=cd) /d", "", text.replace("\\", "/"))
        text = re.sub(r"(?im)^\s*set\s+(?=\"?\w+=)", "export ", text)
    text = OWN_FOLDER.sub(lambda found: "${_HERE}" + "/" * (found[0] == "%~dp0"), text)
    return _script(launch.setting(_HERE=str(script.parent)), text, arguments)


def _script(launch: Launch, text: str, arguments: Sequence[str]) -> Launch:
    """Follow a plain list of commands, of which one must be the game."""
    games, skipped = [], list(launch.skipped)
    for command in _commands(text):
        words = [each for word in command for each in _expanded(word, launch, arguments)]
        name, *rest = words or [":"]
        assignments = list(map(ASSIGNMENT.fullmatch, words[name == "export" :]))
        if name.lower() in CONTROL:
            raise _UnreachableError(f"it does more than list commands ({name})")
        if all(assignments):
            launch = launch.setting(**{each[1]: each[2] for each in assignments if each})
        elif name.lower() == "cd" and rest:
            launch = replace(launch, folder=(launch.folder / rest[-1]).resolve())
        elif Path(words[-1]).stem == "activate":
            folder = (launch.folder / words[-1]).parent
            launch = launch.setting(PATH=f"{folder}{os.pathsep}{launch.environment.get('PATH')}")
        elif name in ("source", "."):
            raise _UnreachableError(f"it reads another script ({' '.join(rest)})")
        elif _may_be_the_game(words):
            games.append(launch.running(*words))
        elif name.lower().rstrip(".") not in NOTHING_TO_DO:
            skipped.append(tuple(words))
    if len(games) != 1:
        raise _UnreachableError(f"it starts {'more than one' if games else 'no'} Python program")
    return _reach(replace(games[0], skipped=tuple(skipped)))


def _may_be_the_game(words: Sequence[str]) -> bool:
    if {"pip", "pip3", "venv", "install", "sync"} & set(words):
        return False
    program = next((w for w in words if w not in STARTERS and not ASSIGNMENT.fullmatch(w)), "")
    is_launcher = Path(program).name in (*SHELLS, *PROJECT_TOOLS, "pgzrun", "pyxel")
    return is_python(program) or is_launcher or program.endswith((".py", ".sh", ".bat"))


def _commands(text: str) -> Iterator[list[str]]:
    """The words of each command. Redirections are dropped."""
    for line in text.replace("\\\n", "").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words: list[str] = []
        try:
            for token in lexer:
                if token in ("&&", "||", ";", "&", "|"):
                    yield words
                    words = []
                elif token and set(token) <= set("<>&"):
                    next(lexer, None)
                    words = words[:-1] if words[-1:] in (["1"], ["2"]) else words
                elif token == "(" or "$(" in token or "`" in token:
                    raise _UnreachableError("it uses the output of a command")
                else:
                    words.append(token)
        except ValueError as error:
            raise _UnreachableError(str(error).lower()) from None
        yield words


def _expanded(word: str, launch: Launch, arguments: Sequence[str]) -> Sequence[str]:
    if word in ALL_ARGUMENTS:
        return arguments
    known = launch.environment | {"PWD": str(launch.folder), "CD": str(launch.folder)}
    known |= {str(number): argument for number, argument in enumerate(arguments, 1)}
    text = VARIABLE.sub(lambda v: known.get(v[1] or v[2] or v[4]) or v[3] or "", word)
    return [os.path.expanduser(text)] if text else []  # noqa: PTH111  it may be no path
