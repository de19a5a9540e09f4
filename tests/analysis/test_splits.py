"""Trouble in one instance or one version of a service."""

import pytest

from faultreel.analysis.splits import find_splits
from faultreel.recording.manifest import RunInfo, Window
from faultreel.recording.schemas import SECOND, from_rows
from faultreel.recording.store import Run
from faultreel.recording.writing import write_table

PHASES = {
    "baseline": Window(start_ns=0, end_ns=20 * SECOND),
    "incident": Window(start_ns=20 * SECOND, end_ns=40 * SECOND),
}


def run_where(tmp_path, fails):
    """Twenty instances take turns, and the last four run a newer version. /report is always slow."""
    rows = []
    for number in range(4000):
        start, instance = number * SECOND // 100, number % 20
        route = "/report" if number % 7 == 0 else "/cart"
        span = {
            "service": "cart",
            "name": "GET",
            "instance": f"cart-{instance}",
            "version": "new" if instance > 15 else "old",
        }
        times = {"start_ns": start, "end_ns": start + (SECOND if route == "/report" else SECOND // 100)}
        rows.append(span | times | {"attributes": [("route", route)], "error": number >= 2000 and fails(instance)})
    write_table(tmp_path, "spans", [from_rows("spans", rows)])
    return Run(tmp_path, RunInfo(phases=PHASES))


@pytest.mark.parametrize(
    ("fails", "expected"),
    [
        (lambda instance: instance == 3, [("instance", "cart-3")]),
        (lambda instance: instance > 15, [("version", "new")]),
        (lambda _: True, []),
        (lambda _: False, []),
    ],
)
def test_the_narrowest_split_that_holds_all_the_trouble_is_found(tmp_path, fails, expected):
    assert [(split.by, split.value) for split in find_splits(run_where(tmp_path, fails))] == expected
