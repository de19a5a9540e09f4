"""PostgreSQL, Valkey, kind and helm, from conda-forge at pinned versions."""

import asyncio
import fcntl
import os
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path

from faultreel.errors import MachineError
from faultreel.paths import cache_dir

PACKAGES = {
    "stores": ("postgresql=18.6", "valkey-server=9.1.0"),
    "cluster": ("kubernetes-kind=0.31.0", "kubernetes-helm=4.2.0"),
}
_IMAGE_SYSTEM = {"__unix": "0", "__linux": "5.4", "__glibc": "2.36"}
_GROUPS = {"postgres": "stores", "initdb": "stores", "valkey-server": "stores", "kind": "cluster", "helm": "cluster"}


@dataclass(frozen=True)
class InImage:
    """Programs that will run in a Linux container, and not on this machine."""

    architecture: str
    folder: str


def program(name: str) -> Path:
    """The path of a program, which is installed on first use."""
    group = _GROUPS[name]
    return install(PACKAGES[group], prefix_of(group)) / "bin" / name


def prefix_of(group: str) -> Path:
    cache = cache_dir()
    # PostgreSQL refuses to run as root, and the user that runs it instead can't enter root's home.
    if os.geteuid() == 0 and not all(up.stat().st_mode & stat.S_IXOTH for up in (cache, *cache.parents) if up.exists()):
        cache = Path("/var/cache/faultreel")
    return cache / "programs" / "_".join(PACKAGES[group]).replace("=", "-")


def is_installed(prefix: Path) -> bool:
    return (prefix / ".complete").exists()


def install(packages: tuple[str, ...], prefix: Path, in_image: InImage | None = None) -> Path:
    """Install `packages` into `prefix` unless they are there."""
    if is_installed(prefix):
        return prefix
    umask = os.umask(0o022)  # whoever runs PostgreSQL must be able to read it
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with (prefix.parent / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_installed(prefix):
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_download(packages, prefix, in_image))
                (prefix / ".complete").touch()
    except Exception as error:  # rattler's errors share no base class
        raise MachineError(
            f"could not install {', '.join(packages)} from conda-forge into {prefix}: {str(error).strip()}. "
            "Check the network and the folder, then run `faultreel prepare`"
        ) from None
    finally:
        os.umask(umask)
    return prefix


async def _download(packages: tuple[str, ...], prefix: Path, in_image: InImage | None) -> None:
    import rattler

    platform, system, runs_at = rattler.Subdir.current(), [], None
    if in_image:
        platform = rattler.Subdir("linux-aarch64" if in_image.architecture == "aarch64" else "linux-64")
        runs_at = Path(in_image.folder)
        for name, version in _IMAGE_SYSTEM.items():
            system.append(
                rattler.GenericVirtualPackage(
                    rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
                )
            )
    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        platforms=[platform, "noarch"],
        virtual_packages=system or rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads, platform=platform, show_progress=False, alternative_target_prefix=runs_at
    )
