"""Commands that bring telemetry in, describe it, and send it out."""

import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from faultreel.cli.common import AsJson, RecordingName, print_json
from faultreel.errors import Refused


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="OTLP, Jaeger or kubectl files, or folders.")],
    out: Annotated[Path, typer.Option(metavar="REC", help="The new recording's folder.")],
    onset: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the incident began. Left out, one is proposed.")
    ] = None,
    repo: Annotated[Path | None, typer.Option(metavar="DIR", help="The git repository that --commits is in.")] = None,
    commits: Annotated[str | None, typer.Option(metavar="RANGE", help="Commits to include, such as v1..main.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a recording from your own telemetry."""
    from faultreel.api import import_telemetry
    from faultreel.recording.summary import summarize

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the scratch folder is removed
    summary = summarize(import_telemetry(files, out, onset=onset, repo=repo, commits=commits))
    if as_json:
        _warn(summary["problems"])
        print_json(summary)
    else:
        print(f"{_describe(summary)}\n\nNext: faultreel label {out}")


def inspect(recording: RecordingName, as_json: AsJson = False) -> None:
    """Show a recording's counts and windows, and check its files."""
    from faultreel.recording.store import find_recording
    from faultreel.recording.summary import summarize

    found = find_recording(recording)
    found.check()
    if as_json:
        print_json(summarize(found))
    else:
        print(_describe(summarize(found)))


def emit(
    recording: RecordingName,
    endpoint: Annotated[str, typer.Option(metavar="URL", help="http(s)://host:4318, or grpc(s)://host:4317.")],
    speed: Annotated[
        float | None, typer.Option(metavar="N", help="Send at N times the recorded pace, not all at once.")
    ] = None,
    now: Annotated[bool, typer.Option("--now", help="Shift all times, so that the recording ends now.")] = False,
    as_json: AsJson = False,
) -> None:
    """Send a recording's spans, logs and metrics to an OTLP backend."""
    from faultreel import api

    delivery = api.emit(recording, endpoint, speed=speed, now=now)
    _warn(delivery.notes)
    if as_json:
        print_json(asdict(delivery))
    else:
        print("Sent {spans:,} spans, {logs:,} logs and {metrics:,} metric points.".format(**delivery.sent))
    if delivery.rejected:
        raise Refused(f"The endpoint rejected {delivery.rejected:,} records. Its log should say why.")


def _warn(notes: list[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


def _describe(summary: dict[str, Any]) -> str:
    source = "imported" if summary["source"] == "imported" else "{scenario} on {runtime}, seed {seed}".format(**summary)
    state = [source, "verified" if summary["verified"] else "not verified"]
    if not summary["complete"]:
        state.append("incomplete")
    if summary["thinned"]:
        state.append(f"thinned to {summary['thinned']:.0%} of its traces")
    errors = f"{summary['errors']:,} errors"
    if summary["errors_without_status"]:
        errors += f" and {summary['errors_without_status']:,} more that only their attributes show"
    lines = [
        ("recording", f"{summary['folder']} ({', '.join(state)})"),
        ("spans", f"{summary['spans']:,} in {summary['traces']:,} traces; {errors}"),
        ("orphans", f"{summary['missing_parents']:,} spans whose parent is missing"),
        ("metrics", "{metrics:,} with {metric_points:,} points".format(**summary)),
        *((table, f"{summary[table]:,}") for table in ("logs", "events", "changes", "commits")),
        ("entities", ", ".join(name if name.isprintable() else repr(name) for name in summary["entities"]) or "none"),
        *((name, "{start} for {seconds:.1f} s".format(**phase)) for name, phase in summary["phases"].items()),
        *((name, "{spans:,} spans, {errors:,} errors".format(**run)) for name, run in summary["other_runs"].items()),
        *(("note", problem) for problem in summary["problems"]),
    ]
    if summary["onset_proposed"]:
        onset = summary["phases"]["incident"]["start"]
        lines.append(("onset", f"{onset} is a proposal. If you know better, import again with --onset."))
    return "\n".join(f"{name:<10} {text}" for name, text in lines)
