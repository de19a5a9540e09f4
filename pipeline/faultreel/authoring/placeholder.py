"""A task that shows the layout for an application that has not been recorded yet. It holds no telemetry."""

import json
from collections.abc import Sequence
from itertools import pairwise

from faultreel.analysis.chain import Chain, Edge, Pair
from faultreel.tasks.chain.kind import ChainTask
from faultreel.tasks.chain.truth import ground_truth
from faultreel.tasks.layout import Files
from faultreel.tasks.render import Task, packaged

NOTICE = "A placeholder: nothing was recorded. Fill in the target file, and run `faultreel record`."


def placeholder_task(name: str, services: Sequence[str], edges: list[Pair]) -> Files:
    documents = {
        "alert.json": {"service": services[0], "summary": NOTICE},
        "service_map.json": {
            "description": NOTICE,
            "services": [{"name": service, "kind": "service"} for service in services],
            "edges": [{"from": caller, "to": callee} for caller, callee in pairwise(services)],
        },
    }
    workdir = {path: json.dumps(value, indent=2).encode() for path, value in documents.items()}
    chain = Chain(origin=edges[0][0], edges=[Edge(cause=cause, effect=effect) for cause, effect in edges])
    contents = packaged(ChainTask, workdir, ground_truth(name, chain, [], [], workdir))
    return Task(f"placeholder-{name}", contents, {"placeholder": True, "verified": False, "caveat": NOTICE}).files
