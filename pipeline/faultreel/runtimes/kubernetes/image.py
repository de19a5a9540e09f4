"""The one image that the shop and the recorder run in. `download` needs the network, and `build` needs Docker."""

import hashlib
import os
import shutil
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from faultreel.paths import BUNDLED, cache_dir
from faultreel.runtimes import programs
from faultreel.runtimes.kubernetes import docker
from faultreel.runtimes.kubernetes.commands import run

_DOCKERFILE = BUNDLED / "charts" / "Dockerfile"
_LIBRARIES = (
    *("aiohttp", "asyncpg", "grpcio", "orjson", "protobuf", "uvloop", "valkey"),
    *("opentelemetry-exporter-otlp-proto-http", "opentelemetry-sdk"),
)
_UNUSED = ("conda-meta", "include", "share/terminfo", "share/man", "share/doc", "lib/*.a", "bin/valkey-[bc]*")


def _requirements() -> list[str]:
    # The versions that the local runtime uses, so that both runtimes run the same program.
    return [f"{library}=={version(library)}" for library in _LIBRARIES]


@cache
def own_name() -> str:
    recipe = [_DOCKERFILE.read_text(encoding="utf-8"), *_requirements(), *programs.PACKAGES["stores"]]
    return f"shop-python:{hashlib.sha256(str(recipe).encode()).hexdigest()[:12]}"


def name() -> str:
    """What pods ask for. FAULTREEL_IMAGE names a copy that a cluster other than ours can pull."""
    return os.environ.get("FAULTREEL_IMAGE") or own_name()


def _context(architecture: str) -> Path:
    return cache_dir() / "images" / f"{own_name().replace(':', '-')}-{architecture}"


def is_downloaded() -> bool:
    return (_context(docker.architecture()) / "wheels").is_dir()


def download() -> Path:
    """The build's context. Its programs are for Linux on Docker's processor, whatever this machine is."""
    architecture = docker.architecture()
    context = _context(architecture)
    if (context / "wheels").is_dir():
        return context
    programs.install(programs.PACKAGES["stores"], context / "stores", programs.InImage(architecture, "/opt/stores"))
    shutil.rmtree(context / "downloads", ignore_errors=True)
    (context / ".dockerignore").write_text("".join(f"stores/{path}\n" for path in _UNUSED), encoding="utf-8")
    partial = context / "wheels.partial"
    run(
        "download the image's Python libraries (check the network, then run `faultreel prepare --runtime kind`)",
        *(sys.executable, "-m", "pip", "download", "--dest", partial, "--only-binary=:all:", "--python-version=3.12"),
        *(f"--platform=manylinux{glibc}_{architecture}" for glibc in ("2014", "_2_17", "_2_24", "_2_28", "_2_34")),
        *_requirements(),
        timeout=None,
    )
    partial.rename(context / "wheels")
    return context


def build() -> None:
    if not docker.find(own_name()):
        docker.build(own_name(), "the image of the shop and the recorder", _DOCKERFILE, download(), "--network=none")
