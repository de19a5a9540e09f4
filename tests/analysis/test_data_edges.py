"""Harm that travels as data, told from a deploy that only happened to come at the same time."""

from itertools import count

import pytest

from faultreel.analysis.measurement import measure_runs
from support.model_system import ONSET, SECOND, Work, model_run

DEPLOYED = 4  # seconds after the onset
TO_THE_END = range(DEPLOYED, 20)


@pytest.fixture
def measured(tmp_path):
    def measure(failing=TO_THE_END, *, readers=("api",), deployed=DEPLOYED, refuses=False, in_control=False, **tables):
        """Each reader polls `settings`, which gets a new version in both runs, and fails in the seconds `failing`."""

        def system(harmed):
            ticks = count(-200)

            def trace(_sick, _rng):
                second = next(ticks) // 10
                fails = harmed and second in failing
                poll = Work("settings", version="new" if second >= deployed else "old")
                served = [Work("web", calls=[Work(name, error=fails, silent=fails and refuses)]) for name in readers]
                return [*(Work(name, name="poll", calls=[poll]) for name in readers), *served]

            return trace

        incident = model_run(tmp_path / "incident", system(True), tables=tables)
        return measure_runs(incident, model_run(tmp_path / "control", system(in_control), seed=1), ["settings"])

    return measure


def edges(measurement):
    return {f"{edge} {edge.kind}" for edge in measurement.chain.edges if edge.required}


def about_api(**row):
    return [{"time_ns": ONSET + (DEPLOYED - 1) * SECOND, "entity": "api", **row}]


@pytest.mark.parametrize("refuses", [False, True])
def test_a_reader_that_fails_from_its_first_read_of_a_new_version_is_its_victim(measured, refuses):
    found = measured(refuses=refuses)
    assert edges(found) == {"settings -> api data", "api -> web call"}
    assert "first read from a new version of settings" in found.chain.first_signal.summary
    assert found.candidates[0].entity == "settings"


@pytest.mark.parametrize(
    "case",
    [
        pytest.param({"failing": ()}, id="nothing fails"),
        pytest.param({"deployed": 99}, id="no new version"),
        pytest.param({"deployed": -10}, id="deployed in the baseline"),
        pytest.param({"failing": range(20)}, id="the failures came first"),
        pytest.param({"failing": range(12, 20)}, id="they came much later"),
        pytest.param({"failing": range(DEPLOYED, 12)}, id="they ended under the same version"),
        pytest.param({"in_control": True}, id="the control has them too"),
        pytest.param({"changes": about_api(kind="deploy")}, id="the reader was deployed too"),
        pytest.param({"events": about_api(reason="Exited")}, id="the reader crashed"),
    ],
)
def test_an_innocent_deploy_gets_no_edge(measured, case):
    found = measured(**case)
    assert found.chain is None
    assert "settings" not in [each.entity for each in found.candidates[:1]]


def test_a_second_reader_outweighs_the_first_ones_own_deploy(measured):
    found = measured(readers=("api", "ads"), changes=about_api(kind="deploy"))
    assert {"settings -> api data", "settings -> ads data"} <= edges(found)
