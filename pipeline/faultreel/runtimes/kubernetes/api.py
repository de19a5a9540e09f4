"""The Kubernetes API as plain JSON. The client's typed models cost more CPU than a recording can spare."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson
import urllib3
import yaml
from kubernetes import client, config
from kubernetes.stream import ws_client

from faultreel.errors import BadInput, MachineError

Json = dict[str, Any]

MERGE = "application/merge-patch+json"
STRATEGIC = "application/strategic-merge-patch+json"
APPLY = "application/apply-patch+yaml"
_TIMEOUT_S = 30


class ApiError(MachineError):
    """The API server refused a request (`status`), or did not answer (status 0)."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    """One context of one kubeconfig. Nothing here reads or changes the current context."""

    def __init__(self, kubeconfig: Path | None, context: str) -> None:
        self.kubeconfig, self.context = kubeconfig, context
        self.settings = client.Configuration()
        self.settings.retries = 1
        self.settings.connection_pool_maxsize = 16
        # The client reads KUBECONFIG only once, when it is imported.
        files = str(kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config")
        try:
            config.load_kube_config(files, context, self.settings, persist_config=False)
        except (config.ConfigException, yaml.YAMLError) as error:
            raise BadInput(
                f"cannot use the context '{context}' of {files} ({error}); `kubectl config get-contexts` lists them"
            ) from None
        self._client = client.ApiClient(self.settings)

    def _send(self, method: str, path: str, body: object = None, form: str = "application/json", **query: Any) -> Any:
        request = self._client.param_serialize(
            method,
            path,
            query_params=list(query.items()),
            header_params={"Content-Type": form},
            body=body,
            auth_settings=["BearerToken"],
        )
        try:
            response = self._client.call_api(*request, _request_timeout=(5, _TIMEOUT_S)).response
        except (urllib3.exceptions.HTTPError, client.ApiException) as error:
            raise ApiError(0, f"the cluster {self.context} does not answer at {self.settings.host}") from error
        if response.status >= 400:
            raise ApiError(response.status, f"the cluster refused {method} {path}: {_complaint(response.data)}")
        return response

    def text(self, path: str, **query: Any) -> str:
        return str(self._send("GET", path, **query).data.decode(errors="replace"))

    def get(self, path: str, **query: Any) -> Json:
        return dict(orjson.loads(self._send("GET", path, **query).data))

    def find(self, path: str) -> Json | None:
        try:
            return self.get(path)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def items(self, path: str, **query: Any) -> list[Json]:
        return list(self.get(path, **query)["items"])

    def create(self, path: str, body: Json) -> Json:
        return dict(orjson.loads(self._send("POST", path, body).data))

    def patch(self, path: str, body: object, form: str = MERGE, **query: Any) -> Json:
        return dict(orjson.loads(self._send("PATCH", path, body, form, **query).data))

    def delete(self, path: str, **query: Any) -> None:
        """Delete an object or a collection. One that is already gone is not an error."""
        try:
            self._send("DELETE", path, **query).drain_conn()
        except ApiError as error:
            if error.status != 404:
                raise

    def execute(self, pod_path: str, container: str, script: str) -> str:
        """Run a shell script in a container, and return what the API says of how it ended."""
        query = [("container", container), ("stderr", "true"), ("command", ["sh", "-c", script])]
        headers = {token["key"]: token["value"] for token in self.settings.auth_settings().values()}
        url = f"{self.settings.host}{pod_path}/exec"
        try:
            session = ws_client.websocket_call(
                self.settings, "GET", url, query_params=query, headers=headers, _preload_content=False
            )
        except client.ApiException as error:  # as when the container has just ended
            return str(error.reason)
        with contextlib.closing(session):
            session.run_forever(timeout=_TIMEOUT_S)
            return str(session.read_channel(ws_client.ERROR_CHANNEL))

    def follow(self, path: str, stopped: Callable[[], bool]) -> Iterator[tuple[str, Json]]:
        """Every object of a collection, then every change to it. Lists again whenever the watch has expired."""
        while not stopped():
            try:
                listing = self.get(path)
                yield from (("ADDED", item) for item in listing["items"])
                version = listing["metadata"]["resourceVersion"]
                while version and not stopped():
                    for change, item in self._watch(path, version):
                        version = item["metadata"].get("resourceVersion")  # an error, such as 410 Gone, has none
                        if change != "ERROR":
                            yield change, item
            except (ApiError, urllib3.exceptions.HTTPError):
                time.sleep(1)

    def _watch(self, path: str, version: str) -> Iterator[tuple[str, Json]]:
        for line in self._send("GET", path, watch="true", resourceVersion=version, timeoutSeconds=_TIMEOUT_S // 2):
            notice = orjson.loads(line)
            yield notice["type"], notice["object"]


def _complaint(body: bytes) -> str:
    try:
        return str(orjson.loads(body)["message"])
    except (ValueError, KeyError):
        return body.decode(errors="replace").strip()
