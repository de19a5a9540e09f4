"""Where the bundled files are read from, and where downloads and scratch files go."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries shop/, faults/ and the rest inside the package; a checkout has them at its root.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent


def cache_dir() -> Path:
    """The user's cache folder, or FAULTREEL_CACHE."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("FAULTREEL_CACHE") or user_cache_path("faultreel")).absolute()


def is_shipped(path: Path) -> bool:
    """Whether it came with an installed copy, in which nothing is ever written."""
    return BUNDLED.name == "bundled" and path.resolve().is_relative_to(BUNDLED)
