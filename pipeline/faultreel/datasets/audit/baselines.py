"""BlastRadiusBench's five baselines, to its rules. They read only the alert and the service map."""

from itertools import pairwise

from faultreel.datasets.audit.guesses import answer
from faultreel.grading.grader import Json
from faultreel.tasks.chain.evidence.files import TaskFiles

BLAME_THE_PAGER = "loudest-service"


def baseline_answers(workdir: TaskFiles) -> dict[str, Json]:
    pager, service_map = workdir.pager, workdir.map
    store = [*service_map.stores_of(pager), *service_map.callees_of(pager), pager][0]
    walk = _deepest_walk(workdir)
    return {
        BLAME_THE_PAGER: answer(pager, []),
        "first-service": answer(min(service_map.services, default="unknown"), []),
        "blame-datastore": answer(store, [(store, pager)]),
        "deep-walk": answer(walk[-1], pairwise(reversed(walk))),
        "request-flow-path": answer(walk[-1], pairwise(walk)),
    }


def _deepest_walk(workdir: TaskFiles) -> list[str]:
    """The first of the longest breadth-first paths from the pager, then on to its last service's first store."""
    paths, seen = [[workdir.pager]], {workdir.pager}
    for path in paths:
        for callee in workdir.map.callees_of(path[-1]):
            if callee not in seen:
                seen.add(callee)
                paths.append([*path, callee])
    walk = max(paths, key=len)
    return walk + workdir.map.stores_of(walk[-1])[:1]
