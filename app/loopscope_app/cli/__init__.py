"""The `loopscope` command. Each command imports what it needs, so that the rest cost nothing."""

import io
import pkgutil
import sys
from importlib import import_module

import click

from loopscope.errors import LoopscopeError, printable
from loopscope_app.cli import windows

for _module in pkgutil.iter_modules(__path__):
    for _each in vars(import_module(f"{__name__}.{_module.name}")).values():
        if isinstance(_each, click.Command) and _each is not windows.dashboard:
            windows.dashboard.add_command(_each)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected on Windows, it would be in a code page that has no arrow.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # On Windows, Click would otherwise expand `*` and `%NAME%` in a game's own arguments.
        options = {"standalone_mode": False, "windows_expand_args": "--" not in sys.argv}
        sys.exit(windows.dashboard(prog_name="loopscope", **options))
    except (LoopscopeError, OSError) as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("there is not enough memory for this: cut the input into parts")
    except click.ClickException as error:
        _refuse(error.format_message())
    except click.Abort:
        sys.exit(130)


def _refuse(message: str) -> None:
    print("loopscope:", *printable(message).split(), file=sys.stderr)
    sys.exit(2)
