"""Charts as a run renders them, and what it adds to their workloads."""

from pathlib import Path
from typing import Any

import pytest

from faultreel.errors import BadInput
from faultreel.runtimes.kubernetes.charts import Application
from faultreel.runtimes.kubernetes.workloads import KINDS, by_entity, fitted, revision_of, settings_of
from faultreel.spec.target import load_target
from support.kiosk_app import installation_of, kiosk_installation


def workloads(installation: Any) -> dict[str, Any]:
    objects = Application(installation, "ns", "1.34.0").at(installation.repository.base)
    return by_entity(objects, KINDS, installation.target.name)


def pod(workload: Any) -> Any:
    return workload["spec"]["template"]["spec"]


@pytest.fixture(scope="module")
def printer(tmp_path_factory: pytest.TempPathFactory) -> Any:
    return workloads(kiosk_installation(tmp_path_factory.mktemp("kiosk")))["printer"]


def test_the_shop_chart_follows_the_deploy_files(tmp_path: Path) -> None:
    installation = installation_of(load_target("shop"), tmp_path)
    shop = workloads(installation)
    assert sorted(shop) == installation.target.entity_names
    shipping = settings_of(fitted(shop["shipping"], "shipping", "c0ffee", {}, []))
    assert (shipping.env["QUOTE_ADDR"], shipping.memory) == ("quote:8080", 300 << 20)
    assert pod(shop["shipping"])["containers"][0]["livenessProbe"]["httpGet"]["path"] == "/healthz"
    assert all(pod(each)["containers"][0]["resources"]["limits"]["memory"] for each in shop.values())


@pytest.mark.parametrize(("needs", "node", "priority"), [((), "b", None), (("nodes",), "c", "system-node-critical")])
def test_only_node_faults_use_the_small_worker(tmp_path: Path, needs: Any, node: str, priority: str | None) -> None:
    reporting = pod(workloads(installation_of(load_target("shop"), tmp_path, needs=frozenset(needs)))["reporting"])
    assert (reporting["nodeSelector"], reporting.get("priorityClassName")) == ({"placement": node}, priority)


def test_the_revision_changes_only_when_the_pods_must(printer: Any) -> None:
    def revision(commit: str = "a", **overrides: Any) -> str:
        return revision_of(fitted(printer, "printer", commit, overrides, []))

    assert revision() == revision(replicas=3)
    assert len({revision(), revision("b"), revision(cpu=0.5), revision(env={"SPOOL_MS": "9"})}) == 4


def test_the_charts_own_telemetry_settings_are_kept_but_for_version_and_instance(printer: Any) -> None:
    own = {"OTEL_SERVICE_NAME": "press", "OTEL_RESOURCE_ATTRIBUTES": "service.version=1,team=a"}
    workload = fitted(printer, "printer", "old", {"env": own}, [])
    env = settings_of(fitted(workload, "printer", "c0ffee", {}, [])).env
    assert env["OTEL_SERVICE_NAME"] == "press"
    assert env["OTEL_RESOURCE_ATTRIBUTES"] == "team=a,service.version=c0ffee,service.instance.id=$(POD_NAME)"
    assert env["OTEL_EXPORTER_OTLP_ENDPOINT"] == "http://otlp-recorder:4318"


def test_a_limit_below_the_request_lowers_the_request(printer: Any) -> None:
    roomy = fitted(printer, "printer", "a", {"memory": 1 << 30}, [])
    resources = pod(fitted(roomy, "printer", "a", {"memory": 1 << 20}, []))["containers"][0]["resources"]
    assert resources == {"limits": {"memory": "1048576"}, "requests": {"memory": "1048576"}}


def test_values_that_helm_refuses_get_one_message(tmp_path: Path) -> None:
    with pytest.raises(BadInput, match=r"^could not render the chart chart: Error: .*values\.yaml"):
        workloads(kiosk_installation(tmp_path, "calls: [unclosed"))
