"""What any runtime needs of the machine."""

import os
import shutil
import tempfile

import psutil

from faultreel.paths import cache_dir

SATURATED = 0.9
"""The share of all cores in use past which the machine itself slows a run."""
_GB = 10**9


def diagnose() -> list[tuple[str, bool, str]]:
    """Each check's name, whether it passed, and what was found or how to fix it."""
    cores = os.cpu_count() or 1
    memory = psutil.virtual_memory().available / _GB
    disk = shutil.disk_usage(tempfile.gettempdir()).free / _GB
    cache = cache_dir()
    nearest = next(folder for folder in (cache, *cache.parents) if folder.exists())
    checks = [
        ("git", bool(shutil.which("git")), shutil.which("git") or "not found", "install git"),
        ("cores", cores >= 2, str(cores), "a run and its control need 2"),
        ("memory", memory >= 2, f"{memory:.1f} GB free", "free 2 GB"),
        ("disk", disk >= 1, f"{disk:.1f} GB free for temporary files", "free 1 GB, or set TMPDIR"),
        ("cache", os.access(nearest, os.W_OK), str(cache), "make it writable, or set FAULTREEL_CACHE"),
    ]
    return [(name, passed, found if passed else f"{found}; {fix}") for name, passed, found, fix in checks]
