"""What a recording holds: counts and windows."""

from datetime import UTC, datetime
from typing import Any

import pyarrow.compute as pc

from faultreel.recording.schemas import MISSING, SECOND
from faultreel.recording.store import Recording, Run

_STATUS_ERROR = 2
_COUNTED_BY_ROW = ("logs", "events", "changes", "commits", "requests")


def summarize(recording: Recording) -> dict[str, Any]:
    """The incident run's figures, and those of the other runs under `other_runs`."""
    manifest = recording.manifest
    runs = {name: _summarize_run(run) for name, run in recording.runs.items()}
    shown = {"scenario", "source", "runtime", "seed", "complete", "problems", "onset_proposed", "thinned"}
    return {
        "folder": str(recording.folder),
        **manifest.model_dump(include=shown),
        "verified": recording.verified,
        **runs.pop("incident"),
        "other_runs": runs,
    }


def utc_text(time_ns: int) -> str:
    seconds, fraction = divmod(time_ns, SECOND)
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}{f'.{fraction:09}'.rstrip('0').rstrip('.')}Z"


def _summarize_run(run: Run) -> dict[str, Any]:
    spans = run.arrow("spans", ["trace_no", "parent_row", "status_code", "error"])
    by_status = _how_many(pc.equal(spans["status_code"], _STATUS_ERROR))
    points = run.arrow("metrics", ["continues"])
    entities = run.arrow("entities", ["name", "kind"]).sort_by("name")
    return {
        "spans": spans.num_rows,
        "traces": pc.max(spans["trace_no"]).as_py() + 1 if spans.num_rows else 0,
        "errors": by_status,
        "errors_without_status": _how_many(spans["error"]) - by_status,
        "missing_parents": _how_many(pc.equal(spans["parent_row"], MISSING)),
        "metrics": points.num_rows - _how_many(points["continues"]),
        "metric_points": points.num_rows,
        **{table: run.count(table) for table in _COUNTED_BY_ROW},
        "entities": dict(zip(entities["name"].to_pylist(), entities["kind"].to_pylist(), strict=True)),
        "phases": {
            name: {"start": utc_text(window.start_ns), "end": utc_text(window.end_ns), "seconds": window.seconds}
            for name, window in run.info.phases.items()
        },
    }


def _how_many(flags: Any) -> int:
    return int(pc.sum(flags, min_count=0).as_py())
