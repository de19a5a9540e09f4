"""Charts as a run renders them, and what it adds to their workloads."""

import copy
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

import pytest

from faultreel.errors import BadInput
from faultreel.runtimes.kubernetes import charts
from faultreel.runtimes.kubernetes.charts import Application
from faultreel.runtimes.kubernetes.workloads import (
    KINDS,
    by_entity,
    fitted,
    make_rollouts_safe,
    revision_of,
    settings_of,
)
from faultreel.runtimes.programs import program
from faultreel.spec.patches import Patch, read_patch
from faultreel.spec.target import Chart, load_target
from support.kiosk_app import copy_kiosk, installation_of, kiosk_installation


def objects(installation: Any) -> list[Any]:
    application = Application(installation.target, installation.repository, presses_nodes="nodes" in installation.needs)
    return application.at(installation.repository.base)


def workloads(installation: Any) -> dict[str, Any]:
    return by_entity(objects(installation), KINDS, installation.target.name)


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
    assert len({revision(), revision("b"), revision(cpu=0.5), revision(env={"WORK_MS": "9"})}) == 4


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
    (copy_kiosk(tmp_path) / "values.yaml").write_text("calls: [unclosed")
    installation = installation_of(load_target("kiosk.yaml", tmp_path / "kiosk"), tmp_path)
    with pytest.raises(BadInput, match=r"^could not render the chart chart: Error: .*values\.yaml"):
        workloads(installation)


def test_a_chart_without_probes_gets_safe_rollouts_on_the_port_that_serves(printer: Any) -> None:
    (container,) = pod(printer)["containers"]
    assert container["startupProbe"]["tcpSocket"] == {"port": 8000}
    assert container["lifecycle"] == {"preStop": {"sleep": {"seconds": 2}}}


def test_a_charts_own_probe_and_hook_are_kept() -> None:
    own = {"readinessProbe": {"grpc": {"port": 1}}, "lifecycle": {"preStop": {"exec": {"command": ["drain"]}}}}
    workload = {"spec": {"template": {"spec": {"containers": [copy.deepcopy(own)]}}}}
    make_rollouts_safe(workload, {"spec": {"ports": [{"port": 80}]}})
    assert pod(workload)["containers"] == [own]


def test_a_broker_can_reach_itself_before_it_is_ready(tmp_path: Path) -> None:
    installation = kiosk_installation(tmp_path)
    installation.target.entities["printer"] = "queue"
    services = by_entity(objects(installation), ("Service",), "kiosk")
    assert [name for name, each in services.items() if each["spec"].get("publishNotReadyAddresses")] == ["printer"]


def test_a_built_image_changes_only_with_its_context(tmp_path: Path) -> None:
    kiosk = copy_kiosk(tmp_path, node_image="node")
    installation = installation_of(load_target("kiosk.yaml", kiosk), tmp_path)
    repository = installation.repository
    elsewhere = Patch(author="a", message="m", diff="--- /dev/null\n+++ b/notes\n@@ -0,0 +1 @@\n+x\n")
    innocent = repository.commit(repository.base, elsewhere, 1)
    culprit = repository.commit(innocent, read_patch(kiosk / "culprit.patch"), 2)
    application = Application(installation.target, repository)
    first, same, other = (
        pod(application.workload("printer", commit))["containers"][0]["image"]
        for commit in (repository.base, innocent, culprit)
    )
    assert first.startswith("kiosk-printer:") and first == same != other


def test_a_chart_is_downloaded_from_its_repository_once(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    helm = program("helm")
    subprocess.run([helm, "package", copy_kiosk(tmp_path) / "chart", "-d", tmp_path], check=True)
    subprocess.run([helm, "repo", "index", tmp_path], check=True)
    monkeypatch.setattr(charts, "cache_dir", lambda: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        chart = Chart(repository=f"http://127.0.0.1:{server.server_port}", name="kiosk", version="1.0.0")
        archive = charts.download(chart)
        server.shutdown()
    assert charts.download(chart) == archive
    assert [each["kind"] for each in charts.render(archive, "kiosk", "ns", {})] == ["ConfigMap"]
