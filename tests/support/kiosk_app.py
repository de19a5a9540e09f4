"""The kiosk: a small application with a chart of its own."""

import shutil
import time
from pathlib import Path
from typing import Any

import yaml

from faultreel.capture.spool import Spool
from faultreel.history.repository import Repository
from faultreel.runtimes.base import Installation
from faultreel.runtimes.kubernetes import image
from faultreel.spec.target import Target, load_target


def copy_kiosk(folder: Path, *printer: str, node_image: str | None = None) -> Path:
    """A copy that borrows Faultreel's image, since tests pull none. `printer` has more lines of its values.

    The printer is built on `node_image`. Without one, it runs the same Python program as the other services.
    """
    copy = shutil.copytree(Path(__file__).parent / "kiosk", folder / "kiosk")
    (copy / "chart" / "values.yaml").write_text(f"image: {image.name()}\n")
    target, values = (yaml.safe_load((copy / name).read_text()) for name in ("kiosk.yaml", "values.yaml"))
    if node_image:
        target["builds"]["printer"]["args"] = {"BASE": node_image}
    else:
        del target["builds"], values["services"]["printer"]["language"]
    values["services"]["printer"] |= yaml.safe_load("\n".join(printer)) or {}
    for name, content in (("kiosk.yaml", target), ("values.yaml", values)):
        (copy / name).write_text(yaml.safe_dump(content, default_flow_style=None, sort_keys=False))
    return copy


def kiosk_installation(folder: Path, *printer: str, **choices: Any) -> Installation:
    return installation_of(load_target("kiosk.yaml", copy_kiosk(folder, *printer)), folder, **choices)


def installation_of(target: Target, folder: Path, **choices: Any) -> Installation:
    repository = Repository.create(folder, target.source_folder, int(time.time()))
    return Installation(target, repository, Spool(folder / "spool"), **choices)
