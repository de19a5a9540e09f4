"""The `faultreel` command: gathers the commands, and prints expected errors in one place."""

import sys

import typer

from faultreel.cli import authoring, export, machine, record, replay, report, scenarios, scoring, serve, telemetry, truth
from faultreel.errors import FaultreelError

app = typer.Typer(
    help="Record real incidents and turn them into verified tasks for AI on-call agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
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
    app.command(command.__name__.rstrip("_"))(command)


def main() -> None:
    try:
        app(prog_name="faultreel")
    except FaultreelError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
