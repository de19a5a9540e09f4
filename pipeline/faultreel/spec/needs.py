"""What each runtime offers, so that a scenario is refused before anything starts."""

from collections.abc import Set

from faultreel.errors import BadInput
from faultreel.spec.fields import suggestion

# kubernetes: pods, probes and Helm charts. nodes, dns: faults that reach beyond the run's namespace.
# local: what only this machine has, such as a library. standby: a PostgreSQL server that follows another.
OFFERS = {"local": frozenset({"local", "standby"}), "kind": frozenset({"kubernetes", "nodes", "dns"})}
CLUSTER_WIDE = frozenset({"nodes", "dns"})


def runtimes_for(needs: Set[str]) -> list[str]:
    if able := [runtime for runtime, offers in OFFERS.items() if needs <= offers]:
        return able
    raise BadInput(f"no runtime offers {' and '.join(sorted(needs))} together; split the scenario in two")


def known_runtime(name: str) -> str:
    if name.lower() not in OFFERS:
        raise BadInput(f"unknown runtime '{name}'; {suggestion(name, OFFERS)}")
    return name.lower()


def require_runtime(scenario: str, needs: Set[str], runtime: str) -> None:
    if lacking := needs - OFFERS[runtime]:
        raise BadInput(
            f"{scenario} needs {' and '.join(sorted(lacking))}, which the {runtime} runtime lacks; "
            f"use --runtime {runtimes_for(needs)[0]}"
        )
