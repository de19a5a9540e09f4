"""What is refused before anything starts."""

import json
import os
import platform
from collections.abc import Callable
from pathlib import Path

import pytest

from faultreel.errors import BadInput, MachineError
from faultreel.runtimes.base import Cluster
from faultreel.runtimes.kubernetes import cluster, docker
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
    assert KubernetesRuntime.diagnose(load_target("shop"))[0][:2] == ("Docker", False)


@pytest.fixture
def docker_with(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Callable[..., None]:
    """Puts in Docker's place a program that only describes an engine."""

    def describe(gib: float = 16, **fields: object) -> None:
        info = {"MemTotal": int(gib * 2**30), "NCPU": 8, "Architecture": "x86_64", "KernelVersion": "linuxkit"}
        (tmp_path / "docker").write_text(f"#!/bin/sh\necho '{json.dumps(info | fields)}'\n")
        (tmp_path / "docker").chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return describe


def test_too_little_memory_is_named(docker_with: Callable[..., None]) -> None:
    docker_with(gib=2)
    with pytest.raises(MachineError, match="Docker has 2,048 MiB of memory, and the cluster needs"):
        KubernetesRuntime.prepare(load_target("shop"))


def test_memory_is_asked_for_by_the_size_of_the_chart(
    tmp_path: Path, docker_with: Callable[..., None], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delenv("FAULTREEL_CACHE")  # for helm
    target = kiosk_installation(tmp_path, "memory: 3Gi").target
    docker_with(gib=4)
    with pytest.raises(MachineError, match="4,096 MiB of memory, and a cluster with kiosk in it needs 4,728"):
        KubernetesRuntime.prepare(target)
    docker_with(gib=7.5)
    assert not KubernetesRuntime.has_room_for_two(target, Cluster())


@pytest.mark.parametrize(("cores", "room"), [(2, False), (4, True)])
def test_two_shops_run_at_once_only_if_docker_has_the_cores(
    docker_with: Callable[..., None], cores: int, room: bool
) -> None:
    docker_with(NCPU=cores)
    assert KubernetesRuntime.has_room_for_two(load_target("shop"), Cluster()) == room


def test_too_few_inotify_instances_are_named_unless_docker_has_its_own_kernel(
    tmp_path: Path, docker_with: Callable[..., None], monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "instances").write_text("128\n")
    monkeypatch.setattr(docker, "INOTIFY_INSTANCES", tmp_path / "instances")
    docker_with()
    assert cluster.suitable_engine().cores == 8
    docker_with(KernelVersion=platform.release())
    with pytest.raises(MachineError, match=r"allows 128 inotify .*sudo sysctl fs.inotify.max_user_instances=512"):
        KubernetesRuntime.prepare(load_target("shop"))


def test_a_docker_that_is_closed_to_this_user_is_told_from_one_that_is_down(docker_with: Callable[..., None]) -> None:
    docker_with(gib=0, ServerErrors=["permission denied while trying to connect to the Docker daemon socket"])
    with pytest.raises(MachineError, match="join the docker group"):
        docker.engine()


def test_built_images_are_refused_on_a_cluster_that_is_not_ours(tmp_path: Path) -> None:
    target = load_target("kiosk.yaml", copy_kiosk(tmp_path, node_image="node"))
    with pytest.raises(BadInput, match=r"kiosk builds images, .* drop --context"):
        KubernetesRuntime.prepare(target, Cluster("staging"))


def test_with_no_cluster_of_ours_cleaning_up_touches_nothing(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))
    remove_namespace(None, "shop-123456")
    assert cluster.delete_cluster() is False


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rate: 20", "builds: {printr: {}}", "'builds' names 'printr', which is no entity; did you mean 'printer'"),
        ("rate: 20", "builds: {printer: {context: chart}}", "there is no chart/Dockerfile .* 'builds.printer'"),
        ("rate: 20", "builds: {printer: {context: ..}}", "outside the source"),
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
