"""The patches under faults/ are drawn and ordered by seed, so any mix of them must apply."""

import compileall
import random
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from faultreel.paths import BUNDLED
from faultreel.spec.patches import Patch, read_patch
from faultreel.spec.settings import deployed_entities

SHOP = BUNDLED / "shop"
INNOCENTS = [read_patch(path) for path in sorted(BUNDLED.glob("faults/_innocent/*.patch"))]
SCENARIO_PATCHES = [
    patch
    for scenario in sorted(BUNDLED.glob("faults/*/scenario.yaml"))
    if yaml.safe_load(scenario.read_text()).get("target", "shop") == "shop"
    for patch in sorted(scenario.parent.glob("*.patch"))
]


def patched_shop(folder: Path, patches: list[Patch]) -> dict[Path, str]:
    shutil.copytree(SHOP, folder, ignore=shutil.ignore_patterns("__pycache__"))
    diffs = "".join(patch.diff for patch in patches)
    applied = subprocess.run(["git", "apply"], input=diffs, cwd=folder, text=True, capture_output=True)
    assert applied.returncode == 0, applied.stderr
    return {path.relative_to(folder): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("seed", range(3))
def test_innocent_patches_give_the_same_shop_in_any_order(tmp_path: Path, seed: int) -> None:
    shuffled = random.Random(seed).sample(INNOCENTS, len(INNOCENTS))
    assert patched_shop(tmp_path / "shuffled", shuffled) == patched_shop(tmp_path / "reversed", shuffled[::-1])


@pytest.mark.parametrize("path", SCENARIO_PATCHES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_scenarios_patch_applies_before_and_after_every_innocent_one(tmp_path: Path, path: Path) -> None:
    patch = read_patch(path)
    assert patched_shop(tmp_path / "first", [patch, *INNOCENTS]) == patched_shop(tmp_path / "last", [*INNOCENTS, patch])
    assert compileall.compile_dir(tmp_path / "last" / "services", quiet=1)


def test_each_innocent_patch_names_a_deployed_service() -> None:
    assert {patch.service for patch in INNOCENTS} <= set(deployed_entities(SHOP))


@pytest.mark.parametrize("path", SCENARIO_PATCHES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_culprit_is_not_given_away_by_its_author_or_service(path: Path) -> None:
    patch = read_patch(path)
    assert patch.author in {innocent.author for innocent in INNOCENTS}
    assert patch.service in {innocent.service for innocent in INNOCENTS}
