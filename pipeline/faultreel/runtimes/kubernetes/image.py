"""The one image that the shop and the recorder run in. `download` needs the network; `build` does not."""

import hashlib
import os
import platform
import shutil
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from faultreel.paths import BUNDLED, cache_dir
from faultreel.runtimes import programs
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


def _context() -> Path:
    return cache_dir() / "images" / own_name().replace(":", "-")


def is_downloaded() -> bool:
    return (_context() / "wheels").is_dir()


def download() -> None:
    if is_downloaded():
        return
    stores = programs.install(programs.PACKAGES["stores"], _context() / "stores", runs_at=Path("/opt/stores"))
    shutil.rmtree(stores.parent / "downloads", ignore_errors=True)
    (_context() / ".dockerignore").write_text("".join(f"stores/{path}\n" for path in _UNUSED), encoding="utf-8")
    machine = platform.machine().replace("arm64", "aarch64")
    partial = _context() / "wheels.partial"
    run(
        "download the image's Python libraries (check the network, then run `faultreel prepare --runtime kind`)",
        *(sys.executable, "-m", "pip", "download", "--dest", partial, "--only-binary=:all:", "--python-version=3.12"),
        *(f"--platform=manylinux{glibc}_{machine}" for glibc in ("2014", "_2_17", "_2_24", "_2_28", "_2_34")),
        *_requirements(),
    )
    partial.rename(_context() / "wheels")


def build() -> None:
    if not run("list Docker's images", "docker", "images", "--quiet", own_name()):
        download()
        run(
            "build the shop's image",
            "docker",
            "build",
            "--network=none",
            "-t",
            own_name(),
            "-f",
            _DOCKERFILE,
            _context(),
        )
