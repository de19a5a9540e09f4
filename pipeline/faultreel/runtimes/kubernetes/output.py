"""What a container printed, as rows of the logs table."""

import contextlib
from datetime import datetime

from faultreel.capture.kubernetes_events import time_ns
from faultreel.runtimes.kubernetes.api import ApiError, Json
from faultreel.runtimes.kubernetes.namespace import Namespace
from faultreel.runtimes.kubernetes.pods import Pod
from faultreel.runtimes.severity import severity_of

CRASH_LINES = 60


def last_words(namespace: Namespace, pod: Pod, container: Json) -> list[Json]:
    """The end of a container's output, from the last time that it ended."""
    return read_output(namespace, pod, container["name"], CRASH_LINES, previous="terminated" not in container["state"])


def read_output(namespace: Namespace, pod: Pod, container: str, lines: int, previous: bool = False) -> list[Json]:
    path, rows = f"{namespace.path}/pods/{pod.name}/log", []
    whose = {"service": pod.entity, "instance": pod.name, "version": pod.commit}
    with contextlib.suppress(ApiError, ValueError):  # the kubelet may have removed it already
        text = namespace.api.text(path, container=container, previous=previous, timestamps=True, tailLines=lines)
        for stamp, _, line in (each.partition(" ") for each in text.split("\n")):
            if line.strip():
                moment = time_ns(datetime.fromisoformat(stamp))
                rows.append(whose | {"time_ns": moment, "severity": severity_of(line), "body": line})
    return rows
