"""What is refused before anything starts."""

from pathlib import Path

import pytest

from faultreel.errors import BadInput, MachineError
from faultreel.runtimes.base import Cluster
from faultreel.runtimes.kubernetes import cluster
from faultreel.runtimes.kubernetes.namespace import remove_namespace
from faultreel.runtimes.kubernetes.runtime import KubernetesRuntime
from faultreel.spec.loading import load_spec
from faultreel.spec.target import load_target
from support.kiosk_app import copy_kiosk, kiosk_installation


@pytest.fixture(autouse=True)
def own_cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FAULTREEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no-kubeconfig"))


@pytest.mark.parametrize("need", ["nodes", "dns"])
def test_a_cluster_wide_fault_needs_a_flag_on_a_cluster_that_is_not_ours(tmp_path: Path, need: str) -> None:
    runtime = KubernetesRuntime(kiosk_installation(tmp_path, needs=frozenset({need}), cluster=Cluster("staging")))
    with pytest.raises(BadInput, match=f"a fault in {need} .* staging; add --allow-cluster-faults"):
        runtime.start()
    runtime.stop()


def test_without_docker_there_is_one_message(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MachineError, match="needs Docker, which does not answer; start it, or use --runtime local"):
        cluster.ensure_cluster()
    assert KubernetesRuntime.diagnose()[0][:2] == ("Docker", False)


def test_too_little_memory_is_named(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "docker").write_text(f"#!/bin/sh\necho {2 << 30}\n")
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MachineError, match="Docker has 2048 MiB of memory, and the cluster needs"):
        cluster.ensure_cluster()


def test_with_no_cluster_of_ours_cleaning_up_touches_nothing(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))
    remove_namespace(None, "shop-123456")
    assert cluster.delete_cluster() is False


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("path: chart,", "path: ../chart,", "outside the source"),
        ("path: chart,", "path: charts,", "there is no charts/Chart.yaml"),
        ("path: chart,", "name: kiosk,", "give either 'path', or all of 'repository', 'name' and 'version'"),
        ("{counter: service, ", "{", "list the chart's workloads under 'entities'"),
        ("rate: 20", "scrub: {logs: ['(']}", "is not a regular expression"),
    ],
)
def test_a_wrong_target_file_is_explained(tmp_path: Path, old: str, new: str, message: str) -> None:
    path = copy_kiosk(tmp_path) / "kiosk.yaml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(BadInput, match=message):
        load_target(str(path))


def test_the_clusters_own_entities_take_only_their_own_faults(tmp_path: Path) -> None:
    (tmp_path / "x.yaml").write_text("faults: [{kind: kill, service: coredns}]")
    with pytest.raises(BadInput, match="coredns is part of the cluster, and takes only 'kind: dns'"):
        load_spec(str(tmp_path / "x.yaml"))
