"""The life of Faultreel's own kind cluster. Its kubeconfig stays in the cache folder, away from the user's."""

import contextlib
import fcntl
import hashlib
import os
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import IO

from faultreel.errors import MachineError
from faultreel.paths import BUNDLED, cache_dir
from faultreel.recording.manifest import Image
from faultreel.runtimes.kubernetes import docker, resolver
from faultreel.runtimes.kubernetes.api import Api, ApiError, Json
from faultreel.runtimes.kubernetes.commands import run
from faultreel.runtimes.kubernetes.waiting import wait_until
from faultreel.runtimes.programs import program
from faultreel.spec.target import SMALL_NODE

NAME = "reel"
STORE_FOLDER = "/var/tmp"
# kind's own default is 1.35, whose kubelet refuses a machine with cgroup v1.
NODE_IMAGE = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48"
NEEDED_MIB = 3800
OWN_USE_MIB = 1400  # the nodes themselves, with the recorder and the load generator
SMALL_NODE_MIB = 900
SMALL_DISK_MIB = 256
_RECIPE = "faultreel/recipe"
_RESET = "`faultreel clean --cluster` deletes it, and the next run makes a new one"


def _file(name: str) -> Path:
    folder = cache_dir() / "cluster"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder / name


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def connect(context: str | None) -> Api:
    """The context that the user named, or else our own cluster."""
    return Api(None, context) if context else Api(_file("kubeconfig"), f"kind-{NAME}")


def hold(name: str, *, alone: bool, stopping: threading.Event | None = None) -> IO[str]:
    """Wait for a lock that other runs on this machine honour too. Closing the file lets go."""
    file = _file(f"{_digest(name)}.lock").open("w")
    while True:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(file, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            return file
        if (stopping or threading.Event()).wait(0.2):
            file.close()
            raise MachineError("interrupted while waiting for another run to finish with the cluster")


def suitable_engine() -> docker.Engine:
    """Docker, if it can hold the cluster."""
    engine = docker.engine()
    engine.require_memory(NEEDED_MIB, "the cluster")
    engine.require_inotify()
    return engine


def node_image() -> str:
    return os.environ.get("FAULTREEL_NODE_IMAGE") or NODE_IMAGE


def ensure_cluster(*, small_resolver: bool = False) -> Api:
    """Our cluster: made now, or the one from an earlier run."""
    with hold("creation", alone=True):
        reserved = suitable_engine().memory_mib - SMALL_NODE_MIB
        config = Template((BUNDLED / "kind-config.yaml").read_text(encoding="utf-8")).substitute(RESERVED_MIB=reserved)
        recipe = _digest(config + node_image())
        if _file("spoiled").exists() or (_exists() and _recipe_in_use() != recipe):
            delete_cluster()
        if not _exists():
            _create(config, recipe)
        api = connect(None)
        resolver.resize(api, small=small_resolver)
        remount = ("mount", f"-oremount,size={SMALL_DISK_MIB}m", "/tmp")
        run("size the small node's disk", "docker", "exec", SMALL_NODE, *remount)
        wait_until(lambda: _unready(api), 120, f"the kind cluster is not ready ({{}}); {_RESET}")
        return api


def load_images(api: Api, images: Mapping[str, Image], small_node_too: bool) -> None:
    """Copy images from Docker to the workers that lack them. A node's labels say which it has."""
    marks = {name: (f"faultreel/image-{_digest(name)}", _digest(each.id)) for name, each in images.items()}
    with hold("creation", alone=True):
        nodes = [node for node in _workers(api) if small_node_too or node["name"] != SMALL_NODE]
        lacking = [name for name in images if any(marks[name] not in node["labels"].items() for node in nodes)]
        if not lacking:
            return
        with tempfile.TemporaryDirectory(dir=_file("")) as folder:
            archive, names = Path(folder, "images.tar"), ",".join(node["name"] for node in nodes)
            docker.save(lacking, archive)
            command = (program("kind"), "load", "image-archive", "--name", NAME, "--nodes", names, archive)
            run("load images into the nodes", *command, timeout=None)
        _label(api, nodes, dict(marks.values()))


def delete_cluster() -> bool:
    """Delete our cluster, and say whether there was one."""
    if not (_file("kubeconfig").exists() or _file("spoiled").exists()):
        return False
    existed = _exists()
    _kind("delete the kind cluster", "delete", "cluster", "--name", NAME, "--kubeconfig", _file("kubeconfig"))
    for name in ("kubeconfig", "spoiled"):
        _file(name).unlink(missing_ok=True)
    return existed


def connect_to_undo(context: str | None) -> Api | None:
    """As `connect`. With our own cluster gone or down there is nothing to undo: its next use makes it afresh."""
    if context:
        return connect(context)
    if not _file("kubeconfig").exists():
        return None
    api = connect(None)
    try:
        api.get("/version")
    except ApiError:
        _file("spoiled").touch()
        return None
    return api


def remove_store_data(api: Api, namespace: str) -> None:
    for node in _workers(api):
        run("remove the stores' data", "docker", "exec", node["name"], "rm", "-rf", f"{STORE_FOLDER}/{namespace}")


def _kind(doing: str, *arguments: str | Path, stdin: str = "") -> str:
    return run(doing, program("kind"), *arguments, stdin=stdin)


def _exists() -> bool:
    return NAME in _kind("list kind clusters", "get", "clusters").split()


def _recipe_in_use() -> str:
    try:
        _kind("read its kubeconfig", "export", "kubeconfig", "--name", NAME, "--kubeconfig", _file("kubeconfig"))
        labels = [node["labels"] for node in _workers(connect(None))]
    except MachineError as error:
        raise MachineError(f"the kind cluster '{NAME}' is broken ({error}); {_RESET}") from None
    if not labels:
        _file("kubeconfig").unlink()
        raise MachineError(f"a kind cluster named '{NAME}' exists that Faultreel did not make; delete or rename it")
    return str(labels[0].get(_RECIPE))


def _create(config: str, recipe: str) -> None:
    docker.pull(node_image())
    _file("spoiled").touch()  # until it is whole, so that a killed run's half-made cluster is replaced
    options = ("--config=-", "--kubeconfig", _file("kubeconfig"), "--image", node_image())
    _kind("create the kind cluster", "create", "cluster", "--name", NAME, *options, stdin=config)
    api = connect(None)
    _label(api, _workers(api), {_RECIPE: recipe})
    _file("spoiled").unlink()


def _workers(api: Api) -> list[Json]:
    return [node["metadata"] for node in api.items("/api/v1/nodes", labelSelector="placement")]


def _label(api: Api, nodes: list[Json], labels: dict[str, str]) -> None:
    for node in nodes:
        api.patch(f"/api/v1/nodes/{node['name']}", {"metadata": {"labels": labels}})


def _unready(api: Api) -> str:
    for node in api.items("/api/v1/nodes"):
        for taint in node["spec"].get("taints", []):
            if taint["key"].startswith("node.kubernetes.io/"):
                return f"{node['metadata']['name']} has the taint {taint['key']}"
    return resolver.unsettled(api)
