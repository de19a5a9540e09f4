"""The kiosk: a small application with a chart of its own."""

import shutil
import time
from pathlib import Path
from typing import Any

from faultreel.capture.spool import Spool
from faultreel.history.repository import Repository
from faultreel.runtimes.base import Installation
from faultreel.runtimes.kubernetes import image
from faultreel.spec.target import Target, load_target


def copy_kiosk(folder: Path, *printer: str) -> Path:
    """A copy that borrows Faultreel's image, since tests pull none. `printer` has more lines of its values."""
    copy = shutil.copytree(Path(__file__).parent / "kiosk", folder / "kiosk")
    (copy / "chart" / "values.yaml").write_text(f"image: {image.name()}\n")
    with (copy / "values.yaml").open("a") as values:
        values.writelines(f"    {line}\n" for line in printer)
    return copy


def kiosk_installation(folder: Path, *printer: str, **choices: Any) -> Installation:
    return installation_of(load_target("kiosk.yaml", copy_kiosk(folder, *printer)), folder, **choices)


def installation_of(target: Target, folder: Path, **choices: Any) -> Installation:
    repository = Repository.create(folder, target.source_folder, int(time.time()))
    return Installation(target, repository, Spool(folder / "spool"), **choices)
