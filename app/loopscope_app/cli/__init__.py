"""The `loopscope` command. Each command imports what it needs, so that the rest cost nothing."""

import io
import sys

import click

from loopscope.errors import LoopscopeError
from loopscope_app.cli import analyse, catalogue, record, windows

for _module in (windows, analyse, record, catalogue):
    for _each in vars(_module).values():
        if isinstance(_each, click.Command) and _each is not windows.dashboard:
            windows.dashboard.add_command(_each)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(windows.dashboard(prog_name="loopscope", standalone_mode=False))
    except (LoopscopeError, OSError) as error:
        _refuse(str(error))
    except click.ClickException as error:
        _refuse(error.format_message())
    except click.Abort:
        sys.exit(130)


def _refuse(message: str) -> None:
    print("loopscope:", *message.split(), file=sys.stderr)
    sys.exit(2)
