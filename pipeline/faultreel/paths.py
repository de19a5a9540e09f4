"""Where the bundled files are read from, and where downloads and scratch files go."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries shop/, faults/ and the rest inside the package; a checkout has them at its root.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent
# In a checkout the bundled recordings share recorded/ with the user's own. Git and the wheel go by this prefix too.
SHIPPED_PREFIX = "shipped-"


def cache_dir() -> Path:
    """The user's cache folder, or FAULTREEL_CACHE."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("FAULTREEL_CACHE") or user_cache_path("faultreel")).absolute()


def is_shipped(path: Path) -> bool:
    """Whether it is part of an installed copy or of a bundled recording, in which nothing is ever written."""
    if not (path := path.resolve()).is_relative_to(BUNDLED):
        return False
    return BUNDLED.name == "bundled" or Path(*path.relative_to(BUNDLED).parts[:3]).match(
        f"recorded/*/{SHIPPED_PREFIX}*"
    )
