"""Edges through queues: from a consumer that falls behind, and to one whose messages come late."""

from collections.abc import Iterator

from faultreel.analysis.chain import Edge, Evidence
from faultreel.analysis.observations import Observations
from faultreel.telemetry.thresholds import STALLED_RATE, STRONG_LAG_MS


def backlog_edges(observed: Observations, consumer: str) -> Iterator[Edge]:
    """To each queue that `consumer` has stopped keeping up with. Required where producers pay for it."""
    for (user, queue), rate in observed.message_rates.items():
        if user != consumer:
            continue
        late = observed.select("message", consumer, queue)
        offered = [each for (caller, used), each in observed.call_rates.items() if used == queue and caller != consumer]
        still_offered = sum(each.during for each in offered) > STALLED_RATE * sum(each.healthy for each in offered)
        taken = f"messages from {queue} to {consumer} went {rate}"
        if late:
            evidence = late[0].evidence(taken)
        elif still_offered and rate.during < STALLED_RATE * rate.healthy_low:
            evidence = Evidence(summary=f"{taken}, while producers kept sending", symptom="load")
        else:
            continue
        blocked = any(
            each.strong and each.entity not in (consumer, queue) for each in observed.select("request", None, queue)
        )
        yield Edge(cause=consumer, effect=queue, kind="backlog", required=blocked, evidence=evidence)


def lag_edges(observed: Observations, queue: str) -> Iterator[Edge]:
    """To each consumer that gets its messages late."""
    for finding in observed.select("message", source=queue):
        required = finding.strong and finding.added_ms >= STRONG_LAG_MS
        yield Edge(cause=queue, effect=finding.entity, kind="lag", required=required, evidence=finding.evidence())
