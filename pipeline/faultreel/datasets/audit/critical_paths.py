"""The way from each paged request's root down to where its time or its error lay."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import pairwise

from faultreel.datasets.audit.symptoms import Call, Symptoms
from faultreel.grading.grader import Edge

_RECURRING = 0.2  # of the paths through an origin; fewer may be another incident's


@lru_cache(maxsize=1)
def critical_paths(symptoms: Symptoms) -> list[list[str]]:
    """For each paged trace, the entities on that way, outermost first."""
    usual = symptoms.usual(lambda call: call.span.fields["duration_ms"])

    def added(call: Call) -> float:
        return float(call.span.fields["duration_ms"] - usual[call.operation])

    paths = []
    for calls in symptoms.paged_traces:
        children = defaultdict(list)
        for call in calls[1:]:
            children[call.span.fields["parent_id"]].append(call)
        way = calls[:1]
        while below := children[way[-1].span.fields["span_id"]]:
            failed = [call for call in below if call.span.bad and way[-1].span.bad]
            step = max(failed, key=lambda call: call.span.time) if failed else max(below, key=added)
            alike = sum(added(call) for call in below if call.blamed == step.blamed)
            if not failed and alike < added(way[-1]) / 2:
                break
            way.append(step)
        last = [] if children[way[-1].span.fields["span_id"]] else [way[-1].blamed]
        paths.append(list(dict.fromkeys([*(call.span.entity for call in way), *last])))
    return paths


def edges_above(paths: list[list[str]], origin: str) -> set[Edge]:
    """From cause to effect, along the paths that reach the origin."""
    through = [path[: path.index(origin) + 1] for path in paths if origin in path]
    counts = Counter((callee, caller) for path in through for caller, callee in pairwise(path))
    return {edge for edge, count in counts.items() if count >= _RECURRING * len(through)}
