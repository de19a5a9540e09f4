"""The `faultreel` command: gathers the commands, and prints expected errors in one place."""

import sys

import typer

from faultreel.errors import FaultreelError

app = typer.Typer(
    help="Record real incidents and turn them into verified tasks for AI on-call agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    try:
        app(prog_name="faultreel")
    except FaultreelError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
