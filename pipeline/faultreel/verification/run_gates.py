"""Gates on the runs themselves: was everything recorded, on one clock, under the planned load?"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from faultreel.analysis.measurement import measure
from faultreel.recording.schemas import SECOND
from faultreel.recording.store import Recording, Run
from faultreel.telemetry.series import traffic_series
from faultreel.verification.verdict import GateResult, pass_unless

_CLOCK_SLACK = 120 * SECOND
_FEWEST_ROWS = 20  # fewer than this may well all date from a start-up long before


def is_measurable(recording: Recording) -> bool:
    return {"baseline", "incident"} <= set(recording.incident.info.phases)


def signals(recording: Recording) -> GateResult:
    manifest = recording.manifest
    needed = manifest.source == "recorded"
    if not manifest.complete:
        return pass_unless([f"the run was cut short ({'; '.join(manifest.problems)})"], "Record it again.")
    if apart := [problem for name, run in _runs(recording) for problem in _out_of_time(name, run)]:
        return pass_unless(apart[:3], "Set the clocks, and the time zones of whatever wrote the times, and try again.")
    if is_measurable(recording) and (apart := measure(recording).clock_errors):
        return pass_unless(apart[:3], "Set those machines' clocks, and try again.")
    missing = [problem for name, run in _runs(recording) for problem in _missing(name, run, needed)]
    present = [table for table in ("spans", "logs", "metrics", "events") if recording.incident.count(table)]
    advice = "Check that the application exports them over OTLP." if needed else "Import them, or move --onset."
    return pass_unless(missing, advice, f"{', '.join(present)}: present, and on one clock")


def load_pace(recording: Recording) -> GateResult:
    if recording.manifest.source == "imported":
        return GateResult("not applicable", "an import has no planned load")
    paces = {name: run.info.pace for name, run in _runs(recording) if run.info.pace}
    if len(paces) < len(_runs(recording)):
        return GateResult("undetermined", "the load generator reported no pace. Record it again.")
    said = {
        name: f"the {name} run sent {pace.sent} of {pace.planned} arrivals, 99% within {pace.late_p99_ms:.0f} ms"
        for name, pace in paces.items()
    }
    behind = [said[name] for name, pace in paces.items() if not pace.kept]
    return pass_unless(behind, "Lower load.rate, or record on a quieter machine.", said["incident"])


def background_ran(recording: Recording) -> GateResult:
    """The control can keep noise out of the chain only if both runs had it."""
    if recording.manifest.source == "imported":
        return GateResult("not applicable", "an import has no planned changes or noise")
    problems = [
        f"in the {name} run, the {action.kind} {action.role} on {action.entity} "
        + ("could not be undone" if action.took_effect else "did not take effect")
        for name, run in _runs(recording)
        for action in run.info.actions
        if action.role in ("change", "noise") and (not action.took_effect or action.revert_ok is False)
    ]
    return pass_unless(
        problems[:3], "Check its settings, and the entity's logs.", "each change and all noise took effect"
    )


def _runs(recording: Recording) -> list[tuple[str, Run]]:
    return [(name, run) for name, run in recording.runs.items() if name in ("incident", "control")]


def _missing(name: str, run: Run, every_signal: bool) -> Iterator[str]:
    seconds = traffic_series(run).rows["time_ns"]
    for phase in ("baseline", "incident"):
        window = run.info.phases.get(phase)
        if window is None or not seconds.between(window.start_ns - SECOND, window.end_ns).any():
            yield f"the {name} run has no spans in its {phase} phase"
    for table in ("logs", "metrics") if every_signal else ():
        if not run.count(table):
            yield f"the {name} run has no {table}"


def _out_of_time(name: str, run: Run) -> Iterator[str]:
    start, end = run.info.extent.start_ns, run.info.extent.end_ns
    for signal, table, owner in (
        ("spans", "aggregates", "entity"),
        ("logs", "logs", "service"),
        ("metrics", "metrics", "entity"),
        ("events", "events", "source"),
    ):
        rows = run.arrow(table, ["time_ns", owner], categorical=True)
        times = rows["time_ns"].to_numpy()
        rows = rows.append_column("gap", pa.array(np.maximum(start - times, times - end))).filter(times > 0)
        nearest = rows.group_by(owner, use_threads=False).aggregate([("gap", "min"), ("gap", "count")]).to_pylist()
        apart = [each for each in nearest if each["gap_min"] > _CLOCK_SLACK]
        if apart and apart == nearest and (table != "events" or len(rows) >= _FEWEST_ROWS):
            yield f"the {signal} lie {_duration(min(each['gap_min'] for each in apart))} outside the {name} run"
            continue
        for each in apart:
            if each["gap_count"] >= _FEWEST_ROWS:
                yield f"the {signal} of {each[owner]} lie {_duration(each['gap_min'])} outside the {name} run"


def _duration(nanoseconds: float) -> str:
    minutes = nanoseconds / SECOND / 60
    return f"{minutes:.0f} minutes" if minutes < 90 else f"{minutes / 60:.1f} hours"
