"""Helm charts, rendered into the objects that a run applies."""

import base64
import hashlib
import io
import json
import secrets
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from faultreel.errors import BadInput
from faultreel.history.repository import Repository
from faultreel.paths import BUNDLED, cache_dir
from faultreel.runtimes.kubernetes import cluster, image, workloads
from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.commands import run
from faultreel.runtimes.programs import program
from faultreel.spec.fields import suggestion
from faultreel.spec.settings import Settings, address_variable, deployed_entities, read_settings
from faultreel.spec.target import Chart, Target

MAX_CODE_BYTES = 750_000  # a ConfigMap holds 1 MiB, after base64
_VERSION = "1.34.0"
_PORTS = {None: 8080, "postgres": 5432, "valkey": 6379}


class _Loader(yaml.CSafeLoader):
    """Leaves dates as text, as Kubernetes does."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _loader, node: node.value)


def render(chart: Path, release: str, namespace: str, values: Path | Json, version: str = _VERSION) -> list[Json]:
    options = ("--namespace", namespace, "--kube-version", version, "--skip-tests")
    given = ("--values", str(values) if isinstance(values, Path) else "-")
    stdin = "" if isinstance(values, Path) else json.dumps(values)
    command = (str(program("helm")), "template", release, str(chart), *options, *given)
    text = run(f"render the chart {chart.name}", *command, stdin=stdin, failure=BadInput)
    return [each for each in yaml.load_all(text, _Loader) if each]


def download(chart: Chart) -> Path:
    """The archive of a chart from a repository, which is fetched on first use."""
    archive = cache_dir() / "charts" / f"{chart.name}-{chart.version}.tgz"
    if not archive.exists():
        archive.parent.mkdir(parents=True, exist_ok=True)
        repository, name = str(chart.repository).rstrip("/"), str(chart.name)
        source = (f"{repository}/{name}",) if repository.startswith("oci:") else (name, f"--repo={repository}")
        with tempfile.TemporaryDirectory(dir=archive.parent) as folder:
            command = (str(program("helm")), "pull", *source, f"--version={chart.version}", "--destination", folder)
            run(f"download the chart {name} {chart.version}", *command)
            next(Path(folder).iterdir()).rename(archive)
    return archive


@dataclass
class Application:
    """A target's objects at any commit of its history."""

    target: Target
    repository: Repository
    namespace: str = "default"
    version: str = _VERSION
    """Of Kubernetes."""
    in_our_cluster: bool = True
    presses_nodes: bool = False

    def __post_init__(self) -> None:
        self._store_password = secrets.token_hex(12)
        self._rendered: dict[str, list[Json]] = {}

    def at(self, commit: str) -> list[Json]:
        if commit not in self._rendered:
            chart, values = self._chart_and_values(self.repository.checkout(commit), commit)
            objects = render(chart, self.target.name, self.namespace, values, self.version)
            self._choose_images(objects, commit)
            if self.target.chart:
                self._make_rollouts_safe(objects)
            self._rendered[commit] = objects
        return self._rendered[commit]

    def workload(self, entity: str, commit: str) -> Json:
        return self._workload_among(self.at(commit), entity)

    def built_image(self, entity: str, commit: str) -> str:
        """Named by what goes into it, so that commits and runs which leave that alone share the image."""
        build = self.target.builds[entity]
        inputs = [self.repository.content_id(commit, path) for path in (build.context, build.file)]
        digest = hashlib.sha256(str([*inputs, build.args, build.stage]).encode()).hexdigest()
        return f"{self.target.name}-{entity}:{digest[:12]}"

    def _workload_among(self, objects: list[Json], entity: str) -> Json:
        known = workloads.by_entity(objects, workloads.KINDS, self.target.name)
        if entity not in known:
            raise BadInput(f"the chart has no Deployment or StatefulSet for '{entity}'; {suggestion(entity, known)}")
        return known[entity]

    def _choose_images(self, objects: list[Json], commit: str) -> None:
        for entity in self.target.builds:
            workload = self._workload_among(objects, entity)
            main = workloads.main_container(workload)
            # An init container or a sidecar that shares the main one's image runs the same commit.
            sharing = [each for each in workloads.containers_in(workload) if each["image"] == main.get("image")]
            for container in [main, *sharing]:
                container["image"] = self.built_image(entity, commit)
        for each in objects if self.in_our_cluster else ():  # its nodes are given their images
            for container in workloads.containers_in(each):
                container["imagePullPolicy"] = "IfNotPresent"

    def _make_rollouts_safe(self, objects: list[Json]) -> None:
        services = workloads.by_entity(objects, ("Service",), self.target.name)
        for entity, workload in workloads.by_entity(objects, workloads.KINDS, self.target.name).items():
            if entity not in services:
                continue
            # A broker or a database may need to reach itself through its Service before it opens its port.
            had_no_probe = not workloads.main_container(workload).keys() & {"startupProbe", "readinessProbe"}
            if had_no_probe and self.target.entities.get(entity) in ("store", "queue"):
                services[entity]["spec"]["publishNotReadyAddresses"] = True
            workloads.make_rollouts_safe(workload, services[entity])

    def _chart_and_values(self, source: Path, commit: str) -> tuple[Path, Path | Json]:
        if chart := self.target.chart:
            return source / chart.path if chart.path else download(chart), source / chart.values if chart.values else {}
        ours, presses_nodes = self.in_our_cluster, self.presses_nodes
        # Runs that share the cluster would fill the small worker between them, so only node faults use it.
        placement = {"a": "a", "b": "b", "c": "c" if presses_nodes else "b"}
        settings = {entity: read_settings(source, entity) for entity in deployed_entities(source)}
        return BUNDLED / "charts" / "shop", {
            "image": image.name(),
            "commit": commit,
            "code": _archive(source),
            "storePassword": self._store_password,
            "entities": {entity: _entity_values(own, settings) for entity, own in settings.items()},
            "placement": placement if ours else {"c": "c"} if presses_nodes else {},
            "criticalPods": presses_nodes,
            "storeFolder": cluster.STORE_FOLDER if ours else "",
        }


def _entity_values(own: Settings, everyone: dict[str, Settings]) -> Json:
    if unknown := set(own.uses) - set(everyone):
        raise BadInput(f"a deploy file uses '{min(unknown)}', which has no deploy file; add one, or remove the name")
    addresses = {address_variable(used): f"{used}:{_PORTS[everyone[used].program]}" for used in own.uses}
    return own.model_dump(mode="json") | {"port": _PORTS[own.program], "environment": addresses | own.env}


def _archive(source: Path) -> str:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=6) as archive:
        for path in sorted(source.iterdir()):
            archive.add(path, path.name, filter=lambda file: None if "__pycache__" in file.name else file)
    if packed.tell() > MAX_CODE_BYTES:
        raise BadInput(
            f"the source packs to {packed.tell():,} bytes, past the limit of {MAX_CODE_BYTES:,} for code that is sent "
            "to pods; put it in an image of your own, and give the target a chart"
        )
    return base64.b64encode(packed.getvalue()).decode()
