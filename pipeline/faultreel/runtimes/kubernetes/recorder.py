"""The recorder pod, from outside: install it, reach Services through it, and copy its spool as it grows."""

import base64
import contextlib
import dataclasses
import io
import threading
import zipfile
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

import urllib3

from faultreel.errors import BadInput, MachineError
from faultreel.paths import BUNDLED
from faultreel.runtimes.background import Background
from faultreel.runtimes.base import Installation, LinkShape
from faultreel.runtimes.kubernetes import charts, image
from faultreel.runtimes.kubernetes.api import Json
from faultreel.runtimes.kubernetes.namespace import Namespace
from faultreel.runtimes.kubernetes.relay import SPOOL_PORT
from faultreel.runtimes.kubernetes.tunnel import Tunnel

POD = "otlp-recorder"
COPY_SECONDS = 3
_LINK_CONTROL_PORT, _FIRST_LINK_PORT = 7002, 7100
_MODULES = (
    *("__init__.py", "errors.py", "capture/*.py", "capture/otlp/*.py"),
    *(
        "runtimes/__init__.py",
        "runtimes/link_proxy.py",
        "runtimes/kubernetes/__init__.py",
        "runtimes/kubernetes/relay.py",
    ),
)


class Recorder:
    def __init__(self, namespace: Namespace, installation: Installation) -> None:
        self._namespace, self._installation = namespace, installation
        self._tunnel = Tunnel(namespace.api, f"{namespace.path}/pods/{POD}")
        self._http = urllib3.PoolManager(retries=urllib3.Retry(2, allowed_methods=None), timeout=15)
        self._routes: dict[tuple[str, str], list[Json]] = {}
        self._stopped = threading.Event()
        self._copier: threading.Thread | None = None
        self._aliases: dict[str, list[Json]] = defaultdict(list)
        self.callees: dict[str, str] = {}
        """The entity that each link's address leads to."""

    def install(self, services: dict[str, Json]) -> None:
        """`services` has each entity's Service."""
        links, ports = sorted(self._installation.links), count(_FIRST_LINK_PORT)
        for caller, callee in links:
            if callee not in services:
                raise BadInput(f"{callee} has no Service, so nothing links to it; name the entity that {caller} calls")
            host = services[callee]["metadata"]["name"]
            self._routes[caller, callee] = [
                {
                    "name": f"{caller}.{callee}.{each['port']}",
                    "callee": host,
                    "port": each["port"],
                    "proxyPort": next(ports),
                }
                for each in services[callee]["spec"]["ports"]
            ]
        names = {link: f"{POD}-{number}" for number, link in enumerate(links)}
        routes = {names[link]: self._routes[link] for link in links}
        values = {"image": image.name(), "code": _modules(), "seed": self._installation.seed, "links": routes}
        applied = self._namespace.apply(
            charts.render(BUNDLED / "charts" / "recorder", POD, self._namespace.name, values)
        )
        addresses = {
            each["metadata"]["name"]: each["spec"]["clusterIP"] for each in applied if each["kind"] == "Service"
        }
        for link, name in names.items():
            parts = [self._routes[link][0]["callee"], self._namespace.name, "svc", "cluster.local"]
            spellings = [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
            self.callees[addresses[name]] = link[1]
            self._aliases[link[0]].append({"ip": addresses[name], "hostnames": spellings})
        self._own_alias = {"ip": addresses[POD], "hostnames": [POD]}

    def aliases(self, entity: str) -> list[Json]:
        """Hosts-file entries: they send linked calls through the proxy, and keep telemetry clear of DNS faults."""
        return [self._own_alias, *self._aliases[entity]]

    def start_copying(self, background: Background) -> None:
        self._copier = background.repeat("copying telemetry", self._copy, COPY_SECONDS, self._stopped)

    def stop(self) -> None:
        """Copy the last of the spool, and close the tunnel."""
        self._stopped.set()
        with contextlib.closing(self._tunnel):
            if self._copier and self._copier.is_alive():
                self._copier.join()
                self._copy()

    def url(self, host: str, port: int) -> str:
        return f"http://{self._tunnel.address(host, port)}"

    def request(self, host: str, port: int, method: str, path: str, body: Any = None) -> Any:
        """The JSON answer, or None for a 404."""
        try:
            answer = self._http.request(method, self.url(host, port) + path, json=body)
            if answer.status >= 400 and answer.status != 404:
                raise MachineError(f"{method} {path} on port {port} was answered with {answer.status}")
            return None if answer.status == 404 else answer.json()
        except (urllib3.exceptions.HTTPError, ValueError):
            raise MachineError(f"{method} {path} on port {port} got no JSON answer") from None

    def shape_link(self, caller: str, callee: str, shape: LinkShape) -> LinkShape:
        reported = [
            self.request("127.0.0.1", _LINK_CONTROL_PORT, "PUT", f"/{route['name']}", dataclasses.asdict(shape))
            for route in self._routes[caller, callee]
        ]
        return LinkShape(**reported[0])

    def _copy(self) -> None:
        for name, size in self.request("127.0.0.1", SPOOL_PORT, "GET", "/sizes").items():
            with (self._installation.spool.folder / Path(name).name).open("ab") as file:
                if file.tell() < size:
                    file.write(self._read(name, file.tell(), size))

    def _read(self, name: str, start: int, end: int) -> bytes:
        url = f"{self.url('127.0.0.1', SPOOL_PORT)}/files/{name}"
        with contextlib.suppress(urllib3.exceptions.HTTPError):
            answer = self._http.request("GET", url, headers={"Range": f"bytes={start}-{end - 1}"})
            if answer.status == 206:
                return answer.data
        raise MachineError(f"could not copy telemetry from the pod {POD}")


def _modules() -> str:
    package, packed = Path(__file__).parents[2], io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (path for pattern in _MODULES for path in package.glob(pattern)):
            archive.write(path, path.relative_to(package.parent))
    return base64.b64encode(packed.getvalue()).decode()
