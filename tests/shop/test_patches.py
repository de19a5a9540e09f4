"""The patches under faults/ are drawn and ordered by seed, so any mix of them must apply."""

import compileall
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from faultreel.paths import BUNDLED
from faultreel.spec.loading import load_spec
from faultreel.spec.patches import Patch, read_patch
from faultreel.spec.settings import deployed_entities

SHOP = BUNDLED / "shop"
INNOCENTS = [read_patch(path) for path in sorted(BUNDLED.glob("faults/_innocent/*.patch"))]
SPECS = [load_spec(str(path), apply_patches=False) for path in sorted(BUNDLED.glob("faults/*/scenario.yaml"))]
SHOP_SPECS = [spec for spec in SPECS if spec.target.name == "shop"]
CASCADES = [spec for spec in SHOP_SPECS if spec.scenario.export and not spec.scenario.tests_causes]
SECOND_INCIDENTS = [read_patch(path) for path in sorted(BUNDLED.glob("faults/_incidents/*.patch"))]
CULPRITS = [patch for spec in CASCADES for patch in spec.scenario.patches]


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


@pytest.mark.parametrize("spec", SHOP_SPECS, ids=lambda spec: spec.scenario.name)
def test_a_scenarios_patches_apply_before_and_after_the_innocent_ones_that_fit(tmp_path, spec):
    setup, own, others = spec.scenario.setup, spec.scenario.patches, list(filter(spec.fits, INNOCENTS))
    assert len(others) >= len(INNOCENTS) * 0.8
    first = patched_shop(tmp_path / "first", [*setup, *own, *others])
    assert first == patched_shop(tmp_path / "last", [*setup, *others, *own])
    assert compileall.compile_dir(tmp_path / "last" / "services", quiet=1)


@pytest.mark.parametrize("patch", SECOND_INCIDENTS, ids=lambda patch: patch.subject)
def test_a_second_incident_applies_and_compiles(tmp_path, patch):
    patched_shop(tmp_path / "shop", [patch])
    assert compileall.compile_dir(tmp_path / "shop" / "services", quiet=1)


def test_each_innocent_patch_names_a_deployed_service() -> None:
    assert {patch.service for patch in INNOCENTS} <= set(deployed_entities(SHOP))


@pytest.mark.parametrize("patch", CULPRITS + SECOND_INCIDENTS, ids=lambda patch: patch.subject)
def test_a_harmful_patch_is_not_given_away_by_its_author_or_service(patch):
    assert (patch.author, patch.service) in {(innocent.author, innocent.service) for innocent in INNOCENTS}
