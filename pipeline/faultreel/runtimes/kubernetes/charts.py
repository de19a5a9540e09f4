"""Helm charts, rendered into the objects that a run applies."""

import base64
import io
import json
import secrets
import tarfile
import tempfile
from pathlib import Path

import yaml

from faultreel.errors import BadInput
from faultreel.paths import BUNDLED, cache_dir
from faultreel.runtimes.base import Installation
from faultreel.runtimes.kubernetes import cluster, image
from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.commands import run
from faultreel.runtimes.programs import program
from faultreel.spec.settings import Settings, address_variable, deployed_entities, read_settings
from faultreel.spec.target import Chart

MAX_CODE_BYTES = 750_000  # a ConfigMap holds 1 MiB, after base64
_PORTS = {None: 8080, "postgres": 5432, "valkey": 6379}


class _Loader(yaml.CSafeLoader):
    """Leaves dates as text, as Kubernetes does."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _loader, node: node.value)


def render(chart: Path, release: str, namespace: str, values: Path | Json, version: str = "1.34.0") -> list[Json]:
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


class Application:
    """A target's objects at any commit of its history."""

    def __init__(self, installation: Installation, namespace: str, version: str) -> None:
        self._installation, self._namespace, self._version = installation, namespace, version
        self._store_password = secrets.token_hex(12)
        self._rendered: dict[str, list[Json]] = {}

    def at(self, commit: str) -> list[Json]:
        if commit not in self._rendered:
            chart, values = self._chart_and_values(self._installation.repository.checkout(commit), commit)
            release = self._installation.target.name
            self._rendered[commit] = render(chart, release, self._namespace, values, self._version)
        return self._rendered[commit]

    def _chart_and_values(self, source: Path, commit: str) -> tuple[Path, Path | Json]:
        if chart := self._installation.target.chart:
            return source / chart.path if chart.path else download(chart), source / chart.values if chart.values else {}
        ours, presses_nodes = not self._installation.cluster.context, "nodes" in self._installation.needs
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
