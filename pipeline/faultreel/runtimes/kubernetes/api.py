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
_LONGEST_SILENCE_S = 60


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
        """Every object of a collection, then every change to it. A refusal, or a long silence, is raised."""
        known: dict[str, Json] = {}
        answered = time.monotonic()
        while not stopped():
            try:
                for change, item in self._list_and_watch(path, dict(known), stopped):
                    answered = time.monotonic()
                    if change == "DELETED":
                        known.pop(item["metadata"]["uid"], None)
                    elif item:
                        known[item["metadata"]["uid"]] = item
                    if item:
                        yield change, item
            except (ApiError, urllib3.exceptions.HTTPError) as error:
                if isinstance(error, ApiError) and error.status in (401, 403):
                    raise ApiError(error.status, f"{error}; ask for the right to list and watch them") from None
                if time.monotonic() - answered > _LONGEST_SILENCE_S:
                    raise ApiError(0, f"the cluster {self.context} has stopped answering ({error})") from None
                time.sleep(1)

    def _list_and_watch(
        self, path: str, known: dict[str, Json], stopped: Callable[[], bool]
    ) -> Iterator[tuple[str, Json]]:
        """Ends when the watch has expired. An empty object only says that the server still answers."""
        listing = self.get(path)
        listed = {item["metadata"]["uid"] for item in listing["items"]}
        # No watch will report what was deleted since the last one ended.
        yield from (("DELETED", item) for uid, item in known.items() if uid not in listed)
        yield from (("ADDED", item) for item in listing["items"])
        version = listing["metadata"]["resourceVersion"]
        while not stopped():
            yield "BOOKMARK", {}
            for change, item in self._watch(path, version):
                if change == "ERROR":  # such as 410 Gone
                    return
                version = item["metadata"]["resourceVersion"]
                yield change, item

    def _watch(self, path: str, version: str) -> Iterator[tuple[str, Json]]:
        for line in self._send("GET", path, watch="true", resourceVersion=version, timeoutSeconds=_TIMEOUT_S // 2):
            notice = orjson.loads(line)
            yield notice["type"], notice["object"]


def _complaint(body: bytes) -> str:
    try:
        return str(orjson.loads(body)["message"])
    except (ValueError, KeyError):
        return body.decode(errors="replace").strip()
