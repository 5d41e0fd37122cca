"""The `loopscope` command. Each command imports what it needs, so that the rest cost nothing."""

import io
import os
import sys

import click

from loopscope.errors import LoopscopeError
from loopscope_app.cli import analyse, catalogue, record, windows

for _command in (
    *(windows.open_files, windows.lesson),
    *(analyse.replay, analyse.report, analyse.tune, analyse.simulate, analyse.convert),
    *(record.record, record.snippet, catalogue.policies, catalogue.devices),
):
    windows.dashboard.add_command(_command)


def main() -> None:
    # Nothing here multiplies matrices, and BLAS threads would only slow NumPy's start. A recorded
    # game must get the environment as it was.
    if sys.argv[1:2] != ["record"]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(windows.dashboard(prog_name="loopscope", standalone_mode=False))
    except LoopscopeError as error:
        _refuse(str(error))
    except click.ClickException as error:
        _refuse(error.format_message())
    except click.Abort:
        sys.exit(130)


def _refuse(message: str) -> None:
    print("loopscope:", *message.split(), file=sys.stderr)
    sys.exit(2)
