"""The `loopscope` command. Each command imports what it needs, so that the rest cost nothing."""

import io
import os
import sys

import typer

from loopscope.errors import LoopscopeError
from loopscope_app.cli import analyse, catalogue, record, windows

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(windows.dashboard)
app.command("open")(windows.open_files)
for command in (
    windows.lesson,
    analyse.replay,
    analyse.report,
    analyse.tune,
    analyse.simulate,
    record.record,
    analyse.convert,
    record.snippet,
    catalogue.policies,
    catalogue.devices,
):
    app.command()(command)


def main() -> None:
    # Nothing here multiplies matrices, and starting BLAS threads is a third of NumPy's import.
    if "record" not in sys.argv[1:2]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(app(prog_name="loopscope", standalone_mode=False))
    except LoopscopeError as error:
        _refuse(str(error))
    except typer.TyperException as error:
        _refuse(error.format_message())
    except typer.Abort:
        sys.exit(130)


def _refuse(message: str) -> None:
    print("loopscope:", *message.split(), file=sys.stderr)
    sys.exit(2)
