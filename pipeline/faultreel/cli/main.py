"""The `faultreel` command: gathers the commands, and prints expected errors in one place."""

import atexit
import errno
import gc
import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from faultreel.cli import (
    authoring,
    export,
    machine,
    record,
    replay,
    report,
    scenarios,
    scoring,
    serve,
    telemetry,
    truth,
)
from faultreel.errors import BadInput, FaultreelError, MachineError

_BAD_PATH = (errno.ENOENT, errno.EACCES, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EROFS)

app = typer.Typer(
    help="Record real incidents and turn them into verified tasks for AI on-call agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    record.record,
    replay.replay,
    scenarios.list_,
    scenarios.check,
    authoring.new,
    authoring.patch,
    authoring.sweep,
    telemetry.inspect,
    truth.label,
    truth.verify,
    report.report,
    export.export,
    scoring.grade,
    scoring.audit,
    scoring.leaderboard,
    serve.serve,
    telemetry.import_,
    telemetry.emit,
    machine.doctor,
    machine.prepare,
    machine.clean,
):
    # Given outright, a summary is wrapped rather than cut short.
    summary = (command.__doc__ or "").partition(". ")[0].rstrip(".") + "."
    app.command(command.__name__.rstrip("_"), short_help=summary)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"faultreel {version('faultreel')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _spare_idle_work() -> None:
    """A quarter of a short command's time would go on these."""
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor need they be searched for cycles at the exit
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would spin, with no matrix to work on
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every installed package's metadata


def main() -> None:
    _spare_idle_work()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Line by line, so that a closed pipe or a full disk shows while it can still be handled.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        app(prog_name="faultreel")
    except FaultreelError as error:
        _fail(error)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
        _fail(BadInput(f"{cause}. Check the path.") if error.errno in _BAD_PATH else MachineError(f"{cause}."))
    except MemoryError:
        _fail(MachineError("Memory ran out. Free some, or work on a smaller recording."))


def _fail(error: FaultreelError) -> NoReturn:
    sys.stdout = None  # what it still holds could not be written
    print(f"error: {error}", file=sys.stderr)
    sys.exit(error.exit_code)
