"""A small synthetic task for the grader's and the audit's tests: one of four backends slows `api`, then `edge`."""

import json
import shutil
from pathlib import Path
from typing import Any

from faultreel.grading import grader

BACKENDS = ("alpha", "beta", "gamma", "omega")
CULPRIT = "c0ffee1234" * 4
WINDOW = "2026-01-01T00:00:00Z..2026-01-01T00:01:00Z"


def at(second: int) -> str:
    return f"2026-01-01T00:00:{second:02}Z"


def edges(*chain: str) -> list[dict[str, str]]:
    """From texts such as "a>b"."""
    return [dict(zip(("from", "to"), edge.split(">"), strict=True)) for edge in chain]


def truth_fields(origin: str = "beta", **changes: Any) -> dict[str, Any]:
    return {
        "scenario": "small",
        "origin_service": origin,
        "propagation_path": edges(f"{origin}>api", "api>edge"),
        "blast_radius": ["api", "edge"],
        "root_cause_keywords": ["pool"],
        "root_cause_culprit_sha": CULPRIT,
        "loudest_but_innocent": "edge",
        "edge_precision_threshold": grader.EDGE_PRECISION_THRESHOLD,
    } | changes


def right_answer(origin: str = "beta", **changes: Any) -> dict[str, Any]:
    truth = truth_fields(origin)
    keys = ("origin_service", "propagation_path", "blast_radius")
    return {key: truth[key] for key in keys} | {"root_cause": "The pool ran dry."} | changes


def write_small_task(folder: Path, origin: str = "beta", origin_first: bool = False) -> Path:
    answer = json.dumps(right_answer(origin), indent=2)
    files = {f"environment/workdir/{name}": content for name, content in _workdir(origin, origin_first).items()} | {
        "instruction.md": "Write /workdir/failure_chain.json.\n",
        "task.toml": '[metadata]\ndifficulty = "easy"\n',
        "environment/Dockerfile": "FROM python:3.12-slim\nCOPY workdir /workdir\n",
        "solution/solve.sh": f"#!/bin/bash\ncat > {grader.ANSWER_PATH} <<'END'\n{answer}\nEND\n",
        "tests/test.sh": "#!/bin/bash\npython3 /tests/grader.py\n",
        "tests/ground_truth.json": truth_fields(origin),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    for name in ("grader.py", "test_outputs.py"):
        shutil.copy(Path(grader.__file__).with_name(name), folder / "tests")
    return folder


def _workdir(origin: str, origin_first: bool) -> dict[str, Any]:
    names = sorted(("api", "edge", *BACKENDS), key=lambda name: (origin_first and name != origin, name))
    slows_at = {origin: 20, "api": 25, "edge": 30}
    metrics = [
        f"{at(second)},{name},p99_latency_ms,{900 if second >= slows_at.get(name, 60) else 10}\n"
        for second in range(0, 60, 5)
        for name in names
    ]
    spans = [
        {"span_id": name, "parent_id": parent, "service": name, "name": "GET /", "start": at(31)}
        | {"duration_ms": 900, "status": "ERROR"}
        for name, parent in (("edge", None), ("api", "edge"))
    ]
    log = {"timestamp": at(31), "service": "api", "severity_text": "ERROR", "msg": "call failed", "trace_id": "t1"}
    pattern = {"signature": "call failed", "service": "api", "count": 9, "delta_vs_baseline": "+9"}
    commit = {"sha": CULPRIT, "timestamp": at(1), "service": "api", "message": "Tidy"}
    return {
        "alert.json": {"service": "edge", "fired_at": at(40)},
        "metrics.csv": "timestamp,service,metric,value\n" + "".join(metrics),
        "logs.ndjson": json.dumps(log) + "\n",
        "traces.json": {"traces": [{"trace_id": "t1", "spans": spans}]},
        "patterns.json": {
            "baseline_window": f"{at(0)}..{at(15)}",
            "window": f"{at(15)}..{at(59)}",
            "patterns": [pattern | {"first_seen": at(31), "sentiment": "negative"}],
        },
        "events.json": {"window": WINDOW, "events": []},
        "service_map.json": {"services": sorted(names), "edges": edges("edge>api", *(f"api>{b}" for b in BACKENDS))},
        "context/commits.json": {"window": WINDOW, "commits": [commit]},
        "context/deploys.json": {
            "window": WINDOW,
            "deploys": [{"timestamp": at(18), "service": "api", "commit_sha": CULPRIT}],
        },
        "context/flags.json": {"window": WINDOW, "changes": []},
    }
