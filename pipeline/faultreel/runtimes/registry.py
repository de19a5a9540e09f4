"""Runtimes by name. Each is imported only when it is used."""

import pkgutil

from faultreel.runtimes.base import Runtime
from faultreel.spec.needs import known_runtime

_CLASSES = {
    "local": "faultreel.runtimes.local.runtime:LocalRuntime",
    "kind": "faultreel.runtimes.kubernetes.runtime:KubernetesRuntime",
}


def runtime_class(name: str) -> type[Runtime]:
    found: type[Runtime] = pkgutil.resolve_name(_CLASSES[known_runtime(name)])
    return found
