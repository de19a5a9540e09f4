"""What only a cluster does, on a user's own chart. The contract suite covers the rest."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

from faultreel.errors import BadInput, MachineError
from faultreel.recording.store import Recording
from faultreel.run.recorder import Recorder, RunOptions
from faultreel.runtimes.base import Cluster, Installation, LinkShape
from faultreel.runtimes.kubernetes import cluster
from faultreel.runtimes.kubernetes.runtime import KubernetesRuntime
from faultreel.runtimes.leftovers import sweep
from faultreel.spec.actions import DeletePod, Dns, Pressure, SetProbe
from faultreel.spec.loading import load_spec
from faultreel.spec.resolving import resolve
from faultreel.spec.settings import Probe
from faultreel.spec.target import SMALL_NODE
from faultreel.verification.verify import verify
from support.kiosk_app import copy_kiosk, kiosk_installation
from support.running import eventually, in_effect, rows

pytestmark = pytest.mark.cluster


@contextlib.contextmanager
def running(installation: Installation) -> Iterator[KubernetesRuntime]:
    runtime = KubernetesRuntime(installation)
    try:
        runtime.start()
        yield runtime
    finally:
        runtime.stop()


def reasons(runtime: KubernetesRuntime, entity: str) -> list[str]:
    return [row["reason"] for row in rows(runtime, "events") if row["entity"] == entity]


def sells(runtime: KubernetesRuntime) -> bool:
    try:
        return bool(runtime.request("counter", "GET", "/ticket") == {"ticket": True})
    except MachineError:
        return False


class TestFaults:
    @pytest.fixture(scope="class")
    @staticmethod
    def kiosk(tmp_path_factory: pytest.TempPathFactory) -> Iterator[KubernetesRuntime]:
        folder = tmp_path_factory.mktemp("kiosk")
        needs = frozenset({"nodes", "dns"})
        with running(kiosk_installation(folder, "placement: c", "kind: StatefulSet", needs=needs)) as runtime:
            yield runtime

    def test_a_deleted_pod_is_replaced(self, kiosk: KubernetesRuntime) -> None:
        (before,) = kiosk.instances("tickets")
        with in_effect(kiosk, DeletePod(service="tickets")):
            pass
        (after,) = kiosk.instances("tickets")
        assert after.ready and after.name != before.name

    def test_a_rollout_drops_no_request_though_the_chart_has_no_probes(self, kiosk: KubernetesRuntime) -> None:
        with ThreadPoolExecutor() as pool:
            rollout, answers = pool.submit(kiosk.restart, "tickets"), []
            while not rollout.done():
                answers.append(sells(kiosk))
                time.sleep(0.05)
        assert len(answers) > 20 and all(answers)

    def test_a_wrong_liveness_probe_restarts_a_healthy_service(self, kiosk: KubernetesRuntime) -> None:
        with in_effect(kiosk, SetProbe(service="tickets", liveness=Probe(path="/nowhere", period=1, failures=4))):
            assert eventually(lambda: kiosk.instances("tickets")[0].restarts)
        assert any("Liveness probe failed" in row["message"] for row in rows(kiosk, "events"))
        assert eventually(lambda: sells(kiosk))

    @pytest.mark.parametrize("entity", ["tickets", "printer"])
    def test_a_crashing_revision_takes_the_traffic(self, kiosk: KubernetesRuntime, entity: str) -> None:
        kiosk.override(entity, {"env": {"PYTHONHASHSEED": "soon"}})
        assert [each.env["PYTHONHASHSEED"] for each in kiosk.instances(entity)] == ["soon"]
        assert not sells(kiosk)
        kiosk.override(entity, {"env": None})
        assert eventually(lambda: sells(kiosk))
        assert any("PYTHONHASHSEED must be" in row["body"] for row in rows(kiosk, "logs") if row["service"] == entity)

    def test_an_oom_kill_is_recorded_though_it_has_no_event(self, kiosk: KubernetesRuntime) -> None:
        kiosk.override("tickets", {"memory": 20 << 20})
        assert eventually(lambda: "OOMKilled" in reasons(kiosk, "tickets"))
        kiosk.override("tickets", {"memory": None})
        assert eventually(lambda: sells(kiosk))

    def test_lost_lookups_fail_calls_and_the_corefile_is_restored(self, kiosk: KubernetesRuntime) -> None:
        path = "/api/v1/namespaces/kube-system/configmaps/coredns"
        before = kiosk.namespace.api.get(path)["data"]
        with in_effect(kiosk, Dns()):
            assert not sells(kiosk)
        assert kiosk.namespace.api.get(path)["data"] == before
        assert eventually(lambda: sells(kiosk))

    def test_some_lost_lookups_only_delay_calls(self, kiosk: KubernetesRuntime) -> None:
        def sells_late() -> bool:
            began = time.monotonic()
            return sells(kiosk) and time.monotonic() - began >= 2

        with in_effect(kiosk, Dns(loss=0.2)):
            assert eventually(sells_late)

    @pytest.mark.parametrize("resource", ["memory", "disk"])
    def test_pressure_evicts_a_neighbour(self, kiosk: KubernetesRuntime, resource: Any) -> None:
        evictions = reasons(kiosk, "printer").count("Evicted")
        with in_effect(kiosk, Pressure(resource=resource)):
            assert eventually(lambda: reasons(kiosk, "printer").count("Evicted") > evictions)
        assert "EvictionThresholdMet" in reasons(kiosk, SMALL_NODE)
        assert not any("filler" in str(row) for row in rows(kiosk, "events"))
        assert eventually(lambda: sells(kiosk))


def record(kiosk: Path) -> Recording:
    spec = load_spec(str(kiosk), "kind")
    return Recorder(resolve(spec, 1, "kind"), spec.target, RunOptions(1, "kind", out=kiosk.parent)).record()


def test_a_commit_that_does_not_build_is_named_before_the_run(tmp_path: Path, node_image: str) -> None:
    kiosk = copy_kiosk(tmp_path, node_image=node_image)
    with (kiosk / "printer" / "Dockerfile").open("a") as dockerfile:
        dockerfile.write("RUN node --check /srv/server.js\n")
    (kiosk / "culprit.patch").write_text((kiosk / "culprit.patch").read_text().replace("for (", "for "))
    with pytest.raises(BadInput, match="could not build the image of printer at 'Clean the print head"):
        record(kiosk)


def test_a_code_commit_to_a_users_own_application_is_recorded_and_verified(
    tmp_path: Path, node_image: str, capfd: pytest.CaptureFixture[str]
) -> None:
    recording = record(copy_kiosk(tmp_path, node_image=node_image))
    assert capfd.readouterr().err.count("Building the image of printer") <= 2  # not again for the control
    assert recording.incident.info.images["kiosk-printer/app"].id.startswith("sha256:")
    verdict = verify(recording)
    assert verdict.verified, verdict.describe()
    assert recording.manifest.culprit in set(recording.incident.frame("spans")["version"])
    metrics = recording.incident.frame("metrics")
    assert {"cpu.usage", "memory.usage", "restarts"} <= set(metrics[metrics["entity"] == "printer"]["name"])
    assert {"python3 /app/app.py", "node /srv/server.js"} <= set(recording.incident.frame("processes")["command"])
    assert ("tickets", "printer") in set(recording.incident.frame("connections", ["entity", "peer"]).itertuples(False))


def test_a_named_context_is_used_and_its_kubeconfig_left_alone(tmp_path: Path) -> None:
    own = cluster.ensure_cluster()
    assert own.kubeconfig
    text = own.kubeconfig.read_text().replace("current-context: kind-reel", "current-context: elsewhere")
    (tmp_path / "config").write_text(text)
    links = frozenset({("tickets", "printer")})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(tmp_path / "config"))
        with running(kiosk_installation(tmp_path, cluster=Cluster("kind-reel"), links=links)) as runtime:
            assert sells(runtime)
            runtime.shape_link("tickets", "printer", LinkShape(cut=True))
            assert not sells(runtime)
    assert own.items(f"{runtime.namespace.path}/pods") == []
    assert (tmp_path / "config").read_text() == text


def test_a_pod_that_will_not_start_is_named_with_the_reason(tmp_path: Path) -> None:
    message = r"the pod kiosk-printer-\S+ does not start \(InvalidImageName"
    with pytest.raises(MachineError, match=message), running(kiosk_installation(tmp_path, "image: NO@SUCH:IMAGE")):
        pass


def test_an_image_that_docker_cannot_get_is_named_before_anything_starts(tmp_path: Path) -> None:
    with pytest.raises(MachineError, match="could not pull NO:SUCH:IMAGE"):
        KubernetesRuntime.prepare(kiosk_installation(tmp_path, "image: NO:SUCH:IMAGE").target)


def test_a_chart_that_reaches_outside_its_namespace_is_refused(tmp_path: Path) -> None:
    installation = kiosk_installation(tmp_path)
    chart = installation.repository.checkout(installation.repository.base) / "chart"
    (chart / "templates" / "more.yaml").write_text("{apiVersion: v1, kind: Namespace, metadata: {name: other}}")
    with pytest.raises(BadInput, match="Namespace 'other' is outside the run's namespace"), running(installation):
        pass


KILLED_RUN = """
import os, pathlib, signal, sys
from support.kiosk_app import kiosk_installation
from faultreel.runtimes.kubernetes.runtime import KubernetesRuntime
runtime = KubernetesRuntime(kiosk_installation(pathlib.Path(sys.argv[1])))
runtime.start()
print(runtime.namespace.name, flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_what_a_killed_run_left_is_removed(tmp_path: Path) -> None:
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    killed = subprocess.run([sys.executable, "-c", KILLED_RUN, tmp_path], env=env, capture_output=True, text=True)
    name, api = killed.stdout.strip(), cluster.connect(None)
    assert name and api.items(f"/api/v1/namespaces/{name}/pods"), killed.stderr
    assert f"the namespace {name}" in sweep()[0]
    assert api.find(f"/api/v1/namespaces/{name}") is None
